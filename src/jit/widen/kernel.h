/* A simplified kernel as the analyses and the emitter see it: LLVM's function, with facts attached.
 *
 *   flow.c        blocks in execution order, loops and values
 *   shape.c       how each value differs between lanes
 *   divergence.c  where lanes part and meet
 *   chapters.c    a long kernel in pieces that LLVM compiles quickly
 *   stops.c       suspension points, and the values that outlive them
 *   phases.c      the code between barriers, where no scheduler is needed */
#pragma once

#include "base/arena.h"
#include "jit/primitives.h"
#include "jit/widen/widen.h"

typedef struct Block Block;
typedef struct Value Value;

#define FOR_BLOCKS(block, kernel)                                                                  \
    for (Block * (block) = (kernel)->blocks; (block) < (kernel)->blocks + (kernel)->block_count;   \
         (block)++)
#define FOR_VALUES(value, block)                                                                   \
    for (Value * (value) = (block)->values; (value) < (block)->values + (block)->value_count;      \
         (value)++)
#define FOR_PHIS(phi, block)                                                                       \
    for (Value * (phi) = (block)->values; (phi) < (block)->values + (block)->phi_count; (phi)++)
#define FOR_INSTRUCTIONS(instruction, function)                                                    \
    for (LLVMValueRef instruction = first_instruction(function), next_;                            \
         (instruction) && (next_ = following_instruction(instruction), true);                      \
         (instruction) = next_)

/* The warp falls into aligned pieces of `piece` lanes, and within each the value rises by `stride`
 * from lane to lane. So a uniform value is {32, 0}, threadIdx.x is {32, 1} in a block of 256 and
 * {16, 1} in one of 16x16, and a value of which nothing is known is {1}. */
typedef struct {
    unsigned piece; /* 0 until the analysis has reached the value */
    int64_t stride;
    bool assumed;        /* true only where the guards of the value and of its operands hold */
    unsigned known_bits; /* so many low bits of each piece's first lane are those of `low` */
    uint64_t low;
} Shape;

/* What to test on the two ends of a piece before trusting an assumed shape. */
typedef struct {
    Value *unwrapped; /* must not overflow between the ends; NULL for no test */
    bool is_signed;
    uint64_t highest;  /* that it can hold */
    unsigned picked;   /* the operand that a select must choose; 0 for no test */
    bool spans_stride; /* the value's own ends must be as far apart as its stride says */
} Guard;

typedef struct ValueList {
    Value *value;
    struct ValueList *next;
} ValueList;

/* A suspension point. */
typedef struct {
    WaitKind kind;
    unsigned label;
    Value *first_value; /* of the stretch after it */
    ValueList
        *must_agree; /* live uniform values on which the lanes given at resumption may differ */
} Stop;

struct Value {
    LLVMValueRef ir;
    LLVMTypeRef type;
    unsigned id;
    unsigned bits;     /* of an integer; else 0 */
    LLVMOpcode opcode; /* 0 for a constant. A disjoint `or` counts as an add. */
    unsigned intrinsic;
    Primitive primitive;
    Value **operands; /* a phi's are in the order of its block's predecessors */
    unsigned operand_count;
    Block *block; /* NULL for a constant */

    Shape shape;
    Guard guard;
    /* A lazy value is a formula: it is never kept, but worked out where it is used, in the form
     * needed there. All non-uniform values with a piece above 1 are lazy. */
    bool lazy;
    unsigned cost;
    bool fixed;     /* depends on nothing but the launch and the thread's position */
    bool lane_only; /* depends on nothing but the lane, so its vector is a constant */

    bool by_position; /* depends on nothing but the lane and the warp */

    bool postponed;        /* an atomic that may be carried out after the block has ended */
    Stop *stop;            /* of a barrier or collective that may suspend */
    unsigned stops_before; /* in its block, with its own */
    bool escapes;          /* used outside the stretch between stops that defines it */
    bool spilled; /* live across a stop, a turn or chapters, so it lives in the warp's frame */
};

typedef struct Loop {
    Block *header, *latch; /* its first and last blocks */
    struct Loop *parent;
    bool has_exit;
} Loop;

struct Block {
    LLVMBasicBlockRef ir;
    unsigned index;
    Block *successors[2];
    Block **predecessors;
    unsigned successor_count, predecessor_count;
    Value *condition; /* chooses successors[0]; NULL without a choice */
    Value *values;    /* phis first; without the terminator */
    unsigned value_count, phi_count;
    Loop *loop;
    /* Blocks up to index `reach_end` can be reached only through this one. */
    unsigned reach_end;
    /* The last block that runs before all of this one's predecessors, once for each run of it. */
    Block *opener;

