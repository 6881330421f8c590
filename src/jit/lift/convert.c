/* mov and cvt. */
#include "jit/lift/ir.h"

#include <math.h>

void lift_mov(Lifter *l) {
    const PtxSlot *to = &l->form->slots[0], *from = &l->form->slots[1];
    Value parts[4] = {input(l, 1)};
    for (unsigned i = 1; i < from->count; i++) parts[i] = input_element(l, 1, i);
    if (to->count == 1) {
        output(l, 0, from->count == 1 ? parts[0] : join_parts(l, parts, from->count));
        return;
    }
    for (unsigned i = 0; i < to->count; i++)
        output_element(l, 0, i, extract_part(l, parts[0], i, bits_of(to->type)));
}

static Value integer_to_integer(Lifter *l, PtxType to, PtxType from, Value value) {
    if (has(l, MOD_sat)) {
        if (bits_of(to) > bits_of(from)) value = resize(l, value, bits_of(to), is_signed(from));
        value = saturate(l, value, is_signed(from), bits_of(to), is_signed(to));
    }
    return resize(l, value, bits_of(to), is_signed(from));
}

static Value nearest_real(Lifter *l, Value integer, bool as_signed, Type type) {
    return LLVMBuildCast(l->builder, as_signed ? LLVMSIToFP : LLVMUIToFP, integer, type, "");
}

static Value integer_to_real(Lifter *l, PtxType to, PtxType from, Value value) {
    bool as_signed = is_signed(from);
    /* What a float cannot hold exactly is far too large for an f16. */
    if ((rounding_of(l) == TO_NEAREST && to != TYPE_BF16) || to == TYPE_F16 || bits_of(from) < 32)
        return from_real(l, to,
                         nearest_real(l, value, as_signed, to == TYPE_F64 ? l->f64 : l->f32));
    if (bits_of(from) == 32) return from_real(l, to, nearest_real(l, value, as_signed, l->f64));
    Value high = nearest_real(l, extract_part(l, value, 1, 32), as_signed, l->f64);
    Value low = nearest_real(l, extract_part(l, value, 0, 32), false, l->f64);
    return round_to(l, to, exact_sum(l, FMUL(high, 0x1p32), low));
}

static Value round_to_whole(Lifter *l, Value real) {
    if (has(l, MOD_rni)) return CALL1("roundeven", real);
    if (has(l, MOD_rzi)) return CALL1("trunc", real);
    if (has(l, MOD_rmi)) return CALL1("floor", real);
    return has(l, MOD_rpi) ? CALL1("ceil", real) : real;
}

static Value real_to_integer(Lifter *l, PtxType to, PtxType from, Value real) {
    unsigned bits = bits_of(to);
    if (!has(l, MOD_rzi)) real = round_to_whole(l, real);
    uint64_t highest = UINT64_MAX >> (64 - bits + is_signed(to));
    double end = ldexp(1, (int)bits - is_signed(to)), lowest = is_signed(to) ? -end : 0;
    /* The comparisons fail for a NaN, which becomes 0. */
    Value is_too_high = FIS(real, OGE, end), is_in_range = FIS(real, OLT, end);
    Value safe = SELECT(is_in_range, SELECT(FIS(real, OGT, lowest), real, lowest), 0.0);
    LLVMOpcode cast = is_signed(to) || bits < 32 ? LLVMFPToSI : LLVMFPToUI;
    Value whole = LLVMBuildCast(l->builder, cast, safe, bits == 64 ? l->i64 : l->i32, "");
    whole = SELECT(is_too_high, highest, whole);
    if (from == TYPE_F64 || bits == 64)
        whole = SELECT(IS_NAN(real), UINT64_C(1) << (bits - 1), whole);
    return TRUNC(whole, bits);
}

