/* Warp-wide matrices: wmma, mma, ldmatrix and stmatrix. wmma's m8n32 is m32n8 transposed: its
 * factors change places. */
#include "jit/fragments.h"
#include "jit/lift/ir.h"

#include <string.h>

enum { MOST_ELEMENTS = 32 };

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C } Matrix;

typedef struct {
    Matrix matrix;
    PtxType type;
    bool is_transposed;
    FragmentShape shape;
    unsigned count; /* of the elements in a lane */
} Fragment;

static Fragment fragment_of(const Lifter *l, Matrix matrix, PtxType type) {
    char *rest = strstr(l->form->text, ".m");
    while (rest[2] > '9') rest = strstr(rest + 1, ".m");
    unsigned m = strtoul(rest + 2, &rest, 10), n = strtoul(rest + 1, &rest, 10);
    unsigned k = strtoul(rest + 1, NULL, 10);
    bool is_transposed = matrix == MATRIX_B || (matrix == MATRIX_C && n > m);
    FragmentShape shape = {is_transposed ? n : m, k, bits_of(type) < 32 ? 32 / bits_of(type) : 1,
                           matrix == (n > m ? MATRIX_A : MATRIX_B)};
    if (matrix == MATRIX_C) {
        shape.columns = is_transposed ? m : n;
        shape.run = 2;
    }
    return (Fragment){matrix, type, is_transposed, shape, shape.rows * shape.columns / WARP_LANES};
}

static unsigned per_register(Fragment f) { return bits_of(f.type) < 32 ? 32 / bits_of(f.type) : 1; }

static Value element_of(Lifter *l, Fragment f, Value holder, unsigned element) {
    Value bits = extract_part(l, holder, element % per_register(f), bits_of(f.type));
    return bit_cast(l, bits, type_of(l, f.type));
}

/* Registers beyond the matrix repeat it. */
static void output_fragment(Lifter *l, Fragment f, const Value *elements) {
    for (unsigned i = 0, at = 0; i < l->form->slots[0].count; i++, at += per_register(f)) {
        if (at == f.count) at = 0;
        output_element(l, 0, i, join_parts(l, elements + at, per_register(f)));
    }
}

static Value input_of(Lifter *l, Fragment f, unsigned index, unsigned element) {
    return element_of(l, f, input_element(l, index, element / per_register(f)), element);
}

static Value lane_row(Lifter *l) { return LSHR(build_special(l->builder, SPECIAL_LANE), 2); }

static Value lane_run(Lifter *l) { return AND(build_special(l->builder, SPECIAL_LANE), QUAD - 1); }

static void gather_warp(Lifter *l) {
    build_wait(l->builder, WAIT_WARP_SYNC, l->instruction->site, NULL, NULL, I32(-1));
}

/* After gather_warp there is nobody to wait for, but the checker wants to see the members. */
static Value from_lane(Lifter *l, Value value, Value lane) {
    Value words[2], members = I32(l->checked ? -1 : 0);
    for (unsigned i = 0; i < width_of(value) / 32; i++)
        words[i] = build_wait(l->builder, WAIT_WARP_SHUFFLE, l->instruction->site,
                              extract_part(l, value, i, 32), lane, members);
    return join_parts(l, words, width_of(value) / 32);
}

/* ---- wmma.load and wmma.store ---- */

static void move_run(Lifter *l, Fragment f, Location at, Value step, Value *elements) {
    bool stores = has(l, MOD_store);
    unsigned together = step ? 1 : per_register(f), bits = together * bits_of(f.type);
    for (unsigned i = 0; i < f.shape.run; i += together) {
        Location place = displaced(l, at, step ? MUL(step, i) : I32(i * bits_of(f.type) / 8));
        Value word = stores ? join_parts(l, elements + i, together) : NULL;
        if (stores)
            store_elements(l, place, 1, &word);
        else
            load_elements(l, place, integer_type(l, bits), 1, &word);
        for (unsigned j = 0; j < together && !stores; j++)
            elements[i + j] = element_of(l, f, word, j);
    }
}

