/* Barriers in shared memory at which arriving and waiting are separate steps. They need sm_80. */
#pragma once

#include <stdint.h>

#include "host_defines.h"

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#ifdef __CUDA__
__HEDDLE_BOTH uint32_t __mbarrier_maximum_count() { return (1u << 14) - 1; }

__HEDDLE_DEVICE void __mbarrier_init(__mbarrier_t *barrier, uint32_t expected) {
    __nvvm_mbarrier_init((long *)barrier, expected);
}
__HEDDLE_DEVICE void __mbarrier_inval(__mbarrier_t *barrier) {
    __nvvm_mbarrier_inval((long *)barrier);
}
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) {
    return __nvvm_mbarrier_arrive((long *)barrier);
}
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
    return __nvvm_mbarrier_arrive_drop((long *)barrier);
}

/* In PTX, because LLVM takes its own intrinsic for one that reads no memory. */
__HEDDLE_DEVICE bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token) {
    unsigned done;
    asm volatile("{ .reg .pred done; mbarrier.test_wait.b64 done, [%1], %2;"
                 " selp.u32 %0, 1, 0, done; }"
                 : "=r"(done)
                 : "l"(barrier), "l"(token)
                 : "memory");
    return done;
}
#endif
