/* The type, pair type and functions of a 16-bit floating-point format. cuda_fp16.h and cuda_bf16.h
 * each include this once, after defining:
 *
 *   __ONE, __TWO, __ONE_RAW, __TWO_RAW   the four types
 *   __NAME(before, after)                a name with the format's word in the middle
 *   __FORMAT                             its __heddle::Binary
 *   __PTX                                its PTX type
 *   __HAS_CONVERSION, __HAS_ARITHMETIC   whether PTX has cvt and fma, and add, sub and mul
 *   __WANTS_CONVERSIONS, __WANTS_OPERATORS, __WANTS_PAIR_OPERATORS
 *
 * What has no instruction goes through float, which has over twice the precision, so that rounding
 * twice gives the same result as rounding once. */

struct __ONE;
namespace __heddle {
__HEDDLE_BOTH float widen(__ONE x);
__HEDDLE_BOTH __ONE __NAME(to_, )(float x, Rounding mode = nearest);
} // namespace __heddle
#define __NARROW __heddle::__NAME(to_, )
#define __WIDEN __heddle::widen

#define __INTEGER_TYPES(X)                                                                         \
    X(short, short, long long)                                                                     \
    X(int, int, long long)                                                                         \
    X(ll, long long, long long)                                                                    \
    X(ushort, unsigned short, unsigned long long)                                                  \
    X(uint, unsigned, unsigned long long)                                                          \
    X(ull, unsigned long long, unsigned long long)

struct __align__(2) __ONE {
    unsigned short __x;

    __ONE() = default;
    __HEDDLE_BOTH constexpr __ONE(const __ONE_RAW &raw) : __x(raw.x) {}
    __HEDDLE_BOTH operator __ONE_RAW() const { return {__x}; }
    __HEDDLE_BOTH operator __ONE_RAW() const volatile { return {__x}; }
    __ONE(const __ONE &) = default;
    __ONE &operator=(const __ONE &) = default;
    /* Templates, so that the type stays trivially copyable. */
    template <int = 0> __HEDDLE_BOTH __ONE(const volatile __ONE &other) : __x(other.__x) {}
    template <int = 0> __HEDDLE_BOTH void operator=(__ONE other) volatile { __x = other.__x; }

#if __WANTS_CONVERSIONS
#define __FROM(name, T, Wide)                                                                      \
    __HEDDLE_BOTH __ONE(T x) : __ONE(__NARROW(__heddle::odd_float((Wide)x))) {}
    __INTEGER_TYPES(__FROM)
    __FROM(, long, long long)
    __FROM(, unsigned long, unsigned long long)
    __FROM(, double, double)
#undef __FROM
    /* From the other narrow format. */
    template <class Other, class = decltype(Other::__x), class = decltype(Other().operator float())>
    __HEDDLE_BOTH explicit __ONE(Other x) : __ONE(float(x)) {}
    __HEDDLE_BOTH __ONE(float x) : __ONE(__NARROW(x)) {}
    __HEDDLE_BOTH operator float() const { return __WIDEN(*this); }
    /* These saturate, which a conversion through float would not. */
    template <class Integer, class = typename __heddle::ShortInteger<Integer>::type>
    __HEDDLE_BOTH operator Integer() const {
        return __heddle::to_integer<Integer>(__WIDEN(*this), __heddle::toward_zero);
    }
    __HEDDLE_BOTH operator float() const volatile { return __WIDEN(__ONE_RAW{__x}); }
#endif
};

struct __align__(4) __TWO {
    __ONE x, y;

    __TWO() = default;
    __HEDDLE_BOTH constexpr __TWO(const __ONE &low, const __ONE &high) : x(low), y(high) {}
    __HEDDLE_BOTH __TWO(const __TWO_RAW &raw) : x(__ONE_RAW{raw.x}), y(__ONE_RAW{raw.y}) {}
    __HEDDLE_BOTH operator __TWO_RAW() const { return {x.__x, y.__x}; }
};

/* ---- Conversions ---- */

__HEDDLE_BOTH __ONE __NAME(__ushort_as_, )(unsigned short bits) { return __ONE_RAW{bits}; }
__HEDDLE_BOTH __ONE __NAME(__short_as_, )(short bits) { return __ONE_RAW{(unsigned short)bits}; }
__HEDDLE_BOTH unsigned short __NAME(__, _as_ushort)(__ONE x) { return x.__x; }
__HEDDLE_BOTH short __NAME(__, _as_short)(__ONE x) { return (short)x.__x; }
#define __FROM_BITS(bits) __NAME(__ushort_as_, )((unsigned short)(bits))

