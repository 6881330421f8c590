/* Writing the function that runs a block, one warp at a time as vectors.
 *
 *   emit_kernel.c      the warp's frame, and the loop over warps
 *   emit_phases.c      the entry of a kernel that needs no scheduler
 *   emit_scheduled.c   the entry of any other
 *   emit_control.c     blocks and edges under lane masks
 *   emit_stops.c       suspending lanes and resuming them
 *   emit_values.c      a value as a scalar, a vector or a lane mask
 *   emit_arithmetic.c  pure operations
 *   emit_masks.c       vectors of truth values                     (knows the instruction set)
 *   emit_addresses.c   one test for all the addresses of a stretch
 *   emit_memory.c      accesses that go piece by piece             (likewise)
 *   emit_scattered.c   accesses that go lane by lane, and atomics  (likewise)
 *   emit_territories.c the test for another device's memory
 *   emit_warp.c        collectives and services
 *   emit_hooks.c       calls of the checker
 *   builder.c          a vocabulary over LLVM-C
 *
 * Code is emitted only where at least one lane is active. The values of masked-off lanes are
 * arbitrary, so no operation may trap on them. */
#pragma once

#include "base/map.h"
#include "jit/widen/kernel.h"
#include "jit/widen/target.h"

#include <llvm-c/Target.h>

/* A block's test skips it if no lane is pending. */
typedef enum { ENTRY_TEST, ENTRY_BODY } BlockEntry;

typedef struct {
    LLVMBasicBlockRef entries[2];
    bool entered_from_afar[2]; /* from another chapter */
    const Block *first_opened, *next_opened;
    unsigned pending_offset; /* in the frame, if the block spans chapters */
} BlockCode;

typedef struct {
    LLVMValueRef function, dispatch;
} Chapter;

typedef enum { BUFFER_VALUES, BUFFER_INDICES, BUFFER_EXPECTED, BUFFER_ROWS, BUFFER_COUNT } Buffer;
typedef enum { LIKELY, USUAL, EVEN_ODDS, UNLIKELY } Odds;
typedef enum { MEMORY_FRAME, MEMORY_PROGRAM, MEMORY_UNCHANGING, MEMORY_OTHER } MemoryClass;

enum { CACHE_LINE = 64, RECORD_FIELD_LIMIT = 8 };

/* Stores that together fill each lane's record, by rising address. */
typedef struct {
    const Value *fields[RECORD_FIELD_LIMIT];
    unsigned count;
    const Value *last; /* in program order */
} Record;

typedef struct {
    const Value *first, *end;
} Span;

typedef struct {
    Kernel *kernel;
    const Target *target;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder, side_builder; /* the second for adding to what is finished */
    LLVMValueRef function;
    LLVMTypeRef i1, i8, i32, i64, pointer;
    LLVMValueRef alias_tags[MEMORY_UNCHANGING];

    /* For the call. */
    LLVMValueRef block, buffers[BUFFER_COUNT];
    LLVMValueRef barrier_label; /* variable: where the lanes put back in `ready` wait */
    LLVMValueRef first_phase;   /* the engine chose the lanes, rather than the kernel itself */
    LLVMValueRef block_budget, warp_budget; /* variables */
    LLVMBasicBlockRef faults[FAULT_STACK_OVERFLOW + 1];
    unsigned frame_bytes, pending_bytes;
    unsigned (*frame_offsets)[2]; /* by value: its own slot, and that of its incoming_value */
    Chapter *chapters;
    unsigned chapter;

    /* For the loop over warps. */
    const Phase *phase;
    LLVMValueRef dispatch; /* the jump into a warp's code */
    LLVMBasicBlockRef next_warp;
    LLVMBasicBlockRef turn; /* where the back edge of the phase's turning loop leads */
    BlockCode *blocks;      /* by block */
    Map variables;

    /* For the warp. */
    LLVMValueRef warp, frame, ready_lanes, ready_slot;
    LLVMValueRef bases[SPACE_PARAM + 1]; /* the host address of each space's byte 0 */

    /* For the stretch of code at hand. */
    LLVMValueRef lanes; /* the active ones, as an i32 */
    Map forms, side_forms;
    bool aside; /* on a side path, whose results the main path cannot use */
    Record record;
    Span ahead;       /* values that are wanted before their turn */
    bool *comes_late; /* by value: it cannot be worked out at the top of the stretch */
    bool proven;      /* prove_addresses held */
} Emitter;

/* Replaces the kernel's function by its entry and KernelInfo. */
void emit_kernel(Kernel *kernel, const Target *target);
void emit_in_phases(Emitter *e, LLVMValueRef entry);
void emit_scheduled(Emitter *e, LLVMValueRef entry);
LLVMBasicBlockRef way_to_chapter(Emitter *e, const Block *block, BlockEntry entry);

