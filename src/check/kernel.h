/* The checker's view of a running block. */
#pragma once

#include "base/lanes.h"
#include "check/commands.h"
#include "check/races.h"
#include "check/shadow.h"

enum {
    BLOCK_MAX_THREADS = BLOCK_MAX_WARPS * WARP_LANES,
    CACHED_PLACES = 1024,
    CACHED_CONSTANT_READS = 1024
};

typedef uint64_t Rows[][WARP_LANES];

/* What is known about one instruction's accesses, for one launch. */
typedef struct {
    const Span *launch;
    uint64_t key; /* its site and its form */
    CheckForm form;
    uint32_t ptx_site;
    SiteId sites[2]; /* by whether the memory is shared */
    SiteAccess kinds[2];
    ValueFlow flow;
    bool needs_value; /* reading undefined bytes is a bug */
    bool is_polled, is_mbarrier;
    bool reads_structs; /* a whole one at once */
    bool is_librarys;   /* none of the program's own code led to it */

    Area *area;    /* that it last touched */
    uint64_t base; /* its address for that area's first byte */
    /* About that area's launch_facts. */
    bool has_told_launch, has_launch_news;
    unsigned launch_facts_version;
} Place;

typedef struct {
    const Span *launch;
    uint64_t address;
    uint32_t ptx_site;
} ConstantRead;

/* Shared accesses that cannot race with each other, put off until one comes that could. */
typedef enum { QUIET_NONE, QUIET_READS, QUIET_STRONG, QUIET_OVER } QuietClass;

typedef struct {
    Area area;        /* first, so that a pointer to it is the variable's */
    QuietClass quiet; /* since the last barrier */
    VEC(Stripe) put_off;
    uint8_t *polled;  /* for each word, whether a waiting loop has read it; NULL while none has */
    SiteId *arriving; /* for each word, the asynchronous copy that may yet write it, or NULL */
} SharedVariable;

typedef struct {
    SharedVariable *variable;
    uint32_t offset;
    uint32_t group; /* of its thread's commits */
    uint8_t lane, size;
    SiteId site;
} OpenCopy;

typedef struct {
    Knowledge knowledge;
    uint64_t fence_ticks[SCOPE_COUNT]; /* its own accesses before these are released too */
    /* So that a round of a waiting loop costs little when it brings no news. */
    Item last_release;                  /* its offset counts from address 0 */
    Facts *last_learnt[2][SCOPE_COUNT]; /* by whether the read acquires */
} ThreadOrder;

typedef struct {
    uint64_t synced_tick; /* what its lanes did before this is ordered before all they do now */
    uint32_t knowing;     /* lanes whose ThreadOrder is not empty */
    bool has_used_local;
    VEC(OpenCopy) open_copies;
    uint32_t commits[WARP_LANES];
} WarpState;

typedef struct {
    Accessor accessor; /* first, so that a pointer to it is this one's */
    CheckBlock *block;
} BlockAccessor;

struct CheckBlock {
    KernelBlock *abi;
    CheckCommand *command;
    const Span *span;
    uint64_t number; /* in the grid */
    unsigned warp_count;

    /* A tick passes whenever something is released. In shared memory, times are ticks from
     * shared_origin on, which rises from block to block so that nothing needs clearing. */
    uint64_t tick, barrier_tick;
    uint64_t stretch_tick, shared_origin; /* the first is the tick at global.own_start */
    BlockAccessor global, shared;

    /* kernel_order.c */
    uint64_t grid_barriers; /* that it has arrived at */
    bool has_knowledge;     /* else all that follows in this group is empty */
    Knowledge common;       /* to all its threads */
    Knowledge arrived[BLOCK_BARRIERS];
    Flags flags; /* released within the block */
    ThreadOrder threads[BLOCK_MAX_THREADS];
    Map observed; /* see has_observed */

    /* kernel_shared.c */
    VEC(SharedVariable) variables;
    VEC(Race) volatile_races; /* unless their memory turns out to be polled */
    size_t open_copy_count;

    /* kernel_values.c */
    uint32_t *local_defined; /* for each byte of each warp's local memory, a set of lanes */
    size_t local_capacity;
    Map carried; /* by load and thread: the undefined bytes of a value being copied */

    /* kernel_access.c */
    ConstantRead constant_reads[CACHED_CONSTANT_READS];
    Place places[CACHED_PLACES];

    WarpState warps[BLOCK_MAX_WARPS];
};

extern const EngineObserver kernel_observer;

/* ---- kernel_block.c ---- */

