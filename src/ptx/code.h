/* The code of a PTX function: instructions, as the rows of opcodes.def describe them. */
#pragma once

#include "ptx/module.h"

// clang-format off
/* id, name, bits, class */
#define PTX_TYPES(X) \
    X(PRED, "pred", 1, BITS) \
    X(B8, "b8", 8, BITS) X(B16, "b16", 16, BITS) X(B32, "b32", 32, BITS) \
    X(B64, "b64", 64, BITS) X(B128, "b128", 128, BITS) \
    X(U8, "u8", 8, UNSIGNED) X(U16, "u16", 16, UNSIGNED) X(U32, "u32", 32, UNSIGNED) \
    X(U64, "u64", 64, UNSIGNED) X(U16X2, "u16x2", 32, UNSIGNED) \
    X(S8, "s8", 8, SIGNED) X(S16, "s16", 16, SIGNED) X(S32, "s32", 32, SIGNED) \
    X(S64, "s64", 64, SIGNED) X(S16X2, "s16x2", 32, SIGNED) \
    X(F16, "f16", 16, FLOAT) X(F16X2, "f16x2", 32, FLOAT) X(BF16, "bf16", 16, FLOAT) \
    X(BF16X2, "bf16x2", 32, FLOAT) X(TF32, "tf32", 32, FLOAT) X(F32, "f32", 32, FLOAT) \
    X(F64, "f64", 64, FLOAT) X(E4M3X2, "e4m3x2", 16, FLOAT) X(E5M2X2, "e5m2x2", 16, FLOAT)

/* The modifiers that change what an instruction does here; the table's others are hints. */
#define PTX_MODIFIERS(X) \
    X(rn) X(rz) X(rm) X(rp) X(rna) X(rni) X(rzi) X(rmi) X(rpi) X(approx) X(full) X(ftz) X(sat) \
    X(satfinite) X(relu) X(NaN) X(xorsign) X(cc) X(hi) X(lo) X(wide) X(shiftamt) X(l) X(r) \
    X(clamp) X(wrap) X(f4e) X(b4e) X(rc8) X(ecl) X(ecr) X(rc16) \
    X(finite) X(infinite) X(number) X(notanumber) X(normal) X(subnormal) \
    X(eq) X(ne) X(lt) X(le) X(gt) X(ge) X(ls) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) \
    X(num) X(nan) X(and) X(or) X(xor) X(add) X(min) X(max) X(inc) X(dec) X(exch) X(cas) X(popc) \
    X(to) X(nc) X(cg) X(cv) X(volatile) X(relaxed) X(acquire) X(release) X(acq_rel) X(sc) X(cta) \
    X(sys) X(sync) X(arrive) X(red) X(warp) X(up) X(down) X(bfly) X(all) X(any) X(uni) X(ballot) \
    X(commit_group) X(wait_group) X(wait_all) X(mbarrier) X(noinc) X(init) X(inval) \
    X(arrive_drop) X(test_wait) X(try_wait) X(parity) X(pending_count) X(bulk) X(expect_tx) X(proxy) \
    X(mbarrier_init) X(1d) X(2d) X(3d) X(a1d) X(a2d) X(cube) X(acube) X(level) X(grad) X(g) X(b) X(a) X(zero) \
    X(width) X(height) X(depth) \
    X(load) X(store) X(row) X(trans)

/* id, name, type */
#define PTX_AXES(X, id, name) X(id##_X, name ".x", U32) X(id##_Y, name ".y", U32) X(id##_Z, name ".z", U32)
#define PTX_SPECIALS(X) \
    PTX_AXES(X, TID, "%tid") PTX_AXES(X, NTID, "%ntid") PTX_AXES(X, CTAID, "%ctaid") \
    PTX_AXES(X, NCTAID, "%nctaid") X(LANEID, "%laneid", U32) X(WARPID, "%warpid", U32) \
    X(NWARPID, "%nwarpid", U32) X(SMID, "%smid", U32) X(NSMID, "%nsmid", U32) \
    X(GRIDID, "%gridid", U64) X(LANEMASK_EQ, "%lanemask_eq", U32) \
    X(LANEMASK_LE, "%lanemask_le", U32) X(LANEMASK_LT, "%lanemask_lt", U32) \
    X(LANEMASK_GE, "%lanemask_ge", U32) X(LANEMASK_GT, "%lanemask_gt", U32) \
    X(CLOCK, "%clock", U32) X(CLOCK_HI, "%clock_hi", U32) X(CLOCK64, "%clock64", U64) \
    X(GLOBALTIMER, "%globaltimer", U64) X(GLOBALTIMER_LO, "%globaltimer_lo", U32) \
    X(GLOBALTIMER_HI, "%globaltimer_hi", U32) X(TOTAL_SMEM_SIZE, "%total_smem_size", U32) \
    X(ENVREG1, "%envreg1", U32) X(ENVREG2, "%envreg2", U32) \
    X(DYNAMIC_SMEM_SIZE, "%dynamic_smem_size", U32)

/* The functions that a module may call without defining: id, name, results, arguments. */
#define PTX_BUILTINS(X) \
    X(VPRINTF, "vprintf", 1, 2) X(ASSERTFAIL, "__assertfail", 0, 5) \
    X(MALLOC, "malloc", 1, 1) X(FREE, "free", 0, 1) X(CHECK_MARK, "__heddle_check", 0, 5) \
    X(SET_CONDITIONAL, "cudaGraphSetConditional", 0, 2)

typedef enum {
    TYPE_NONE,
#define X(id, name, bits, class) TYPE_##id,
    PTX_TYPES(X)
#undef X
    TYPE_COUNT
} PtxType;