__HEDDLE_BOTH __ONE __NARROW(float x, Rounding mode) {
#if __HAS_CONVERSION
    if (mode == nearest) {
        __ONE result;
        asm("cvt.rn." __PTX ".f32 %0, %1;" : "=h"(result.__x) : "f"(x));
        return result;
    }
#endif
    return __FROM_BITS(__FORMAT::encode(x, mode));
}

__HEDDLE_BOTH __ONE __NAME(__float2, )(float x) { return __NARROW(x); }
__HEDDLE_BOTH __ONE __NAME(__double2, )(double x) { return __NARROW(__heddle::odd_float(x)); }
__HEDDLE_BOTH float __NAME(__, 2float)(__ONE x) { return __WIDEN(x); }

#define __ROUNDINGS(X, ...)                                                                        \
    X(_rn, nearest, __VA_ARGS__)                                                                   \
    X(_rz, toward_zero, __VA_ARGS__)                                                               \
    X(_ru, upward, __VA_ARGS__)                                                                    \
    X(_rd, downward, __VA_ARGS__)
#define __FROM_FLOAT(suffix, mode, T)                                                              \
    __HEDDLE_BOTH __ONE __NAME(__float2, suffix)(T x) { return __NARROW(x, __heddle::mode); }
#define __TO_INTEGER(suffix, mode, name, T)                                                        \
    __HEDDLE_BOTH T __NAME(__, 2##name##suffix)(__ONE x) {                                         \
        return __heddle::to_integer<T>(__WIDEN(x), __heddle::mode);                                \
    }
#define __FROM_INTEGER(suffix, mode, name, T, Wide)                                                \
    __HEDDLE_BOTH __ONE __NAME(__##name##2, suffix)(T x) {                                         \
        return __NARROW(__heddle::odd_float((Wide)x), __heddle::mode);                             \
    }
#define __INTEGER(name, T, Wide)                                                                   \
    __ROUNDINGS(__TO_INTEGER, name, T) __ROUNDINGS(__FROM_INTEGER, name, T, Wide)
__ROUNDINGS(__FROM_FLOAT, float)
__INTEGER_TYPES(__INTEGER)
__TO_INTEGER(_rz, toward_zero, char, signed char)
__TO_INTEGER(_rz, toward_zero, uchar, unsigned char)
#undef __INTEGER_TYPES
#undef __ROUNDINGS
#undef __FROM_FLOAT
#undef __TO_INTEGER
#undef __FROM_INTEGER
#undef __INTEGER

__HEDDLE_BOTH __TWO __NAME(make_, 2)(__ONE low, __ONE high) { return {low, high}; }
__HEDDLE_BOTH __TWO __NAME(__halves2, 2)(__ONE low, __ONE high) { return {low, high}; }
__HEDDLE_BOTH __TWO __NAME(__floats2, 2_rn)(float low, float high) {
    return {__NARROW(low), __NARROW(high)};
}
__HEDDLE_BOTH __TWO __NAME(__float2, 2_rn)(float x) { return __NAME(__floats2, 2_rn)(x, x); }
__HEDDLE_BOTH __TWO __NAME(__float22, 2_rn)(float2 v) { return __NAME(__floats2, 2_rn)(v.x, v.y); }
__HEDDLE_BOTH float2 __NAME(__, 22float2)(__TWO v) { return {__WIDEN(v.x), __WIDEN(v.y)}; }
__HEDDLE_BOTH float __low2float(__TWO v) { return __WIDEN(v.x); }
__HEDDLE_BOTH float __high2float(__TWO v) { return __WIDEN(v.y); }
__HEDDLE_BOTH __ONE __NAME(__low2, )(__TWO v) { return v.x; }
__HEDDLE_BOTH __ONE __NAME(__high2, )(__TWO v) { return v.y; }
__HEDDLE_BOTH __TWO __NAME(__low2, 2)(__TWO v) { return {v.x, v.x}; }
__HEDDLE_BOTH __TWO __NAME(__high2, 2)(__TWO v) { return {v.y, v.y}; }
__HEDDLE_BOTH __TWO __NAME(__lows2, 2)(__TWO a, __TWO b) { return {a.x, b.x}; }
__HEDDLE_BOTH __TWO __NAME(__highs2, 2)(__TWO a, __TWO b) { return {a.y, b.y}; }
__HEDDLE_BOTH __TWO __lowhigh2highlow(__TWO v) { return {v.y, v.x}; }

