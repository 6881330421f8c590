/* hd_gather and hd_scatter. */
#include "patterns/context.h"

enum { MAX_POOL = INT32_MAX };

/* A gather or a scatter, as its kernels see it. */
typedef struct {
    const TypeInfo *type; /* NULL for elements that are only bytes */
    size_t element_bytes, word_bytes;
    MoveLaunch launch;
} Move;

static bool read_element(Call *call, HdType type, size_t element_bytes, HdOp op, Move *move) {
    move->element_bytes = element_bytes;
    if (type == HD_NO_TYPE && element_bytes && op == HD_NO_OP) return true;
    if (!(move->type = require_type(call, type, "type"))) return false;
    move->element_bytes = move->type->bytes;
    return REQUIRE(call, !element_bytes || element_bytes == move->type->bytes,
                   "element_bytes is not the size of type");
}

static bool read_op(Call *call, HdOp op, bool may_average, Move *move) {
    switch (op) {
    case HD_NO_OP:
    case HD_SUM: move->launch.combine = COMBINE_SUM; return true;
    case HD_MIN: move->launch.combine = COMBINE_MIN; return true;
    case HD_MAX: move->launch.combine = COMBINE_MAX; return true;
    default:
        move->launch.combine = COMBINE_MEAN;
        return REQUIRE(call, op == HD_MEAN && may_average, "op is not one that this pattern takes");
    }
}

static bool read_indices(Call *call, const HdIndices *indices, u64 count, u64 limit, Move *move) {
    const TypeInfo *type = require_type(call, indices->type, "indices.type");
    if (!type || !REQUIRE(call, !type->is_float, "indices.type is not an integer type"))
        return false;
    /* A negative index is then out of range as an unsigned number. */
    if (type->sign) limit = at_most(limit, type->sign);
    move->launch.indices = (Indices){indices->data, limit, indices->out_of_range, type->bytes == 8};
    return require_array(call, TYPED_ARRAY("indices.data", indices->data, count, type)) &&
           require_array(call, (Array){"indices.out_of_range", indices->out_of_range, 0, 4, 4});
}

static bool read_arrays(Call *call, void *out_data, u64 out_count, const void *in_data,
                        u64 in_count, Move *move) {
    size_t alignment = move->type ? move->type->bytes : 1;
    Array out = {"out", out_data, out_count, move->element_bytes, alignment};
    Array in = {"in", in_data, in_count, move->element_bytes, alignment};
    move->launch.out = out_data;
    move->launch.in = in_data;
    move->word_bytes = widest_word(move->element_bytes | (uintptr_t)out_data | (uintptr_t)in_data);
    move->launch.words = move->element_bytes / move->word_bytes;
    return require_array(call, out) && require_array(call, in) && require_apart(call, out, in);
}

/* `words`: how many threads may share an element. */
static Shape shape_move(const Call *call, MoveLaunch *launch, u64 words) {
    unsigned threads = call->tuning->move_threads, across = covering_threads(words, threads);
    u64 chunk = call->tuning->cpu_kernels ? divide_up(call->tuning->chunk, words)
                                          : threads / across * MOVE_ITEMS;
    launch->chunk = chunk;
    Shape shape = {.blocks = divide_up(launch->count, chunk), .threads = {threads}};
    return words == 1 ? shape : (Shape){shape.blocks, {across, threads / across}, 0};
}

/* ---- gather ---- */

static void gather(Call *call, const HdGather *job) {
    Move move = {.launch = {.count = job->count, .fan = job->op == HD_NO_OP ? 1 : job->pool}};
    MoveLaunch *launch = &move.launch;
    if (!read_element(call, job->type, job->element_bytes, job->op, &move) ||
        !read_op(call, job->op, true, &move) ||
        !REQUIRE(call, job->op != HD_NO_OP || job->pool <= 1, "a pool needs an op") ||
        !REQUIRE(call, launch->fan >= 1 && launch->fan <= MAX_POOL, "pool is not from 1 to %d",
                 MAX_POOL) ||
        !read_arrays(call, job->out, job->count, job->in, job->in_count, &move) ||
        !read_indices(call, &job->indices, multiply(job->count, launch->fan), job->in_count,
                      &move) ||
        job->count == 0 || !call_find_device(call))
        return;

    Module module = {.file = "gather"};
    Shape shape = shape_move(call, launch, launch->words);
    if (job->op != HD_NO_OP)
        call_launch(call, module, shape, launch, "gather_pools_%s", move.type->name);
    else
        call_launch(call, module, shape, launch, "gather_%s_%zu",
                    launch->words != 1          ? "rows"
                    : call->tuning->cpu_kernels ? "cpu"
                                                : "words",
                    move.word_bytes);
}

HdStatus hd_gather(const HdGather *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    if (REQUIRE(&call, job, "the job is NULL")) gather(&call, job);
    return call_end(&call);
}

/* ---- scatter ---- */

typedef enum {
    SCATTER_DIRECT,      /* each element is one store or one atomic */
    SCATTER_PARTITIONED, /* the same, after a partition if the indices call for one */
    SCATTER_OWNED,       /* duplicates first settle who writes */
} Method;

typedef struct {
    Move move;
    Method method;
    Shape shape;                           /* of a partition */
    size_t counts, indices, values, bytes; /* its offsets in the scratch memory, and the size */
} ScatterPlan;

