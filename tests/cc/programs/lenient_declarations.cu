// Declarations and casts that nvcc and GCC accept and clang, left to itself, does not.
#include <string>

#define LOW_BITS(pointer) ((unsigned)(pointer) & 15)

struct Counted {
    int value = 1;
};
struct OnTheHost {
    int value;
    OnTheHost() {}
};

template <class T> __device__ T bits(T) { return 0; }
template <> int bits(int x) { return __popc(x); }

__device__ int store(int *place, int value) {
    *place = value;
    if (value) return;
    return 1;
}

__device__ int choose(int which) {
    switch (which) {
    case 0:
        const int first = 10;
        int second = first + 1;
        return second;
    case 1: int third = 20; return third;
    default: return 30;
    }
}

__device__ constexpr int square(int x) { return x * x; }
constexpr int NINE = square(3);

__device__ void never_called(cudaError_t error) { printf("%s", cudaGetErrorString(error)); }

__global__ void compute(int *out) {
    __device__ __shared__ int both_spaces[4];
    extern __shared__ int sized[4];
    __shared__ Counted many[2], one;
    __shared__ OnTheHost unconstructed;
    both_spaces[0] = 1, sized[0] = 2, many[1].value = 3, one.value = 4, unconstructed.value = 5;
    syncthreads();
    out[0] = both_spaces[0] + sized[0] + many[1].value + one.value + unconstructed.value;
    out[1] = LOW_BITS(out + 1) + (reinterpret_cast<int>(out + 2) & 15);
    out[2] = choose(0) + choose(1) + choose(2);
    store(&out[3], bits(7) + mul24(2, 3) + saturate(int_as_float(0x40000000)));
    asm("{ .reg .pred %p; .reg .u32 %lane;\n"
        "mov.u32 %lane, %laneid; setp.eq.u32 %p, %lane, 0;\n"
        "selp.u32 %0, 8, 9, %p; }"
        : "=r"(out[4]));
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(out[4]) : "r"(NINE) "n"(true));
}

int main(int count, char **) {
    int *out, n = count + 2;
    cudaMallocManaged(&out, 5 * sizeof(int));
    compute<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    printf("%d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4]);

    for (int round = 0; round < 2; round++) {
        int zeroes[n] = {0}, some[n + 1] = {4, 5};
        float table[2][n] = {};
        std::string words[n] = {};
        printf("%d %d %d %g %zu\n", zeroes[2], some[1], some[3], table[1][2], words[1].size());
        zeroes[2] = some[3] = table[1][2] = 7;
    }
    return cudaFree(out);
}
