/* Small questions about instructions, and the building of marks. */
#include "base/text.h"
#include "base/toolkit.h"
#include "jit/annotate/annotate.h"

#include <string.h>

bool is_own_location(LLVMMetadataRef location) {
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    if (!file || !LLVMDILocationGetLine(location)) return false;
    unsigned name_length = 0, folder_length = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
    Text path = {0};
    if (name_length && name[0] != '/') text_printf(&path, "%.*s/", (int)folder_length, folder);
    text_append(&path, name, name_length);
    bool is_own = !is_library_file(text_string(&path));
    text_free(&path);
    return is_own;
}

void build_before(const Annotator *a, Value instruction) {
    LLVMPositionBuilderBefore(a->builder, instruction);
    LLVMSetCurrentDebugLocation2(a->builder, LLVMInstructionGetDebugLoc(instruction));
}

void mark(const Annotator *a, CheckMark kind, Mark details) {
    LLVMTypeRef parameters[] = {a->i64, a->i64, a->i64, a->i64, a->i64};
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidType(), parameters, MARK_SITE, false);
    Value function = LLVMGetNamedFunction(a->module, CHECK_MARK_FUNCTION);
    if (!function) function = LLVMAddFunction(a->module, CHECK_MARK_FUNCTION, type);
    Value arguments[] = {
        [MARK_IS_BAD] = LLVMBuildZExt(a->builder, details.is_bad ?: number(a, 0), a->i64, ""),
        [MARK_VALUE] = LLVMBuildZExt(a->builder, details.value ?: number(a, 0), a->i64, ""),
        [MARK_SIZE] = number(a, details.size),
        [MARK_LIMIT] = number(a, details.limit),
        [MARK_KIND] = number(a, kind)};
    LLVMBuildCall2(a->builder, type, function, arguments, MARK_SITE, "");
}

LLVMOpcode opcode_of(Value value) {
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool is_call_of(Value instruction, const char *name_start) {
    size_t length = 0;
    return LLVMIsACallInst(instruction) &&
           starts_with(LLVMGetValueName2(LLVMGetCalledValue(instruction), &length), name_start);
}

Value pointer_of(Value access) { return LLVMGetOperand(access, LLVMIsAStoreInst(access) != NULL); }

uint64_t size_of_access(const Annotator *a, Value access) {
    Value data = LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 0) : access;
    return LLVMStoreSizeOfType(a->layout, LLVMTypeOf(data));
}

unsigned alignment_of_argument(Value call, unsigned index) {
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
}

bool has_constant_indices(Value element_pointer) {
    for (int i = 1; i < LLVMGetNumOperands(element_pointer); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(element_pointer, i))) return false;
    return true;
}

static Value only_user(Value value, LLVMOpcode opcode) {
    LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL;
    return use && !LLVMGetNextUse(use) && LLVMGetInstructionOpcode(LLVMGetUser(use)) == opcode
               ? LLVMGetUser(use)
               : NULL;
}

bool keeps_other_bits(Value load) {
    Value cleared = only_user(load, LLVMAnd);
    Value store = only_user(only_user(cleared, LLVMOr) ?: cleared, LLVMStore);
    return store && LLVMIsAConstant(LLVMGetOperand(cleared, 1)) &&
           pointer_of(store) == pointer_of(load);
}
