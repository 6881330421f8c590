/* The grammar of a module down to its statements: directives and functions. */
#include "ptx/parser.h"

#include <string.h>

static void skip_statement(Parser *p) {
    while (!ptx_accept(p, ";")) {
        if (p->token.kind == TOKEN_END) ptx_fail_expecting(p, "';'");
        ptx_advance(p);
    }
}

static uint32_t parse_small_number(Parser *p) { return ptx_parse_count(p, UINT32_MAX, "a number"); }

/* location = ".loc" file line column ("," anything)? */
static void parse_location(Parser *p) {
    p->place.file = map_get(&p->files, (uint64_t)parse_small_number(p) + 1);
    p->place.line = parse_small_number(p);
    p->place.column = parse_small_number(p);
    if (ptx_token_is(p->token, ",")) ptx_skip_line(p);
}

/* targets = name ":" ".branchtargets" label ("," label)* ";" */
static void parse_branch_targets(Parser *p, Token name) {
    size_t first = p->label_uses.count;
    do PUSH(p, &p->label_uses, (LabelUse){ptx_expect_kind(p, TOKEN_NAME, "a label"), NULL});
    while (ptx_accept(p, ","));
    ptx_expect(p, ";");
    PtxOperand list = {.kind = OPERAND_LIST, .count = p->label_uses.count - first};
    list.elements = ptx_allocate(p, &p->module->arena, list.count, sizeof list);
    for (uint32_t i = 0; i < list.count; i++) {
        list.elements[i].kind = OPERAND_LABEL;
        p->label_uses.items[first + i].operand = &list.elements[i];
    }
    ptx_declare(p, SYMBOL_TARGETS, name)->operand = list;
}

static void parse_labelled(Parser *p, Token name) {
    if (ptx_accept(p, ".branchtargets"))
        parse_branch_targets(p, name);
    else if (ptx_accept(p, ".callprototype") || ptx_accept(p, ".calltargets"))
        skip_statement(p); /* a call's own operands say as much */
    else
        ptx_declare(p, SYMBOL_LABEL, name)->operand =
            (PtxOperand){.kind = OPERAND_LABEL, .index = p->instructions.count};
}

/* Directives that mean nothing here, and may stand anywhere. */
static bool skip_remark(Parser *p) {
    if (ptx_token_is(p->token, ".file"))
        ptx_skip_line(p);
    else if (ptx_accept(p, ".pragma"))
        skip_statement(p);
    else
        return ptx_accept(p, ";");
    return true;
}

static void parse_statements(Parser *p);

/* statement = guard? instruction | label ":" | "{" statement* "}" | location | variables */
static void parse_statement(Parser *p) {
    p->place.ptx_line = p->token.line;
    if (p->token.kind == TOKEN_NAME) {
        Token name = ptx_advance(p);
        if (ptx_accept(p, ":"))
            parse_labelled(p, name);
        else
            ptx_parse_instruction(p, name, NULL);
    } else if (ptx_accept(p, "@")) {
        PtxOperand *guard = ptx_parse_guard(p);
        ptx_parse_instruction(p, ptx_expect_kind(p, TOKEN_NAME, "an instruction"), guard);
    } else if (ptx_accept(p, "{")) {
        ptx_open_scope(p);
        parse_statements(p);
        ptx_close_scope(p);
    } else if (ptx_accept(p, ".loc")) {
        parse_location(p);
    } else if (ptx_accept(p, ".extern")) {
        ptx_parse_variables(p, true);
    } else if (ptx_is_at_declaration(p)) {
        ptx_parse_variables(p, false);
    } else if (!skip_remark(p)) {
        ptx_fail_expecting(p, "an instruction");
    }
}

static void parse_statements(Parser *p) {
    while (!ptx_accept(p, "}")) parse_statement(p);
}

/* formals = ("(" (formal ("," formal)*)? ")")?. Returns how many there are. */
static uint32_t parse_formals(Parser *p, bool is_kernel) {
    size_t before = p->own_variables.count;
    if (ptx_accept(p, "(") && !ptx_accept(p, ")")) {
        do ptx_parse_formal(p, is_kernel);
        while (ptx_accept(p, ","));
        ptx_expect(p, ")");
    }
    return p->own_variables.count - before;
}

