/* Inline, one product would be thousands of instructions, and kernels unroll dozens of them. */
#include "engine/matrix_product.h"

#include "base/lanes.h"
#include "base/machine.h"
#include "engine/halves.h"
#include "jit/fragments.h"
#include "ptx/code.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
/* A short loop that is unrolled first is no longer vectorised. */
#define VECTOR_LOOP _Pragma("GCC unroll 1")

enum { MOST_SIDE = 32, SUM_RUN = 2, VECTOR = 8 };

typedef uint64_t Row[WARP_LANES];

typedef union {
    float single[MOST_SIDE][MOST_SIDE];
    int32_t whole[MOST_SIDE][MOST_SIDE];
} Matrix;

/* As the bits of a float or an int32_t. */
INLINE uint32_t element_of(PtxType type, uint32_t run, unsigned index) {
    switch (type) {
    case TYPE_F16:
        return (union {
                   float real;
                   uint32_t bits;
               }){from_half(run >> 16 * index & 0xffff)}
            .bits;
    case TYPE_BF16: return run >> 16 * index << 16;
    case TYPE_TF32: return run & ~0x1fffU;
    case TYPE_S8: return (uint32_t)(int32_t)(int8_t)(run >> 8 * index);
    default: return run >> 8 * index & 0xff;
    }
}

/* Both factors become matrices with a row for each k. */
INLINE void read_runs(PtxType type, FragmentShape shape, const Row *rows, Matrix *restrict matrix) {
    for (size_t down = 0; down < shape.rows / TILE_ROWS; down++)
        for (size_t across = 0; across < tiles_across(shape); across++) {
            const uint64_t *row = rows[run_in_tile(shape, down, across)];
            uint32_t lanes[WARP_LANES], runs[QUAD][TILE_ROWS];
            VECTOR_LOOP for (size_t i = 0; i < WARP_LANES; i++) lanes[i] = (uint32_t)row[i];
            VECTOR_LOOP for (size_t g = 0; g < TILE_ROWS; g++) for (size_t t = 0; t < QUAD; t++)
                runs[t][g] = lanes[QUAD * g + t];
            for (size_t t = 0; t < QUAD; t++)
                for (unsigned i = 0; i < shape.run; i++) {
                    int32_t *to =
                        matrix->whole[(across * QUAD + t) * shape.run + i] + down * TILE_ROWS;
                    VECTOR_LOOP for (size_t g = 0; g < TILE_ROWS; g++) to[g] =
                        (int32_t)element_of(type, runs[t][g], i);
                }
        }
}

/* Returns the rows after the factor's. */
INLINE const Row *read_factor(PtxType type, FragmentShape shape, const Row *rows, Matrix *matrix) {
    switch (type) {
    case TYPE_F16: shape.run = 2, read_runs(TYPE_F16, shape, rows, matrix); break;
    case TYPE_BF16: shape.run = 2, read_runs(TYPE_BF16, shape, rows, matrix); break;
    case TYPE_TF32: shape.run = 1, read_runs(TYPE_TF32, shape, rows, matrix); break;
    default: shape.run = 4, read_runs(type, shape, rows, matrix);
    }
    return rows + shape.rows * shape.columns / shape.run / WARP_LANES;
}

typedef union {
    float single[TILE_ROWS][VECTOR];
    int32_t whole[TILE_ROWS][VECTOR];
    uint32_t by_lane[WARP_LANES][SUM_RUN];
} Tile;

INLINE void add_floats(Tile *sums, const Matrix *a, const Matrix *b, size_t top, size_t column,
                       unsigned terms) {
    for (unsigned k = 0; k < terms; k++)
#pragma GCC unroll 8
        for (unsigned row = 0; row < TILE_ROWS; row++)
            VECTOR_LOOP for (unsigned j = 0; j < VECTOR; j++) sums->single[row][j] =
                fmaf(a->single[k][top + row], b->single[k][column + j], sums->single[row][j]);
}

INLINE void add_integers(Tile *sums, const Matrix *a, const Matrix *b, size_t top, size_t column,
                         MatrixProduct form) {
    for (unsigned row = 0; row < TILE_ROWS; row++) {
        int32_t dots[VECTOR] = {0};
        for (unsigned k = 0; k < form.k; k++)
            VECTOR_LOOP for (unsigned j = 0; j < VECTOR; j++) dots[j] +=
                a->whole[k][top + row] * b->whole[k][column + j];
        for (unsigned j = 0; j < VECTOR; j++) {
            int32_t *sum = &sums->whole[row][j];
            if (__builtin_add_overflow(*sum, dots[j], sum) && form.saturates)
                *sum = dots[j] < 0 ? INT32_MIN : INT32_MAX;
        }
    }
}

/* The one shape is m8n8k4, in which a lane holds one element of each factor. */
INLINE void multiply_doubles(Row *rows) {
    double a[WARP_LANES], b[WARP_LANES], sums[SUM_RUN][WARP_LANES];
    memcpy(a, rows[1], sizeof a);
    memcpy(b, rows[2], sizeof b);
    memcpy(sums, rows + 3, sizeof sums);
    for (unsigned i = 0; i < SUM_RUN; i++)
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            for (unsigned k = 0; k < QUAD; k++)
                sums[i][lane] = fma(a[lane / QUAD * QUAD + k],
                                    b[(lane % QUAD * SUM_RUN + i) * QUAD + k], sums[i][lane]);
    memcpy(rows, sums, sizeof sums);
}

MACHINE_VECTORISED void matrix_product(uint32_t lanes, Row rows[]) {
    MatrixProduct form = {.bits = rows[0][first_lane(lanes)]};
    if (form.left_type == TYPE_F64) {
        multiply_doubles(rows);
        return;
    }
    Matrix a, b;
    const Row *next =
        read_factor(form.left_type, (FragmentShape){form.m, form.k, 0, false}, rows + 1, &a);
    next = read_factor(form.right_type, (FragmentShape){form.n, form.k, 0, true}, next, &b);

    FragmentShape shape = {form.m, form.n, SUM_RUN, false};
    Tile tiles[MOST_SIDE / TILE_ROWS] = {0};
    for (size_t down = 0; down < form.m / TILE_ROWS; down++)
        for (size_t across = 0; across < tiles_across(shape); across++) {
            size_t run = run_in_tile(shape, down, across);
            Tile sums;

            VECTOR_LOOP for (size_t lane = 0; lane < WARP_LANES;
                             lane++) for (size_t i = 0; i < SUM_RUN; i++) sums.by_lane[lane][i] =
                (uint32_t)next[run * SUM_RUN + i][lane];
            if (form.left_type == TYPE_S8 || form.left_type == TYPE_U8)
                add_integers(&sums, &a, &b, down * TILE_ROWS, across * VECTOR, form);
            else
                add_floats(&sums, &a, &b, down * TILE_ROWS, across * VECTOR, form.k);
            tiles[run] = sums;
        }
    for (size_t run = 0; run < (size_t)form.m * form.n / (TILE_ROWS * VECTOR); run++)

        VECTOR_LOOP for (size_t lane = 0; lane < WARP_LANES; lane++) for (size_t i = 0; i < SUM_RUN;
                                                                          i++)
            rows[run * SUM_RUN + i][lane] = tiles[run].by_lane[lane][i];
}