/* ---- Arithmetic ---- */

#define __WORD(pair) __heddle::same_bits<unsigned>(pair)
#define __EACH_1(pair_name, name)                                                                  \
    __HEDDLE_BOTH __TWO pair_name(__TWO a) { return {name(a.x), name(a.y)}; }
#define __EACH_2(pair_name, name)                                                                  \
    __HEDDLE_BOTH __TWO pair_name(__TWO a, __TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __THROUGH_FLOAT(name, pair_name, instruction, operation)                                   \
    __HEDDLE_BOTH __ONE name(__ONE a, __ONE b) {                                                   \
        return __NARROW(__WIDEN(a) operation __WIDEN(b));                                          \
    }                                                                                              \
    __EACH_2(pair_name, name)

#if __HAS_ARITHMETIC
#define __BINARY(name, pair_name, instruction, operation)                                          \
    __HEDDLE_BOTH __ONE name(__ONE a, __ONE b) {                                                   \
        __ONE result;                                                                              \
        asm(instruction __PTX " %0, %1, %2;" : "=h"(result.__x) : "h"(a.__x), "h"(b.__x));         \
        return result;                                                                             \
    }                                                                                              \
    __HEDDLE_BOTH __TWO pair_name(__TWO a, __TWO b) {                                              \
        unsigned result;                                                                           \
        asm(instruction __PTX "x2 %0, %1, %2;" : "=r"(result) : "r"(__WORD(a)), "r"(__WORD(b)));   \
        return __heddle::same_bits<__TWO>(result);                                                 \
    }
#else
#define __BINARY __THROUGH_FLOAT
#endif

namespace __heddle {
__HEDDLE_BOTH __ONE saturated(__ONE x) {
    return __NARROW(widen(x) > 1 ? 1 : widen(x) > 0 ? widen(x) : 0);
}
__HEDDLE_BOTH __ONE rectified(__ONE x) { return __FROM_BITS(widen(x) <= 0 ? 0 : x.__x); }
__EACH_1(saturated, saturated)
__EACH_1(rectified, rectified)
} // namespace __heddle

/* Without _rn, a product may fuse with a following sum. */
#define __OPERATION(name, operation)                                                               \
    __BINARY(__h##name, __h##name##2, #name ".", operation)                                        \
    __BINARY(__h##name##_rn, __h##name##2_rn, #name ".rn.", operation)                             \
    __HEDDLE_BOTH __ONE __h##name##_sat(__ONE a, __ONE b) {                                        \
        return __heddle::saturated(__h##name##_rn(a, b));                                          \
    }                                                                                              \
    __EACH_2(__h##name##2_sat, __h##name##_sat)
__OPERATION(add, +)
__OPERATION(sub, -)
__OPERATION(mul, *)
__THROUGH_FLOAT(__hdiv, __h2div, , /)
#undef __OPERATION
#undef __BINARY
#undef __THROUGH_FLOAT

__HEDDLE_BOTH __ONE __hfma(__ONE a, __ONE b, __ONE c) {
#if __HAS_CONVERSION
    __ONE result;
    asm("fma.rn." __PTX " %0, %1, %2, %3;" : "=h"(result.__x) : "h"(a.__x), "h"(b.__x), "h"(c.__x));
    return result;
#else
    return __NARROW(__heddle::odd_fma(__WIDEN(a), __WIDEN(b), __WIDEN(c)));
#endif
}

__HEDDLE_BOTH __TWO __hfma2(__TWO a, __TWO b, __TWO c) {
#if __HAS_CONVERSION
    unsigned result;
    asm("fma.rn." __PTX "x2 %0, %1, %2, %3;"
        : "=r"(result)
        : "r"(__WORD(a)), "r"(__WORD(b)), "r"(__WORD(c)));
    return __heddle::same_bits<__TWO>(result);
#else
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
#endif
}

#define __LIMITED_FMA(name, T)                                                                     \
    __HEDDLE_BOTH T name##_sat(T a, T b, T c) { return __heddle::saturated(name(a, b, c)); }       \
    __HEDDLE_BOTH T name##_relu(T a, T b, T c) { return __heddle::rectified(name(a, b, c)); }
__LIMITED_FMA(__hfma, __ONE)
__LIMITED_FMA(__hfma2, __TWO)
#undef __LIMITED_FMA

__HEDDLE_BOTH __ONE __hneg(__ONE x) { return __FROM_BITS(x.__x ^ __FORMAT::sign); }
__HEDDLE_BOTH __ONE __habs(__ONE x) { return __FROM_BITS(x.__x & __FORMAT::nan); }
__EACH_1(__hneg2, __hneg)
__EACH_1(__habs2, __habs)

/* a b + c, as complex numbers. */
__HEDDLE_BOTH __TWO __hcmadd(__TWO a, __TWO b, __TWO c) {
    return __hfma2({__hneg(a.y), a.y}, {b.y, b.x}, __hfma2({a.x, a.x}, b, c));
}

/* ---- Comparisons ---- */

__HEDDLE_BOTH bool __hisnan(__ONE x) { return __habs(x).__x > __FORMAT::infinity; }
__HEDDLE_BOTH int __hisinf(__ONE x) {
    return __habs(x).__x != __FORMAT::infinity ? 0 : x.__x & __FORMAT::sign ? -1 : 1;
}
__HEDDLE_BOTH __TWO __hisnan2(__TWO v) {
    return __NAME(__floats2, 2_rn)(__hisnan(v.x), __hisnan(v.y));
}

#define __COMPARISON(name, holds)                                                                  \
    __HEDDLE_BOTH bool __h##name(__ONE first, __ONE second) {                                      \
        float a = __WIDEN(first), b = __WIDEN(second);                                             \
        return holds;                                                                              \
    }                                                                                              \
    __HEDDLE_BOTH bool __hb##name##2(__TWO a, __TWO b) {                                           \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                         \
    }                                                                                              \
    __HEDDLE_BOTH __TWO __h##name##2(__TWO a, __TWO b) {                                           \
        return __NAME(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y));                  \
    }                                                                                              \
    __HEDDLE_BOTH unsigned __h##name##2_mask(__TWO a, __TWO b) {                                   \
        return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                  \
    }
