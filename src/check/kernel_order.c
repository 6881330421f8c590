/* What orders the threads of a kernel: barriers, __syncwarp, and fences around flags.
 *
 * Barriers of the whole block or a whole warp only move a tick. All else needs facts, which most
 * blocks never have. */
#include "check/kernel.h"

#include <string.h>

/* Past this many, a block is taken to have observed everything. */
enum { MOST_OBSERVED = 1 << 16, ANY_THREAD = BLOCK_MAX_THREADS };

static ThreadOrder *order_to_change(CheckBlock *block, unsigned thread) {
    block->has_knowledge = true;
    block->warps[thread / WARP_LANES].knowing |= 1U << thread % WARP_LANES;
    return &block->threads[thread];
}

/* ---- Whether two accesses are ordered ---- */

static bool either_knows(const Facts *a, const Facts *b, Moment moment) {
    return knows_moment(a, moment) || knows_moment(b, moment);
}

static bool is_known(const CheckBlock *block, unsigned thread, Moment moment) {
    unsigned warp = thread / WARP_LANES;
    if (moment.span == block->span && moment.block == block->number &&
        (moment.tick < block->barrier_tick || moment.thread == thread ||
         (moment.thread / WARP_LANES == warp && moment.tick < block->warps[warp].synced_tick)))
        return true;
    return knows_moment(block->span->before, moment) ||
           either_knows(block->common.known, block->threads[thread].knowledge.known, moment);
}

static bool is_seen(const CheckBlock *block, unsigned thread, Moment moment) {
    for (int scope = 0; scope < SCOPE_COUNT; scope++)
        if (either_knows(block->common.seen[scope], block->threads[thread].knowledge.seen[scope],
                         moment))
            return true;
    return false;
}

static uint64_t observed_key(const Area *area, uint64_t offset, unsigned thread) {
    return (uintptr_t)(area->bytes + offset) / 4 * (ANY_THREAD + 1) + thread;
}

static void note_observed(CheckBlock *block, const Area *area, uint64_t offset, Cell cell) {
    if (block->observed.count >= MOST_OBSERVED) return;
    unsigned thread = cell_thread(cell);
    void *observer = (void *)cell_of(block->tick + 1, thread, cell_site(cell));
    uint64_t any = observed_key(area, offset, ANY_THREAD);
    need_memory(map_put(&block->observed, observed_key(area, offset, thread), observer));
    if (!map_get(&block->observed, any)) need_memory(map_put(&block->observed, any, observer));
}

/* A strong write that a thread has read, even through a chain of atomics, comes before what that
 * thread does next, fence or not. So whoever takes the last ticket may reset the counter. Writes
 * that it had not read are found when they come. */
static bool has_observed(const CheckBlock *block, const Race *race) {
    if (block->observed.count >= MOST_OBSERVED) return true;
    unsigned thread = race->later.at.thread;
    Cell own = (Cell)map_get(&block->observed, observed_key(race->area, race->offset, thread));
    Moment write = race->earlier.at;
    /* The lanes of one atomic go in rising order. */
    if (own && cell_site(own) == race->earlier.site && write.span == block->span &&
        write.block == block->number && write.thread / WARP_LANES == thread / WARP_LANES)
        return write.thread < thread;
    Cell any = (Cell)map_get(&block->observed, observed_key(race->area, race->offset, ANY_THREAD));
    return own || (any && is_known(block, thread,
                                   (Moment){block->span, block->number, cell_time(any) - 1,
                                            cell_thread(any)}));
}

static bool are_in_scope(const Race *race, SiteAccess a, SiteAccess b) {
    Moment x = race->earlier.at, y = race->later.at;
    CheckScope needed = x.span == y.span && x.block == y.block ? SCOPE_BLOCK
                        : x.span->device == y.span->device     ? SCOPE_DEVICE
                                                               : SCOPE_SYSTEM;
    return a.is_strong && b.is_strong && a.scope >= needed && b.scope >= needed;
}

/* Thrust and CUB work in place with a single pass, where a block may read what its neighbour is
 * overwriting with the same value. That is by design, and not the program's to mend. */