static bool read_weights(Call *call, const HdScatter *job, Move *move) {
    MoveLaunch *launch = &move->launch;
    launch->weights = job->weights;
    launch->weight_count = job->weight_count;
    if (!job->weights) return REQUIRE(call, !job->weight_count || !job->count, "weights is NULL");
    return REQUIRE(call, job->op != HD_NO_OP, "weights need an op") &&
           REQUIRE(call, job->weight_count == launch->fan || job->weight_count == launch->count,
                   "weight_count is neither fanout nor count * fanout") &&
           require_array(call, TYPED_ARRAY("weights", job->weights, job->weight_count, move->type));
}

/* A partition pays when the output outgrows the cache, and its sectors are hit more than once. */
static bool may_partition(const Call *call, const HdScatter *job, const Move *move) {
    size_t cache_bytes = call->tuning->cache_bytes, out_bytes = job->out_count * move->word_bytes;
    return cache_bytes && out_bytes > cache_bytes && job->count >= out_bytes / 16 &&
           job->out_count <= UINT32_MAX && move->word_bytes >= 4 && move->launch.fan == 1 &&
           !job->weights;
}

static bool plan_scatter(Call *call, const HdScatter *job, ScatterPlan *plan) {
    Move *move = &plan->move;
    if (!REQUIRE(call, job, "the job is NULL")) return false;
    move->launch.fan = at_least(job->fanout, 1);
    move->launch.count = multiply(job->count, move->launch.fan);
    if (!read_element(call, job->type, job->element_bytes, job->op, move) ||
        !read_op(call, job->op, false, move) ||
        !read_arrays(call, job->out, job->out_count, job->in, job->count, move) ||
        !read_indices(call, &job->indices, move->launch.count, job->out_count, move) ||
        !read_weights(call, job, move) || !call_find_device(call))
        return false;

    if (move->launch.words > 1 || move->word_bytes > sizeof(u64)) {
        plan->method = SCATTER_OWNED;
        scratch_part(&plan->bytes, at_least(job->out_count, 1) * sizeof(u64));
    } else if (may_partition(call, job, move)) {
        plan->method = SCATTER_PARTITIONED;
        scratch_part(&plan->bytes, sizeof(PartitionState));
        plan->shape = (Shape){.blocks = 2 * call->multiprocessors, .threads = {PARTITION_THREADS}};
        plan->counts = scratch_part(&plan->bytes, plan->shape.blocks * RADIX * sizeof(u32));
        plan->indices = scratch_part(&plan->bytes, job->count * sizeof(u32));
        plan->values = scratch_part(&plan->bytes, job->count * move->word_bytes);
    }
    return true;
}

static void partition(Call *call, const HdScatter *job, ScatterPlan *plan) {
    /* It only saves time, so the scatter goes on without it if memory is short. */
    if (!job->scratch.memory &&
        context_allocate(call, plan->bytes, &call->allocated) != CUDA_SUCCESS) {
        call->allocated = 0;
        return;
    }
    char *scratch = job->scratch.memory ? call_scratch(call, job->scratch, plan->bytes)
                                        : (char *)call->allocated;
    if (!scratch) return;

    size_t word_bytes = plan->move.word_bytes;
    MoveLaunch *launch = &plan->move.launch;
    launch->partition = (Partition){
        .state = (PartitionState *)scratch,
        .counts = (u32 *)(scratch + plan->counts),
        .indices = (u32 *)(scratch + plan->indices),
        .values = scratch + plan->values,
        .line_shift = __builtin_ctzll(CACHE_LINE_BYTES / word_bytes),
        .near = call->tuning->cache_bytes / 4 / CACHE_LINE_BYTES,
    };
    while ((job->out_count - 1) >> launch->partition.shift >= RADIX) launch->partition.shift++;

    Module module = {.file = "partition_gpu"};
    Shape shape = plan->shape;
    call_launch(call, module, shape, launch, "partition_count");
    shape.shared_bytes =
        PARTITION_THREADS * PARTITION_ITEMS(word_bytes) * (sizeof(u32) + word_bytes);
    call_launch(call, module, shape, launch, "partition_deal_%zu", word_bytes);
}

static void scatter(Call *call, const HdScatter *job, ScatterPlan *plan) {
    Module module = {.file = "scatter"};
    const Move *move = &plan->move;
    MoveLaunch *launch = &plan->move.launch;
    if (plan->method == SCATTER_PARTITIONED) partition(call, job, plan);
    Shape shape = shape_move(call, launch, 1);

    if (plan->method == SCATTER_OWNED) {
        launch->owners = (u64 *)call_scratch(call, job->scratch, plan->bytes);
        call_launch(call, module, shape, launch, "scatter_claim");
        /* At least two threads to an element, so that a block has rows. */
        shape = shape_move(call, launch, at_least(launch->words, 2));
        call_launch(call, module, shape, launch, "scatter_rows_%zu", move->word_bytes);
    } else if (job->op != HD_NO_OP) {
        call_launch(call, module, shape, launch, "scatter_combining_%s", move->type->name);
    } else {
        call_launch(call, module, shape, launch, "scatter_%s_%zu",
                    launch->fan == 1 ? "words" : "fanned", move->word_bytes);
    }
}

HdStatus hd_scatter(const HdScatter *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    ScatterPlan plan = {0};
    if (plan_scatter(&call, job, &plan) && job->count) scatter(&call, job, &plan);
    return call_end(&call);
}

size_t hd_scatter_scratch_bytes(const HdScatter *job) {
    Call call = {.function = __func__};
    ScatterPlan plan = {0};
    return plan_scatter(&call, job, &plan) ? plan.bytes : 0;
}
