/* From a PTX kernel to one scalar function of primitives (see primitives.h). */
#pragma once

#include "ptx/module.h"

#include <llvm-c/Core.h>

enum {
    /* Calls are inlined until a kernel would have this many instructions, or twice its text. */
    LIFT_INLINING_BUDGET = 100000,
    LIFT_MAX_INSTRUCTIONS = 2000000,
    LIFT_MAX_CALL_DEPTH = 1000,
};

typedef struct {
    LLVMValueRef function;
    uint32_t local_bytes; /* as in KernelInfo */
    bool uses_stack, flushing_mode;
} LiftedKernel;

/* Adds the function to `target`. A checked kernel calls the checker's hooks of services.h. */
bool lift_kernel(LLVMModuleRef target, const PtxModule *module, const PtxFunction *kernel,
                 bool checked, LiftedKernel *lifted, Diagnostic *diagnostic);
