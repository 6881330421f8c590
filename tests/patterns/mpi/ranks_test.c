/* The patterns over ranks, against the same job on one device. Every rank makes the whole input,
 * from the same random numbers, and takes its share. A failure ends all ranks. */
#include "../support.h"

#include <heddle/patterns_mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT_ALL_OK(call)                                                                        \
    do {                                                                                           \
        if ((call) != HD_OK) fail_msg("%s", hd_mpi_last_error());                                  \
    } while (0)

typedef enum { SPLIT_UNEVEN, SPLIT_WITH_EMPTY_RANKS, SPLIT_CYCLIC, SPLITS } Split;

static int rank, ranks;

static HdDistribution distribution(Split split) {
    return split == SPLIT_CYCLIC ? HD_CYCLIC : HD_BLOCK;
}

static size_t block_start(Split split, size_t count, int of) {
    if (split == SPLIT_UNEVEN) return count * of * of / ranks / ranks;
    return count * ((of + 1) / 2) / ((ranks + 1) / 2);
}

/* Makes the host's side of `share` this rank's part of `whole`. */
static size_t take_share(Buffer *share, const Buffer *whole, Split split) {
    bool cyclic = split == SPLIT_CYCLIC;
    size_t count = 0, bytes = whole->element_bytes;
    size_t end = cyclic ? whole->count : block_start(split, whole->count, rank + 1);
    for (size_t i = cyclic ? (size_t)rank : block_start(split, whole->count, rank); i < end;
         i += cyclic ? ranks : 1, count++)
        if (share) memcpy(share->host + count * bytes, whole->host + i * bytes, bytes);
    return count;
}

/* Every rank's is as large as the whole, which keeps their random numbers in step. */
static Buffer share_new(const Buffer *whole, Split split) {
    Buffer share = buffer_new(whole->count, whole->element_bytes, 0);
    take_share(&share, whole, split);
    buffer_upload(&share);
    return share;
}

static void check_share(Buffer *share, Buffer *whole, Split split) {
    buffer_download(whole);
    take_share(share, whole, split);
    buffer_check(share);
    buffer_check(whole);
}

static const size_t counts[] = {0, 2, 40003};
#define FOR_CASES(split, count)                                                                    \
    for (size_t case_ = 0, split, count; (split) = case_ % SPLITS,                                 \
                case_ < SPLITS * COUNT_OF(counts) && ((count) = counts[case_ / SPLITS], true);     \
         case_++)

static Buffer input_for(HdType type, HdOp op, size_t count) {
    Buffer in = buffer_of(type, count, 0);
    for (size_t i = 0; op == HD_CUSTOM && i < count; i++)
        buffer_set(&in, i, buffer_get(&in, i) | 1 << 16);
    buffer_upload(&in);
    return in;
}

static void try_reduce(HdType type, HdOp op, Split split, size_t count) {
    describe("rank %d: reduce of %zu, op %d, split %d", rank, count, op, split);
    Buffer in = input_for(type, op, count), mine = share_new(&in, split);
    Buffer wanted = buffer_of(HD_U64, 2, 0), out = share_new(&wanted, SPLIT_CYCLIC);
    memcpy(out.host, wanted.host, 2 * sizeof(uint64_t));
    buffer_upload(&out);
    HdReduce job = {.type = type, .out = wanted.device, .in = in.device, .count = count, .op = op};
    if (op == HD_CUSTOM) job.custom = compose;
    ASSERT_OK(hd_reduce(&job, NULL));
    job.out = out.device;
    job.in = mine.device;
    job.count = take_share(NULL, &in, split);
    ASSERT_ALL_OK(hd_mpi_reduce(&job, distribution(split), MPI_COMM_WORLD, NULL));

    buffer_download(&wanted);
    memcpy(out.host, wanted.host, 2 * sizeof(uint64_t));
    buffer_check(&out);
    buffer_check(&wanted);
    check_share(&mine, &in, split);
}

