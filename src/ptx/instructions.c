/* The grammar of an instruction, and the check of its operands against the opcode table. */
#include "base/hash.h"
#include "ptx/parser.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    PtxOperand items[PTX_MAX_OPERANDS];
    unsigned count;
} Operands;

static PtxOperand parse_special(Parser *p, Token name) {
    char text[64];
    Token axis = p->token.kind == TOKEN_DOTTED ? ptx_advance(p) : (Token){.text = ""};
    snprintf(text, sizeof text, "%.*s%.*s", TOKEN_TEXT(name), TOKEN_TEXT(axis));
    for (PtxSpecial special = 0; special < SREG_COUNT; special++)
        if (strcmp(text, ptx_specials[special].name) == 0)
            return (PtxOperand){
                .kind = OPERAND_SPECIAL, .type = ptx_specials[special].type, .index = special};
    ptx_fail(p, "undeclared or unsupported name '%.*s%.*s'", TOKEN_TEXT(name), TOKEN_TEXT(axis));
}

/* component = "." ("x" | "y" | "z" | "w" | "r" | "g" | "b" | "a") */
static PtxOperand parse_component(Parser *p, PtxOperand vector) {
    static const char names[] = "xyzwrgba";
    Token word = ptx_advance(p);
    const char *name = word.length == 2 ? strchr(names, word.text[1]) : NULL;
    if (vector.kind != OPERAND_LIST || !name || (name - names) % 4 >= vector.count ||
        vector.elements[0].kind != OPERAND_REGISTER)
        ptx_fail(p, "unsupported operand selector '%.*s'", TOKEN_TEXT(word));
    return vector.elements[(name - names) % 4];
}

static int64_t parse_offset(Parser *p) {
    if (!ptx_token_is(p->token, "+") && !ptx_token_is(p->token, "-")) return 0;
    return (int64_t)ptx_parse_count(p, UINT64_MAX, "an offset");
}

/* value = "!"? register component? | special | variable (offset | "[" index "]")? | function
 *       | "_" | constant */
static PtxOperand parse_value(Parser *p) {
    bool is_negated = ptx_accept(p, "!");
    if (!is_negated && (p->token.kind != TOKEN_NAME || ptx_token_is(p->token, "WARP_SZ")))
        return ptx_parse_constant(p);
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a predicate");
    if (!is_negated && ptx_token_is(name, "_")) return (PtxOperand){0};
    PtxOperand operand = ptx_resolve(p, name);
    if (operand.kind == OPERAND_NONE) operand = parse_special(p, name);
    if (p->token.kind == TOKEN_DOTTED) operand = parse_component(p, operand);
    if (is_negated && operand.type != TYPE_PRED) ptx_fail(p, "only a predicate can be negated");
    operand.is_negated = is_negated;
    if (operand.kind != OPERAND_VARIABLE) return operand;

    if (operand.variable->space == PTX_SHARED) PUSH(p, &p->named_shared, operand.variable);
    if (!ptx_accept(p, "[")) {
        operand.value = parse_offset(p);
        return operand;
    }
    operand.value =
        (int64_t)ptx_parse_count(p, UINT32_MAX, "an index") * (ptx_types[operand.type].bits / 8);
    ptx_expect(p, "]");
    return operand;
}

/* list = (value ("," value)*)? closer */
static PtxOperand parse_list(Parser *p, const char *closer) {
    p->elements.count = 0;
    if (!ptx_token_is(p->token, closer)) {
        do {
            PtxOperand element = parse_value(p);
            PUSH(p, &p->elements, element);
        } while (ptx_accept(p, ","));
    }
    ptx_expect(p, closer);
    return (PtxOperand){
        .kind = OPERAND_LIST, .count = p->elements.count, .elements = KEEP(p, &p->elements)};
}

static PtxOperand parse_value_or_vector(Parser *p) {
    if (!ptx_accept(p, "{")) return parse_value(p);
    PtxOperand list = parse_list(p, "}");
    for (unsigned i = 0; i < list.count; i++) list.elements[i].is_in_braces = true;
    return list.count == 1 && list.elements[0].kind != OPERAND_LIST ? list.elements[0] : list;
}

static void add_operand(Parser *p, Operands *operands, PtxOperand operand) {
    if (operands->count == PTX_MAX_OPERANDS) ptx_fail(p, "too many operands");
    operands->items[operands->count++] = operand;
}

