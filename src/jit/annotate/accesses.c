/* Marks for what PTX does not say of an access: the bounds of a local array, the alignment of the
 * type, and that a value is only being copied. */
#include "jit/annotate/annotate.h"

#include <string.h>

enum { MOST_STEPS = 64, SHORTEST_COPY_LOOP = 128 };

static LLVMTypeRef type_passed_by_value(Value parameter) {
    Value function = LLVMGetParamParent(parameter);
    unsigned place = 0;
    while (LLVMGetParam(function, place) != parameter) place++;
    LLVMAttributeRef by_value =
        LLVMGetEnumAttributeAtIndex(function, place + 1, attribute_kind("byval"));
    return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

/* NULL unless it is a thread's own variable or a parameter. Only the variable of a fixed size at a
 * function's start is sure to come before every use. */
static LLVMTypeRef local_type_of(Value variable) {
    if (LLVMIsAArgument(variable)) return type_passed_by_value(variable);
    if (!LLVMIsAAllocaInst(variable)) return NULL;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(variable);
    Value count = LLVMIsAConstantInt(LLVMGetOperand(variable, 0));
    bool is_fixed = block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)) && count &&
                    LLVMConstIntGetZExtValue(count) == 1;
    return is_fixed ? LLVMGetAllocatedType(variable) : NULL;
}

/* The variable that a pointer is in, and its size. Both may be chosen at run time. */
typedef struct {
    Value start, size;
} Bounds;

/* The local variables that a pointer derives from, through indexing, choices and loops. */
typedef struct {
    Value variable; /* the last one found */
    unsigned variable_count, count;
    bool is_indexed;
    Value steps[MOST_STEPS];
    Bounds bounds[MOST_STEPS]; /* of the steps, as they are made */
} Origin;

static unsigned place_of(const Origin *origin, Value pointer) {
    unsigned place = 0;
    while (place < origin->count && origin->steps[place] != pointer) place++;
    return place;
}

/* False if the pointer may come from anywhere else. */
static bool trace(Value pointer, Origin *origin) {
    if (place_of(origin, pointer) < origin->count) return true;
    if (origin->count == MOST_STEPS) return false;
    origin->steps[origin->count++] = pointer;
    if (LLVMIsAGetElementPtrInst(pointer)) {
        origin->is_indexed |= !has_constant_indices(pointer);
        return trace(LLVMGetOperand(pointer, 0), origin);
    }
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        origin->is_indexed = true;
        for (int i = LLVMIsASelectInst(pointer) != NULL; i < LLVMGetNumOperands(pointer); i++)
            if (!trace(LLVMGetOperand(pointer, i), origin)) return false;
        return true;
    }
    origin->variable = pointer;
    origin->variable_count++;
    return local_type_of(pointer) != NULL;
}

/* Mirrors each choice of a pointer by a choice of its bounds. */
static Bounds bounds_of(const Annotator *a, Origin *origin, Value pointer) {
    if (origin->variable_count == 1) pointer = origin->variable;
    while (LLVMIsAGetElementPtrInst(pointer)) pointer = LLVMGetOperand(pointer, 0);
    if (local_type_of(pointer))
        return (Bounds){pointer, number(a, LLVMABISizeOfType(a->layout, local_type_of(pointer)))};
    Bounds *made = &origin->bounds[place_of(origin, pointer)];
    if (made->start) return *made;
    if (LLVMIsASelectInst(pointer)) {
        Value choice = LLVMGetOperand(pointer, 0);
        Bounds yes = bounds_of(a, origin, LLVMGetOperand(pointer, 1));
        Bounds no = bounds_of(a, origin, LLVMGetOperand(pointer, 2));
        build_before(a, pointer);
        return *made = (Bounds){LLVMBuildSelect(a->builder, choice, yes.start, no.start, ""),
                                LLVMBuildSelect(a->builder, choice, yes.size, no.size, "")};
    }
    build_before(a, pointer);
    *made = (Bounds){LLVMBuildPhi(a->builder, LLVMTypeOf(pointer), ""),
                     LLVMBuildPhi(a->builder, a->i64, "")};
    for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(pointer, i);
        Bounds bounds = bounds_of(a, origin, LLVMGetIncomingValue(pointer, i));
        LLVMAddIncoming(made->start, &bounds.start, &from, 1);
        LLVMAddIncoming(made->size, &bounds.size, &from, 1);
    }
    return *made;
}

