/* For `*(float4 *)&tile[i]` and `*(double *)&row->bytes[i]`, clang takes the alignment from the
 * variable or member, and splits the access. nvcc takes it from the type, and a GPU faults. */
#include "jit/annotate/annotate.h"

#include <string.h>

static bool holds_packed(LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return holds_packed(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return false;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (holds_packed(LLVMStructGetTypeAtIndex(type, i))) return true;
    return LLVMIsPackedStruct(type);
}

/* Where clang found the alignment of an access through a pointer. */
typedef enum { FROM_TYPE, FROM_DECLARATION, FROM_PACKING } AlignmentSource;

static AlignmentSource source_of(Value pointer) {
    AlignmentSource source = FROM_TYPE;
    for (;; pointer = LLVMGetOperand(pointer, 0)) {
        if (LLVMIsAGlobalVariable(pointer))
            return holds_packed(LLVMGlobalGetValueType(pointer)) ? FROM_PACKING : FROM_DECLARATION;
        if (opcode_of(pointer) == LLVMAddrSpaceCast) continue;
        if (opcode_of(pointer) != LLVMGetElementPtr) return source;
        if (holds_packed(LLVMGetGEPSourceElementType(pointer))) return FROM_PACKING;
        if (LLVMGetNumOperands(pointer) > 2) source = FROM_DECLARATION;
    }
}

/* Assignments have these notes about types; bit-fields and calls of memcpy have none. */
static bool has_note(Value instruction, const char *name) {
    return LLVMGetMetadata(instruction, LLVMGetMDKindID(name, strlen(name))) != NULL;
}

/* Both sides of an assignment have one type, so either may tell its alignment. */
static void restore_in_copy(const Annotator *a, Value call) {
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    for (unsigned side = 0; side < 2; side++) {
        unsigned wanted = alignment_of_argument(call, !side);
        Value other = LLVMGetOperand(call, !side);
        bool is_larger = LLVMIsAAllocaInst(other) &&
                         LLVMABISizeOfType(a->layout, LLVMGetAllocatedType(other)) > size;
        if (alignment_of_argument(call, side) < wanted && size % wanted == 0 && !is_larger &&
            source_of(LLVMGetOperand(call, side)) == FROM_DECLARATION &&
            source_of(other) == FROM_TYPE)
            LLVMSetInstrParamAlignment(call, side + 1, wanted);
    }
}

void restore_alignment(const Annotator *a, Value instruction) {
    if (LLVMIsAMemCpyInst(instruction) && has_note(instruction, "tbaa.struct"))
        restore_in_copy(a, instruction);
    if (!(LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) ||
        !has_note(instruction, "tbaa"))
        return;
    uint64_t size = size_of_access(a, instruction);
    if (LLVMGetAlignment(instruction) < size && size <= sizeof(uint64_t) && !(size & (size - 1)) &&
        source_of(pointer_of(instruction)) == FROM_DECLARATION)
        LLVMSetAlignment(instruction, size);
}
