/* What the math library is built from: the two formats, single instructions, and pairs of
 * numbers that together carry twice the precision.
 *
 * The library is inlined into kernels, where any multiplication may fuse with a following
 * addition, across the call too. Where the rounding matters, sum() and product() forbid that. */
#pragma once

#include "crt/flushing.h"
#include "host_defines.h"

#define MATH static __device__ __forceinline__

namespace math {

using uint32_t = __UINT32_TYPE__;
using uint64_t = __UINT64_TYPE__;
using int64_t = __INT64_TYPE__;

template <class T> struct Format;
template <> struct Format<float> {
    using Bits = __INT32_TYPE__;
    static constexpr int fraction_bits = 23, bias = 127;
    static constexpr float smallest_normal = __FLT_MIN__;
};
template <> struct Format<double> {
    using Bits = int64_t;
    static constexpr int fraction_bits = 52, bias = 1023;
    static constexpr double smallest_normal = __DBL_MIN__;
};

template <class T> using Bits = typename Format<T>::Bits;
template <class T> constexpr int fraction_bits = Format<T>::fraction_bits;
template <class T> constexpr T infinity = __builtin_inf();
template <class T> constexpr T not_a_number = __builtin_nan("");

/* A number that differs between the formats. */
template <class T> MATH constexpr T by_format(double for_float, double for_double) {
    return T(sizeof(T) == sizeof(float) ? for_float : for_double);
}

template <class T> MATH Bits<T> bits_of(T x) { return __builtin_bit_cast(Bits<T>, x); }
template <class T> MATH T from_bits(Bits<T> bits) { return __builtin_bit_cast(T, bits); }
template <class T> MATH bool sign_bit(T x) { return bits_of(x) < 0; }

#define INSTRUCTIONS(T, f, t)                                                                      \
    MATH T sum(T x, T y) { return __HEDDLE_INSTRUCTION_##t(add_rn, x, y); }                        \
    MATH T product(T x, T y) { return __HEDDLE_INSTRUCTION_##t(mul_rn, x, y); }                    \
    MATH T quotient(T x, T y) { return __HEDDLE_INSTRUCTION_##t(div_rn, x, y); }                   \
    MATH long long llrint(T x) { return __nvvm_##t##2ll_rn(x); }                                   \
    MATH T fma(T x, T y, T z) { return __builtin_fma##f(x, y, z); }                                \
    MATH T copysign(T x, T y) { return __builtin_copysign##f(x, y); }                              \
    MATH T fmin(T x, T y) { return __builtin_fmin##f(x, y); }                                      \
    MATH T fmax(T x, T y) { return __builtin_fmax##f(x, y); }                                      \
    MATH T fabs(T x) { return __builtin_fabs##f(x); }                                              \
    MATH T sqrt(T x) { return __builtin_sqrt##f(x); }                                              \
    MATH T rint(T x) { return __builtin_rint##f(x); }                                              \
    MATH T floor(T x) { return __builtin_floor##f(x); }                                            \
    MATH T ceil(T x) { return __builtin_ceil##f(x); }                                              \
    MATH T trunc(T x) { return __builtin_trunc##f(x); }
INSTRUCTIONS(float, f, f)
INSTRUCTIONS(double, , d)
#undef INSTRUCTIONS

/* Unlike fmin and fmax, these keep a NaN in x. */
template <class T> MATH T at_most(T x, T limit) { return x > limit ? limit : x; }
template <class T> MATH T at_least(T x, T limit) { return x < limit ? limit : x; }
template <class T> MATH T clamp(T x, T low, T high) { return at_most(at_least(x, low), high); }

template <class T> MATH bool is_finite(T x) { return fabs(x) < infinity<T>; }

/* Coefficients are listed from the constant term up. */
template <class T> MATH T horner(T, T only) { return only; }
template <class T, class... Rest> MATH T horner(T x, T first, Rest... rest) {
    return fma(horner(x, rest...), x, first);
}

/* 2^n, for n in the normal range. */
template <class T> MATH T power_of_two(int n) {
    return from_bits<T>(Bits<T>(uint64_t(n + Format<T>::bias) << fraction_bits<T>));
}

/* x 2^n, rounded once, for x near 1 and n within twice the normal range. */
template <class T> MATH T scale(T x, int n) {
    return x * power_of_two<T>(n >> 1) * power_of_two<T>(n - (n >> 1));
}

template <class T> struct Scaled {
    T value;
    int exponent;
};

/* Splits a positive finite x so that its value is in [low, 2 low), for low near 1. */
template <class T> MATH Scaled<T> decompose(T x, T low = 1) {
    constexpr int boost = fraction_bits<T> + 1;
    bool subnormal = x < Format<T>::smallest_normal;
    Bits<T> bits = bits_of(subnormal ? x * power_of_two<T>(boost) : x);
    auto above = Bits<T>(uint64_t(bits) - bits_of(low));
    Bits<T> fraction = above & ((Bits<T>(1) << fraction_bits<T>)-1);
    return {from_bits<T>(fraction + bits_of(low)),
            int(above >> fraction_bits<T>) - (subnormal ? boost : 0)};
}

template <class T> struct Integer {
    T value;
    int as_int;
};

/* The integer nearest to x y, which must be below 2^22 (float) or 2^31 (double). Adding a number
 * whose last place is 1 rounds, and leaves the integer in the low bits. */
template <class T> MATH Integer<T> nearest_integer(T x, T y) {
    constexpr T shifter = by_format<T>(0x1.8p23, 0x1.8p52);
    T shifted = fma(x, y, shifter);
    return {shifted - shifter, int(uint32_t(bits_of(shifted)) - uint32_t(bits_of(shifter)))};
}

/* The unevaluated sum hi + lo. */
template <class T> struct Pair {
    T hi, lo;
};

template <class T> MATH T rounded(Pair<T> x) { return sum(x.hi, x.lo); }

/* Exact if |large| >= |small|, or large is 0. */
template <class T> MATH Pair<T> ordered_sum(T large, T small) {
    T hi = sum(large, small);
    return {hi, sum(sum(large, -hi), small)};
}

template <class T> MATH Pair<T> exact_sum(T x, T y) {
    T hi = sum(x, y), y_part = sum(hi, -x);
    return {hi, sum(x, y_part - hi) + sum(y, -y_part)};
}

template <class T> MATH Pair<T> exact_product(T x, T y) {
    T hi = product(x, y);
    return {hi, fma(x, y, -hi)};
}

template <class T> MATH Pair<T> operator-(Pair<T> x) { return {-x.hi, -x.lo}; }

template <class T> MATH Pair<T> operator+(Pair<T> x, Pair<T> y) {
    Pair<T> high = exact_sum(x.hi, y.hi);
    return ordered_sum(high.hi, high.lo + (x.lo + y.lo));
}

template <class T> MATH Pair<T> operator*(Pair<T> x, T y) {
    Pair<T> high = exact_product(x.hi, y);
    return {high.hi, fma(x.lo, y, high.lo)};
}

template <class T> MATH Pair<T> operator*(Pair<T> x, Pair<T> y) {
    Pair<T> most = x * y.hi;
    return {most.hi, fma(x.hi, y.lo, most.lo)};
}

template <class T> MATH Pair<T> operator/(Pair<T> x, Pair<T> y) {
    T reciprocal = 1 / y.hi, hi = product(x.hi, reciprocal);
    return {hi, product(fma(-hi, y.lo, fma(-hi, y.hi, x.hi) + x.lo), reciprocal)};
}

/* A constant to three times T's precision, given as three doubles. */
template <class T> struct Constant {
    T hi, lo, rest;
    constexpr Constant(double a, double b, double c)
        : hi(T(a)), lo(T(a - hi + b)), rest(T(a - hi - lo + b + c)) {}
    constexpr Pair<T> pair() const { return {hi, lo}; }
};

} // namespace math
