/* What a source file can use without including anything, and what it may define for itself. */
#include <algorithm>
#include <cuComplex.h>
#include <math_constants.h>

#include "expect.h"

template <class A, class B> constexpr bool same = std::is_same<A, B>::value;

static_assert(alignof(float4) == 16 && alignof(short2) == 4 && sizeof(uchar3) == 3, "");
static_assert(alignof(double4_32a) == 32 && dim3(2).z == 1, "");

__host__ __device__ void anywhere(float half, int three) {
    static_assert(same<decltype(min(half, half)), float> && same<decltype(max(half, 1.0)), double>,
                  "");
    static_assert(same<decltype(sin(half)), float> && same<decltype(sqrt(three)), double>, "");
    static_assert(same<decltype(rsqrt(half)), float> && same<decltype(min(three, 1u)), unsigned>,
                  "");
    EXPECT(min(half, 0.75f) == half && max(-three, 2u) == 0u - 3 && fabs(-half) == abs(-half));
    EXPECT(std::floor(half) == 0 && std::pow(three, 2) == 9 && std::abs(-long(three)) == 3);
    EXPECT(std::isnan(std::log(-half)) && isinf(1 / (half - half)) &&
           fabsf(rsqrtf(8 * half) - half) < 1e-6f);
    int exponent;
    EXPECT(std::frexp(half * 8, &exponent) == half && exponent == 3);
    EXPECT(sinpi(double(three)) == 0 && normcdf(half - half) == half);

    cuComplex z = make_cuComplex(three, 4), w = cuCdivf(cuCmulf(z, cuConjf(z)), z);
    EXPECT(cuCabsf(z) == 5 && fabsf(w.x - 3) < 1e-5f && fabsf(cuCimagf(w) + 4) < 1e-5f);
    cuDoubleComplex huge = make_cuDoubleComplex(1e300, 1e300);
    EXPECT(fabs(cuCreal(cuCdiv(huge, huge)) - 1) < 1e-15 && cuCfma(huge, {}, {half, 0}).x == half);
    EXPECT(CUDART_PI_F == float(M_PI) && CUDART_LN2 == M_LN2 && CUDART_SQRT_HALF == M_SQRT1_2);
}

__global__ void language(float half, int three) {
    anywhere(half, three);
    auto thread = threadIdx;
    uint3 block = blockIdx;
    dim3 size = blockDim;
    EXPECT(thread.y == threadIdx.y && block.x == blockIdx.x && size.y == 2 && warpSize == 32);
    {
        int gridDim = three; /* only a name */
        EXPECT(gridDim == 3);
    }
    char from[8] = "heddle", *to = new char[8];
    memset(to, 0, 8);
    memcpy(to, from, three);
    EXPECT(to[2] == 'd' && to[3] == 0);
    delete[] to;
    long long start = clock64();
    __nanosleep(1000);
    EXPECT(clock64() > start);
}

template <class T> __device__ void hinted(T *memory, T value) {
    __stwb(memory, value);
    __stcg(memory + 1, __ldca(memory));
    __stcs(memory + 2, __ldcg(memory + 1));
    __stwt(memory + 3, __ldcs(memory + 2));
    T results[] = {__ldlu(memory + 3), __ldcv(memory + 3)}, untouched = __ldg(memory + 4);
    for (size_t i = 0; i < sizeof(T); i++) {
        EXPECT(((char *)results)[i] == ((char *)&value)[i] && ((char *)&untouched)[i] == 0);
        EXPECT(((char *)(results + 1))[i] == ((char *)&value)[i]);
    }
}

/* Names that CUDA once had, and programs now use. */
struct texture {};
[[maybe_unused]] static texture surface;

struct Counter {
    int count = 7;
};

template <class T> __global__ void shared_objects() {
    static __shared__ T first, several[2][16];
    __shared__ alignas(64) char aligned[3];
    int rank = threadIdx.x;
    [=] { several[rank / 16][rank % 16].count = rank; }();
    if (rank == 0) first.count = 1;
    __syncthreads();
    EXPECT(several[1][15].count + first.count == 32 && sizeof several == 32 * sizeof(int));
    EXPECT(__isShared(&first) && size_t(aligned) % 64 == 0);
}

__global__ void memory(float4 *zeros) {
    hinted((signed char *)zeros, (signed char)-3);
    hinted((short *)(zeros + 8), (short)-300);
    hinted((float *)(zeros + 16), 1.5f);
    hinted((double *)(zeros + 24), 0.1);
    hinted((uchar4 *)(zeros + 32), make_uchar4(1, 2, 3, 4));
    hinted(zeros + 40, make_float4(1, 2, 3, 4));
    __shared__ int shared[2];
    EXPECT(__isShared(shared) && !__isShared(zeros) && __isGlobal(zeros));
    EXPECT(__cvta_shared_to_generic(__cvta_generic_to_shared(shared) + 4) == shared + 1);
}

