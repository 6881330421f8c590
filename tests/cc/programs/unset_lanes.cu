// Variables that only some lanes set are passed on by all. The conditions around them must stay.
#include <cooperative_groups.h>

__managed__ int counts[5], out[32];

__device__ int pick(bool is_set, int value) { return is_set ? value : 0; }

__global__ void leader_broadcasts() {
    int first;
    if (threadIdx.x == 0) first = atomicAdd(&counts[0], 32);
    out[threadIdx.x] = __shfl_sync(~0u, first, 0);
}

__global__ void group_broadcasts() {
    auto group = cooperative_groups::coalesced_threads();
    long long first;
    if (group.thread_rank() == 0) first = atomicAdd(&counts[1], group.size());
    out[threadIdx.x] = group.shfl(first, 0);
}

__global__ void own_function() {
    int first;
    if (threadIdx.x == 0) first = atomicAdd(&counts[2], 32);
    out[threadIdx.x] = pick(threadIdx.x == 0, first);
}

__global__ void math_function() {
    float first;
    if (threadIdx.x == 0) first = atomicAdd(&counts[3], 32);
    out[threadIdx.x] = __shfl_sync(~0u, erff(first) + sqrtf(first), 0);
}

struct Pair {
    int first, second;
};

__device__ __noinline__ Pair claim() {
    Pair pair;
    if (threadIdx.x == 0) pair.first = atomicAdd(&counts[4], 32);
    return pair;
}

__global__ void returned() { out[threadIdx.x] = __shfl_sync(~0u, claim().first, 0); }

__global__ void within_bounds(int n) {
    int i = threadIdx.x, value;
    if (i < n) value = i + 1;
    int left = __shfl_up_sync(~0u, value, 1);
    if (i < n) out[i] = left;
}

int main() {
    for (auto kernel : {leader_broadcasts, group_broadcasts, own_function, math_function, returned}) kernel<<<1, 32>>>();
    within_bounds<<<1, 32>>>(20);
    cudaDeviceSynchronize();
    for (int count : counts) printf("%d ", count);
    printf("%d %d\n", out[19], out[20]);
}