static Value real_to_tf32(Lifter *l, Value real) {
    enum { DROPPED = 0x1fff, LARGEST = 0x7f7fe000, NOT_A_NUMBER = 0x7fffe000 };
    if (has(l, MOD_relu)) real = SELECT(FIS(real, OLE, 0.0), 0.0, real);
    /* With .rna, a NaN whose payload is all dropped becomes an infinity. */
    if (has(l, MOD_rna))
        real = SELECT(IS_NAN(real), bit_cast(l, AND(as_integer(l, real), ~DROPPED), l->f32), real);
    Value bits = as_integer(l, real), size = AND(bits, INT32_MAX);
    if (has(l, MOD_rna)) size = ADD(size, DROPPED / 2 + 1);
    if (has(l, MOD_rn)) size = ADD(ADD(size, DROPPED / 2), AND(LSHR(size, 13), 1));
    size = AND(size, ~DROPPED);
    if (has(l, MOD_satfinite)) size = UMIN(size, LARGEST);
    return SELECT(IS_NAN(real), NOT_A_NUMBER, OR(size, AND(bits, INT32_MIN)));
}

/* ---- Eight-bit floats. Scaled by their bias, their bits are a float's top ones. ---- */

typedef struct {
    int mantissa_bits, bias;
    double largest;
} TinyFormat;

enum { TINY_NAN = 0x7f };

static bool is_tiny(PtxType type) { return type == TYPE_E4M3X2 || type == TYPE_E5M2X2; }

static TinyFormat tiny_format(PtxType type) {
    return type == TYPE_E4M3X2 ? (TinyFormat){3, 7, 448} : (TinyFormat){2, 15, 57344};
}

static Value real_to_tiny(Lifter *l, PtxType type, Value real) {
    TinyFormat format = tiny_format(type);
    if (has(l, MOD_relu)) real = SELECT(FIS(real, OLE, 0.0), 0.0, real);
    Value size = SELECT(FIS(FABS(real), OLT, format.largest), FABS(real), format.largest);
    /* Adding a power of two whose last place is the format's rounds to that place. */
    Value power = CALL2("umax", AND(as_integer(l, size), 0x7f800000), (128 - format.bias) << 23);
    Value rounder = bit_cast(l, ADD(power, (23 - format.mantissa_bits) << 23), l->f32);
    Value scaled = FMUL(FSUB(FADD(size, rounder), rounder), ldexp(1, format.bias - 127));
    Value sign = AND(LSHR(as_integer(l, real), 24), 0x80);
    Value bits = OR(LSHR(as_integer(l, scaled), 23 - format.mantissa_bits), sign);
    return TRUNC(SELECT(IS_NAN(real), TINY_NAN, bits), 8);
}

static Value tiny_to_real(Lifter *l, PtxType type, Value byte) {
    Value top = SHL(ZEXT(byte, 16), 8);
    if (type == TYPE_E5M2X2) return widen_real(l, TYPE_F16, top);
    Value real = FMUL(widen_real(l, TYPE_F16, AND(ASHR(top, 1), 0xbfff)), 256.0);
    return SELECT(IS(AND(byte, TINY_NAN), EQ, TINY_NAN), canonical_nan(l, l->f32), real);
}

/* Of two sources, the first gives the upper half. */
static Value convert_pair(Lifter *l, PtxType to, PtxType from) {
    Value parts[2];
    for (unsigned i = 0; i < 2; i++) {
        Value real =
            from == TYPE_F32 ? input(l, 2 - i) : extract_part(l, input(l, 1), i, bits_of(from) / 2);
        real = is_tiny(from) ? tiny_to_real(l, from, real) : to_real(l, ptx_part_type(from), real);
        parts[i] = is_tiny(to) ? real_to_tiny(l, to, real) : from_real(l, ptx_part_type(to), real);
    }
    return join_parts(l, parts, 2);
}

static Value convert(Lifter *l, PtxType to, PtxType from) {
    if (is_tiny(to) || ptx_part_type(to) != to) return convert_pair(l, to, from);
    if (!is_float(from))
        return (is_float(to) ? integer_to_real : integer_to_integer)(l, to, from, input(l, 1));
    Value real = to_real(l, from, input(l, 1));
    if (to == TYPE_TF32) return real_to_tf32(l, real);
    if (!is_float(to)) return real_to_integer(l, to, from, real);
    return from_real(l, to, round_to_whole(l, real));
}

void lift_cvt(Lifter *l) { output(l, 0, convert(l, l->form->types[0], l->form->types[1])); }
