/* emit_stops.c: suspending lanes and resuming them.
 * A value that is live across a stop was written to the frame when it was made and is read from
 * there when it is used, so resuming is only a jump. */
#include "jit/widen/emit.h"

static LLVMValueRef warp_field(Emitter *e, size_t offset) {
    LLVMValueRef warps = block_field(e, e->pointer, offsetof(KernelBlock, warps));
    return offset_by(e, element_at(e, warps, e->warp, sizeof(KernelWarp)), int64(e, offset));
}

static LLVMValueRef results_row(Emitter *e) {
    return warp_field(e, offsetof(KernelWarp, exchange.value));
}

/* Hands lanes to the scheduler, with the operands of `wait` if there is one. */
static void append_group(Emitter *e, unsigned label, WaitKind kind, LLVMValueRef lanes,
                         const Value *wait) {
    LLVMValueRef operands = LLVMConstNull(e->pointer);
    if (wait && kind != WAIT_BLOCK) {
        operands = e->buffers[BUFFER_ROWS];
        for (unsigned i = 0; i < wait->operand_count; i++)
            store_to(e, MEMORY_OTHER,
                     element_at(e, operands, int32(e, i), sizeof(uint32_t[WARP_LANES])),
                     vector_of(e, wait->operands[i]));
    }
    LLVMValueRef fields[] = {int32(e, label), int32(e, 0), int32(e, kind),
                             int32(e, wait ? wait->primitive.detail : 0)};
    LLVMValueRef group =
        LLVMBuildInsertElement(e->builder, LLVMConstVector(fields, 4), lanes,
                               int32(e, offsetof(LaneGroup, lanes) / sizeof(uint32_t)), "");
    store_to(e, MEMORY_OTHER, e->buffers[BUFFER_VALUES], group);
    LLVMValueRef arguments[] = {e->block, e->warp, e->buffers[BUFFER_VALUES], operands};
    call_pointer(e, support_function(e, offsetof(KernelSupport, suspend)), NULL, arguments, 4);
}

/* The common barrier: the lanes go back to `ready`, unless others wait there for another label. */
static void put_back(Emitter *e, const Block *block, const Stop *stop, LLVMBasicBlockRef gone) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef label = int32(e, stop->label), others = read_variable(e, e->i32, e->barrier_label);
    LLVMValueRef fits = LLVMBuildOr(b, LLVMBuildICmp(b, LLVMIntEQ, others, label, ""),
                                    LLVMBuildIsNull(b, others, ""), "");
    if (block->split)
        fits = LLVMBuildAnd(
            b, fits, LLVMBuildIsNull(b, load_from(e, MEMORY_FRAME, e->i32, e->ready_slot), ""), "");
    LLVMBasicBlockRef common = new_block(e), rare = new_block(e);
    branch(e, fits, LIKELY, common, rare);
    enter(e, common);
    LLVMBuildStore(b, label, e->barrier_label);
    store_to(e, MEMORY_FRAME, e->ready_slot, e->lanes);
    LLVMBuildBr(b, gone);
    enter(e, rare);
}

static bool holds_block_barrier(const Loop *loop) {
    for (const Block *block = loop->header; block <= loop->latch; block++)
        for (unsigned i = 0; i < block->stop_count; i++)
            if (block->stops[i]->kind == WAIT_BLOCK) return true;
    return false;
}

/* An i1 that tells whether the lanes have to stop; NULL if they always do. */
static LLVMValueRef must_stop(Emitter *e, const Block *block, const Stop *stop, const Value *wait) {
    LLVMBuilderRef b = e->builder;
    if (stop->kind == WAIT_SPIN) {
        /* A loop with a barrier goes round once for each run of a warp. */
        LLVMValueRef budget = holds_block_barrier(block->loop) ? e->block_budget : e->warp_budget;
        LLVMValueRef left = LLVMBuildSub(b, read_variable(e, e->i32, budget), int32(e, 1), "");
        LLVMBuildStore(b, left, budget);
        return LLVMBuildICmp(b, LLVMIntSLT, left, int32(e, 0), "");
    }
    if (stop->kind == WAIT_REJOIN)
        return LLVMBuildIsNotNull(
            b, load_from(e, MEMORY_OTHER, e->i32, warp_field(e, offsetof(KernelWarp, group_count))),
            "");
    if (!wait || !may_pass_unscheduled(e->kernel, wait)) return NULL;
    LLVMValueRef live =
        load_from(e, MEMORY_OTHER, e->i32, warp_field(e, offsetof(KernelWarp, live)));
    LLVMValueRef absent = LLVMBuildAnd(b, live, LLVMBuildNot(b, e->lanes, ""), "");
    const Value *members = wait->operands[2];
    if (is_uniform(members))
        return LLVMBuildIsNotNull(b, LLVMBuildAnd(b, absent, lane_of(e, members, 0), ""), "");
    LLVMValueRef awaited = LLVMBuildAnd(b, splat(e, absent, WARP_LANES), vector_of(e, members), "");
    return any_active(e, lanes_of_condition(e, LLVMBuildIsNotNull(b, awaited, "")));
}

