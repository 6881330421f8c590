/* territories.c: keep a kernel out of the memory of devices that are not its peers.
 * Needs:  spaces.
 * Method: an address tells its device (see Territories). Indices cannot reach from one territory to
 *         the next, so it is enough to test the pointer that they are added to, which is mostly
 *         uniform. */
#include "base/map.h"
#include "jit/widen/simplify.h"

static bool is_offset(LLVMValueRef value) {
    if (!LLVMIsAInstruction(value)) return true;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMShl || opcode == LLVMMul;
}

static LLVMValueRef without_offsets(LLVMValueRef address) {
    while (LLVMIsAInstruction(address) && LLVMGetInstructionOpcode(address) == LLVMAdd) {
        bool first = is_offset(LLVMGetOperand(address, 0));
        if (first == is_offset(LLVMGetOperand(address, 1))) break;
        address = LLVMGetOperand(address, first);
    }
    return address;
}

static void guard(LLVMBuilderRef b, LLVMValueRef pointer) {
    LLVMValueRef distance = LLVMBuildSub(b, pointer, build_special(b, SPECIAL_TERRITORY_START), "");
    LLVMValueRef device = LLVMBuildLShr(b, distance, build_special(b, SPECIAL_TERRITORY_BITS), "");
    LLVMValueRef last = constant_like(device, 63);
    device = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntULT, device, last, ""), device, last, "");
    LLVMValueRef closed = LLVMBuildLShr(b, build_special(b, SPECIAL_CLOSED_DEVICES), device, "");
    build_fault_if(b,
                   LLVMBuildIsNotNull(b, LLVMBuildAnd(b, closed, constant_like(closed, 1), ""), ""),
                   FAULT_NO_PEER_ACCESS);
}

void guard_territories(LLVMValueRef function) {
    LLVMBuilderRef builder = builder_for(function);
    Map guarded_in = {0}; /* a block, by pointer */
    FOR_INSTRUCTIONS (instruction, function) {
        Primitive primitive = primitive_of(instruction);
        if (!is_access(primitive) || primitive.access.space != SPACE_GLOBAL) continue;
        LLVMValueRef pointer = without_offsets(LLVMGetOperand(instruction, 0));
        LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
        if (map_get(&guarded_in, (uintptr_t)pointer) == block) continue;
        if (!map_put(&guarded_in, (uintptr_t)pointer, block)) out_of_memory();
        LLVMPositionBuilderBefore(builder, instruction);
        guard(builder, pointer);
    }
    map_free(&guarded_in);
    LLVMDisposeBuilder(builder);
}
