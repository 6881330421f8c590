// Kernels that finish, and are right, only if lanes, warps and blocks are scheduled as on a GPU.
#include "../expect_equal.h"

static int *memory; // managed; zeroed before each case
constexpr int WORDS = 1 << 16;

#define RUN(kernel, blocks, threads, ...)                                                          \
    do {                                                                                           \
        cudaMemset(memory, 0, WORDS * sizeof(int));                                                \
        kernel<<<blocks, threads>>>(memory, ##__VA_ARGS__);                                        \
        expect(#kernel " status", cudaDeviceSynchronize(), cudaSuccess);                           \
    } while (0)

// Right only if the warp has reconverged.
__device__ int lockstep_sum(int value) {
    __shared__ volatile int slots[64];
    int lane = threadIdx.x;
    slots[lane] = value;
    slots[lane + 32] = 0;
    for (int distance = 16; distance; distance /= 2)
        slots[lane] = slots[lane] + slots[lane + distance];
    return slots[0];
}

__global__ void cas_then_reduce(int *out) {
    int seen = out[1], assumed;
    do {
        assumed = seen;
        seen = atomicCAS(&out[1], assumed, assumed + 1);
    } while (seen != assumed);
    atomicAdd(out, lockstep_sum(threadIdx.x) == 496);
}

__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recursion_then_reduce(int *out) {
    out[threadIdx.x] = lockstep_sum(fibonacci(threadIdx.x % 8));
}

// The lanes leave their loop thousands of rounds apart.
__global__ void uneven_loop_then_reduce(int *out) {
    for (int i = 0; i < 300 * threadIdx.x; i++) atomicAdd(&out[32], 1);
    out[threadIdx.x] = lockstep_sum(1);
}

__global__ void one_lock_for_all(int *out) {
    volatile int *count = out;
    for (int round = 0; round < 3; round++) {
        while (atomicCAS(&out[1], 0, 1)) continue;
        __threadfence();
        *count = *count + 1;
        __threadfence();
        atomicExch(&out[1], 0);
    }
}

// Each lane waits for the one above it, in a loop of its own parity.
__global__ void lanes_in_reverse(int *out) {
    volatile int *turn = out;
    int mine = blockDim.x - 1 - threadIdx.x;
    if (threadIdx.x % 2)
        while (*turn != mine) continue;
    else
        while (atomicAdd(out, 0) != mine) __nanosleep(10);
    *turn = mine + 1;
}

// The block passes a barrier in every round of its wait for a later block.
__global__ void barrier_in_waiting_loop(int *out) {
    __shared__ int ready;
    if (blockIdx.x + 1 == gridDim.x) out[0] = 1;
    do {
        __syncthreads();
        if (threadIdx.x == 0) ready = *(volatile int *)out;
        __syncthreads();
    } while (!ready);
    atomicAdd(&out[1], 1);
}

__global__ void chain_of_blocks(int *out) {
    volatile int *sums = out;
    if (threadIdx.x) return;
    while (blockIdx.x && !sums[blockIdx.x - 1]) continue;
    sums[blockIdx.x] = (blockIdx.x ? sums[blockIdx.x - 1] : 0) + 1;
}

__global__ void grid_barriers(int *out, int rounds) {
    for (int round = 1; round <= rounds; round++) {
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(out, 1);
        while (threadIdx.x == 0 && atomicAdd(out, 0) < round * gridDim.x) continue;
    }
}

__global__ void shuffles_on_two_lines(int *out) {
    int lane = threadIdx.x, got;
    if (lane < 16)
        asm volatile("shfl.sync.bfly.b32 %0, %1, 16, 31, -1; // low" : "=r"(got) : "r"(lane));
    else
        asm volatile("shfl.sync.bfly.b32 %0, %1, 16, 31, -1; // high" : "=r"(got) : "r"(lane * 10));
    out[lane] = got;
}

__global__ void named_barriers(int *out) {
    __shared__ int slot[32];
    int lane = threadIdx.x % 32, sum = 0;
    if (threadIdx.x >= 64) return;
    for (int round = 1; round <= 10; round++) {
        if (threadIdx.x < 32) {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            sum += slot[31 - lane];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        } else {
            slot[lane] = round * lane;
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        }
    }
    if (threadIdx.x < 32) out[lane] = sum;
}

__global__ void count_threads(int *out) {
    int voters = __syncthreads_count(threadIdx.x % 2 == 0);
    if (threadIdx.x + threadIdx.y == 0) atomicAdd(out, voters * (blockIdx.z + 1));
}

int main() {
    cudaMallocManaged(&memory, WORDS * sizeof(int));
    RUN(cas_then_reduce, 1, 32);
    expect("a CAS loop, then a warp reduction", memory[0], 32);
    RUN(recursion_then_reduce, 1, 32);
    expect("a recursion, then a warp reduction", memory[31], 4 * 33);
    RUN(uneven_loop_then_reduce, 1, 32);
    expect("an uneven loop, then a warp reduction", memory[0], 32);
    RUN(one_lock_for_all, 20, 100);
    expect("one lock for all threads", memory[0], 20 * 100 * 3);
    RUN(lanes_in_reverse, 1, 70);
    expect("lanes that go in reverse", memory[0], 70);
    RUN(barrier_in_waiting_loop, 5, 64);
    expect("a barrier in a waiting loop", memory[1], 5 * 64);
    RUN(chain_of_blocks, WORDS, 32);
    expect("blocks that wait for the one before", memory[WORDS - 1], WORDS);

    int processors, each;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, grid_barriers, 64, 0);
    RUN(grid_barriers, processors * each, 64, 10);
    expect("barriers of a grid that just fits", memory[0], 10L * processors * each);

    RUN(shuffles_on_two_lines, 1, 32);
    expect("shuffles that meet from two lines", memory[3] + memory[20], 190 + 4);
    RUN(named_barriers, 1, 96);
    expect("named barriers", memory[1], 55 * 30);
    // More shapes than get code of their own.
    for (int width = 2; width <= 98; width += 16) {
        RUN(count_threads, dim3(3, 2, 4), dim3(width, 3));
        expect("blocks of many shapes", memory[0], width / 2 * 3 * 6 * 10);
    }
    return failures != 0;
}