static void try_scan(HdType type, HdOp op, Split split, size_t count, bool exclusive) {
    describe("rank %d: scan of %zu, op %d, split %d", rank, count, op, split);
    Buffer in = input_for(type, op, count), mine = share_new(&in, split);
    Buffer apart = buffer_of(type, count, 0), *out = exclusive ? &apart : &mine;
    HdScan job = {type, in.device, in.device, count, op, .exclusive = exclusive};
    if (op == HD_CUSTOM) job.custom = compose;
    ASSERT_OK(hd_scan(&job, NULL));
    job.out = out->device;
    job.in = mine.device;
    job.count = take_share(NULL, &in, split);
    ASSERT_ALL_OK(hd_mpi_scan(&job, distribution(split), MPI_COMM_WORLD, NULL));
    check_share(out, &in, split);
    buffer_check(exclusive ? &mine : &apart);
}

static void reduce_and_scan(void **state) {
    (void)state;
    FOR_CASES (split, count) {
        try_reduce(HD_F32, HD_SUM, split, count);
        try_reduce(HD_F32, HD_ARGMAX, split, count);
        try_reduce(HD_I64, HD_ARGMIN, split, count);
        try_reduce(HD_U32, HD_CUSTOM, split, count);
        try_scan(HD_F32, HD_SUM, split, count, false);
        try_scan(HD_I64, HD_MIN, split, count, true);
        try_scan(HD_U32, HD_CUSTOM, split, count, split % 2);
    }
}

/* With a mask of 0, all keys are equal. */
static void try_sort(HdType type, Bits mask, bool descending, Split split, size_t count) {
    describe("rank %d: sort of %zu, type %d, split %d", rank, count, type, split);
    Buffer keys = buffer_of(type, count, 0), values = buffer_of(HD_U32, count, 0);
    for (size_t i = 0; i < count; i++) buffer_set(&keys, i, buffer_get(&keys, i) & mask);
    buffer_upload(&keys);
    Buffer my_keys = share_new(&keys, split), my_values = share_new(&values, split);
    HdSort job = {type,       keys.device, keys.device,   count,
                  descending, 4,           values.device, .values = values.device};
    ASSERT_OK(hd_sort(&job, NULL));
    job.keys = job.keys_out = my_keys.device;
    job.values = job.values_out = my_values.device;
    job.count = take_share(NULL, &keys, split);
    ASSERT_ALL_OK(hd_mpi_sort(&job, distribution(split), MPI_COMM_WORLD, NULL));
    check_share(&my_keys, &keys, split);
    check_share(&my_values, &values, split);
}

static void sort_with_random_skewed_and_equal_keys(void **state) {
    (void)state;
    FOR_CASES (split, count) {
        try_sort(HD_I64, ~0ULL, false, split, count);
        try_sort(HD_F32, ~0ULL, true, split, count);
        try_sort(HD_I32, 0x80000001, false, split, count);
        try_sort(HD_U32, 0, true, split, count);
    }
}

static void try_stencil(HdStencil job, Split split) {
    describe("rank %d: stencil in %u dimensions, border %d, split %d", rank, job.dimensions,
             job.border, split);
    size_t layer = 1, *layers = &job.size[job.dimensions - 1];
    for (unsigned axis = 0; axis + 1 < job.dimensions; axis++) layer *= job.size[axis];
    Buffer in = buffer_new(*layers, 4 * layer, 0), out = buffer_new(*layers, 4 * layer, 0);
    Buffer my_in = share_new(&in, split), my_out = share_new(&out, split);
    uint32_t weights[3 * 3 * 7], outside = 77;
    for (size_t i = 0; i < COUNT_OF(weights); i++) weights[i] = (uint32_t)random_bits();
    job.type = HD_U32;
    job.weights = weights;
    job.border_value = &outside;
    job.in = in.device;
    job.out = out.device;
    ASSERT_OK(hd_stencil(&job, NULL));
    job.in = my_in.device;
    job.out = my_out.device;
    *layers = take_share(NULL, &in, split);
    ASSERT_ALL_OK(hd_mpi_stencil(&job, MPI_COMM_WORLD, NULL));
    check_share(&my_out, &out, split);
    check_share(&my_in, &in, split);
}

