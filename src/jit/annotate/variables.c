/* Finds uses of variables that were never set, such as `float sum; sum += x;`. Once a variable is a
 * value no hook sees it, so it gets a twin whose bytes say which of its own have been set. The twin
 * becomes a value too, mostly a constant. */
#include "base/text.h"
#include "jit/annotate/annotate.h"

enum { MOST_INDICES = 8 };

/* Storing a value, returning it or passing it on may be mere copying, as in a shuffle. */
static bool is_computed_with(Value value) {
    FOR_USES (use, value) {
        Value user = LLVMGetUser(use);
        bool is_access = LLVMIsALoadInst(user) || LLVMIsAStoreInst(user);
        if (LLVMIsABinaryOperator(user) || LLVMIsACmpInst(user) || LLVMIsABranchInst(user) ||
            LLVMIsASwitchInst(user) || LLVMIsAGetElementPtrInst(user) ||
            (is_access && pointer_of(user) == value) ||
            (LLVMIsACastInst(user) && is_computed_with(user)))
            return true;
    }
    return false;
}

/* False for a variable that stays in memory, or that other code may set. */
static bool is_plainly_used(Value pointer) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        bool is_plain = LLVMIsAGetElementPtrInst(user)
                            ? has_constant_indices(user) &&
                                  LLVMGetNumOperands(user) <= MOST_INDICES && is_plainly_used(user)
                        : LLVMIsAStoreInst(user)
                            ? LLVMGetOperand(user, 0) != pointer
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

static void fill(const Annotator *a, Value twin, bool is_set, Value size) {
    LLVMBuildMemSet(a->builder, twin, LLVMConstInt(LLVMInt8Type(), is_set, false), size, 1);
}

static void mirror_uses(const Annotator *a, Value pointer, Value twin) {
    FOR_USES (use, pointer) {
        Value user = LLVMGetUser(use);
        build_before(a, user);
        if (LLVMIsAGetElementPtrInst(user)) {
            Value indices[MOST_INDICES];
            unsigned count = (unsigned)LLVMGetNumOperands(user) - 1;
            for (unsigned i = 0; i < count; i++) indices[i] = LLVMGetOperand(user, i + 1);
            LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
            mirror_uses(a, user, LLVMBuildGEP2(a->builder, type, twin, indices, count, ""));
        } else if (LLVMIsAStoreInst(user)) {
            fill(a, twin, true, LLVMConstInt(a->i64, size_of_access(a, user), false));
        } else if (LLVMIsAMemIntrinsic(user) && LLVMGetOperand(user, 0) == pointer) {
            fill(a, twin, true, LLVMGetOperand(user, 2));
        } else if (is_call_of(user, "llvm.lifetime.start")) {
            fill(a, twin, false, LLVMGetOperand(user, 0));
        } else if (LLVMIsALoadInst(user) && is_computed_with(user) && !keeps_other_bits(user)) {
            Value is_set = LLVMBuildLoad2(a->builder, LLVMInt8Type(), twin, "");
            mark(a, MARK_IS_SET, LLVMBuildZExt(a->builder, is_set, a->i64, ""), 0, 0);
        }
    }
}

/* A variable's life starts where it is declared. */
void follow_variable(const Annotator *a, Value instruction) {
    if (!is_call_of(instruction, "llvm.lifetime.start")) return;
    Value variable = LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1));
    uint64_t size = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
    if (!variable || is_set_at_once(a, instruction, variable, size) || !is_plainly_used(variable) ||
        !is_own_location(LLVMInstructionGetDebugLoc(instruction)))
        return;
    build_before(a, variable);
    mirror_uses(a, variable, LLVMBuildAlloca(a->builder, LLVMArrayType2(LLVMInt8Type(), size), ""));
}

void drop_settled_mark(const Annotator *a, Value instruction) {
    (void)a;
    if (!is_call_of(instruction, CHECK_MARK_FUNCTION) ||
        LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, MARK_ROW_KIND)) != MARK_IS_SET)
        return;
    Value widened = LLVMGetOperand(instruction, MARK_ROW_VALUE);
    Value is_set = LLVMIsAZExtInst(widened) ? LLVMGetOperand(widened, 0) : widened;
    if (LLVMIsAConstant(is_set) && !LLVMIsNull(is_set)) LLVMInstructionEraseFromParent(instruction);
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
    mark(a, MARK_NOTHING, LLVMBuildZExt(a->builder, is_zero, a->i64, ""), 0, 0);
}
