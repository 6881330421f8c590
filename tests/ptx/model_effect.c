/* What the recipes of recipes.c must give. */
#include "model.h"

#include <math.h>
#include <string.h>

typedef union {
    uint64_t words[2];
    uint8_t bytes[16];
} Cell;

static bool says(const Case *c, const char *word) { return strstr(c->form->text, word); }

static bool is_in_second_warp(const Case *c) { return c->index % BLOCK_THREADS >= WARP_CASES; }

/* As the kernel's start leaves it. */
static Cell cell_of(const Case *c) {
    uint64_t a = a_of(c->index), b = b_of(c->index);
    switch (c->form->space) {
    case PTX_CONST:
        return c->index % 2 ? (Cell){{0x7f807f80ff01, -2}}
                            : (Cell){{0x8899aabbccddeeff, 0x0123456789abcdef}};
    case PTX_PARAM: return (Cell){{CONSTANTS}};
    case PTX_SHARED: return (Cell){{b, a}};
    case PTX_LOCAL: return (Cell){{a, a}};
    default: return (Cell){{a, b}};
    }
}

static void load(Case *c, Cell cell) {
    PtxType type = c->form->types[0] == TYPE_B128 ? TYPE_B64 : c->form->types[0];
    for (unsigned i = 0, size = bits_of(type) / 8; i < c->trial->output_count; i++) {
        memcpy(&c->out[i], cell.bytes + i * size, size);
        if (size == 1) c->out[i] = (uint16_t)number_of(c->out[i], type);
    }
}

static void store(Case *c) {
    Cell cell = {{a_of(c->index) << (c->form->space == PTX_PARAM ? 32 : 0), b_of(c->index)}};
    c->in[c->form->vector] = a_of(c->index); /* the upper half of a .b128 */
    for (unsigned i = 0, size = bits_of(c->form->types[0]) / 8; i < c->form->vector; i++)
        memcpy(cell.bytes + i * size, &c->in[i], size);
    memcpy(c->out, &cell, sizeof cell);
}

static uint64_t updated(const Case *c, uint64_t old, uint64_t b) {
    PtxType whole = c->form->types[0], type = ptx_part_type(whole);
    if (is_real(type)) {
        uint64_t low = nearest_sum(type, old, b, type == TYPE_F32 && c->form->space != PTX_SHARED);
        return type == whole ? low : low | nearest_sum(type, old >> 16, b >> 16, false) << 16;
    }
    if (HAS(min) || HAS(max))
        return (number_of(old, type) < number_of(b, type)) == HAS(min) ? old : b;
    if (HAS(inc)) return old >= b ? 0 : old + 1;
    if (HAS(dec)) return old == 0 || old > b ? b : old - 1;
    if (HAS(cas)) return old == b ? c->in[2] : old;
    if (HAS(add)) return (old + b) & ones(bits_of(type));
    return HAS(and) ? old & b : HAS(or) ? old | b : HAS(xor) ? old ^ b : b;
}

static void copy(Case *c) {
    Cell cell = {{a_of(c->index), b_of(c->index)}};
    if (c->form->slot_count == 4 && strstr(text_string(&c->trial->code), "16, %w"))
        memset(cell.bytes + c->index % 17, 0, 16 - c->index % 17);
    if (HAS(mbarrier)) cell = (Cell){{HAS(noinc), 1}};
    memcpy(c->out, &cell, sizeof cell);
}

static void memory_barrier(Case *c) {
    if (HAS(inval)) {
        c->out[0] = a_of(c->index);
        c->out[1] = b_of(c->index);
    } else if (HAS(pending_count)) {
        c->out[0] = 5;
    } else if (says(c, ".noComplete")) {
        /* Of the two arrivals that follow, the second ends the next phase if that expects only one.
         */
        c->out[1] = !HAS(arrive_drop);
    } else if (says(c, ".arrive") && c->trial->output_count == 2) {
        bool arrives_twice = strstr(text_string(&c->trial->code), "], 2;");
        c->out[0] = arrives_twice;
        c->out[1] = !(arrives_twice && HAS(arrive_drop));
    } else {
        c->out[0] = c->index % 2;
    }
}

/* ---- Warps and blocks ---- */

