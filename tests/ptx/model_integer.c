#include "model.h"

#include <string.h>

static bool bit(uint64_t value, uint64_t position) {
    return position < 64 && value >> position & 1;
}

/* The recipes set the carry from bit 31 of %a, and read it back as the second result. */
static uint64_t carried_sum(Case *c, uint64_t a, uint64_t b, unsigned bits) {
    PtxOp op = c->form->op;
    bool subtracts = op == OP_SUB || op == OP_SUBC;
    bool flag = bit(a_of(c->index), 31) != subtracts,
         takes_flag = op != OP_ADD && op != OP_SUB && op != OP_MAD;
    Wide term = number(b, bits, false) + (takes_flag && flag);
    Wide sum = number(a, bits, false) + (subtracts ? -term : term);
    if (HAS(cc)) flag = sum >> bits != 0;
    c->out[1] = subtracts ? (uint32_t)-flag : flag;
    /* The manual does not say what addc makes of a borrow: the hardware adds the complement. */
    c->out[2] = !flag;
    return (uint64_t)sum;
}

static uint64_t sum(Case *c, PtxType type, Wide a, Wide b) {
    if (c->trial->output_count > 1) return carried_sum(c, (uint64_t)a, (uint64_t)b, bits_of(type));
    Wide total = c->form->op == OP_SUB ? a - b : a + b;
    return (uint64_t)(HAS(sat) ? clamped(total, 32, true) : total);
}

static uint64_t product(Case *c, PtxType type, Wide a, Wide b) {
    bool is_24 = c->form->op == OP_MUL24 || c->form->op == OP_MAD24;
    if (is_24) a = number(a, 24, is_signed(type)), b = number(b, 24, is_signed(type));
    unsigned __int128 whole = (unsigned __int128)a * (unsigned __int128)b;
    uint64_t part = whole >> (!HAS(hi) ? 0 : is_24 ? 16 : bits_of(type));
    PtxType result = c->form->slots[0].type;
    return c->form->slot_count == 3
               ? part
               : sum(c, result, number_of(part, result), number_of(c->in[2], result));
}

static uint64_t arithmetic(Case *c, PtxType type, Wide a, Wide b) {
    switch (c->form->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_ADDC:
    case OP_SUBC: return sum(c, type, a, b);
    case OP_SAD: return c->in[2] + (uint64_t)(a < b ? b - a : a - b);
    case OP_DIV: return b ? a / b : 0;
    case OP_REM: return b ? a % b : 0;
    case OP_ABS: return a < 0 ? -a : a;
    case OP_NEG: return -a;
    case OP_MIN:
    case OP_MAX: {
        Wide chosen = (a < b) == (c->form->op == OP_MIN) ? a : b;
        return HAS(relu) && chosen < 0 ? 0 : chosen;
    }
    default: return product(c, type, a, b);
    }
}

static uint64_t dot_product(const Case *c) {
    unsigned count = c->form->op == OP_DP4A ? 4 : 2, width = 32 / count;
    Wide total = c->in[2];
    for (unsigned i = 0; i < count; i++)
        total += number(c->in[0] >> i * width, width, is_signed(c->form->types[0])) *
                 number(c->in[1] >> 8 * (i + 2 * HAS(hi)), 8, is_signed(c->form->types[1]));
    return total;
}

static Wide video_part(const Case *c, Wide a, Wide b) {
    const char *name = c->form->text;
    if (starts_with(name, "vadd")) return a + b;
    if (starts_with(name, "vsub")) return a - b;
    if (starts_with(name, "vavrg")) return a + b >= 0 ? (a + b + 1) >> 1 : (a + b) >> 1;
    if (starts_with(name, "vabsdiff")) return a < b ? b - a : a - b;
    if (starts_with(name, "vset")) return order_holds(c, (a > b) - (a < b));
    return (a < b) == starts_with(name, "vmin") ? a : b;
}

static uint64_t video(const Case *c) {
    unsigned width = strchr(c->form->text, '.')[-1] == '4' ? 8 : 16;
    const PtxType *types = c->form->types + (c->form->types[2] != TYPE_NONE);
    uint64_t result = HAS(add) ? c->in[2] : 0;
    for (unsigned at = 0; at < 32; at += width) {
        Wide part = video_part(c, number(c->in[0] >> at, width, is_signed(types[0])),
                               number(c->in[1] >> at, width, is_signed(types[1])));
        if (HAS(sat)) part = clamped(part, width, is_signed(c->form->types[0]));
        result += HAS(add) ? (uint64_t)part : ((uint64_t)part & ones(width)) << at;
    }
    return result;
}