LLVMValueRef declare_function(Emitter *e, LLVMTypeRef type);
/* Leaves the builder in the entry block. The first parameter is the KernelBlock. */
void begin_function(Emitter *e, LLVMValueRef function);
void begin_warp(Emitter *e, LLVMValueRef warp);
void begin_warp_loop(Emitter *e, LLVMValueRef first_warp);
/* Returns the loop's back edge. */
LLVMValueRef end_warp_loop(Emitter *e, LLVMValueRef end_warp);

/* Blocks are prepared in order, before the first is emitted. */
void prepare_block(Emitter *e, const Block *block);
/* Runs the ready lanes from a stretch of `block` to its end. */
void emit_start(Emitter *e, const Block *block, unsigned stretch);
void emit_block(Emitter *e, const Block *block);
/* Goes to `gone` if the lanes stop, and leaves those that pass or resume in the block's `pending`.
 * `wait` is NULL for the block's first stop. */
void emit_stop(Emitter *e, const Block *block, const Stop *stop, const Value *wait,
               LLVMBasicBlockRef gone);

/* ---- Values ---- */

/* For a uniform value, or one with pieces. */
LLVMValueRef lane_of(Emitter *e, const Value *value, unsigned lane);
LLVMValueRef vector_of(Emitter *e, const Value *value);
/* The lanes where an i1 holds, as an i32; masked-off lanes are arbitrary. */
LLVMValueRef lanes_where(Emitter *e, const Value *value);
/* A scalar if the value is uniform, else a vector. */
LLVMTypeRef kept_type(Emitter *e, const Value *value);
LLVMTypeRef frame_type(Emitter *e, const Value *value);
LLVMValueRef frame_slot(Emitter *e, const Value *value);
/* Variables, which hold nothing at the start of a warp's run. A block's: the lanes that have come
 * to it. A phi's, or that of a wait with a stop: what it is about to become. */
LLVMValueRef pending_lanes(Emitter *e, const Block *block);
LLVMValueRef incoming_value(Emitter *e, const Value *value);
LLVMValueRef read_pending(Emitter *e, const Block *block);
LLVMValueRef read_incoming(Emitter *e, const Value *value);
static inline bool comes_through_frame(const Value *value) {
    return value->opcode == LLVMPHI && (value->block->spans_chapters || value->block->takes_turns);
}
static inline bool is_handed_in(const Value *value) {
    return value->opcode == LLVMPHI || value->stop;
}
/* `result` is a scalar or a vector, whichever was at hand. */
LLVMValueRef as_kept(Emitter *e, const Value *value, LLVMValueRef result);
void define_value(Emitter *e, const Value *value, LLVMValueRef result);
/* Begins code that nothing emitted so far is known to dominate. */
void begin_stretch(Emitter *e, LLVMValueRef lanes);
void set_aside(Emitter *e, bool aside);
/* An i1: whether the value's assumed shape holds from lane `first` to lane `last`. */
LLVMValueRef guard_holds(Emitter *e, const Value *value, unsigned first, unsigned last);

enum { ALL_LANES_AT_ONCE = WARP_LANES };
/* A pure value, for one lane or ALL_LANES_AT_ONCE. */
LLVMValueRef emit_operation(Emitter *e, const Value *value, unsigned lane);

/* ---- Masks. A "truth" vector is the processor's best form for 32 i1. ---- */

LLVMTypeRef truth_type(Emitter *e);
LLVMValueRef truth_of_condition(Emitter *e, LLVMValueRef condition);
LLVMValueRef condition_of_truth(Emitter *e, LLVMValueRef truth);
LLVMValueRef lanes_of_condition(Emitter *e, LLVMValueRef condition);
/* <count x i1> for the lanes from `first` on. */
LLVMValueRef condition_of_lanes(Emitter *e, LLVMValueRef lanes, unsigned first, unsigned count);
LLVMValueRef blend(Emitter *e, LLVMValueRef lanes, LLVMValueRef chosen, LLVMValueRef other);
LLVMValueRef any_active(Emitter *e, LLVMValueRef lanes);
/* Of a set that is not empty. */
LLVMValueRef lowest_lane(Emitter *e, LLVMValueRef lanes);

static inline bool are_all_lanes(LLVMValueRef lanes) {
    return LLVMIsAConstantInt(lanes) && LLVMConstIntGetSExtValue(lanes) == -1;
}

/* ---- Memory and the warp ---- */

/* An i1: whether the provable accesses among these values can do without tests of their own. */
LLVMValueRef prove_addresses(Emitter *e, const Value *first, const Value *end);
bool is_provable(const Emitter *e, const Value *access);
/* The host address for a global one that is proven. */
LLVMValueRef summed_pointer(Emitter *e, const Value *address, unsigned lane);

