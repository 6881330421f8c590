/* Barriers, warp collectives, atomics, locks and flags. */
#include "generator.h"

#include <string.h>
#include <sys/param.h>

enum { FINAL_ROW = 12, TELESCOPE_ROW, LOCK_ROW, LOCKED_ROW };

void barrier_to(Generator *g, Phase phase) {
    switch (roll(&g->dice, 12)) {
    case 0: keep(g, r32(g, "bar.red.popc.u32 0, %%q")); break;
    case 1: emit(g, "bar.red.%s.pred %%q, 0, %%q", PICK_TEXT(&g->dice, "and", "or")); break;
    case 2: emit(g, "barrier.sync 0"); break;
    default: emit(g, "bar.sync 0");
    }
    g->phase = phase;
}

void return_to_phase(Generator *g, Phase phase) {
    if (memcmp(&g->phase, &phase, sizeof phase) != 0) barrier_to(g, phase);
}

void barrier(Generator *g) {
    Phase next = g->phase;
    for (int i = 0; i < AREAS; i++)
        if (!one_in(&g->dice, 4))
            next.owners[i] = one_in(&g->dice, 2) ? READ_ONLY : dice_bits(&g->dice);
    barrier_to(g, next);
    /* Only here has a thread no access that a later barrier would have to order. */
    if (g->has_early_exits && one_in(&g->dice, 2)) {
        Operand a = any_condition(g);
        exit_if(g, predicate(g, "and.pred %s, %s", a, any_condition(g)));
    }
}

/* The wanted lane if it is here, else this one. */
static Operand present_lane(Generator *g) {
    Operand wanted = value_below(g, 32);
    Operand bit = r32(g, "and.b32 %s, 1", r32(g, "shr.u32 %s, %s", g->scope.members, wanted));
    Operand own = r32(g, "mov.u32 %%laneid");
    return r32(g, "selp.b32 %s, %s, %s", wanted, own, predicate(g, "setp.ne.u32 %s, 0", bit));
}

/* Returns "OPCODE" and the operands that follow the value. */
static Operand choose_shuffle(Generator *g, Operand *rest) {
    if (g->scope.whole_lanes == 1) {
        *rest = spell(g, "%s, 31, %s", present_lane(g), g->scope.members);
        return "shfl.sync.idx.b32";
    }
    int width = PICK(&g->dice, int, 32, 32, 32, 16, 8, 2);
    width = MIN(width, g->scope.whole_lanes);
    Operand members = g->scope.members;
    if (width < 32 && one_in(&g->dice, 3)) { /* each tile names only itself */
        Operand first = r32(g, "and.b32 %s, %d", r32(g, "mov.u32 %%laneid"), 32 - width);
        members = r32(g, "shl.b32 %d, %s", (1 << width) - 1, first);
    }
    const char *mode = PICK_TEXT(&g->dice, "up", "down", "bfly", "idx");
    Operand lane = one_in(&g->dice, 3) ? value_below(g, width) : number(g, roll(&g->dice, width));
    *rest = spell(g, "%s, %d, %s", lane, (32 - width) << 8 | (mode[0] == 'u' ? 0 : 31), members);
    return spell(g, "shfl.sync.%s.b32", mode);
}

static void shuffle(Generator *g) {
    Operand rest, opcode = choose_shuffle(g, &rest), value = any_value(g);
    if (!one_in(&g->dice, 6)) {
        keep(g, r32(g, "%s %s, %s", opcode, value, rest));
        return;
    }
    /* The members meet from two sides of a branch. */
    int other = new_label(g), join = new_label(g);
    branch_if(g, any_condition(g), other);
    keep(g, r32(g, "%s %s, %s", opcode, value, rest));
    emit(g, "bra L%d", join);
    place_label(g, other);
    keep(g, r32(g, "%s %%sum, %s", opcode, rest));
    place_label(g, join);
}

void collective(Generator *g) {
    /* A mask may name lanes that have exited or never were. */
    Operand members =
        g->scope.company == WHOLE_BLOCK && one_in(&g->dice, 2) ? "-1" : g->scope.members;
    switch (roll(&g->dice, 8)) {
    case 0: keep(g, r32(g, "vote.sync.ballot.b32 %s, %s", any_condition(g), members)); break;
    case 1: {
        Operand condition = any_condition(g);
        emit(g, "vote.sync.%s.pred %%q, %s, %s", PICK_TEXT(&g->dice, "any", "all", "uni"),
             condition, members);
        observe(g, r32(g, "selp.b32 1, 2, %%q"));
        break;
    }
    case 2: keep(g, r32(g, "match.any.sync.b32 %s, %s", value_below(g, 5), members)); break;
    case 3: {
        Operand value = any_value(g);
        keep(g, r32(g, "redux.sync.%s %s, %s",
                    PICK_TEXT(&g->dice, "add.s32", "min.s32", "max.u32", "xor.b32", "or.b32"),
                    value, members));
        break;
    }
    default: shuffle(g);
    }
}

