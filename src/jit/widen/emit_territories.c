/* emit_territories.c: keep a kernel out of the memory of devices that are not its peers. An address
 * tells its device: see Territories. */
#include "jit/widen/emit.h"

/* For one address, or a vector of them. */
static LLVMValueRef is_closed(Emitter *e, LLVMValueRef address) {
    LLVMBuilderRef b = e->builder;
    enum { START, BITS, CLOSED, LAST, ONE, TERM_COUNT };
    LLVMValueRef terms[] = {
        [START] = block_field(e, e->i64, offsetof(KernelBlock, territories.start)),
        [BITS] = block_field(e, e->i64, offsetof(KernelBlock, territories.bits)),
        [CLOSED] = block_field(e, e->i64, offsetof(KernelBlock, closed_devices)),
        [LAST] = int64(e, 63),
        [ONE] = int64(e, 1)};
    for (int i = 0; is_vector(address) && i < TERM_COUNT; i++)
        terms[i] = splat(e, terms[i], WARP_LANES);
    LLVMTypeRef type = LLVMTypeOf(address);
    LLVMValueRef device =
        LLVMBuildLShr(b, LLVMBuildSub(b, address, terms[START], ""), terms[BITS], "");
    device = call_intrinsic(e, "llvm.umin", &type, 1, (LLVMValueRef[]){device, terms[LAST]}, 2);
    LLVMValueRef bit = LLVMBuildAnd(b, LLVMBuildLShr(b, terms[CLOSED], device, ""), terms[ONE], "");
    return LLVMBuildIsNotNull(b, bit, "");
}

static void guard_lanes(Emitter *e, const Value *address) {
    fault_if(e, any_active(e, lanes_of_condition(e, is_closed(e, vector_of(e, address)))),
             FAULT_NO_PEER_ACCESS);
}

void guard_territories(Emitter *e, const Value *address) {
    if (address->shape.piece == 1) {
        guard_lanes(e, address);
        return;
    }
    /* Lanes in step stay in one allocation. The first may be idle, so it only raises suspicion. */
    LLVMBasicBlockRef suspect = new_block(e), clear = new_block(e);
    branch(e, is_closed(e, lane_of(e, address, 0)), UNLIKELY, suspect, clear);
    enter(e, suspect);
    set_aside(e, true);
    guard_lanes(e, address);
    set_aside(e, false);
    LLVMBuildBr(e->builder, clear);
    enter(e, clear);
}
