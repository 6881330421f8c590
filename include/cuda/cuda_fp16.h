/* IEEE half precision: __half and __half2, on the device and the host. */
#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "vector_types.h"

typedef struct __align__(2) __half_raw {
    unsigned short x;
} __half_raw;

typedef struct __align__(4) __half2_raw {
    unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#include "crt/flushing.h"
#include "crt/narrow_rounding.h"

#define __ONE __half
#define __TWO __half2
#define __ONE_RAW __half_raw
#define __TWO_RAW __half2_raw
#define __NAME(before, after) before##half##after
#define __FORMAT __heddle::Binary<5, 10>
#define __PTX "f16"
#define __HAS_CONVERSION (__CUDA_ARCH__ >= 530)
#define __HAS_ARITHMETIC (__CUDA_ARCH__ >= 530)
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __WANTS_CONVERSIONS 1
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __WANTS_OPERATORS 1
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __WANTS_PAIR_OPERATORS 1
#endif
#include "crt/narrow_float.h"

__HEDDLE_BOTH float __heddle::widen(__half x) {
#ifdef __CUDA_ARCH__
    if (__HEDDLE_FLUSHES) {
        /* Or LLVM would compare the halves themselves, and flush what is normal as a float. */
        float wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.__x));
        return wide;
    }
    return __builtin_bit_cast(_Float16, x.__x);
#else
    return Binary<5, 10>::decode(x.__x);
#endif
}

__HEDDLE_BOTH __half2 __half2half2(__half x) { return {x, x}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif
