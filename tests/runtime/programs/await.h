// Kernels that wait for a word. They give up in the end, so that a mistake cannot keep a GPU for
// ever.
#pragma once

const long long LONG_PATIENCE = 60000000000;

inline __device__ bool reaches(volatile int *word, int least, long long patience = LONG_PATIENCE) {
    for (long long start = clock64(); *word < least;)
        if (clock64() - start > patience) return false;
    return true;
}

static __global__ void await(volatile int *flag, long long patience = LONG_PATIENCE) {
    reaches(flag, 1, patience);
}
