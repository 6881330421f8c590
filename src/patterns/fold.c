/* hd_reduce and hd_scan, which share their operators. */
#include "patterns/compile.h"
#include "patterns/context.h"

#include <stdio.h>

/* Chunks do not depend on the number of threads, so that float results do not. */
enum { CPU_MAX_CHUNKS = 1024 };

typedef struct {
    const TypeInfo *type;
    const char *name, *type_name; /* the kernel is PATTERN_name_type_name */
    u64 flip;
    Text source; /* of a user's operator */
} Operator;

static bool write_custom(Call *call, const HdCustomOp *custom, Operator *op) {
    op->name = "custom";
    op->type_name = "item";
    source_begin(call, &op->source);
    source_add(&op->source, "typedef ", op->type->c_name, " Item;\n",
               "__device__ __forceinline__ Item custom_identity()", NULL);
    source_add_body(call, &op->source, "identity", custom->identity);
    text_add(&op->source,
             "__device__ __forceinline__ Item custom_combine(const Item a, const Item b)");
    source_add_body(call, &op->source, "expression", custom->expression);
    return source_end(call, &op->source, "custom.cuh");
}

static bool find_operator(Call *call, HdType type, HdOp which, const HdCustomOp *custom,
                          Operator *op) {
    if (!(op->type = require_type(call, type, "type")) || !call_find_device(call)) return false;
    if (which == HD_CUSTOM) return write_custom(call, custom, op);
    if (!REQUIRE(call, !custom->expression, "an expression needs op to be HD_CUSTOM")) return false;

    bool highest = which == HD_MAX || which == HD_ARGMAX;
    if (op->type->is_float)
        op->flip = highest ? op->type->sign : 0;
    else
        op->flip = highest ? ~op->type->sign : op->type->sign;
    op->type_name = op->type->arithmetic;
    op->name = which == HD_SUM                            ? "sum"
               : which == HD_MIN || which == HD_MAX       ? "min"
               : which == HD_ARGMIN || which == HD_ARGMAX ? "argmin"
                                                          : NULL;
    return REQUIRE(call, op->name, "op is not one that this pattern takes");
}

static void launch_fold(Call *call, const Operator *op, const char *pattern, const char *gpu_file,
                        Shape shape, void *launch) {
    Module module = {call->tuning->cpu_kernels ? "fold_cpu" : gpu_file, op->source.data};
    call_launch(call, module, shape, launch, "%s_%s_%s", pattern, op->name, op->type_name);
}

HdStatus hd_custom_op_compile(const HdCustomOp *custom, HdType type) {
    Call call = {.function = __func__};
    Operator op = {0};
    if (REQUIRE(&call, custom, "the operator is NULL") &&
        find_operator(&call, type, HD_CUSTOM, custom, &op)) {
        context_kernel(&call, (Module){.source = op.source.data}, "reduce_custom_item");
        context_kernel(&call, (Module){.source = op.source.data}, "scan_custom_item");
    }
    text_free(&op.source);
    return call_end(&call);
}

/* ---- reduce ---- */

static Shape shape_reduce(const Call *call, const Operator *op, ReduceLaunch *launch) {
    bool in_order = op->source.data;
    if (call->tuning->cpu_kernels) {
        u64 chunk = round_up(divide_up(launch->count, CPU_MAX_CHUNKS), WARP);
        launch->run = at_least(chunk, call->tuning->chunk);
        return (Shape){.blocks = at_least(divide_up(launch->count, launch->run), 1),
                       .threads = {in_order ? 1 : WARP}};
    }
    unsigned threads = call->tuning->reduce_threads, warps = threads / WARP;
    u64 tiles = divide_up(launch->count * op->type->bytes, REDUCE_ROWS * WARP * PACK_BYTES);
    u64 most = at_most(call->multiprocessors * call->tuning->resident / threads, REDUCE_MAX_BLOCKS);
    u64 blocks = at_least(at_most(divide_up(tiles, warps), most), 1);
    launch->run = in_order ? at_least(divide_up(tiles, blocks * warps), 1) : 1;
    return (Shape){.blocks = blocks, .threads = {threads}};
}

static void reduce(Call *call, const HdReduce *job, const Operator *op) {
    bool extreme = job->op == HD_ARGMIN || job->op == HD_ARGMAX;
    Array out = extreme ? (Array){"out", job->out, 1, sizeof(HdExtreme), _Alignof(HdExtreme)}
                        : TYPED_ARRAY("out", job->out, 1, op->type);
    if (!require_array(call, out) ||
        !require_array(call, TYPED_ARRAY("in", job->in, job->count, op->type)))
        return;

    ReduceLaunch launch = {.out = job->out, .in = job->in, .count = job->count, .flip = op->flip};
    u32 tag = 0;
    StreamSlot *slot = context_slot(call, &tag);
    if (slot) {
        launch.state = &slot->reduce;
    } else {
        launch.state = (ReduceState *)call_scratch(call, job->scratch, sizeof(ReduceState));
        call_clear(call, launch.state, offsetof(ReduceState, totals));
    }
    Shape shape = shape_reduce(call, op, &launch);
    launch_fold(call, op, "reduce", "reduce_gpu", shape, &launch);
}