/* Through shared memory, between two __syncwarp or two named barriers. */
void exchange(Generator *g) {
    Operand wait, partner;
    if (g->scope.company == WHOLE_BLOCK && !g->has_early_exits && g->threads % 64 == 0 &&
        g->threads < 1024 && one_in(&g->dice, 2)) {
        wait = spell(g, "bar.sync %s, 64", r32(g, "add.s32 %s, 1", r32(g, "shr.u32 %%t, 6")));
        partner = r32(g, "xor.b32 %%t, %s", value_below(g, 64));
    } else {
        wait = spell(g, "bar.warp.sync %s", g->scope.members);
        Operand lane = present_lane(g);
        partner = r32(g, "or.b32 %s, %s", r32(g, "and.b32 %%t, -32"), lane);
    }
    Operand base = r32(g, "mov.u32 mailboxes"), value = any_value(g);
    emit(g, "st.shared.u32 [%s], %s", r32(g, "mad.lo.s32 %%t, 4, %s", base), value);
    emit(g, "%s", wait);
    keep(g, r32(g, "ld.shared.u32 [%s]", r32(g, "mad.lo.s32 %s, 4, %s", partner, base)));
    emit(g, "%s", wait);
}

typedef struct {
    const char *space;
    Operand address; /* of the bin in row 0 */
} Bin;

static Bin any_bin(Generator *g, int bytes) {
    /* The shared bins are read back before threads may exit anywhere. */
    bool is_shared = g->has_barriers && !g->may_exit_anywhere && one_in(&g->dice, 2);
    const char *space = is_shared ? ".shared" : ".global";
    Operand base = is_shared ? base_address(g, SHARED, "bins") : "%out";
    if (one_in(&g->dice, 4)) {
        base = r64(g, "cvta%s.u64 %s", space, base);
        space = "";
    }
    Operand index = value_below(g, PICK(&g->dice, int, 1, 3, BIN_ROW_BYTES / bytes));
    return (Bin){space, r64(g, "mad.wide.u32 %s, %d, %s", index, bytes, base)};
}

static Operand in_row(Generator *g, Bin bin, int row) {
    return spell(g, "[%s+%d]", bin.address, row * BIN_ROW_BYTES);
}

/* Over all the updates of a bin, new² - old² adds up to last² - first², in whatever order. */
static void add_to_telescope(Generator *g, Operand old, Operand new) {
    Operand before = r32(g, "mul.lo.u32 %s, %s", old, old);
    Operand change = r32(g, "sub.u32 %s, %s", r32(g, "mul.lo.u32 %s, %s", new, new), before);
    emit(g, "red.global.add.u32 [%%out+%d], %s", TELESCOPE_ROW * BIN_ROW_BYTES, change);
}

static void add_by_compare_and_swap(Generator *g, Bin bin, Operand value) {
    Operand at = in_row(g, bin, 0), expected = r32(g, "ld.relaxed.gpu%s.u32 %s", bin.space, at);
    int retry = new_label(g);
    place_label(g, retry);
    Operand wanted = r32(g, "add.u32 %s, %s", expected, value);
    Operand found = r32(g, "atom%s.cas.b32 %s, %s, %s", bin.space, at, expected, wanted);
    Operand lost = predicate(g, "setp.ne.u32 %s, %s", found, expected);
    emit(g, "mov.b32 %s, %s", expected, found);
    branch_if(g, lost, retry);
    add_to_telescope(g, found, wanted);
}

