/* The block layer. All threads of a block of whole warps call each function together, and pass a
 * barrier before they call the same one again. */
#pragma once

#include "operators.cuh"
#include "warp.cuh"

/* Scans one value for each warp, given by its lane 0. */
template <class Op, class T> DEVICE Scanned<T> scan_warps(T value) {
    __shared__ T values[WARP];
    if (lane_index() == 0) values[warp_index()] = value;
    __syncthreads();
    Scanned<T> all =
        warp_scan<Op>(lane_index() < warp_count() ? values[lane_index()] : Op::identity());
    return {from_lane(all.before, warp_index()), all.total};
}

/* Thread 0 gets the total of one value for each warp, given by its lane 0. */
template <class Op, class T> DEVICE T reduce_warps(T value) {
    __shared__ T values[WARP];
    if (lane_index() == 0) values[warp_index()] = value;
    __syncthreads();
    return warp_reduce<Op>(lane_index() < warp_count() ? values[lane_index()] : Op::identity());
}

/* The sum of the values of the threads before this one. */
template <class T> DEVICE T block_sum_before(T value) {
    Scanned<T> warp = warp_scan<Sum<T>>(value);
    return scan_warps<Sum<T>>(warp.total).before + warp.before;
}

/* Called by one thread of each block. It is true in the last to arrive, which then sees what the
 * others wrote before they came, and leaves the counter at 0 for the next launch. */
DEVICE bool arrives_last(u32 *finished) {
    __threadfence();
    if (atomicInc(finished, gridDim.x - 1) != gridDim.x - 1) return false;
    __threadfence();
    return true;
}

/* Starts `count` elements of an array on their way to the cache. Done for a later block, it keeps
 * the memory busy while blocks wait for each other. */
template <class T> DEVICE void prefetch(const T *array, u64 length, u64 first, u32 count) {
    constexpr u32 line = CACHE_LINE_BYTES / sizeof(T);
    if (first + count > length) return;
    ROLLED for (u32 at = threadIdx.x * line; at < count; at += blockDim.x * line) {
        prefetch_line(array + first + at);
    }
}

template <class T> DEVICE T *dynamic_shared() {
    extern __shared__ uint4 dynamic_shared_memory[];
    return (T *)dynamic_shared_memory;
}
