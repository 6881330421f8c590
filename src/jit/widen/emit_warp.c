/* emit_warp.c: what the lanes of a warp do together: collectives, and calls of services. */
#include "jit/services.h"
#include "jit/widen/emit.h"

typedef struct {
    const char *across_lanes;
    LLVMOpcode opcode;          /* of two values; or else */
    LLVMIntPredicate predicate; /* by which the first is picked */
    uint32_t identity;
} Reduction;

static const Reduction REDUCTIONS[] = {
    [WAIT_WARP_ADD] = {"llvm.vector.reduce.add", .opcode = LLVMAdd},
    [WAIT_WARP_SMIN] = {"llvm.vector.reduce.smin", .predicate = LLVMIntSLT, .identity = INT32_MAX},
    [WAIT_WARP_SMAX] = {"llvm.vector.reduce.smax", .predicate = LLVMIntSGT,
                        .identity = (uint32_t)INT32_MIN},
    [WAIT_WARP_UMIN] = {"llvm.vector.reduce.umin", .predicate = LLVMIntULT, .identity = UINT32_MAX},
    [WAIT_WARP_UMAX] = {"llvm.vector.reduce.umax", .predicate = LLVMIntUGT},
    [WAIT_WARP_AND] = {"llvm.vector.reduce.and", .opcode = LLVMAnd, .identity = UINT32_MAX},
    [WAIT_WARP_OR] = {"llvm.vector.reduce.or", .opcode = LLVMOr},
    [WAIT_WARP_XOR] = {"llvm.vector.reduce.xor", .opcode = LLVMXor},
};

static LLVMValueRef combine(Emitter *e, const Reduction *reduction, LLVMValueRef a,
                            LLVMValueRef b) {
    if (reduction->opcode) return LLVMBuildBinOp(e->builder, reduction->opcode, a, b, "");
    return LLVMBuildSelect(e->builder, LLVMBuildICmp(e->builder, reduction->predicate, a, b, ""), a,
                           b, "");
}

/* For a match, or a reduction over groups: offers each active lane's value to all in turn. */
static LLVMValueRef offer_each_lane(Emitter *e, WaitKind kind, LLVMValueRef values,
                                    LLVMValueRef members) {
    LLVMBuilderRef b = e->builder;
    const Reduction *reduction = &REDUCTIONS[kind == WAIT_WARP_MATCH ? WAIT_WARP_OR : kind];
    LLVMValueRef identity = splat(e, int32(e, reduction->identity), WARP_LANES);
    store_to(e, MEMORY_OTHER, e->buffers[BUFFER_VALUES], values);
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(b), new_block(e)}, done = new_block(e);
    LLVMBuildBr(b, from[1]);
    enter(e, from[1]);
    LLVMValueRef rest = LLVMBuildPhi(b, e->i32, ""), total = LLVMBuildPhi(b, wide(e->i32), "");
    LLVMValueRef lane = lowest_lane(e, rest);
    LLVMValueRef bit = LLVMBuildShl(b, int32(e, 1), lane, ""), bits = splat(e, bit, WARP_LANES);
    LLVMValueRef offered =
        splat(e,
              load_from(e, MEMORY_OTHER, e->i32,
                        element_at(e, e->buffers[BUFFER_VALUES], lane, sizeof(uint32_t))),
              WARP_LANES);
    LLVMValueRef named = LLVMBuildAnd(b, members, bits, "");
    LLVMValueRef taken =
        kind == WAIT_WARP_MATCH
            ? LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntEQ, values, offered, ""), named, identity,
                              "")
            : LLVMBuildSelect(b, LLVMBuildIsNotNull(b, named, ""), offered, identity, "");
    LLVMValueRef totals[] = {identity, combine(e, reduction, total, taken)},
                 rests[] = {e->lanes, LLVMBuildXor(b, rest, bit, "")};
    LLVMAddIncoming(total, totals, from, 2);
    LLVMAddIncoming(rest, rests, from, 2);
    branch(e, LLVMBuildIsNull(b, rests[1], ""), EVEN_ODDS, done, from[1]);
    enter(e, done);
    return totals[1];
}

