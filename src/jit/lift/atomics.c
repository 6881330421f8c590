/* Atomics, and what is built on them: asynchronous copies and barriers in memory. */
#include "jit/lift/ir.h"

Value update_atomically(Lifter *l, Location at, AtomicOp op, Value value, Value expected) {
    if (at.space > PTX_SHARED || at.space == PTX_CONST)
        lift_fail(l, "'%s' needs global or shared memory", l->form->text);
    if (at.order == ORDER_WEAK) at.order = ORDER_RELAXED;
    CheckAction action = expected ? CHECK_COMPARE_EXCHANGE : CHECK_ATOMIC;
    check_access(l, at, action, width_of(value) / 8, NULL);
    Value old = build_atomic(l->builder, op, space_of(at.space), at.address, value, expected);
    check_done(l, at, action, width_of(value) / 8);
    return old;
}

static AtomicOp atomic_op(const Lifter *l, PtxType type) {
    if (has(l, MOD_add)) return is_float(type) ? ATOMIC_FLOAT_ADD : ATOMIC_ADD;
    if (has(l, MOD_min)) return is_signed(type) ? ATOMIC_SMIN : ATOMIC_UMIN;
    if (has(l, MOD_max)) return is_signed(type) ? ATOMIC_SMAX : ATOMIC_UMAX;
    if (has(l, MOD_and)) return ATOMIC_AND;
    if (has(l, MOD_or)) return ATOMIC_OR;
    if (has(l, MOD_xor)) return ATOMIC_XOR;
    if (has(l, MOD_inc)) return ATOMIC_INC;
    if (has(l, MOD_dec)) return ATOMIC_DEC;
    return has(l, MOD_exch) ? ATOMIC_EXCHANGE : ATOMIC_COMPARE_EXCHANGE;
}

static Value add_halves(Lifter *l, PtxType type, const Value *x) {
    return from_real(l, type, FADD(to_real(l, type, x[0]), to_real(l, type, x[1])));
}

static Value add_halves_atomically(Lifter *l, Location at, PtxType type, Value addend) {
    Block before = LLVMGetInsertBlock(l->builder), again = add_block(l), after = add_block(l);
    LLVMBuildBr(l->builder, again);
    LLVMPositionBuilderAtEnd(l->builder, again);
    Value guess = LLVMBuildPhi(l->builder, LLVMTypeOf(addend), "");
    Value sum = map_parts(l, type, add_halves, (Value[]){guess, addend}, 2);
    Value old = update_atomically(l, at, ATOMIC_COMPARE_EXCHANGE, sum, guess);
    LLVMAddIncoming(guess, (Value[]){LLVMConstNull(LLVMTypeOf(addend)), old},
                    (Block[]){before, again}, 2);
    LLVMBuildCondBr(l->builder, IS(old, EQ, guess), after, again);
    LLVMPositionBuilderAtEnd(l->builder, after);
    return old;
}

void lift_atomic(Lifter *l) {
    PtxType type = l->form->types[0];
    unsigned address = l->form->op == OP_ATOM;
    Location at = locate(l, address, l->form->space);
    Value first = input(l, address + 1), old;
    if (is_float(type) && bits_of(ptx_part_type(type)) == 16)
        old = add_halves_atomically(l, at, type, first);
    else if (has(l, MOD_cas))
        old = update_atomically(l, at, ATOMIC_COMPARE_EXCHANGE, input(l, address + 2), first);
    else
        old = update_atomically(l, at, atomic_op(l, type), first, NULL);
    if (l->form->op == OP_ATOM) output(l, 0, old);
}

/* ---- mbarrier ----
 * From the lowest bit, its word holds the arrivals still pending, those that each phase expects,
 * the phase, and the bytes that bulk copies still owe, which may be negative. A block runs on one
 * thread, so nothing comes between two updates in a row. */

enum {
    COUNT_MASK = 0xfffff,
    EXPECTED_SHIFT = 20,
    PHASE_SHIFT = MBARRIER_PHASE_SHIFT,
    OWED_SHIFT = PHASE_SHIFT + 1
};

static Location locate_barrier(Lifter *l, unsigned index, CheckOrder order) {
    Location at = locate(l, index, l->form->space);
    at.order = order;
    at.scope = SCOPE_BLOCK;
    return at;
}

/* Takes from the barrier's counts, and ends the phase if nothing is left. Returns the old state. */
static Value count_down(Lifter *l, Location at, Value change) {
    Value old = update_atomically(l, at, ATOMIC_ADD, SUB(0, change), NULL), now = SUB(old, change);
    Value next_phase = OR(AND(LSHR(now, EXPECTED_SHIFT), COUNT_MASK), INT64_C(1) << PHASE_SHIFT);
    Value is_last = IS(AND(now, UINT64_MAX << OWED_SHIFT | COUNT_MASK), EQ, 0);
    build_atomic(l->builder, ATOMIC_XOR, space_of(at.space), at.address,
                 SELECT(is_last, next_phase, 0), NULL);
    return old;
}

static Value bytes_owed(Lifter *l, unsigned index) {
    return SHL(ZEXT(input(l, index), 64), OWED_SHIFT);
}

static Value arrival(Lifter *l) {
    if (has(l, MOD_expect_tx)) return SUB(1, bytes_owed(l, 2));
    Value count = is_given(l, 2) ? ZEXT(input(l, 2), 64) : I64(1);
    return has(l, MOD_arrive_drop) ? ADD(count, SHL(count, EXPECTED_SHIFT)) : count;
}

