/* hd_sort. A key of N bytes takes N passes, which go back and forth between spare arrays and the
 * output. N is even, so the input may be the output. */
#include "patterns/context.h"

/* So that a chunk's counts fit 32 bits. */
#define CPU_MAX_CHUNK (1ULL << 31)

enum { STATIC_SHARED_BYTES = 1024 }; /* more than a pass declares */

typedef struct {
    const TypeInfo *type;
    Shape shape;
    bool large_tiles;
    u64 chunk;
    /* Offsets in the scratch memory. */
    size_t spare_keys, spare_values, histograms, lookback, flag, bytes;
} Plan;

/* With the shared memory that SortTile lays out. */
static Shape shape_tiles(const HdSort *job, size_t key_bytes, unsigned threads, u64 items) {
    size_t each = key_bytes + (job->value_bytes ? job->value_bytes + sizeof(short) : 0);
    return (Shape){divide_up(job->count, threads * items),
                   {threads},
                   RADIX * (sizeof(u64) + threads / WARP * sizeof(u32)) + threads * items * each};
}

static bool fits(const Call *call, Shape shape) {
    return shape.shared_bytes + STATIC_SHARED_BYTES <= (size_t)call->shared_bytes;
}

/* Smaller tiles spread a small input over more of the device, unless one tile holds it. */
static void shape_for_gpu(const Call *call, const HdSort *job, Plan *plan) {
    size_t key_bytes = plan->type->bytes;
    plan->shape = shape_tiles(job, key_bytes, SORT_LARGE_THREADS, SORT_LARGE_ITEMS);
    plan->large_tiles = key_bytes == 4 && job->value_bytes == 4 && fits(call, plan->shape) &&
                        plan->shape.blocks >= call->tuning->large_sort_tiles;
    if (plan->large_tiles) return;

    u64 items = SORT_ITEMS(key_bytes, job->value_bytes);
    unsigned threads = call->tuning->sort_threads, fewest = call->tuning->small_sort_threads;
    if (!fits(call, shape_tiles(job, key_bytes, threads, items))) threads = fewest;
    if (job->count <= threads * items)
        threads = at_least(round_up(divide_up(job->count, items), WARP), fewest);
    else if (job->count < threads * items * call->multiprocessors / 2)
        threads = fewest;
    plan->shape = shape_tiles(job, key_bytes, threads, items);
}

static bool make_plan(Call *call, const HdSort *job, Plan *plan) {
    if (!REQUIRE(call, job, "the job is NULL") ||
        !(plan->type = require_type(call, job->type, "type")) ||
        !REQUIRE(call, job->value_bytes == 0 || job->value_bytes == 4 || job->value_bytes == 8,
                 "value_bytes is not 4 or 8; for other sizes, sort indices and gather") ||
        !call_find_device(call))
        return false;

    bool cpu = call->tuning->cpu_kernels;
    if (cpu) {
        u64 chunk = at_least(divide_up(job->count, call->multiprocessors), call->tuning->chunk);
        plan->chunk = at_most(chunk, CPU_MAX_CHUNK);
        plan->shape.blocks = divide_up(job->count, plan->chunk);
    } else {
        shape_for_gpu(call, job, plan);
    }
    size_t row_bytes = RADIX * sizeof(u64), blocks = plan->shape.blocks;
    plan->spare_keys = scratch_part(&plan->bytes, job->count * plan->type->bytes);
    plan->spare_values = scratch_part(&plan->bytes, job->count * job->value_bytes);
    plan->histograms = scratch_part(&plan->bytes, (cpu ? blocks : plan->type->bytes) * row_bytes);
    plan->flag = scratch_part(&plan->bytes, sizeof(u32));
    if (cpu) return true;
    /* For the smallest tiles, so that what serves one count serves any less. */
    u64 tile = call->tuning->small_sort_threads * SORT_ITEMS(plan->type->bytes, job->value_bytes);
    plan->lookback = scratch_part(&plan->bytes, divide_up(job->count, tile) * row_bytes);
    return true;
}

