/* All that the host side knows about the processor's architecture. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_ISA_NAMES "avx512, avx2 and sse4"

/* Compiles a function once for each width of vector; the loader picks the widest that runs. TSan
 * would instrument the code that picks, which runs before TSan has started. GCC exports such a
 * function unless it is static, or the library is linked with a list of its exports. */
#ifdef __SANITIZE_THREAD__
#define MACHINE_VECTORISED
#else
#define MACHINE_VECTORISED                                                                         \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

/* LLVM's processor for an instruction set's name, or NULL for an unknown name. */
const char *machine_isa_cpu(const char *name, bool *runs_here);

/* Differs between processors whose native code may differ. */
typedef struct {
    uint32_t words[16];
} MachineIdentity;

MachineIdentity machine_identity(void);

/* The pause in a spin loop. */
void machine_relax(void);
/* Round to nearest, keep subnormals and trap on nothing, whatever this thread inherited. */
void machine_reset_floats(void);
/* The same, but subnormal operands and results become zero. */
void machine_flush_floats(void);
/* From the third argument of a SIGSEGV handler. */
bool machine_fault_was_write(const void *signal_context);
uintptr_t machine_next_instruction(const void *signal_context);
