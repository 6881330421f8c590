/* The grammar of variables, registers and parameters. */
#include "ptx/parser.h"

#define MAX_VARIABLE_BYTES (UINT64_C(1) << 40)

/* What stands before a variable's or register's name. */
typedef struct {
    bool is_register, is_extern, is_managed;
    PtxSpace space;
    PtxType type;
    uint32_t align, vector;
} Declaration;

static PtxSpace space_at(const Parser *p) {
    if (p->token.kind != TOKEN_DOTTED) return PTX_GENERIC;
    return ptx_find_space(p->token.text + 1, p->token.length - 1);
}

bool ptx_is_at_declaration(const Parser *p) {
    return space_at(p) || ptx_token_is(p->token, ".reg");
}

static uint32_t parse_alignment(Parser *p) {
    uint32_t align = ptx_parse_count(p, PTX_MAX_ALIGN, "an alignment");
    if (!align || align & (align - 1)) ptx_fail(p, "an alignment must be a power of two");
    return align;
}

/* ".ptr" space? (".align" number)? tells only what a kernel's parameter points to. */
static void skip_pointer_attribute(Parser *p) {
    if (space_at(p)) ptx_advance(p);
    if (ptx_accept(p, ".align")) parse_alignment(p);
}

/* declaration = (".reg" | space) (".align" number | ".v2" | ".v4" | attribute | type)+ */
static Declaration parse_declaration(Parser *p) {
    if (!ptx_is_at_declaration(p)) ptx_fail_expecting(p, "a declaration");
    Declaration declaration = {.space = space_at(p), .vector = 1};
    declaration.is_register = !declaration.space;
    ptx_advance(p);
    while (p->token.kind == TOKEN_DOTTED) {
        Token word = ptx_advance(p);
        PtxType type = ptx_find_type(word.text + 1, word.length - 1);
        if (type) {
            declaration.type = type;
        } else if (ptx_token_is(word, ".align")) {
            declaration.align = parse_alignment(p);
        } else if (ptx_token_is(word, ".v2") || ptx_token_is(word, ".v4")) {
            declaration.vector = word.text[2] - '0';
        } else if (ptx_token_is(word, ".ptr")) {
            skip_pointer_attribute(p);
        } else if (ptx_token_is(word, ".attribute")) {
            ptx_expect(p, "(");
            ptx_expect(p, ".managed");
            ptx_expect(p, ")");
            declaration.is_managed = true;
        } else {
            ptx_fail(p, "unsupported type or attribute '%.*s'", TOKEN_TEXT(word));
        }
    }
    if (!declaration.type) ptx_fail_expecting(p, "a type");
    if (declaration.type == TYPE_PRED && !declaration.is_register)
        ptx_fail(p, "only a register can be a .pred");
    return declaration;
}

/* dimensions = ("[" number? "]")* */
static Shape parse_shape(Parser *p, const Declaration *declaration) {
    Shape shape = {.type = declaration->type};
    uint64_t sizes[MAX_DIMENSIONS + 1];
    while (ptx_accept(p, "[")) {
        if (shape.dimension_count == MAX_DIMENSIONS)
            ptx_fail(p, "an array has more than the limit of %d dimensions", MAX_DIMENSIONS);
        uint64_t size = 0;
        if (!ptx_token_is(p->token, "]")) size = ptx_parse_count(p, MAX_VARIABLE_BYTES, "a size");
        if (!size && shape.dimension_count) ptx_fail(p, "only the first dimension may be open");
        sizes[shape.dimension_count++] = size;
        ptx_expect(p, "]");
    }
    if (declaration->vector > 1) sizes[shape.dimension_count++] = declaration->vector;
    shape.strides[shape.dimension_count] = (ptx_types[shape.type].bits + 7) / 8;
    for (unsigned i = shape.dimension_count; i--;)
        if (__builtin_mul_overflow(sizes[i], shape.strides[i + 1], &shape.strides[i]) ||
            shape.strides[i] > MAX_VARIABLE_BYTES)
            ptx_fail(p, "a variable is larger than the limit of 1 TiB");
    return shape;
}

static PtxVariable describe(Parser *p, const Declaration *declaration, Token name, uint64_t size) {
    uint32_t natural = (ptx_types[declaration->type].bits + 7) / 8 * declaration->vector;
    return (PtxVariable){.name = ptx_keep_text(p, name),
                         .space = declaration->is_register ? PTX_PARAM : declaration->space,
                         .size = size,
                         .align = declaration->align > natural ? declaration->align : natural,
                         .ptx_line = name.line,
                         .is_extern = declaration->is_extern,
                         .is_managed = declaration->is_managed};
}

