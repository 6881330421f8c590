#include "jit/widen/target.h"

#include "base/text.h"
#include "base/vec.h"
#include "jit/widen/kernel.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <pthread.h>
#include <string.h>

static bool fail(Diagnostic *diagnostic, char *message) {
    diagnose(diagnostic, "cannot generate code: %s", message);
    LLVMDisposeMessage(message);
    return false;
}

static void start_llvm(void) {
    /* Scheduling is quadratic in a block's accesses, and the processor reorders anyway. */
    const char *const words[] = {"heddle-jit", "-post-RA-scheduler=false",
                                 "-dag-maps-huge-region=64"};
    LLVMParseCommandLineOptions(COUNT_OF(words), words, NULL);
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

bool target_open(Target *target, const char *cpu, LLVMModuleRef module, Diagnostic *diagnostic) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_llvm);
    char *triple = LLVMGetDefaultTargetTriple(), *message = NULL;
    LLVMTargetRef kind;
    if (LLVMGetTargetFromTriple(triple, &kind, &message)) {
        LLVMDisposeMessage(triple);
        return fail(diagnostic, message);
    }
    char *host = LLVMGetHostCPUName(), *host_features = LLVMGetHostCPUFeatures();
    /* LLVM would take a gather apart on some processors, into far more code that is no faster. */
    Text features = {0};
    text_printf(&features, "+fast-gather,%s", cpu ? "" : host_features);
    if (features.failed) out_of_memory();
    target->machine =
        LLVMCreateTargetMachine(kind, triple, cpu ? cpu : host, features.data,
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
    text_free(&features);
    target->mask_registers =
        cpu ? !strcmp(cpu, "x86-64-v4") : strstr(host_features, "+avx512bw") != NULL;
    target->gathers = cpu ? target->mask_registers || !strcmp(cpu, "x86-64-v3")
                          : strstr(host_features, "+avx2") != NULL;
    LLVMSetTarget(module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(target->machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeMessage(host_features);
    LLVMDisposeMessage(host);
    LLVMDisposeMessage(triple);
    return true;
}

LLVMMemoryBufferRef target_emit(const Target *target, LLVMModuleRef module,
                                Diagnostic *diagnostic) {
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(target->machine, module, LLVMObjectFile, &message,
                                            &object))
        fail(diagnostic, message);
    return object;
}