static uint64_t input_in(const Case *c, unsigned thread, unsigned threads) {
    return operand_value(c->trial->inputs[0], c->index / threads * threads + thread);
}

static uint32_t members_of(const Case *c) {
    if (!is_in_second_warp(c) || !HAS(sync)) return UINT32_MAX;
    return c->index & 4 ? 0xf0f0f0f0 : 0x0f0f0f0f;
}

/* The members whose operand has the value. */
static uint32_t holders(const Case *c, uint64_t value) {
    uint32_t lanes = 0;
    for (unsigned lane = 0; lane < WARP_CASES; lane++)
        lanes |= (uint32_t)(input_in(c, lane, WARP_CASES) == value) << lane;
    return lanes & members_of(c);
}

static void shuffle(Case *c) {
    int lane = (int)c->index % WARP_CASES, b = (int)c->in[1] & 31,
        segment = (int)(c->in[2] >> 8) & 31;
    int lowest = lane & segment, highest = lowest | ((int)c->in[2] & 31 & ~segment);
    int source = HAS(up)     ? lane - b
                 : HAS(down) ? lane + b
                 : HAS(bfly) ? lane ^ b
                             : lowest | (b & ~segment);
    c->out[1] = HAS(up) ? source >= highest : source <= highest;
    c->out[0] = input_in(c, c->out[1] ? source : lane, WARP_CASES);
}

static void vote(Case *c) {
    bool agree = holders(c, c->in[0]) == members_of(c);
    c->out[1] = agree;
    if (c->form->op == OP_MATCH)
        c->out[0] = HAS(any) || agree ? holders(c, c->in[0]) : 0;
    else if (HAS(ballot))
        c->out[0] = holders(c, 1);
    else
        c->out[0] = HAS(any) ? holders(c, 1) != 0 : agree && (HAS(uni) || c->in[0]);
}

static void reduce(Case *c) {
    c->out[0] = c->in[0];
    for (unsigned lane = 0; lane < WARP_CASES; lane++)
        if (members_of(c) >> lane & 1 && lane != c->index % WARP_CASES)
            c->out[0] = updated(c, c->out[0], input_in(c, lane, WARP_CASES));
}

static uint64_t barrier(const Case *c) {
    if (HAS(arrive)) return is_in_second_warp(c) ? a_of(c->index - WARP_CASES) : 0;
    if (!HAS(red)) return a_of(c->index ^ (HAS(warp) ? 1 : 33));
    unsigned count = 0;
    for (unsigned thread = 0; thread < BLOCK_THREADS; thread++)
        count += input_in(c, thread, BLOCK_THREADS);
    return HAS(popc) ? count : HAS(and) ? count == BLOCK_THREADS : count != 0;
}

/* Each thread's cell is a row of a tile. */
static void move_tiles(Case *c) {
    unsigned lane = c->index % WARP_CASES, warp = c->index - lane;
    if (c->form->op == OP_LDMATRIX) {
        for (unsigned half = 0; half < 2 * c->trial->output_count; half++) {
            unsigned across = lane % 4 * 2 + half % 2, column = HAS(trans) ? lane / 4 : across;
            uint64_t words = a_of(warp + half / 2 * 8 + (HAS(trans) ? across : lane / 4));
            c->out[half / 2] |= (words >> column % 4 * 16 & 0xffff) << half % 2 * 16;
        }
        return;
    }
    Cell cell = {{a_of(c->index), b_of(c->index)}};
    for (unsigned column = 0; lane / 8 < c->trial->input_count && column < 8; column++) {
        unsigned down = HAS(trans) ? column : lane % 8, across = HAS(trans) ? lane % 8 : column;
        uint16_t half = operand_value(c->trial->inputs[lane / 8], warp + down * 4 + across / 2) >>
                        across % 2 * 16;
        memcpy(cell.bytes + 2 * column, &half, sizeof half);
    }
    memcpy(c->out, &cell, sizeof cell);
}

/* ---- Textures ---- */

