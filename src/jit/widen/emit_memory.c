/* emit_memory.c: loads and stores whose addresses have a shape, as plain vector accesses.
 * Shared and local memory belong to one host thread and have a margin, so there the bytes of
 * masked-off lanes may be read and written back. Elsewhere they are never written. */
#include "jit/widen/emit.h"

#include <stdlib.h>

enum {
    LARGEST_DISPLACEMENT = 1 << 20,
    PAGE_BYTES = 4096,
    WIDEST_GAP = 4,          /* the step up to which loading the gaps too beats single loads */
    WIDEST_UNTORN_BYTES = 8, /* of an element that vector accesses are trusted not to tear */
};

typedef struct {
    const Value *address;
    Access access;
    LLVMTypeRef element;
    unsigned bytes, piece;
    int step; /* from lane to lane, in elements */
    bool proven;
    bool if_in_page;  /* `spare` holds only where each piece lies within one page */
    bool full, spare; /* all lanes are active; the bytes of the others may be read */
} Plan;

static Plan plan_for(Emitter *e, const Value *access, LLVMTypeRef element) {
    const Value *address = access->operands[0];
    Plan plan = {address,
                 access->primitive.access,
                 element,
                 bytes_of(e, element),
                 address->shape.piece,
                 .proven = e->proven && is_provable(e, access),
                 .full = are_all_lanes(e->lanes)};
    int64_t stride = address->shape.stride;
    if (stride % plan.bytes || stride % plan.access.align || plan.bytes > WIDEST_UNTORN_BYTES)
        plan.piece = 1;
    plan.step = (int)(stride / plan.bytes);
    plan.spare = plan.full || (plan.access.space != SPACE_GLOBAL &&
                               llabs(stride) * plan.piece <= BLOCK_MEMORY_MARGIN / 2);
    return plan;
}

static MemoryClass class_of(const Plan *plan) {
    return plan->access.space == SPACE_PARAM ? MEMORY_UNCHANGING : MEMORY_PROGRAM;
}

static bool has_masked_access(const Emitter *e, const Plan *plan) {
    return plan->step == 1 && (e->target->mask_registers || plan->bytes >= 4);
}

static const Value *without_displacement(const Value *address, int64_t *displacement) {
    *displacement = 0;
    if (address->opcode != LLVMAdd || !is_constant_integer(address->operands[1])) return address;
    int64_t constant = constant_of(address->operands[1]);
    if (constant > LARGEST_DISPLACEMENT || constant < -LARGEST_DISPLACEMENT) return address;
    *displacement = constant;
    return address->operands[0];
}

static LLVMValueRef elements_on(Emitter *e, const Plan *plan, LLVMValueRef pointer, int64_t count) {
    return offset_by(e, pointer, int64(e, (uint64_t)(count * plan->bytes)));
}

/* Some lane of the warp if there is none. */
static LLVMValueRef first_active_lane_from(Emitter *e, unsigned first) {
    LLVMValueRef lanes = LLVMBuildAnd(e->builder, e->lanes, int32(e, UINT32_MAX << first), "");
    return lowest_lane(
        e, LLVMBuildOr(e->builder, lanes, int32(e, UINT32_C(1) << (WARP_LANES - 1)), ""));
}

/* The host address of the piece that begins at lane `first`. */
static LLVMValueRef piece_pointer(Emitter *e, const Plan *plan, unsigned first) {
    if (plan->proven) return summed_pointer(e, plan->address, first);
    LLVMBuilderRef b = e->builder;
    int64_t displacement = 0;
    const Value *start =
        plan->address->lazy ? without_displacement(plan->address, &displacement) : plan->address;
    LLVMValueRef pointer = offset_by(e, e->bases[plan->access.space],
                                     LLVMBuildSExt(b, lane_of(e, start, first), e->i64, ""));
    pointer = offset_by(e, pointer, int64(e, (uint64_t)displacement));
    if (!plan->full && plan->piece < WARP_LANES) {
        /* The address of a piece with no active lane may be anything. */
        LLVMValueRef in_use = any_active(e, int32(e, ((UINT32_C(1) << plan->piece) - 1) << first));
        LLVMValueRef margin =
            offset_by(e, e->bases[SPACE_SHARED], int64(e, -(uint64_t)(BLOCK_MEMORY_MARGIN / 2)));
        pointer = LLVMBuildSelect(b, in_use, pointer, margin, "");
    }
    if (!is_known_multiple(plan->address, plan->access.align))
        fault_if_misaligned(e, pointer, plan->access.align);
    return pointer;
}