/* Faults if a global address lies in a closed device's memory. */
void guard_territories(Emitter *e, const Value *address);
LLVMValueRef emit_load(Emitter *e, const Value *load);
void emit_store(Emitter *e, const Value *store);
/* Loads, or stores `stored`, the active lanes of a vector that begins at lane `first`. */
LLVMValueRef masked_access(Emitter *e, LLVMTypeRef type, unsigned first, LLVMValueRef pointer,
                           LLVMValueRef stored);
void emit_prefetch(Emitter *e, const Value *address);
LLVMValueRef emit_gather(Emitter *e, const Value *load);
void emit_scatter(Emitter *e, const Value *store);
LLVMValueRef emit_atomic(Emitter *e, const Value *atomic);
/* Each lane gets the element of `vector` that `indices` names. */
LLVMValueRef emit_permute(Emitter *e, LLVMValueRef vector, LLVMValueRef indices);
bool is_known_multiple(const Value *value, unsigned power_of_two);
void fault_if_misaligned(Emitter *e, LLVMValueRef pointer, unsigned align);

/* For a collective whose members are all active or gone. */
LLVMValueRef emit_collective(Emitter *e, const Value *wait);
LLVMValueRef emit_service(Emitter *e, const Value *service);
LLVMValueRef emit_service_result(Emitter *e, unsigned index);
LLVMValueRef service_row(Emitter *e, unsigned index);
void set_service_row(Emitter *e, unsigned index, const Value *value);
void call_service(Emitter *e, unsigned service, LLVMValueRef warp, LLVMValueRef lanes);

/* A service of the checker's; a collective or a barrier that the scheduler does not see. */
void emit_hook(Emitter *e, const Value *hook);
void show_collective(Emitter *e, const Value *wait);
void show_barrier(Emitter *e);

/* ---- Vocabulary ---- */

LLVMValueRef int32(Emitter *e, uint32_t number);
LLVMValueRef int64(Emitter *e, uint64_t number);
LLVMTypeRef wide(LLVMTypeRef element);
bool is_vector(LLVMValueRef value);
unsigned bytes_of(Emitter *e, LLVMTypeRef type);
LLVMValueRef splat(Emitter *e, LLVMValueRef scalar, unsigned count);
/* The constant vector first, first + step, ... */
LLVMValueRef ramp(LLVMTypeRef element, int64_t first, int64_t step, unsigned count);
/* Elements first, first + step, ... of a vector. */
LLVMValueRef slice(Emitter *e, LLVMValueRef vector, int first, int step, unsigned count);
/* Of a power of two of equal vectors. Overwrites `parts`. */
LLVMValueRef concatenate(Emitter *e, LLVMValueRef *parts, unsigned count);
LLVMValueRef call_intrinsic(Emitter *e, const char *name, LLVMTypeRef *overloads,
                            unsigned overload_count, LLVMValueRef *arguments, unsigned count);
LLVMValueRef call_pointer(Emitter *e, LLVMValueRef function, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count);
LLVMValueRef offset_by(Emitter *e, LLVMValueRef pointer, LLVMValueRef bytes);
/* pointer + index * size, for an unsigned i32 index. */
LLVMValueRef element_at(Emitter *e, LLVMValueRef pointer, LLVMValueRef index, size_t size);
void attach(Emitter *e, LLVMValueRef instruction, const char *kind, LLVMValueRef node);
LLVMValueRef classify(Emitter *e, LLVMValueRef access, MemoryClass memory);
LLVMValueRef load_from(Emitter *e, MemoryClass memory, LLVMTypeRef type, LLVMValueRef pointer);
void store_to(Emitter *e, MemoryClass memory, LLVMValueRef pointer, LLVMValueRef value);
LLVMValueRef new_variable(Emitter *e, LLVMTypeRef type);
/* A variable is an alloca, or a slot of the frame. */
LLVMValueRef read_variable(Emitter *e, LLVMTypeRef type, LLVMValueRef variable);
void write_variable(Emitter *e, LLVMValueRef variable, LLVMValueRef value);
/* A field that stays the same during a call: of KernelBlock, and of KernelSupport. */
LLVMValueRef block_field(Emitter *e, LLVMTypeRef type, size_t offset);
LLVMValueRef support_function(Emitter *e, size_t offset);
LLVMBasicBlockRef new_block(Emitter *e);
void enter(Emitter *e, LLVMBasicBlockRef block);
void branch(Emitter *e, LLVMValueRef condition, Odds odds, LLVMBasicBlockRef then,
            LLVMBasicBlockRef otherwise);
void fault_if(Emitter *e, LLVMValueRef condition, KernelFault fault);
void emit_fence(Emitter *e, bool between_threads);
