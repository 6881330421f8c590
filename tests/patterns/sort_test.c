#include "support.h"

#include <math.h>
#include <stdlib.h>

typedef enum { KEYS_RANDOM, KEYS_FEW, KEYS_SMALL, KEYS_SPECIAL, KEY_KINDS } KeyKind;

typedef struct {
    HdType type;
    size_t count, value_bytes;
    bool descending, in_place;
    KeyKind kind;
} Case;

typedef struct {
    Bits key, value;
    size_t position;
} Pair;

static const Case *sorting;

static int compare_keys(HdType type, Bits a, Bits b) {
    long double x = value_of(type, a), y = value_of(type, b);
    if (x < y || x > y) return x < y ? -1 : 1;
    if (a == b) return 0;
    /* Zeros and NaNs: the sign decides, and then a larger magnitude lies further out. */
    Bits sign = 1ULL << (8 * hd_type_bytes(type) - 1);
    if ((a ^ b) & sign) return a & sign ? -1 : 1;
    return (a < b) == !(a & sign) ? -1 : 1;
}

static int compare_pairs(const void *first, const void *second) {
    const Pair *a = first, *b = second;
    int order = compare_keys(sorting->type, a->key, b->key);
    if (order) return sorting->descending ? -order : order;
    return a->position < b->position ? -1 : 1;
}

static Bits make_key(HdType type, KeyKind kind) {
    static const long double special[] = {0.0L, -0.0L, INFINITY, -INFINITY, NAN, -NAN, 1, -1};
    Bits bits = random_bits(), sign = 1ULL << (8 * hd_type_bytes(type) - 1);
    const Bits extremes[] = {0, ~0ULL, sign, sign - 1, 0xFF, 1, sign + 1, ~0xFFULL};
    switch (kind) {
    case KEYS_FEW: return bits % 300 * 0x9E3779B97F4A7C15;
    case KEYS_SMALL: return bits % 1000;
    case KEYS_SPECIAL:
        return type_is_float(type) && bits & 8 ? bits_from(type, special[bits % 8])
                                               : extremes[bits % 8];
    default: return bits;
    }
}

static void try_sort(Case sort) {
    describe("sort of %zu, type %d, kind %d, %zu-byte values, descending %d", sort.count, sort.type,
             sort.kind, sort.value_bytes, sort.descending);
    size_t count = sort.count, value_count = sort.value_bytes ? count : 0;
    HdType value_type = sort.value_bytes == 8 ? HD_U64 : HD_U32;
    Buffer keys = buffer_of(sort.type, count, count % 2),
           other_keys = buffer_of(sort.type, count, 1);
    Buffer values = buffer_of(value_type, value_count, 1);
    Buffer other_values = buffer_of(value_type, value_count, 0);
    Buffer *keys_out = sort.in_place ? &keys : &other_keys;
    Buffer *values_out = sort.in_place ? &values : &other_values;
    Pair *pairs = malloc((count + 1) * sizeof *pairs);
    assert_non_null(pairs);
    for (size_t i = 0; i < count; i++) {
        buffer_set(&keys, i, make_key(sort.type, sort.kind));
        pairs[i] = (Pair){buffer_get(&keys, i), value_count ? buffer_get(&values, i) : 0, i};
    }
    buffer_upload(&keys);

    HdSort job = {.type = sort.type,
                  .keys_out = keys_out->device,
                  .keys = keys.device,
                  .count = count,
                  .descending = sort.descending,
                  .value_bytes = sort.value_bytes,
                  .values_out = sort.value_bytes ? values_out->device : NULL,
                  .values = sort.value_bytes ? values.device : NULL};
    ASSERT_OK(hd_sort(&job, NULL));

    sorting = &sort;
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    sorting = NULL;
    for (size_t i = 0; i < count; i++) buffer_set(keys_out, i, pairs[i].key);
    for (size_t i = 0; i < value_count; i++) buffer_set(values_out, i, pairs[i].value);
    free(pairs);
    buffer_check(&keys);
    buffer_check(&other_keys);
    buffer_check(&values);
    buffer_check(&other_values);
}

static bool is_tried(HdType type, size_t value_bytes) {
    return effort >= EFFORT_FULL || (type == HD_F32 ? value_bytes < 8 : value_bytes == 8);
}

static void stable_in_every_type_and_direction(void **state) {
    (void)state;
    unsigned turn = 0;
    FOR_TYPES (type) {
        for (size_t value_bytes = 0; value_bytes <= 8; value_bytes += 4) {
            if (!is_tried(type, value_bytes)) continue;
            FOR_SIZES (count) {
                turn++;
                if (count > 300000 && type != HD_U32) continue;
                try_sort((Case){type, count, value_bytes, turn % 2, turn % 3 == 0, KEYS_RANDOM});
            }
            for (KeyKind kind = KEYS_FEW; kind < KEY_KINDS; kind++, turn++)
                try_sort((Case){type, 14001, value_bytes, turn % 2, false, kind});
        }
    }
}

/* Large by the tuning of an H100, or by that of its kernels on the CPU. */
static void pairs_in_large_tiles(void **state) {
    (void)state;
    size_t count = effort == EFFORT_GPU ? 11000001 : 42001;
    try_sort((Case){HD_F32, count, 4, true, true, KEYS_RANDOM});
    if (effort != EFFORT_CHECKED) try_sort((Case){HD_I32, count, 4, false, false, KEYS_FEW});
}

static void refuses_bad_arguments(void **state) {
    (void)state;
    Buffer x = buffer_of(HD_U32, 16, 0);
    const HdSort good = {.type = HD_U32, .keys_out = x.device, .keys = x.device, .count = 4};
    HdSort job = good;
    job.value_bytes = 3;
    assert_refused(hd_sort(&job, NULL), "value_bytes is not 4 or 8");
    job = good;
    job.values = x.device + 16;
    assert_refused(hd_sort(&job, NULL), "values need value_bytes");
    job = good;
    job.keys = NULL;
    assert_refused(hd_sort(&job, NULL), "keys is NULL");
    job = good;
    job.scratch = (HdScratch){x.device + 16, 48};
    assert_refused(hd_sort(&job, NULL), "scratch has 48 bytes");
    buffer_check(&x);
}

int run_sort_tests(void) {
    const struct CMUnitTest sort[] = {
        cmocka_unit_test(stable_in_every_type_and_direction),
        cmocka_unit_test(pairs_in_large_tiles),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return cmocka_run_group_tests(sort, NULL, NULL);
}
