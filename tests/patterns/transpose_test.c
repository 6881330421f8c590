#include "support.h"

#include <string.h>

typedef struct {
    size_t rows, columns, batch, gap; /* the gap follows each row and matrix, in elements */
} Case;

static void try_transpose(ElementShape element, Case shape) {
    describe("transpose of %zu x %zu x %zu, %zu bytes each", shape.batch, shape.rows, shape.columns,
             element.bytes);
    size_t bytes = element.bytes;
    size_t in_pitch = shape.columns + shape.gap, in_stride = shape.rows * in_pitch + shape.gap;
    size_t out_pitch = shape.rows + shape.gap, out_stride = shape.columns * out_pitch + shape.gap;
    Buffer in = buffer_new(shape.batch * in_stride, bytes, element.skew);
    Buffer out = buffer_new(shape.batch * out_stride, bytes, 0);
    HdTranspose job = {.element_bytes = bytes,
                       .out = out.device,
                       .in = in.device,
                       .rows = shape.rows,
                       .columns = shape.columns,
                       .batch = shape.batch};
    if (shape.gap) {
        job.in_pitch = in_pitch * bytes;
        job.in_stride = in_stride * bytes;
        job.out_pitch = out_pitch * bytes;
        job.out_stride = out_stride * bytes;
    }
    ASSERT_OK(hd_transpose(&job, NULL));

    for (size_t matrix = 0; matrix < shape.batch; matrix++)
        for (size_t row = 0; row < shape.rows; row++)
            for (size_t column = 0; column < shape.columns; column++)
                memcpy(out.host + (matrix * out_stride + column * out_pitch + row) * bytes,
                       in.host + (matrix * in_stride + row * in_pitch + column) * bytes, bytes);
    buffer_check(&out);
    buffer_check(&in);
}

static void any_shape_pitched_and_batched(void **state) {
    (void)state;
    const Case cases[] = {{0, 5, 1, 0},    {1, 1, 1, 0},    {64, 64, 1, 0},
                          {65, 129, 1, 0}, {130, 63, 3, 5}, {2001, 3, 1, 0},
                          {2, 1500, 2, 1}, {4, 4, 700, 0},  {128, 192, 2, 4}};
    FOR_ELEMENT_SHAPES (element) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) try_transpose(*element, cases[i]);
    }
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    Buffer x = buffer_of(HD_F32, 12, 0);
    const HdTranspose good = {
        .element_bytes = 4, .out = x.device, .in = x.device + 24, .rows = 2, .columns = 3};
    HdTranspose job = good;
    job.in_pitch = 8;
    assert_refused(hd_transpose(&job, NULL), "in_pitch is less than a row");
    job = good;
    job.in = job.out;
    assert_refused(hd_transpose(&job, NULL), "out overlaps in");
    job = good;
    job.rows = job.columns = (size_t)1 << 32;
    assert_refused(hd_transpose(&job, NULL), "larger than");
    buffer_check(&x);
}

int run_transpose_tests(void) {
    const struct CMUnitTest transpose[] = {
        cmocka_unit_test(any_shape_pitched_and_batched),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(transpose, NULL, NULL);
}
