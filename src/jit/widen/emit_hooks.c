/* emit_hooks.c: a checked kernel's calls of the checker, in the forms of services.h. */
#include "jit/services.h"
#include "jit/widen/emit.h"

static void set_element(Emitter *e, CheckRow row, unsigned index, LLVMValueRef scalar) {
    store_to(e, MEMORY_OTHER, element_at(e, service_row(e, row), int32(e, index), sizeof(uint64_t)),
             LLVMBuildSExt(e->builder, scalar, e->i64, ""));
}

static void set_each_address(Emitter *e, const Value *address) {
    set_element(e, CHECK_ROW_HEAD, HEAD_PIECE, int64(e, 1));
    store_to(e, MEMORY_OTHER, service_row(e, CHECK_ROW_ADDRESS),
             LLVMBuildSExt(e->builder, vector_of(e, address), wide(e->i64), ""));
}

static void set_addresses(Emitter *e, const Value *address) {
    enum { SHORTEST_PIECE = 4 };
    Shape shape = address->shape;
    if (shape.piece < SHORTEST_PIECE || shape.stride != (int32_t)shape.stride) {
        set_each_address(e, address);
        return;
    }
    set_element(e, CHECK_ROW_HEAD, HEAD_PIECE, int64(e, shape.piece));
    set_element(e, CHECK_ROW_HEAD, HEAD_STRIDE, int64(e, (uint64_t)shape.stride));
    LLVMValueRef holds = LLVMConstAllOnes(e->i1);
    for (unsigned first = 0; first < WARP_LANES; first += shape.piece) {
        set_element(e, CHECK_ROW_ADDRESS, first, lane_of(e, address, first));
        holds = LLVMBuildAnd(e->builder, guard_holds(e, address, first, first + shape.piece - 1),
                             holds, "");
    }
    if (!shape.assumed) return;
    LLVMBasicBlockRef shapeless = new_block(e), done = new_block(e);
    branch(e, holds, LIKELY, done, shapeless);
    enter(e, shapeless);
    set_aside(e, true);
    set_each_address(e, address);
    set_aside(e, false);
    LLVMBuildBr(e->builder, done);
    enter(e, done);
}

/* Returns where to go on. What is emitted until end_rare_call runs only if `is_needed`. */
static LLVMBasicBlockRef begin_rare_call(Emitter *e, LLVMValueRef is_needed) {
    LLVMBasicBlockRef needed = new_block(e), done = new_block(e);
    branch(e, is_needed, UNLIKELY, needed, done);
    enter(e, needed);
    set_aside(e, true);
    return done;
}

static void end_rare_call(Emitter *e, LLVMBasicBlockRef done) {
    set_aside(e, false);
    LLVMBuildBr(e->builder, done);
    enter(e, done);
}

static void emit_mark(Emitter *e, const Value *mark) {
    const Value *is_bad = mark->operands[MARK_IS_BAD];
    if (LLVMIsNull(is_bad->ir)) return;
    LLVMValueRef lanes = LLVMBuildAnd(e->builder, lanes_where(e, is_bad), e->lanes, "");
    LLVMBasicBlockRef done = begin_rare_call(e, LLVMBuildIsNotNull(e->builder, lanes, ""));
    const Value *kind = mark->operands[MARK_KIND];
    if (!is_constant_integer(kind) || constant_of(kind) <= MARK_ARRAY_WRITE)
        set_service_row(e, MARK_VALUE, mark->operands[MARK_VALUE]);
    for (unsigned i = MARK_SIZE; i < mark->operand_count; i++)
        set_element(e, CHECK_ROW_HEAD, i, lane_of(e, mark->operands[i], 0));
    call_service(e, SERVICE_CHECK_MARK, e->warp, lanes);
    end_rare_call(e, done);
}

void emit_hook(Emitter *e, const Value *hook) {
    if (hook->primitive.which == SERVICE_CHECK_MARK) {
        emit_mark(e, hook);
        return;
    }
    set_element(e, CHECK_ROW_HEAD, HEAD_PLACE, lane_of(e, hook->operands[CHECK_ROW_HEAD], 0));
    if (hook->operand_count > CHECK_ROW_ADDRESS)
        set_addresses(e, hook->operands[CHECK_ROW_ADDRESS]);
    for (unsigned row = CHECK_ROW_VALUE; row < hook->operand_count; row++)
        set_service_row(e, row, hook->operands[row]);
    call_service(e, hook->primitive.which, e->warp, e->lanes);
}

/* Nothing can be wrong where the whole warp takes part, and only __syncwarp orders anything. */
void show_collective(Emitter *e, const Value *wait) {
    WaitKind kind = wait->primitive.which;
    LLVMValueRef members = lane_of(e, wait->operands[2], 0);
    LLVMValueRef present = LLVMBuildAnd(e->builder, members, e->lanes, "");
    if (kind != WAIT_WARP_SYNC && are_all_lanes(present)) return;
    LLVMBasicBlockRef done =
        begin_rare_call(e, kind == WAIT_WARP_SYNC ? LLVMConstAllOnes(e->i1)
                                                  : LLVMBuildICmp(e->builder, LLVMIntNE, present,
                                                                  int32(e, UINT32_MAX), ""));
    set_element(e, CHECK_ROW_HEAD, HEAD_PLACE, int64(e, check_place(wait->primitive.detail, kind)));
    set_element(e, CHECK_ROW_HEAD, HEAD_MEMBERS, members);
    if (kind == WAIT_WARP_SHUFFLE) set_service_row(e, CHECK_ROW_VALUE, wait->operands[1]);
    call_service(e, SERVICE_CHECK_COLLECTIVE, e->warp, e->lanes);
    end_rare_call(e, done);
}

void show_barrier(Emitter *e) {
    call_service(e, SERVICE_CHECK_BARRIER, int32(e, 0), int32(e, UINT32_MAX));
}
