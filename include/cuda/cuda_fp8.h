/* Eight-bit floating-point formats. They are for storage, so they convert but have no arithmetic.
 * E4M3 has one NaN and no infinity, E5M2 is the upper byte of a half, and E8M0 is a power of two.
 */
#pragma once
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "device_types.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
__HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                       __nv_fp8_interpretation_t format) {
    typedef __heddle::Binary<4, 3> E4M3;
    typedef __heddle::Binary<5, 2> E5M2;
    if (x != x) return E4M3::nan;
    unsigned code =
        format == __NV_E4M3 ? E4M3::magnitude(x, true, false) : E5M2::magnitude(x, true, false);
    unsigned beyond = format == __NV_E4M3 ? +E4M3::nan : +E5M2::infinity;
    if (code >= beyond) code = beyond - (saturation == __NV_SATFINITE);
    return __nv_fp8_storage_t(E4M3::sign_of(x) | code);
}

__HEDDLE_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t code,
                                                 __nv_fp8_interpretation_t format) {
    typedef __heddle::Binary<4, 3> E4M3;
    if (format == __NV_E5M2) return __float2half(__heddle::Binary<5, 2>::decode(code));
    return (code & E4M3::nan) == E4M3::nan ? CUDART_NAN_FP16
                                           : __float2half(E4M3::decode_finite(code));
}

__HEDDLE_BOTH __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t codes,
                                                     __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(codes), format).x,
            __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t(codes >> 8), format).x};
}

#define __HEDDLE_TO_FP8(name, T, as_float)                                                         \
    __HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T x, __nv_saturation_t saturation,   \
                                                              __nv_fp8_interpretation_t format) {  \
        return __nv_cvt_float_to_fp8(as_float(x), saturation, format);                             \
    }
#define __HEDDLE_TO_FP8X2(name, T)                                                                 \
    __HEDDLE_BOTH __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(                                \
        T v, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {                     \
        return __nv_fp8x2_storage_t(__nv_cvt_##name##_to_fp8(v.x, saturation, format) |            \
                                    __nv_cvt_##name##_to_fp8(v.y, saturation, format) << 8);       \
    }
__HEDDLE_TO_FP8(double, double, __heddle::odd_float)
__HEDDLE_TO_FP8(halfraw, __half_raw, __half2float)
__HEDDLE_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __bfloat162float)
__HEDDLE_TO_FP8X2(float, float2)
__HEDDLE_TO_FP8X2(double, double2)
__HEDDLE_TO_FP8X2(halfraw, __half2)
__HEDDLE_TO_FP8X2(bfloat16raw, __nv_bfloat162)
#undef __HEDDLE_TO_FP8
#undef __HEDDLE_TO_FP8X2

/* The sign is dropped, and only rounding toward zero or upward exists. */
__HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x, __nv_saturation_t saturation,
                                                        cudaRoundMode rounding) {
    unsigned bits = __heddle::same_bits<unsigned>(x) & 0x7fffffff, code = bits >> 23;
    if (x != x) return 0xff;
    if (rounding == cudaRoundPosInf && bits > 0x400000 && (bits & 0x7fffff)) code++;
    return __nv_fp8_storage_t(code == 0xff && saturation == __NV_SATFINITE ? 0xfe : code);
}

#define __HEDDLE_TO_E8M0(name, T, as_float)                                                        \
    __HEDDLE_BOTH __nv_fp8_storage_t __nv_cvt_##name##_to_e8m0(T x, __nv_saturation_t saturation,  \
                                                               cudaRoundMode rounding) {           \
        return __nv_cvt_float_to_e8m0(as_float(x), saturation, rounding);                          \
    }
__HEDDLE_TO_E8M0(double, double, __heddle::odd_float)
__HEDDLE_TO_E8M0(bfloat16raw, __nv_bfloat16_raw, __bfloat162float)
#undef __HEDDLE_TO_E8M0

__HEDDLE_BOTH __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t code) {
    return {(unsigned short)(code == 0xff ? 0x7fff : code == 0 ? 0x40 : code << 7)};
}

namespace __heddle {
template <__nv_fp8_interpretation_t format> struct Fp8 {
    static __HEDDLE_BOTH unsigned char encode(float x) {
        return __nv_cvt_float_to_fp8(x, __NV_SATFINITE, format);
    }
    static __HEDDLE_BOTH float decode(unsigned char code) {
        return __half2float(__nv_cvt_fp8_to_halfraw(code, format));
    }
};
struct E8M0 {
    static __HEDDLE_BOTH unsigned char encode(float x) {
        return __nv_cvt_float_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
    }
    static __HEDDLE_BOTH float decode(unsigned char code) {
        return __bfloat162float(__nv_cvt_e8m0_to_bf16raw(code));
    }
};

/* Any number as a float that rounds to eight bits as the number itself would. */
template <class T> __HEDDLE_BOTH auto for_fp8(T x) -> decltype(float(x % 1)) {
    return x < 1 ? odd_float((long long)x) : odd_float((unsigned long long)x);
}
__HEDDLE_BOTH float for_fp8(float x) { return x; }
__HEDDLE_BOTH float for_fp8(double x) { return odd_float(x); }
__HEDDLE_BOTH float for_fp8(__half x) { return widen(x); }
__HEDDLE_BOTH float for_fp8(__nv_bfloat16 x) { return widen(x); }
} // namespace __heddle

