/* For half, bfloat16 and the eight-bit formats, the device's instructions and the host's integer
 * arithmetic give the same bits. */
#include <cuda_fp8.h>
#include <vector>

#include "expect.h"
#include "operands.h"

#define ROUNDED(X, name, operand)                                                                  \
    X(name##_rn(operand)) X(name##_rz(operand)) X(name##_ru(operand)) X(name##_rd(operand))
#define RELATION(X, name)                                                                          \
    X(__h##name(h, k))                                                                             \
    X(__h##name##u(h, k)) X(__h##name##2(u, v)) X(__hb##name##u2(u, v)) X(__h##name##2_mask(u, v))

// clang-format off
#define ANYWHERE(X, w, T) \
    ROUNDED(X, __float2##w, x) X(__double2##w(p)) X(__##w##2float(h)) \
    X(__##w##2int_rz(h)) X(__##w##2ushort_rz(h)) X(__##w##2ll_rz(h)) X(__##w##2ull_rz(h)) \
    X(__##w##2char_rz(h)) X(__int2##w##_rn(a)) X(__ull2##w##_rn(i)) X(T(i)) X(T(a)) X(T(p)) \
    X(__floats2##w##2_rn(x, y)) X(__##w##22float2(u)) X(__lows2##w##2(u, v)) X(__high2##w(u)) \
    X(__lowhigh2highlow(u)) X(__hadd_rn(h, k)) X(__hsub_rn(h, k)) X(__hmul_rn(h, k)) X(h / k) \
    X(__hadd_sat(h, k)) X(__hmul2_sat(u, v)) X(u - v) X(__h2div(u, v)) X(-h) X(__habs2(u)) \
    X(__hmax(h, k)) X(__hmin(h, k)) X(__hmax_nan(h, k)) X(__hmin2(u, v)) X(__hisinf(h)) \
    X(__hisnan2(u)) RELATION(X, eq) RELATION(X, ne) RELATION(X, lt) RELATION(X, ge) \
    X(h != k) X(h <= k) X(u != v) X(u > v) \
    X(__hfma(h, k, l)) X(__hfma2(u, v, u)) X(__hfma_sat(h, k, l)) X(__hfma_relu(h, k, l)) \
    X(__hcmadd(u, v, v)) ROUNDED(X, __##w##2uint, h) ROUNDED(X, __ll2##w, i)

#define EIGHT_BITS(X, format, name) \
    X(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, format)) \
    X(__nv_cvt_float_to_fp8(x, __NV_NOSAT, format)) X(__nv_fp8_##name(p).__x) \
    X(__nv_fp8_##name(h).__x) X(__nv_fp8_##name(int(a)).__x) \
    X(float(bits_as<__nv_fp8_##name>(a))) X(int(bits_as<__nv_fp8_##name>(a))) \
    X(__nv_fp8x4_##name(make_float4(x, y, z, 1)).__x) X(half2(bits_as<__nv_fp8x2_##name>(a)))

#define HALF(X) ANYWHERE(X, half, half) EIGHT_BITS(X, __NV_E4M3, e4m3) \
    EIGHT_BITS(X, __NV_E5M2, e5m2) X(__nv_fp8_e8m0(x).__x) X(float(bits_as<__nv_fp8_e8m0>(a)))
#define BRAIN(X) ANYWHERE(X, bfloat16, nv_bfloat16) X(half(h))
// clang-format on

#define SUITE(name, T, format, LIST)                                                               \
    __host__ __device__ void name(const Row &row, uint64_t *results) {                             \
        OPERANDS(row)                                                                              \
        T h = bits_as<T>(row.narrow[format][0]), k = bits_as<T>(row.narrow[format][1]);            \
        T l = bits_as<T>(row.narrow[format][2]);                                                   \
        T##2 u(h, l), v(k, h);                                                                     \
        LIST(EVALUATE)                                                                             \
    }                                                                                              \
    __global__ void name##_kernel(const Row *rows, uint64_t *results) {                            \
        int index = blockIdx.x * blockDim.x + threadIdx.x;                                         \
        name(rows[index], results + index);                                                        \
    }
SUITE(halves, half, 0, HALF)
SUITE(brains, nv_bfloat16, 1, BRAIN)

#define NAME(...) #__VA_ARGS__,

static void compare(void (*kernel)(const Row *, uint64_t *),
                    void (*on_host)(const Row &, uint64_t *),
                    const std::vector<const char *> &names) {
    Row *rows = random_rows();
    std::vector<uint64_t> hosted(names.size() * ROWS);
    uint64_t *results = managed<uint64_t>(hosted.size());
    kernel<<<ROWS / 128, 128>>>(rows, results);
    cudaDeviceSynchronize();
    for (int i = 0; i < ROWS; i++) on_host(rows[i], &hosted[i]);
    for (size_t i = 0; i < hosted.size(); i++)
        if (hosted[i] != results[i] && host_failures++ < 20)
            printf("%s differs in row %zu\n", names[i / ROWS], i % ROWS);
}

template <class T, class Pair> __global__ void device_alone(Pair *total) {
    int lane = threadIdx.x;
    T x = lane + 0.5f;
    EXPECT(hfloor(x) == T(lane) && hceil(x) == T(lane + 1) && hrint(x) == T(lane + lane % 2));
    EXPECT(hsqrt(T(lane % 8 * (lane % 8))) == T(lane % 8) &&
           hlog2(hexp2(T(lane % 8))) == T(lane % 8));
    EXPECT(__shfl_xor_sync(~0u, Pair(x, -x), 1) == Pair((lane ^ 1) + 0.5f, -(lane ^ 1) - 0.5f));
    EXPECT(__hmax(x, T(NAN)) == x && __hmin(x, T(3)) == T(min(lane + 0.5f, 3.f)));
    EXPECT(__hadd_sat(x, x) == T(1) && __hfma_relu(x, T(-1), T(0)) == T(0) && __hltu(x, T(NAN)));
    atomicAdd(total, Pair(1, 2));
    atomicAdd(&total[1].y, T(-1));
    __syncthreads();
    EXPECT(total[0] == Pair(32, 64) && total[1] == Pair(0, -32));
}

int main() {
    /* E8M0 rounds up, so it sees the bits of an integer that a float drops. */
    EXPECT(float(__nv_fp8_e8m0((1 << 24) + 1)) == 0x1p25f && float(__nv_fp8_e4m3(-3)) == -3);
    EXPECT(float(__nv_fp8_e8m0((1ull << 63) + 1)) == 0x1p64f);
    compare(halves_kernel, halves, {HALF(NAME)});
    compare(brains_kernel, brains, {BRAIN(NAME)});
    device_alone<half><<<1, 32>>>(managed<half2>(2));
    device_alone<nv_bfloat16><<<1, 32>>>(managed<nv_bfloat162>(2));
    return verdict();
}
