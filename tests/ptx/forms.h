/* Runs every instruction form of ptx/opcodes.def on a device: see docs/ptx.md. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "ptx/code.h"

#include <stdio.h>

enum {
    WARP_CASES = 32,
    BLOCK_THREADS = 64,
    MOST_CASES = 1024,
    BATCH_FORMS = 32,
    MOST_COLUMNS = 24
};

/* The values of one operand in each case. Roles tell operands of one type apart. */
typedef struct {
    PtxType type;
    unsigned role;
} Source;

/* Between them, the first two roles make every pair of edge values. */
enum { ROLE_FIRST, ROLE_SECOND, ROLE_ALONE = 16, ROLE_SMALL = 32 };

/* One form, with or without its optional operands, and the PTX that tries it. */
typedef struct {
    PtxForm form;
    Text code;
    Source inputs[MOST_COLUMNS];
    PtxType outputs[MOST_COLUMNS]; /* each is a column with 64 bits for each case */
    unsigned input_count, output_count, cases;
} Trial;

/* Trials of one row, which make one kernel. */
typedef struct {
    Trial trials[BATCH_FORMS];
    unsigned count, cases, column_count;
    unsigned number; /* among its row's */
    VEC(Source) sources;
    Text ptx;
} Batch;

_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* enumerate.c */
typedef void BatchVisitor(const Batch *batch, void *context);
void visit_batches(PtxOp op, BatchVisitor *visit, void *context);

/* recipes.c */
void write_trial(Trial *trial, bool with_options);
/* Gathers the batch's sources, and writes its module. */
void write_kernel(Batch *batch);

/* operands.c */
uint64_t operand_value(Source source, unsigned index);

static inline uint64_t ones(unsigned count) {
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

typedef struct {
    int exponent_bits, mantissa_bits;
} Format;

/* Of a floating-point type; the pairs of bytes stand for one byte. */
Format format_of(PtxType type);
double real_value(PtxType type, uint64_t bits);
double least_normal(PtxType type);
double flushed(PtxType type, double value);

/* model.c: what an exact form must give. */
void model_results(const Trial *trial, uint64_t *columns);

/* judge.c: makes equal the results that PTX allows to differ. False, after a message, when an
 * approximate result is out of bounds. */
bool settle_results(const Trial *trial, uint64_t *columns);
bool is_approximate(const Trial *trial);
void print_case(const Trial *trial, unsigned index);

/* device.c: the columns of all trials, to be freed; NULL after a message. */
uint64_t *run_batch(const Batch *batch);

#define CONSTANTS 0x80f1e2d3c4b5a697, 0x7f6e5d4c3b2a1908 /* the kernel's last parameter */

enum { CUBE_WIDTH = 4 };

static inline uint32_t texel_channel(unsigned texel, unsigned channel) {
    return 0x40000000 + (4 * texel + channel) * 0x1021;
}

/* Texture objects come first among the handles, then surfaces to read, then surfaces to write.
 * The last is a texture of linear memory, which is all that a GPU reads by one integer. */
enum { GEOMETRY_COUNT = 7, LINEAR_HANDLE = 3 * GEOMETRY_COUNT, HANDLE_COUNT };
extern const PtxModifier geometries[GEOMETRY_COUNT];