static bool require_arrays(Call *call, const HdSort *job, const TypeInfo *type) {
    Array keys_out = TYPED_ARRAY("keys_out", job->keys_out, job->count, type);
    Array keys = TYPED_ARRAY("keys", job->keys, job->count, type);
    if (!require_array(call, keys_out) || !require_array(call, keys) ||
        !require_same_or_apart(call, keys_out, keys))
        return false;
    if (!job->value_bytes)
        return REQUIRE(call, !job->values && !job->values_out, "values need value_bytes");

    Array values_out = {"values_out", job->values_out, job->count, job->value_bytes,
                        job->value_bytes};
    Array values = {"values", job->values, job->count, job->value_bytes, job->value_bytes};
    return require_array(call, values_out) && require_array(call, values) &&
           require_same_or_apart(call, values_out, values) &&
           require_apart(call, values_out, keys_out);
}

static void sort(Call *call, const HdSort *job, const Plan *plan) {
    char *scratch = call_scratch(call, job->scratch, plan->bytes);
    if (!scratch) return;
    const TypeInfo *type = plan->type;
    SortLaunch launch = {
        .keys = job->keys,
        .values = job->values,
        .spare_keys = scratch + plan->spare_keys,
        .spare_values = scratch + plan->spare_values,
        .keys_out = job->keys_out,
        .values_out = job->values_out,
        .count = job->count,
        .order = {job->descending ? ~type->sign : type->sign, type->is_float ? type->sign - 1 : 0},
        .histograms = (u64 *)(scratch + plan->histograms),
        .lookback = (u64 *)(scratch + plan->lookback),
        .chunk = plan->chunk,
        .unordered_atomics = (u32 *)(scratch + plan->flag),
        .distrusted_pass = call->tuning->sort_distrusted_pass,
        .ahead = call->tuning->prefetch_bytes / 2 / (type->bytes + job->value_bytes),
    };

    bool cpu = call->tuning->cpu_kernels;
    size_t key_bits = 8 * type->bytes;
    Module module = {.file = cpu ? "sort_cpu" : key_bits == 32 ? "sort32_gpu" : "sort64_gpu"};
    u32 passes = type->bytes, passes_at_once = !cpu && plan->shape.blocks == 1 ? passes : 1;
    if (!cpu && plan->shape.blocks > 1) {
        unsigned threads = call->tuning->reduce_threads;
        u64 blocks =
            at_most(divide_up(job->count * type->bytes, threads * REDUCE_ROWS * PACK_BYTES),
                    call->multiprocessors * call->tuning->resident / threads);
        call_clear(call, launch.histograms,
                   plan->lookback - plan->histograms + plan->shape.blocks * RADIX * sizeof(u64));
        call_launch(call, module, (Shape){.blocks = blocks, .threads = {threads}}, &launch,
                    "sort_count_u%zu", key_bits);
    }
    for (; launch.first_pass < passes; launch.first_pass = launch.end_pass) {
        launch.end_pass = launch.first_pass + passes_at_once;
        if (cpu) call_launch(call, module, plan->shape, &launch, "sort_count_u%zu", key_bits);
        call_launch(call, module, plan->shape, &launch, "sort_pass_u%zu_%zu%s", key_bits,
                    job->value_bytes, plan->large_tiles ? "_large" : "");
    }
}

HdStatus hd_sort(const HdSort *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    Plan plan = {0};
    if (make_plan(&call, job, &plan) && require_arrays(&call, job, plan.type) && job->count)
        sort(&call, job, &plan);
    return call_end(&call);
}

size_t hd_sort_scratch_bytes(const HdSort *job) {
    Call call = {.function = __func__};
    Plan plan = {0};
    return make_plan(&call, job, &plan) ? plan.bytes : 0;
}