/* operand = "[" value offset? ("," coordinates)? "]" | (value | "{" list) ("|" value)? */
static void parse_operand(Parser *p, Operands *operands) {
    if (ptx_accept(p, "[")) {
        PtxOperand address = parse_value(p);
        if (address.kind == OPERAND_REGISTER) address.value = parse_offset(p);
        address.is_address = true;
        add_operand(p, operands, address);
        if (ptx_accept(p, ",")) add_operand(p, operands, parse_value_or_vector(p));
        ptx_expect(p, "]");
        return;
    }
    add_operand(p, operands, parse_value_or_vector(p));
    if (!ptx_accept(p, "|")) return;
    PtxOperand second = parse_value(p);
    second.follows_bar = true;
    add_operand(p, operands, second);
}

/* The checks below return what is wrong with an operand, or NULL. */

static const char *check_scalar(const PtxSlot *slot, const PtxOperand *operand) {
    unsigned bits = ptx_types[operand->type].bits, wanted = ptx_types[slot->type].bits;
    if (operand->is_address) return "must not be in brackets";
    if (slot->is_constant && operand->kind != OPERAND_CONSTANT) return "must be a constant";
    if (slot->is_destination && (operand->kind > OPERAND_REGISTER || operand->is_negated))
        return "must be a register";
    switch (operand->kind) {
    case OPERAND_NONE: return slot->is_destination ? NULL : "must have a value";
    case OPERAND_REGISTER:
        if (bits == wanted || (slot->may_be_wider && bits > wanted)) return NULL;
        return "is a register of the wrong size";
    case OPERAND_SPECIAL: return wanted >= 16 && wanted <= 64 ? NULL : "has the wrong size";
    case OPERAND_CONSTANT: {
        PtxOperand copy = *operand;
        return ptx_convert_constant(&copy, slot->type) ? NULL : "is a constant of the wrong type";
    }
    case OPERAND_VARIABLE:
    case OPERAND_FUNCTION: {
        if (!slot->may_be_symbol) return "must be a register or constant";
        bool is_offset = operand->kind == OPERAND_FUNCTION || operand->variable->space > PTX_CONST;
        return wanted == 64 || (wanted == 32 && is_offset) ? NULL : "is too wide an address";
    }
    default: return "must not be a vector";
    }
}

static bool is_integer(PtxType type) {
    return ptx_types[type].class == CLASS_SIGNED || ptx_types[type].class == CLASS_UNSIGNED;
}

/* These could be given a meaning, but a GPU's driver refuses them. In braces it asks only for the
 * size, and it takes a pair of halves for an integer. */
static const char *check_class(const PtxForm *form, const PtxSlot *slot,
                               const PtxOperand *operand) {
    if (operand->is_in_braces || (form->op == OP_SET && slot->is_destination)) return NULL;
    if (operand->kind == OPERAND_SPECIAL) {
        bool converts_integers =
            form->op == OP_CVT && is_integer(form->types[0]) && is_integer(form->types[1]);
        if (form->op != OP_MOV && !converts_integers)
            return "is a special register, which needs a mov first";
    } else if (operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_CONSTANT) {
        return NULL;
    }
    if (ptx_types[slot->type].class == CLASS_FLOAT && is_integer(operand->type))
        return "is an integer, and must be floating-point";
    bool is_float = ptx_types[operand->type].class == CLASS_FLOAT && operand->type != TYPE_F16X2;
    return is_integer(slot->type) && is_float ? "is floating-point, and must be an integer" : NULL;
}

static const char *check_address(const PtxForm *form, const PtxOperand *operand) {
    if (!operand->is_address) return "must be an address in brackets";
    unsigned bits = ptx_types[operand->type].bits;
    switch (operand->kind) {
    case OPERAND_REGISTER:
        if (bits == 64 || (bits == 32 && form->space > PTX_CONST)) return NULL;
        return "is a register of the wrong size for an address";
    case OPERAND_CONSTANT: return operand->type == TYPE_S64 ? NULL : "is no address";
    case OPERAND_VARIABLE:
        if (!form->space || form->space == operand->variable->space || form->op == OP_CP)
            return NULL;
        return "is a variable of another state space";
    default: return "is no address";
    }
}

