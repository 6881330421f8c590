/* What lifted code is made of: the contract between lift/ and widen/.
 *
 * A lifted kernel is one function `void ()` that describes one thread. Once its allocas are
 * promoted it holds no pointers and no calls, except to the primitives below and to LLVM's
 * element-wise intrinsics. Values are i1, i8, i16, i32, i64, i128, half, float and double, never
 * vectors. It carries no poison-making or fast-math flags, and ends only in `ret void`. */
#pragma once

#include "jit/abi.h"
#include "jit/support.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

typedef enum {
    SPECIAL_TID_X,
    SPECIAL_TID_Y,
    SPECIAL_TID_Z,
    SPECIAL_NTID_X,
    SPECIAL_NTID_Y,
    SPECIAL_NTID_Z,
    SPECIAL_CTAID_X,
    SPECIAL_CTAID_Y,
    SPECIAL_CTAID_Z,
    SPECIAL_NCTAID_X,
    SPECIAL_NCTAID_Y,
    SPECIAL_NCTAID_Z,
    SPECIAL_LANE,
    SPECIAL_WARP,
    SPECIAL_WORKER,
    SPECIAL_DYNAMIC_SHARED_BYTES,
    SPECIAL_LOCAL_BYTES,
    /* These are i64; the ones above are i32. A base is the generic address of a space's byte 0. */
    SPECIAL_GRID_ID,
    SPECIAL_SHARED_BASE,
    SPECIAL_LOCAL_BASE,
    SPECIAL_PARAM_BASE,
} Special;

typedef enum {
    SPACE_GLOBAL, /* generic and constant addresses too: an i64 device address */
    SPACE_SHARED, /* an i32 offset in the block's shared memory */
    SPACE_LOCAL,  /* an i32 offset in the thread's local memory */
    SPACE_PARAM,  /* an i32 offset in the kernel's parameters */
} Space;

typedef enum {
    ACCESS_PLAIN,
    ACCESS_CONSTANT, /* of memory that no thread writes during the launch */
    ACCESS_STRONG,   /* volatile or ordered: never moved, merged, dropped or torn */
} AccessKind;

/* A vector access is one Access for each element, in rising order, with the vector's alignment on
 * the first and 1 on the rest. A strong one is a single integer of the whole width. */
typedef struct {
    Space space;
    AccessKind kind;
    unsigned align; /* an address that is no multiple of this faults */
} Access;

typedef enum {
    SERVICE_EFFECT_PURE,    /* results depend on the arguments alone */
    SERVICE_EFFECT_MEMORY,  /* keeps its place among memory accesses */
    SERVICE_EFFECT_WAITING, /* as MEMORY, and a loop that holds it may be waiting: a clock, a sleep
                             */
} ServiceEffect;

LLVMValueRef build_special(LLVMBuilderRef builder, Special special);
/* KernelBlock.symbols[index]. */
LLVMValueRef build_symbol(LLVMBuilderRef builder, unsigned index);

LLVMValueRef build_load(LLVMBuilderRef builder, Access access, LLVMTypeRef type,
                        LLVMValueRef address);
LLVMValueRef build_store(LLVMBuilderRef builder, Access access, LLVMValueRef address,
                         LLVMValueRef value);
/* Sequentially consistent, on i16, i32, i64, float or double; returns the old value. A float add
 * in global memory flushes subnormals, as on a GPU. `expected` is NULL but for COMPARE_EXCHANGE. */
LLVMValueRef build_atomic(LLVMBuilderRef builder, AtomicOp op, Space space, LLVMValueRef address,
                          LLVMValueRef value, LLVMValueRef expected);
/* A hint for a global address, which need not be valid. */
void build_prefetch(LLVMBuilderRef builder, LLVMValueRef address);
/* Blocks run on one thread, so a fence within a block only tells that a loop may be waiting. */
void build_fence(LLVMBuilderRef builder, bool beyond_block);

/* A barrier or warp collective, with i32 operands as WaitKind describes them (NULL for unused
 * ones) and an i32 result. Wider values take several. */
LLVMValueRef build_wait(LLVMBuilderRef builder, WaitKind kind, unsigned site, LLVMValueRef value,
                        LLVMValueRef select, LLVMValueRef members);
LLVMValueRef build_active_mask(LLVMBuilderRef builder);

/* Calls KernelBlock.service once for the lanes that are here together. Arguments and results are
 * integers of up to 64 bits: arguments are zero-extended, and results are i64. */
void build_service(LLVMBuilderRef builder, unsigned service, ServiceEffect effect,
                   const LLVMValueRef *arguments, unsigned argument_count, LLVMValueRef *results,
                   unsigned result_count);
/* Ends the launch if `condition` (an i1) holds in any lane. It is no terminator. */
void build_fault_if(LLVMBuilderRef builder, LLVMValueRef condition, KernelFault fault);

/* One of the attributes that LLVM knows by name. */
void add_attribute(LLVMValueRef function, const char *name, uint64_t value);

/* Tells LLVM's folding about KernelInfo.flushing_mode. */
void assume_flushing_mode(LLVMValueRef function);

/* ---- Reading primitives back ---- */

typedef enum {
    PRIMITIVE_NONE,
    PRIMITIVE_SPECIAL,  /* (); `which` is the Special */
    PRIMITIVE_SYMBOL,   /* (); `which` is the index */
    PRIMITIVE_LOAD,     /* (address) */
    PRIMITIVE_STORE,    /* (address, value) */
    PRIMITIVE_ATOMIC,   /* (address, value, expected); `which` is the AtomicOp */
    PRIMITIVE_PREFETCH, /* (address) */
    PRIMITIVE_FENCE,    /* (); `which` is beyond_block */
    PRIMITIVE_WAIT,     /* (value, select, members); `which` is the WaitKind, `detail` the site */
    PRIMITIVE_ACTIVE_MASK, /* () */
    PRIMITIVE_SERVICE,     /* (arguments...), the first result; `detail` is the ServiceEffect */
    PRIMITIVE_RESULT,      /* (); result `which` of the service just before */
    PRIMITIVE_FAULT_IF,    /* (condition); `which` is the KernelFault */
} PrimitiveKind;

typedef struct {
    PrimitiveKind kind;
    unsigned which, detail;
    Access access;
} Primitive;

/* Of kind PRIMITIVE_NONE for any other value. */
Primitive primitive_of(LLVMValueRef value);