static void parse_block_size(Parser *p, uint32_t size[3]) {
    for (int axis = 0; axis < 3; axis++)
        size[axis] = axis == 0 || ptx_accept(p, ",") ? parse_small_number(p) : 1;
}

static void parse_function_directives(Parser *p, PtxFunction *function) {
    while (p->token.kind == TOKEN_DOTTED) {
        if (ptx_accept(p, ".maxntid"))
            parse_block_size(p, function->max_block_size);
        else if (ptx_accept(p, ".reqntid"))
            parse_block_size(p, function->required_block_size);
        else if (ptx_accept(p, ".minnctapersm") || ptx_accept(p, ".maxnctapersm") ||
                 ptx_accept(p, ".maxnreg") || ptx_accept(p, ".maxclusterrank"))
            parse_small_number(p);
        else if (ptx_accept(p, ".pragma"))
            skip_statement(p);
        else if (!ptx_accept(p, ".noreturn"))
            ptx_fail(p, "unsupported directive '%.*s'", TOKEN_TEXT(p->token));
    }
}

static void lay_out_parameters(Parser *p, PtxFunction *kernel) {
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        PtxVariable *param = kernel->params[i];
        param->offset = align_up(kernel->param_bytes, param->align);
        kernel->param_bytes = param->offset + param->size;
        if (kernel->param_bytes > PTX_MAX_PARAM_BYTES)
            ptx_fail(p, "the parameters of '%s' are larger than the limit of %d bytes",
                     kernel->name, PTX_MAX_PARAM_BYTES);
    }
}

static PtxBody *parse_body(Parser *p) {
    parse_statements(p);
    ptx_add_final_return(p);
    PtxBody body = {.instructions = KEEP(p, &p->instructions),
                    .instruction_count = p->instructions.count,
                    .register_types = KEEP(p, &p->register_types),
                    .register_count = p->register_types.count,
                    .variables = KEEP(p, &p->own_variables),
                    .variable_count = p->own_variables.count,
                    .formal_registers = KEEP(p, &p->formal_registers),
                    .shared = KEEP(p, &p->named_shared),
                    .shared_count = p->named_shared.count};
    return ptx_keep(p, &body, 1, sizeof body);
}

/* A function's name follows its results, but belongs to the scope outside them. */
static PtxFunction *declare_function_ahead(Parser *p) {
    const char *at = p->at;
    uint32_t line = p->line;
    Token token = p->token;
    if (ptx_token_is(token, "("))
        while (p->token.kind != TOKEN_END && !ptx_token_is(ptx_advance(p), ")")) {
        }
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a function's name");
    p->at = at, p->line = line, p->token = token;

    Symbol *symbol = ptx_lookup(p, SYMBOL_FUNCTION, name);
    if (symbol && symbol->kind == SYMBOL_FUNCTION) return symbol->operand.function;
    if (p->functions.count == PTX_MAX_FUNCTIONS)
        ptx_fail(p, "the module has more than the limit of %d functions", PTX_MAX_FUNCTIONS);
    PtxFunction *function = ptx_allocate(p, &p->module->arena, 1, sizeof *function);
    *function = (PtxFunction){.name = ptx_keep_text(p, name), .index = p->functions.count};
    PUSH(p, &p->functions, function);
    ptx_declare(p, SYMBOL_FUNCTION, name)->operand =
        (PtxOperand){.kind = OPERAND_FUNCTION, .function = function};
    return function;
}

/* function = (".entry" | ".func" formals) name formals directive* (";" | "{" statement* "}") */
static void parse_function(Parser *p, bool is_kernel) {
    PtxFunction *function = declare_function_ahead(p);
    PtxFunction read = {.name = function->name,
                        .index = function->index,
                        .ptx_line = p->place.ptx_line,
                        .is_kernel = is_kernel};
    p->instructions.count = p->own_variables.count = p->named_shared.count = 0;
    p->formal_registers.count = p->register_types.count = 0;
    map_free(&p->register_indices);

    ptx_open_scope(p);
    if (!is_kernel) read.result_count = parse_formals(p, false);
    ptx_expect_kind(p, TOKEN_NAME, "a function's name");
    read.param_count = parse_formals(p, is_kernel);
    read.results = KEEP(p, &p->own_variables);
    read.params = read.results + read.result_count;
    if (is_kernel) lay_out_parameters(p, &read);
    parse_function_directives(p, &read);
    if (ptx_accept(p, "{")) {
        if (function->body) ptx_fail(p, "'%s' is defined twice", function->name);
        read.body = parse_body(p);
    }
    ptx_close_scope(p);
    read.is_address_taken = function->is_address_taken;
    if (!function->body) *function = read;
}

