/* Marks for what PTX does not say of an access: the bounds of a local array, the alignment of the
 * type, and that a value is only being copied. */
#include "jit/annotate/annotate.h"

#include <string.h>

enum { MOST_STEPS = 64, SHORTEST_COPY_LOOP = 128 };

/* The one variable that a pointer derives from, through indexing and through loops that step it. */
typedef struct {
    Value found;
    bool is_unknown, is_indexed;
    unsigned count;
    Value visited[MOST_STEPS];
} Origin;

static void trace(Value pointer, Origin *origin) {
    for (unsigned i = 0; i < origin->count; i++)
        if (origin->visited[i] == pointer) return;
    origin->is_unknown |= origin->count == MOST_STEPS;
    if (origin->is_unknown) return;
    origin->visited[origin->count++] = pointer;
    if (LLVMIsAGetElementPtrInst(pointer)) {
        origin->is_indexed |= !has_constant_indices(pointer);
        trace(LLVMGetOperand(pointer, 0), origin);
    } else if (LLVMIsAPHINode(pointer)) {
        origin->is_indexed = true;
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++)
            trace(LLVMGetIncomingValue(pointer, i), origin);
    } else {
        origin->is_unknown = origin->found != NULL;
        origin->found = pointer;
    }
}

static LLVMTypeRef type_passed_by_value(Value parameter) {
    Value function = LLVMGetParamParent(parameter);
    unsigned place = 0;
    while (LLVMGetParam(function, place) != parameter) place++;
    LLVMAttributeRef by_value =
        LLVMGetEnumAttributeAtIndex(function, place + 1, attribute_kind("byval"));
    return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

/* NULL unless it is a thread's own variable, or an array within a parameter. Only the variable of
 * a fixed size at a function's start is sure to come before every use. */
static LLVMTypeRef local_type_of(const Origin *origin) {
    Value variable = origin->is_unknown ? NULL : origin->found;
    if (LLVMIsAArgument(variable) && origin->is_indexed) return type_passed_by_value(variable);
    if (!LLVMIsAAllocaInst(variable)) return NULL;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(variable);
    Value count = LLVMIsAConstantInt(LLVMGetOperand(variable, 0));
    bool is_fixed = block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)) && count &&
                    LLVMConstIntGetZExtValue(count) == 1;
    return is_fixed ? LLVMGetAllocatedType(variable) : NULL;
}

/* `natural` is the alignment that the access keeps in PTX. */
static void mark_access(const Annotator *a, Value pointer, CheckMark kind, uint64_t size,
                        uint64_t alignment, uint64_t natural) {
    Origin origin = {0};
    trace(pointer, &origin);
    LLVMTypeRef local_type = local_type_of(&origin);
    if (local_type) {
        Value variable = origin.found;
        /* As nvcc does, a local variable gets the alignment that its uses need. */
        if (LLVMIsAAllocaInst(variable) && LLVMGetAlignment(variable) < alignment)
            LLVMSetAlignment(variable, alignment);
        uint64_t limit = LLVMABISizeOfType(a->layout, local_type);
        if (pointer == variable && size <= limit) return;
        Value offset = LLVMBuildSub(a->builder, LLVMBuildPtrToInt(a->builder, pointer, a->i64, ""),
                                    LLVMBuildPtrToInt(a->builder, variable, a->i64, ""), "");
        Value is_outside = size > limit ? number(a, true)
                                        : LLVMBuildICmp(a->builder, LLVMIntUGT, offset,
                                                        number(a, limit - size), "");
        mark(a, kind, (Mark){is_outside, offset, size, limit});
    } else if (alignment > natural && !LLVMIsAGlobalVariable(pointer)) {
        if (alignment > WIDEST_ACCESS) alignment = WIDEST_ACCESS;
        Value address = LLVMBuildPtrToInt(a->builder, pointer, a->i64, "");
        Value excess = LLVMBuildAnd(a->builder, address, number(a, alignment - 1), "");
        mark(a, MARK_ALIGNED,
             (Mark){LLVMBuildIsNotNull(a->builder, excess, ""), address, 0, alignment});
    }
}

/* A member that was loaded because its whole struct was, and that only a later branch may use. */
static bool is_copied_along(Value load) {
    size_t length = 0;
    if (!strstr(LLVMGetValueName2(load, &length), ".copyload")) return false;
    FOR_USES (use, load)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(load))
            return false;
    return LLVMGetFirstUse(load) != NULL;
}

static void mark_load_or_store(const Annotator *a, Value access) {
    bool is_store = LLVMIsAStoreInst(access) != NULL;
    uint64_t size = size_of_access(a, access);
    mark_access(a, pointer_of(access), is_store ? MARK_ARRAY_WRITE : MARK_ARRAY_READ, size,
                LLVMGetAlignment(access), size);
    if (!is_store && (is_copied_along(access) || keeps_other_bits(access)))
        mark(a, MARK_COPY, (Mark){0});
}

static void mark_copy(const Annotator *a, Value call) {
    Value length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    for (unsigned i = 0; length && i < (LLVMIsAMemSetInst(call) ? 1U : 2U); i++)
        mark_access(a, LLVMGetOperand(call, i), i ? MARK_ARRAY_READ : MARK_ARRAY_WRITE,
                    LLVMConstIntGetZExtValue(length), alignment_of_argument(call, i), 1);
    /* The loop that it becomes has no line, and takes that of the instruction before it. */
    if (!length || LLVMConstIntGetZExtValue(length) >= SHORTEST_COPY_LOOP)
        mark(a, MARK_NOTHING, (Mark){0});
}

void mark_accesses(const Annotator *a, Value instruction) {
    build_before(a, instruction);
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        mark_load_or_store(a, instruction);
    if (LLVMIsAMemIntrinsic(instruction)) mark_copy(a, instruction);
}
