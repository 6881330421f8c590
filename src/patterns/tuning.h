/* How each kind of device is best launched. Sizes that are compiled into the kernels are in
 * kernels/launch.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool cpu_kernels;  /* those shaped for the CPU engine, where a pattern has them */
    unsigned chunk;    /* with them, the least elements that are worth a block */
    unsigned resident; /* threads on a multiprocessor, for kernels that loop over their input */

    unsigned map_threads;
    unsigned reduce_threads;
    unsigned scan_threads, small_scan_threads;
    unsigned sort_threads, small_sort_threads; /* at least RADIX */
    unsigned large_sort_tiles;                 /* the fewest that a sort uses large ones for */
    /* In this pass, if not 0, the sort acts as if atomics had ranked its keys wrongly. */
    unsigned sort_distrusted_pass;
    unsigned move_threads;
    size_t cache_bytes;    /* a scatter to more than this may be partitioned; 0 for never */
    size_t prefetch_bytes; /* how far a scan fetches ahead of its tiles; a sort, half as far */

    unsigned stencil_warps;    /* of a block */
    unsigned stencil_segments; /* of a warp */
    unsigned compact_threads[2];
} Tuning;

const Tuning *tuning_for(bool on_gpu);