    bool branch_diverges;
    Block *rejoin;  /* where the lanes that part at its branch meet again; NULL if nowhere */
    bool divergent; /* other lanes of the warp may be on another path meanwhile */
    bool join;      /* lanes may come by different edges or in different rounds of a loop */
    bool split;     /* other lanes of the warp may be suspended meanwhile */
    /* It heads a loop that strides the grid. Warps go round it in turns, since they share cache
     * lines and pages within a round and none between rounds. */
    bool takes_turns;
    unsigned chapter;
    bool spans_chapters; /* lanes may be on their way to it while another chapter runs */
    const Block *walked_for, *path_mark; /* divergence.c's working state */
    Stop *first_stop;                    /* just after the phis */
    Stop **stops;
    unsigned stop_count;
};

/* What a warp can run from one place on without passing a stop. */
typedef struct {
    const Block *start;
    unsigned stretch;     /* of `start`: the number of its stops that lie behind */
    const Block **blocks; /* those entered at the top, in order */
    unsigned block_count;
    const Block *turning; /* the header at which its warps take turns, or NULL */
    bool unrolled;        /* over the warps */
} Phase;

typedef struct {
    Arena arena;
    const WidenOptions *options;
    LLVMValueRef function;
    Block
        *blocks; /* each after its forward predecessors; loops and dominated regions are compact */
    unsigned block_count, value_count;
    unsigned label_count, chapter_count;
    Phase *phases;     /* by label; NULL if the kernel needs the scheduler */
    bool across_warps; /* shapes tell only whether the whole block agrees on a value */
} Kernel;

/* Ends the compiler, which is a process of its own. */
_Noreturn void out_of_memory(void);
/* Zeroed, and never NULL. */
void *kernel_alloc(Kernel *kernel, size_t count, size_t size);
#define KERNEL_ARRAY(kernel, type, count) ((type *)kernel_alloc(kernel, count, sizeof(type)))

/* A walk over a function that may erase the instruction at hand. */
LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef following_instruction(LLVMValueRef instruction);

bool read_flow(Kernel *kernel, Diagnostic *diagnostic);
void find_shapes(Kernel *kernel);
void mark_divergence(Kernel *kernel, Block *branch);
void cut_chapters(Kernel *kernel);
void postpone_atomics(Kernel *kernel);
void place_stops(Kernel *kernel);
/* For a kernel whose warps all meet the same barriers. */
void cut_phases(Kernel *kernel);

/* Stretch n of a block is the values between its stops n and n + 1. */
static inline Value *stretch_start(const Block *block, unsigned stretch) {
    if (stretch > block->stop_count) return block->values + block->value_count;
    return stretch ? block->stops[stretch - 1]->first_value : block->values;
}

/* 0 for a version that takes any shape. */
static inline unsigned block_threads(const WidenOptions *options) {
    return options->block_size[0] * options->block_size[1] * options->block_size[2];
}

static inline unsigned block_warps(const WidenOptions *options) {
    return (block_threads(options) + WARP_LANES - 1) / WARP_LANES;
}

static inline bool is_uniform(const Value *value) {
    return value->shape.piece == WARP_LANES && !value->shape.stride && !value->shape.assumed;
}

static inline bool is_constant_integer(const Value *value) {
    return value->bits && value->bits <= 64 && LLVMIsAConstantInt(value->ir);
}

static inline int64_t constant_of(const Value *value) {
    return LLVMConstIntGetSExtValue(value->ir);
}

/* Of a multiplication or left shift by a constant. */
static inline uint64_t constant_factor(const Value *value) {
    uint64_t constant = (uint64_t)constant_of(value->operands[1]);
    return value->opcode == LLVMMul ? constant : UINT64_C(1) << (constant % 64);
}

static inline bool loop_contains(const Loop *loop, const Block *block) {
    return loop->header <= block && block <= loop->latch;
}

static inline bool is_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

static inline bool is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static inline bool is_access(Primitive primitive) {
    return primitive.kind == PRIMITIVE_LOAD || primitive.kind == PRIMITIVE_STORE ||
           primitive.kind == PRIMITIVE_ATOMIC;
}

static inline bool is_collective(WaitKind kind) { return kind >= WAIT_WARP_SYNC; }

/* Whether a wait needs no scheduler once its members are at hand. Where each lane has its own mask,
 * the checker needs the scheduler to sort them into parties. */
static inline bool may_pass_unscheduled(const Kernel *kernel, const Value *wait) {
    return is_collective(wait->primitive.which) &&
           (!kernel->options->checked || is_uniform(wait->operands[2]));
}

static inline bool is_barrier(const Value *value) {
    return value->primitive.kind == PRIMITIVE_WAIT && !is_collective(value->primitive.which);
}

/* Whether the value is the same wherever it is worked out, given its operands. */
bool is_pure(const Value *value);

/* Whether no lane of a piece differs from the first in bit `bit` or above. */
bool fits_below(Shape shape, unsigned bit);

/* The comparison by which an integer minimum or maximum picks its first operand; 0 for the rest. */
LLVMIntPredicate extremum_predicate(const Value *value);

static inline bool is_signed_predicate(LLVMIntPredicate predicate) {
    return predicate >= LLVMIntSGT;
}