static void stencils_with_halos_wider_than_a_share(void **state) {
    (void)state;
    const HdStencil jobs[] = {{.dimensions = 1, .size = {1001}, .radius = {4}},
                              {.dimensions = 2, .size = {64, 50}, .radius = {1, 1}},
                              {.dimensions = 2, .size = {33, 2}, .radius = {1, 5}},
                              {.dimensions = 2, .size = {33, 9}, .radius = {2, 0}},
                              {.dimensions = 3, .size = {9, 4, 11}, .radius = {1, 1, 3}}};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        for (HdStencil job = jobs[i]; job.border <= HD_BORDER_CONSTANT; job.border++) {
            try_stencil(job, SPLIT_UNEVEN);
            try_stencil(job, SPLIT_WITH_EMPTY_RANKS);
        }
    }
}

static void assert_last_rank_refused(HdStatus status, const char *words) {
    char place[32];
    snprintf(place, sizeof place, "on rank %d:", ranks - 1);
    assert_int_equal(status, HD_INVALID_ARGUMENT);
    if (!strstr(hd_mpi_last_error(), place) || !strstr(hd_mpi_last_error(), words))
        fail_msg("no '%s' or '%s' in: %s", place, words, hd_mpi_last_error());
}

static void an_error_on_one_rank_comes_back_on_all(void **state) {
    (void)state;
    bool last = rank == ranks - 1;
    Buffer x = buffer_of(HD_U32, 8, 0), y = buffer_of(HD_U32, 8, 0);
    void *in = last ? NULL : x.device;
    HdSort sort = {.type = HD_U32, .keys_out = y.device, .keys = in, .count = 8};
    assert_last_rank_refused(hd_mpi_sort(&sort, HD_BLOCK, MPI_COMM_WORLD, NULL), "keys is NULL");
    HdScan scan = {.type = HD_U32, .out = y.device, .in = in, .count = 8, .op = HD_SUM};
    assert_last_rank_refused(hd_mpi_scan(&scan, HD_BLOCK, MPI_COMM_WORLD, NULL), "in is NULL");
    const uint32_t weights[3] = {1, 2, 3};
    HdStencil stencil = {HD_U32, last ? NULL : y.device, x.device, 1, {8}, {1}, .weights = weights};
    assert_last_rank_refused(hd_mpi_stencil(&stencil, MPI_COMM_WORLD, NULL), "out is NULL");

    HdReduce reduce = {HD_U32, y.device, x.device, 8, .op = HD_SUM};
    assert_last_rank_refused(hd_mpi_reduce(last ? NULL : &reduce, HD_BLOCK, MPI_COMM_WORLD, NULL),
                             "the job is NULL");
    reduce.op = last ? HD_MAX : HD_SUM;
    if (ranks > 1)
        assert_last_rank_refused(hd_mpi_reduce(&reduce, HD_BLOCK, MPI_COMM_WORLD, NULL),
                                 "not the same");
    buffer_download(&y);
    buffer_check(&y);
    buffer_check(&x);
}

int main(int count, char **words) {
    const struct CMUnitTest over_ranks[] = {
        cmocka_unit_test(an_error_on_one_rank_comes_back_on_all),
        cmocka_unit_test(reduce_and_scan),
        cmocka_unit_test(sort_with_random_skewed_and_equal_keys),
        cmocka_unit_test(stencils_with_halos_wider_than_a_share),
    };
    setenv("CMOCKA_TEST_ABORT", "1", true);
    effort = EFFORT_QUICK;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int devices = 0, device = -1, status = status_without_device();
    if (cudaGetDeviceCount(&devices) == cudaSuccess) {
        ASSERT_ALL_OK(hd_mpi_choose_device(MPI_COMM_WORLD));
        ASSERT_CUDA(cudaGetDevice(&device));
        assert_int_equal(device, rank % devices);
        status = cmocka_run_group_tests(over_ranks, NULL, NULL);
    }
    MPI_Finalize();
    return status;
}
