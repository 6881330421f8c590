/* The bounds of an array that is a member of a struct. An index beyond them stays within the
 * variable or the allocation, where the checker could not tell it from a good one. */
#include "jit/annotate/annotate.h"

/* NULL unless the pointer is to a member of a struct. Clang leaves out a constant step of 0. */
static LLVMTypeRef member_type(Value pointer) {
    if (opcode_of(pointer) == LLVMAddrSpaceCast) pointer = LLVMGetOperand(pointer, 0);
    bool is_step = opcode_of(pointer) == LLVMGetElementPtr && LLVMGetNumOperands(pointer) == 3;
    LLVMTypeRef whole = is_step                          ? LLVMGetGEPSourceElementType(pointer)
                        : LLVMIsAGlobalVariable(pointer) ? LLVMGlobalGetValueType(pointer)
                                                         : NULL;
    if (!whole || LLVMGetTypeKind(whole) != LLVMStructTypeKind ||
        !LLVMCountStructElementTypes(whole))
        return NULL;
    return LLVMStructGetTypeAtIndex(
        whole, is_step ? LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, 2)) : 0);
}

/* NULL where the pointer is only kept, as that of an array's end may be. */
static Value access_through(Value pointer) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        if ((LLVMIsALoadInst(user) || LLVMIsAStoreInst(user)) && pointer_of(user) == pointer)
            return user;
        if (LLVMIsAMemIntrinsic(user)) return user;
        if (LLVMIsAGetElementPtrInst(user) && LLVMGetNumOperands(user) == 3)
            return access_through(user);
    }
    return NULL;
}

void mark_member_index(const Annotator *a, Value instruction) {
    if (!LLVMIsAGetElementPtrInst(instruction) || LLVMGetNumOperands(instruction) != 3) return;
    LLVMTypeRef array = LLVMGetGEPSourceElementType(instruction);
    /* An array of one is the old way to end a struct with any number. */
    if (LLVMGetTypeKind(array) != LLVMArrayTypeKind || LLVMGetArrayLength2(array) <= 1 ||
        member_type(LLVMGetOperand(instruction, 0)) != array)
        return;
    Value access = access_through(instruction), index = LLVMGetOperand(instruction, 2);
    if (!access || !is_own_location(LLVMInstructionGetDebugLoc(access))) return;
    build_before(a, access);
    uint64_t length = LLVMGetArrayLength2(array);
    uint64_t size = LLVMABISizeOfType(a->layout, LLVMGetElementType(array));
    index = LLVMBuildSExt(a->builder, index, a->i64, "");
    Value is_outside = LLVMBuildICmp(a->builder, LLVMIntUGE, index, number(a, length), "");
    if (!LLVMIsNull(is_outside))
        mark(a, LLVMIsAStoreInst(access) ? MARK_ARRAY_WRITE : MARK_ARRAY_READ,
             (Mark){is_outside, LLVMBuildMul(a->builder, index, number(a, size), ""), size,
                    size * length});
}
