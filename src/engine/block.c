#include "engine/block.h"

#include "base/demangle.h"
#include "base/machine.h"
#include "base/settings.h"
#include "engine/context.h"
#include "engine/window.h"
#include "jit/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Memory for a larger launch is kept for the next ones, unless it is this much too large. */
enum { MOST_SPARE_BYTES = 16 << 20 };

const EngineObserver *engine_observer;

/* A wild 32-bit offset should fault rather than reach anything else, as far as addresses allow. */
static size_t guard_bytes(void) {
    uint64_t guards = (uint64_t)settings()->threads * ENGINE_RESIDENT_BLOCKS_PER_WORKER * 8;
    uint64_t share = window_size() / 4 / guards & -(uint64_t)WINDOW_PAGE;
    return share < UINT64_C(2) << 30 ? share : UINT64_C(2) << 30;
}

static bool provide(GuardedMemory *memory, size_t wanted, size_t guard) {
    size_t size = align_up(wanted, WINDOW_PAGE) + 2 * BLOCK_MEMORY_MARGIN;
    if (size <= memory->size && memory->size - size <= MOST_SPARE_BYTES) return true;
    if (memory->size) window_unmap(memory->reservation, memory->size + 2 * memory->guard);
    *memory = (GuardedMemory){0};
    uint64_t reservation = window_map(size + 2 * guard, WINDOW_RESERVED);
    if (!reservation) return false;
    char *start = window_bytes(reservation + guard);
    if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0) {
        window_unmap(reservation, size + 2 * guard);
        return false;
    }
    *memory = (GuardedMemory){reservation, size, guard, start + BLOCK_MEMORY_MARGIN};
    return true;
}

static bool provide_frames(Block *block, size_t size) {
    if (size <= block->frames_size) return true;
    free(block->abi.frames);
    block->abi.frames = aligned_alloc(64, align_up(size, 64));
    block->frames_size = block->abi.frames ? size : 0;
    return block->abi.frames != NULL;
}

static void raise_fault(KernelBlock *abi, uint32_t fault) {
    Block *block = (Block *)abi;
    if (fault == FAULT_MISALIGNED)
        block_fail(block, ENGINE_MISALIGNED_ADDRESS, "misaligned address");
    if (fault == FAULT_TRAP) block_fail(block, ENGINE_TRAP, "trap");
    if (fault == FAULT_GRID_DEADLOCK)
        block_fail(block, ENGINE_DEADLOCK,
                   "deadlock: a grid barrier waits for a block that has ended");
    if (fault == FAULT_NO_PEER_ACCESS)
        block_fail(block, ENGINE_ILLEGAL_ADDRESS,
                   "illegal address: in another device's memory, without peer access");
    block_fail(block, ENGINE_STACK_OVERFLOW,
               "stack overflow; cudaLimitStackSize is %zu bytes, and cudaDeviceSetLimit raises it",
               engine_context_limit(block->launch->context, ENGINE_LIMIT_STACK));
}

Block *block_create(unsigned worker, bool is_one_of_many) {
    Block *block = aligned_alloc(alignof(Block), sizeof *block);
    if (!block) return NULL;
    memset(block, 0, sizeof *block);
    block->guard = is_one_of_many ? guard_bytes() / 128 & -(size_t)WINDOW_PAGE : guard_bytes();
    block->abi = (KernelBlock){.window = window_offset,
                               .territories = window_territories,
                               .service = block_service,
                               .support = &kernel_support,
                               .fault = raise_fault,
                               .worker = worker,
                               .warps = block->warps};
    if (engine_observer) block->check = engine_observer->block_create(&block->abi);
    if (!engine_observer || block->check) return block;
    free(block);
    return NULL;
}

/* Frames here can be larger than on a GPU, and a program that fits there must fit. */
static size_t stack_bytes(const EngineContext *context) {
    size_t limit = engine_context_limit(context, ENGINE_LIMIT_STACK);
    size_t scaled = limit * (engine_observer ? 16 : 4);
    return scaled < 2 * PTX_MAX_LOCAL_BYTES ? scaled : 2 * PTX_MAX_LOCAL_BYTES;
}

bool block_prepare(Block *block, const EngineLaunch *launch, Code *code, uint64_t grid_id) {
    const KernelInfo *info = code->loaded.info;
    uint32_t threads = launch->block_size[0] * launch->block_size[1] * launch->block_size[2];
    uint32_t warps = (threads + WARP_LANES - 1) / WARP_LANES;
    size_t stack = info->uses_stack ? stack_bytes(launch->context) : 0;
    size_t local_bytes = align_up(info->local_bytes + stack, 16);
    size_t shared_bytes = (size_t)launch->kernel->shared_bytes + launch->dynamic_shared_bytes;
    block->abi.grid_id = 0; /* a failure leaves it unfit for its last launch too */
    if (!provide(&block->shared, shared_bytes, block->guard) ||
        !provide(&block->local, local_bytes * warps * WARP_LANES, block->guard) ||
        !provide(&block->params, launch->param_bytes, 0) ||
        !provide_frames(block, (size_t)info->frame_bytes * warps))
        return false;

    KernelBlock *abi = &block->abi;
    if (launch->param_bytes) memcpy(block->params.bytes, launch->params, launch->param_bytes);
    abi->params = block->params.bytes;
    abi->symbols = launch->symbols;
    memcpy(abi->grid_size, launch->grid_size, sizeof abi->grid_size);
    memcpy(abi->block_size, launch->block_size, sizeof abi->block_size);
    abi->dynamic_shared_bytes = launch->dynamic_shared_bytes;
    abi->local_bytes = (uint32_t)local_bytes;
    abi->grid_id = grid_id;
    abi->closed_devices = launch->closed_devices;
    abi->shared = block->shared.bytes;
    abi->local = block->local.bytes;

    block->launch = launch;
    block->code = code;
    block->entry = info->entry;
    block->flushing_mode = info->flushing_mode;
    block->warp_count = warps;
    memset(block->first_lanes, 0, sizeof block->first_lanes);
    memset(block->first_lanes, 0xff, warps * sizeof *block->first_lanes);
    block->first_lanes[warps - 1] >>= warps * WARP_LANES - threads;
    block->is_scheduled = true; /* so that the first block resets every warp */
    block->sleep_owed = 0;
    return true;
}

const EngineLaunch *engine_block_launch(const KernelBlock *block) {
    return ((const Block *)block)->launch;
}

void block_fail(Block *block, EngineStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(block->cause, sizeof block->cause, format, arguments);
    va_end(arguments);
    block->failure = status;
    machine_reset_floats();
    siglongjmp(block->escape, 1);
}

void engine_block_fail(KernelBlock *block, EngineStatus status, const char *cause) {
    block_fail((Block *)block, status, "%s", cause);
}

bool block_report_failure(Block *block) {
    if (!context_fail(block->launch->context, block->failure)) return false;
    if (block->check) engine_observer->fault();
    const uint32_t *index = block->abi.block_index;
    complain("kernel '%s' failed in block (%u,%u,%u): %s",
             readable_name(block->launch->kernel->function->name).text, index[0], index[1],
             index[2], block->cause);
    return true;
}