static const char *check_operand(const PtxForm *form, const PtxSlot *slot,
                                 const PtxOperand *operand) {
    if (operand->follows_bar != slot->follows_bar) return "is out of place";
    if (slot->kind == SLOT_ADDRESS) return check_address(form, operand);
    if (slot->kind == SLOT_LABELS) {
        bool is_list = operand->kind == OPERAND_LIST && operand->count && !operand->is_address;
        if (is_list && operand->elements[0].kind == OPERAND_LABEL) return NULL;
        return "must name .branchtargets";
    }
    if (slot->count == 1) return check_scalar(slot, operand) ?: check_class(form, slot, operand);
    if (operand->kind != OPERAND_LIST || operand->count != slot->count || operand->is_address)
        return "must be a vector of the instruction's length";
    for (unsigned i = 0; i < slot->count; i++) {
        const char *fault = check_scalar(slot, &operand->elements[i]);
        if (fault) return fault;
    }
    return NULL;
}

/* Gives each slot its operand, or says what is wrong and, from 1, with which (0: their number). */
static const char *fit_operands(const PtxForm *form, const Operands *given, PtxOperand *fitted,
                                unsigned *position) {
    int spare = (int)given->count;
    for (unsigned i = 0; i < form->slot_count; i++) spare -= !form->slots[i].is_optional;
    unsigned taken = *position = 0;
    if (spare < 0) return "too few operands";
    for (unsigned i = 0; i < form->slot_count; i++) {
        const PtxSlot *slot = &form->slots[i];
        fitted[i] = (PtxOperand){0};
        if (slot->is_optional) {
            if (!spare || slot->follows_bar != given->items[taken].follows_bar) continue;
            spare--;
        }
        fitted[i] = given->items[taken++];
        const char *fault = check_operand(form, slot, &fitted[i]);
        if (fault) {
            *position = taken;
            return fault;
        }
    }
    return spare ? "too many operands" : NULL;
}

static void check_param_access(Parser *p, const PtxForm *form, const PtxOperand *address) {
    const PtxVariable *variable = address->variable;
    uint64_t size = ptx_types[form->types[0]].bits / 8 * form->vector;
    if (address->value < 0 || (uint64_t)address->value + size > variable->size)
        ptx_fail(p, "'%s' reaches outside parameter '%s'", form->text, variable->name);
}

static void settle_operand(Parser *p, const PtxForm *form, const PtxSlot *slot,
                           PtxOperand *operand) {
    if (slot->kind == SLOT_LABELS) return;
    if (operand->kind == OPERAND_LIST)
        for (unsigned i = 0; i < operand->count; i++)
            settle_operand(p, form, slot, &operand->elements[i]);
    if (operand->kind == OPERAND_CONSTANT && slot->kind == SLOT_VALUE)
        ptx_convert_constant(operand, slot->type);
    if (operand->kind == OPERAND_FUNCTION) operand->function->is_address_taken = true;
    if (operand->kind != OPERAND_VARIABLE) return;
    if (form->space == PTX_PARAM && operand->is_address)
        check_param_access(p, form, operand);
    else if (!operand->is_address || form->space != operand->variable->space)
        operand->variable->is_address_taken = true;
}

static const Candidate *find_candidates(Parser *p, const char *mnemonic) {
    uint64_t key = hash_string((Hash){0}, mnemonic).low | 1;
    Candidate *first = map_get(&p->mnemonics, key), **link = &first;
    if (first && strcmp(first->form.text, mnemonic) == 0) return first;

    PtxOp op = ptx_find_opcode(mnemonic);
    if (op == OP_COUNT) ptx_fail(p, "unsupported instruction '%s'", mnemonic);
    const char *text = ptx_keep(p, mnemonic, strlen(mnemonic) + 1, 1);
    first = NULL;
    for (const PtxRow *row = ptx_opcodes[op].rows; row->modifiers; row++) {
        Candidate candidate = {0};
        if (!ptx_match_row(op, row, text, &candidate.form)) continue;
        *link = ptx_keep(p, &candidate, 1, sizeof candidate);
        link = &(*link)->next;
    }
    if (!first) ptx_fail(p, "unsupported instruction '%s'", mnemonic);
    ptx_need_memory(p, map_put(&p->mnemonics, key, first));
    return first;
}

