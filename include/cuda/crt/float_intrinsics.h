/* Floating-point intrinsics: fast approximations, explicit rounding, conversions and bit casts. */
#pragma once

#include "../host_defines.h"
#include "flushing.h"

__HEDDLE_DEVICE float __heddle_ex2(float x) { return __HEDDLE_INSTRUCTION_f(ex2_approx, x); }
static __HEDDLE_DEVICE float __expf(float x) { return __heddle_ex2(x * 1.44269504f); }
static __HEDDLE_DEVICE float __exp10f(float x) { return __heddle_ex2(x * 3.32192809f); }
static __HEDDLE_DEVICE float __log2f(float x) { return __HEDDLE_INSTRUCTION_f(lg2_approx, x); }
static __HEDDLE_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
static __HEDDLE_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
static __HEDDLE_DEVICE float __powf(float x, float y) { return __heddle_ex2(y * __log2f(x)); }
static __HEDDLE_DEVICE float __sinf(float x) { return __HEDDLE_INSTRUCTION_f(sin_approx, x); }
static __HEDDLE_DEVICE float __cosf(float x) { return __HEDDLE_INSTRUCTION_f(cos_approx, x); }
static __HEDDLE_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}
__HEDDLE_DEVICE float __fdividef(float x, float y) {
    return __HEDDLE_INSTRUCTION_f(div_approx, x, y);
}
static __HEDDLE_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
static __HEDDLE_DEVICE float __tanhf(float x) {
    asm("tanh.approx.f32 %0, %0;" : "+f"(x));
    return x;
}
__HEDDLE_DEVICE float __saturatef(float x) { return __HEDDLE_INSTRUCTION_f(saturate, x); }
__HEDDLE_FALLBACK __HEDDLE_DEVICE float saturate(float x) { return __saturatef(x); }
__HEDDLE_FALLBACK __HEDDLE_DEVICE float fdividef(float x, float y) { return x / y; }
__HEDDLE_FALLBACK __HEDDLE_DEVICE double fdivide(double x, double y) { return x / y; }

/* No float has a reciprocal root so near a tie that rounding the double's again goes wrong. */
__HEDDLE_DEVICE float __frsqrt_rn(float x) { return (float)(1.0 / __nvvm_sqrt_rn_d(x)); }