static unsigned cube_texel(const Case *c) {
    double x = (c->index + 0.25) * 0.0537 - 1.71, y = c->index % 3 + 0.25 - 1.37,
           z = c->index % 4 + 0.75 - 2.173;
    double major = fmax(fabs(x), fmax(fabs(y), fabs(z)));
    unsigned face = major == fabs(x) ? x < 0 : major == fabs(y) ? 2 + (y < 0) : 4 + (z < 0);
    double s[] = {-z, z, x, x, x, -x}, t[] = {-y, -y, z, -z, -y, -y};
    unsigned layer = HAS(acube) ? c->index % 2 * 6 : 0;
    return ((layer + face) * CUBE_WIDTH + (unsigned)((t[face] / major + 1) / 2 * CUBE_WIDTH)) *
               CUBE_WIDTH +
           (unsigned)((s[face] / major + 1) / 2 * CUBE_WIDTH);
}

/* The thread's own, or one to its left or above it. */
static unsigned texel_of(const Case *c, bool to_left, bool above) {
    if (HAS(cube) || HAS(acube)) return cube_texel(c);
    unsigned x = c->index, y = c->index % 3;
    x -= to_left && x;
    y -= above && y;
    unsigned row = HAS(1d)    ? 0
                   : HAS(a1d) ? c->index % 2
                   : HAS(2d)  ? y
                              : y + 3 * (c->index % (HAS(3d) ? 4 : 2));
    return row * BLOCK_THREADS + x;
}

static void fetch(Case *c) {
    uint32_t channels[4];
    unsigned component = HAS(g) + 2 * HAS(b) + 3 * HAS(a);
    for (unsigned i = 0; i < 4; i++)
        channels[i] = c->form->op == OP_TLD4
                          ? texel_channel(texel_of(c, i == 0 || i == 3, i >= 2), component)
                          : texel_channel(texel_of(c, false, false), i);
    Cell cell;
    memcpy(&cell, channels, sizeof cell);
    load(c, cell);
}

static uint64_t control(const Case *c) {
    uint64_t a = a_of(c->index), b = b_of(c->index);
    switch (c->form->op) {
    case OP_BRA: return is_in_second_warp(c) ? a : b;
    case OP_BRX: return is_in_second_warp(c) ? b : a + b;
    case OP_CALL: return a - b;
    case OP_RET: return is_in_second_warp(c) ? 0 : a;
    case OP_EXIT: return c->index % 2 ? 0 : a;
    case OP_BAR:
    case OP_BARRIER: return barrier(c);
    case OP_ACTIVEMASK: return UINT32_MAX;
    case OP_CVTA: return cell_of(c).words[0];
    case OP_ISSPACEP: {
        static const PtxSpace spaces[] = {PTX_LOCAL, PTX_SHARED, PTX_GLOBAL, PTX_CONST};
        PtxSpace space = spaces[2 * is_in_second_warp(c) + c->index % 2];
        return space == c->form->space;
    }
    case OP_TXQ:
    case OP_SUQ: return HAS(width) ? BLOCK_THREADS : HAS(height) ? 3 : 4;
    default: return a;
    }
}

void model_effect(Case *c) {
    Source uniform = {TYPE_B64, ROLE_ALONE};
    Cell unwritten = {{operand_value(uniform, 64), operand_value(uniform, 65)}};
    switch (c->form->op) {
    case OP_LD: load(c, HAS(nc) ? unwritten : cell_of(c)); break;
    case OP_LDU: load(c, unwritten); break;
    case OP_ST:
    case OP_SUST: store(c); break;
    case OP_ATOM:
    case OP_RED:
        c->out[0] = c->in[0];
        c->out[c->form->op == OP_ATOM] = updated(c, c->in[0], c->in[1]);
        break;
    case OP_MEMBAR:
    case OP_FENCE:
        memcpy(c->out, (uint64_t[]){a_of(c->index), b_of(c->index)}, sizeof(Cell));
        break;
    case OP_CP: copy(c); break;
    case OP_MBARRIER: memory_barrier(c); break;
    case OP_SHFL: shuffle(c); break;
    case OP_VOTE:
    case OP_MATCH: vote(c); break;
    case OP_REDUX: reduce(c); break;
    case OP_ELECT: c->out[1] = c->index % WARP_CASES == 0; break;
    case OP_TEX:
    case OP_TLD4:
    case OP_SULD: fetch(c); break;
    case OP_LDMATRIX:
    case OP_STMATRIX: move_tiles(c); break;
    default: c->out[0] = control(c); break;
    }
}
