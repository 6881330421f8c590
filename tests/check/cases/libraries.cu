// CUB and libcu++. Findings in a library's code are given at the program's own lines.
#include "cases.h"

#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

KERNEL(storage_reused, 1, 64) {
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage storage;
    int first = Reduce(storage).Sum(1); // storage_reused: shared-race
    if (fixed) __syncthreads();
    int second = Reduce(storage).Sum(2); // storage_reused: shared-race
    if (threadIdx.x == 0) data[0] = first + second;
}

// The last thread's spare items are added up too, and nothing looks at those sums.
KERNEL(partial_tile, 1, 32) {
    using Scan = cub::BlockScan<int, 32>;
    __shared__ Scan::TempStorage storage;
    int items[4];
    cub::LoadDirectBlocked(threadIdx.x, data, items, 126);
    Scan(storage).InclusiveSum(items, items);
    cub::StoreDirectBlocked(threadIdx.x, data, items, 126);
}

KERNEL(relaxed_flag, 2, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(data[0]);
    if (blockIdx.x == 1) {
        data[1] = 5; // relaxed_flag: global-race
        flag.store(1, fixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
    } else {
        while (!flag.load(cuda::memory_order_acquire)) continue;
        data[2] = data[1]; // relaxed_flag: global-race
    }
}

using Barrier = cuda::barrier<cuda::thread_scope_block>;

KERNEL(written_after_arriving, 1, 64) {
    __shared__ Barrier barrier;
    __shared__ int slots[64];
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    if (fixed) slots[threadIdx.x] = 1;
    Barrier::arrival_token token = barrier.arrive();
    if (!fixed) slots[threadIdx.x] = 1; // written_after_arriving: shared-race
    barrier.wait(std::move(token));
    data[threadIdx.x] = slots[63 - threadIdx.x] + 1; // written_after_arriving: shared-race
}

KERNEL(copy_on_a_barrier, 1, 64) {
    __shared__ Barrier barrier;
    __shared__ int slots[64];
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    cuda::memcpy_async(&slots[threadIdx.x], data + threadIdx.x, sizeof(int), barrier);
    barrier.arrive_and_wait();
    data[64 + threadIdx.x] = slots[63 - threadIdx.x] + 1;
}

KERNEL(pipeline_without_barrier, 1, 64) {
    __shared__ int slots[64];
    auto pipeline = cuda::make_pipeline();
    pipeline.producer_acquire();
    cuda::memcpy_async(&slots[threadIdx.x], data + threadIdx.x, sizeof(int), pipeline); // pipeline_without_barrier: shared-race
    pipeline.producer_commit();
    pipeline.consumer_wait();
    if (fixed) __syncthreads();
    data[64 + threadIdx.x] = slots[63 - threadIdx.x] + 1; // pipeline_without_barrier: shared-race
    pipeline.consumer_release();
}

__global__ void fill(int *data);

CASE(kernel_of_a_library) {
    fill<<<1, 32>>>(device + WORDS - 31 - fixed); // kernel_of_a_library: out-of-bounds
}

__global__ void add_words(const long long *words, int *sum);

CASE(padding_read_by_a_library) {
    long long *record;
    cudaMalloc(&record, sizeof *record);
    if (fixed) cudaMemset(record, 0, sizeof(int));
    add_words<<<1, 1>>>(record, device); // padding_read_by_a_library: uninitialized
}

__global__ void compact(int *data, bool signals);

CASE(library_in_place) {
    compact<<<2, 1>>>(device, fixed); // library_in_place: global-race
}

#line 1 "/usr/include/library.cuh"
__global__ void add_words(const long long *words, int *sum) { *sum += *words; }

__global__ void compact(int *data, bool signals) {
    if (signals) ((volatile int *)data)[8 + blockIdx.x] = 1;
    data[blockIdx.x] = data[0];
}

__global__ void fill(int *data) { data[threadIdx.x] = 1; }