static PtxVariable *add_variable(Parser *p, PtxVariable described) {
    PtxVariable *variable = ptx_keep(p, &described, 1, sizeof described);
    if (variable->space == PTX_SHARED) {
        if (p->shared.count == PTX_MAX_SHARED_VARIABLES)
            ptx_fail(p, "the module has more than the limit of %d shared variables",
                     PTX_MAX_SHARED_VARIABLES);
        if (variable->is_extern) variable->size = 0;
        variable->index = p->shared.count;
        PUSH(p, &p->shared, variable);
    } else if (variable->space <= PTX_CONST) {
        variable->index = p->variables.count;
        PUSH(p, &p->variables, variable);
    } else {
        if (!p->scopes.count) ptx_fail(p, "'%s' must be declared in a function", variable->name);
        if (variable->size > PTX_MAX_LOCAL_BYTES)
            ptx_fail(p, "'%s' is larger than the limit of %d bytes for local memory",
                     variable->name, PTX_MAX_LOCAL_BYTES);
        variable->index = p->own_variables.count;
        PUSH(p, &p->own_variables, variable);
    }
    return variable;
}

/* A module's variable may be declared .extern before or after it is defined. */
static PtxVariable *declare_variable(Parser *p, Token name, PtxVariable described) {
    const Symbol *earlier = p->scopes.count ? NULL : ptx_lookup(p, SYMBOL_VARIABLE, name);
    if (earlier && earlier->kind == SYMBOL_VARIABLE) {
        PtxVariable *variable = earlier->operand.variable;
        if (variable->space == described.space && (variable->is_extern || described.is_extern)) {
            described.index = variable->index;
            if (!described.is_extern) *variable = described;
            return variable;
        }
    }
    Symbol *symbol = ptx_declare(p, SYMBOL_VARIABLE, name);
    symbol->operand =
        (PtxOperand){.kind = OPERAND_VARIABLE, .variable = add_variable(p, described)};
    return symbol->operand.variable;
}

/* variable = name dimensions ("=" initialiser)? */
static void parse_variable(Parser *p, const Declaration *declaration) {
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a name");
    Shape shape = parse_shape(p, declaration);
    PtxVariable *variable =
        declare_variable(p, name, describe(p, declaration, name, shape.strides[0]));
    ptx_lookup(p, SYMBOL_VARIABLE, name)->operand.type = declaration->type;
    if (ptx_accept(p, "=")) {
        if (variable->space > PTX_CONST || declaration->is_extern)
            ptx_fail(p, "'%s' cannot have an initialiser", variable->name);
        ptx_parse_initialiser(p, variable, &shape);
    }
    if (variable->space != PTX_CONST || declaration->is_extern) return;
    p->const_bytes += variable->size;
    if (p->const_bytes > PTX_MAX_CONST_BYTES)
        ptx_fail(p, "'%s' takes constant memory past the limit of %d bytes", variable->name,
                 PTX_MAX_CONST_BYTES);
}

/* register = name ("<" number ">")? */
static Token parse_register(Parser *p, const Declaration *declaration) {
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a name");
    bool is_range = ptx_accept(p, "<");
    Symbol *symbol = ptx_declare(p, is_range ? SYMBOL_REGISTER_RANGE : SYMBOL_REGISTER, name);
    symbol->count = is_range ? ptx_parse_count(p, UINT32_MAX, "a count of registers") : 1;
    if (is_range) ptx_expect(p, ">");
    symbol->vector = declaration->vector;
    symbol->operand.type = declaration->type;
    symbol->first_number = p->next_register_number;
    p->next_register_number += (uint64_t)symbol->count * symbol->vector;
    return name;
}

/* variables = declaration (register | variable) ("," ...)* ";" */
void ptx_parse_variables(Parser *p, bool is_extern) {
    Declaration declaration = parse_declaration(p);
    declaration.is_extern = is_extern;
    if (declaration.is_register && !p->scopes.count)
        ptx_fail(p, "a register must be declared in a function");
    do {
        if (declaration.is_register)
            parse_register(p, &declaration);
        else
            parse_variable(p, &declaration);
    } while (ptx_accept(p, ","));
    ptx_expect(p, ";");
}

void ptx_parse_formal(Parser *p, bool is_kernel) {
    Declaration declaration = parse_declaration(p);
    PtxOperand stand_in = {0};
    if (declaration.space == PTX_PARAM) {
        parse_variable(p, &declaration);
    } else if (declaration.is_register && !is_kernel && declaration.vector == 1) {
        Token name = parse_register(p, &declaration);
        stand_in = ptx_resolve(p, name);
        if (stand_in.kind != OPERAND_REGISTER) ptx_fail(p, "a parameter must be one register");
        add_variable(p, describe(p, &declaration, name, (ptx_types[stand_in.type].bits + 7) / 8));
    } else {
        ptx_fail(p, "a parameter must be declared .param, or be a function's scalar .reg");
    }
    PUSH(p, &p->formal_registers, stand_in);
}
