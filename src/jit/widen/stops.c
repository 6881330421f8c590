/* stops.c: choose the suspension points, and find the values that must outlive them.
 * Needs:   shapes and divergence.
 * Ensures: Value.stop, Block.first_stop, labels in control-flow order, Block.split, and
 *          Value.escapes and Value.spilled for every value that is not lazy. */
#include "jit/widen/kernel.h"

static Stop *new_stop(Kernel *kernel, WaitKind kind, Value *first_value) {
    Stop *stop = KERNEL_ARRAY(kernel, Stop, 1);
    *stop = (Stop){.kind = kind, .first_value = first_value};
    return stop;
}

/* Whether a loop around this could be waiting for another thread. */
static bool may_poll(const Value *value) {
    switch (value->primitive.kind) {
    case PRIMITIVE_LOAD: return value->primitive.access.kind == ACCESS_STRONG;
    case PRIMITIVE_ATOMIC: return LLVMGetFirstUse(value->ir) != NULL;
    case PRIMITIVE_FENCE: return true;
    case PRIMITIVE_SERVICE: return value->primitive.detail == SERVICE_EFFECT_WAITING;
    default: return false;
    }
}

static void place_spins(Kernel *kernel) {
    FOR_BLOCKS (block, kernel) {
        bool polls = false;
        FOR_VALUES (value, block) polls = polls || may_poll(value);
        for (Loop *loop = block->loop; loop; loop = loop->parent) {
            /* An endless loop yields too, so that the launch can be ended. */
            bool yields = polls || !loop->has_exit;
            /* So does a racy wait for a plain flag, which carries nothing from round to round. */
            yields |= kernel->options->checked && !loop->header->phi_count;
            if (yields && !loop->header->first_stop)
                loop->header->first_stop =
                    new_stop(kernel, WAIT_SPIN, loop->header->values + loop->header->phi_count);
        }
    }
}

static bool depends_on_grid_size(const Value *value, unsigned depth) {
    Primitive primitive = value->primitive;
    if (primitive.kind == PRIMITIVE_SPECIAL)
        return primitive.which >= SPECIAL_NCTAID_X && primitive.which <= SPECIAL_NCTAID_Z;
    for (unsigned i = 0; depth && is_pure(value) && i < value->operand_count; i++)
        if (depends_on_grid_size(value->operands[i], depth - 1)) return true;
    return false;
}

static void place_turns(Kernel *kernel) {
    enum { STEP_DEPTH = 6 };
    if (block_warps(kernel->options) == 1) return;
    FOR_BLOCKS (header, kernel) {
        if (!is_header(header) || header->loop->parent) continue;
        FOR_PHIS (phi, header)
            header->takes_turns |= depends_on_grid_size(phi->operands[1], STEP_DEPTH);
        for (const Block *block = header; block <= header->loop->latch; block++)
            header->takes_turns &= !block->stop_count;
    }
}

static bool is_wait(const Value *value) { return value->primitive.kind == PRIMITIVE_WAIT; }

/* Whether the block may suspend some lanes of a warp, or resume some, without the others. */
static bool splits_warp(const Kernel *kernel, const Block *block) {
    if (block->divergent && block->first_stop) return true;
    FOR_VALUES (value, block) {
        if (!is_wait(value)) continue;
        if (block->divergent ||
            (value->primitive.which != WAIT_BLOCK && !may_pass_unscheduled(kernel, value)))
            return true;
    }
    return false;
}

static void mark_split(Kernel *kernel) {
    Block **stack = KERNEL_ARRAY(kernel, Block *, kernel->block_count);
    unsigned depth = 0;
    FOR_BLOCKS (block, kernel) {
        block->split = splits_warp(kernel, block);
        if (block->split) stack[depth++] = block;
    }
    while (depth) {
        const Block *block = stack[--depth];
        for (unsigned s = 0; s < block->successor_count; s++) {
            Block *successor = block->successors[s];
            if (!successor->split) stack[depth++] = successor;
            successor->split = true;
        }
    }
}

/* With the whole warp at hand, or with no members, a collective has nobody to wait for. */
static void place_waits(Kernel *kernel) {
    FOR_BLOCKS (block, kernel) {
        FOR_VALUES (value, block) {
            if (!is_wait(value)) continue;
            bool may_await = block->split && !LLVMIsNull(LLVMGetOperand(value->ir, 2));
            if (may_await || !may_pass_unscheduled(kernel, value))
                value->stop = new_stop(kernel, value->primitive.which, value);
        }
    }
}

/* Lanes wait at the end of a divergent region for those that it suspended. Lanes held by a block
 * barrier are not coming before the others get there too. */
static void place_rejoins(Kernel *kernel) {
    unsigned *stops_until = KERNEL_ARRAY(kernel, unsigned, kernel->block_count + 1);
    FOR_BLOCKS (block, kernel) {
        bool stops = block->first_stop;
        FOR_VALUES (value, block)
            stops = stops || (value->stop && is_collective(value->stop->kind));
        stops_until[block->index + 1] = stops_until[block->index] + stops;
    }
    FOR_BLOCKS (branch, kernel) {
        Block *rejoin = branch->rejoin;
        if (!rejoin || !rejoin->split || rejoin->first_stop ||
            (!rejoin->successor_count && !rejoin->value_count))
            continue;
        unsigned first = branch->index + 1;
        for (const Loop *loop = branch->loop; loop && !loop_contains(loop, rejoin);
             loop = loop->parent)
            first = loop->header->index;
        if (stops_until[rejoin->index] > stops_until[first])
            rejoin->first_stop = new_stop(kernel, WAIT_REJOIN, rejoin->values + rejoin->phi_count);
    }
}

