/* Floating-point arithmetic. Halves are computed as floats, whose precision makes the second
 * rounding harmless; directed roundings of floats are computed as doubles. */
#include "jit/lift/ir.h"

#include <float.h>
#include <math.h>

static bool is_directed(const Lifter *l) { return rounding_of(l) != TO_NEAREST; }

/* An operand, in a type that is wide enough for the instruction's rounding. */
static Value working(Lifter *l, PtxType type, Value value) {
    Value real = to_real(l, type, value);
    return is_directed(l) ? resize_real(l, real, l->f64) : real;
}

static bool needs_service(const Lifter *l, PtxType type) {
    return type == TYPE_F64 && is_directed(l);
}

static Value round_by_service(Lifter *l, DoubleOp op, Value a, Value b, Value c) {
    DoubleRounding rounding = rounding_of(l) == TO_ZERO   ? ROUND_TO_ZERO
                              : rounding_of(l) == TO_DOWN ? ROUND_DOWN
                                                          : ROUND_UP;
    Value rows[] = {I32(op), I32(rounding), as_integer(l, a), as_integer(l, b), as_integer(l, c)};
    Value result;
    build_service(l->builder, SERVICE_ROUND_DOUBLE, SERVICE_EFFECT_PURE, rows, COUNT_OF(rows),
                  &result, 1);
    return bit_cast(l, result, l->f64);
}

static Value round_sum(Lifter *l, PtxType type, Value a, Value b) {
    Exact sum = exact_sum(l, a, b);
    /* Rounding down, terms that cancel give -0. */
    if (rounding_of(l) == TO_DOWN) sum.nearest = FNEG(FSUB(FNEG(a), b));
    return round_to(l, type, sum);
}

static Value add(Lifter *l, PtxType type, const Value *x) {
    if (needs_service(l, type))
        return round_by_service(l, DOUBLE_FMA, x[0], CONSTANT(l->f64, 1.0), x[1]);
    Value a = working(l, type, x[0]), b = working(l, type, x[1]);
    return is_directed(l) ? round_sum(l, type, a, b) : from_real(l, type, FADD(a, b));
}

static Value multiply(Lifter *l, PtxType type, const Value *x) {
    if (needs_service(l, type)) return round_by_service(l, DOUBLE_MULTIPLY, x[0], x[1], x[1]);
    Value a = working(l, type, x[0]), b = working(l, type, x[1]), product = FMUL(a, b);
    if (!flushes_by_doubling(l, type, product)) return from_real(l, type, product);
    return from_real_and_double(l, type, product, FMUL(FADD(a, a), b));
}

static Value fuse(Lifter *l, PtxType type, const Value *x) {
    if (needs_service(l, type)) return round_by_service(l, DOUBLE_FMA, x[0], x[1], x[2]);
    Value real[3];
    for (unsigned i = 0; i < 3; i++) {
        real[i] = working(l, type, x[i]);
        if (type == TYPE_BF16) real[i] = resize_real(l, real[i], l->f64);
    }
    if (width_of(real[0]) > bits_of(type))
        return round_sum(l, type, FMUL(real[0], real[1]), real[2]);
    Value sum = FMA(real[0], real[1], real[2]);
    if (!flushes_by_doubling(l, type, sum)) return from_real(l, type, sum);
    return from_real_and_double(l, type, sum,
                                FMA(FADD(real[0], real[0]), real[1], FADD(real[2], real[2])));
}

static Value negate(Lifter *l, PtxType type, Value value) {
    if (type == TYPE_F32 || type == TYPE_F64) return FNEG(value);
    return XOR(value, bits_of(type) == 16 ? 0x8000 : 0x80008000);
}

static bool may_fuse(const Lifter *l) {
    return !has(l, MOD_rn) && !is_directed(l) && !(l->form->op == OP_MUL && has(l, MOD_sat));
}

/* The one rule for fusing: a mul and an add or sub, of one type and with no rounding modifier,
 * fuse when they are in one block and nothing else reads the product's register. */
void lift_float_product(Lifter *l) {
    Value factors[] = {input(l, 1), input(l, 2)};
    output(l, 0, map_parts(l, l->form->types[0], multiply, factors, 2));
    if (!may_fuse(l) || l->instruction->guard || !is_given(l, 0)) return;
    uint32_t index = operand(l, 0)->index;
    if (l->copy->plan->flow.read_counts[index] != 1) return;
    commit_writes(l);
    l->registers[index].product_form = l->form;
    l->registers[index].factors[0] = factors[0];
    l->registers[index].factors[1] = factors[1];
}

static const Value *factors_of(const Lifter *l, unsigned index) {
    if (!may_fuse(l) || operand(l, index)->kind != OPERAND_REGISTER) return NULL;
    const Register *term = &l->registers[operand(l, index)->index];
    bool is_fusable = term->block == l->block + 1 && term->product_form &&
                      term->product_form->types[0] == l->form->types[0] &&
                      term->product_form->has[MOD_ftz] == has(l, MOD_ftz);
    return is_fusable ? term->factors : NULL;
}

static Value signed_term(Lifter *l, unsigned index, Value value) {
    if (index == 1 || l->form->op == OP_ADD) return value;
    Value negated = negate(l, l->form->types[0], value);
    if (map_get(&l->flushed, (uintptr_t)value))
        need_memory(l, map_put(&l->flushed, (uintptr_t)negated, negated));
    return negated;
}

