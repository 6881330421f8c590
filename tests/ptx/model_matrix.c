/* wmma and mma, by the places of elements that the PTX manual gives for mma. */
#include "model.h"

#include <string.h>

enum { MOST_SIDE = 32, AREA_WORDS = 1024 };

typedef struct {
    char name; /* a, b or c */
    PtxType type;
    unsigned rows, columns, count, per_register;
} Matrix;

typedef struct {
    unsigned row, column;
} Position;

static Matrix matrix_of(const Case *c, char name, PtxType type) {
    const char *shape = strstr(c->form->text, "n8k");
    if (!shape) shape = strstr(c->form->text, "n16k");
    if (!shape) shape = strstr(c->form->text, "n32k");
    unsigned n = strtoul(shape + 1, NULL, 10), k = strtoul(strchr(shape, 'k') + 1, NULL, 10);
    unsigned m = shape[-1] == '8' ? 8 : strtoul(shape - 2, NULL, 10);
    Matrix matrix = {name,
                     type,
                     name == 'b' ? k : m,
                     name == 'a' ? k : n,
                     0,
                     bits_of(type) < 32 ? 32 / bits_of(type) : 1};
    matrix.count = matrix.rows * matrix.columns / WARP_CASES;
    return matrix;
}

/* wmma's places are an H100's: 16 rows of A at a time, and m8n32 as m32n8 transposed. */
static Position position_of(Matrix matrix, unsigned lane, unsigned element) {
    if (matrix.columns == 32 && matrix.name != 'a') {
        Matrix turned = matrix;
        turned.name = matrix.name == 'b' ? 'a' : 'c';
        turned.rows = matrix.columns;
        turned.columns = matrix.rows;
        Position at = position_of(turned, lane, element);
        return (Position){at.column, at.row};
    }
    unsigned run = matrix.name == 'c' ? 2 : matrix.per_register, tile = element / run;
    unsigned group = lane / 4, along = lane % 4 * run + element % run;
    if (matrix.name == 'b') {
        unsigned tiles_down = matrix.rows / (4 * run);
        return (Position){tile % tiles_down * 4 * run + along, tile / tiles_down * 8 + group};
    }
    unsigned down = matrix.rows == 8 ? 1 : 2, across = matrix.columns / (4 * run);
    return (Position){tile / (down * across) * 16 + tile % down * 8 + group,
                      tile / down % across * 4 * run + along};
}

static uint64_t element_in(const Case *c, Matrix matrix, unsigned first_input, unsigned lane,
                           unsigned element) {
    Source source = c->trial->inputs[first_input + element / matrix.per_register];
    uint64_t holder = operand_value(source, c->index / WARP_CASES * WARP_CASES + lane);
    return holder >> element % matrix.per_register * bits_of(matrix.type) &
           ones(bits_of(matrix.type));
}

static void put_element(Case *c, Matrix matrix, unsigned element, uint64_t bits) {
    c->out[element / matrix.per_register] |=
        (bits & ones(bits_of(matrix.type))) << element % matrix.per_register * bits_of(matrix.type);
}

static size_t offset_of(const Case *c, Matrix matrix, unsigned lane, unsigned element) {
    Position at = position_of(matrix, lane, element % matrix.count);
    unsigned stride = HAS(row) ? matrix.columns : matrix.rows;
    if (strstr(text_string(&c->trial->code), ", 32;")) stride = 32;
    return (HAS(row) ? at.row * stride + at.column : at.column * stride + at.row) *
           bits_of(matrix.type) / 8;
}

static void move(Case *c) {
    uint32_t area[AREA_WORDS];
    for (uint32_t i = 0; i < AREA_WORDS; i++) area[i] = (i * 0x01030507 + 0x2010) & 0x3f7f3f7f;
    Matrix matrix = matrix_of(c, HAS(a) ? 'a' : HAS(b) ? 'b' : 'c', c->form->types[0]);
    size_t size = bits_of(matrix.type) / 8;
    if (HAS(load)) {
        for (unsigned element = 0; element < c->trial->output_count * matrix.per_register;
             element++) {
            uint64_t bits = 0;
            memcpy(&bits, (char *)area + offset_of(c, matrix, c->index, element), size);
            put_element(c, matrix, element, bits);
        }
        return;
    }
    for (unsigned lane = 0; lane < WARP_CASES; lane++)
        for (unsigned element = 0; element < matrix.count; element++) {
            uint64_t bits = element_in(c, matrix, 0, lane, element);
            memcpy((char *)area + offset_of(c, matrix, lane, element), &bits, size);
        }
    for (unsigned i = c->index; i < AREA_WORDS; i += WARP_CASES)
        c->out[0] = c->out[0] * 0x9e3779b97f4a7c15 + area[i];
}

static void gather(const Case *c, Matrix matrix, unsigned first_input, double values[][MOST_SIDE]) {
    PtxType type = matrix.type == TYPE_TF32 ? TYPE_F32 : matrix.type;
    for (unsigned lane = 0; lane < WARP_CASES; lane++)
        for (unsigned element = 0; element < matrix.count; element++) {
            Position at = position_of(matrix, lane, element);
            uint64_t bits = element_in(c, matrix, first_input, lane, element);
            values[at.row][at.column] =
                is_real(type) ? real_value(type, bits) : (double)number_of(bits, type);
        }
}

static void multiply(Case *c) {
    const PtxType *types = c->form->types;
    bool names_factors = types[2] != TYPE_NONE;
    Matrix factor = matrix_of(c, 'a', names_factors ? types[1] : TYPE_F16),
           result = matrix_of(c, 'c', types[0]);
    double a[MOST_SIDE][MOST_SIDE] = {0}, b[MOST_SIDE][MOST_SIDE] = {0},
           sums[MOST_SIDE][MOST_SIDE] = {0};
    unsigned a_count = c->form->slots[1].count, b_count = c->form->slots[2].count;
    gather(c, factor, 0, a);
    gather(c, matrix_of(c, 'b', names_factors ? types[2] : TYPE_F16), a_count, b);
    gather(c, matrix_of(c, 'c', types[names_factors ? 3 : 1]), a_count + b_count, sums);
    for (unsigned element = 0; element < result.count; element++) {
        Position at = position_of(result, c->index % WARP_CASES, element);
        double sum = sums[at.row][at.column];
        for (unsigned k = 0; k < factor.columns; k++) sum += a[at.row][k] * b[k][at.column];
        if (is_real(result.type))
            put_element(c, result, element, real_bits(result.type, sum));
        else
            put_element(c, result, element,
                        HAS(satfinite) ? clamped((Wide)sum, 32, true) : (Wide)sum);
    }
}

void model_matrix(Case *c) {
    if (HAS(load) || HAS(store))
        move(c);
    else
        multiply(c);
}