static PtxFunction *parse_function_name(Parser *p) {
    Token name = ptx_expect_kind(p, TOKEN_NAME, "a function's name");
    PtxOperand operand = ptx_resolve(p, name);
    if (operand.kind != OPERAND_FUNCTION) ptx_fail(p, "'%.*s' is no function", TOKEN_TEXT(name));
    return operand.function;
}

/* alias = ".alias" name "," name */
static void parse_alias(Parser *p) {
    PtxFunction *alias = parse_function_name(p);
    ptx_expect(p, ",");
    PtxFunction copy = *parse_function_name(p);
    if (alias->body || !copy.body || copy.is_kernel)
        ptx_fail(p, "alias '%s' must be a new name for a defined device function", alias->name);
    copy.name = alias->name;
    copy.index = alias->index;
    copy.is_address_taken = alias->is_address_taken;
    *alias = copy;
}

/* Sections hold debugging data. */
static void skip_section(Parser *p) {
    if (ptx_accept(p, ".debug_info")) p->module->is_debug = true;
    while (!ptx_accept(p, "}")) {
        if (p->token.kind == TOKEN_END) ptx_fail_expecting(p, "'}'");
        ptx_advance(p);
    }
}

static uint32_t digits_of(Token token) {
    uint32_t number = 0;
    for (size_t i = 0; i < token.length; i++)
        if (token.text[i] >= '0' && token.text[i] <= '9')
            number = number * 10 + (uint32_t)(token.text[i] - '0');
    return number;
}

/* header = ".version" number ".target" name ("," name)* ".address_size" "64" */
static void parse_header(Parser *p) {
    while (skip_remark(p)) {
    }
    ptx_expect(p, ".version");
    p->module->version = digits_of(ptx_expect_kind(p, TOKEN_NUMBER, "a version"));
    ptx_expect(p, ".target");
    do {
        p->place.ptx_line = p->token.line;
        Token word = ptx_expect_kind(p, TOKEN_NAME, "a target");
        if (word.length > 3 &&
            (memcmp(word.text, "sm_", 3) == 0 || memcmp(word.text, "com", 3) == 0))
            p->module->target = digits_of(word);
        else if (ptx_token_is(word, "debug"))
            p->module->is_debug = true;
        else if (!ptx_token_is(word, "texmode_unified") &&
                 !ptx_token_is(word, "texmode_independent"))
            ptx_fail(p, "unsupported target '%.*s'", TOKEN_TEXT(word));
    } while (ptx_accept(p, ","));
    if (!ptx_accept(p, ".address_size") || !ptx_accept(p, "64"))
        ptx_fail(p, "only '.address_size 64' is supported");
}

/* module = header (linkage? (function | variables) | alias | section)* */
void ptx_parse_module(Parser *p) {
    parse_header(p);
    while (p->token.kind != TOKEN_END) {
        p->place = (PtxSite){.ptx_line = p->token.line};
        bool is_extern = ptx_accept(p, ".extern");
        if (!is_extern && !ptx_accept(p, ".visible") && !ptx_accept(p, ".weak"))
            ptx_accept(p, ".common");

        if (ptx_accept(p, ".entry"))
            parse_function(p, true);
        else if (ptx_accept(p, ".func"))
            parse_function(p, false);
        else if (ptx_is_at_declaration(p))
            ptx_parse_variables(p, is_extern);
        else if (ptx_accept(p, ".alias"))
            parse_alias(p);
        else if (ptx_accept(p, ".section"))
            skip_section(p);
        else if (!skip_remark(p))
            ptx_fail_expecting(p, "a function or variable");
    }
}
