/* Bugs in the use of barriers and warp collectives. */
#include "check/describe.h"
#include "check/kernel.h"
#include "check/report.h"

#include <string.h>

#define FOR_GROUPS(group, warp)                                                                    \
    for (__typeof__ (&(warp)->groups[0])(group) = (warp)->groups;                                  \
         (group) < (warp)->groups + (warp)->group_count; (group)++)

static Party party_at(const CheckBlock *block, unsigned warp, uint32_t lanes, uint32_t ptx_site) {
    return party_now(block, warp * WARP_LANES + first_lane(lanes),
                     site_of(block, ptx_site, (SiteAccess){0}));
}

static Finding *begin(const CheckBlock *block, FindingKind kind, Party a, Party b,
                      const char *headline) {
    Finding *finding = report_begin(kind, a.site, b.site);
    if (finding) finding_headline(finding, block->span, "%s", headline);
    return finding;
}

static void add_waiter(Finding *finding, Party party, const char *what) {
    finding_access(finding, party.site, "%s %s", describe_thread(party.at).text, what);
}

/* ---- Barriers ---- */

/* __syncthreads and its variants, as against barriers with a number or a count, and `barrier`. */
static bool is_syncthreads(const CheckBlock *block, const KernelWarp *warp,
                           const LaneGroup *group) {
    const PtxInstruction *instruction = code_instruction(block->command->code, group->site);
    return instruction && instruction->form->op == OP_BAR &&
           (group->kind == WAIT_BLOCK || !warp->exchange.members[first_lane(group->lanes)]);
}

static void report_divergence(const CheckBlock *block, Party a, Party b) {
    Finding *finding =
        begin(block, FINDING_BARRIER_DIVERGENCE, a, b, "threads wait at different barriers");
    if (!finding) return;
    add_waiter(finding, a, "waits at this one");
    add_waiter(finding, b, "waits at this one");
    finding_say(finding, "why",
                "All threads of a block that are still running must reach the same "
                "__syncthreads(). Otherwise a GPU may hang, or let them go early.");
    finding_say(finding, "cure",
                "Move the barrier out of the condition or loop that differs "
                "between threads, and guard only the work around it.");
    report_end(finding);
}

void check_barrier(CheckBlock *block, unsigned barrier, uint32_t warps) {
    const LaneGroup *first = NULL;
    unsigned first_warp = 0;
    FOR_LANES (index, barrier == 0 ? warps : 0) {
        const KernelWarp *warp = &block->abi->warps[index];
        FOR_GROUPS (group, warp) {
            if ((first && group->site == first->site) || !is_syncthreads(block, warp, group))
                continue;
            if (first) {
                report_divergence(block, party_at(block, first_warp, first->lanes, first->site),
                                  party_at(block, index, group->lanes, group->site));
            } else {
                first = group;
                first_warp = index;
            }
        }
    }
}

/* ---- Collectives ---- */

static void report_outside_mask(const CheckBlock *block, Party party, uint32_t mask) {
    Finding *finding =
        begin(block, FINDING_WARP_MASK, party, party, "a lane is missing from its own mask");
    if (!finding) return;
    finding_access(finding, party.site, "%s, lane %u, passes the mask 0x%08x",
                   describe_thread(party.at).text, party.at.thread % WARP_LANES, mask);
    finding_say(finding, "why", "A *_sync call is defined only for the lanes that its mask names.");
    finding_say(finding, "cure",
                "Give each group of lanes its own mask, or leave the call to the "
                "lanes in the mask.");
    report_end(finding);
}

static void report_bad_source(const CheckBlock *block, Party party, unsigned source,
                              uint32_t mask) {
    Finding *finding = begin(block, FINDING_WARP_MASK, party, party,
                             "a shuffle reads from a lane that takes no part");
    if (!finding) return;
    const uint32_t *size = block->span->block_size;
    unsigned thread = party.at.thread / WARP_LANES * WARP_LANES + source;
    finding_access(finding, party.site, "%s reads lane %u, with the mask 0x%08x",
                   describe_thread(party.at).text, source, mask);
    finding_say(finding, "why", "Lane %u %s, so the value is undefined.", source,
                !(mask >> source & 1)                   ? "is not in the mask"
                : thread >= size[0] * size[1] * size[2] ? "does not exist in a block of this size"
                                                        : "has exited");
    finding_say(finding, "cure",
                "Keep all lanes running and give the spare ones a neutral value, "
                "or have no lane name a source outside the group.");
    report_end(finding);
}

