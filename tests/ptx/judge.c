/* What PTX leaves open: NaN payloads, division by zero, and the error of approximate forms. */
#include "forms.h"

#include <inttypes.h>
#include <math.h>

void print_case(const Trial *trial, unsigned index) {
    fprintf(stderr, "  %s", trial->form.text);
    for (unsigned i = 0; i < trial->input_count; i++)
        fprintf(stderr, " %" PRIx64, operand_value(trial->inputs[i], index));
    fprintf(stderr, " (case %u):", index);
}

static double largest(PtxType type) {
    return type == TYPE_F16 ? 0x1p16 : type == TYPE_F64 ? INFINITY : 0x1p128;
}

static double last_place(PtxType type) {
    return type == TYPE_F16    ? 0x1p-10
           : type == TYPE_BF16 ? 0x1p-7
           : type == TYPE_F32  ? 0x1p-23
                               : 0x1p-52;
}

typedef struct {
    double exact, relative, absolute;
} Bound;

/* From the PTX manual. It gives none for f64: there, .ftz forms are good to 20 bits. An H100's
 * tanh of bf16 passes the manual's 2^-8 by a hair. */
static Bound bound_of(const PtxForm *form, PtxType type, double a, double b) {
    bool is_half = ptx_types[type].bits == 16;
    double place = type == TYPE_F64 && form->has[MOD_ftz] ? 0x1p-19 : last_place(type);
    double sine_error = fabs(a) <= 2 * M_PI ? exp2(-20.5) : fabs(a) <= 100 * M_PI ? exp2(-14.7) : 2;
    switch (form->op) {
    case OP_DIV:
        if (form->has[MOD_approx] && fabs(b) > 0x1p126)
            return (Bound){isinf(a) ? NAN : a * 0 * copysign(1, b), 0, 4};
        return (Bound){a / b, 2 * place, 0};
    case OP_RCP: return (Bound){1 / a, place, 0};
    case OP_SQRT: return (Bound){sqrt(a), place, 0};
    case OP_RSQRT: return (Bound){1 / sqrt(a), type == TYPE_F32 ? exp2(-22.9) : 2 * place, 0};
    case OP_SIN: return (Bound){sin(a), 0, sine_error};
    case OP_COS: return (Bound){cos(a), 0, sine_error};
    case OP_LG2: return (Bound){log2(a), 0x1p-22, 0x1p-22};
    case OP_EX2: return (Bound){exp2(a), is_half ? 1.08 * place : 2 * place, 0};
    default:
        return (Bound){tanh(a), is_half ? 0 : 0x1p-11,
                       !is_half           ? 0
                       : type == TYPE_F16 ? exp2(-10.987)
                                          : 1.001 * 0x1p-8};
    }
}

static bool is_within(const PtxForm *form, PtxType type, Bound bound, double result) {
    if (isnan(bound.exact) || isnan(result)) return isnan(bound.exact) && isnan(result);
    if (isinf(bound.exact)) return result == bound.exact;
    double error =
        fmax(bound.absolute, bound.relative * fmax(fabs(bound.exact), least_normal(type)));
    if (isinf(result))
        return fabs(bound.exact) + error >= largest(type) && result * bound.exact > 0;
    if (form->has[MOD_ftz] && result == 0) error += least_normal(type);
    return fabs(result - bound.exact) <= error;
}

static double argument(const Trial *trial, PtxType type, unsigned input, unsigned index,
                       unsigned shift) {
    if (input >= trial->input_count) return 0;
    uint64_t bits = operand_value(trial->inputs[input], index) >> shift;
    double value = real_value(type, bits);
    return trial->form.has[MOD_ftz] ? flushed(type, value) : value;
}

static bool judge_approximations(const Trial *trial, const uint64_t *results) {
    PtxType whole = trial->outputs[0], type = ptx_part_type(whole);
    for (unsigned index = 0; index < trial->cases; index++)
        for (unsigned shift = 0; shift < ptx_types[whole].bits; shift += ptx_types[type].bits) {
            double a = argument(trial, type, 0, index, shift),
                   b = argument(trial, type, 1, index, shift);
            double result = real_value(type, results[index] >> shift);
            /* These read only the upper half, where a NaN may look like infinity. */
            if (type == TYPE_F64 && trial->form.has[MOD_ftz] && isnan(a)) continue;
            Bound bound = bound_of(&trial->form, type, a, b);
            if (is_within(&trial->form, type, bound, result)) continue;
            print_case(trial, index);
            fprintf(stderr, " %a is too far from %a\n", result, bound.exact);
            return false;
        }
    return true;
}

static uint64_t with_one_nan(PtxType whole, uint64_t bits) {
    PtxType type = whole == TYPE_TF32 ? TYPE_F32 : ptx_part_type(whole);
    if (ptx_types[type].class != CLASS_FLOAT || type == TYPE_E4M3X2 || type == TYPE_E5M2X2)
        return bits;
    unsigned width = ptx_types[type].bits;
    for (unsigned shift = 0; shift < ptx_types[whole].bits; shift += width)
        if (isnan(real_value(type, bits >> shift))) bits |= UINT64_MAX >> (64 - width) << shift;
    return bits;
}

static bool only_moves_bits(PtxOp op) {
    return op == OP_MOV || op == OP_LD || op == OP_LDU || op == OP_SELP || op == OP_SLCT;
}

static bool is_undefined(const Trial *trial, unsigned index) {
    const PtxForm *form = &trial->form;
    bool divides_integers = (form->op == OP_DIV || form->op == OP_REM) &&
                            ptx_types[form->types[0]].class != CLASS_FLOAT;
    return divides_integers && operand_value(trial->inputs[1], index) == 0;
}

bool is_approximate(const Trial *trial) {
    return trial->form.has[MOD_approx] || trial->form.has[MOD_full];
}

bool settle_results(const Trial *trial, uint64_t *columns) {
    if (is_approximate(trial) && !judge_approximations(trial, columns)) return false;
    for (unsigned column = 0; column < trial->output_count; column++)
        for (unsigned index = 0; index < trial->cases; index++, columns++) {
            if (is_approximate(trial) || is_undefined(trial, index))
                *columns = 0;
            else if (!only_moves_bits(trial->form.op))
                *columns = with_one_nan(trial->outputs[column], *columns);
        }
    return true;
}
