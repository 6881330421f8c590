/* Warps take turns. Within a warp, runnable lanes go first, lowest label first, so that lanes meet
 * again as early as they can; then lanes that spin. Lanes parked at a reconvergence point go on
 * when nothing else in their warp can, or when the spinners seem to be waiting for them. */
#include "engine/scheduler.h"

#include "base/lanes.h"
#include "base/machine.h"
#include "engine/collectives.h"

#include <string.h>

enum {
    /* Rounds of a waiting loop in one call. */
    LONG_QUANTUM = 1024,
    SHORT_QUANTUM = 4,
    /* Fruitless quanta before parked lanes go on alone. */
    PATIENCE = 4,
    /* A loop that stops at a barrier or collective in each round never uses up a quantum, so after
     * this many calls a warp gets none. */
    CALLS_PER_QUANTUM = 64,
    MOST_CALLS_PER_VISIT = 256,
};

typedef enum { STEP_BLOCKED, STEP_RAN, STEP_SPUN } Step;

/* The groups of a warp that need nothing from other lanes. */
typedef struct {
    uint32_t runnable_label, parked_label; /* the lowest; UINT32_MAX for none */
    uint32_t spin_label;                   /* the loop whose turn it is */
    uint32_t spinning, spinning_groups;
} Census;

static uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }

static Census take_census(const KernelWarp *warp, uint32_t last_spin_label) {
    Census census = {.runnable_label = UINT32_MAX, .parked_label = UINT32_MAX};
    uint32_t nearest = UINT32_MAX; /* distances wrap, so the last loop to run is the farthest */
    for (const LaneGroup *group = warp->groups; group < warp->groups + warp->group_count; group++) {
        if (group->kind == WAIT_NONE) {
            census.runnable_label = lesser(census.runnable_label, group->label);
        } else if (group->kind == WAIT_REJOIN) {
            census.parked_label = lesser(census.parked_label, group->label);
        } else if (group->kind == WAIT_SPIN) {
            nearest = lesser(nearest, group->label - last_spin_label - 1);
            census.spinning |= group->lanes;
            census.spinning_groups++;
        }
    }
    census.spin_label = last_spin_label + 1 + nearest;
    return census;
}

static int32_t usual_quantum(const Block *block) {
    return atomic_load_explicit(&block->code->prefers_short_turns, memory_order_relaxed)
               ? SHORT_QUANTUM
               : LONG_QUANTUM;
}

static int32_t quantum_of(const Block *block, WarpSchedule *schedule) {
    if (schedule->calls == CALLS_PER_QUANTUM) return 0;
    schedule->calls++;
    return usual_quantum(block);
}

static uint32_t call(Block *block, uint32_t label, uint32_t first_warp, uint32_t end_warp,
                     int32_t quantum, bool has_all_lanes) {
    block->abi.first_warp = first_warp;
    block->abi.end_warp = end_warp;
    block->abi.spin_budget = quantum;
    block->abi.scheduled = !has_all_lanes;
    if (!block->flushing_mode) return block->entry(&block->abi, label);
    machine_flush_floats();
    uint32_t barrier_label = block->entry(&block->abi, label);
    machine_reset_floats();
    return barrier_label;
}

/* Brings the records of warps that have just run up to date. */
static void take_stock(Block *block, uint32_t warps, uint32_t barrier_label) {
    uint32_t exited = 0;
    FOR_LANES (index, warps) {
        KernelWarp *warp = &block->warps[index];
        if (barrier_label != LABEL_NONE && block->abi.ready[index])
            warp->groups[warp->group_count++] =
                (LaneGroup){barrier_label, block->abi.ready[index], WAIT_BLOCK, 0};
        warp->live = 0;
        for (uint32_t i = 0; i < warp->group_count; i++) warp->live |= warp->groups[i].lanes;
        if (!warp->live) exited |= 1U << index;
    }
    block->live_warps &= ~exited;
    FOR_LANES (index, warps & ~exited) settle_warp(block, index);
    if (exited) settle_barriers(block);
}

/* Removes the groups at a label that need nothing from other lanes, and returns their lanes.
 * Spinners that the kernel handed back run without the rest, or it would hand them back again. */