#define __HEDDLE_FP8_TO(T, convert)                                                                \
    __HEDDLE_BOTH explicit operator T() const { return convert(float(*this)); }
#define __HEDDLE_FP8_TO_INTEGER(T)                                                                 \
    __HEDDLE_BOTH explicit operator T() const {                                                    \
        return __heddle::to_integer<T>(float(*this), __heddle::toward_zero);                       \
    }
#define __HEDDLE_FP8_TO_INTEGERS(T)                                                                \
    __HEDDLE_FP8_TO_INTEGER(signed T) __HEDDLE_FP8_TO_INTEGER(unsigned T)

#define __HEDDLE_FP8(name, Format)                                                                 \
    struct __nv_fp8_##name {                                                                       \
        __nv_fp8_storage_t __x;                                                                    \
        __nv_fp8_##name() = default;                                                               \
        template <class T, class = decltype(__heddle::for_fp8(T()))>                               \
        __HEDDLE_BOTH explicit __nv_fp8_##name(T x) : __x(Format::encode(__heddle::for_fp8(x))) {} \
        __HEDDLE_BOTH explicit operator float() const { return Format::decode(__x); }              \
        __HEDDLE_FP8_TO(double, )                                                                  \
        __HEDDLE_FP8_TO(bool, 0 !=)                                                                \
        __HEDDLE_FP8_TO(__half, __float2half)                                                      \
        __HEDDLE_FP8_TO(__nv_bfloat16, __float2bfloat16)                                           \
        __HEDDLE_FP8_TO_INTEGER(char)                                                              \
        __HEDDLE_FP8_TO_INTEGERS(char)                                                             \
        __HEDDLE_FP8_TO_INTEGERS(short)                                                            \
        __HEDDLE_FP8_TO_INTEGERS(int)                                                              \
        __HEDDLE_FP8_TO_INTEGERS(long)                                                             \
        __HEDDLE_FP8_TO_INTEGERS(long long)                                                        \
    };                                                                                             \
    struct __nv_fp8x2_##name {                                                                     \
        __nv_fp8x2_storage_t __x;                                                                  \
        __nv_fp8x2_##name() = default;                                                             \
        template <class T, class = decltype(T::y)>                                                 \
        __HEDDLE_BOTH explicit __nv_fp8x2_##name(T v)                                              \
            : __x(__nv_fp8_##name(v.x).__x | __nv_fp8_##name(v.y).__x << 8) {}                     \
        __HEDDLE_BOTH explicit operator float2() const {                                           \
            return {Format::decode(__x & 0xff), Format::decode(__x >> 8)};                         \
        }                                                                                          \
        __HEDDLE_BOTH explicit operator __half2() const {                                          \
            return __float22half2_rn(operator float2());                                           \
        }                                                                                          \
    };                                                                                             \
    struct __nv_fp8x4_##name {                                                                     \
        __nv_fp8x4_storage_t __x;                                                                  \
        __nv_fp8x4_##name() = default;                                                             \
        template <class T>                                                                         \
        __HEDDLE_BOTH explicit __nv_fp8x4_##name(T low, T high)                                    \
            : __x(__nv_fp8x2_##name(low).__x | unsigned(__nv_fp8x2_##name(high).__x) << 16) {}     \
        template <class T, class = decltype(T::w)>                                                 \
        __HEDDLE_BOTH explicit __nv_fp8x4_##name(T v)                                              \
            : __nv_fp8x4_##name(make_double2(v.x, v.y), make_double2(v.z, v.w)) {}                 \
        __HEDDLE_BOTH explicit operator float4() const {                                           \
            return {Format::decode(__x & 0xff), Format::decode(__x >> 8 & 0xff),                   \
                    Format::decode(__x >> 16 & 0xff), Format::decode(__x >> 24)};                  \
        }                                                                                          \
    };
__HEDDLE_FP8(e4m3, __heddle::Fp8<__NV_E4M3>)
__HEDDLE_FP8(e5m2, __heddle::Fp8<__NV_E5M2>)
__HEDDLE_FP8(e8m0, __heddle::E8M0)
#undef __HEDDLE_FP8
#undef __HEDDLE_FP8_TO
#undef __HEDDLE_FP8_TO_INTEGER
#undef __HEDDLE_FP8_TO_INTEGERS
#endif
