// Threads of one block.
#include "cases.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

namespace cg = cooperative_groups;

KERNEL(lockstep, 1, 32) {
    __shared__ volatile int slots[64];
    int lane = threadIdx.x;
    slots[lane] = slots[lane + 32] = 1;
    __syncwarp();
    for (int distance = 16; distance; distance /= 2) {
        int sum = slots[lane] + slots[lane + distance]; // lockstep: shared-race
        if (fixed) __syncwarp();
        slots[lane] = sum; // lockstep: shared-race
        if (fixed) __syncwarp();
    }
}

KERNEL(half_warps, 1, 32) {
    __shared__ int slots[32];
    int lane = threadIdx.x;
    slots[lane] = lane; // half_warps: shared-race
    __syncwarp(0xffffU << (lane & 16));
    data[lane] = slots[lane ^ (fixed ? 15 : 31)]; // half_warps: shared-race
}

KERNEL(arrive, 1, 64) {
    __shared__ int slots[32];
    int lane = threadIdx.x % 32;
    if (threadIdx.x < 32) {
        if (!fixed) asm volatile("bar.arrive 1, 64;" ::: "memory");
        slots[lane] = lane; // arrive: shared-race
        if (fixed) asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        data[lane] = slots[lane]; // arrive: shared-race
    }
}

KERNEL(async_copy, 1, 32) {
    __shared__ int slots[32];
    unsigned to = __cvta_generic_to_shared(&slots[threadIdx.x]);
    int *from = data + threadIdx.x;
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from)); // async_copy: shared-race
    if (fixed) asm volatile("cp.async.wait_all;");
    __syncthreads();
    data[32 + threadIdx.x] = slots[31 - threadIdx.x]; // async_copy: shared-race
}

KERNEL(missing_lanes, 1, 32) {
    if (threadIdx.x < 16)
        data[threadIdx.x] = __shfl_sync(fixed ? 0xffff : ~0U, 1, 0); // missing_lanes: warp-mask
    __syncthreads();
}

KERNEL(crossed_barriers, 1, 64) {
    if (threadIdx.x < 32 && !fixed)
        asm volatile("bar.sync 1, 64;"); // crossed_barriers: barrier-divergence
    asm volatile("bar.sync 2, 64;");     // crossed_barriers: barrier-divergence
}

// The one missing barrier comes after thousands.
KERNEL(late_round, 1, 64) {
    for (int round = 0; round < 3000; round++) {
        data[threadIdx.x] = round; // late_round: global-race
        if (fixed || round < 2999) __syncthreads();
        data[64 + threadIdx.x] = data[63 - threadIdx.x]; // late_round: global-race
        __syncthreads();
    }
}

// ---- Barriers ----

__device__ int sum_of_block(int *slots, int value) {
    slots[threadIdx.x] = value;
    __syncthreads(); // barrier_in_helper: barrier-divergence
    return slots[0] + slots[1];
}

KERNEL(barrier_in_helper, 1, 64) {
    __shared__ int slots[64];
    if (fixed || threadIdx.x < 32)
        data[threadIdx.x] = sum_of_block(slots, 1);
    else
        data[threadIdx.x] = sum_of_block(slots, 2);
}

KERNEL(counting_barriers, 1, 64) {
    int count = 0;
    if (fixed || threadIdx.x < 48) count = __syncthreads_count(1); // counting_barriers: barrier-divergence
    data[threadIdx.x] = count + __syncthreads_count(count); // counting_barriers: barrier-divergence
}

KERNEL(flag_cleared_early, 1, 64) {
    __shared__ int changed;
    for (int round = 0;; round++) {
        if (threadIdx.x == 0) changed = 0; // flag_cleared_early: shared-race
        __syncthreads();
        if (round < 3) changed = 1;
        __syncthreads();
        bool again = changed; // flag_cleared_early: shared-race
        if (fixed) __syncthreads();
        if (!again || round == 3) break;
    }
}

KERNEL(count_read_early, 1, 64) {
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    if (threadIdx.x % 32 == 31) data[1 + atomicAdd(&count, 1)] = 1; // count_read_early: shared-race
    if (fixed) __syncthreads();
    if (threadIdx.x == 63) data[0] = count; // count_read_early: shared-race
}

KERNEL(plain_spin, 1, 64) {
    __shared__ int ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 32) ready = 1; // plain_spin: shared-race
    if (fixed) __syncthreads();
    while (!ready) continue; // plain_spin: shared-race
}

KERNEL(bit_fields, 1, 64) {
    __shared__ struct { unsigned low : 4, high : 4; } cells[64];
    if (threadIdx.x < 32) cells[threadIdx.x].low = 1; // bit_fields: shared-race
    if (fixed) __syncthreads();
    if (threadIdx.x >= 32) cells[threadIdx.x - 32].high = 2; // bit_fields: shared-race
}