void contended_atomic(Generator *g) {
    static const char *const operations[] = {"add.u32", "min.s32", "max.u32", "xor.b32",
                                             "or.b32",  "add.u32", "inc.u32", "dec.u32",
                                             "add.f32", "add.u64", "max.s64", "add.f64"};
    enum { HISTOGRAM = 5, FIRST_WRAPPING = 6, SINGLE = 8, FIRST_WIDE = 9, DOUBLE = 11 };
    int row =
        one_in(&g->dice, 2) ? HISTOGRAM * roll(&g->dice, 2) : roll(&g->dice, COUNT_OF(operations));
    Bin bin = any_bin(g, row >= FIRST_WIDE ? 8 : 4);
    Operand value = one_in(&g->dice, 3) ? uniform_value(g) : any_value(g);
    if (row == SINGLE)
        value = r32(g, "cvt.rn.f32.u32 %s", r32(g, "and.b32 %s, 3", value));
    else if (row == DOUBLE)
        value = r64(g, "cvt.rn.f64.s32 %s", value);
    else if (row >= FIRST_WIDE)
        value = r64(g, "mul.wide.s32 %s, 1234567", value);
    else if (row >= FIRST_WRAPPING)
        value = "1000";
    if (row == 0 && g->scope.rounds * g->threads * g->blocks < 2000 && one_in(&g->dice, 2)) {
        add_by_compare_and_swap(g, bin, value);
        return;
    }
    Operand operation = operations[row];
    Operand old = (row >= FIRST_WIDE ? r64 : r32)(g, "atom%s.%s %s, %s", bin.space, operation,
                                                  in_row(g, bin, row), value);
    /* A row's sum telescopes only if every update of it takes part. */
    if (row < 3) add_to_telescope(g, old, r32(g, "%s %s, %s", operation, old, value));
}

/* As at the end of a reduction: on one address, with nothing after it. */
void final_atomic(Generator *g) {
    const char *operation = PICK_TEXT(&g->dice, "add.u32", "max.s32", "min.s32", "xor.b32");
    Operand index = r32(g, "and.b32 %s, 7", uniform_value(g));
    Operand address = r64(g, "mad.wide.u32 %s, 4, %%out", index), value = any_value(g);
    emit(g, "@%s red.global.%s [%s+%d], %s", any_condition(g), operation, address,
         FINAL_ROW * BIN_ROW_BYTES, value);
}

void locked_update(Generator *g) {
    Bin bin = any_bin(g, 4);
    Operand lock = in_row(g, bin, LOCK_ROW), total = in_row(g, bin, LOCKED_ROW);
    Operand value = any_value(g);
    int retry = new_label(g), check = new_label(g), done = new_label(g);
    int sparseness = 1 + g->scope.rounds * g->threads * g->blocks / 200;
    branch_if(g, predicate(g, "setp.ne.u32 %s, 0", r32(g, "rem.u32 %%g, %d", sparseness)), done);
    place_label(g, retry);
    Operand held =
        predicate(g, "setp.ne.u32 %s, 0", r32(g, "atom%s.cas.b32 %s, 0, 1", bin.space, lock));
    /* The critical section is inside the loop, or after it. */
    branch_if(g, held, one_in(&g->dice, 2) ? retry : check);
    emit(g, "membar.gl");
    Operand sum = r32(g, "add.u32 %s, %s", r32(g, "ld%s.u32 %s", bin.space, total), value);
    emit(g, "st%s.u32 %s, %s", bin.space, total, sum);
    emit(g, "membar.gl");
    r32(g, "atom%s.exch.b32 %s, 0", bin.space, lock);
    place_label(g, check);
    branch_if(g, held, retry);
    place_label(g, done);
}

/* Short chains of threads, each spinning until the one before or after it has published. */
void wait_for_neighbour(Generator *g) {
    g->has_waited = true;
    int distance = PICK(&g->dice, int, 1, 5, 32, 47), direction = PICK(&g->dice, int, 1, -1);
    Operand place = r32(g, "rem.u32 %s, 3", r32(g, "div.u32 %%t, %d", distance));
    Operand other = r32(g, "add.s32 %%t, %d", direction * distance);
    Operand flag = r64(g, "mad.wide.u32 %%g, 4, %%out");
    int spin = new_label(g), publish = new_label(g);
    branch_if(g, predicate(g, "setp.eq.u32 %s, 0", place), publish);
    branch_if(g, predicate(g, "setp.ge.u32 %s, %d", other, g->threads), publish);
    place_label(g, spin);
    Operand seen =
        r32(g, "ld.volatile.global.u32 [%s+%d]", flag, g->flags_offset + 4 * direction * distance);
    branch_if(g, predicate(g, "setp.eq.u32 %s, 0", seen), spin);
    observe(g, seen);
    place_label(g, publish);
    emit(g, "st.volatile.global.u32 [%s+%d], %s", flag, g->flags_offset, r32(g, "or.b32 %%sum, 1"));
    /* NVIDIA's assembler would move the warp's next meeting above that store, and so hang the
     * lanes that wait for it. It moves nothing over a loop. */
    int confirm = new_label(g);
    place_label(g, confirm);
    Operand own = r32(g, "ld.volatile.global.u32 [%s+%d]", flag, g->flags_offset);
    branch_if(g, predicate(g, "setp.eq.u32 %s, 0", own), confirm);
}
