#include "model.h"

#include <math.h>
#include <mpfr.h>

static int bias_of(Format f) { return (int)ones(f.exponent_bits - 1); }

uint64_t real_bits(PtxType type, double value) {
    Format f = format_of(type);
    unsigned size_bits = f.exponent_bits + f.mantissa_bits;
    uint64_t size = ones(f.exponent_bits) << f.mantissa_bits;
    if (isnan(value)) return ones(size_bits) << (type == TYPE_TF32 ? 13 : 0);
    if (!isinf(value)) {
        int exponent = fabs(value) < least_normal(type) ? 1 - bias_of(f) : ilogb(value);
        size = ((uint64_t)(exponent + bias_of(f) - 1) << f.mantissa_bits) +
               (uint64_t)ldexp(fabs(value), f.mantissa_bits - exponent);
    }
    return (size | (signbit(value) ? ones(size_bits) + 1 : 0)) << (type == TYPE_TF32 ? 13 : 0);
}

static mpfr_rnd_t rounding_of(const Case *c) {
    if (HAS(rz) || HAS(rzi)) return MPFR_RNDZ;
    if (HAS(rm) || HAS(rmi)) return MPFR_RNDD;
    return HAS(rp) || HAS(rpi) ? MPFR_RNDU : MPFR_RNDN;
}

/* A long double holds every operand exactly. OP_CVT only rounds. A result is flushed before it is
 * rounded to a subnormal's precision. */
static double rounded(PtxType type, mpfr_rnd_t mode, bool flushes, PtxOp op, long double a,
                      double b, double c) {
    Format f = format_of(type);
    MPFR_DECL_INIT(x, 64);
    MPFR_DECL_INIT(y, 64);
    MPFR_DECL_INIT(z, 64);
    mpfr_set_ld(x, a, mode);
    mpfr_set_d(y, b, mode);
    mpfr_set_d(z, c, mode);
    mpfr_t result;
    mpfr_init2(result, f.mantissa_bits + 1);
    int side = op == OP_ADD    ? mpfr_add(result, x, y, mode)
               : op == OP_SUB  ? mpfr_sub(result, x, y, mode)
               : op == OP_MUL  ? mpfr_mul(result, x, y, mode)
               : op == OP_DIV  ? mpfr_div(result, x, y, mode)
               : op == OP_RCP  ? mpfr_ui_div(result, 1, x, mode)
               : op == OP_SQRT ? mpfr_sqrt(result, x, mode)
               : op == OP_CVT  ? mpfr_set(result, x, mode)
                               : mpfr_fma(result, x, y, z, mode);
    if (flushes && mpfr_regular_p(result) && mpfr_get_exp(result) < 2 - bias_of(f))
        mpfr_set_zero(result, mpfr_sgn(result));
    mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
    mpfr_set_emin(2 - bias_of(f) - f.mantissa_bits);
    mpfr_set_emax(bias_of(f) + 1 + (type == TYPE_E4M3X2));
    mpfr_subnormalize(result, mpfr_check_range(result, side, mode), mode);
    mpfr_set_emin(lowest);
    mpfr_set_emax(highest);
    double value = mpfr_get_d(result, mode);
    mpfr_clear(result);
    return value;
}

uint64_t nearest_sum(PtxType type, uint64_t a, uint64_t b, bool flushes) {
    double x = real_value(type, a), y = real_value(type, b);
    if (flushes) x = flushed(type, x), y = flushed(type, y);
    return real_bits(type, rounded(type, MPFR_RNDN, flushes, OP_ADD, x, y, 0));
}

/* ptxas drops the .ftz of a conversion to f16. */
static bool flushes_type(const Case *c, PtxType type) {
    bool converts = c->form->op == OP_CVT;
    return HAS(ftz) && (!converts || (type == TYPE_F32 && c->form->types[0] != TYPE_F16));
}

static double flushed_if_asked(const Case *c, PtxType type, double value) {
    return flushes_type(c, type) ? flushed(type, value) : value;
}

static uint64_t finished(const Case *c, PtxType type, double value) {
    if (HAS(sat)) value = value > 1 ? 1 : value > 0 ? value : 0;
    if (HAS(relu) && value <= 0) value = 0;
    double largest =
        type == TYPE_E4M3X2 ? 448 : rounded(type, MPFR_RNDZ, false, OP_CVT, 0x1p2000L, 0, 0);
    if (HAS(satfinite) && fabs(value) > largest) value = copysign(largest, value);
    return real_bits(type, value);
}

