/* Textures and surfaces, which the driver provides as services. */
#include "jit/lift/ir.h"

static TextureForm geometry_of(const Lifter *l) {
    TextureForm form = {.bits = 0};
    form.is_layered = has(l, MOD_a1d) || has(l, MOD_a2d) || has(l, MOD_acube);
    form.geometry = has(l, MOD_1d) || has(l, MOD_a1d)   ? GEOMETRY_1D
                    : has(l, MOD_2d) || has(l, MOD_a2d) ? GEOMETRY_2D
                    : has(l, MOD_3d)                    ? GEOMETRY_3D
                                                        : GEOMETRY_CUBE;
    return form;
}

/* Three rows from an operand's elements, from `first` on. */
static void put_axes(Lifter *l, TextureForm form, unsigned index, unsigned first, Value *rows) {
    unsigned axes = form.geometry == GEOMETRY_CUBE ? 3 : form.geometry + 1;
    for (unsigned i = 0; i < 3; i++)
        rows[i] = i < axes ? as_integer(l, input_element(l, index, first + i)) : I32(0);
}

/* Operand `index` is the handle, and the next has the layer, if any, and the coordinates. */
static void put_place(Lifter *l, TextureForm form, unsigned index, Value *rows) {
    rows[TEXTURE_ROW_HANDLE] = read_operand(l, operand(l, index), TYPE_U64);
    rows[TEXTURE_ROW_FORM] = I32(form.bits);
    rows[TEXTURE_ROW_SITE] = I32(l->instruction->site);
    put_axes(l, form, index + 1, form.is_layered, &rows[TEXTURE_ROW_X]);
    rows[TEXTURE_ROW_LAYER] = form.is_layered ? input(l, index + 1) : I32(0);
}

void lift_texture_fetch(Lifter *l) {
    TextureForm form = geometry_of(l);
    form.has_float_coordinates = l->form->types[1] == TYPE_F32;
    form.fetch = l->form->op == OP_TLD4 ? FETCH_GATHER
                 : has(l, MOD_level)    ? FETCH_LEVEL
                 : has(l, MOD_grad)     ? FETCH_GRADIENT
                                        : FETCH_BASE;
    form.component = has(l, MOD_g) ? 1 : has(l, MOD_b) ? 2 : has(l, MOD_a) ? 3 : 0;
    Value rows[TEXTURE_ROW_COUNT], channels[4];
    unsigned count = TEXTURE_ROW_LEVEL;
    put_place(l, form, 1, rows);
    if (form.fetch == FETCH_LEVEL) rows[count++] = as_integer(l, input(l, 3));
    if (form.fetch == FETCH_GRADIENT) {
        put_axes(l, form, 3, 0, &rows[TEXTURE_ROW_DX]);
        put_axes(l, form, 4, 0, &rows[TEXTURE_ROW_DY]);
        count = TEXTURE_ROW_COUNT;
    }
    build_service(l->builder, SERVICE_TEXTURE_FETCH, SERVICE_EFFECT_MEMORY, rows, count, channels,
                  4);
    for (unsigned i = 0; i < 4; i++) output_element(l, 0, i, TRUNC(channels[i], 32));
}

void lift_texture_query(Lifter *l) {
    TextureQuery query = has(l, MOD_width)    ? QUERY_WIDTH
                         : has(l, MOD_height) ? QUERY_HEIGHT
                                              : QUERY_DEPTH;
    Value rows[] = {read_operand(l, operand(l, 1), TYPE_U64), I32(query)}, answer;
    build_service(l->builder, SERVICE_TEXTURE_QUERY, SERVICE_EFFECT_MEMORY, rows, COUNT_OF(rows),
                  &answer, 1);
    output(l, 0, TRUNC(answer, 32));
}

void lift_surface_access(Lifter *l) {
    unsigned bits = bits_of(l->form->types[0]), count = l->form->vector;
    unsigned per_row = count * bits > 64 ? count / 2 : count, data_rows = count / per_row;
    TextureForm form = geometry_of(l);
    form.boundary = has(l, MOD_clamp)  ? SURFACE_CLAMP
                    : has(l, MOD_zero) ? SURFACE_ZERO
                                       : SURFACE_TRAP;
    form.bytes = count * bits / 8;
    Value rows[TEXTURE_ROW_COUNT], data[4];
    put_place(l, form, l->form->op == OP_SULD, rows);
    if (l->form->op == OP_SULD) {
        build_service(l->builder, SERVICE_SURFACE_LOAD, SERVICE_EFFECT_MEMORY, rows,
                      TEXTURE_ROW_DATA, data, data_rows);
        for (unsigned i = 0; i < count; i++)
            output_element(l, 0, i, extract_part(l, data[i / per_row], i % per_row, bits));
        return;
    }
    for (unsigned i = 0; i < count; i++) data[i] = input_element(l, 2, i);
    for (unsigned i = 0; i < data_rows; i++)
        rows[TEXTURE_ROW_DATA + i] = join_parts(l, data + i * per_row, per_row);
    build_service(l->builder, SERVICE_SURFACE_STORE, SERVICE_EFFECT_MEMORY, rows,
                  TEXTURE_ROW_DATA + data_rows, NULL, 0);
}