static void mark_local_access(const Annotator *a, Value access, Origin *origin, CheckMark kind,
                              uint64_t size) {
    LLVMBuilderRef b = a->builder;
    Value pointer = origin->steps[0];
    Bounds bounds = bounds_of(a, origin, pointer);
    uint64_t limit = LLVMIsAConstantInt(bounds.size) ? LLVMConstIntGetZExtValue(bounds.size) : 0;
    if (pointer == bounds.start && size <= limit) return;
    build_before(a, access);
    Value offset = LLVMBuildSub(b, LLVMBuildPtrToInt(b, pointer, a->i64, ""),
                                LLVMBuildPtrToInt(b, bounds.start, a->i64, ""), "");
    Value last = LLVMBuildSub(b, bounds.size, number(a, size), "");
    Value is_outside = LLVMBuildOr(b, LLVMBuildICmp(b, LLVMIntUGT, offset, last, ""),
                                   LLVMBuildICmp(b, LLVMIntSLT, last, number(a, 0), ""), "");
    mark(a, kind, (Mark){is_outside, offset, size, limit});
}

/* `natural` is the alignment that the access keeps in PTX. */
static void mark_access(const Annotator *a, Value access, Value pointer, CheckMark kind,
                        uint64_t size, uint64_t alignment, uint64_t natural) {
    Origin origin = {0};
    /* Taking a parameter's address would have it copied, which only an index does anyway. */
    if (trace(pointer, &origin) && (origin.is_indexed || !LLVMIsAArgument(origin.variable))) {
        /* As nvcc does, a local variable gets the alignment that its uses need. */
        for (const Value *step = origin.steps; step < origin.steps + origin.count; step++)
            if (LLVMIsAAllocaInst(*step) && LLVMGetAlignment(*step) < alignment)
                LLVMSetAlignment(*step, alignment);
        mark_local_access(a, access, &origin, kind, size);
    } else if (alignment > natural && !LLVMIsAGlobalVariable(pointer)) {
        if (alignment > WIDEST_ACCESS) alignment = WIDEST_ACCESS;
        Value address = LLVMBuildPtrToInt(a->builder, pointer, a->i64, "");
        Value excess = LLVMBuildAnd(a->builder, address, number(a, alignment - 1), "");
        mark(a, MARK_ALIGNED,
             (Mark){LLVMBuildIsNotNull(a->builder, excess, ""), address, 0, alignment});
    }
}

static bool is_member_of_a_copy(Value load) {
    size_t length = 0;
    return strstr(LLVMGetValueName2(load, &length), ".copyload") != NULL;
}

static void mark_load_or_store(const Annotator *a, Value access) {
    static uint64_t copies;
    bool is_store = LLVMIsAStoreInst(access) != NULL;
    uint64_t size = size_of_access(a, access);
    mark_access(a, access, pointer_of(access), is_store ? MARK_ARRAY_WRITE : MARK_ARRAY_READ, size,
                LLVMGetAlignment(access), size);
    if (is_store) return;
    /* Libraries compute with the unset tails of partial tiles, and drop the results. */
    bool is_own = is_own_location(LLVMInstructionGetDebugLoc(access));
    if (keeps_other_bits(access) || (!is_own && trace(pointer_of(access), &(Origin){0}))) {
        mark(a, MARK_COPY, (Mark){.size = size});
    } else if (is_member_of_a_copy(access) && !is_used_at_once(access)) {
        /* It was loaded because its whole struct was, and only a later branch may use it. */
        uint64_t name = is_own && has_uses(access) ? ++copies : 0;
        mark(a, MARK_COPY, (Mark){.size = size, .limit = name});
        mark_uses(a, access, MARK_USE, (Mark){.is_bad = number(a, true), .limit = name});
    }
}

static void mark_copy(const Annotator *a, Value call) {
    Value length = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    uint64_t size = length ? LLVMConstIntGetZExtValue(length) : UINT64_MAX;
    bool reads = !LLVMIsAMemSetInst(call);
    for (unsigned i = 0; length && i <= reads; i++)
        mark_access(a, call, LLVMGetOperand(call, i), i ? MARK_ARRAY_READ : MARK_ARRAY_WRITE, size,
                    alignment_of_argument(call, i), 1);
    /* The loop that a long one becomes has no line, and takes that of the instruction before it. A
     * short one may join narrow loads into wide stores, which looks like computing. */
    if (size >= SHORTEST_COPY_LOOP)
        mark(a, MARK_NOTHING, (Mark){0});
    else if (reads)
        mark(a, MARK_COPY, (Mark){.size = size});
}

void mark_accesses(const Annotator *a, Value instruction) {
    build_before(a, instruction);
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        mark_load_or_store(a, instruction);
    if (LLVMIsAMemIntrinsic(instruction)) mark_copy(a, instruction);
}