static double bound(const Case *c, double a, double b) {
    double sign = copysign(1, a) * copysign(1, b);
    if (HAS(xorsign)) a = fabs(a), b = fabs(b);
    bool is_a_less = a < b || (a == b && signbit(a));
    double result = is_a_less == (c->form->op == OP_MIN) ? a : b;
    if (isnan(a) || isnan(b)) result = HAS(NaN) ? NAN : isnan(a) ? b : a;
    return HAS(xorsign) ? copysign(result, sign) : result;
}

static bool tested(const Case *c, PtxType type, double a) {
    bool is_subnormal = a != 0 && fabs(a) < least_normal(type);
    if (HAS(finite)) return isfinite(a);
    if (HAS(infinite)) return isinf(a);
    if (HAS(number) || HAS(notanumber)) return (isnan(a) != 0) == HAS(notanumber);
    return HAS(normal) ? isfinite(a) && !is_subnormal : is_subnormal;
}

static uint64_t computed(const Case *c, PtxType type, unsigned shift) {
    double x[3];
    for (int i = 0; i < 3; i++)
        x[i] = flushed_if_asked(c, type, real_value(type, c->in[i] >> shift));
    switch (c->form->op) {
    case OP_TESTP: return tested(c, type, x[0]);
    case OP_COPYSIGN: return real_bits(type, copysign(x[1], x[0]));
    case OP_ABS: return real_bits(type, fabs(x[0]));
    case OP_NEG: return real_bits(type, -x[0]);
    case OP_MIN:
    case OP_MAX: return real_bits(type, bound(c, x[0], x[1]));
    default:
        return finished(
            c, type,
            rounded(type, rounding_of(c), flushes_type(c, type), c->form->op, x[0], x[1], x[2]));
    }
}

void model_real(Case *c) {
    PtxType whole = c->form->types[0], type = ptx_part_type(whole);
    c->out[0] = computed(c, type, 0) | (type == whole ? 0 : computed(c, type, 16) << 16);
}

static long double whole_number(const Case *c, long double value) {
    if (HAS(rni)) return nearbyintl(value);
    if (HAS(rzi)) return truncl(value);
    return HAS(rmi) ? floorl(value) : HAS(rpi) ? ceill(value) : value;
}

static uint64_t converted(const Case *c, PtxType to, PtxType from, uint64_t source) {
    /* A NaN loses its low bits first, and may so become an infinity. */
    if (HAS(rna) && isnan(real_value(from, source))) source &= ~ones(13);
    long double value = is_real(from) ? flushed_if_asked(c, from, real_value(from, source))
                                      : (long double)number_of(source, from);
    if (from == TYPE_E4M3X2) {
        /* Its last exponent holds numbers too. */
        bool is_top = (source & 0x78) == 0x78;
        if (is_top) value = (source & 7) == 7 ? NAN : 2 * real_value(from, source - 8);
    }
    value = whole_number(c, value);
    /* A nudge away from zero turns ties to even into ties away. */
    if (HAS(rna)) value *= 1 + 0x1p-50L;
    if (is_real(to))
        return finished(c, to,
                        rounded(to, rounding_of(c), flushes_type(c, to), OP_CVT, value, 0, 0));

    Wide integer;
    if (isnan(value))
        integer = from == TYPE_F64 || bits_of(to) == 64 ? (Wide)1 << (bits_of(to) - 1) : 0;
    else
        integer = (Wide)fmaxl(fminl(value, 0x1p100L), -0x1p100L);
    if (!isnan(value) && (HAS(sat) || is_real(from)))
        integer = clamped(integer, bits_of(to), is_signed(to));
    return (uint64_t)number_of(integer, to) & ones(bits_of(to) == 8 ? 16 : bits_of(to));
}

void model_conversion(Case *c) {
    PtxType to = c->form->types[0], from = c->form->types[1];
    if (ptx_part_type(to) == to && to != TYPE_E4M3X2 && to != TYPE_E5M2X2) {
        c->out[0] = converted(c, to, from, c->in[0]);
        return;
    }
    uint64_t high = from == TYPE_F32 ? c->in[0] : c->in[0] >> bits_of(from) / 2;
    c->out[0] = converted(c, ptx_part_type(to), ptx_part_type(from), c->in[from == TYPE_F32]) |
                converted(c, ptx_part_type(to), ptx_part_type(from), high) << bits_of(to) / 2;
}