KERNEL(warp_lock, 1, 64) {
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) continue;
    if (fixed) __threadfence_block();
    total += threadIdx.x; // warp_lock: shared-race
    __threadfence_block();
    atomicExch(&lock, 0);
}

// ---- Warps and tiles ----

KERNEL(shuffle_is_no_barrier, 1, 32) {
    __shared__ int slots[32];
    slots[threadIdx.x] = 1; // shuffle_is_no_barrier: shared-race
    int other = __shfl_xor_sync(~0U, threadIdx.x, 1);
    if (fixed) __syncwarp();
    data[threadIdx.x] = slots[other]; // shuffle_is_no_barrier: shared-race
}

KERNEL(tile_too_small, 1, 128) {
    __shared__ int slots[128];
    cg::thread_block block = cg::this_thread_block();
    slots[threadIdx.x] = 1; // tile_too_small: shared-race
    if (fixed)
        cg::tiled_partition<64>(block).sync();
    else
        cg::tiled_partition<8>(block).sync();
    data[threadIdx.x] = slots[threadIdx.x ^ 63]; // tile_too_small: shared-race
}

KERNEL(groups_that_reduce, 2, 128) {
    cg::thread_block block = cg::this_thread_block();
    auto wide = cg::tiled_partition<64>(block);
    int sum = cg::reduce(wide, 1, cg::plus<int>()) + wide.shfl(int(threadIdx.x), 40);
    sum += cg::reduce(cg::tiled_partition<4>(block), sum, cg::greater<int>());
    if (threadIdx.x % 3) {
        cg::coalesced_group active = cg::coalesced_threads();
        int start;
        if (active.thread_rank() == 0) start = atomicAdd(data, active.size());
        sum += cg::reduce(active, sum, cg::plus<int>()) + active.shfl_down(sum, 2);
        data[1 + active.shfl(start, 0) + active.thread_rank()] = sum;
    }
}

KERNEL(short_last_warp, 1, 48) {
    int value = 1, lanes = fixed && threadIdx.x >= 32 ? 16 : 32;
    for (int distance = lanes / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance); // short_last_warp: warp-mask
    data[threadIdx.x] = value;
}

KERNEL(vote_outside_mask, 1, 32) {
    unsigned mask = fixed ? 0xffffU << (threadIdx.x & 16) : 0xffff;
    data[threadIdx.x] = __any_sync(mask, threadIdx.x == 3); // vote_outside_mask: warp-mask
}

KERNEL(sync_outside_mask, 1, 32) {
    if (threadIdx.x >= 16) __syncwarp(fixed ? 0xffff0000 : 0xffff); // sync_outside_mask: warp-mask
}

KERNEL(reduce_outside_mask, 1, 32) {
    if (threadIdx.x <= 8) data[0] = __reduce_add_sync(fixed ? 0x1ff : 0xff, 0); // reduce_outside_mask: warp-mask
}

KERNEL(tile_after_exit, 1, 32) {
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    if (threadIdx.x >= (fixed ? 16 : 20)) return;
    data[threadIdx.x] = tile.shfl_down(1, 8); // tile_after_exit: warp-mask
}

// ---- Asynchronous copies ----

KERNEL(group_copy, 1, 64) {
    __shared__ alignas(16) int32_t slots[256];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, slots, data, sizeof slots); // group_copy: shared-race
    fixed ? cg::wait(block) : block.sync();
    data[256 + threadIdx.x] = slots[threadIdx.x] + 1; // group_copy: shared-race
}

KERNEL(stage_too_new, 1, 32) {
    __shared__ int stages[2][32];
    for (int stage = 0; stage < 2; stage++) {
        __pipeline_memcpy_async(&stages[stage][threadIdx.x], data + threadIdx.x, 4); // stage_too_new: shared-race
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    data[32 + threadIdx.x] = stages[!fixed][threadIdx.x] + 1; // stage_too_new: shared-race
    __pipeline_wait_prior(0);
}

KERNEL(one_phase_a_round, 1, 64) {
    __shared__ __mbarrier_t barrier;
    __shared__ int slots[64];
    auto meet = [] {
        __mbarrier_token_t token = __mbarrier_arrive(&barrier);
        while (!__mbarrier_test_wait(&barrier, token)) continue;
    };
    if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        slots[threadIdx.x] = round; // one_phase_a_round: shared-race
        meet();
        data[threadIdx.x] += slots[63 - threadIdx.x]; // one_phase_a_round: shared-race
        if (fixed) meet();
    }
}