/* With a u, a comparison also holds for NaN. */
#define __COMPARISONS(name, holds)                                                                 \
    __COMPARISON(name, holds) __COMPARISON(name##u, (holds) || a != a || b != b)
__COMPARISONS(eq, a == b)
__COMPARISONS(ne, a<b || a> b)
__COMPARISONS(lt, a < b)
__COMPARISONS(le, a <= b)
__COMPARISONS(gt, a > b)
__COMPARISONS(ge, a >= b)
#undef __COMPARISON
#undef __COMPARISONS

/* Between the two zeros, `tie` picks by their sign bits. */
#define __EXTREME(name, prefers, tie)                                                              \
    __HEDDLE_BOTH __ONE name(__ONE a, __ONE b) {                                                   \
        if (__hisnan(b)) return __hisnan(a) ? __FROM_BITS(__FORMAT::nan) : a;                      \
        return __heq(a, b) ? __FROM_BITS(a.__x tie b.__x) : prefers(a, b) ? a : b;                 \
    }                                                                                              \
    __HEDDLE_BOTH __ONE name##_nan(__ONE a, __ONE b) {                                             \
        return __hisnan(a) || __hisnan(b) ? __FROM_BITS(__FORMAT::nan) : name(a, b);               \
    }                                                                                              \
    __EACH_2(name##2, name)                                                                        \
    __EACH_2(name##2_nan, name##_nan)
__EXTREME(__hmin, __hlt, |)
__EXTREME(__hmax, __hgt, &)
#undef __EXTREME

/* ---- Operators ---- */

#define __ARITHMETIC_OPERATOR(T, operation, function)                                              \
    __HEDDLE_BOTH T operator operation(const T &a, const T &b) { return function(a, b); }          \
    __HEDDLE_BOTH T &operator operation##=(T & a, const T & b) { return a = function(a, b); }
#define __STEP_OPERATOR(T, operation, step)                                                        \
    __HEDDLE_BOTH T &operator operation(T & a) { return a += step; }                               \
    __HEDDLE_BOTH T operator operation(T &a, int) {                                                \
        T old = a;                                                                                 \
        a += step;                                                                                 \
        return old;                                                                                \
    }
#define __RELATION(T, operation, function)                                                         \
    __HEDDLE_BOTH bool operator operation(const T &a, const T &b) { return function(a, b); }
#define __OPERATORS(T, b, two, divide, from_float)                                                 \
    __ARITHMETIC_OPERATOR(T, +, __hadd##two)                                                       \
    __ARITHMETIC_OPERATOR(T, -, __hsub##two)                                                       \
    __ARITHMETIC_OPERATOR(T, *, __hmul##two)                                                       \
    __ARITHMETIC_OPERATOR(T, /, divide)                                                            \
    __STEP_OPERATOR(T, ++, from_float(1))                                                          \
    __STEP_OPERATOR(T, --, from_float(-1))                                                         \
    __HEDDLE_BOTH T operator+(const T &a) { return a; }                                            \
    __HEDDLE_BOTH T operator-(const T &a) { return __hneg##two(a); }                               \
    __RELATION(T, ==, __h##b##eq##two)                                                             \
    __RELATION(T, !=, __h##b##neu##two)                                                            \
    __RELATION(T, <, __h##b##lt##two)                                                              \
    __RELATION(T, <=, __h##b##le##two)                                                             \
    __RELATION(T, >, __h##b##gt##two)                                                              \
    __RELATION(T, >=, __h##b##ge##two)
#if __WANTS_OPERATORS
__OPERATORS(__ONE, , , __hdiv, __NARROW)
#endif
#if __WANTS_PAIR_OPERATORS
__OPERATORS(__TWO, b, 2, __h2div, __NAME(__float2, 2_rn))
#endif
#undef __ARITHMETIC_OPERATOR
#undef __STEP_OPERATOR
#undef __RELATION
#undef __OPERATORS

/* ---- For the device alone ---- */

#ifdef __CUDA__
#define __FUNCTION(name, of_float)                                                                 \
    __HEDDLE_DEVICE __ONE h##name(__ONE x) { return __NARROW(of_float(__WIDEN(x))); }              \
    __HEDDLE_DEVICE __TWO h2##name(__TWO v) { return {h##name(v.x), h##name(v.y)}; }
__FUNCTION(sqrt, __fsqrt_rn)
__FUNCTION(rsqrt, rsqrtf)
__FUNCTION(rcp, __frcp_rn)
__FUNCTION(exp, expf)
__FUNCTION(exp2, exp2f)
__FUNCTION(exp10, exp10f)
__FUNCTION(log, logf)
__FUNCTION(log2, log2f)
__FUNCTION(log10, log10f)
#ifdef __USE_FAST_MATH__
/* The fast sinf and cosf are far out for large arguments. */
__FUNCTION(sin, [](double angle) { return float(::sin(angle)); })
__FUNCTION(cos, [](double angle) { return float(::cos(angle)); })
#else
__FUNCTION(sin, sinf)
__FUNCTION(cos, cosf)
#endif
__FUNCTION(tanh, tanhf)
__FUNCTION(tanh_approx, __tanhf)
__FUNCTION(ceil, ceilf)
__FUNCTION(floor, floorf)
__FUNCTION(trunc, truncf)
__FUNCTION(rint, rintf)
#undef __FUNCTION

__HEDDLE_SHUFFLES(__ONE)
__HEDDLE_SHUFFLES(__TWO)

#if __HAS_ARITHMETIC
#define __ATOMIC_ADD(T, Bits, type, constraint, add)                                               \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T atomicAdd(T *address, T value) {                           \
        Bits old;                                                                                  \
        asm volatile("atom.add.noftz." type " %0, [%1], %2;"                                       \
                     : "=" constraint(old)                                                         \
                     : "l"(address), constraint(__heddle::same_bits<Bits>(value))                  \
                     : "memory");                                                                  \
        return __heddle::same_bits<T>(old);                                                        \
    }
#else
#define __ATOMIC_ADD(T, Bits, type, constraint, add)                                               \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T atomicAdd(T *address, T value) {                           \
        for (Bits seen = *(volatile Bits *)address;;) {                                            \
            T old = __heddle::same_bits<T>(seen);                                                  \
            Bits expected = seen, total = __heddle::same_bits<Bits>(add(old, value));              \
            seen = atomicCAS((Bits *)address, expected, total);                                    \
            if (seen == expected) return old;                                                      \
        }                                                                                          \
    }
#endif
__ATOMIC_ADD(__ONE, unsigned short, __PTX, "h", __hadd_rn)
__ATOMIC_ADD(__TWO, unsigned, __PTX "x2", "r", __hadd2_rn)
#undef __ATOMIC_ADD
#endif

#undef __EACH_1
#undef __EACH_2
#undef __WORD
#undef __FROM_BITS
#undef __NARROW
#undef __WIDEN
#undef __ONE
#undef __TWO
#undef __ONE_RAW
#undef __TWO_RAW
#undef __NAME
#undef __FORMAT
#undef __PTX
#undef __HAS_CONVERSION
#undef __HAS_ARITHMETIC
#undef __WANTS_CONVERSIONS
#undef __WANTS_OPERATORS
#undef __WANTS_PAIR_OPERATORS
