/* What the files of the lifter share. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "jit/lift/lift.h"
#include "jit/primitives.h"
#include "jit/services.h"
#include "ptx/code.h"

#include <setjmp.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMBasicBlockRef Block;

/* ---- What is known of a function before it is lifted: flow.c and plan.c ---- */

typedef struct LiveRegister LiveRegister;
struct LiveRegister {
    uint32_t index;
    LiveRegister *next;
};

typedef struct {
    uint32_t first, end; /* instructions */
    LiveRegister *live;  /* known only for the entry, and for a block that follows a call */
} FlowBlock;

/* The carry flag counts as one more register, after the function's own. */
typedef struct {
    FlowBlock *blocks;
    uint32_t block_count;
    uint32_t *block_of; /* by instruction */
    uint32_t *read_counts;
    bool *crosses_blocks;
} Flow;

typedef struct Plan Plan;

/* Functions that may all call each other, or one that is not recursive. */
typedef struct {
    Plan *members;
    bool is_recursive;
    double inlined_size;  /* in instructions, with every call in them inlined */
    uint64_t local_bytes; /* of their frames and their deepest callees', recursion aside */
} Component;

struct Plan {
    const PtxFunction *function;
    Flow flow;
    Component *component;
    Plan *next_member;
    uint32_t visit_number, lowest_reached; /* for finding components */
    bool is_outlined;                      /* too large to inline: the kernel has one copy */
    /* Its frame in local memory. A function that is called rather than inlined keeps there its
     * return label (first), its parameters, and registers that outlive its own calls (last). */
    uint32_t *offsets; /* by variable; NOT_IN_FRAME for those that become values */
    uint32_t saved_offset, frame_bytes;
};

#define NOT_IN_FRAME UINT32_MAX

/* ---- Copies of functions, as they are emitted ---- */

/* Where a variable's bytes are: in an alloca, which later becomes values, or else in memory. */
typedef struct {
    Value slot;
    Space space;
    Value offset;
} Place;

/* Functions that have one copy each, and call each other through a stack in local memory. */
typedef struct Region Region;

typedef struct Copy Copy;
struct Copy {
    const Plan *plan;
    Block entry, exit;
    Region *region;  /* NULL when it is inlined */
    Value frame;     /* when it is inlined */
    Value *slots;    /* by variable: the allocas, its caller's for parameters */
    Value returning; /* the switch over return labels, in a region */
    Copy *next_pending;
};

struct Region {
    Value frame_slot; /* the offset of the running function's frame */
    Map copies;       /* by function */
};

typedef struct {
    Value slot;       /* if it crosses blocks */
    Value value;      /* what `block` last gave it */
    uint32_t block;   /* counted from 1 */
    Value factors[2]; /* if that was a product which a sum may fuse with */
    const PtxForm *product_form;
} Register;

typedef struct {
    uint32_t index;
    Value value;
} Write;

typedef struct {
    const PtxModule *module;
    const PtxFunction *kernel;
    bool checked;
    Arena arena;
    jmp_buf on_failure;
    Diagnostic *diagnostic;

    LLVMModuleRef target;
    LLVMContextRef context;
    LLVMBuilderRef builder, slot_builder;
    Value function;
    Block exit;
    Type i1, i8, i16, i32, i64, f16, f32, f64;
    LLVMDIBuilderRef debug; /* NULL without debugging information */
    LLVMMetadataRef subprogram;
    Map debug_scopes; /* by file */

    Plan **plans; /* by function; NULL for those out of reach */
    uint32_t *shared_offsets, dynamic_shared_offset;
    Region outlined;
    VEC(Region *) regions;
    Copy *pending;
    bool flushing_mode; /* as in KernelInfo */
    Map flushed;        /* floats that are known not to be subnormal */

    /* What is being emitted. */
    Copy *copy;
    Register *registers;
    Block *blocks;
    uint32_t block;
    const PtxInstruction *instruction;
    const PtxForm *form;
    VEC(Write) writes; /* they take effect when the instruction ends */
} Lifter;