/* Branches to the fast path if the address's shape holds. Returns the slow path, if there is one.
 */
static LLVMBasicBlockRef test_shape(Emitter *e, const Plan *plan) {
    if ((!plan->address->shape.assumed || plan->proven) && !plan->if_in_page) return NULL;
    LLVMBuilderRef b = e->builder;
    LLVMValueRef holds = LLVMConstAllOnes(e->i1);
    for (unsigned first = 0; first < WARP_LANES; first += plan->piece) {
        holds = LLVMBuildAnd(b, guard_holds(e, plan->address, first, first + plan->piece - 1),
                             holds, "");
        if (!plan->if_in_page) continue;
        LLVMValueRef in_page =
            LLVMBuildAnd(b, lane_of(e, plan->address, first), int64(e, PAGE_BYTES - 1), "");
        uint64_t span = (((uint64_t)plan->step * (plan->piece - 1)) + 1) * plan->bytes;
        holds = LLVMBuildAnd(
            b, LLVMBuildICmp(b, LLVMIntULE, in_page, int64(e, PAGE_BYTES - span), ""), holds, "");
    }
    LLVMBasicBlockRef fast = new_block(e), slow = new_block(e);
    branch(e, holds, LIKELY, fast, slow);
    enter(e, fast);
    set_aside(e, true);
    return slow;
}

/* Ends the path at hand and begins `next`. Returns the block that the path ended in. */
static LLVMBasicBlockRef end_path(Emitter *e, LLVMBasicBlockRef merge, LLVMBasicBlockRef next) {
    LLVMBasicBlockRef last = LLVMGetInsertBlock(e->builder);
    LLVMBuildBr(e->builder, merge);
    enter(e, next);
    set_aside(e, next != merge);
    return last;
}

LLVMValueRef masked_access(Emitter *e, LLVMTypeRef type, unsigned first, LLVMValueRef pointer,
                           LLVMValueRef stored) {
    LLVMTypeRef overloads[] = {type, e->pointer};
    LLVMValueRef condition = condition_of_lanes(e, e->lanes, first, LLVMGetVectorSize(type));
    LLVMValueRef arguments[] = {stored, pointer, int32(e, 1), condition, LLVMConstNull(type)};
    return call_intrinsic(e, stored ? "llvm.masked.store" : "llvm.masked.load", overloads, 2,
                          arguments + !stored, 4);
}

void emit_prefetch(Emitter *e, const Value *address) {
    Shape shape = address->shape;
    for (unsigned first = 0; shape.piece > 1 && first < WARP_LANES; first += shape.piece) {
        LLVMValueRef start = summed_pointer(e, address, first);
        int64_t span =
            shape.stride > 0 && shape.stride <= CACHE_LINE ? shape.stride * shape.piece : 1;
        for (int64_t line = 0; line < span; line += CACHE_LINE) {
            LLVMValueRef arguments[] = {offset_by(e, start, int64(e, (uint64_t)line)), int32(e, 0),
                                        int32(e, 3), int32(e, 1)};
            call_intrinsic(e, "llvm.prefetch", &e->pointer, 1, arguments, 4);
        }
    }
}

/* ---- Loads ---- */

/* Loads each half with its gaps, the second ending at the last element, so as to read no further.
 */
static LLVMValueRef load_with_gaps(Emitter *e, const Plan *plan, LLVMValueRef pointer) {
    int half = (int)plan->piece / 2, step = plan->step;
    LLVMTypeRef type = LLVMVectorType(plan->element, (unsigned)(half * step));
    LLVMValueRef second = elements_on(e, plan, pointer, ((half - 1) * step) + 1);
    LLVMValueRef halves[] = {
        slice(e, load_from(e, class_of(plan), type, pointer), 0, step, (unsigned)half),
        slice(e, load_from(e, class_of(plan), type, second), step - 1, step, (unsigned)half)};
    return concatenate(e, halves, 2);
}

