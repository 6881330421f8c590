#include "indices.h"

#include <stdlib.h>
#include <string.h>

/* Large enough to be partitioned: by the tuning of an H100, or by that of its kernels on the CPU.
 */
static size_t partitioned_size(void) { return effort == EFFORT_GPU ? 9000001 : 20001; }

/* Expects of each output whichever of its candidates the device holds, or else the first. */
static void expect_one_winner(const HdScatter *job, Buffer *out, const Buffer *in,
                              TestIndices *indices) {
    size_t bytes = job->element_bytes;
    char *found = malloc(out->count * bytes + 1);
    bool *written = calloc(out->count + 1, sizeof *written);
    assert_true(found && written);
    ASSERT_CUDA(cudaMemcpy(found, out->device, out->count * bytes, cudaMemcpyDeviceToHost));
    for (size_t i = 0, index; i < job->count * job->fanout; i++) {
        if (!indices_get(indices, i, &index)) continue;
        const char *candidate = in->host + i / job->fanout * bytes;
        if (!written[index] || !memcmp(candidate, found + index * bytes, bytes))
            memcpy(out->host + index * bytes, candidate, bytes);
        written[index] = true;
    }
    free(found);
    free(written);
}

static void try_overwriting(ElementShape shape, TestIndices indices, size_t fanout) {
    size_t count = indices.list.count / fanout;
    describe("scatter of %zu by %zu, %zu bytes each", count, fanout, shape.bytes);
    Buffer in = buffer_new(count, shape.bytes, 0);
    Buffer out = buffer_new(indices.limit, shape.bytes, shape.skew);
    HdScatter job = {.element_bytes = shape.bytes,
                     .out = out.device,
                     .out_count = out.count,
                     .in = in.device,
                     .count = count,
                     .indices = indices_for_job(&indices),
                     .fanout = fanout};
    static bool supplies_scratch;
    supplies_scratch = !supplies_scratch;
    Buffer scratch = buffer_new(supplies_scratch ? hd_scatter_scratch_bytes(&job) : 0, 1, 0);
    if (scratch.count) job.scratch = (HdScratch){scratch.device, scratch.count};
    ASSERT_OK(hd_scatter(&job, NULL));
    buffer_download(&scratch);
    buffer_check(&scratch);
    expect_one_winner(&job, &out, &in, &indices);
    buffer_check(&out);
    buffer_check(&in);
    indices_check(&indices);
}

static void one_duplicate_wins_whole(void **state) {
    (void)state;
    FOR_ELEMENT_SHAPES (shape) {
        FOR_SIZES (count) {
            if (count * shape->bytes > 1 << 25) continue;
            try_overwriting(*shape, indices_new(count, count + 1, false), 1);
            try_overwriting(*shape, indices_new(count, count / 8, true), 1);
        }
        try_overwriting(*shape, indices_new(3 * 1001, 2000, true), 3);
    }
}

static void large_outputs_with_random_and_local_indices(void **state) {
    (void)state;
    size_t count = partitioned_size();
    for (size_t bytes = 4; bytes <= (effort == EFFORT_CHECKED ? 4 : 8); bytes *= 2) {
        ElementShape shape = {.bytes = bytes};
        try_overwriting(shape, indices_new(count, 3 * count / 2, false), 1);
        try_overwriting(shape, indices_new(count, 3 * count / 2, true), 1);

        TestIndices local = indices_new(count, count, false);
        for (size_t i = 0; i < count; i++) buffer_set(&local.list, i, count - 1 - i);
        buffer_upload(&local.list);
        try_overwriting(shape, local, 1);
    }
}

static void try_combining(HdScatter job) {
    describe("scatter of %zu by %zu, type %d, op %d", job.count, job.fanout, job.type, job.op);
    Buffer in = buffer_of(job.type, job.count, 1), out = buffer_of(job.type, job.out_count, 1);
    Buffer weights = buffer_of(job.type, job.weight_count, 1);
    /* Products are then never -0, which orders below +0. */
    for (size_t i = 0; i < weights.count; i++)
        buffer_set(&weights, i, bits_from(job.type, i % 7 + 1));
    buffer_upload(&weights);
    TestIndices indices = indices_new(job.count * job.fanout, job.out_count, true);
    job.out = out.device;
    job.in = in.device;
    job.indices = indices_for_job(&indices);
    job.weights = job.weight_count ? weights.device : NULL;
    ASSERT_OK(hd_scatter(&job, NULL));

    for (size_t i = 0, index; i < job.count * job.fanout; i++) {
        if (!indices_get(&indices, i, &index)) continue;
        Bits value = buffer_get(&in, i / job.fanout);
        if (job.weights) value = product(job.type, value, buffer_get(&weights, i % weights.count));
        buffer_set(&out, index, combine(job.type, job.op, buffer_get(&out, index), value));
    }
    buffer_check(&out);
    buffer_check(&in);
    buffer_check(&weights);
    indices_check(&indices);
}

static void combines_with_and_without_weights(void **state) {
    (void)state;
    FOR_TYPES (type) {
        for (HdOp op = HD_SUM; op <= HD_MAX; op++) {
            HdScatter job = {.type = type, .op = op, .out_count = 300, .count = 4097, .fanout = 1};
            try_combining(job);
            job.fanout = job.weight_count = 9;
            job.count = 333;
            try_combining(job);
            job.weight_count = 9 * 333;
            try_combining(job);
        }
    }
    size_t count = partitioned_size();
    try_combining(
        (HdScatter){.type = HD_F32, .op = HD_SUM, .out_count = count, .count = count, .fanout = 1});
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    Buffer x = buffer_of(HD_U32, 16, 0);
    const HdScatter good = {.type = HD_U32,
                            .out = x.device,
                            .out_count = 4,
                            .in = x.device + 16,
                            .count = 4,
                            .indices = {x.device + 32, HD_U32, NULL}};
    HdScatter job = good;
    job.op = HD_MEAN;
    assert_refused(hd_scatter(&job, NULL), "op is not");
    job = good;
    job.weights = x.device + 48;
    assert_refused(hd_scatter(&job, NULL), "weights need an op");
    job.op = HD_SUM;
    job.weight_count = 3;
    assert_refused(hd_scatter(&job, NULL), "weight_count");
    buffer_check(&x);
}

int run_scatter_tests(void) {
    const struct CMUnitTest scatter[] = {
        cmocka_unit_test(one_duplicate_wins_whole),
        cmocka_unit_test(large_outputs_with_random_and_local_indices),
        cmocka_unit_test(combines_with_and_without_weights),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(scatter, NULL, NULL);
}
