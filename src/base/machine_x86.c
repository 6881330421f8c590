#include "base/machine.h"

#include "base/vec.h"

#include <cpuid.h>
#include <immintrin.h>
#include <strings.h>
#include <ucontext.h>

const char *machine_isa_cpu(const char *name, bool *runs_here) {
    __builtin_cpu_init();
    const struct {
        const char *name, *cpu;
        bool runs_here;
    } sets[] = {
        {"avx512", "x86-64-v4",
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")},
        {"avx2", "x86-64-v3", __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
        {"sse4", "x86-64-v2", __builtin_cpu_supports("sse4.2")},
    };
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (strcasecmp(name, sets[i].name) != 0) continue;
        *runs_here = sets[i].runs_here;
        return sets[i].cpu;
    }
    return NULL;
}

MachineIdentity machine_identity(void) {
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0x80000001, 0}};
    MachineIdentity identity = {0};
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        uint32_t *word = &identity.words[4 * i];
        __get_cpuid_count(leaves[i][0], leaves[i][1], word, word + 1, word + 2, word + 3);
    }
    /* That word names the core. What the operating system has enabled takes its place. */
    identity.words[1] = !!__builtin_cpu_supports("avx") + !!__builtin_cpu_supports("avx512f");
    return identity;
}

void machine_relax(void) { _mm_pause(); }

void machine_reset_floats(void) { _mm_setcsr(_MM_MASK_MASK); }

void machine_flush_floats(void) {
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}

bool machine_fault_was_write(const void *signal_context) {
    enum { PAGE_FAULT_WRITE = 2 };
    const ucontext_t *context = signal_context;
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

uintptr_t machine_next_instruction(const void *signal_context) {
    const ucontext_t *context = signal_context;
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}
