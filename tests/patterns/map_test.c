#include "support.h"

#include <string.h>

static void takes_inputs_of_mixed_types_the_index_and_scalars(void **state) {
    (void)state;
    FOR_SIZES (count) {
        for (size_t skew = 0; skew < 2; skew++) {
            describe("map of %zu, skew %zu", count, skew);
            Buffer x = buffer_of(HD_F32, count, skew), y = buffer_of(HD_I64, count, 0);
            Buffer out = buffer_of(HD_F64, count, 0);
            float a = 2.5F;
            int64_t mask = 0xFFFF;
            HdMap job = {.expression = "fmaxf(a * x, 0) + (double)((y & mask) - i)",
                         .type = HD_F64,
                         .out = out.device,
                         .count = count,
                         .inputs = {{"x", HD_F32, x.device}, {"y", HD_I64, y.device}},
                         .scalars = {{"a", HD_F32, &a}, {"mask", HD_I64, &mask}}};
            ASSERT_OK(hd_map(&job, NULL));
            for (size_t i = 0; i < count; i++) {
                long double scaled = a * value_of(HD_F32, buffer_get(&x, i));
                long double masked = buffer_get(&y, i) & mask;
                buffer_set(&out, i, bits_from(HD_F64, (scaled > 0 ? scaled : 0) + masked - i));
            }
            buffer_check(&out);
            buffer_check(&x);
            buffer_check(&y);
        }
    }
}

static void works_in_place_in_every_type(void **state) {
    (void)state;
    FOR_TYPES (type) {
        HdMap job = {.expression = "x / 2", .type = type, .inputs = {{"x", type, NULL}}};
        ASSERT_OK(hd_map_compile(&job));
        FOR_SIZES (count) {
            describe("map in place, type %d, %zu", type, count);
            Buffer x = buffer_of(type, count, 0);
            job.count = count;
            job.inputs[0].data = job.out = x.device;
            ASSERT_OK(hd_map(&job, NULL));
            for (size_t i = 0; i < count; i++)
                buffer_set(&x, i, bits_from(type, value_of(type, buffer_get(&x, i)) / 2));
            buffer_check(&x);
        }
    }
}

static void expressions_know_the_usual_types_and_limits(void **state) {
    (void)state;
    Buffer out = buffer_of(HD_U64, 1, 0);
    HdMap job = {.expression =
                     "(uint8_t)(i + 257) + (uint16_t)-1 + UINT64_C(1) * INT32_MAX + "
                     "(FLT_MAX * 2 == INFINITY) + (1 + DBL_EPSILON > 1) + (INT64_MIN < INT_MIN)",
                 .type = HD_U64,
                 .out = out.device,
                 .count = 1};
    ASSERT_OK(hd_map(&job, NULL));
    buffer_set(&out, 0, UINT64_C(1) + UINT16_MAX + INT32_MAX + 3);
    buffer_check(&out);
}

static void a_bad_expression_returns_the_compilers_message(void **state) {
    (void)state;
    HdMap job = {.expression = "x + no_such_name", .type = HD_F32, .inputs = {{"x", HD_F32, NULL}}};
    assert_int_equal(hd_map_compile(&job), HD_BAD_EXPRESSION);
    assert_non_null(strstr(hd_last_error(), "no_such_name"));
    assert_non_null(strstr(hd_last_error(), "expression"));
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    Buffer x = buffer_of(HD_F32, 8, 0);
    const HdMap good = {"x", HD_F32, x.device, 4, {{"x", HD_F32, x.device}}, {{0}}};
    assert_refused(hd_map(NULL, NULL), "NULL");
    HdMap job = good;
    job.expression = NULL;
    assert_refused(hd_map(&job, NULL), "expression is NULL");
    job = good;
    job.inputs[0].name = "x y";
    assert_refused(hd_map(&job, NULL), "'x y' cannot name");
    job = good;
    job.inputs[0].data = x.device + 4;
    assert_refused(hd_map(&job, NULL), "out overlaps x");
    job = good;
    job.out = x.device + 18;
    assert_refused(hd_map(&job, NULL), "out is not aligned");
    job = good;
    job.count = SIZE_MAX;
    assert_refused(hd_map(&job, NULL), "larger than");
    buffer_check(&x);
}

int run_map_tests(void) {
    const struct CMUnitTest map[] = {
        cmocka_unit_test(takes_inputs_of_mixed_types_the_index_and_scalars),
        cmocka_unit_test(works_in_place_in_every_type),
        cmocka_unit_test(expressions_know_the_usual_types_and_limits),
        cmocka_unit_test(a_bad_expression_returns_the_compilers_message),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(map, NULL, NULL);
}
