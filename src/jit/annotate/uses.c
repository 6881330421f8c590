/* Where a value that was loaded is first computed with. Until then it may well be undefined. */
#include "jit/annotate/annotate.h"

#include <string.h>

enum { MOST_USES = 32 };

typedef struct {
    Value users[MOST_USES]; /* one for each block */
    unsigned count;
} Uses;

/* The headers' work on halves is assembly, on the line that calls it. */
static bool is_assembly_with(Value call, const char *word) {
    Value code = LLVMIsACallInst(call) ? LLVMIsAInlineAsm(LLVMGetCalledValue(call)) : NULL;
    if (!code || LLVMGetInlineAsmHasSideEffects(code) ||
        !is_own_location(LLVMInstructionGetDebugLoc(call)))
        return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(code, &length);
    return memmem(text, length, word, strlen(word)) != NULL;
}

static bool computes_with(Value user, Value value) {
    switch (LLVMGetInstructionOpcode(user)) {
    /* Libraries cut wide values into words to shuffle them. */
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMAnd:
    case LLVMOr: return is_own_location(LLVMInstructionGetDebugLoc(user));
    case LLVMLoad:
    case LLVMStore: return pointer_of(user) == value;
    case LLVMSelect: return LLVMGetOperand(user, 0) == value;
    case LLVMCall:
        return (is_call_of(user, "llvm.") && !is_call_of(user, "llvm.nvvm.shfl.")) ||
               is_assembly_with(user, "f16");
    case LLVMBr:
    case LLVMSwitch:
    case LLVMGetElementPtr:
    case LLVMAtomicRMW: return true;
    default: return LLVMIsABinaryOperator(user) || LLVMIsACmpInst(user);
    }
}

static void add_use(Uses *uses, Value user) {
    for (unsigned i = 0; i < uses->count; i++)
        if (LLVMGetInstructionParent(uses->users[i]) == LLVMGetInstructionParent(user)) return;
    if (uses->count < MOST_USES) uses->users[uses->count++] = user;
}

/* Every round of a loop with `x += ...` uses what x started as. */
static void find_updates(Uses *uses, Value phi) {
    for (unsigned i = 0; LLVMCountIncoming(phi) == 2 && i < 2; i++)
        FOR_USES (use, phi)
            if (LLVMGetUser(use) == LLVMGetIncomingValue(phi, i) &&
                computes_with(LLVMGetUser(use), phi))
                add_use(uses, LLVMGetUser(use));
}

static void find_uses(Uses *uses, Value value) {
    FOR_USES (use, value) {
        Value user = LLVMGetUser(use);
        if (LLVMIsACastInst(user) || LLVMGetInstructionOpcode(user) == LLVMFNeg ||
            is_assembly_with(user, "cvt."))
            find_uses(uses, user);
        else if (LLVMIsAPHINode(user))
            find_updates(uses, user);
        else if (computes_with(user, value))
            add_use(uses, user);
    }
}

bool is_used_at_once(Value load) {
    Uses uses = {0};
    find_uses(&uses, load);
    for (unsigned i = 0; i < uses.count; i++)
        if (LLVMGetInstructionParent(uses.users[i]) == LLVMGetInstructionParent(load)) return true;
    return false;
}

bool has_uses(Value load) {
    Uses uses = {0};
    find_uses(&uses, load);
    return uses.count != 0;
}

void mark_uses(const Annotator *a, Value load, CheckMark kind, Mark details) {
    Uses uses = {0};
    find_uses(&uses, load);
    for (unsigned i = 0; i < uses.count; i++) {
        LLVMPositionBuilderBefore(a->builder, uses.users[i]);
        LLVMSetCurrentDebugLocation2(a->builder, LLVMInstructionGetDebugLoc(load));
        mark(a, kind, details);
    }
}
