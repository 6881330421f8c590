/* What kernels ask of the engine: see jit/services.h. */
#include "jit/services.h"

#include "base/clock.h"
#include "base/lanes.h"
#include "base/machine.h"
#include "base/settings.h"
#include "engine/block.h"
#include "engine/context.h"
#include "engine/device_printf.h"
#include "engine/matrix_product.h"
#include "engine/texture.h"
#include "engine/window.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

/* In nanoseconds. The first is PTX's limit; the system cannot time less than the second. */
enum { LONGEST_SLEEP = 1000000, SHORTEST_SLEEP = 50000 };

typedef uint64_t Rows[][WARP_LANES];

static void serve_printf(Block *block, uint32_t lanes, Rows rows) {
    block->printed.length = 0;
    FOR_LANES (lane, lanes)
        rows[0][lane] = (uint64_t)device_printf(&block->printed, rows[0][lane], rows[1][lane]);
    context_print(block->launch->context, &block->printed);
}

static const char *device_string(uint64_t address) {
    if (!address) return "";
    const char *string = window_bytes(address);
    /* A bad pointer faults here, and not inside the C library's printf. */
    return *(const volatile char *)strchr(string, '\0') ? "" : string;
}

static _Noreturn void serve_assert(Block *block, uint32_t warp, uint32_t lanes, Rows rows) {
    unsigned lane = first_lane(lanes), thread = warp * WARP_LANES + lane;
    const uint32_t *size = block->abi.block_size;
    block_fail(block, ENGINE_ASSERT, "%s:%u: thread (%u,%u,%u): Assertion `%s` failed.",
               device_string(rows[1][lane]), (unsigned)rows[2][lane], thread % size[0],
               thread / size[0] % size[1], thread / size[0] / size[1],
               device_string(rows[0][lane]));
}

/* Checked kernels add their site to the arguments of these two. */
static void serve_malloc(Block *block, uint32_t lanes, Rows rows) {
    FOR_LANES (lane, lanes) {
        uint64_t size = rows[0][lane], address = context_malloc(block->launch->context, size);
        if (address && block->check)
            engine_observer->heap_allocate(block->check, address, size, (unsigned)rows[1][lane]);
        rows[0][lane] = address;
    }
}

static void serve_free(Block *block, uint32_t warp, uint32_t lanes, Rows rows) {
    FOR_LANES (lane, lanes) {
        uint64_t address = rows[0][lane];
        if (!address) continue;
        if (block->check)
            engine_observer->heap_free(block->check, warp * WARP_LANES + lane, address,
                                       (unsigned)rows[1][lane]);
        if (!context_free(block->launch->context, address))
            block_fail(block, ENGINE_ILLEGAL_ADDRESS,
                       "free of 0x%" PRIx64 ", which is no live result of a kernel's malloc",
                       address);
    }
}

/* On a GPU a grid's warps sleep at the same time. Here they do so in turn, so each owes its share.
 */
static void serve_nanosleep(Block *block, uint32_t lanes, Rows rows) {
    uint64_t asked = (uint32_t)rows[0][first_lane(lanes)];
    if (asked > LONGEST_SLEEP) asked = LONGEST_SLEEP;
    const uint32_t *grid = block->abi.grid_size;
    uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
    block->sleep_owed += asked / block->warp_count / ((blocks - 1) / settings()->threads + 1);
    if (block->sleep_owed < SHORTEST_SLEEP) return;
    if (asked >= SHORTEST_SLEEP) block->code->prefers_short_turns = true;
    nanosleep(&(struct timespec){.tv_nsec = (long)block->sleep_owed}, NULL);
    block->sleep_owed = 0;
}

static void serve_clock(uint32_t lanes, Rows rows) {
    uint64_t now = clock_nanoseconds();
    FOR_LANES (lane, lanes) rows[0][lane] = now;
}

/* The volatiles keep the arithmetic between the changes of mode. */
static void serve_round_double(uint32_t lanes, Rows rows) {
    static const int modes[] = {
        [ROUND_TO_ZERO] = FE_TOWARDZERO, [ROUND_DOWN] = FE_DOWNWARD, [ROUND_UP] = FE_UPWARD};
    DoubleOp op = rows[0][first_lane(lanes)];
    fesetround(modes[rows[1][first_lane(lanes)]]);
    FOR_LANES (lane, lanes) {
        volatile union {
            uint64_t bits;
            double real;
        } a = {rows[2][lane]}, b = {rows[3][lane]}, c = {rows[4][lane]};
        switch (op) {
        case DOUBLE_FMA: a.real = fma(a.real, b.real, c.real); break;
        case DOUBLE_MULTIPLY: a.real *= b.real; break;
        case DOUBLE_DIVIDE: a.real /= b.real; break;
        case DOUBLE_SQRT: a.real = sqrt(a.real); break;
        }
        rows[0][lane] = a.bits;
    }
    fesetround(FE_TONEAREST);
}

void block_service(KernelBlock *abi, uint32_t warp, uint32_t service, uint32_t lanes, Rows rows) {
    Block *block = (Block *)abi;
    if (!lanes) return;
    if (service >= SERVICE_CHECK_ACCESS) {
        engine_observer->service(block->check, warp, service, lanes, rows);
        return;
    }
    if (block->flushing_mode) machine_reset_floats();
    switch (service) {
    case SERVICE_PRINTF: serve_printf(block, lanes, rows); break;
    case SERVICE_ASSERT: serve_assert(block, warp, lanes, rows);
    case SERVICE_MALLOC: serve_malloc(block, lanes, rows); break;
    case SERVICE_FREE: serve_free(block, warp, lanes, rows); break;
    case SERVICE_CLOCK: serve_clock(lanes, rows); break;
    case SERVICE_NANOSLEEP: serve_nanosleep(block, lanes, rows); break;
    case SERVICE_SET_CONDITIONAL:
        FOR_LANES (lane, lanes) *(_Atomic uint32_t *)window_bytes(rows[0][lane]) = rows[1][lane];
        break;
    case SERVICE_GRID_WORKSPACE:
        FOR_LANES (lane, lanes) rows[0][lane] = block->launch->grid_workspace;
        break;
    case SERVICE_ROUND_DOUBLE: serve_round_double(lanes, rows); break;
    case SERVICE_MATRIX_PRODUCT: matrix_product(lanes, rows); break;
    default: texture_service(abi, warp, service, lanes, rows);
    }
    if (block->flushing_mode) machine_flush_floats();
}
