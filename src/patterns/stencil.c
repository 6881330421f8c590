/* hd_stencil. */
#include "patterns/context.h"

_Static_assert((size_t)BORDER_CLAMP == (size_t)HD_BORDER_CLAMP &&
                   (size_t)BORDER_WRAP == (size_t)HD_BORDER_WRAP &&
                   (size_t)BORDER_CONSTANT == (size_t)HD_BORDER_CONSTANT,
               "borders go to the kernels as they are");

enum { MAX_WEIGHTS = 1 << 24 };

typedef struct {
    const TypeInfo *type;
    StencilGrid grid;
    int radius[3];
    const char *weights;
    u64 weight_count;
} Stencil;

static const Module module = {.file = "stencil"};

/* As bits, with -0 as 0. */
static u64 weight_at(const Stencil *stencil, u64 position) {
    u64 bits = bits_of(stencil->weights + position * stencil->type->bytes, stencil->type);
    return stencil->type->is_float && bits == stencil->type->sign ? 0 : bits;
}

/* The weight at this position, with where it reads. */
static Tap tap_at(const Stencil *stencil, u64 position) {
    Tap tap = {.weight = weight_at(stencil, position)};
    const i64 size[3] = {stencil->grid.width, stencil->grid.height, stencil->grid.depth};
    short step[3];
    for (int axis = 0; axis < 3; axis++) {
        int radius = stencil->radius[axis];
        step[axis] = (short)((int)(position % (2 * radius + 1)) - radius);
        if (stencil->grid.border == BORDER_WRAP) step[axis] %= size[axis];
        position /= 2 * radius + 1;
    }
    tap.x = step[0];
    tap.y = step[1];
    tap.z = step[2];
    tap.offset = (tap.z * stencil->grid.height + tap.y) * stencil->grid.width + tap.x;
    return tap;
}

static bool is_compact(const Call *call, const Stencil *stencil) {
    const StencilGrid *grid = &stencil->grid;
    u64 bits = (uintptr_t)grid->out | (uintptr_t)grid->in | grid->width * stencil->type->bytes;
    return !call->tuning->cpu_kernels && widest_word(bits) == PACK_BYTES && grid->depth == 1 &&
           grid->height >= STENCIL_ROWS && grid->width >= WARP &&
           at_least(grid->width, grid->height) <= INT32_MAX / 2 && stencil->radius[0] <= 1 &&
           stencil->radius[1] <= 1 && stencil->radius[2] == 0;
}

static void launch_compact(Call *call, const Stencil *stencil) {
    CompactStencilLaunch launch = {.grid = stencil->grid};
    u64 position = 0;
    for (int y = -stencil->radius[1]; y <= stencil->radius[1]; y++)
        for (int x = -stencil->radius[0]; x <= stencil->radius[0]; x++)
            launch.weights[y + 1][x + 1] = weight_at(stencil, position++);
    for (int axis = 0; axis < 2; axis++) {
        i32 last = (i32)(axis ? launch.grid.height : launch.grid.width) - 1;
        bool wraps = launch.grid.border == BORDER_WRAP, clamps = launch.grid.border == BORDER_CLAMP;
        launch.before[axis] = wraps ? last : clamps ? 0 : -1;
        launch.after[axis] = wraps ? 0 : clamps ? last : -1;
    }
    const unsigned *threads = call->tuning->compact_threads;
    u64 across = divide_up(launch.grid.width * stencil->type->bytes, threads[0] * PACK_BYTES);
    u64 down = divide_up(launch.grid.height, threads[1] * STENCIL_ROWS);
    launch.grid.across = across;
    call_launch(call, module, (Shape){across * down, {threads[0], threads[1]}, 0}, &launch,
                "stencil_compact_%s", stencil->type->arithmetic);
}

/* Taps travel in the kernel's parameter. If there are more than it holds, later launches add to
 * the output. */
static void launch_taps(Call *call, const Stencil *stencil) {
    StencilLaunch launch = {.grid = stencil->grid,
                            .reach_x = stencil->radius[0],
                            .reach_y = stencil->radius[1],
                            .reach_z = stencil->radius[2],
                            .segments = call->tuning->stencil_segments};
    u64 rows = launch.grid.height * launch.grid.depth;
    unsigned warps_down = covering_threads(rows, call->tuning->stencil_warps);
    unsigned warps_across = call->tuning->stencil_warps / warps_down;
    u64 across =
        divide_up(launch.grid.width, warps_across * launch.segments * WARP * STENCIL_ITEMS);
    launch.grid.across = across;
    Shape shape = {across * divide_up(rows, warps_down), {WARP, warps_across, warps_down}, 0};

    u64 next = 0;
    do {
        for (launch.tap_count = 0; next < stencil->weight_count; next++) {
            Tap tap = tap_at(stencil, next);
            if (!tap.weight) continue;
            if (launch.tap_count == STENCIL_TAPS) break;
            launch.taps[launch.tap_count++] = tap;
        }
        call_launch(call, module, shape, &launch, "stencil_%s_%s",
                    call->tuning->cpu_kernels ? "cpu" : "taps", stencil->type->arithmetic);
        launch.accumulate = true;
    } while (next < stencil->weight_count && call->status == HD_OK);
}

static bool read_stencil(Call *call, const HdStencil *job, Stencil *stencil) {
    if (!REQUIRE(call, job, "the job is NULL") ||
        !(stencil->type = require_type(call, job->type, "type")) ||
        !REQUIRE(call, job->dimensions >= 1 && job->dimensions <= 3,
                 "dimensions is not 1, 2 or 3") ||
        !REQUIRE(call, (unsigned)job->border <= HD_BORDER_CONSTANT, "border is not an HdBorder") ||
        !REQUIRE(call, job->weights, "weights is NULL"))
        return false;

    u64 size[3] = {1, 1, 1}, count = 1;
    stencil->weight_count = 1;
    for (unsigned axis = 0; axis < job->dimensions; axis++) {
        if (!REQUIRE(call, job->radius[axis] <= HD_STENCIL_MAX_RADIUS, "a radius is above %d",
                     HD_STENCIL_MAX_RADIUS))
            return false;
        size[axis] = job->size[axis];
        count = multiply(count, size[axis]);
        stencil->radius[axis] = (int)job->radius[axis];
        stencil->weight_count *= 2 * job->radius[axis] + 1;
    }
    stencil->weights = job->weights;
    stencil->grid = (StencilGrid){
        .out = job->out,
        .in = job->in,
        .width = size[0],
        .height = size[1],
        .depth = size[2],
        .outside = job->border_value ? bits_of(job->border_value, stencil->type) : 0,
        .border = job->border,
    };
    Array out = TYPED_ARRAY("out", job->out, count, stencil->type);
    Array in = TYPED_ARRAY("in", job->in, count, stencil->type);
    return REQUIRE(call, stencil->weight_count <= MAX_WEIGHTS, "there are more than %d weights",
                   MAX_WEIGHTS) &&
           require_array(call, out) && require_array(call, in) && require_apart(call, out, in) &&
           count != 0;
}

HdStatus hd_stencil(const HdStencil *job, HdStream stream) {
    Call call = {.function = __func__, .stream = stream};
    Stencil stencil = {0};
    if (read_stencil(&call, job, &stencil) && call_find_device(&call))
        (is_compact(&call, &stencil) ? launch_compact : launch_taps)(&call, &stencil);
    return call_end(&call);
}