void lift_mbarrier(Lifter *l) {
    if (has(l, MOD_init)) {
        Value count = ZEXT(input(l, 1), 64), state = OR(count, SHL(count, EXPECTED_SHIFT));
        store_elements(l, locate_barrier(l, 0, ORDER_WEAK), 1, &state);
    } else if (has(l, MOD_pending_count)) {
        output(l, 0, TRUNC(AND(input(l, 1), COUNT_MASK), 32));
    } else if (has(l, MOD_test_wait) || has(l, MOD_try_wait)) {
        Value state, phase = has(l, MOD_parity) ? input(l, 2) : LSHR(input(l, 2), PHASE_SHIFT);
        load_elements(l, locate_barrier(l, 1, ORDER_ACQUIRE), l->i64, 1, &state);
        output(l, 0, XOR(TRUNC(LSHR(state, PHASE_SHIFT), 1), TRUNC(phase, 1)));
    } else if (has(l, MOD_arrive) || has(l, MOD_arrive_drop)) {
        output(l, 0, count_down(l, locate_barrier(l, 1, ORDER_RELEASE), arrival(l)));
    } else if (has(l, MOD_expect_tx)) {
        count_down(l, locate_barrier(l, 0, ORDER_RELAXED), SUB(0, bytes_owed(l, 1)));
    }
}

/* ---- cp.async, which is done at once ---- */

static Value load_byte_if(Lifter *l, Value is_wanted, Location from) {
    Block before = LLVMGetInsertBlock(l->builder), wanted = add_block(l), after = add_block(l);
    LLVMBuildCondBr(l->builder, is_wanted, wanted, after);
    LLVMPositionBuilderAtEnd(l->builder, wanted);
    Value loaded;
    load_elements(l, from, l->i8, 1, &loaded);
    LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, after);
    Value byte = LLVMBuildPhi(l->builder, l->i8, "");
    LLVMAddIncoming(byte, (Value[]){CONSTANT(l->i8, 0), loaded}, (Block[]){before, wanted}, 2);
    return byte;
}

/* Bytes past `size` become zeros, and are not read. */
static void copy_partly(Lifter *l, Location to, Location from, unsigned bytes, Value size) {
    Value words[4], parts[4];
    for (unsigned i = 0; i < bytes; i++) {
        parts[i % 4] = load_byte_if(l, IS(size, UGT, i), displaced(l, from, I32(i)));
        if (i % 4 == 3) words[i / 4] = join_parts(l, parts, 4);
    }
    store_elements(l, to, bytes / 4, words);
}

static void copy(Lifter *l) {
    int64_t bytes = operand(l, 2)->value;
    if (bytes != 16 && (has(l, MOD_cg) || (bytes != 4 && bytes != 8)))
        lift_fail(l, "'%s' cannot copy %lld bytes", l->form->text, (long long)bytes);
    Location to = locate(l, 0, PTX_SHARED), from = locate(l, 1, PTX_GLOBAL);
    to.is_async = from.is_async = true;
    Value size = is_given(l, 3) ? input(l, 3) : I32(bytes), words[4];
    Block whole = add_block(l), partial = add_block(l), after = add_block(l);
    LLVMBuildCondBr(l->builder, IS(size, UGE, bytes), whole, partial);

    LLVMPositionBuilderAtEnd(l->builder, whole);
    load_elements(l, from, l->i32, bytes / 4, words);
    store_elements(l, to, bytes / 4, words);
    LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, partial);
    if (is_given(l, 3)) copy_partly(l, to, from, bytes, size);
    LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, after);
}

static void copy_in_bulk(Lifter *l) {
    Location to = locate(l, 0, PTX_SHARED), from = locate(l, 1, PTX_GLOBAL);
    Value size = input(l, 2), words[4];
    Block before = LLVMGetInsertBlock(l->builder), test = add_block(l), body = add_block(l),
          after = add_block(l);
    LLVMBuildBr(l->builder, test);
    LLVMPositionBuilderAtEnd(l->builder, test);
    Value done = LLVMBuildPhi(l->builder, l->i32, "");
    LLVMBuildCondBr(l->builder, IS(done, ULT, size), body, after);

    LLVMPositionBuilderAtEnd(l->builder, body);
    load_elements(l, displaced(l, from, done), l->i32, COUNT_OF(words), words);
    store_elements(l, displaced(l, to, done), COUNT_OF(words), words);
    LLVMAddIncoming(done, (Value[]){I32(0), ADD(done, 16)}, (Block[]){before, body}, 2);
    LLVMBuildBr(l->builder, test);
    LLVMPositionBuilderAtEnd(l->builder, after);
    count_down(l, locate_barrier(l, 3, ORDER_RELEASE), bytes_owed(l, 2));
}

void lift_async_copy(Lifter *l) {
    if (has(l, MOD_bulk)) {
        copy_in_bulk(l);
    } else if (has(l, MOD_commit_group)) {
        check_async(l, SERVICE_CHECK_ASYNC_COMMIT, 0);
    } else if (has(l, MOD_wait_group)) {
        check_async(l, SERVICE_CHECK_ASYNC_WAIT, operand(l, 0)->value);
    } else if (has(l, MOD_wait_all) || has(l, MOD_mbarrier)) {
        check_async(l, SERVICE_CHECK_ASYNC_COMMIT, 0);
        check_async(l, SERVICE_CHECK_ASYNC_WAIT, 0);
        /* Without .noinc, the pending count rises by one and falls again. */
        if (has(l, MOD_noinc)) count_down(l, locate_barrier(l, 0, ORDER_RELEASE), I64(1));
    } else {
        copy(l);
    }
}