static uint64_t permuted(const Case *c) {
    uint64_t bytes = c->in[0] | c->in[1] << 32, result = 0;
    for (unsigned i = 0, mode = c->in[2] & 3; i < 4; i++) {
        unsigned selector = HAS(f4e)    ? mode + i
                            : HAS(b4e)  ? (mode - i) & 7
                            : HAS(rc8)  ? mode
                            : HAS(ecl)  ? (i > mode ? i : mode)
                            : HAS(ecr)  ? (i < mode ? i : mode)
                            : HAS(rc16) ? mode % 2 * 2 + i % 2
                                        : c->in[2] >> 4 * i & 15;
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? 0xff * (byte >> 7) : byte) << 8 * i;
    }
    return result;
}

/* Its base and offset come from the recipe. */
static uint64_t nth_set_bit(const Case *c) {
    int base = (int)(a_of(c->index) & 31), offset = (int32_t)b_of(c->index) % 12;
    if (!offset) return bit(c->in[0], base) ? base : -1;
    for (int at = base, left = abs(offset); at >= 0 && at < 32; at += offset > 0 ? 1 : -1)
        if (bit(c->in[0], at) && --left == 0) return at;
    return -1;
}

static uint64_t search(const Case *c, unsigned bits) {
    uint64_t a = number_of(c->in[0], c->form->types[0]) < 0 ? ~c->in[0] : c->in[0];
    int top = (int)bits - 1;
    while (top >= 0 && !bit(a, top)) top--;
    return c->form->op == OP_CLZ || (HAS(shiftamt) && top >= 0) ? (int)bits - 1 - top : top;
}

/* Bit i of the result, for the instructions that move bits about. */
static bool moved_bit(const Case *c, uint64_t i, unsigned bits) {
    const uint64_t *in = c->in;
    bool extends = is_signed(c->form->types[0]);
    uint64_t top = bits - 1, limit = HAS(wrap) ? 31 : UINT32_MAX;
    uint64_t funnel = HAS(wrap) ? in[2] & 31 : in[2] > 32 ? 32 : in[2];
    uint64_t field = bits == 32 ? 0xff : UINT32_MAX; /* as in ptxas's machine code */
    switch (c->form->op) {
    case OP_LOP3: return bit(0xb4, 4 * bit(in[0], i) + 2 * bit(in[1], i) + bit(in[2], i));
    case OP_SHL: return bit(in[0], i - in[1]);
    case OP_SHR: return bit(in[0], extends && i + in[1] > top ? top : i + in[1]);
    case OP_SHF: return bit(in[0] | in[1] << 32, HAS(l) ? i + 32 - funnel : i + funnel);
    case OP_BREV: return bit(in[0], top - i);
    case OP_BFI: {
        uint64_t offset = i - (in[2] & field);
        return offset < (in[3] & field) ? bit(in[0], offset) : bit(in[1], i);
    }
    case OP_BFE: {
        uint64_t position = in[1] & field, length = in[2] & field, last = position + length - 1;
        if (i < length && position + i <= top) return bit(in[0], position + i);
        return extends && length && bit(in[0], last < top ? last : top);
    }
    case OP_BMSK: return i >= (in[0] & limit) && i < (in[0] & limit) + (in[1] & limit);
    case OP_SZEXT:
        return i < (in[1] & limit) ? bit(in[0], i) : extends && bit(in[0], (in[1] & limit) - 1);
    default: give_up("%s has no model", c->form->text);
    }
}

static uint64_t whole_word(const Case *c, unsigned bits) {
    const uint64_t *in = c->in;
    switch (c->form->op) {
    case OP_DP4A:
    case OP_DP2A: return dot_product(c);
    case OP_AND: return in[0] & in[1];
    case OP_OR: return in[0] | in[1];
    case OP_XOR: return in[0] ^ in[1];
    case OP_NOT: return ~in[0];
    case OP_CNOT: return !in[0];
    case OP_POPC: return __builtin_popcountll(in[0]);
    case OP_CLZ:
    case OP_BFIND: return search(c, bits);
    case OP_FNS: return nth_set_bit(c);
    case OP_PRMT: return permuted(c);
    case OP_VSHL: return (in[0] << (in[1] < 32 ? in[1] : 32)) + in[2];
    case OP_VSHR: return (in[0] >> (in[1] < 32 ? in[1] : 32)) + in[2];
    default: break;
    }
    if (c->form->text[0] == 'v') return video(c);
    uint64_t result = 0;
    for (unsigned i = 0; i < bits; i++) result |= (uint64_t)moved_bit(c, i, bits) << i;
    return result;
}

void model_integer(Case *c) {
    PtxType whole = c->form->types[0], type = ptx_part_type(whole);
    uint64_t result;
    if (c->form->op > OP_MAX) {
        result = whole_word(c, bits_of(type));
    } else {
        result = arithmetic(c, type, number_of(c->in[0], type), number_of(c->in[1], type));
        if (type != whole)
            result = (result & 0xffff) | arithmetic(c, type, number_of(c->in[0] >> 16, type),
                                                    number_of(c->in[1] >> 16, type))
                                             << 16;
    }
    c->out[0] = result & ones(bits_of(c->form->slots[0].type));
}
