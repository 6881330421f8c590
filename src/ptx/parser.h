/* What the files of the parser share. A failure jumps back to ptx_parse, which frees all of it. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"
#include "ptx/code.h"

#include <setjmp.h>

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_DOTTED, /* a directive or modifier; its text includes the dot */
    TOKEN_NUMBER,
    TOKEN_STRING, /* its text includes the quotes */
    TOKEN_PUNCTUATION,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    size_t length;
    uint32_t line;
} Token;

/* For "%.*s": enough of a token to recognise it. */
#define TOKEN_TEXT(token) (int)((token).length < 200 ? (token).length : 200), (token).text

typedef enum {
    SYMBOL_REGISTER,
    SYMBOL_REGISTER_RANGE, /* %r<9>, under the name %r */
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_TARGETS, /* .branchtargets */
} SymbolKind;

typedef struct Symbol Symbol;
struct Symbol {
    SymbolKind kind;
    Token name;
    unsigned depth;
    uint64_t key;
    Symbol *hidden; /* what its key meant before */
    /* Registers are declared under numbers, and get their indices when first used. */
    uint64_t first_number;
    uint32_t count, vector;
    PtxOperand operand; /* all but a register's index */
};

typedef struct {
    Token name;
    PtxOperand *operand;
} LabelUse;

typedef struct {
    size_t first_symbol, first_label_use;
} Scope;

/* The forms that one mnemonic may have; its operands choose among them. */
typedef struct Candidate Candidate;
struct Candidate {
    PtxForm form;
    Candidate *next;
};

typedef struct {
    const char *at, *end;
    uint32_t line;
    Token token; /* the next one */
    jmp_buf on_failure;
    Diagnostic *diagnostic;
    PtxSite place; /* the statement being read, for sites and errors */
    unsigned nesting;

    PtxModule *module;
    Arena scratch;
    Map symbols, mnemonics, files;
    VEC(Symbol *) declared;
    VEC(Scope) scopes;
    VEC(PtxFunction *) functions;
    VEC(PtxVariable *) variables, shared;
    VEC(PtxSite) sites;
    uint64_t const_bytes, initialised_bytes;

    /* Of the initialiser being read. */
    VEC(uint8_t) initial;
    VEC(PtxRelocation) relocations;

    /* Of the function being read. */
    VEC(PtxInstruction) instructions;
    VEC(PtxVariable *) own_variables, named_shared;
    VEC(PtxOperand) formal_registers, elements;
    VEC(uint8_t) register_types;
    VEC(LabelUse) label_uses;
    Map register_indices;
    uint64_t next_register_number;

    VEC(PtxFunction *) callees;
} Parser;

/* ---- lexer.c ---- */

_Noreturn void ptx_fail(Parser *p, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void ptx_fail_expecting(Parser *p, const char *what);
/* Fails when memory ran out. */
void ptx_need_memory(Parser *p, bool has_it);
void *ptx_allocate(Parser *p, Arena *arena, size_t count, size_t size);
void *ptx_keep(Parser *p, const void *items, size_t count, size_t size);
const char *ptx_keep_text(Parser *p, Token token);

#define PUSH(p, vec, ...) ptx_need_memory(p, VEC_PUSH(vec, __VA_ARGS__))
/* A copy of a vector's items that lasts as long as the module. */
#define KEEP(p, vec) ptx_keep(p, (vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)))

Token ptx_advance(Parser *p);
bool ptx_token_is(Token token, const char *text);
bool ptx_accept(Parser *p, const char *text);
void ptx_expect(Parser *p, const char *text);
Token ptx_expect_kind(Parser *p, TokenKind kind, const char *what);
void ptx_skip_line(Parser *p);
/* Around anything that recurses. */
void ptx_nest(Parser *p);
void ptx_unnest(Parser *p);
/* Reads the .file directives ahead, as they may follow the code that an error is about. */
void ptx_read_files(Parser *p);

/* ---- symbols.c ---- */

void ptx_open_scope(Parser *p);
void ptx_close_scope(Parser *p);
Symbol *ptx_declare(Parser *p, SymbolKind kind, Token name);
Symbol *ptx_lookup(const Parser *p, SymbolKind kind, Token name);
/* The register, variable or function of that name; of kind OPERAND_NONE when there is none. */
PtxOperand ptx_resolve(Parser *p, Token name);

/* ---- constants.c ---- */

/* Its type is TYPE_S64, TYPE_F32 or TYPE_F64. */
PtxOperand ptx_parse_constant(Parser *p);
uint64_t ptx_parse_count(Parser *p, uint64_t limit, const char *what);
/* False when the constant cannot have that type. */
bool ptx_convert_constant(PtxOperand *constant, PtxType type);

enum { MAX_DIMENSIONS = 8 };

/* strides[0] is the whole size, 0 while it is open; the last one is an element's. */
typedef struct {
    PtxType type;
    uint64_t strides[MAX_DIMENSIONS + 2];
    unsigned dimension_count;
} Shape;

void ptx_parse_initialiser(Parser *p, PtxVariable *variable, const Shape *shape);

/* ---- variables.c ---- */

bool ptx_is_at_declaration(const Parser *p);
void ptx_parse_variables(Parser *p, bool is_extern);
void ptx_parse_formal(Parser *p, bool is_kernel);

/* ---- declarations.c, instructions.c, calls.c ---- */

void ptx_parse_module(Parser *p);
/* The caller took `name`, and the guard before it if there is one. */
void ptx_parse_instruction(Parser *p, Token name, PtxOperand *guard);
PtxOperand *ptx_parse_guard(Parser *p);
void ptx_add_final_return(Parser *p);
/* Checks the calls, and works out what each function and kernel may reach. */
void ptx_link_calls(Parser *p);
