/* Sorting 32-bit keys on a GPU. */
#include "sort.cuh"

SORT_KERNELS(u32)

/* One tile fills a multiprocessor, so that each digit's run fills more of the lines it touches. */
KERNEL void __launch_bounds__(SORT_LARGE_THREADS, 1)
    sort_pass_u32_4_large(PARAMETER SortLaunch job) {
    sort_passes<u32, u32, true>(job);
}
