/* Under --use_fast_math the common functions are their intrinsics, which stay within CUDA's
 * documented bounds, and subnormal numbers are zero. */
#include <cuda_fp16.h>

#include "expect.h"

__global__ void approximations(float subnormal) {
    float x = (threadIdx.x + 1) * 0.0245f, sine, cosine;
    double exact = x;
    sincosf(x, &sine, &cosine);
    EXPECT(sinf(x) == __sinf(x) && sine == __sinf(x) && cosine == __cosf(x));
    EXPECT(std::exp(x) == __expf(x) && logf(x) == __logf(x) && powf(x, 1.5f) == __powf(x, 1.5f));
    EXPECT(fabs(sine - sin(exact)) < 0x1p-21 && fabs(cosine - cos(exact)) < 0x1p-21);
    EXPECT(fabs(__expf(x) / exp(exact) - 1) < 6 * 0x1p-23);
    EXPECT(fabs(__exp10f(x) / exp10(exact) - 1) < 12 * 0x1p-23);
    EXPECT(fabs(__logf(x) - log(exact)) < 0x1p-20 && fabs(__log10f(x) - log10(exact)) < 0x1p-21);
    EXPECT(fabs(__fdividef(3, x) * exact / 3 - 1) < 0x1p-22 &&
           fabs(sqrtf(x) / sqrt(exact) - 1) < 0x1p-22);
    EXPECT(fabs(erff(x) - erf(exact)) < 0x1p-22 && fabs(atanf(x) - atan(exact)) < 0x1p-21);
    EXPECT(__float_as_int(subnormal * x) == 0);
}

/* With only floats, this one runs in the processor's flushing mode. */
__global__ void intrinsics(float subnormal, float least_normal) {
    EXPECT(__float_as_int(__fadd_rn(subnormal, subnormal)) == 0);
    EXPECT(__float_as_int(__fmul_rn(least_normal, 0.5f)) == 0);
    EXPECT(__float_as_int(__fdividef(least_normal, 2)) == 0);
    EXPECT(__float_as_int(__expf(-90 + subnormal)) == 0 && isinf(rsqrtf(subnormal)));
    EXPECT(__float_as_int(fmaxf(subnormal, -1)) == 0 && __float2int_ru(subnormal) == 0);
}

__global__ void doubles_keep_theirs(float subnormal, double tiny) {
    EXPECT(__float_as_int(subnormal * 3) == 0 && tiny * 3 > 0);
    EXPECT(__float_as_int(__fmaf_ieee_rn(subnormal, 1, 0)) != 0);
}

__global__ void halves_keep_theirs(half tiny) {
    EXPECT(tiny > half(0) && __half2float(tiny) > 0 && __half_as_short(__hmax(tiny, half(0))) != 0);
    EXPECT(__half_as_ushort(hcos(tiny + half(65504))) == 0xb30f);
}

int main() {
    halves_keep_theirs<<<1, 32>>>(3e-5f);
    approximations<<<1, 128>>>(1e-39f);
    intrinsics<<<1, 32>>>(1e-39f, 0x1p-126f);
    doubles_keep_theirs<<<1, 32>>>(1e-39f, 1e-310);
    return verdict();
}
