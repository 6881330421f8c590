/* Floating-point formats and rounding modes, on a processor that only rounds to the nearest.
 *
 * A directed rounding is the nearest value, moved by one step when it lies on the wrong side. A
 * number that must be rounded twice is first rounded to odd, which makes the second one right
 * (Boldo and Melquiond, "When double rounding is odd"). */
#include "jit/lift/ir.h"

enum { HALF_NAN = 0x7fff, HALF_EXPONENT = 0x7c00, BRAIN_EXPONENT = 0x7f80 };

Rounding rounding_of(const Lifter *l) {
    if (has(l, MOD_rz) || has(l, MOD_rzi)) return TO_ZERO;
    if (has(l, MOD_rm) || has(l, MOD_rmi)) return TO_DOWN;
    return has(l, MOD_rp) || has(l, MOD_rpi) ? TO_UP : TO_NEAREST;
}

Value canonical_nan(Lifter *l, Type type) {
    return bit_cast(l, type == l->f32 ? I32(INT32_MAX) : I64(0xfff8000000000000), type);
}

Exact exactly(Lifter *l, Value real) {
    return (Exact){real, CONSTANT(l->i1, 0), CONSTANT(l->i1, 0)};
}

/* Knuth's two-sum. The sum must not overflow. */
Exact exact_sum(Lifter *l, Value a, Value b) {
    Value sum = FADD(a, b), b_part = FSUB(sum, a), a_part = FSUB(sum, b_part);
    Value error = FADD(FSUB(a, a_part), FSUB(b, b_part));
    return (Exact){sum, FIS(error, OLT, 0.0), FIS(error, OGT, 0.0)};
}

/* `exact.nearest` may be any format's bits: each orders magnitudes as integers do. */
static Value step(Lifter *l, Exact exact, Rounding rounding) {
    if (rounding == TO_NEAREST || (LLVMIsNull(exact.is_too_high) && LLVMIsNull(exact.is_too_low)))
        return exact.nearest;
    Value bits = as_integer(l, exact.nearest), is_negative = IS(bits, SLT, 0);
    Value inwards = SUB(bits, 1), outwards = ADD(bits, 1);
    if (rounding == TO_DOWN) {
        bits = SELECT(exact.is_too_high, SELECT(is_negative, outwards, inwards), bits);
    } else if (rounding == TO_UP) {
        bits = SELECT(exact.is_too_low, SELECT(is_negative, inwards, outwards), bits);
    } else {
        bits = SELECT(SELECT(is_negative, exact.is_too_low, exact.is_too_high), inwards, bits);
        if (rounding == TO_ODD)
            bits = OR(bits, ZEXT(OR(exact.is_too_high, exact.is_too_low), width_of(bits)));
    }
    return bit_cast(l, bits, LLVMTypeOf(exact.nearest));
}

Value widen_real(Lifter *l, PtxType type, Value value) {
    if (type == TYPE_F16) return resize_real(l, bit_cast(l, value, l->f16), l->f32);
    return type == TYPE_BF16 ? bit_cast(l, SHL(ZEXT(value, 32), 16), l->f32) : value;
}

static Value nearest_of(Lifter *l, PtxType type, Value real) {
    if (type == TYPE_F16) return as_integer(l, resize_real(l, real, l->f16));
    if (type != TYPE_BF16) return resize_real(l, real, type_of(l, type));
    Value bits = as_integer(l, real);
    return extract_part(l, ADD(ADD(bits, 0x7fff), AND(LSHR(bits, 16), 1)), 1, 16);
}

Value narrow_real(Lifter *l, PtxType type, Value real, Rounding rounding) {
    if (width_of(real) <= bits_of(type)) return resize_real(l, real, type_of(l, type));
    bool is_half = bits_of(type) == 16;
    if (is_half) real = narrow_real(l, TYPE_F32, real, TO_ODD);
    Value result = nearest_of(l, type, real);
    if (rounding != TO_NEAREST) {
        Value back = resize_real(l, widen_real(l, type, result), LLVMTypeOf(real));
        result = step(l, (Exact){result, FIS(back, OGT, real), FIS(back, OLT, real)}, rounding);
    }
    return is_half ? SELECT(IS_NAN(real), HALF_NAN, result) : result;
}

/* ---- Flushing subnormals ---- */

/* A conversion's .ftz is only about its f32 side, and ptxas ignores it on the way to f16. */
static bool flushes(const Lifter *l, PtxType type) {
    if (!has(l, MOD_ftz)) return false;
    return l->form->op != OP_CVT || (type == TYPE_F32 && l->form->types[0] != TYPE_F16);
}