/* lift.c. A failure names the instruction's line, and jumps back to lift_kernel. */
_Noreturn void lift_fail(Lifter *l, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *lift_allocate(Lifter *l, size_t count, size_t size);
void need_memory(Lifter *l, bool has_it);
Block add_block(Lifter *l);
Value new_slot(Lifter *l, Type type);
/* Makes the instruction's writes so far take effect. */
void commit_writes(Lifter *l);

Flow analyse_flow(Lifter *l, const PtxFunction *function);
/* Fills in l->plans. Returns whether any function is recursive. */
bool plan_kernel(Lifter *l);
unsigned saved_bytes(const PtxBody *body, uint32_t index);

/* subnormals.c */
bool suits_flushing_mode(const Lifter *l);

/* debug.c */
void start_debug_info(Lifter *l);
void set_debug_location(Lifter *l, const PtxSite *site);
void finish_debug_info(Lifter *l);

/* ---- operands.c. Values of f32 and f64 are floats; those of all other types are integers. ---- */

static inline bool has(const Lifter *l, PtxModifier modifier) { return l->form->has[modifier]; }
static inline unsigned bits_of(PtxType type) { return ptx_types[type].bits; }
static inline bool is_signed(PtxType type) { return ptx_types[type].class == CLASS_SIGNED; }
static inline bool is_float(PtxType type) { return ptx_types[type].class == CLASS_FLOAT; }

static inline const PtxOperand *operand(const Lifter *l, unsigned index) {
    return &l->instruction->operands[index];
}

static inline bool is_given(const Lifter *l, unsigned index) {
    return index < l->form->slot_count && operand(l, index)->kind != OPERAND_NONE;
}

Type type_of(Lifter *l, PtxType type);
Type register_type(Lifter *l, uint32_t index);
Value read_register(Lifter *l, uint32_t index);
void write_register(Lifter *l, uint32_t index, Value value);
Value read_operand(Lifter *l, const PtxOperand *source, PtxType type);
void write_operand(Lifter *l, const PtxOperand *destination, PtxType type, Value value);
/* The instruction's operands, in the types that the table gives them. */
Value input(Lifter *l, unsigned index);
Value input_element(Lifter *l, unsigned index, unsigned element);
void output(Lifter *l, unsigned index, Value value);
void output_element(Lifter *l, unsigned index, unsigned element, Value value);
Value read_carry(Lifter *l);
void write_carry(Lifter *l, Value carry);

typedef Value PartOp(Lifter *l, PtxType type, const Value *arguments);
/* Applies `op` to each part of up to three values of a type, and packs the results. */
Value map_parts(Lifter *l, PtxType type, PartOp *op, const Value *arguments, unsigned count);
/* Operand 0 becomes `op` of the others, part by part. */
void lift_by_parts(Lifter *l, PartOp *op);

/* specials.c */
Value read_special(Lifter *l, PtxSpecial special);

/* ---- memory.c ---- */

Value frame_offset(Lifter *l);
/* In its own state space, as an i64. */
Value variable_address(Lifter *l, const PtxVariable *variable);
Place place_of(Lifter *l, const PtxVariable *variable);
Value load_place(Lifter *l, Place place, uint64_t offset, Type type);
void store_place(Lifter *l, Place place, uint64_t offset, Value value);

/* What an instruction accesses. The address is as primitives.h wants it for the space. */
typedef struct {
    PtxSpace space;
    Value address;
    CheckOrder order;
    CheckScope scope;
    bool is_async;
} Location;

Space space_of(PtxSpace space);
/* Operand `index` in a space, with the instruction's order and scope. */
Location locate(Lifter *l, unsigned index, PtxSpace space);
Location displaced(Lifter *l, Location location, Value bytes);
void load_elements(Lifter *l, Location from, Type type, unsigned count, Value *elements);
void store_elements(Lifter *l, Location to, unsigned count, const Value *elements);
/* atomics.c */
Value update_atomically(Lifter *l, Location at, AtomicOp op, Value value, Value expected);

/* ---- hooks.c: these emit nothing in a kernel that is not checked ---- */

/* `value` is an integer as wide as the access, or NULL for a read. */
void check_access(Lifter *l, Location at, CheckAction action, unsigned bytes, Value stored);
/* After an atomic or a strong read. */
void check_done(Lifter *l, Location at, CheckAction action, unsigned bytes);
void check_fence(Lifter *l, CheckOrder order, CheckScope scope);
void check_async(Lifter *l, Service service, unsigned open_groups);

/* ---- rounding.c ---- */

typedef enum { TO_NEAREST, TO_ZERO, TO_DOWN, TO_UP, TO_ODD } Rounding;

/* A real number, as the nearest double or float and the side on which that lies. */
typedef struct {
    Value nearest, is_too_high, is_too_low;
} Exact;

/* From .rn, .rni and their kin. */
Rounding rounding_of(const Lifter *l);
Exact exactly(Lifter *l, Value real);
Exact exact_sum(Lifter *l, Value a, Value b);
/* A value of type f16, bf16, f32 or f64 as a float or double, flushed if the instruction says so.
 */
Value to_real(Lifter *l, PtxType type, Value value);
/* The way back, through the instruction's rounding, flushing and clamping. */
Value round_to(Lifter *l, PtxType type, Exact exact);
Value from_real(Lifter *l, PtxType type, Value real);
/* Whether from_real needs help to flush this result exactly, and from_real with that help: the
 * same operation's result with twice the operands. */
bool flushes_by_doubling(const Lifter *l, PtxType type, Value real);
Value from_real_and_double(Lifter *l, PtxType type, Value real, Value doubled);
/* These two obey no modifiers. */
Value widen_real(Lifter *l, PtxType type, Value value);
Value narrow_real(Lifter *l, PtxType type, Value real, Rounding rounding);
Value canonical_nan(Lifter *l, Type type);

/* compare.c: by the instruction's comparison modifier. */
Value compare_integers(Lifter *l, bool as_signed, Value a, Value b);

/* ---- The emitters, by file. Each lifts l->instruction. ---- */

typedef void Emitter(Lifter *l);

Emitter lift_integer_sum, lift_integer_product, lift_mul24, lift_sad, lift_integer_division,
    lift_integer_sign, lift_integer_bound;
Emitter lift_logic, lift_lop3, lift_shift, lift_funnel_shift, lift_bit_count, lift_bfind, lift_fns,
    lift_bfe, lift_bfi, lift_bmsk, lift_szext, lift_prmt;
Emitter lift_dot_product, lift_video, lift_video_shift;
Emitter lift_float_sum, lift_float_product, lift_fma, lift_float_division, lift_sqrt,
    lift_float_sign, lift_float_bound, lift_testp, lift_copysign;
Emitter lift_approximation;
Emitter lift_setp, lift_set, lift_selp, lift_slct;
Emitter lift_mov, lift_cvt;
Emitter lift_load, lift_store, lift_cvta, lift_isspacep, lift_fence, lift_prefetch;
Emitter lift_atomic, lift_async_copy, lift_mbarrier;
Emitter lift_barrier, lift_activemask, lift_shuffle, lift_vote, lift_match, lift_redux, lift_elect;
Emitter lift_texture_fetch, lift_texture_query, lift_surface_access;
Emitter lift_wmma, lift_matrix_product, lift_tile_move;
Emitter lift_branch, lift_indexed_branch, lift_call, lift_return, lift_trap, lift_nanosleep;

/* calls.c */
Copy *new_copy(Lifter *l, const Plan *plan);
/* Gives a copy's registers their first values. */
void enter_copy(Lifter *l);
