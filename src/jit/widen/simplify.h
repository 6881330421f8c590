/* The scalar stages: each takes a lifted kernel, and leaves one that is better to widen. */
#pragma once

#include "jit/widen/kernel.h"

/* Whether the lanes of a warp may, and should, run along threadIdx.y. */
bool is_better_by_columns(LLVMValueRef function, const WidenOptions *options);

/* Spells out threadIdx and blockDim in terms of the warp, the lane and the block's shape. */
void specialise_block_shape(LLVMValueRef function, const WidenOptions *options);

/* Gives generic accesses their space where it is certain, and makes its addresses 32-bit. */
void narrow_addresses(LLVMValueRef function);

/* Turns each thread's local addresses into offsets in its warp's local memory. */
void lay_out_local_memory(LLVMValueRef function);

/* Replaces the overflow intrinsics that the optimiser forms, whose results are pairs. */
void expand_overflow_checks(LLVMValueRef function);

/* Rewrites indices that move by uniform steps as a fixed start plus a uniform offset.
 * Needs shapes, and leaves `kernel` out of date. */
void rebase_indices(Kernel *kernel);

void split_long_blocks(LLVMValueRef function);

/* Needs shapes, and leaves `kernel` out of date. */
void add_prefetches(Kernel *kernel);

/* The load, store or atomic `access` again, as `primitive` describes it and at another address. */
static inline LLVMValueRef build_access_like(LLVMBuilderRef builder, LLVMValueRef access,
                                             Primitive primitive, LLVMValueRef address) {
    if (primitive.kind == PRIMITIVE_LOAD)
        return build_load(builder, primitive.access, LLVMTypeOf(access), address);
    if (primitive.kind == PRIMITIVE_STORE)
        return build_store(builder, primitive.access, address, LLVMGetOperand(access, 1));
    return build_atomic(builder, primitive.which, primitive.access.space, address,
                        LLVMGetOperand(access, 1), LLVMGetOperand(access, 2));
}

static inline LLVMBuilderRef builder_for(LLVMValueRef function) {
    return LLVMCreateBuilderInContext(LLVMGetTypeContext(LLVMTypeOf(function)));
}

static inline LLVMValueRef constant_like(LLVMValueRef like, uint64_t number) {
    return LLVMConstInt(LLVMTypeOf(like), number, false);
}

static inline void replace_instruction(LLVMValueRef instruction, LLVMValueRef replacement) {
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

/* Places the builder at the first point where `instruction` can be used. */
static inline void position_after(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next)) next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(builder, next);
}
