/* emit_control.c: run a kernel's blocks under lane masks.
 * Each block has a mask of the lanes that have come to it. Blocks run in order, and one that no
 * lane has come to is skipped with all that it dominates. A uniform branch stays a branch.
 * Variables are allocas, for LLVM to promote. */
#include "jit/widen/emit.h"

#include <llvm-c/DebugInfo.h>

static LLVMBasicBlockRef way_to(Emitter *e, const Block *block, BlockEntry entry) {
    return block->chapter == e->chapter ? e->blocks[block->index].entries[entry]
                                        : way_to_chapter(e, block, entry);
}

/* The test of the first block from `index` on that the warp can come to. */
static LLVMBasicBlockRef test_at(Emitter *e, unsigned index) {
    const Phase *phase = e->phase;
    if (!phase)
        return index < e->kernel->block_count ? way_to(e, &e->kernel->blocks[index], ENTRY_TEST)
                                              : e->next_warp;
    unsigned low = 0, high = phase->block_count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (phase->blocks[middle]->index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < phase->block_count ? way_to(e, phase->blocks[low], ENTRY_TEST) : e->next_warp;
}

/* Where to go on when the lanes in `block` have stopped or ended. */
static LLVMBasicBlockRef after_lanes_left(Emitter *e, const Block *block) {
    if (!block->divergent) return e->next_warp;
    return test_at(e, is_header(block) ? block->loop->latch->index + 1 : block->reach_end);
}

static void begin_stretch_of(Emitter *e, const Block *block) {
    unsigned threads = block_threads(e->kernel->options);
    if (!block->divergent && !block->split && threads && threads % WARP_LANES == 0)
        begin_stretch(e, int32(e, UINT32_MAX));
    else
        begin_stretch(e, threads == 1 ? int32(e, 1) : read_pending(e, block));
}

/* ---- Stretches: the values between two stops ---- */

static LLVMValueRef emit_effect(Emitter *e, const Value *value) {
    Primitive primitive = value->primitive;
    if (e->kernel->options->several_devices && is_access(primitive) &&
        primitive.access.space == SPACE_GLOBAL)
        guard_territories(e, value->operands[0]);
    switch (primitive.kind) {
    case PRIMITIVE_LOAD: return emit_load(e, value);
    case PRIMITIVE_STORE: emit_store(e, value); return NULL;
    case PRIMITIVE_PREFETCH: emit_prefetch(e, value->operands[0]); return NULL;
    case PRIMITIVE_ATOMIC: return emit_atomic(e, value);
    case PRIMITIVE_FENCE: emit_fence(e, primitive.which); return NULL;
    case PRIMITIVE_WAIT: return emit_collective(e, value);
    case PRIMITIVE_ACTIVE_MASK: return e->lanes;
    case PRIMITIVE_SERVICE: return emit_service(e, value);
    case PRIMITIVE_RESULT: return emit_service_result(e, primitive.which);
    case PRIMITIVE_FAULT_IF:
        fault_if(e, any_active(e, lanes_where(e, value->operands[0])), primitive.which);
        return NULL;
    default: return emit_operation(e, value, is_uniform(value) ? 0 : ALL_LANES_AT_ONCE);
    }
}

static void emit_values(Emitter *e, const Value *first, const Value *end) {
    for (const Value *value = first; value < end; value++) {
        if (value->lazy) continue;
        LLVMMetadataRef location = LLVMInstructionGetDebugLoc(value->ir);
        if (location) LLVMSetCurrentDebugLocation2(e->builder, location);
        LLVMValueRef result = is_handed_in(value) ? read_incoming(e, value) : emit_effect(e, value);
        if (result) define_value(e, value, result);
    }
}

static bool gains_from_all_lanes(const Value *first, const Value *end) {
    for (const Value *value = first; value < end; value++) {
        bool access =
            value->primitive.kind == PRIMITIVE_LOAD || value->primitive.kind == PRIMITIVE_STORE;
        if (access && !is_uniform(value->operands[0]) && value->operands[0]->shape.piece > 1)
            return true;
    }
    return false;
}

/* ---- Edges ---- */

static void pass_values(Emitter *e, const Block *from, const Block *to, LLVMValueRef lanes) {
    unsigned edge = 0;
    while (to->predecessors[edge] != from) edge++;
    FOR_PHIS (phi, to) {
        LLVMValueRef value = is_uniform(phi) ? lane_of(e, phi->operands[edge], 0)
                                             : vector_of(e, phi->operands[edge]);
        write_variable(e, incoming_value(e, phi),
                       to->join ? blend(e, lanes, value, read_incoming(e, phi)) : value);
    }
}

static void send_lanes(Emitter *e, const Block *to, LLVMValueRef lanes) {
    LLVMValueRef pending = pending_lanes(e, to);
    LLVMBuildStore(e->builder,
                   to->join && !are_all_lanes(lanes)
                       ? LLVMBuildOr(e->builder, read_variable(e, e->i32, pending), lanes, "")
                       : lanes,
                   pending);
}

static LLVMBasicBlockRef edge_target(Emitter *e, const Block *from, const Block *to) {
    return e->phase && e->phase->turning == to && to <= from ? e->turn : way_to(e, to, ENTRY_BODY);
}

/* All active lanes take this edge. */
static void take_edge(Emitter *e, const Block *from, const Block *to) {
    pass_values(e, from, to, e->lanes);
    send_lanes(e, to, e->lanes);
    bool nothing_between = !from->divergent || to <= from + 1;
    LLVMBuildBr(e->builder,
                nothing_between ? edge_target(e, from, to) : test_at(e, from->index + 1));
}

static void emit_uniform_branch(Emitter *e, const Block *block) {
    LLVMBasicBlockRef sides[] = {new_block(e), new_block(e)};
    branch(e, lane_of(e, block->condition, 0), EVEN_ODDS, sides[0], sides[1]);
    for (unsigned s = 0; s < 2; s++) {
        enter(e, sides[s]);
        set_aside(e, true);
        take_edge(e, block, block->successors[s]);
        set_aside(e, false);
    }
}

/* Some lanes, perhaps none, take this edge. */
static void share_edge(Emitter *e, const Block *from, const Block *to, LLVMValueRef lanes) {
    bool leaves_loop = from->loop && !loop_contains(from->loop, to);
    if (!leaves_loop) {
        pass_values(e, from, to, lanes);
        send_lanes(e, to, lanes);
        return;
    }
    LLVMBasicBlockRef some = new_block(e), done = new_block(e);
    branch(e, LLVMBuildIsNull(e->builder, lanes, ""), USUAL, done, some);
    enter(e, some);
    set_aside(e, true);
    pass_values(e, from, to, lanes);
    send_lanes(e, to, lanes);
    set_aside(e, false);
    LLVMBuildBr(e->builder, done);
    enter(e, done);
}

static void emit_divergent_branch(Emitter *e, const Block *block) {
    LLVMBuilderRef b = e->builder;
    LLVMValueRef taken =
        LLVMBuildAnd(b, LLVMBuildFreeze(b, lanes_where(e, block->condition), ""), e->lanes, "");
    LLVMValueRef sides[] = {taken, LLVMBuildXor(b, taken, e->lanes, "")};
    bool back = block->successors[1] <= block;
    share_edge(e, block, block->successors[!back], sides[!back]);
    share_edge(e, block, block->successors[back], sides[back]);
    LLVMBasicBlockRef next = test_at(e, block->index + 1);
    if (block->successors[back] > block)
        LLVMBuildBr(b, next);
    else
        branch(e, LLVMBuildIsNotNull(b, sides[back], ""), USUAL,
               edge_target(e, block, block->successors[back]), next);
}

/* ---- Blocks ---- */

/* Masks and guards make accesses dear, so a stretch that has some gets a version without. Each
 * version takes the edge to `next`, if there is one, where a full mask saves blending. */
static void emit_stretch(Emitter *e, const Block *block, unsigned stretch, const Block *next) {
    LLVMBuilderRef b = e->builder;
    const Value *first = stretch_start(block, stretch), *end = stretch_start(block, stretch + 1);
    LLVMValueRef lanes = e->lanes, all = int32(e, UINT32_MAX), plain = LLVMConstNull(e->i1);
    unsigned threads = block_threads(e->kernel->options);
    if ((!threads || threads >= WARP_LANES) && gains_from_all_lanes(first, end))
        plain = LLVMBuildAnd(b, LLVMBuildICmp(b, LLVMIntEQ, lanes, all, ""),
                             prove_addresses(e, first, end), "");
    bool two_versions = !LLVMIsConstant(plain);
    LLVMBasicBlockRef versions[2] = {0}, merge = two_versions && !next ? new_block(e) : NULL;
    if (two_versions) {
        versions[0] = new_block(e), versions[1] = new_block(e);
        branch(e, plain, are_all_lanes(lanes) ? LIKELY : USUAL, versions[0], versions[1]);
    }
    for (unsigned version = !two_versions; version < 2; version++) {
        if (two_versions) enter(e, versions[version]);
        e->proven = version == 0;
        begin_stretch(e, e->proven ? all : lanes);
        emit_values(e, first, end);
        if (next) take_edge(e, block, next);
        if (merge) LLVMBuildBr(b, merge);
    }
    if (merge) {
        enter(e, merge);
        begin_stretch(e, lanes);
    }
    for (const Value *value = first; value < end; value++) e->comes_late[value->id] = false;
}

static void emit_from(Emitter *e, const Block *block, unsigned stretch) {
    LLVMBuilderRef b = e->builder;
    for (;; stretch++) {
        bool last = stretch == block->stop_count;
        begin_stretch_of(e, block);
        emit_stretch(e, block, stretch,
                     last && block->successor_count == 1 ? block->successors[0] : NULL);
        if (last) break;
        const Stop *stop = block->stops[stretch];
        if (e->kernel->phases) {
            LLVMBuildStore(b, int32(e, stop->label), e->barrier_label);
            LLVMBuildBr(b, e->next_warp);
            return;
        }
        emit_stop(e, block, stop, stop == block->first_stop ? NULL : stop->first_value,
                  after_lanes_left(e, block));
    }
    if (!block->successor_count)
        LLVMBuildBr(b, after_lanes_left(e, block));
    else if (block->branch_diverges)
        emit_divergent_branch(e, block);
    else if (block->condition)
        emit_uniform_branch(e, block);
}

/* Whether its test is reached only from a divergent region whose lanes all come to it. */
static bool is_sure_of_lanes(const Block *block) {
    const Block *before = block - 1;
    while (before > block->opener && before->divergent) before--;
    return before == block->opener && !block->divergent && !block->split;
}

void emit_block(Emitter *e, const Block *block) {
    const BlockCode *code = &e->blocks[block->index];
    LLVMBasicBlockRef body = code->entries[ENTRY_BODY];
    enter(e, code->entries[ENTRY_TEST]);
    if (is_sure_of_lanes(block))
        LLVMBuildBr(e->builder, body);
    else
        branch(e, LLVMBuildIsNotNull(e->builder, read_pending(e, block), ""), EVEN_ODDS, body,
               test_at(e, block->reach_end));
    enter(e, body);
    for (const Block *opened = code->first_opened; opened;
         opened = e->blocks[opened->index].next_opened) {
        write_variable(e, pending_lanes(e, opened), int32(e, 0));
        /* This tells LLVM that the old values need not be kept alive. */
        FOR_PHIS (phi, opened)
            if (!comes_through_frame(phi))
                write_variable(e, incoming_value(e, phi), LLVMGetPoison(kept_type(e, phi)));
    }
    emit_from(e, block, 0);
}

void emit_start(Emitter *e, const Block *block, unsigned stretch) {
    write_variable(e, pending_lanes(e, block), e->ready_lanes);
    emit_from(e, block, stretch);
}

void prepare_block(Emitter *e, const Block *block) {
    if (!block->opener) return;
    BlockCode *code = &e->blocks[block->index], *opener = &e->blocks[block->opener->index];
    *code = (BlockCode){{new_block(e), new_block(e)},
                        .next_opened = opener->first_opened,
                        .pending_offset = code->pending_offset};
    opener->first_opened = block;
}