static LLVMValueRef shuffle(Emitter *e, const Value *value, const Value *source) {
    if (is_uniform(value)) return lane_of(e, value, 0);
    LLVMValueRef last = int32(e, WARP_LANES - 1);
    if (is_uniform(source))
        return LLVMBuildExtractElement(e->builder, vector_of(e, value),
                                       LLVMBuildAnd(e->builder, lane_of(e, source, 0), last, ""),
                                       "");
    return emit_permute(
        e, vector_of(e, value),
        LLVMBuildAnd(e->builder, vector_of(e, source), splat(e, last, WARP_LANES), ""));
}

static LLVMValueRef ballot(Emitter *e, const Value *value, const Value *members) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef votes = LLVMBuildAnd(
        b, lanes_of_condition(e, LLVMBuildIsNotNull(b, vector_of(e, value), "")), e->lanes, "");
    if (is_uniform(members)) return LLVMBuildAnd(b, votes, lane_of(e, members, 0), "");
    return LLVMBuildAnd(b, splat(e, votes, WARP_LANES), vector_of(e, members), "");
}

LLVMValueRef emit_collective(Emitter *e, const Value *wait) {
    const Value *value = wait->operands[0], *members = wait->operands[2];
    WaitKind kind = wait->primitive.which;
    if (e->kernel->options->checked) show_collective(e, wait);
    if (kind == WAIT_WARP_SYNC) return int32(e, 0);
    if (kind == WAIT_WARP_SHUFFLE) return shuffle(e, value, wait->operands[1]);
    if (kind == WAIT_WARP_BALLOT) return ballot(e, value, members);
    if (kind == WAIT_WARP_MATCH || !is_uniform(members))
        return offer_each_lane(e, kind, vector_of(e, value), vector_of(e, members));
    LLVMValueRef counted =
        blend(e, LLVMBuildAnd(e->builder, lane_of(e, members, 0), e->lanes, ""),
              vector_of(e, value), splat(e, int32(e, REDUCTIONS[kind].identity), WARP_LANES));
    return call_intrinsic(e, REDUCTIONS[kind].across_lanes, (LLVMTypeRef[]){wide(e->i32)}, 1,
                          &counted, 1);
}

LLVMValueRef service_row(Emitter *e, unsigned index) {
    return element_at(e, e->buffers[BUFFER_ROWS], int32(e, index), sizeof(uint64_t[WARP_LANES]));
}

LLVMValueRef emit_service_result(Emitter *e, unsigned index) {
    return load_from(e, MEMORY_OTHER, wide(e->i64), service_row(e, index));
}

void set_service_row(Emitter *e, unsigned index, const Value *value) {
    LLVMValueRef argument = vector_of(e, value);
    if (value->bits == 1) argument = condition_of_truth(e, argument);
    store_to(e, MEMORY_OTHER, service_row(e, index),
             LLVMBuildZExt(e->builder, argument, wide(e->i64), ""));
}

void call_service(Emitter *e, unsigned service, LLVMValueRef warp, LLVMValueRef lanes) {
    LLVMValueRef arguments[] = {e->block, warp, int32(e, service), lanes, e->buffers[BUFFER_ROWS]};
    call_pointer(e, block_field(e, e->pointer, offsetof(KernelBlock, service)), NULL, arguments, 5);
}

LLVMValueRef emit_service(Emitter *e, const Value *service) {
    if (service->primitive.which >= SERVICE_CHECK_ACCESS) {
        emit_hook(e, service);
        return NULL;
    }
    for (unsigned i = 0; i < service->operand_count; i++)
        set_service_row(e, i, service->operands[i]);
    call_service(e, service->primitive.which, e->warp, e->lanes);
    return emit_service_result(e, 0);
}