void lift_float_sum(Lifter *l) {
    PtxType type = l->form->types[0];
    for (unsigned index = 1; index <= 2; index++) {
        const Value *factors = factors_of(l, index);
        if (!factors) continue;
        Value terms[] = {signed_term(l, index, factors[0]), factors[1],
                         signed_term(l, 3 - index, input(l, 3 - index))};
        output(l, 0, map_parts(l, type, fuse, terms, 3));
        return;
    }
    Value terms[] = {input(l, 1), signed_term(l, 2, input(l, 2))};
    output(l, 0, map_parts(l, type, add, terms, 2));
}

void lift_fma(Lifter *l) { lift_by_parts(l, fuse); }

/* x86 makes negative NaNs, which print as "-nan". These operations are where programs get theirs,
 * and are slow enough to hide the cost of making them a GPU's. */
static Value with_gpu_nan(Lifter *l, PtxType type, Value value) {
    if (type != TYPE_F32 || has(l, MOD_approx) || has(l, MOD_full)) return value;
    return SELECT(IS_NAN(value), canonical_nan(l, l->f32), value);
}

void lift_float_division(Lifter *l) {
    PtxType type = l->form->types[0];
    bool is_reciprocal = l->form->op == OP_RCP;
    Value a = is_reciprocal ? CONSTANT(type_of(l, type), 1.0) : input(l, 1);
    Value b = input(l, is_reciprocal ? 1 : 2);
    if (needs_service(l, type)) {
        output(l, 0, round_by_service(l, DOUBLE_DIVIDE, a, b, b));
        return;
    }
    b = working(l, type, b);
    /* div.approx multiplies by a reciprocal, which vanishes for so large a divisor. */
    if (has(l, MOD_approx) && !is_reciprocal)
        b = SELECT(FIS(FABS(b), OGT, 0x1p126), FMUL(b, 0x1p126), b);
    a = working(l, type, a);
    Value real = FDIV(a, b);
    Value quotient = flushes_by_doubling(l, type, real)
                         ? from_real_and_double(l, type, real, FDIV(FADD(a, a), b))
                         : from_real(l, type, real);
    output(l, 0, with_gpu_nan(l, type, quotient));
}

void lift_sqrt(Lifter *l) {
    PtxType type = l->form->types[0];
    Value a = input(l, 1);
    if (needs_service(l, type))
        output(l, 0, round_by_service(l, DOUBLE_SQRT, a, a, a));
    else
        output(l, 0, with_gpu_nan(l, type, from_real(l, type, CALL1("sqrt", working(l, type, a)))));
}

static Value change_sign(Lifter *l, PtxType type, const Value *x) {
    Value real = to_real(l, type, x[0]);
    return narrow_real(l, type, l->form->op == OP_NEG ? FNEG(real) : FABS(real), TO_NEAREST);
}

void lift_float_sign(Lifter *l) { lift_by_parts(l, change_sign); }

/* A NaN loses to a number, and -0 is less than +0. */
static Value bound_reals(Lifter *l, Value a, Value b) {
    if (LLVMIsConstant(a) && !LLVMIsConstant(b)) return bound_reals(l, b, a);
    bool is_min = l->form->op == OP_MIN;
    Value result = SELECT(is_min ? FIS(a, OLT, b) : FIS(a, OGT, b), a, b);
    bool may_tie = !LLVMIsConstant(b) || !LLVMIsNull(FIS(b, OEQ, 0.0));
    if (may_tie && !(LLVMIsNull(b) && !is_min)) {
        Value a_bits = as_integer(l, a), b_bits = as_integer(l, b);
        Value tied = is_min ? OR(a_bits, b_bits) : AND(a_bits, b_bits);
        result = SELECT(FIS(a, OEQ, b), bit_cast(l, tied, LLVMTypeOf(a)), result);
    }
    if (has(l, MOD_NaN)) return SELECT(FIS(a, UNO, b), canonical_nan(l, LLVMTypeOf(a)), result);
    return SELECT(IS_NAN(b), a, result);
}

static Value bound(Lifter *l, PtxType type, const Value *x) {
    Value a = to_real(l, type, x[0]), b = to_real(l, type, x[1]);
    if (!has(l, MOD_xorsign)) return narrow_real(l, type, bound_reals(l, a, b), TO_NEAREST);
    Value sign = bit_cast(l, XOR(as_integer(l, a), as_integer(l, b)), l->f32);
    Value result = CALL2("copysign", bound_reals(l, FABS(a), FABS(b)), sign);
    return narrow_real(l, type, result, TO_NEAREST);
}

void lift_float_bound(Lifter *l) { lift_by_parts(l, bound); }

void lift_testp(Lifter *l) {
    Value size = FABS(input(l, 1)), is_finite = FIS(size, OLT, (double)INFINITY);
    double least_normal = l->form->types[0] == TYPE_F32 ? FLT_MIN : DBL_MIN;
    Value is_subnormal = AND(FIS(size, OGT, 0.0), FIS(size, OLT, least_normal));
    output(l, 0,
           has(l, MOD_finite)       ? is_finite
           : has(l, MOD_infinite)   ? FIS(size, OEQ, (double)INFINITY)
           : has(l, MOD_number)     ? NOT(IS_NAN(size))
           : has(l, MOD_notanumber) ? IS_NAN(size)
           : has(l, MOD_normal)     ? AND(is_finite, NOT(is_subnormal))
                                    : is_subnormal);
}

void lift_copysign(Lifter *l) { output(l, 0, CALL2("copysign", input(l, 2), input(l, 1))); }