static bool is_librarys_own(const CheckBlock *block, const Race *race) {
    return block->command->has_librarys_flags && race->earlier.at.span == block->span &&
           site_is_at(race->earlier.site, block->span->queued_at) &&
           site_is_at(race->later.site, block->span->queued_at);
}

static Party party_of(const CheckBlock *block, const Area *area, Cell cell) {
    if (area->kind != AREA_SHARED) return party_in(cell);
    Party party = party_now(block, cell_thread(cell), cell_site(cell));
    party.at.tick = cell_time(cell) - block->shared_origin;
    return party;
}

void judge_in_block(Accessor *accessor, const Suspicion *suspicion) {
    CheckBlock *block = ((BlockAccessor *)accessor)->block;
    unsigned thread = cell_thread(suspicion->mine);
    Race race = {.area = suspicion->area,
                 .offset = suspicion->offset,
                 .later = party_now(block, thread, cell_site(suspicion->mine))};
    if (!suspicion->other) {
        report_freed(race.area, (int64_t)race.offset, race.later, false);
        return;
    }
    race.earlier = party_of(block, race.area, suspicion->other);
    SiteAccess mine = site_access(race.later.site), other = site_access(race.earlier.site);
    if (are_in_scope(&race, mine, other) || is_known(block, thread, race.earlier.at)) return;
    if (is_librarys_own(block, &race)) return;
    bool is_careful = mine.is_strong || mine.is_volatile;
    bool was_careful = other.is_strong || other.is_volatile;
    race.lacks_acquire = is_seen(block, thread, race.earlier.at);
    if (is_careful && race.lacks_acquire) return;
    if (!is_careful && was_careful && other.action != CHECK_READ && has_observed(block, &race))
        return;
    if (race.area->kind == AREA_SHARED && is_careful && was_careful)
        shared_defer_race(block, &race);
    else
        report_race(&race);
}

/* ---- Fences and flags ---- */

/* All that the thread knows, but for its own accesses since its last barrier. */
static Facts *snapshot(const CheckBlock *block, unsigned thread) {
    unsigned warp = thread / WARP_LANES;
    Facts *facts = facts_hold(block->threads[thread].knowledge.known);
    facts_join(&facts, block->common.known);
    facts_join(&facts, block->span->before);
    if (block->barrier_tick) learn_block(&facts, block->span, block->number, block->barrier_tick);
    if (block->warps[warp].synced_tick > block->barrier_tick)
        learn_warp(&facts, block->span, block->number, warp, block->warps[warp].synced_tick);
    return facts;
}

static void acquire_seen(const CheckBlock *block, Knowledge *knowledge, CheckScope scope) {
    for (unsigned narrower = 0; narrower <= scope; narrower++) {
        facts_join(&knowledge->known, knowledge->seen[narrower]);
        facts_join(&knowledge->known, block->common.seen[narrower]);
    }
}

void check_fence(CheckBlock *block, unsigned warp, uint32_t lanes, CheckForm form) {
    advance_tick(block);
    Facts *shared_snapshot = NULL, *shared_known = NULL; /* lanes mostly know the same */
    FOR_LANES (lane, lanes) {
        ThreadOrder *order = order_to_change(block, warp * WARP_LANES + lane);
        if (form.order != ORDER_RELEASE) acquire_seen(block, &order->knowledge, form.scope);
        if (form.order == ORDER_ACQUIRE) continue;
        if (lane == first_lane(lanes) || order->knowledge.known != shared_known) {
            facts_drop(shared_snapshot);
            shared_snapshot = snapshot(block, warp * WARP_LANES + lane);
            shared_known = order->knowledge.known;
        }
        for (unsigned scope = 0; scope <= form.scope; scope++) {
            facts_join(&order->knowledge.released[scope], shared_snapshot);
            order->fence_ticks[scope] = block->tick;
        }
    }
    facts_drop(shared_snapshot);
}

static Facts *released_by(const CheckBlock *block, unsigned thread, unsigned scope,
                          bool is_release) {
    const ThreadOrder *order = &block->threads[thread];
    Facts *facts =
        is_release ? snapshot(block, thread) : facts_hold(order->knowledge.released[scope]);
    facts_join(&facts, block->common.released[scope]);
    uint64_t tick = is_release ? block->tick : order->fence_ticks[scope];
    if (tick) learn_thread(&facts, block->span, block->number, thread, tick);
    return facts;
}