/* operands = (operand ("," operand)*)? */
static void parse_operands(Parser *p, const Candidate *candidates, PtxInstruction *instruction) {
    Operands given = {0};
    if (!ptx_token_is(p->token, ";")) {
        do parse_operand(p, &given);
        while (ptx_accept(p, ","));
    }
    PtxOperand fitted[PTX_MAX_OPERANDS];
    unsigned position;
    for (const Candidate *candidate = candidates; candidate; candidate = candidate->next) {
        const PtxForm *form = &candidate->form;
        if (fit_operands(form, &given, fitted, &position)) continue;
        for (unsigned i = 0; i < form->slot_count; i++)
            settle_operand(p, form, &form->slots[i], &fitted[i]);
        instruction->form = form;
        instruction->operands = ptx_keep(p, fitted, form->slot_count, sizeof *fitted);
        return;
    }
    const char *fault = fit_operands(&candidates->form, &given, fitted, &position);
    if (!position) ptx_fail(p, "'%s' has %s", candidates->form.text, fault);
    ptx_fail(p, "operand %u of '%s' %s", position, candidates->form.text, fault);
}

static void check_call_list(Parser *p, const PtxOperand *list, bool takes_constants) {
    for (uint32_t i = 0; i < list->count; i++) {
        const PtxOperand *element = &list->elements[i];
        bool is_param = element->kind == OPERAND_VARIABLE &&
                        element->variable->space == PTX_PARAM && element->value == 0;
        if (!is_param && element->kind != OPERAND_REGISTER &&
            !(element->kind == OPERAND_CONSTANT && takes_constants))
            ptx_fail(p, "a call passes only registers, constants and .param variables");
    }
}

/* call = ("(" list ",")? target ("," "(" list)? ("," prototype)? */
static PtxOperand *parse_call(Parser *p) {
    PtxOperand call[CALL_OPERAND_COUNT] = {{.kind = OPERAND_LIST}, {0}, {.kind = OPERAND_LIST}};
    if (ptx_accept(p, "(")) {
        call[CALL_RESULTS] = parse_list(p, ")");
        ptx_expect(p, ",");
    }
    PtxOperand target = call[CALL_TARGET] = parse_value(p);
    if (target.kind != OPERAND_FUNCTION &&
        (target.kind != OPERAND_REGISTER || ptx_types[target.type].bits < 32))
        ptx_fail(p, "a call needs a function, or a register with its address");
    bool has_more = ptx_accept(p, ",");
    if (has_more && ptx_accept(p, "(")) {
        call[CALL_ARGUMENTS] = parse_list(p, ")");
        has_more = ptx_accept(p, ",");
    }
    if (has_more) ptx_expect_kind(p, TOKEN_NAME, "a prototype");
    check_call_list(p, &call[CALL_RESULTS], false);
    check_call_list(p, &call[CALL_ARGUMENTS], true);
    return ptx_keep(p, call, COUNT_OF(call), sizeof *call);
}

static PtxOperand *parse_label_use(Parser *p) {
    PtxOperand *operand = ptx_allocate(p, &p->module->arena, 1, sizeof *operand);
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a label");
    PUSH(p, &p->label_uses, (LabelUse){name, operand});
    return operand;
}

static void add_instruction(Parser *p, PtxInstruction instruction) {
    instruction.site = p->sites.count;
    PUSH(p, &p->sites, p->place);
    PUSH(p, &p->instructions, instruction);
}

/* guard = "@" "!"? register */
PtxOperand *ptx_parse_guard(Parser *p) {
    PtxOperand guard = parse_value(p);
    if (guard.kind != OPERAND_REGISTER || guard.type != TYPE_PRED)
        ptx_fail(p, "a guard must be a .pred register");
    return ptx_keep(p, &guard, 1, sizeof guard);
}

/* instruction = name modifier* (operands | call | label) ";" */
void ptx_parse_instruction(Parser *p, Token name, PtxOperand *guard) {
    char mnemonic[PTX_MAX_MNEMONIC];
    size_t length = 0;
    for (Token word = name;; word = ptx_advance(p)) {
        if (length + word.length >= sizeof mnemonic)
            ptx_fail(p, "unsupported instruction '%.*s...'", TOKEN_TEXT(name));
        memcpy(mnemonic + length, word.text, word.length);
        length += word.length;
        if (p->token.kind != TOKEN_DOTTED) break;
    }
    mnemonic[length] = '\0';

    const Candidate *candidates = find_candidates(p, mnemonic);
    PtxInstruction instruction = {.form = &candidates->form, .guard = guard};
    if (instruction.form->op == OP_CALL)
        instruction.operands = parse_call(p);
    else if (instruction.form->op == OP_BRA)
        instruction.operands = parse_label_use(p);
    else
        parse_operands(p, candidates, &instruction);
    ptx_expect(p, ";");
    add_instruction(p, instruction);
}

void ptx_add_final_return(Parser *p) {
    add_instruction(p, (PtxInstruction){.form = &find_candidates(p, "ret")->form});
}