static LLVMValueRef agreeing_lanes(Emitter *e, LLVMValueRef row, LLVMTypeRef element,
                                   LLVMValueRef lanes) {
    LLVMValueRef arguments[] = {row, int32(e, bytes_of(e, element)), lanes};
    return call_pointer(e, support_function(e, offsetof(KernelSupport, agreeing)), e->i32,
                        arguments, 3);
}

/* Keeps the lanes that share the first one's uniform values, and hands the rest back. */
static LLVMValueRef regroup(Emitter *e, const Stop *stop, bool on_result) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef given = e->ready_lanes, lanes = given;
    if (!stop->must_agree && !on_result) return given;
    LLVMBasicBlockRef check = new_block(e), part = new_block(e), done = new_block(e),
                      from[] = {LLVMGetInsertBlock(b), check, part};
    branch(e, e->first_phase, UNLIKELY, check, done);
    enter(e, check);
    if (on_result) lanes = agreeing_lanes(e, results_row(e), e->i32, lanes);
    for (const ValueList *live = stop->must_agree; live; live = live->next)
        lanes = agreeing_lanes(e, frame_slot(e, live->value),
                               LLVMGetElementType(frame_type(e, live->value)), lanes);
    branch(e, LLVMBuildICmp(b, LLVMIntEQ, lanes, given, ""), LIKELY, done, part);
    enter(e, part);
    append_group(e, stop->label, WAIT_NONE, LLVMBuildXor(b, given, lanes, ""), NULL);
    LLVMBuildBr(b, done);
    enter(e, done);
    LLVMValueRef phi = LLVMBuildPhi(b, e->i32, "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){given, lanes, lanes}, from, 3);
    return phi;
}

static void go_on(Emitter *e, const Block *block, const Value *wait, LLVMValueRef result,
                  LLVMBasicBlockRef after) {
    if (result) LLVMBuildStore(e->builder, as_kept(e, wait, result), incoming_value(e, wait));
    LLVMBuildStore(e->builder, e->lanes, pending_lanes(e, block));
    LLVMBuildBr(e->builder, after);
}

void emit_stop(Emitter *e, const Block *block, const Stop *stop, const Value *wait,
               LLVMBasicBlockRef gone) {
    bool has_result = wait && LLVMGetFirstUse(wait->ir);
    LLVMBasicBlockRef after = new_block(e), resume = new_block(e);
    LLVMValueRef stops = must_stop(e, block, stop, wait);
    if (stops) {
        LLVMBasicBlockRef stopping = new_block(e), passing = new_block(e);
        branch(e, stops, UNLIKELY, stopping, passing);
        enter(e, passing);
        LLVMValueRef result = wait ? emit_collective(e, wait) : NULL;
        go_on(e, block, wait, has_result ? result : NULL, after);
        enter(e, stopping);
        begin_stretch(e, e->lanes);
    }
    if (stop->kind == WAIT_BLOCK && !e->kernel->options->checked) put_back(e, block, stop, gone);
    append_group(e, stop->label, stop->kind, e->lanes, wait);
    LLVMBuildBr(e->builder, gone);

    LLVMAddCase(e->dispatch, int32(e, stop->label), resume);
    enter(e, resume);
    begin_stretch(e, regroup(e, stop, has_result && is_uniform(wait)));
    go_on(e, block, wait,
          has_result ? load_from(e, MEMORY_OTHER, wide(e->i32), results_row(e)) : NULL, after);
    enter(e, after);
}