HdStatus hd_reduce(const HdReduce *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    Operator op = {0};
    if (REQUIRE(&call, job, "the job is NULL") &&
        find_operator(&call, job->type, job->op, &job->custom, &op))
        reduce(&call, job, &op);
    text_free(&op.source);
    return call_end(&call);
}

size_t hd_reduce_scratch_bytes(const HdReduce *job) { return job ? sizeof(ReduceState) : 0; }

/* ---- scan ---- */

static u64 scan_tiles(const HdScan *job, const TypeInfo *type, u64 threads) {
    return divide_up(job->count, threads * SCAN_ROWS * PACK_BYTES / type->bytes);
}

/* For the smaller tiles, so that what serves one count serves any less. */
static size_t scan_state_bytes(const Call *call, const HdScan *job, const TypeInfo *type) {
    if (call->tuning->cpu_kernels) return sizeof(ReduceState);
    u64 nodes = 0;
    u64 level = scan_tiles(job, type, call->tuning->small_scan_threads);
    for (; level; level >>= LOOKBACK_BITS) nodes += level;
    return nodes * (type->bytes / sizeof(u32)) * sizeof(u64);
}

/* The totals outlive a launch, so the stream's slot will not do: another thread's call on the
 * stream could come between the two. */
static void scan_on_cpu(Call *call, const HdScan *job, const Operator *op, ScanLaunch *launch) {
    ReduceLaunch totals = {.in = job->in, .count = job->count, .flip = op->flip};
    Shape shape = shape_reduce(call, op, &totals);
    Shape scan_shape = {.blocks = shape.blocks};
    launch->chunk = totals.run;
    if (--shape.blocks) {
        launch->state = call_scratch(call, job->scratch, sizeof(ReduceState));
        totals.state = launch->state;
        launch_fold(call, op, "reduce", NULL, shape, &totals);
    }
    launch_fold(call, op, "scan", NULL, scan_shape, launch);
}

static void scan_on_gpu(Call *call, const HdScan *job, const Operator *op, ScanLaunch *launch) {
    size_t bytes = scan_state_bytes(call, job, op->type);
    StreamSlot *slot = bytes <= SLOT_WORDS * sizeof(u64) ? context_slot(call, &launch->tag) : NULL;
    if (slot) {
        launch->state = slot->words;
    } else {
        launch->tag = 1;
        launch->state = call_scratch(call, job->scratch, bytes);
        call_clear(call, launch->state, bytes);
    }
    launch->ahead = call->tuning->prefetch_bytes / op->type->bytes;
    /* Smaller tiles spread a small input over more of the device. */
    bool is_small = scan_tiles(job, op->type, call->tuning->resident) < call->multiprocessors;
    unsigned threads = is_small ? call->tuning->small_scan_threads : call->tuning->scan_threads;
    Shape shape = {.blocks = scan_tiles(job, op->type, threads), .threads = {threads}};
    launch_fold(call, op, "scan", "scan_gpu", shape, launch);
}

static void scan(Call *call, const HdScan *job, const Operator *op) {
    Array out = TYPED_ARRAY("out", job->out, job->count, op->type);
    Array in = TYPED_ARRAY("in", job->in, job->count, op->type);
    if (!REQUIRE(call, job->op != HD_ARGMIN && job->op != HD_ARGMAX,
                 "op is not one that this pattern takes") ||
        !require_array(call, out) || !require_array(call, in) ||
        !require_same_or_apart(call, out, in) || job->count == 0)
        return;

    ScanLaunch launch = {.out = job->out,
                         .in = job->in,
                         .count = job->count,
                         .flip = op->flip,
                         .exclusive = job->exclusive != 0};
    (call->tuning->cpu_kernels ? scan_on_cpu : scan_on_gpu)(call, job, op, &launch);
}

HdStatus hd_scan(const HdScan *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    Operator op = {0};
    if (REQUIRE(&call, job, "the job is NULL") &&
        find_operator(&call, job->type, job->op, &job->custom, &op))
        scan(&call, job, &op);
    text_free(&op.source);
    return call_end(&call);
}

size_t hd_scan_scratch_bytes(const HdScan *job) {
    Call call = {.function = __func__};
    const TypeInfo *type = job ? require_type(&call, job->type, "type") : NULL;
    return type && call_find_device(&call) ? scan_state_bytes(&call, job, type) : 0;
}
