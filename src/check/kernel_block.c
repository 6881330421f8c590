/* The life of a block, and where the engine's calls go. */
#include "base/toolkit.h"
#include "check/kernel.h"
#include "check/report.h"

#include <string.h>

/* Each further stretch of a block's times is this much longer than the last, up to the second. */
enum { STRETCH_GROWTH = 8, LONGEST_STRETCH = 1 << 20 };

static CheckBlock *create_block(KernelBlock *abi) {
    CheckBlock *block = calloc(1, sizeof *block);
    if (!block) return NULL;
    block->abi = abi;
    block->global = block->shared = (BlockAccessor){{.judge = judge_in_block}, block};
    return block;
}

SiteId site_of(const CheckBlock *block, uint32_t ptx_site, SiteAccess access) {
    SourceLine line = code_line(block->command->code, ptx_site);
    return is_library_file(line.file) && block->span->queued_at
               ? site_with_access(block->span->queued_at, access)
               : site_at_line(line, access);
}

void settle_accessors(CheckBlock *block) {
    uint64_t barrier = block->barrier_tick, start = block->stretch_tick;
    block->global.accessor.block_settled = cell_of(barrier > start ? barrier - start : 0, 0, 0);
    block->shared.accessor.floor = cell_of(block->shared_origin + barrier, 0, 0);
}

void advance_tick(CheckBlock *block) {
    Accessor *global = &block->global.accessor;
    uint64_t length = cell_time(global->own_length);
    if (++block->tick < block->stretch_tick + length) return;
    if (length < LONGEST_STRETCH) length *= STRETCH_GROWTH;
    block->stretch_tick = block->tick;
    global->own_start = cell_of(span_extend(block->span, block->number, block->tick, length), 0, 0);
    global->own_length = cell_of(length, 0, 0);
    settle_accessors(block);
}

static void start_launch(CheckBlock *block, CheckCommand *command) {
    const Span *span = block->span = command->span;
    block->command = command;
    block->warp_count =
        (span->block_size[0] * span->block_size[1] * span->block_size[2] - 1) / WARP_LANES + 1;
    Accessor *global = &block->global.accessor, *shared = &block->shared.accessor;
    global->span = global->owner = shared->span = span;
    global->facts = span->before;
    global->floor = cell_of(span->start, 0, 0);
}

static void start_block(CheckBlock *block, CheckCommand *command) {
    bool is_new_launch = block->span != command->span;
    if (is_new_launch) start_launch(block, command);
    const uint32_t *index = block->abi->block_index, *grid = block->span->grid_size;
    block->number = ((uint64_t)index[2] * grid[1] + index[1]) * grid[0] + index[0];
    block->shared_origin += block->tick + 1;
    block->tick = block->barrier_tick = block->stretch_tick = block->grid_barriers = 0;

    Accessor *global = &block->global.accessor, *shared = &block->shared.accessor;
    global->own_start = cell_of(block->span->start + block->number * BLOCK_FIRST_TICKS, 0, 0);
    global->own_length = cell_of(BLOCK_FIRST_TICKS, 0, 0);
    shared->own_start = cell_of(block->shared_origin, 0, 0);
    shared->own_length = -shared->own_start;
    settle_accessors(block);
    for (unsigned warp = 0; warp < block->warp_count; warp++) {
        block->warps[warp].synced_tick = 0;
        block->warps[warp].has_used_local = false;
    }
    shared_start(block, is_new_launch);
}

static void end_block(CheckBlock *block) {
    note_grid_departure(block);
    shared_end(block);
    order_end(block);
    if (!block->carried.capacity) return;
    map_free(&block->carried);
    block->carried = (Map){0};
}

static void serve(CheckBlock *block, uint32_t warp, uint32_t service, uint32_t lanes, Rows rows) {
    uint32_t form = (uint32_t)rows[CHECK_ROW_HEAD][HEAD_PLACE];
    switch (service) {
    case SERVICE_CHECK_ACCESS: check_access(block, warp, lanes, rows); break;
    case SERVICE_CHECK_DONE: check_access_done(block, warp, lanes, rows); break;
    case SERVICE_CHECK_FENCE: check_fence(block, warp, lanes, (CheckForm){.bits = form}); break;
    case SERVICE_CHECK_ASYNC_COMMIT: commit_copies(block, warp, lanes); break;
    case SERVICE_CHECK_ASYNC_WAIT: await_copies(block, warp, lanes, form); break;
    case SERVICE_CHECK_MARK: check_mark(block, warp, lanes, rows); break;
    case SERVICE_CHECK_COLLECTIVE: check_passed_collective(block, warp, lanes, rows); break;
    case SERVICE_CHECK_BARRIER: order_whole_block(block); break;
    }
}

static void release_barrier(CheckBlock *block, unsigned barrier, uint32_t warps) {
    check_barrier(block, barrier, warps);
    order_barrier(block, barrier, warps);
}

static void allocate_on_heap(CheckBlock *block, uint64_t address, uint64_t size, unsigned site) {
    if (!size) return;
    area_add(&(Area){.address = address,
                     .size = size,
                     .bytes = (char *)(address + check_window),
                     .kind = AREA_HEAP,
                     .must_be_freed = true,
                     .allocated_at = site_of(block, site, (SiteAccess){0})});
}

static void free_on_heap(CheckBlock *block, unsigned thread, uint64_t address, unsigned ptx_site) {
    Area *area = area_find(address);
    if (!area || area->kind != AREA_HEAP || area->address != address) return;
    SiteId site = site_of(block, ptx_site, (SiteAccess){.action = ACTION_FREE});
    if (area->is_freed) {
        report_freed(area, 0, party_now(block, thread, site), false);
        return;
    }
    area->freed_at = site;
    shadow_free(area, accessor_for(block, area, thread / WARP_LANES),
                cell_now(block, area, thread, site));
}

const EngineObserver kernel_observer = {
    .block_create = create_block,
    .block_start = start_block,
    .block_end = end_block,
    .service = serve,
    .barrier_arrive = order_arrival,
    .barrier_release = release_barrier,
    .collective = check_collective,
    .deadlock = check_deadlock,
    .fault = report_note_fault,
    .kernels_lost = report_note_lost_kernels,
    .heap_allocate = allocate_on_heap,
    .heap_free = free_on_heap,
};
