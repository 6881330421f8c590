/* How a matrix is spread over a warp: in tiles of 8 rows, in each of which lane 4g + t holds a run
 * of row g, the t-th of four. PTX fixes this for mma, and an H100's wmma uses it too. The
 * right-hand factor counts as its transpose, so that the runs of both factors lie along k. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TILE_ROWS = 8, QUAD = 4 };

typedef struct {
    unsigned rows, columns;
    unsigned run; /* its length */
    bool is_right;
} FragmentShape;

static inline unsigned tiles_across(FragmentShape shape) {
    return shape.columns / shape.run / QUAD;
}

/* Which of a lane's runs lies in a tile. Tiles go along bands, which are two deep except in the
 * right-hand factor. */
static inline unsigned run_in_tile(FragmentShape shape, unsigned down, unsigned across) {
    unsigned band = shape.rows == TILE_ROWS || shape.is_right ? 1 : 2;
    return (down / band * tiles_across(shape) + across) * band + down % band;
}

/* Row 0 of SERVICE_MATRIX_PRODUCT. Then come a row for each run of the left factor and of the right
 * one, and for each of the sums, which are f32, s32 or f64. The new sums are the results. */
typedef union {
    struct {
        uint8_t m, n, k;
        uint8_t left_type, right_type; /* each a PtxType */
        bool saturates;
    };
    uint64_t bits;
} MatrixProduct;