static uint32_t take_lanes(KernelWarp *warp, uint32_t label) {
    uint32_t lanes = 0, kept = 0;
    bool has_runnable = false;
    for (uint32_t i = 0; i < warp->group_count; i++)
        has_runnable |= warp->groups[i].label == label && warp->groups[i].kind == WAIT_NONE;
    for (uint32_t i = 0; i < warp->group_count; i++) {
        LaneGroup group = warp->groups[i];
        if (group.label == label && group.kind <= WAIT_REJOIN &&
            !(has_runnable && group.kind == WAIT_SPIN))
            lanes |= group.lanes;
        else
            warp->groups[kept++] = group;
    }
    warp->group_count = kept;
    return lanes;
}

static uint32_t run_lanes(Block *block, unsigned index, uint32_t label, int32_t quantum) {
    uint32_t lanes = take_lanes(&block->warps[index], label);
    block->abi.ready[index] = lanes;
    take_stock(block, 1U << index, call(block, label, index, index + 1, quantum, false));
    return lanes;
}

static uint64_t label_bit(uint32_t label) { return UINT64_C(1) << label % 64; }

static bool waits_on_own_warp(const Block *block, uint32_t label) {
    return atomic_load_explicit(&block->code->loops_waiting_on_warp, memory_order_relaxed) &
           label_bit(label);
}

/* A lock among a warp's lanes. Long quanta would be spent in vain whenever it changes hands. */
static void note_waiting_on_own_warp(Block *block, uint32_t label) {
    block->code->loops_waiting_on_warp |= label_bit(label);
    block->code->prefers_short_turns = true;
}

/* Lets all parked lanes go if the spinners have run long enough without any leaving its loop. */
static bool unpark_if_stuck(Block *block, unsigned index, const Census *census) {
    WarpSchedule *schedule = &block->schedules[index];
    if (!schedule->stuck || schedule->stuck & ~census->spinning) {
        /* The set only shrinks, so lanes that come and go cannot put this off for ever. */
        schedule->stuck &= census->spinning;
        if (!schedule->stuck) schedule->stuck = census->spinning;
        schedule->fruitless = 0;
    }
    uint32_t patience = waits_on_own_warp(block, census->spin_label) ? 1 : PATIENCE;
    if (schedule->fruitless++ < patience * census->spinning_groups) return false;
    KernelWarp *warp = &block->warps[index];
    for (uint32_t i = 0; i < warp->group_count; i++)
        if (warp->groups[i].kind == WAIT_REJOIN) warp->groups[i].kind = WAIT_NONE;
    schedule->stuck = 0;
    schedule->has_unparked = true;
    /* A block on another worker may win the lock each time that it is let go. */
    if (schedule->stuck_label == census->spin_label + 1)
        note_waiting_on_own_warp(block, census->spin_label);
    schedule->stuck_label = census->spin_label + 1;
    return true;
}

/* A loop that some lane leaves just after parked lanes went on was waiting for them. */
static void run_spinners(Block *block, unsigned index, uint32_t label) {
    WarpSchedule *schedule = &block->schedules[index];
    bool known = waits_on_own_warp(block, label), had_unparked = schedule->has_unparked;
    schedule->calls = 0;
    schedule->last_spin_label = label;
    schedule->has_unparked = false;
    bool is_short = known || !block->code->loops_waiting_on_warp;
    uint32_t lanes = run_lanes(block, index, label, is_short ? usual_quantum(block) : LONG_QUANTUM);
    if (!known && had_unparked && lanes & ~take_census(&block->warps[index], 0).spinning)
        note_waiting_on_own_warp(block, label);
}

