/* From a lifted kernel, which describes one thread, to machine code that runs a whole block. */
#pragma once

#include "base/diagnostic.h"

#include <llvm-c/Core.h>
#include <stdint.h>

typedef struct {
    const char *name;       /* the entry's symbol, for debuggers and profilers */
    const char *cpu;        /* LLVM's name for the processor; NULL for this machine's */
    uint32_t block_size[3]; /* zeros for a version that takes any shape */
    uint32_t local_bytes;   /* as in KernelInfo */
    bool uses_stack, flushing_mode;
    bool several_devices;
    bool no_shapes; /* treat every value as varying: the oracle for the clever paths */
    /* Every barrier and collective goes through the scheduler, where the checker sees it, and
     * memory accesses keep their order. */
    bool checked;
    const char *dump_after; /* a stage whose IR goes to stderr, or NULL */
} WidenOptions;

/* Simplifies and widens `kernel` (see primitives.h) within its module, and returns a relocatable
 * ELF object that defines KERNEL_INFO_SYMBOL and may call the C library. NULL on failure. */
LLVMMemoryBufferRef widen_kernel(LLVMValueRef kernel, const WidenOptions *options,
                                 Diagnostic *diagnostic);
