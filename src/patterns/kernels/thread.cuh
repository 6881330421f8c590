/* The thread layer: what one thread does alone. */
#pragma once

#include "launch.h"

#define KERNEL extern "C" __global__
#define PARAMETER const __grid_constant__ /* so that a reference to it makes no copy */
#define DEVICE __device__ __forceinline__
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define ROLLED UNROLL_BY(1)

template <class To, class From> DEVICE To bits_as(From from) {
    static_assert(sizeof(To) <= sizeof(From), "the low bytes are taken");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> DEVICE T least(T a, T b) { return b < a ? b : a; }
template <class T> DEVICE T greatest(T a, T b) { return b > a ? b : a; }
/* These skip NaN. */
DEVICE float least(float a, float b) { return fminf(a, b); }
DEVICE double least(double a, double b) { return fmin(a, b); }
DEVICE float greatest(float a, float b) { return fmaxf(a, b); }
DEVICE double greatest(double a, double b) { return fmax(a, b); }

/* The unsigned type that moves so many bytes in one access. */
template <int BYTES> struct WordOf;
template <> struct WordOf<1> {
    using Type = unsigned char;
};
template <> struct WordOf<2> {
    using Type = unsigned short;
};
template <> struct WordOf<4> {
    using Type = u32;
};
template <> struct WordOf<8> {
    using Type = u64;
};
template <> struct WordOf<16> {
    using Type = uint4;
};
template <int BYTES> using Word = typename WordOf<BYTES>::Type;

/* Neighbouring elements that a thread loads or stores in one access. */
template <class T, int N = PACK_BYTES / sizeof(T)> struct alignas(N * sizeof(T)) Pack {
    static constexpr int size = N;
    T item[N];
};

/* In global memory. As PTX, since the compiler now and then splits such an access. */
template <class T> DEVICE Pack<T> load_pack(const T *from) {
    uint4 words;
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "l"(__cvta_generic_to_global(from)));
    return bits_as<Pack<T>>(words);
}
template <class T> DEVICE void store_pack(T *to, Pack<T> pack) {
    uint4 words = bits_as<uint4>(pack);
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
                 : "memory");
}

/* An array that the host has found aligned. The CPU engine tests every access for alignment unless
 * the code proves it, as rounding down does. */
template <class T> DEVICE T *array_of(const void *address) {
    return (T *)((const char *)address - (u64)address % alignof(T));
}

DEVICE bool starts_pack(const void *address) { return (u64)address % PACK_BYTES == 0; }

/* How many of `count` elements are at `first` or after it, up to `most`. */
DEVICE u32 remaining(u64 count, u64 first, u32 most) {
    return first < count ? (u32)least<u64>(count - first, most) : 0;
}

/* The same value, which the compiler does not know. What follows from it is then computed where
 * it is used, and not kept in registers from an earlier use or hoisted out of a loop. */
DEVICE u32 opaque(u32 value) {
    asm volatile("" : "+r"(value));
    return value;
}

/* Flags between blocks: each access is whole, and goes to memory. */
template <class T> DEVICE T load_flag(const T *address) { return *(const volatile T *)address; }
template <class T> DEVICE void store_flag(T *address, T value) { *(volatile T *)address = value; }

#define FOR_WORD_SIZES(X) X(1) X(2) X(4) X(8) X(16)
#define FOR_TYPES(X) X(i32, i32) X(u32, u32) X(i64, i64) X(u64, u64) X(f32, float) X(f64, double)
/* Signed sums and products have the bits of unsigned ones, and `flip` makes the minima. */
#define FOR_ARITHMETIC_TYPES(X) X(u32, u32) X(u64, u64) X(f32, float) X(f64, double)

/* The address need not be valid. */
DEVICE void prefetch_line(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}