typedef enum {
#define X(name) MOD_##name,
    PTX_MODIFIERS(X)
#undef X
    MOD_COUNT
} PtxModifier;

typedef enum {
#define X(id, name, type) SREG_##id,
    PTX_SPECIALS(X)
#undef X
    SREG_COUNT
} PtxSpecial;

typedef enum {
    BUILTIN_NONE,
#define X(id, name, results, arguments) BUILTIN_##id,
    PTX_BUILTINS(X)
#undef X
} PtxBuiltin;

typedef enum {
#define OP(id, ...) OP_##id,
#include "ptx/opcodes.def"
#undef OP
    OP_COUNT
} PtxOp;
// clang-format on

typedef enum { CLASS_BITS, CLASS_UNSIGNED, CLASS_SIGNED, CLASS_FLOAT } PtxTypeClass;

typedef struct {
    const char *name;
    uint8_t bits, class;
} PtxTypeInfo;

typedef struct {
    const char *name;
    PtxType type;
} PtxSpecialInfo;

typedef struct {
    const char *modifiers, *operands;
} PtxRow;

typedef enum { EFFECT_PURE, EFFECT_EFFECT, EFFECT_JUMP } PtxEffect;

typedef struct {
    const char *name;
    PtxEffect effect;
    const PtxRow *rows; /* up to one whose modifiers are NULL */
} PtxOpcode;

extern const PtxTypeInfo ptx_types[TYPE_COUNT];
extern const PtxSpecialInfo ptx_specials[SREG_COUNT];
extern const PtxOpcode ptx_opcodes[OP_COUNT];

enum { PTX_MAX_OPERANDS = 8, PTX_MAX_TYPES = 4, PTX_MAX_MNEMONIC = 128 };

typedef enum { SLOT_VALUE, SLOT_ADDRESS, SLOT_LABEL, SLOT_LABELS } PtxSlotKind;

/* What one operand of a form must be. */
typedef struct {
    PtxSlotKind kind;
    PtxType type;
    unsigned count; /* of a vector's elements; 1 for a scalar */
    bool is_destination, is_optional, may_be_wider, is_constant, follows_bar, may_be_symbol;
} PtxSlot;

/* A mnemonic, matched with a row of the table. */
typedef struct {
    const char *text;
    PtxOp op;
    PtxType types[PTX_MAX_TYPES];
    PtxSpace space;  /* the first that it names */
    unsigned vector; /* 1 without .v2 or .v4 */
    bool has[MOD_COUNT];
    PtxSlot slots[PTX_MAX_OPERANDS];
    unsigned slot_count;
} PtxForm;

/* The type of each half of a packed type, or else the type itself. */
PtxType ptx_part_type(PtxType type);
/* OP_COUNT when no opcode starts the mnemonic. */
PtxOp ptx_find_opcode(const char *mnemonic);
/* TYPE_NONE when the word names none. */
PtxType ptx_find_type(const char *word, size_t length);
/* PTX_GENERIC when the word names none. */
PtxSpace ptx_find_space(const char *word, size_t length);
/* Whether the row accepts the mnemonic, which `form` then describes and points to. */
bool ptx_match_row(PtxOp op, const PtxRow *row, const char *mnemonic, PtxForm *form);
/* BUILTIN_NONE unless the function is declared as a builtin and not defined. */
PtxBuiltin ptx_builtin(const PtxFunction *function);

typedef enum {
    OPERAND_NONE, /* left out, or the sink `_` */
    OPERAND_REGISTER,
    OPERAND_CONSTANT,
    OPERAND_SPECIAL,
    OPERAND_VARIABLE,
    OPERAND_FUNCTION,
    OPERAND_LABEL,
    OPERAND_LIST,
} PtxOperandKind;

typedef struct PtxOperand PtxOperand;
struct PtxOperand {
    uint8_t kind;
    uint8_t type; /* a register's or a variable's own, or the type whose bits a constant holds */
    bool is_negated, is_address, follows_bar, is_in_braces;
    union {
        uint32_t index; /* of a register, a PtxSpecial, or the instruction that a label marks */
        uint32_t count; /* of a list */
    };
    int64_t value; /* a constant, or the offset from a register or variable */
    union {
        PtxVariable *variable;
        PtxFunction *function;
        PtxOperand *elements;
    };
};

/* A scalar counts as a list of one. */
static inline const PtxOperand *ptx_element(const PtxOperand *operand, unsigned index) {
    return operand->kind == OPERAND_LIST ? &operand->elements[index] : operand;
}

enum { CALL_RESULTS, CALL_TARGET, CALL_ARGUMENTS, CALL_OPERAND_COUNT };

typedef struct {
    const PtxForm *form;
    PtxOperand *operands; /* one for each of the form's slots */
    PtxOperand *guard;    /* NULL when there is none */
    uint32_t site;
} PtxInstruction;

struct PtxBody {
    PtxInstruction *instructions; /* the last is an unguarded `ret` */
    uint32_t instruction_count;
    const uint8_t *register_types;
    uint32_t register_count;
    /* Its results, then its parameters, then the local and param variables of all its scopes. */
    PtxVariable **variables;
    uint32_t variable_count;
    /* For each result and parameter: the register that stands for it, if it is declared .reg. */
    PtxOperand *formal_registers;
    PtxVariable **shared; /* those that it names */
    uint32_t shared_count;
    PtxFunction **callees; /* the defined functions that it may call, each once */
    uint32_t callee_count;
};

/* Whether a call instruction may reach the function. */
bool ptx_may_call(const PtxInstruction *call, const PtxFunction *function);