/* Of the party, the lanes that wait at one site. */
static void check_callers(const CheckBlock *block, unsigned warp, LaneGroup callers, uint32_t party,
                          uint32_t mask, const uint32_t *sources) {
    uint32_t outside = callers.lanes & ~mask, stray = 0;
    if (outside) report_outside_mask(block, party_at(block, warp, outside, callers.site), mask);
    if (callers.kind != WAIT_WARP_SHUFFLE) return;
    FOR_LANES (lane, callers.lanes & mask)
        stray |= (~(party & mask) >> sources[lane] % WARP_LANES & 1) << lane;
    if (stray)
        report_bad_source(block, party_at(block, warp, stray, callers.site),
                          sources[first_lane(stray)], mask);
}

void check_collective(CheckBlock *block, unsigned index, WaitKind kind, uint32_t lanes) {
    const KernelWarp *warp = &block->abi->warps[index];
    FOR_GROUPS (group, warp) {
        LaneGroup callers = {.lanes = group->lanes & lanes, .kind = kind, .site = group->site};
        check_callers(block, index, callers, lanes, warp->exchange.members[first_lane(lanes)],
                      warp->exchange.select);
    }
    if (kind == WAIT_WARP_SYNC) order_warp(block, index, lanes);
}

void check_passed_collective(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    uint64_t place = rows[CHECK_ROW_HEAD][HEAD_PLACE];
    LaneGroup callers = {.lanes = lanes, .kind = (uint32_t)place, .site = (uint32_t)(place >> 32)};
    uint32_t sources[WARP_LANES] = {0};
    FOR_LANES (lane, callers.kind == WAIT_WARP_SHUFFLE ? lanes : 0)
        sources[lane] = rows[CHECK_ROW_VALUE][lane] % WARP_LANES;
    check_callers(block, warp, callers, lanes, (uint32_t)rows[CHECK_ROW_HEAD][HEAD_MEMBERS],
                  sources);
    if (callers.kind == WAIT_WARP_SYNC) order_warp(block, warp, lanes);
}

/* ---- Deadlock ---- */

static const char *waits_in(const LaneGroup *group) {
    return group->kind >= WAIT_WARP_SYNC ? "waits here for the lanes in its mask"
                                         : "waits at this barrier";
}

/* Shows a collective if there is one, and another place where threads wait, in its warp if any. */
void check_deadlock(CheckBlock *block) {
    const LaneGroup *stuck = NULL, *other = NULL;
    unsigned stuck_warp = 0, other_warp = 0;
    for (unsigned index = 0; index < block->warp_count; index++)
        FOR_GROUPS (group, &block->abi->warps[index])
            if (!stuck || group->kind > stuck->kind) stuck = group, stuck_warp = index;
    if (!stuck) return;
    for (unsigned index = 0; index < block->warp_count; index++)
        FOR_GROUPS (group, &block->abi->warps[index])
            if (group->site != stuck->site && (!other || index == stuck_warp))
                other = group, other_warp = index;

    bool is_collective = stuck->kind >= WAIT_WARP_SYNC;
    Party a = party_at(block, stuck_warp, stuck->lanes, stuck->site);
    Party b = other ? party_at(block, other_warp, other->lanes, other->site) : a;
    Finding *finding = begin(block, is_collective ? FINDING_WARP_MASK : FINDING_BARRIER_DIVERGENCE,
                             a, b, "deadlock");
    if (!finding) return;
    add_waiter(finding, a, waits_in(stuck));
    if (other) add_waiter(finding, b, waits_in(other));
    finding_say(finding, "why",
                "Every running thread of the block waits for one that never comes.");
    finding_say(finding, "cure",
                is_collective ? "Name in the mask only the lanes that make the call: take it from "
                                "__ballot_sync() before the branch."
                              : "Have as many threads reach each barrier as it expects.");
    report_end(finding);
}

void note_grid_departure(const CheckBlock *block) {
    CheckCommand *command = block->command;
    if (!command->grid_workspace) return;
    lock(&command->lock);
    if (!command->missed_barrier || block->grid_barriers + 1 < command->missed_barrier) {
        command->missed_barrier = block->grid_barriers + 1;
        command->missing_block = block->number;
    }
    unlock(&command->lock);
}

void check_grid_wait(CheckBlock *block, Party waiter) {
    CheckCommand *command = block->command;
    lock(&command->lock);
    uint64_t missed = command->missed_barrier, absent = command->missing_block;
    unlock(&command->lock);
    /* A block that has failed is no sign of a missing barrier. */
    if (!missed || missed > block->grid_barriers || report_knows_fault()) return;
    Finding *finding = begin(block, FINDING_BARRIER_DIVERGENCE, waiter, waiter, "deadlock");
    if (finding) {
        add_waiter(finding, waiter, "waits here for the whole grid");
        finding_say(finding, "why", "Block %s never arrives: it or its first thread has ended.",
                    describe_block(block->span, absent).text);
        finding_say(
            finding, "cure",
            "Have every thread call grid.sync() equally often, and guard only the work around it.");
        report_end(finding);
    }
    block->abi->fault(block->abi, FAULT_GRID_DEADLOCK);
}
