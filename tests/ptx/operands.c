/* Edge and random operands. Changing them calls for a new recording. */
#include "../common.h"
#include "forms.h"

#include <math.h>

enum { EDGES = 24 };

Format format_of(PtxType type) {
    switch (type) {
    case TYPE_F16: return (Format){5, 10};
    case TYPE_BF16: return (Format){8, 7};
    case TYPE_F32: return (Format){8, 23};
    case TYPE_TF32: return (Format){8, 10};
    case TYPE_E4M3X2: return (Format){4, 3};
    case TYPE_E5M2X2: return (Format){5, 2};
    default: return (Format){11, 52};
    }
}

double least_normal(PtxType type) {
    return ldexp(1, 1 - (int)ones(format_of(type).exponent_bits - 1));
}

double flushed(PtxType type, double value) {
    return fabs(value) < least_normal(type) ? copysign(0, value) : value;
}

double real_value(PtxType type, uint64_t bits) {
    Format f = format_of(type);
    uint64_t mantissa = bits & ones(f.mantissa_bits);
    int exponent = (int)(bits >> f.mantissa_bits & ones(f.exponent_bits));
    double size = mantissa ? NAN : INFINITY;
    if (exponent != (int)ones(f.exponent_bits))
        size = ldexp((double)(exponent ? mantissa + ones(f.mantissa_bits) + 1 : mantissa),
                     (exponent ? exponent : 1) - (int)ones(f.exponent_bits - 1) - f.mantissa_bits);
    return bits >> (f.exponent_bits + f.mantissa_bits) & 1 ? -size : size;
}

static uint64_t real_edge(Format f, unsigned index) {
    uint64_t unit = UINT64_C(1) << f.mantissa_bits, one = ones(f.exponent_bits - 1) * unit;
    uint64_t infinity = ones(f.exponent_bits) * unit, sign = unit << f.exponent_bits;
    uint64_t edges[EDGES] = {0,
                             sign,
                             1,
                             sign | 1,
                             unit - 1,
                             sign | unit / 2,
                             unit,
                             sign | (unit + 1),
                             one,
                             sign | one,
                             one - 1,
                             one + 1,
                             one - unit,
                             sign | (one + unit / 2),
                             one + unit + unit / 4,
                             one + unit + unit / 2,
                             one - (f.mantissa_bits + 1) * unit,
                             infinity - 1,
                             sign | (infinity - 1),
                             infinity - unit,
                             infinity,
                             sign | infinity,
                             infinity | unit / 2,
                             sign | infinity | 1};
    return edges[index];
}

static uint64_t integer_edge(int bits, unsigned index) {
    uint64_t top = UINT64_C(1) << (bits - 1);
    uint64_t edges[EDGES] = {0,
                             1,
                             2,
                             7,
                             8,
                             15,
                             16,
                             31,
                             32,
                             33,
                             63,
                             64,
                             127,
                             128,
                             255,
                             256,
                             -1,
                             -2,
                             -129,
                             top,
                             top - 1,
                             top + 1,
                             0x807f80ff017f0080,
                             0x800000};
    return edges[index];
}

/* Bits that end in a run of zeros or ones make ties, and near misses of them. */
static uint64_t random_digits(uint64_t *state, int bits) {
    uint64_t digits = next_random(state), tail = ones((int)(next_random(state) % (bits + 1)));
    switch (next_random(state) % 4) {
    case 0: return digits & ~tail & ones(bits);
    case 1: return (digits | tail) & ones(bits);
    default: return digits & ones(bits);
    }
}

static uint64_t random_real(Format f, uint64_t *state) {
    /* Where the ranges of integers and of narrower formats end. */
    static const int limits[] = {-150, -149, -134, -127, -126, -25, -24, -15, -14, -10,
                                 -7,   6,    7,    8,    14,   15,  16,  23,  24,  30,
                                 31,   32,   52,   62,   63,   64,  126, 127};
    uint64_t choice = next_random(state), spread = next_random(state), exponent = spread;
    uint64_t bias = ones(f.exponent_bits - 1);
    if (choice % 8 < 4) exponent = bias - 4 + spread % 10;
    if (choice % 8 == 4 || choice % 8 == 5) exponent = bias + limits[spread % COUNT_OF(limits)];
    if (choice % 8 == 6) exponent = spread % 3;
    exponent = (exponent & ones(f.exponent_bits)) | (choice >> 63) << f.exponent_bits;
    return exponent << f.mantissa_bits | random_digits(state, f.mantissa_bits);
}

static uint64_t random_integer(int bits, uint64_t *state) {
    uint64_t choice = next_random(state), digits = random_digits(state, bits);
    if (choice % 4 == 0) return digits % 67;
    if (choice % 4 == 1) digits >>= next_random(state) % bits;
    return choice >> 62 ? digits : -digits;
}

/* Whole numbers, whose sums of products are exact in any order. */
static uint64_t small_real(Format f, uint64_t *state) {
    uint64_t choice = next_random(state), size = choice % 4;
    if (!size) return 0;
    uint64_t exponent = (ones(f.exponent_bits - 1) + size / 2) | (choice >> 63) << f.exponent_bits;
    return (exponent << 1 | (size == 3)) << (f.mantissa_bits - 1);
}

static uint64_t scalar_value(PtxType type, unsigned role, unsigned index) {
    uint64_t state = (uint64_t)role << 40 | (uint64_t)index << 8 | ptx_types[type].bits;
    bool is_real = ptx_types[type].class == CLASS_FLOAT;
    int bits = type == TYPE_B128 ? 64 : ptx_types[type].bits;
    if (role >= ROLE_SMALL && is_real) return small_real(format_of(type), &state);
    unsigned edge = role == ROLE_ALONE       ? index
                    : index >= EDGES * EDGES ? EDGES
                    : role == ROLE_FIRST     ? index % EDGES
                    : role == ROLE_SECOND    ? index / EDGES
                                             : next_random(&state) % (EDGES * 3 / 2);
    if (is_real)
        return edge < EDGES ? real_edge(format_of(type), edge)
                            : random_real(format_of(type), &state);
    return (edge < EDGES ? integer_edge(bits, edge) : random_integer(bits, &state)) & ones(bits);
}

uint64_t operand_value(Source source, unsigned index) {
    PtxType part = ptx_part_type(source.type);
    if (source.type == TYPE_E4M3X2 || source.type == TYPE_E5M2X2) return index * 0x2501 & 0xffff;
    uint64_t low = scalar_value(part, source.role, index);
    if (part == source.type) return low;
    return low | scalar_value(part, source.role, MOST_CASES - 1 - index) << 16;
}