static LLVMValueRef load_piece(Emitter *e, const Plan *plan, unsigned first) {
    LLVMValueRef pointer = piece_pointer(e, plan, first);
    LLVMTypeRef type = LLVMVectorType(plan->element, plan->piece);
    int last = (int)plan->piece - 1;
    if (plan->step == 0)
        return splat(e, load_from(e, class_of(plan), plan->element, pointer), plan->piece);
    if (!plan->spare) return masked_access(e, type, first, pointer, NULL);
    if (plan->step == 1) return load_from(e, class_of(plan), type, pointer);
    if (plan->step == -1)
        return slice(e, load_from(e, class_of(plan), type, elements_on(e, plan, pointer, -last)),
                     last, -1, plan->piece);
    if (plan->step > 1 && plan->step <= WIDEST_GAP) return load_with_gaps(e, plan, pointer);
    LLVMValueRef vector = LLVMGetPoison(type);
    for (int i = 0; i <= last; i++) {
        LLVMValueRef element = load_from(e, class_of(plan), plan->element,
                                         elements_on(e, plan, pointer, (int64_t)i * plan->step));
        vector = LLVMBuildInsertElement(e->builder, vector, element, int32(e, (uint32_t)i), "");
    }
    return vector;
}

static LLVMValueRef load_lanes(Emitter *e, const Value *load) {
    Plan plan = plan_for(e, load, load->type);
    if (plan.piece > 1 && is_uniform(plan.address))
        return load_from(e, class_of(&plan), plan.element, piece_pointer(e, &plan, 0));
    /* Reading is harmless within a page that an active lane reads. */
    if (plan.access.space == SPACE_GLOBAL && !plan.spare && !has_masked_access(e, &plan) &&
        plan.step > 0 && plan.step <= WIDEST_GAP)
        plan.spare = plan.if_in_page = true;
    if (plan.piece <= 1 || !(plan.spare || !plan.step || has_masked_access(e, &plan)))
        return emit_gather(e, load);

    LLVMBasicBlockRef slow = test_shape(e, &plan);
    LLVMValueRef parts[WARP_LANES];
    for (unsigned first = 0; first < WARP_LANES; first += plan.piece)
        parts[first / plan.piece] = load_piece(e, &plan, first);
    LLVMValueRef results[] = {concatenate(e, parts, WARP_LANES / plan.piece), NULL};
    if (!slow) return results[0];
    LLVMBasicBlockRef merge = new_block(e), ends[] = {end_path(e, merge, slow), NULL};
    results[1] = emit_gather(e, load);
    ends[1] = end_path(e, merge, merge);
    LLVMValueRef phi = LLVMBuildPhi(e->builder, wide(plan.element), "");
    LLVMAddIncoming(phi, results, ends, 2);
    return phi;
}

LLVMValueRef emit_load(Emitter *e, const Value *load) {
    bool strong = load->primitive.access.kind == ACCESS_STRONG;
    if (strong) emit_fence(e, false);
    LLVMValueRef result = load_lanes(e, load);
    if (strong) emit_fence(e, false);
    return result;
}

/* ---- Stores ---- */

/* Finds the stores, from this one on, that fill the gaps between its lanes. */
static Record find_record(Emitter *e, const Value *store, const Plan *plan) {
    Record record = {.count = (unsigned)plan->step};
    if (!plan->full || plan->piece == 1 || plan->step < 2 || plan->step > RECORD_FIELD_LIMIT ||
        plan->access.kind == ACCESS_STRONG)
        return (Record){0};
    const Value *found[RECORD_FIELD_LIMIT], *end = store->block->values + store->block->value_count;
    int64_t displacements[RECORD_FIELD_LIMIT], lowest;
    const Value *start = without_displacement(plan->address, &lowest);
    unsigned count = 0;
    for (const Value *value = store; value < end && count < record.count; value++) {
        if (is_pure(value) || value->primitive.kind == PRIMITIVE_PREFETCH) continue;
        Access access = value->primitive.access;
        if (value->primitive.kind != PRIMITIVE_STORE || access.space != plan->access.space ||
            access.kind != plan->access.kind ||
            without_displacement(value->operands[0], &displacements[count]) != start)
            return (Record){0};
        Plan other = plan_for(e, value, value->operands[1]->type);
        if (other.bytes != plan->bytes || other.piece != plan->piece ||
            other.proven != plan->proven)
            return (Record){0};
        if (displacements[count] < lowest) lowest = displacements[count];
        record.last = found[count++] = value;
    }
    for (unsigned i = 0; i < count; i++) {
        int64_t field = (displacements[i] - lowest) / plan->bytes;
        if ((displacements[i] - lowest) % plan->bytes || field >= record.count ||
            record.fields[field])
            return (Record){0};
        record.fields[field] = found[i];
    }
    return count == record.count ? record : (Record){0};
}

