/* Each primitive is a call to a declared function whose name spells out its constants, so that no
 * pass can merge two calls into one with a variable in their place. */
#include "jit/primitives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "hd."

/* Values of LLVM's memory attribute: two bits (read, write) for each kind of location. */
typedef enum { TOUCHES_NOTHING = 0, READS_MEMORY = 0x15, TOUCHES_MEMORY = 0x3f } Touches;

static LLVMModuleRef module_of(LLVMBuilderRef builder) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

static LLVMContextRef context_of(LLVMBuilderRef builder) {
    return LLVMGetModuleContext(module_of(builder));
}

void add_attribute(LLVMValueRef function, const char *name, uint64_t value) {
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, value));
}

void assume_flushing_mode(LLVMValueRef function) {
    LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math", "preserve-sign");
}

static void describe(LLVMValueRef function, Primitive primitive, Touches touches) {
    add_attribute(function, "nounwind", 0);
    add_attribute(function, "memory", touches);
    if (touches != TOUCHES_MEMORY) add_attribute(function, "willreturn", 0);
    if (primitive.kind == PRIMITIVE_SPECIAL || primitive.kind == PRIMITIVE_SYMBOL)
        add_attribute(function, "speculatable", 0);
    if (primitive.kind == PRIMITIVE_WAIT || primitive.kind == PRIMITIVE_ACTIVE_MASK ||
        (primitive.kind == PRIMITIVE_SERVICE && touches != TOUCHES_NOTHING)) {
        add_attribute(function, "convergent", 0);
        add_attribute(function, "nomerge", 0);
    }
}

static LLVMValueRef build_primitive(LLVMBuilderRef builder, Primitive primitive, Touches touches,
                                    LLVMTypeRef result, const LLVMValueRef *arguments,
                                    unsigned count) {
    LLVMTypeRef parameters[SERVICE_ROWS];
    for (unsigned i = 0; i < count; i++) parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);

    char name[128];
    int length = snprintf(name, sizeof name, PREFIX "%u.%u.%u.%u.%u.%u", primitive.kind,
                          primitive.which, primitive.detail, primitive.access.space,
                          primitive.access.kind, primitive.access.align);
    LLVMValueRef function;
    /* Overloads are numbered. */
    for (unsigned overload = 0;; overload++) {
        snprintf(name + length, sizeof name - (size_t)length, ".%u", overload);
        function = LLVMGetNamedFunction(module_of(builder), name);
        if (!function || LLVMGlobalGetValueType(function) == type) break;
    }
    if (!function) {
        function = LLVMAddFunction(module_of(builder), name, type);
        describe(function, primitive, touches);
    }
    return LLVMBuildCall2(builder, type, function, (LLVMValueRef *)arguments, count, "");
}

Primitive primitive_of(LLVMValueRef value) {
    if (!LLVMIsACallInst(value)) return (Primitive){0};
    size_t length;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(value), &length);
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0) return (Primitive){0};
    unsigned fields[6];
    char *rest = strchr(name, '.');
    for (unsigned i = 0; i < 6; i++) fields[i] = (unsigned)strtoul(rest + 1, &rest, 10);
    return (Primitive){fields[0], fields[1], fields[2], {fields[3], fields[4], fields[5]}};
}

static LLVMTypeRef void_type(LLVMBuilderRef builder) {
    return LLVMVoidTypeInContext(context_of(builder));
}

static LLVMTypeRef int_type(LLVMBuilderRef builder, unsigned bits) {
    return LLVMIntTypeInContext(context_of(builder), bits);
}

LLVMValueRef build_special(LLVMBuilderRef builder, Special special) {
    Primitive primitive = {.kind = PRIMITIVE_SPECIAL, .which = special};
    LLVMTypeRef type = int_type(builder, special >= SPECIAL_GRID_ID ? 64 : 32);
    return build_primitive(builder, primitive, TOUCHES_NOTHING, type, NULL, 0);
}

LLVMValueRef build_symbol(LLVMBuilderRef builder, unsigned index) {
    Primitive primitive = {.kind = PRIMITIVE_SYMBOL, .which = index};
    return build_primitive(builder, primitive, TOUCHES_NOTHING, int_type(builder, 64), NULL, 0);
}

