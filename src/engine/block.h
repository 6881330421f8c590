/* A place where blocks run, one after another: their memory and the scheduler's state. */
#pragma once

#include "base/text.h"
#include "engine/observer.h"
#include "engine/program.h"

#include <setjmp.h>

/* Memory of the window's, with unmapped addresses on both sides. */
typedef struct {
    uint64_t reservation;
    size_t size, guard;
    char *bytes;
} GuardedMemory;

typedef struct {
    uint32_t calls;           /* since the warp last spun */
    uint32_t last_spin_label; /* loops take turns, in the order of their labels */
    uint32_t stuck;           /* lanes that have spun ever since others parked */
    uint32_t fruitless;       /* quanta in which none of those left its loop */
    bool has_unparked;        /* parked lanes were let go, and the spinners have not run since */
    uint32_t stuck_label;     /* 1 more than that of the loop that parked lanes last gave up on */
} WarpSchedule;

typedef struct {
    uint32_t arrived, waiting; /* sets of warps; the second lies within the first */
    uint32_t arrivals;
    uint32_t expected; /* warps; 0 for all that are live */
} Barrier;

typedef struct {
    KernelBlock abi; /* first, so that a KernelBlock pointer is a Block's */

    /* Constant for a launch. */
    const EngineLaunch *launch;
    Code *code;
    KernelEntry *entry;
    bool flushing_mode;
    uint32_t warp_count;
    uint32_t first_lanes[BLOCK_MAX_WARPS];

    /* The scheduler's. */
    bool is_scheduled; /* the state below and the warps' groups are in use */
    uint32_t live_warps, waiting_warps;
    WarpSchedule schedules[BLOCK_MAX_WARPS];
    Barrier barriers[BLOCK_BARRIERS];

    sigjmp_buf escape; /* for faults */
    EngineStatus failure;
    char cause[1024];
    uint64_t sleep_owed; /* nanoseconds */
    Text printed;
    CheckBlock *check;

    GuardedMemory shared, local, params;
    size_t guard, frames_size;
    KernelWarp warps[BLOCK_MAX_WARPS];
} Block;

/* NULL when memory is out. One of many takes fewer addresses for its guards. */
Block *block_create(unsigned worker, bool is_one_of_many);
/* Makes it ready for the blocks of a launch. False when memory is out. */
bool block_prepare(Block *block, const EngineLaunch *launch, Code *code, uint64_t grid_id);

/* Jumps to Block.escape. */
_Noreturn void block_fail(Block *block, EngineStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Makes a failure the context's and tells the user, if it is the first: then true. */
bool block_report_failure(Block *block);

/* As KernelBlock.service. */
KernelService block_service;
