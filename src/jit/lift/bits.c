/* Logic, shifts and bit fields. */
#include "jit/lift/ir.h"

void lift_logic(Lifter *l) {
    Value a = input(l, 1);
    switch (l->form->op) {
    case OP_AND: output(l, 0, AND(a, input(l, 2))); break;
    case OP_OR: output(l, 0, OR(a, input(l, 2))); break;
    case OP_XOR: output(l, 0, XOR(a, input(l, 2))); break;
    case OP_NOT: output(l, 0, NOT(a)); break;
    default: output(l, 0, ZEXT(IS(a, EQ, 0), width_of(a))); break;
    }
}

/* Splits the truth table on its first input. */
static Value apply_table(Lifter *l, unsigned table, const Value *inputs, unsigned count) {
    if (!count) return I32(table & 1 ? -1 : 0);
    Value if_clear = apply_table(l, table, inputs + 1, count - 1);
    Value if_set = apply_table(l, table >> (1U << (count - 1)), inputs + 1, count - 1);
    return XOR(if_clear, AND(inputs[0], XOR(if_clear, if_set)));
}

void lift_lop3(Lifter *l) {
    Value inputs[] = {input(l, 1), input(l, 2), input(l, 3)};
    output(l, 0, apply_table(l, (uint8_t)operand(l, 4)->value, inputs, 3));
}

/* PTX's shifts take any 32-bit count. */
static Value shift(Lifter *l, LLVMOpcode op, Value value, Value count) {
    unsigned bits = width_of(value);
    Value is_small = IS(count, ULT, bits);
    if (op == LLVMAShr) return ASHR(value, ZEXT(SELECT(is_small, count, bits - 1), bits));
    Value shifted = ir_binary(l, op, TERM(value), TERM(ZEXT(AND(count, bits - 1), bits)));
    return SELECT(is_small, shifted, 0);
}

static Value low_ones(Lifter *l, Type type, Value count) {
    return NOT(shift(l, LLVMShl, CONSTANT(type, -1), count));
}

void lift_shift(Lifter *l) {
    LLVMOpcode right = is_signed(l->form->types[0]) ? LLVMAShr : LLVMLShr;
    output(l, 0, shift(l, l->form->op == OP_SHL ? LLVMShl : right, input(l, 1), input(l, 2)));
}

void lift_funnel_shift(Lifter *l) {
    Value low = input(l, 1), high = input(l, 2), count = input(l, 3);
    Value wrapped =
        has(l, MOD_l) ? CALL3("fshl", high, low, count) : CALL3("fshr", high, low, count);
    Value whole_word = has(l, MOD_l) ? low : high;
    output(l, 0, has(l, MOD_clamp) ? SELECT(IS(count, ULT, 32), wrapped, whole_word) : wrapped);
}

void lift_bit_count(Lifter *l) {
    Value a = input(l, 1);
    switch (l->form->op) {
    case OP_POPC: output(l, 0, TRUNC(CALL1("ctpop", a), 32)); break;
    case OP_CLZ: output(l, 0, TRUNC(CLZ(a), 32)); break;
    default: output(l, 0, CALL1("bitreverse", a)); break;
    }
}

void lift_bfind(Lifter *l) {
    Value a = input(l, 1);
    unsigned top = width_of(a) - 1;
    if (is_signed(l->form->types[0])) a = XOR(a, ASHR(a, top));
    Value zeros = TRUNC(CLZ(a), 32);
    output(l, 0, has(l, MOD_shiftamt) ? SELECT(IS(a, EQ, 0), -1, zeros) : SUB(top, zeros));
}