LLVMValueRef build_load(LLVMBuilderRef builder, Access access, LLVMTypeRef type,
                        LLVMValueRef address) {
    if (access.space == SPACE_PARAM) access.kind = ACCESS_CONSTANT;
    static const Touches touches[] = {[ACCESS_PLAIN] = READS_MEMORY,
                                      [ACCESS_CONSTANT] = TOUCHES_NOTHING,
                                      [ACCESS_STRONG] = TOUCHES_MEMORY};
    Primitive primitive = {.kind = PRIMITIVE_LOAD, .access = access};
    return build_primitive(builder, primitive, touches[access.kind], type, &address, 1);
}

LLVMValueRef build_store(LLVMBuilderRef builder, Access access, LLVMValueRef address,
                         LLVMValueRef value) {
    Primitive primitive = {.kind = PRIMITIVE_STORE, .access = access};
    return build_primitive(builder, primitive, TOUCHES_MEMORY, void_type(builder),
                           (LLVMValueRef[]){address, value}, 2);
}

LLVMValueRef build_atomic(LLVMBuilderRef builder, AtomicOp op, Space space, LLVMValueRef address,
                          LLVMValueRef value, LLVMValueRef expected) {
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned bytes = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) / 8
                     : LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 4
                                                                  : 8;
    Primitive primitive = {
        .kind = PRIMITIVE_ATOMIC, .which = op, .access = {space, ACCESS_STRONG, bytes}};
    LLVMValueRef arguments[] = {address, value, expected ? expected : LLVMConstNull(type)};
    return build_primitive(builder, primitive, TOUCHES_MEMORY, type, arguments, 3);
}

void build_prefetch(LLVMBuilderRef builder, LLVMValueRef address) {
    build_primitive(builder, (Primitive){.kind = PRIMITIVE_PREFETCH}, TOUCHES_MEMORY,
                    void_type(builder), &address, 1);
}

void build_fence(LLVMBuilderRef builder, bool beyond_block) {
    Primitive primitive = {.kind = PRIMITIVE_FENCE, .which = beyond_block};
    build_primitive(builder, primitive, TOUCHES_MEMORY, void_type(builder), NULL, 0);
}

LLVMValueRef build_wait(LLVMBuilderRef builder, WaitKind kind, unsigned site, LLVMValueRef value,
                        LLVMValueRef select, LLVMValueRef members) {
    LLVMTypeRef word = int_type(builder, 32);
    LLVMValueRef zero = LLVMConstNull(word);
    LLVMValueRef arguments[] = {value ? value : zero, select ? select : zero,
                                members ? members : zero};
    Primitive primitive = {.kind = PRIMITIVE_WAIT, .which = kind, .detail = site};
    return build_primitive(builder, primitive, TOUCHES_MEMORY, word, arguments, 3);
}

LLVMValueRef build_active_mask(LLVMBuilderRef builder) {
    Primitive primitive = {.kind = PRIMITIVE_ACTIVE_MASK};
    return build_primitive(builder, primitive, TOUCHES_MEMORY, int_type(builder, 32), NULL, 0);
}

void build_service(LLVMBuilderRef builder, unsigned service, ServiceEffect effect,
                   const LLVMValueRef *arguments, unsigned argument_count, LLVMValueRef *results,
                   unsigned result_count) {
    LLVMTypeRef type = int_type(builder, 64);
    Primitive primitive = {.kind = PRIMITIVE_SERVICE, .which = service, .detail = effect};
    bool movable = effect == SERVICE_EFFECT_PURE && result_count == 1;
    LLVMValueRef first =
        build_primitive(builder, primitive, movable ? TOUCHES_NOTHING : TOUCHES_MEMORY, type,
                        arguments, argument_count);
    if (result_count) results[0] = first;
    for (unsigned i = 1; i < result_count; i++)
        results[i] = build_primitive(builder, (Primitive){.kind = PRIMITIVE_RESULT, .which = i},
                                     TOUCHES_MEMORY, type, NULL, 0);
}

void build_fault_if(LLVMBuilderRef builder, LLVMValueRef condition, KernelFault fault) {
    Primitive primitive = {.kind = PRIMITIVE_FAULT_IF, .which = fault};
    build_primitive(builder, primitive, TOUCHES_MEMORY, void_type(builder), &condition, 1);
}