#define __HEDDLE_ARITHMETIC(suffix, mode, T, t, fma)                                               \
    __HEDDLE_DEVICE T __##t##add_##suffix(T x, T y) {                                              \
        return __HEDDLE_INSTRUCTION_##t(add_##mode, x, y);                                         \
    }                                                                                              \
    __HEDDLE_DEVICE T __##t##sub_##suffix(T x, T y) {                                              \
        return __HEDDLE_INSTRUCTION_##t(add_##mode, x, -y);                                        \
    }                                                                                              \
    __HEDDLE_DEVICE T __##t##mul_##suffix(T x, T y) {                                              \
        return __HEDDLE_INSTRUCTION_##t(mul_##mode, x, y);                                         \
    }                                                                                              \
    __HEDDLE_DEVICE T __##t##div_##suffix(T x, T y) {                                              \
        return __HEDDLE_INSTRUCTION_##t(div_##mode, x, y);                                         \
    }                                                                                              \
    __HEDDLE_DEVICE T __##t##rcp_##suffix(T x) { return __HEDDLE_INSTRUCTION_##t(rcp_##mode, x); } \
    __HEDDLE_DEVICE T __##t##sqrt_##suffix(T x) {                                                  \
        return __HEDDLE_INSTRUCTION_##t(sqrt_##mode, x);                                           \
    }                                                                                              \
    __HEDDLE_DEVICE T fma(T x, T y, T z) { return __HEDDLE_INSTRUCTION_##t(fma_##mode, x, y, z); }

/* PTX text, because LLVM turns some of its own conversions into casts, which do not saturate. */
#define __HEDDLE_CONVERT(name, instruction, To, to, From, from)                                    \
    __HEDDLE_DEVICE To name(From x) {                                                              \
        To result;                                                                                 \
        if ((__is_same(To, float) || __is_same(From, float)) && __HEDDLE_FLUSHES)                  \
            asm("cvt.ftz." instruction " %0, %1;" : "=" to(result) : from(x));                     \
        else                                                                                       \
            asm("cvt." instruction " %0, %1;" : "=" to(result) : from(x));                         \
        return result;                                                                             \
    }
#define __HEDDLE_TO_INTEGERS(suffix, mode, T, type, from)                                          \
    __HEDDLE_CONVERT(__##T##2int_##suffix, #mode "i.s32." type, int, "r", T, from)                 \
    __HEDDLE_CONVERT(__##T##2uint_##suffix, #mode "i.u32." type, unsigned, "r", T, from)           \
    __HEDDLE_CONVERT(__##T##2ll_##suffix, #mode "i.s64." type, long long, "l", T, from)            \
    __HEDDLE_CONVERT(__##T##2ull_##suffix, #mode "i.u64." type, unsigned long long, "l", T, from)  \
    __HEDDLE_CONVERT(__ll2##T##_##suffix, #mode "." type ".s64", T, from, long long, "l")          \
    __HEDDLE_CONVERT(__ull2##T##_##suffix, #mode "." type ".u64", T, from, unsigned long long, "l")

/* CUDA says up and down where PTX says plus and minus. */
#define __HEDDLE_ROUNDING(suffix, mode)                                                            \
    __HEDDLE_ARITHMETIC(suffix, mode, float, f, __fmaf_##suffix)                                   \
    __HEDDLE_ARITHMETIC(suffix, mode, double, d, __fma_##suffix)                                   \
    __HEDDLE_DEVICE float __fmaf_ieee_##suffix(float x, float y, float z) {                        \
        return __nvvm_fma_##mode##_f(x, y, z);                                                     \
    }                                                                                              \
    __HEDDLE_TO_INTEGERS(suffix, mode, float, "f32", "f")                                          \
    __HEDDLE_TO_INTEGERS(suffix, mode, double, "f64", "d")                                         \
    __HEDDLE_CONVERT(__int2float_##suffix, #mode ".f32.s32", float, "f", int, "r")                 \
    __HEDDLE_CONVERT(__uint2float_##suffix, #mode ".f32.u32", float, "f", unsigned, "r")           \
    __HEDDLE_CONVERT(__double2float_##suffix, #mode ".f32.f64", float, "f", double, "d")

__HEDDLE_ROUNDING(rn, rn)
__HEDDLE_ROUNDING(rz, rz)
__HEDDLE_ROUNDING(ru, rp)
__HEDDLE_ROUNDING(rd, rm)

#undef __HEDDLE_ARITHMETIC
#undef __HEDDLE_CONVERT
#undef __HEDDLE_TO_INTEGERS
#undef __HEDDLE_ROUNDING

__HEDDLE_DEVICE double __int2double_rn(int x) { return x; }
__HEDDLE_DEVICE double __uint2double_rn(unsigned x) { return x; }

#define __HEDDLE_BIT_CAST(name, To, From)                                                          \
    __HEDDLE_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__HEDDLE_BIT_CAST(__float_as_int, int, float)
__HEDDLE_BIT_CAST(__float_as_uint, unsigned, float)
__HEDDLE_BIT_CAST(__int_as_float, float, int)
__HEDDLE_BIT_CAST(__uint_as_float, float, unsigned)
__HEDDLE_BIT_CAST(__double_as_longlong, long long, double)
__HEDDLE_BIT_CAST(__longlong_as_double, double, long long)
#undef __HEDDLE_BIT_CAST

__HEDDLE_DEVICE int __double2loint(double x) { return (int)__double_as_longlong(x); }
__HEDDLE_DEVICE int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
__HEDDLE_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}