/* LLVM drops x + -0 and x * 1, which hand-written PTX uses to flush x. */
static bool has_neutral_operand(Lifter *l) {
    bool is_sum = l->form->op == OP_ADD || l->form->op == OP_SUB;
    for (unsigned i = 1; i < l->form->slot_count; i++) {
        if (operand(l, i)->kind != OPERAND_CONSTANT) continue;
        uint64_t size = LLVMConstIntGetZExtValue(as_integer(l, input(l, i))) & INT32_MAX;
        if (size == (is_sum ? 0 : 0x3f800000)) return true;
    }
    return false;
}

static bool processor_flushes(const Lifter *l, PtxType type, Value value) {
    PtxOp op = l->form->op;
    bool passes_bits_on = op == OP_ABS || op == OP_NEG || op == OP_MIN || op == OP_MAX;
    return l->flushing_mode && type == TYPE_F32 && !LLVMIsConstant(value) && !passes_bits_on &&
           op != OP_CVT;
}

static uint64_t exponent_bits(PtxType type) {
    return type == TYPE_F16    ? HALF_EXPONENT
           : type == TYPE_BF16 ? BRAIN_EXPONENT
           : type == TYPE_F32  ? 0x7f800000
                               : 0x7ff0000000000000;
}

static Value note_flushed(Lifter *l, PtxType type, Value value) {
    if (type == TYPE_F32) need_memory(l, map_put(&l->flushed, (uintptr_t)value, value));
    return value;
}

/* Keeps only the sign of `value` if `witness` has none of these bits. */
static Value flush_by(Lifter *l, PtxType type, Value value, Value witness, uint64_t exponent) {
    Value bits = as_integer(l, value), sign = AND(bits, UINT64_C(1) << (bits_of(type) - 1));
    Value is_tiny = IS(AND(as_integer(l, witness), exponent), EQ, 0);
    return note_flushed(l, type, bit_cast(l, SELECT(is_tiny, sign, bits), LLVMTypeOf(value)));
}

static Value flush(Lifter *l, PtxType type, Value value) {
    if (!flushes(l, type) || map_get(&l->flushed, (uintptr_t)value)) return value;
    return flush_by(l, type, value, value, exponent_bits(type));
}

Value to_real(Lifter *l, PtxType type, Value value) {
    return widen_real(l, type, processor_flushes(l, type, value) ? value : flush(l, type, value));
}

static Value clamp_real(Lifter *l, PtxType type, Value real) {
    if (has(l, MOD_sat))
        real = SELECT(FIS(real, OGT, 0.0), SELECT(FIS(real, OLT, 1.0), real, 1.0), 0.0);
    if (has(l, MOD_relu)) real = SELECT(FIS(real, OLE, 0.0), 0.0, real);
    if (!has(l, MOD_satfinite)) return real;
    double largest = type == TYPE_F16 ? 0x1.ffcp15 : 0x1.fep127;
    return SELECT(FIS(FABS(real), OGT, largest), CALL2("copysign", CONSTANT(l->f32, largest), real),
                  real);
}

bool flushes_by_doubling(const Lifter *l, PtxType type, Value real) {
    bool is_exact = !has(l, MOD_approx) && !has(l, MOD_full);
    return flushes(l, type) && is_exact && !processor_flushes(l, type, real);
}

/* A GPU flushes what would be subnormal if exponents had no lower limit, as x86 does. That includes
 * a few numbers that round up to the least normal one; twice them, rounded, tells which. */
Value from_real_and_double(Lifter *l, PtxType type, Value real, Value doubled) {
    Value result = narrow_real(l, type, clamp_real(l, type, real), rounding_of(l));
    uint64_t exponent = exponent_bits(type);
    return flush_by(l, type, result, narrow_real(l, type, doubled, rounding_of(l)),
                    exponent & (exponent - 1));
}

Value from_real(Lifter *l, PtxType type, Value real) {
    if (width_of(real) > bits_of(type) && flushes_by_doubling(l, type, real))
        return from_real_and_double(l, type, real, FADD(real, real));
    Value result = narrow_real(l, type, clamp_real(l, type, real), rounding_of(l));
    if (!processor_flushes(l, type, result) || has_neutral_operand(l))
        return flush(l, type, result);
    return note_flushed(l, type, result);
}

Value round_to(Lifter *l, PtxType type, Exact exact) {
    bool is_last_rounding = width_of(exact.nearest) == bits_of(type);
    return from_real(l, type, step(l, exact, is_last_rounding ? rounding_of(l) : TO_ODD));
}