/* Where a flag's facts are kept for readers of one scope. */
typedef struct {
    Flags *flags;
    uint64_t origin; /* the address there of the area's first byte */
    unsigned audience;
} Channel;

static bool is_grid_barrier(const CheckBlock *block, const Area *area) {
    return area->kind == AREA_DEVICE && area->address == block->command->grid_workspace;
}

/* A block that is slow to leave a grid's barrier reads the arrivals at the next one too. It cannot
 * count on that, so the barriers take turns with two flags. */
static Channel channel_of(CheckBlock *block, Area *area, unsigned scope) {
    if (scope == SCOPE_BLOCK) return (Channel){&block->flags, (uintptr_t)area->bytes, 0};
    uint64_t origin = is_grid_barrier(block, area) ? block->grid_barriers % 2 * area->size : 0;
    return (Channel){&area->flags, origin,
                     scope == SCOPE_SYSTEM ? AUDIENCE_ALL : block->span->device};
}

/* Likewise an mbarrier's phases, which a block's channel tells apart as audiences. */
static unsigned phase_of(const Area *area, uint64_t offset) {
    uint64_t state;
    memcpy(&state, area->bytes + offset, sizeof state);
    return state >> MBARRIER_PHASE_SHIFT & 1;
}

static unsigned scope_of(const Place *place) {
    return place->area->kind == AREA_SHARED ? SCOPE_BLOCK : place->kinds[false].scope;
}

/* A thread that spins on a lock releases the same facts in every round. */
static uint32_t lanes_that_repeat(CheckBlock *block, const Area *area, unsigned warp,
                                  const Access *access) {
    uint32_t lanes = 0;
    FOR_ITEMS (item, access) {
        uint32_t lane = 1U << cell_lane(item.cell);
        if (!(block->warps[warp].knowing & lane)) continue;
        Item *last = &block->threads[cell_thread(item.cell)].last_release;
        Item now = {item.cell, (uintptr_t)area->bytes + item.offset};
        if (last->cell == now.cell && last->offset == now.offset) lanes |= lane;
        *last = now;
    }
    return lanes;
}

void release_by_write(CheckBlock *block, Place *place, unsigned warp, const Access *access) {
    Area *area = place->area;
    unsigned widest = scope_of(place);
    if (widest > SCOPE_BLOCK && !place->has_told_launch)
        area_note_launch(area, widest, block->span->before);
    place->has_told_launch = true;
    block->grid_barriers += is_grid_barrier(block, area);
    bool is_release = place->form.order >= ORDER_RELEASE;
    if (!is_release && !block->warps[warp].knowing && !block->common.released[SCOPE_BLOCK]) return;
    if (is_release) advance_tick(block);
    block->has_knowledge = true;
    uint32_t repeating = place->is_mbarrier ? 0 : lanes_that_repeat(block, area, warp, access);
    for (unsigned scope = 0; scope <= widest; scope++) {
        Channel channel = channel_of(block, area, scope);
        FOR_ITEMS (item, access) {
            if (repeating >> cell_lane(item.cell) & 1) continue;
            if (place->is_mbarrier) channel.audience = phase_of(area, item.offset);
            Facts *facts = released_by(block, cell_thread(item.cell), scope, is_release);
            flags_release(channel.flags, channel.origin + item.offset, access->kind.bytes,
                          channel.audience, facts, block->span);
            facts_drop(facts);
        }
    }
}

/* What came before the other kernels that have written flags in the area, if any of it is new. */
static Facts *launch_news(const CheckBlock *block, Place *place) {
    unsigned scope = scope_of(place), version = place->area->launch_facts_version;
    if (scope == SCOPE_BLOCK || (version == place->launch_facts_version && !place->has_launch_news))
        return NULL;
    Facts *news = facts_hold(block->span->before);
    area_learn_launches(place->area, SCOPE_DEVICE, &news);
    place->launch_facts_version = version;
    place->has_launch_news = news != block->span->before;
    if (!place->has_launch_news) facts_set(&news, NULL);
    return news;
}