#define SCOPED_ATOMICS(scope)                                                                      \
    template <class T> __device__ void atomics##scope(T *p) {                                      \
        *p = 5;                                                                                    \
        EXPECT(atomicAdd##scope(p, T(3)) == 5 && atomicExch##scope(p, T(12)) == 8);                \
        EXPECT(atomicAnd##scope(p, T(6)) == 12 && atomicOr##scope(p, T(3)) == 4);                  \
        EXPECT(atomicXor##scope(p, T(1)) == 7 && atomicCAS##scope(p, T(0), T(1)) == 6);            \
        EXPECT(atomicCAS##scope(p, T(6), T(9)) == 6 && atomicMin##scope(p, T(-1)) == 9);           \
        EXPECT(atomicMax##scope(p, T(2)) == min(T(-1), T(9)));                                     \
        EXPECT(*p == max(min(T(-1), T(9)), T(2)));                                                 \
    }                                                                                              \
    __global__ void all_atomics##scope(void *p) {                                                  \
        atomics##scope((int *)p);                                                                  \
        atomics##scope((unsigned long long *)p);                                                   \
        unsigned *word = (unsigned *)p;                                                            \
        atomics##scope(word);                                                                      \
        EXPECT(atomicInc##scope(word, 9) == 9 && atomicDec##scope(word, 4) == 0);                  \
        EXPECT(atomicSub##scope(word, 4u) == 4 && atomicAdd##scope((float *)p, 0.5f) == 0);        \
        EXPECT(atomicExch##scope((float *)p, 0.f) == 0.5f);                                        \
        EXPECT(atomicAdd##scope((double *)p, 0.25) == 0 && *(double *)p == 0.25);                  \
    }
SCOPED_ATOMICS()
SCOPED_ATOMICS(_block)
SCOPED_ATOMICS(_system)

__global__ void ordered_atomics(long *word) {
    __nv_atomic_store_n(word, 5, __NV_ATOMIC_RELEASE);
    EXPECT(__nv_atomic_fetch_max(word, -1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_BLOCK) == 5);
    __nv_atomic_sub((unsigned long long *)word, 2, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    long expected = 4;
    for (bool swapped : {false, true})
        EXPECT(swapped == __nv_atomic_compare_exchange_n(word, &expected, 9, false,
                                                         __NV_ATOMIC_SEQ_CST, __NV_ATOMIC_RELAXED));
    EXPECT(expected == 3 && __nv_atomic_load_n(word, __NV_ATOMIC_ACQUIRE) == 9);

    float2 *pair = (float2 *)word, first = {1, 2}, second = {3, 4}, old, last;
    __nv_atomic_store(pair, &first, __NV_ATOMIC_RELEASE);
    __nv_atomic_exchange(pair, &second, &old, __NV_ATOMIC_ACQ_REL);
    EXPECT(old.x == 1 && old.y == 2);
    for (bool swapped : {false, true})
        EXPECT(swapped == __nv_atomic_compare_exchange(pair, &old, &first, false,
                                                       __NV_ATOMIC_SEQ_CST, __NV_ATOMIC_RELAXED));
    __nv_atomic_load(pair, &last, __NV_ATOMIC_ACQUIRE);
    EXPECT(old.y == 4 && last.y == 2);
}

__global__ void warp() {
    int lane = threadIdx.x, all_equal;
    EXPECT(__shfl_sync(~0u, 1ll << 40 | lane, 3, 8) == (1ll << 40 | (lane & 24) | 3));
    EXPECT(__shfl_up_sync(~0u, 0.5 * lane, 2, 16) == 0.5 * (lane % 16 < 2 ? lane : lane - 2));
    EXPECT(__match_any_sync(~0u, lane / 8 * 1.0) == 0xffu << (lane & 24));
    EXPECT(__match_all_sync(~0u, 7, &all_equal) == ~0u && all_equal);
    EXPECT(__syncthreads_count(lane < 5) == 5);
    if (lane % 2) {
        EXPECT(__reduce_add_sync(0xaaaaaaaa, lane) == 256);
        EXPECT(__reduce_min_sync(0xaaaaaaaa, 4 - lane) == -27);
        EXPECT(__reduce_max_sync(0xaaaaaaaa, 4u - lane) == ~0u);
        EXPECT(__reduce_or_sync(0xaaaaaaaa, 1u << lane) == 0xaaaaaaaa);
    }
}

#ifdef __HEDDLE__
/* Older programs bring their own versions of what CUDA gained later, and use what it dropped. */
__device__ double __shfl_down(double, unsigned, int = 32) { return -1; }
__host__ __device__ long max(long, long) { return -2; }

__global__ void old_forms() {
    int lane = threadIdx.x, next = __shfl_down(lane, 1), third = __shfl(lane, 3);
    unsigned odd = __ballot(lane % 2);
    int any = __any(lane == 7), all = __all(lane < 31);
    EXPECT(next == min(lane + 1, 31) && third == 3 && odd == 0xaaaaaaaa && any && !all);
    EXPECT(__shfl_down(0.5, 1) == -1 && max(1l, 2l) == -2);
    using namespace std;
    EXPECT(min(lane, 40) == lane && min<long>(lane, 40) == lane);
}
#endif

int main() {
    anywhere(0.5f, 3);
    language<<<2, dim3(2, 2)>>>(0.5f, 3);
    memory<<<1, 1>>>(managed<float4>(48));
    all_atomics<<<1, 1>>>(managed<double>(1));
    all_atomics_block<<<1, 1>>>(managed<double>(1));
    all_atomics_system<<<1, 1>>>(managed<double>(1));
    ordered_atomics<<<1, 1>>>(managed<long>(1));
    shared_objects<Counter><<<2, 32>>>();
    warp<<<1, 32>>>();
#ifdef __HEDDLE__
    old_forms<<<1, 32>>>();
#endif
    return verdict();
}