/* Code that is all a library's, as a kernel of Thrust is, gets the line that launched it. */
SiteId site_of(const CheckBlock *block, uint32_t ptx_site, SiteAccess access);
void advance_tick(CheckBlock *block);
/* Brings the accessors' bounds up to date with barrier_tick. */
void settle_accessors(CheckBlock *block);

/* Ready for an access by that warp. */
static inline Accessor *accessor_for(CheckBlock *block, const Area *area, unsigned warp) {
    uint64_t synced = block->warps[warp].synced_tick;
    bool is_shared = area->kind == AREA_SHARED;
    Accessor *accessor = is_shared ? &block->shared.accessor : &block->global.accessor;
    uint64_t start = is_shared ? 0 : block->stretch_tick;
    accessor->warp_settled = cell_of(synced > start ? synced - start : 0, 0, 0);
    accessor->lanes_know_alike = !block->warps[warp].knowing;
    return accessor;
}

static inline Cell cell_now(const CheckBlock *block, const Area *area, unsigned thread,
                            SiteId site) {
    if (area->kind == AREA_SHARED) return cell_of(block->shared_origin + block->tick, thread, site);
    return block->global.accessor.own_start +
           cell_of(block->tick - block->stretch_tick, thread, site);
}

static inline Party party_now(const CheckBlock *block, unsigned thread, SiteId site) {
    return (Party){{block->span, block->number, block->tick, thread}, site};
}

/* ---- kernel_access.c ---- */

static inline uint64_t address_of(Rows rows, unsigned lane) {
    const uint64_t *head = rows[CHECK_ROW_HEAD];
    unsigned within = lane & (head[HEAD_PIECE] - 1);
    return rows[CHECK_ROW_ADDRESS][lane - within] + (within ? within * head[HEAD_STRIDE] : 0);
}

static inline uint64_t generic_address(const void *bytes) {
    return (uintptr_t)bytes - check_window;
}

void check_access(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows);
void check_access_done(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows);

/* ---- kernel_values.c ---- */

/* After an access to an area, of which the `undefined` lanes read undefined bytes. */
void follow_undefined(CheckBlock *block, const Place *place, const Access *access,
                      uint32_t undefined);
/* Returns the lanes that it dealt with: those with the same offset as the first. */
uint32_t access_local(CheckBlock *block, const Place *place, unsigned warp, uint32_t lanes,
                      Rows rows);
void check_mark(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows);

/* ---- kernel_order.c ---- */

void judge_in_block(Accessor *accessor, const Suspicion *suspicion);
void check_fence(CheckBlock *block, unsigned warp, uint32_t lanes, CheckForm form);
/* Before a strong write, and after a strong read. */
void release_by_write(CheckBlock *block, Place *place, unsigned warp, const Access *access);
void acquire_by_read(CheckBlock *block, Place *place, const Access *access);
void order_warp(CheckBlock *block, unsigned warp, uint32_t lanes);
void order_arrival(CheckBlock *block, unsigned barrier, unsigned warp);
void order_whole_block(CheckBlock *block);
void order_barrier(CheckBlock *block, unsigned barrier, uint32_t warps);
/* Hands what the block has acquired to its command, and forgets it. */
void order_end(CheckBlock *block);

/* ---- kernel_shared.c ---- */

void shared_start(CheckBlock *block, bool is_new_launch);
void shared_barrier(CheckBlock *block);
void shared_end(CheckBlock *block);
/* The variable that holds the offset, or else the nearest; NULL when there is none. */
SharedVariable *shared_nearest(CheckBlock *block, int64_t offset);
/* True when the access has been dealt with. */
bool shared_put_off(CheckBlock *block, const Place *place, const Access *access);
/* As shadow_access. */
uint32_t shared_access(CheckBlock *block, const Place *place, unsigned warp, const Access *access);
/* For a race between volatile or atomic accesses, which is none if their memory is polled. */
void shared_defer_race(CheckBlock *block, const Race *race);
void commit_copies(CheckBlock *block, unsigned warp, uint32_t lanes);
void await_copies(CheckBlock *block, unsigned warp, uint32_t lanes, uint32_t open_groups);

/* ---- kernel_waits.c ---- */

void check_barrier(CheckBlock *block, unsigned barrier, uint32_t warps);
void check_collective(CheckBlock *block, unsigned warp, WaitKind kind, uint32_t lanes);
/* For one that the kernel passes by itself. */
void check_passed_collective(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows);
void check_deadlock(CheckBlock *block);
/* A block has ended. */
void note_grid_departure(const CheckBlock *block);
/* A thread waits at a grid's barrier. Ends the kernel if that can never open. */
void check_grid_wait(CheckBlock *block, Party waiter);