/* Runs a warp for one call, or on while it may hold a lock that its own lanes want. */
static Step visit_warp(Block *block, unsigned index) {
    WarpSchedule *schedule = &block->schedules[index];
    Step step = STEP_BLOCKED;
    for (int calls = 0; calls < MOST_CALLS_PER_VISIT; calls++) {
        Census census = take_census(&block->warps[index], schedule->last_spin_label);
        bool has_parked = census.parked_label != UINT32_MAX;
        bool urgent =
            census.spinning &&
            (schedule->has_unparked || (has_parked && waits_on_own_warp(block, census.spin_label)));
        if (step != STEP_BLOCKED && !urgent) break;
        if (!has_parked) schedule->stuck = 0;

        if (census.runnable_label != UINT32_MAX || (has_parked && !census.spinning)) {
            uint32_t label =
                census.runnable_label != UINT32_MAX ? census.runnable_label : census.parked_label;
            run_lanes(block, index, label, quantum_of(block, schedule));
            if (step == STEP_BLOCKED) step = STEP_RAN;
        } else if (!census.spinning) {
            break;
        } else if (!has_parked || !unpark_if_stuck(block, index, &census)) {
            run_spinners(block, index, census.spin_label);
            step = STEP_SPUN;
        }
    }
    return step;
}

/* After a barrier or a collective, all that is left of the block is often runnable at one label. */
static bool run_together(Block *block) {
    uint32_t warps = block->live_warps, label = block->warps[first_lane(warps)].groups[0].label;
    FOR_LANES (index, warps) {
        const KernelWarp *warp = &block->warps[index];
        if (warp->group_count != 1 || warp->groups[0].kind != WAIT_NONE ||
            warp->groups[0].label != label)
            return false;
    }
    /* The kernel would pass barrier 0 without knowing of these arrivals. */
    if (block->barriers[0].arrivals) return false;
    for (uint32_t index = 0; index < block->warp_count; index++) {
        block->abi.ready[index] = block->warps[index].live;
        block->warps[index].group_count = 0;
    }
    int32_t quantum = quantum_of(block, &block->schedules[first_lane(warps)]);
    take_stock(block, warps, call(block, label, 0, block->warp_count, quantum, true));
    return true;
}

static _Noreturn void fail_deadlocked(Block *block) {
    if (block->check) engine_observer->deadlock(block->check);
    const PtxModule *module = block->launch->kernel->module;
    const LaneGroup *shown = block->warps[first_lane(block->live_warps)].groups;
    FOR_LANES (index, block->live_warps)
        for (uint32_t i = 0; i < block->warps[index].group_count; i++)
            if (block->warps[index].groups[i].kind > shown->kind)
                shown = &block->warps[index].groups[i];
    const PtxSite *site = &module->sites[shown->site < module->site_count ? shown->site : 0];
    const char *what = shown->kind >= WAIT_WARP_SYNC ? "a warp collective" : "a barrier";
    if (site->file)
        block_fail(block, ENGINE_DEADLOCK,
                   "deadlock: %s at %s:%u waits for threads that never come", what, site->file,
                   site->line);
    block_fail(block, ENGINE_DEADLOCK, "deadlock: %s waits for threads that never come", what);
}

bool block_resume(Block *block) {
    while (block->live_warps) {
        if (run_together(block)) continue;
        Step most = STEP_BLOCKED;
        FOR_LANES (index, block->live_warps & ~block->waiting_warps) {
            Step step = visit_warp(block, index);
            if (step > most) most = step;
        }
        if (most == STEP_BLOCKED) fail_deadlocked(block);
        if (most == STEP_SPUN) break;
    }
    return !block->live_warps;
}

bool block_start(Block *block) {
    for (uint32_t index = 0; block->is_scheduled && index < block->warp_count; index++) {
        block->warps[index].live = block->first_lanes[index];
        block->warps[index].group_count = 0;
    }
    memcpy(block->abi.ready, block->first_lanes, sizeof block->first_lanes);
    uint32_t label = call(block, LABEL_ENTRY, 0, block->warp_count, usual_quantum(block), true);
    block->is_scheduled = block->abi.scheduled || label != LABEL_NONE;
    if (!block->is_scheduled) return true;

    block->live_warps = ALL_LANES >> (BLOCK_MAX_WARPS - block->warp_count);
    block->waiting_warps = 0;
    memset(block->schedules, 0, block->warp_count * sizeof *block->schedules);
    memset(block->barriers, 0, sizeof block->barriers);
    take_stock(block, block->live_warps, label);
    return block_resume(block);
}