static void number_stops(Kernel *kernel) {
    kernel->label_count = LABEL_ENTRY + 1;
    FOR_BLOCKS (block, kernel) {
        block->stops = KERNEL_ARRAY(kernel, Stop *, block->value_count + 1);
        if (block->first_stop) block->stops[block->stop_count++] = block->first_stop;
        FOR_VALUES (value, block) {
            if (value->stop) block->stops[block->stop_count++] = value->stop;
            if (value->opcode != LLVMPHI) value->stops_before = block->stop_count;
        }
        for (unsigned i = 0; i < block->stop_count; i++)
            block->stops[i]->label = kernel->label_count++;
    }
}

/* ---- Liveness ---- */

typedef struct Use {
    Block *block;
    unsigned stops_before;
    struct Use *next;
} Use;

typedef struct {
    Kernel *kernel;
    Use **uses;                 /* by value */
    const Value **live_out_for; /* by block */
    Block **stack;
    unsigned depth;
} Liveness;

/* A use of a formula is a use of the kept values that it is made of. */
static void note_use(Liveness *liveness, Value *value, Block *block, unsigned stops_before,
                     bool between_stretches) {
    if (value->lazy) {
        for (unsigned i = 0; !value->fixed && i < value->operand_count; i++)
            note_use(liveness, value->operands[i], block, stops_before, between_stretches);
        return;
    }
    bool apart = value->block != block || value->stops_before != stops_before;
    value->escapes |= apart || between_stretches;
    Use **uses = &liveness->uses[value->id];
    if (!apart || (*uses && (*uses)->block == block && (*uses)->stops_before == stops_before))
        return;
    Use *use = KERNEL_ARRAY(liveness->kernel, Use, 1);
    *use = (Use){block, stops_before, *uses};
    *uses = use;
}

static void note_uses(Liveness *liveness, Block *block) {
    FOR_VALUES (value, block) {
        for (unsigned i = 0; !value->lazy && i < value->operand_count; i++) {
            if (value->opcode == LLVMPHI)
                note_use(liveness, value->operands[i], block->predecessors[i],
                         block->predecessors[i]->stop_count, true);
            else
                note_use(liveness, value->operands[i], block,
                         value->stops_before - (value->stop != NULL), value->stop != NULL);
        }
    }
    if (block->condition) note_use(liveness, block->condition, block, block->stop_count, true);
}

/* The value is live from its definition, or from the block's top, until after `stops_before`. */
static void live_until(Liveness *liveness, Value *value, Block *block, unsigned stops_before) {
    unsigned first = block == value->block ? value->stops_before : 0;
    value->spilled |= first < stops_before || block->chapter != value->block->chapter ||
                      (block->takes_turns && block != value->block);
    for (unsigned i = first; i < stops_before && value->block->split && is_uniform(value); i++) {
        Stop *stop = block->stops[i];
        if (stop->must_agree && stop->must_agree->value == value) continue;
        ValueList *entry = KERNEL_ARRAY(liveness->kernel, ValueList, 1);
        *entry = (ValueList){value, stop->must_agree};
        stop->must_agree = entry;
    }
    for (unsigned p = 0; block != value->block && p < block->predecessor_count; p++) {
        Block *predecessor = block->predecessors[p];
        if (liveness->live_out_for[predecessor->index] == value) continue;
        liveness->live_out_for[predecessor->index] = value;
        liveness->stack[liveness->depth++] = predecessor;
    }
}

static void find_spills(Kernel *kernel) {
    Liveness liveness = {
        .kernel = kernel,
        .uses = KERNEL_ARRAY(kernel, Use *, kernel->value_count),
        .live_out_for = KERNEL_ARRAY(kernel, const Value *, kernel->block_count),
        .stack = KERNEL_ARRAY(kernel, Block *, kernel->block_count),
    };
    FOR_BLOCKS (block, kernel) note_uses(&liveness, block);
    bool is_interrupted = kernel->label_count > LABEL_ENTRY + 1 || kernel->chapter_count > 1;
    FOR_BLOCKS (block, kernel) is_interrupted |= block->takes_turns;
    if (!is_interrupted) return;
    FOR_BLOCKS (block, kernel) {
        FOR_VALUES (value, block) {
            for (const Use *use = liveness.uses[value->id]; use; use = use->next)
                live_until(&liveness, value, use->block, use->stops_before);
            while (liveness.depth) {
                Block *through = liveness.stack[--liveness.depth];
                live_until(&liveness, value, through, through->stop_count);
            }
        }
    }
}

void place_stops(Kernel *kernel) {
    place_spins(kernel);
    mark_split(kernel);
    place_waits(kernel);
    place_rejoins(kernel);
    number_stops(kernel);
    place_turns(kernel);
    find_spills(kernel);
}
