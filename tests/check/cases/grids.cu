// Blocks of one grid.
#include "cases.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void grid_sync(int *data, bool fixed) {
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank();
    for (int round = 0; round < 3; round++) {
        data[rank] = round; // grid_sync: global-race
        grid.sync();
        data[256 + rank] = data[255 - rank]; // grid_sync: global-race
        if (fixed) grid.sync();
    }
}

KERNEL(acquire_release, 2, 1) {
    int seen = 0;
    if (blockIdx.x == 0) {
        data[1] = 5; // acquire_release: global-race
        asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(data) : "memory");
        return;
    }
    while (!seen && fixed) asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(data) : "memory");
    while (!seen) asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(data) : "memory");
    data[2] = data[1]; // acquire_release: global-race
}

// All threads fence, one takes the ticket for them, and the last resets it with a plain store.
KERNEL(fences_at_barrier, 16, 64) {
    __shared__ bool is_last;
    data[1 + blockIdx.x * 64 + threadIdx.x] = 1; // fences_at_barrier: global-race
    __threadfence();
    if (fixed) __syncthreads();
    if (threadIdx.x == 0) is_last = atomicAdd(data, 1) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    for (int block = 0; block < gridDim.x; block++)
        data[2048 + threadIdx.x] += data[1 + block * 64 + threadIdx.x]; // fences_at_barrier: global-race
    if (threadIdx.x == 0) data[0] = 0;
}

KERNEL(bytes_of_a_word, 4, 1) {
    ((char *)data)[blockIdx.x / (fixed ? 1 : 2)] = blockIdx.x; // bytes_of_a_word: global-race
}

CASE(grid_sync) {
    void *arguments[] = {&device, &fixed};
    cudaLaunchCooperativeKernel((void *)grid_sync, 4, 64, arguments);
}

__global__ void grid_sync_missed(int *data, int count, bool fixed) {
    cg::grid_group grid = cg::this_grid();
    for (int first = 0; first < count; first += grid.size()) {
        int i = first + grid.thread_rank();
        if (i >= count && !fixed) return;
        if (i < count) data[i] = i;
        grid.sync(); // grid_sync_missed: barrier-divergence
    }
}

CASE(grid_sync_missed) {
    int count = 256 + 128;
    void *arguments[] = {&device, &count, &fixed};
    cudaLaunchCooperativeKernel((void *)grid_sync_missed, 4, 64, arguments);
}

// The last block to run finds that all have arrived, but it never looks.
KERNEL(arrival_without_waiting, 4, 1) {
    data[1 + blockIdx.x] = 1; // arrival_without_waiting: global-race
    __threadfence();
    atomicAdd(data, 1);
    if (blockIdx.x < 3) return;
    while (fixed && *(volatile int *)data < 4) continue;
    __threadfence();
    data[8] = data[1]; // arrival_without_waiting: global-race
}

KERNEL(cleared_by_first_thread, 4, 32) {
    if (!fixed && blockIdx.x + threadIdx.x == 0) data[0] = 0; // cleared_by_first_thread: global-race
    __syncthreads();
    atomicAdd(data, 1); // cleared_by_first_thread: global-race
}

KERNEL(peek_before_atomic, 4, 32) {
    int value = blockIdx.x * 32 + threadIdx.x;
    int best = fixed ? atomicOr(data, 0) : *data; // peek_before_atomic: global-race
    if (value > best) atomicMax(data, value); // peek_before_atomic: global-race
}

KERNEL(total_read_by_last_block, 4, 1) {
    data[8 + atomicAdd(data, 1)] = 1; // total_read_by_last_block: global-race
    if (!fixed && blockIdx.x == 3) data[1] = data[0]; // total_read_by_last_block: global-race
}

KERNEL(flag_before_fence, 2, 1) {
    if (blockIdx.x == 0) {
        data[1] = 5; // flag_before_fence: global-race
        if (fixed) __threadfence();
        atomicExch(data, 1);
        __threadfence();
        return;
    }
    while (!atomicAdd(data, 0)) continue;
    __threadfence();
    data[2] = data[1]; // flag_before_fence: global-race
}

KERNEL(plain_flag, 2, 1) {
    if (blockIdx.x == 1) fixed ? atomicExch(data, 1) : *data = 1; // plain_flag: global-race
    while (!(fixed ? atomicOr(data, 0) : *data)) continue; // plain_flag: global-race
}

KERNEL(cached_read, 2, 32) {
    int i = blockIdx.x * 32 + threadIdx.x;
    int next = __ldg(data + i + 1); // cached_read: global-race
    __stcg(data + i + 128 * fixed, next + 1); // cached_read: global-race
}

KERNEL(overlapping_vectors, 2, 32) {
    int i = blockIdx.x * (fixed ? 32 : 31) + threadIdx.x;
    ((int4 *)data)[i] = make_int4(0, 0, 0, blockIdx.x); // overlapping_vectors: global-race
}

__device__ void wait_for_grid(int *arrivals, int round) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(arrivals, 1);
        while (*(volatile int *)arrivals < round * gridDim.x) continue;
        __threadfence();
    }
    __syncthreads();
}

KERNEL(own_grid_barrier, 2, 64) {
    int rank = blockIdx.x * 64 + threadIdx.x, *cells = data + 1;
    for (int round = 1; round < 8; round += 2) {
        int other = cells[127 - rank];
        wait_for_grid(data, round);
        cells[rank] = other + 1;
        wait_for_grid(data, round + 1);
    }
}

KERNEL(linked_stack, 4, 32) {
    int node = 1 + blockIdx.x * 32 + threadIdx.x, *head = data, *depths = data;
    for (int top = atomicAdd(head, 0), seen = -1; top != seen;) {
        __threadfence();
        depths[node] = top ? depths[top] + 1 : 1;
        __threadfence();
        top = atomicCAS(head, seen = top, node);
    }
}