static void learn_from_flag(CheckBlock *block, const Place *place, unsigned thread, unsigned scope,
                            Facts *facts) {
    if (!facts) return;
    ThreadOrder *order = order_to_change(block, thread);
    bool acquires = place->form.order == ORDER_ACQUIRE || place->form.order >= ORDER_ACQ_REL;
    if (order->last_learnt[acquires][scope] == facts) return;
    facts_set(&order->last_learnt[acquires][scope], facts);
    facts_join(acquires ? &order->knowledge.known : &order->knowledge.seen[scope], facts);
}

void acquire_by_read(CheckBlock *block, Place *place, const Access *access) {
    Area *area = place->area;
    if (is_grid_barrier(block, area) && place->form.action == CHECK_READ)
        FOR_ITEMS (item, access)
            check_grid_wait(block, party_now(block, cell_thread(item.cell), place->sites[false]));
    /* A volatile read that no loop waits on counts as plain in shared memory. */
    if (place->flow.may_decide && access->kind.is_strong)
        FOR_ITEMS (item, access)
            for (unsigned at = 0; at < access->size; at += 4)
                note_observed(block, area, item.offset + at, item.cell);

    Facts *facts = launch_news(block, place);
    if (facts)
        FOR_ITEMS (item, access)
            learn_from_flag(block, place, cell_thread(item.cell), SCOPE_DEVICE, facts);
    for (unsigned scope = 0; scope <= scope_of(place); scope++) {
        Channel channel = channel_of(block, area, scope);
        if (!channel.flags->is_used) continue;
        uint64_t read = UINT64_MAX;
        FOR_ITEMS (item, access) {
            if (item.offset != read) {
                read = item.offset;
                facts_set(&facts, NULL);
                if (place->is_mbarrier) channel.audience = !phase_of(area, read);
                flags_acquire(channel.flags, channel.origin + read, access->kind.bytes,
                              channel.audience, &facts);
            }
            learn_from_flag(block, place, cell_thread(item.cell), scope, facts);
        }
    }
    facts_drop(facts);
}

/* ---- Barriers. They carry what has been read from flags, and what has been fenced. ---- */

static void pool_fences(const CheckBlock *block, unsigned warp, uint32_t lanes, unsigned scope,
                        Facts **released) {
    const ThreadOrder *orders = &block->threads[(size_t)warp * WARP_LANES];
    uint32_t live = block->abi->warps[warp].live;
    uint64_t by_all = live && !(live & ~lanes) ? UINT64_MAX : 0;
    FOR_LANES (lane, live)
        if (orders[lane].fence_ticks[scope] < by_all) by_all = orders[lane].fence_ticks[scope];
    if (by_all) learn_warp(released, block->span, block->number, warp, by_all);
    FOR_LANES (lane, lanes)
        if (orders[lane].fence_ticks[scope] > by_all)
            learn_thread(released, block->span, block->number, warp * WARP_LANES + lane,
                         orders[lane].fence_ticks[scope]);
}

static void pool_knowledge(const CheckBlock *block, unsigned warp, uint32_t lanes,
                           Knowledge *pool) {
    lanes &= block->warps[warp].knowing;
    const Knowledge *last = NULL;
    FOR_LANES (lane, lanes) {
        const Knowledge *knowledge = &block->threads[warp * WARP_LANES + lane].knowledge;
        if (!last || memcmp(last, knowledge, sizeof *last) != 0) knowledge_join(pool, knowledge);
        last = knowledge;
    }
    for (unsigned scope = 0; lanes && scope < SCOPE_COUNT; scope++)
        pool_fences(block, warp, lanes, scope, &pool->released[scope]);
}

static void forget_lanes(CheckBlock *block, unsigned warp, uint32_t lanes) {
    FOR_LANES (lane, lanes & block->warps[warp].knowing) {
        ThreadOrder *order = &block->threads[warp * WARP_LANES + lane];
        knowledge_clear(&order->knowledge);
        memset(order->fence_ticks, 0, sizeof order->fence_ticks);
        order->last_release = (Item){0};
        for (int scope = 0; scope < SCOPE_COUNT; scope++) {
            facts_set(&order->last_learnt[false][scope], NULL);
            facts_set(&order->last_learnt[true][scope], NULL);
        }
    }
    block->warps[warp].knowing &= ~lanes;
}

