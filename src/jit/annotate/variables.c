/* Finds uses of variables that were never set, such as `float sum; sum += x;`. Once a variable is a
 * value no hook sees it, so each place in it that is used gets a twin, which says whether it is
 * unset. The twins become values too, mostly constants. */
#include "base/text.h"
#include "jit/annotate/annotate.h"

typedef struct {
    uint64_t offset;
    Value is_unset;
} Twin;

/* A call of this keeps a variable in memory while the functions that get its address are inlined.
 */
#define PIN "heddle.pin"

enum { MOST_TWINS = 64 };

typedef struct {
    Value variable;
    Twin items[MOST_TWINS];
    unsigned count;
} Twins;

/* False for a variable that stays in memory, or that other code may set. */
static bool is_plainly_used(Value pointer) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        bool is_plain =
            LLVMIsAGetElementPtrInst(user) ? has_constant_indices(user) && is_plainly_used(user)
            : LLVMIsAStoreInst(user)       ? LLVMGetOperand(user, 0) != pointer
                                           : LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) ||
                                           is_call_of(user, "llvm.lifetime.");
        if (!is_plain) return false;
    }
    return true;
}

/* As most are, by an initialiser. */
static bool is_set_at_once(const Annotator *a, Value start, Value variable, uint64_t size) {
    for (Value at = start; at; at = LLVMGetNextInstruction(at))
        if ((LLVMIsALoadInst(at) || LLVMIsAStoreInst(at)) && pointer_of(at) == variable)
            return LLVMIsAStoreInst(at) && size_of_access(a, at) == size;
    return false;
}

static uint64_t offset_of_element(const Annotator *a, Value element_pointer) {
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element_pointer);
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(element_pointer); i++) {
        uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(element_pointer, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(a->layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            if (i > 1) type = LLVMGetElementType(type);
            offset += index * LLVMABISizeOfType(a->layout, type);
        }
    }
    return offset;
}

typedef void Visit(const Annotator *a, Twins *twins, Value user, Value pointer, uint64_t offset);

static void visit_uses(const Annotator *a, Twins *twins, Value pointer, uint64_t offset,
                       Visit *visit) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user))
            visit_uses(a, twins, user, offset + offset_of_element(a, user), visit);
        else
            visit(a, twins, user, pointer, offset);
    }
}

static void mark_use(const Annotator *a, Twins *twins, Value user, Value pointer, uint64_t offset) {
    (void)pointer;
    if (!LLVMIsALoadInst(user) || !has_uses(user) || keeps_other_bits(user) ||
        !is_own_location(LLVMInstructionGetDebugLoc(user)))
        return;
    unsigned i = 0;
    while (i < twins->count && twins->items[i].offset != offset) i++;
    if (i == MOST_TWINS) return;
    if (i == twins->count) {
        build_before(a, twins->variable);
        twins->items[twins->count++] = (Twin){offset, LLVMBuildAlloca(a->builder, a->i64, "")};
    }
    build_before(a, user);
    mark_uses(a, user, MARK_UNSET,
              (Mark){.is_bad = LLVMBuildLoad2(a->builder, a->i64, twins->items[i].is_unset, "")});
}

static void mirror_write(const Annotator *a, Twins *twins, Value user, Value pointer,
                         uint64_t offset) {
    bool is_start = is_call_of(user, "llvm.lifetime.start");
    uint64_t size = is_start ? UINT64_MAX : LLVMIsAStoreInst(user) ? size_of_access(a, user) : 0;
    if (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) == pointer) {
        Value length = LLVMIsAConstantInt(LLVMGetOperand(user, 2));
        size = length ? LLVMConstIntGetZExtValue(length) : UINT32_MAX;
    }
    build_before(a, user);
    for (const Twin *twin = twins->items; twin < twins->items + twins->count; twin++)
        if (twin->offset - offset < size)
            LLVMBuildStore(a->builder, number(a, is_start), twin->is_unset);
}

/* A variable's life starts where it is declared. */
void pin_variable(const Annotator *a, Value instruction) {
    if (!is_call_of(instruction, "llvm.lifetime.start")) return;
    Value variable = LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1));
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
    if (!variable || is_set_at_once(a, instruction, variable, size) ||
        !is_own_location(LLVMInstructionGetDebugLoc(instruction)))
        return;
    LLVMTypeRef pointer = LLVMTypeOf(variable),
                type = LLVMFunctionType(LLVMVoidType(), &pointer, 1, false);
    Value pin = LLVMGetNamedFunction(a->module, PIN) ?: LLVMAddFunction(a->module, PIN, type);
    build_before(a, instruction);
    LLVMBuildCall2(a->builder, type, pin, &variable, 1, "");
}

void follow_variable(const Annotator *a, Value instruction) {
    if (!is_call_of(instruction, PIN)) return;
    Value variable = LLVMGetOperand(instruction, 0);
    LLVMInstructionEraseFromParent(instruction);
    if (!LLVMIsAAllocaInst(variable) || !is_plainly_used(variable)) return;
    Twins twins = {.variable = variable};
    visit_uses(a, &twins, variable, 0, mark_use);
    visit_uses(a, &twins, variable, 0, mirror_write);
}

void drop_settled_mark(const Annotator *a, Value instruction) {
    if (is_call_of(instruction, CHECK_MARK_FUNCTION) &&
        LLVMGetOperand(instruction, MARK_KIND) == number(a, MARK_UNSET) &&
        LLVMIsNull(LLVMGetOperand(instruction, MARK_IS_BAD)))
        LLVMInstructionEraseFromParent(instruction);
}

/* printf's arguments are only stored, in a struct of clang's making. Comparing one uses it. */
void mark_printed(const Annotator *a, Value instruction) {
    Value member =
        LLVMIsAStoreInst(instruction) ? LLVMIsAGetElementPtrInst(pointer_of(instruction)) : NULL;
    LLVMTypeRef type = member ? LLVMGetGEPSourceElementType(member) : NULL;
    if (!type || LLVMGetTypeKind(type) != LLVMStructTypeKind ||
        !starts_with(LLVMGetStructName(type) ?: "", "printf_args"))
        return;
    Value value = LLVMGetOperand(instruction, 0), zero = LLVMConstNull(LLVMTypeOf(value));
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (LLVMIsAConstant(value) || (kind != LLVMIntegerTypeKind && kind != LLVMDoubleTypeKind))
        return;
    build_before(a, instruction);
    Value is_zero = kind == LLVMDoubleTypeKind
                        ? LLVMBuildFCmp(a->builder, LLVMRealOEQ, value, zero, "")
                        : LLVMBuildICmp(a->builder, LLVMIntEQ, value, zero, "");
    mark(a, MARK_NOTHING, (Mark){.value = is_zero});
}
