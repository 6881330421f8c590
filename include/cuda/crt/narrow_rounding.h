/* Rounding to and from the floating-point formats narrower than float, in integer arithmetic: for
 * the host, and for devices that lack an instruction. */
#pragma once

#include <math.h>

#include "../vector_functions.h"

namespace __heddle {

enum Rounding { nearest, toward_zero, upward, downward };

template <class To, class From> __HEDDLE_BOTH To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From), "sizes differ");
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

/* Rounding "to odd" marks an inexact result in its last bit, so that rounding it again to a
 * narrower format gives what one rounding would. `error` has the sign of exact - rounded. */
template <class Bits, class Float> __HEDDLE_BOTH Float made_odd(Float rounded, double error) {
    if (!(error < 0 || error > 0)) return rounded;
    bool went_outward = (error < 0) != (same_bits<Bits>(rounded) < 0);
    return same_bits<Float>(Bits((same_bits<Bits>(rounded) - went_outward) | 1));
}
__HEDDLE_BOTH float odd_float(double x) { return made_odd<int>((float)x, x - (float)x); }
__HEDDLE_BOTH float odd_float(unsigned long long x) {
    return odd_float(double(x >> 53 && x % 2048 ? (x | 2048) >> 11 << 11 : x));
}
__HEDDLE_BOTH float odd_float(long long x) {
    return x < 0 ? -odd_float(0ull - x) : odd_float(0ull + x);
}

/* a b + c, for operands whose product a double holds exactly. */
__HEDDLE_BOTH float odd_fma(float a, float b, float c) {
    double product = (double)a * b, total = product + c, from_c = total - product;
    return odd_float(made_odd<long long>(total, (product - (total - from_c)) + (c - from_c)));
}

/* A binary format with a sign, subnormal numbers, and the largest exponent kept for NaN. */
template <int exponent_bits, int fraction_bits> struct Binary {
    enum : unsigned {
        sign = 1u << (exponent_bits + fraction_bits),
        infinity = sign - (1u << fraction_bits),
        nan = sign - 1,
        rebias = 128 - (1u << (exponent_bits - 1)),
        dropped = 23 - fraction_bits,
    };

    /* The code of |x|, as if the exponent had no upper limit. */
    static __HEDDLE_BOTH unsigned magnitude(float x, bool to_nearest, bool outward) {
        unsigned bits = same_bits<unsigned>(x) & 0x7fffffff, exponent = bits >> 23, shift = dropped;
        if (rebias == 0 || exponent > rebias) {
            bits -= rebias << 23;
        } else {
            bits = (bits & 0x7fffff) | (exponent ? 0x800000 : 0);
            shift += rebias + 1 - exponent;
            if (shift > 31) shift = 31;
        }
        unsigned below = (1u << shift) - 1;
        return (bits + (to_nearest ? below / 2 + (bits >> shift & 1)
                        : outward  ? below
                                   : 0)) >>
               shift;
    }

    static __HEDDLE_BOTH unsigned sign_of(float x) { return same_bits<int>(x) < 0 ? +sign : 0; }

    static __HEDDLE_BOTH unsigned encode(float x, Rounding mode) {
        if (x != x) return nan;
        bool outward = mode == (sign_of(x) ? downward : upward);
        bool may_overflow = mode == nearest || outward || __builtin_isinf(x);
        unsigned code = magnitude(x, mode == nearest, outward), most = infinity - !may_overflow;
        return sign_of(x) | (code < most ? code : most);
    }

    /* Takes the largest exponent for an ordinary one. */
    static __HEDDLE_BOTH float decode_finite(unsigned code) {
        float value = same_bits<float>(((code & nan) << dropped) + (rebias << 23));
        if (rebias != 0 && (code & infinity) == 0)
            value = 2 * value - same_bits<float>((rebias + 1u) << 23);
        return code & sign ? -value : value;
    }

    static __HEDDLE_BOTH float decode(unsigned code) {
        if ((code & infinity) != infinity) return decode_finite(code);
        if ((code & nan) > infinity) return same_bits<float>(0x7fffffff);
        return code & sign ? -__builtin_inff() : __builtin_inff();
    }
};

/* As PTX converts: out of range saturates, and NaN gives 0, or the top bit of a 64-bit type. */
template <class Integer> __HEDDLE_BOTH Integer to_integer(float x, Rounding mode) {
    const Integer top = Integer(1ull << (8 * sizeof(Integer) - 1));
    const Integer least = top < 1 ? top : 0, most = Integer(~least);
    if (x != x) return sizeof(Integer) == 8 ? top : 0;
    x = mode == nearest ? rintf(x) : mode == upward ? ceilf(x) : mode == downward ? floorf(x) : x;
    return x <= (float)least ? least : x >= (float)most ? most : Integer(x);
}

template <class Integer> struct ShortInteger {};
#define __HEDDLE_SHORT(T)                                                                          \
    template <> struct ShortInteger<T> {                                                           \
        typedef T type;                                                                            \
    };
__HEDDLE_SHORT(char)
__HEDDLE_SHORT(signed char)
__HEDDLE_SHORT(unsigned char)
__HEDDLE_SHORT(short)
__HEDDLE_SHORT(unsigned short)
#undef __HEDDLE_SHORT

} // namespace __heddle
