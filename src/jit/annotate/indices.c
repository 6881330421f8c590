/* Indices that must be judged while the code is as clang wrote it. One beyond an array in a struct
 * stays within the variable or the allocation, and a constant one beyond a local array is dropped
 * when the array becomes values. */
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

void mark_index(const Annotator *a, Value instruction) {
    if (!LLVMIsAGetElementPtrInst(instruction) || LLVMGetNumOperands(instruction) != 3) return;
    LLVMTypeRef array = LLVMGetGEPSourceElementType(instruction);
    Value start = LLVMGetOperand(instruction, 0), index = LLVMGetOperand(instruction, 2);
    /* An array of one is the old way to end a struct with any number. */
    if (LLVMGetTypeKind(array) != LLVMArrayTypeKind || LLVMGetArrayLength2(array) <= 1 ||
        (member_type(start) != array &&
         !(LLVMIsAAllocaInst(start) && LLVMGetAllocatedType(start) == array &&
           LLVMIsAConstantInt(index))))
        return;
    Value access = access_through(instruction);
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