static void move_fragment(Lifter *l) {
    Matrix matrix = has(l, MOD_a) ? MATRIX_A : has(l, MOD_b) ? MATRIX_B : MATRIX_C;
    Fragment f = fragment_of(l, matrix, l->form->types[0]);
    bool stores = has(l, MOD_store), is_by_rows = has(l, MOD_row) != f.is_transposed;
    unsigned bytes = bits_of(f.type) / 8;
    Value elements[MOST_ELEMENTS];
    for (unsigned i = 0; stores && i < f.count; i++) elements[i] = input_of(l, f, 1, i);

    Location base = locate(l, !stores, l->form->space);
    Value pitch =
        MUL(is_given(l, 2) ? input(l, 2) : I32(is_by_rows ? f.shape.columns : f.shape.rows), bytes);
    Value row_step = is_by_rows ? pitch : I32(bytes), column_step = is_by_rows ? I32(bytes) : pitch;
    base = displaced(
        l, base, ADD(MUL(lane_row(l), row_step), MUL(MUL(lane_run(l), f.shape.run), column_step)));
    /* Which lane moves an element is not the program's to know, so the warp moves them as one. */
    gather_warp(l);
    for (unsigned down = 0; down < f.shape.rows / TILE_ROWS; down++)
        for (unsigned across = 0; across < tiles_across(f.shape); across++) {
            Value offset =
                ADD(MUL(row_step, down * TILE_ROWS), MUL(column_step, across * QUAD * f.shape.run));
            move_run(l, f, displaced(l, base, offset), is_by_rows ? NULL : pitch,
                     elements + run_in_tile(f.shape, down, across) * f.shape.run);
        }
    gather_warp(l);
    if (!stores) output_fragment(l, f, elements);
}

/* ---- Products ---- */

void lift_matrix_product(Lifter *l) {
    const PtxType *types = l->form->types;
    bool names_factors = types[2] != TYPE_NONE;
    Fragment a = fragment_of(l, MATRIX_A, names_factors ? types[1] : TYPE_F16);
    Fragment b = fragment_of(l, MATRIX_B, names_factors ? types[2] : TYPE_F16);
    Fragment c = fragment_of(l, MATRIX_C, types[names_factors ? 3 : 1]);
    Fragment d = fragment_of(l, MATRIX_C, types[0]);
    Fragment factors[] = {d.is_transposed ? b : a, d.is_transposed ? a : b};
    MatrixProduct form = {.bits = 0};
    form.m = d.shape.rows;
    form.n = d.shape.columns;
    form.k = a.shape.columns;
    form.left_type = factors[0].type;
    form.right_type = factors[1].type;
    form.saturates = has(l, MOD_satfinite);

    gather_warp(l);
    Value rows[SERVICE_ROWS] = {I64(form.bits)}, results[MOST_ELEMENTS];
    unsigned count = 1;
    for (const Fragment *f = factors; f < factors + COUNT_OF(factors); f++)
        for (unsigned run = 0; run < f->count / f->shape.run; run++)
            rows[count++] = as_integer(l, input_element(l, f->matrix + 1, run));
    for (unsigned i = 0; i < c.count; i++) {
        Value sum = input_of(l, c, 3, i);
        rows[count++] = as_integer(l, is_float(c.type) ? widen_real(l, c.type, sum) : sum);
    }
    build_service(l->builder, SERVICE_MATRIX_PRODUCT, SERVICE_EFFECT_MEMORY, rows, count, results,
                  d.count);
    for (unsigned i = 0; i < d.count && d.type != TYPE_F64; i++) {
        results[i] = TRUNC(results[i], 32);
        if (d.type == TYPE_F16)
            results[i] = narrow_real(l, d.type, bit_cast(l, results[i], l->f32), TO_NEAREST);
    }
    output_fragment(l, d, results);
}

void lift_wmma(Lifter *l) {
    if (has(l, MOD_load) || has(l, MOD_store))
        move_fragment(l);
    else
        lift_matrix_product(l);
}

/* ---- ldmatrix and stmatrix: lane 8i + r gives the address of row r of tile i ---- */

static Location tile_element(Lifter *l, Location rows, unsigned tile, Value row, Value column) {
    rows.address = from_lane(l, rows.address, ADD(row, tile * TILE_ROWS));
    return displaced(l, rows, MUL(column, 2));
}

void lift_tile_move(Lifter *l) {
    bool stores = l->form->op == OP_STMATRIX;
    Location rows = locate(l, !stores, l->form->space);
    unsigned pieces = has(l, MOD_trans) ? 2 : 1, bits = 32 / pieces;
    gather_warp(l);
    for (unsigned tile = 0; tile < l->form->slots[stores].count; tile++) {
        Value parts[2];
        for (unsigned i = 0; i < pieces; i++) {
            Value along = ADD(MUL(lane_run(l), 2), i);
            Location at = has(l, MOD_trans) ? tile_element(l, rows, tile, along, lane_row(l))
                                            : tile_element(l, rows, tile, lane_row(l), along);
            if (stores) {
                parts[i] = extract_part(l, input_element(l, 1, tile), i, bits);
                store_elements(l, at, 1, &parts[i]);
            } else {
                load_elements(l, at, integer_type(l, bits), 1, &parts[i]);
            }
        }
        if (!stores) output_element(l, 0, tile, join_parts(l, parts, pieces));
    }
    gather_warp(l);
}