/* A search downwards is one upwards in the reversed mask. */
void lift_fns(Lifter *l) {
    Value mask = input(l, 1), base = input(l, 2), offset = input(l, 3);
    Value is_down = IS(offset, SLT, 0), wanted = CALL2("abs", offset, CONSTANT(l->i1, 0));
    Value start = SELECT(is_down, XOR(base, 31), base);
    Value ahead =
        AND(SELECT(is_down, CALL1("bitreverse", mask), mask), shift(l, LLVMShl, I32(-1), start));
    Value position = I32(0);
    for (unsigned step = 16; step; step /= 2) {
        Value further = ADD(position, step);
        Value passed = CALL1("ctpop", AND(ahead, low_ones(l, l->i32, further)));
        position = SELECT(IS(passed, ULT, wanted), further, position);
    }
    position = SELECT(is_down, XOR(position, 31), position);
    Value found = SELECT(IS(CALL1("ctpop", ahead), UGE, wanted), position, -1);
    Value at_base = SELECT(TRUNC(shift(l, LLVMLShr, mask, base), 1), base, -1);
    output(l, 0, SELECT(IS(offset, EQ, 0), at_base, found));
}

/* The lowest `length` bits, extended; nothing for a length of 0. */
static Value extend_field(Lifter *l, Value value, Value length, bool as_signed) {
    if (!as_signed) return AND(value, low_ones(l, LLVMTypeOf(value), length));
    unsigned bits = width_of(value);
    Value unused = SUB(bits, SELECT(IS(length, ULT, bits), length, bits));
    return shift(l, LLVMAShr, shift(l, LLVMShl, value, unused), unused);
}

/* The manual takes the low byte of a position or length, but ptxas does so only for 32 bits. */
static Value field_bound(Lifter *l, unsigned index) {
    return bits_of(l->form->types[0]) == 32 ? AND(input(l, index), 0xff) : input(l, index);
}

void lift_bfe(Lifter *l) {
    bool as_signed = is_signed(l->form->types[0]);
    Value field = shift(l, as_signed ? LLVMAShr : LLVMLShr, input(l, 1), field_bound(l, 2));
    output(l, 0, extend_field(l, field, field_bound(l, 3), as_signed));
}

void lift_bfi(Lifter *l) {
    Value field = input(l, 1), rest = input(l, 2), position = field_bound(l, 3);
    Value ones = low_ones(l, LLVMTypeOf(rest), field_bound(l, 4));
    Value mask = shift(l, LLVMShl, ones, position);
    output(l, 0, OR(AND(shift(l, LLVMShl, field, position), mask), AND(rest, NOT(mask))));
}

static Value clamped_or_wrapped(Lifter *l, unsigned index) {
    return has(l, MOD_wrap) ? AND(input(l, index), 31) : input(l, index);
}

void lift_bmsk(Lifter *l) {
    Value ones = low_ones(l, l->i32, clamped_or_wrapped(l, 2));
    output(l, 0, shift(l, LLVMShl, ones, clamped_or_wrapped(l, 1)));
}

void lift_szext(Lifter *l) {
    bool as_signed = is_signed(l->form->types[0]);
    output(l, 0, extend_field(l, input(l, 1), clamped_or_wrapped(l, 2), as_signed));
}

/* Each mode of prmt stands for four selectors, chosen by two bits. */
static Value selectors_of(Lifter *l, Value control) {
    static const struct {
        PtxModifier mode;
        uint64_t selectors;
    } modes[] = {{MOD_f4e, 0x6543543243213210}, {MOD_b4e, 0x0123701267015670},
                 {MOD_rc8, 0x3333222211110000}, {MOD_ecl, 0x3333322232113210},
                 {MOD_ecr, 0x3210221011100000}, {MOD_rc16, 0x3232101032321010}};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (has(l, modes[i].mode))
            return TRUNC(LSHR(modes[i].selectors, ZEXT(MUL(AND(control, 3), 16), 64)), 32);
    return control;
}

void lift_prmt(Lifter *l) {
    Value a = input(l, 1), b = input(l, 2), selectors = selectors_of(l, input(l, 3));
    Value result = I32(0);
    for (unsigned i = 0; i < 4; i++) {
        Value selector = LSHR(selectors, 4 * i);
        Value word = SELECT(IS(AND(selector, 4), EQ, 0), a, b);
        Value byte = LSHR(word, MUL(AND(selector, 3), 8));
        Value wants_sign = IS(AND(selector, 8), NE, 0);
        if (!LLVMIsNull(wants_sign)) byte = SELECT(wants_sign, ASHR(SHL(byte, 24), 31), byte);
        result = OR(SHL(AND(byte, 0xff), 8 * i), result);
    }
    output(l, 0, result);
}