static void share_knowledge(CheckBlock *block, unsigned warp, uint32_t lanes,
                            const Knowledge *pool) {
    forget_lanes(block, warp, lanes);
    FOR_LANES (lane, lanes)
        knowledge_join(&order_to_change(block, warp * WARP_LANES + lane)->knowledge, pool);
}

void order_warp(CheckBlock *block, unsigned warp, uint32_t lanes) {
    advance_tick(block);
    bool is_whole = lanes == block->abi->warps[warp].live;
    if (is_whole) block->warps[warp].synced_tick = block->tick;
    if (is_whole && !block->warps[warp].knowing) return;
    Knowledge pool = {0};
    pool_knowledge(block, warp, lanes, &pool);
    FOR_LANES (lane, is_whole ? 0 : lanes)
        learn_thread(&pool.known, block->span, block->number, warp * WARP_LANES + lane,
                     block->tick);
    share_knowledge(block, warp, lanes, &pool);
    knowledge_clear(&pool);
}

void order_arrival(CheckBlock *block, unsigned barrier, unsigned warp) {
    advance_tick(block);
    block->has_knowledge = true;
    pool_knowledge(block, warp, ALL_LANES, &block->arrived[barrier]);
    learn_warp(&block->arrived[barrier].known, block->span, block->number, warp, block->tick);
}

static bool is_whole_block(const CheckBlock *block, uint32_t warps) {
    for (unsigned warp = 0; warp < block->warp_count; warp++)
        if (block->abi->warps[warp].live && !(warps >> warp & 1)) return false;
    return true;
}

void order_whole_block(CheckBlock *block) {
    advance_tick(block);
    block->barrier_tick = block->tick;
    settle_accessors(block);
    shared_barrier(block);
    for (unsigned warp = 0; block->has_knowledge && warp < block->warp_count; warp++) {
        pool_knowledge(block, warp, ALL_LANES, &block->common);
        forget_lanes(block, warp, ALL_LANES);
    }
}

void order_barrier(CheckBlock *block, unsigned barrier, uint32_t warps) {
    if (is_whole_block(block, warps)) {
        order_whole_block(block);
        if (!block->has_knowledge) return;
    } else {
        FOR_LANES (warp, warps) order_arrival(block, barrier, warp);
        FOR_LANES (warp, warps) {
            block->warps[warp].synced_tick = block->tick;
            share_knowledge(block, warp, block->abi->warps[warp].live, &block->arrived[barrier]);
        }
    }
    knowledge_clear(&block->arrived[barrier]);
}

static void add_acquired(const CheckBlock *block, const Knowledge *knowledge, Facts **acquired) {
    for (int i = 0; i <= SCOPE_COUNT; i++) {
        Facts *facts = facts_hold(i < SCOPE_COUNT ? knowledge->seen[i] : knowledge->known);
        forget_parts(&facts, block->span);
        facts_join(acquired, facts);
        facts_drop(facts);
    }
}

/* The end of a kernel is a fence. */
void order_end(CheckBlock *block) {
    if (block->observed.capacity) {
        map_free(&block->observed);
        block->observed = (Map){0};
    }
    if (!block->has_knowledge) return;
    Facts *acquired = facts_hold(block->span->before);
    add_acquired(block, &block->common, &acquired);
    for (unsigned warp = 0; warp < block->warp_count; warp++) {
        FOR_LANES (lane, block->warps[warp].knowing)
            add_acquired(block, &block->threads[warp * WARP_LANES + lane].knowledge, &acquired);
        forget_lanes(block, warp, ALL_LANES);
    }
    if (acquired != block->span->before) command_learn(block->command, acquired);
    facts_drop(acquired);
    knowledge_clear(&block->common);
    for (unsigned barrier = 0; barrier < BLOCK_BARRIERS; barrier++)
        knowledge_clear(&block->arrived[barrier]);
    flags_clear(&block->flags);
    block->has_knowledge = false;
}
