// Code that is right under nvcc and GCC, and that LLVM's optimiser would read otherwise.
#include <cstdio>
#include <cuda_fp16.h>

__managed__ int out[128];
__managed__ float reals[1024];
__managed__ bool flags[32];

__device__ void scan(int *__restrict__ sums) {
    for (int t = threadIdx.x, distance = 1; distance < 64; distance *= 2) {
        int earlier = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
}

__global__ void scan_twice(int *__restrict__ global) {
    __shared__ int shared[64];
    global[threadIdx.x] = shared[threadIdx.x] = threadIdx.x;
    __syncthreads();
    scan(shared), scan(global);
    global[64 + threadIdx.x] = shared[threadIdx.x];
}

template <class Real> __global__ void count_negative_fractions(Real step, int *count) {
    Real place = threadIdx.x * step;
    if (place - floor(place) < 0) atomicAdd(count, 1);
}

// With no other use, a product is still fused: this is the error of rounding it.
__global__ void fuse(float a, float rounded) { reals[0] = a * a - rounded; }

__host__ __device__ int hash(int seed) { return abs(seed * 1103515245 + 12345) % 100; }
__global__ void hash_all() { out[threadIdx.x] = hash(threadIdx.x); }

struct Sum {
    int value;
    __host__ __device__ Sum &operator+=(int more) { value += more; }
};
__global__ void add_without_return(int more) {
    Sum sum = {1};
    sum += more;
    out[0] = sum.value;
}

__global__ void count_flags() {
    if (flags[threadIdx.x]) atomicAdd(&out[0], 1);
    atomicAdd(&out[1], !flags[threadIdx.x]);
}

__constant__ const int weights[3] = {4, 5, 6};
__host__ __device__ int weight(int i) { return weights[i]; }

__global__ void shift_by_the_warp() {
    out[0] = (1 << warpSize) - 1;
    out[1] = 0xffffffffu >> warpSize;
    out[2] = (1ull << warpSize) >> 31;
}

#define WIDTH 32
#define LOW_BITS(count) ((1u << (count)) - 1)
const unsigned all_lanes = (1 << WIDTH) - 1;
template <int count> __host__ __device__ unsigned low_bits() { return LOW_BITS(count); }
__device__ unsigned lanes_below(int count = warpSize) { return (1u << count) - 1; }

__global__ void shift_everything_out(int negative) {
    const int width = warpSize;
    int rest = negative;
    rest >>= width;
    printf("full masks: %x %x %x %x %x %x\n", (1 << WIDTH) - 1, all_lanes, low_bits<32>(), low_bits<4>(),
           (1 << (width)) - 1, lanes_below());
    printf("to the right: %x %x %x\n", 0xffffffffu >> WIDTH, -8 >> WIDTH, rest);
}

__global__ void outlive_the_block(int n) {
    int *multiples;
    {
        int array[8];
        for (int i = 0; i < 8; i++) array[i] = i * n;
        multiples = array;
    }
    out[3] = multiples[n];
}

int main(int count, char **) {
    scan_twice<<<1, 64>>>(out), cudaDeviceSynchronize();
    printf("restrict: %d %d\n", out[63], out[127]);

    out[0] = 0;
    count_negative_fractions<<<1, 1024>>>(0.7f, out), count_negative_fractions<<<1, 1024>>>(0.7, out);
    fuse<<<1, 1>>>(4097, 4097.f * 4097.f), cudaDeviceSynchronize();
    printf("products: %d %g\n", out[0], reals[0]);

    hash_all<<<1, 4>>>(), cudaDeviceSynchronize();
    printf("hashes: %d %d\n", out[2], hash(2 * count));

    Sum sum = {1};
    sum += 2;
    add_without_return<<<1, 1>>>(2), cudaDeviceSynchronize();
    printf("no return: %d %d\n", out[0], sum.value);

    out[0] = out[1] = 0;
    cudaMemset(flags, 0xfe, sizeof flags), count_flags<<<1, 32>>>(), cudaDeviceSynchronize();
    printf("bools: %d %d %d\n", out[0], out[1], flags[count] ? 1 : 0);

    printf("narrow: %d %d %d\n", (unsigned char)half(256 * count), (signed char)half(200), short(half(-40000)));

    signed char small = half(300 * count);
    shift_by_the_warp<<<1, 1>>>(), outlive_the_block<<<1, 1>>>(3), cudaDeviceSynchronize();
    printf("shifts: %d %d %d\nleft over: %d %d\n", out[0], out[1], out[2], out[3], small);

    shift_everything_out<<<1, 1>>>(-count), cudaDeviceSynchronize();
    printf("on the host: %x %x %x\n", (1 << WIDTH) - 1, all_lanes, low_bits<32>());

    int least = INFINITY;
    printf("constants: %d %d %u\n", weight(count), least, unsigned(-1.0 * count));
}