static void store_record_piece(Emitter *e, const Record *record, unsigned piece, unsigned first) {
    LLVMValueRef parts[RECORD_FIELD_LIMIT], order[RECORD_FIELD_LIMIT * WARP_LANES], pointer = NULL;
    LLVMTypeRef element = record->fields[0]->operands[1]->type,
                type = LLVMVectorType(element, piece);
    unsigned padded = 2;
    while (padded < record->count) padded *= 2;
    for (unsigned i = 0; i < padded; i++) parts[i] = LLVMGetPoison(type);
    for (unsigned i = record->count; i-- > 0;) {
        Plan plan = plan_for(e, record->fields[i], element);
        pointer = piece_pointer(e, &plan, first);
        parts[i] = LLVMBuildBitCast(
            e->builder,
            slice(e, vector_of(e, record->fields[i]->operands[1]), (int)first, 1, piece), type, "");
        for (unsigned lane = 0; lane < piece; lane++)
            order[(lane * record->count) + i] = int32(e, (i * piece) + lane);
    }
    LLVMValueRef low = concatenate(e, parts, padded / 2),
                 high = concatenate(e, parts + (padded / 2), padded / 2);
    store_to(e, MEMORY_PROGRAM, pointer,
             LLVMBuildShuffleVector(e->builder, low, high,
                                    LLVMConstVector(order, record->count * piece), ""));
}

static void store_piece(Emitter *e, const Plan *plan, const Value *data, unsigned first) {
    LLVMValueRef pointer = piece_pointer(e, plan, first);
    if (plan->step == 0) {
        /* One lane wins. */
        LLVMValueRef winner = plan->full ? int32(e, first) : first_active_lane_from(e, first);
        store_to(e, MEMORY_PROGRAM, pointer,
                 is_uniform(data)
                     ? lane_of(e, data, 0)
                     : LLVMBuildExtractElement(e->builder, vector_of(e, data), winner, ""));
        return;
    }
    int last = (int)plan->piece - 1;
    LLVMValueRef vector = slice(e, vector_of(e, data), (int)first, 1, plan->piece);
    if (!plan->spare) {
        masked_access(e, LLVMTypeOf(vector), first, pointer, vector);
    } else if (!plan->full) {
        LLVMValueRef old = load_from(e, MEMORY_PROGRAM, LLVMTypeOf(vector), pointer);
        store_to(e, MEMORY_PROGRAM, pointer,
                 LLVMBuildSelect(e->builder, condition_of_lanes(e, e->lanes, first, plan->piece),
                                 vector, old, ""));
    } else if (plan->step == 1) {
        store_to(e, MEMORY_PROGRAM, pointer, vector);
    } else if (plan->step == -1) {
        store_to(e, MEMORY_PROGRAM, elements_on(e, plan, pointer, -last),
                 slice(e, vector, last, -1, plan->piece));
    } else {
        for (int i = 0; i <= last; i++)
            store_to(e, MEMORY_PROGRAM, elements_on(e, plan, pointer, (int64_t)i * plan->step),
                     LLVMBuildExtractElement(e->builder, vector, int32(e, (uint32_t)i), ""));
    }
}

static bool stores_by_pieces(const Emitter *e, const Plan *plan) {
    if (plan->piece == 1 || plan->full) return plan->piece > 1;
    if (plan->step == 0) return true;
    return plan->step == 1 && (plan->spare || has_masked_access(e, plan));
}

static void store_lanes(Emitter *e, const Value *store) {
    Plan plan = plan_for(e, store, store->operands[1]->type);
    if (!stores_by_pieces(e, &plan)) {
        emit_scatter(e, store);
        return;
    }
    if (!e->record.count) e->record = find_record(e, store, &plan);
    Record record = e->record;
    if (record.count && record.last != store) return;
    e->record.count = 0;

    LLVMBasicBlockRef slow = test_shape(e, &plan);
    for (unsigned first = 0; first < WARP_LANES; first += plan.piece) {
        if (record.count)
            store_record_piece(e, &record, plan.piece, first);
        else
            store_piece(e, &plan, store->operands[1], first);
    }
    if (!slow) return;
    LLVMBasicBlockRef merge = new_block(e);
    end_path(e, merge, slow);
    if (!record.count) emit_scatter(e, store);
    for (unsigned i = 0; i < record.count; i++) emit_scatter(e, record.fields[i]);
    end_path(e, merge, merge);
}

void emit_store(Emitter *e, const Value *store) {
    bool strong = store->primitive.access.kind == ACCESS_STRONG;
    if (strong) emit_fence(e, false);
    store_lanes(e, store);
    if (strong) emit_fence(e, false);
}
