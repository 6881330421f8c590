/* Emits a kernel, and a copy of each function for each call that is inlined, instruction by
 * instruction. A register becomes an alloca only if its value crosses blocks. */
#include "jit/lift/ir.h"

#include <llvm-c/Analysis.h>

static void lift_nothing(Lifter *l) { (void)l; }

/* The second emitter, where there is one, is for floating-point types. */
static Emitter *const emitters[OP_COUNT][2] = {
    [OP_ADD] = {lift_integer_sum, lift_float_sum},
    [OP_SUB] = {lift_integer_sum, lift_float_sum},
    [OP_ADDC] = {lift_integer_sum},
    [OP_SUBC] = {lift_integer_sum},
    [OP_MUL] = {lift_integer_product, lift_float_product},
    [OP_MAD] = {lift_integer_product, lift_fma},
    [OP_MADC] = {lift_integer_product},
    [OP_MUL24] = {lift_mul24},
    [OP_MAD24] = {lift_mul24},
    [OP_SAD] = {lift_sad},
    [OP_DIV] = {lift_integer_division, lift_float_division},
    [OP_REM] = {lift_integer_division},
    [OP_ABS] = {lift_integer_sign, lift_float_sign},
    [OP_NEG] = {lift_integer_sign, lift_float_sign},
    [OP_MIN] = {lift_integer_bound, lift_float_bound},
    [OP_MAX] = {lift_integer_bound, lift_float_bound},
    [OP_DP4A] = {lift_dot_product},
    [OP_DP2A] = {lift_dot_product},
    [OP_FMA] = {lift_fma},
    [OP_TESTP] = {lift_testp},
    [OP_COPYSIGN] = {lift_copysign},
    [OP_RCP] = {lift_float_division},
    [OP_SQRT] = {lift_sqrt},
    [OP_RSQRT] = {lift_approximation},
    [OP_SIN] = {lift_approximation},
    [OP_COS] = {lift_approximation},
    [OP_LG2] = {lift_approximation},
    [OP_EX2] = {lift_approximation},
    [OP_TANH] = {lift_approximation},
    [OP_AND] = {lift_logic},
    [OP_OR] = {lift_logic},
    [OP_XOR] = {lift_logic},
    [OP_NOT] = {lift_logic},
    [OP_CNOT] = {lift_logic},
    [OP_LOP3] = {lift_lop3},
    [OP_SHL] = {lift_shift},
    [OP_SHR] = {lift_shift},
    [OP_SHF] = {lift_funnel_shift},
    [OP_POPC] = {lift_bit_count},
    [OP_CLZ] = {lift_bit_count},
    [OP_BREV] = {lift_bit_count},
    [OP_BFIND] = {lift_bfind},
    [OP_FNS] = {lift_fns},
    [OP_BFE] = {lift_bfe},
    [OP_BFI] = {lift_bfi},
    [OP_BMSK] = {lift_bmsk},
    [OP_SZEXT] = {lift_szext},
    [OP_PRMT] = {lift_prmt},
    [OP_VADD2... OP_VSET4] = {lift_video},
    [OP_VSHL] = {lift_video_shift},
    [OP_VSHR] = {lift_video_shift},
    [OP_SETP] = {lift_setp},
    [OP_SET] = {lift_set},
    [OP_SELP] = {lift_selp},
    [OP_SLCT] = {lift_slct},
    [OP_MOV] = {lift_mov},
    [OP_CVT] = {lift_cvt},
    [OP_LD] = {lift_load},
    [OP_LDU] = {lift_load},
    [OP_ST] = {lift_store},
    [OP_PREFETCH] = {lift_prefetch},
    [OP_PREFETCHU] = {lift_nothing},
    [OP_CVTA] = {lift_cvta},
    [OP_ISSPACEP] = {lift_isspacep},
    [OP_ATOM] = {lift_atomic},
    [OP_RED] = {lift_atomic},
    [OP_MEMBAR] = {lift_fence},
    [OP_FENCE] = {lift_fence},
    [OP_CP] = {lift_async_copy},
    [OP_MBARRIER] = {lift_mbarrier},
    [OP_BRA] = {lift_branch},
    [OP_BRX] = {lift_indexed_branch},
    [OP_CALL] = {lift_call},
    [OP_RET] = {lift_return},
    [OP_EXIT] = {lift_return},
    [OP_TRAP] = {lift_trap},
    [OP_BRKPT] = {lift_trap},
    [OP_NANOSLEEP] = {lift_nanosleep},
    [OP_PMEVENT] = {lift_nothing},
    /* A kernel starts only when the one before it has ended. */
    [OP_GRIDDEPCONTROL] = {lift_nothing},
    [OP_BAR] = {lift_barrier},
    [OP_BARRIER] = {lift_barrier},
    [OP_ACTIVEMASK] = {lift_activemask},
    [OP_SHFL] = {lift_shuffle},
    [OP_VOTE] = {lift_vote},
    [OP_MATCH] = {lift_match},
    [OP_REDUX] = {lift_redux},
    [OP_ELECT] = {lift_elect},
    [OP_TEX] = {lift_texture_fetch},
    [OP_TLD4] = {lift_texture_fetch},
    [OP_TXQ] = {lift_texture_query},
    [OP_SULD] = {lift_surface_access},
    [OP_SUST] = {lift_surface_access},
    [OP_SUQ] = {lift_texture_query},
    [OP_WMMA] = {lift_wmma},
    [OP_MMA] = {lift_matrix_product},
    [OP_LDMATRIX] = {lift_tile_move},
    [OP_STMATRIX] = {lift_tile_move},
};

void lift_fail(Lifter *l, const char *format, ...) {
    PtxSite site = l->instruction ? l->module->sites[l->instruction->site]
                                  : (PtxSite){.ptx_line = l->kernel->ptx_line};
    va_list arguments;
    va_start(arguments, format);
    ptx_diagnose(l->diagnostic, &site, format, arguments);
    va_end(arguments);
    longjmp(l->on_failure, 1);
}

void need_memory(Lifter *l, bool has_it) {
    if (!has_it) lift_fail(l, "out of memory");
}

void *lift_allocate(Lifter *l, size_t count, size_t size) {
    void *memory = arena_alloc(&l->arena, count, size);
    if (!memory) lift_fail(l, "out of memory");
    return memory;
}

Block add_block(Lifter *l) { return LLVMAppendBasicBlockInContext(l->context, l->function, ""); }

Value new_slot(Lifter *l, Type type) { return LLVMBuildAlloca(l->slot_builder, type, ""); }

void commit_writes(Lifter *l) {
    VEC_EACH (write, &l->writes) {
        Register *target = &l->registers[write->index];
        *target = (Register){.slot = target->slot, .value = write->value, .block = l->block + 1};
        if (target->slot) LLVMBuildStore(l->builder, write->value, target->slot);
    }
    l->writes.count = 0;
}

static void emit(Lifter *l) {
    Emitter *const *row = emitters[l->form->op];
    row[row[1] && is_float(l->form->types[0])](l);
}

static void emit_selected(Lifter *l, Value guard) {
    emit(l);
    VEC_EACH (write, &l->writes)
        write->value = SELECT(guard, write->value, read_register(l, write->index));
}

static void emit_branched_around(Lifter *l, Value guard) {
    Block taken = add_block(l), skipped = add_block(l), join = add_block(l);
    LLVMBuildCondBr(l->builder, guard, taken, skipped);
    LLVMPositionBuilderAtEnd(l->builder, taken);
    emit(l);
    Block from[] = {LLVMGetInsertBlock(l->builder), skipped};
    LLVMBuildBr(l->builder, join);
    VEC_EACH (write, &l->writes) {
        LLVMPositionBuilderAtEnd(l->builder, skipped);
        Value values[] = {write->value, read_register(l, write->index)};
        LLVMPositionBuilderAtEnd(l->builder, join);
        write->value = LLVMBuildPhi(l->builder, LLVMTypeOf(values[0]), "");
        LLVMAddIncoming(write->value, values, from, 2);
    }
    LLVMPositionBuilderAtEnd(l->builder, skipped);
    LLVMBuildBr(l->builder, join);
    LLVMPositionBuilderAtEnd(l->builder, join);
}

static void emit_guarded_jump(Lifter *l, Value guard) {
    bool is_branch = l->form->op == OP_BRA;
    Block taken =
        is_branch ? l->blocks[l->copy->plan->flow.block_of[operand(l, 0)->index]] : add_block(l);
    LLVMBuildCondBr(l->builder, guard, taken, l->blocks[l->block + 1]);
    if (is_branch) return;
    LLVMPositionBuilderAtEnd(l->builder, taken);
    emit(l);
}

static void emit_instruction(Lifter *l, const PtxInstruction *instruction) {
    l->instruction = instruction;
    l->form = instruction->form;
    set_debug_location(l, &l->module->sites[instruction->site]);
    if (instruction->guard) {
        Value guard = read_operand(l, instruction->guard, TYPE_PRED);
        switch (ptx_opcodes[l->form->op].effect) {
        case EFFECT_PURE: emit_selected(l, guard); break;
        case EFFECT_EFFECT: emit_branched_around(l, guard); break;
        case EFFECT_JUMP: emit_guarded_jump(l, guard); break;
        }
    } else {
        emit(l);
    }
    commit_writes(l);
}

static void emit_copy(Lifter *l, Copy *copy) {
    const Flow *flow = &copy->plan->flow;
    const PtxBody *body = copy->plan->function->body;
    l->copy = copy;
    l->registers = lift_allocate(l, body->register_count + 1, sizeof(Register));
    for (uint32_t i = 0; i <= body->register_count; i++)
        if (flow->crosses_blocks[i]) l->registers[i].slot = new_slot(l, register_type(l, i));
    l->blocks = lift_allocate(l, flow->block_count, sizeof(Block));
    for (uint32_t i = 0; i < flow->block_count; i++) l->blocks[i] = add_block(l);

    LLVMPositionBuilderAtEnd(l->builder, copy->entry);
    l->block = flow->block_count;
    enter_copy(l);
    LLVMBuildBr(l->builder, l->blocks[0]);

    for (l->block = 0; l->block < flow->block_count; l->block++) {
        LLVMPositionBuilderAtEnd(l->builder, l->blocks[l->block]);
        FlowBlock block = flow->blocks[l->block];
        for (uint32_t i = block.first; i < block.end; i++)
            emit_instruction(l, &body->instructions[i]);
        if (ptx_opcodes[l->form->op].effect != EFFECT_JUMP)
            LLVMBuildBr(l->builder, l->blocks[l->block + 1]);
    }
}

static void emit_kernel(Lifter *l) {
    Type type = LLVMFunctionType(LLVMVoidTypeInContext(l->context), NULL, 0, false);
    l->function = LLVMAddFunction(l->target, "thread", type);
    if (l->flushing_mode) assume_flushing_mode(l->function);
    start_debug_info(l);
    Block slots = add_block(l);
    LLVMPositionBuilderAtEnd(l->slot_builder, slots);

    Copy *kernel = new_copy(l, l->plans[l->kernel->index]);
    kernel->frame = I32(0);
    kernel->exit = l->exit = add_block(l);
    l->outlined.frame_slot = new_slot(l, l->i32);
    while (l->pending) {
        Copy *copy = l->pending;
        l->pending = copy->next_pending;
        emit_copy(l, copy);
    }
    LLVMBuildBr(l->slot_builder, kernel->entry);
    LLVMPositionBuilderAtEnd(l->builder, l->exit);
    LLVMBuildRetVoid(l->builder);
}

static bool lift(Lifter *l, LiftedKernel *lifted) {
    if (setjmp(l->on_failure)) return false;
    l->shared_offsets = lift_allocate(l, l->module->shared_count, sizeof(uint32_t));
    l->dynamic_shared_offset = ptx_place_shared(
        l->module, l->kernel, l->checked ? CHECK_SHARED_GAP : 0, l->shared_offsets);
    need_memory(l, l->dynamic_shared_offset != PTX_UNPLACED);
    lifted->uses_stack = plan_kernel(l);
    lifted->local_bytes = align_up(l->plans[l->kernel->index]->component->local_bytes, 16);
    lifted->flushing_mode = l->flushing_mode = !l->checked && suits_flushing_mode(l);
    emit_kernel(l);
    lifted->function = l->function;
    return true;
}

static bool verify(LLVMModuleRef target, Diagnostic *diagnostic) {
    char *message = NULL;
    bool is_broken = LLVMVerifyModule(target, LLVMReturnStatusAction, &message);
    if (is_broken) diagnose(diagnostic, "internal error in stage 'lift': %s", message);
    LLVMDisposeMessage(message);
    return !is_broken;
}

bool lift_kernel(LLVMModuleRef target, const PtxModule *module, const PtxFunction *kernel,
                 bool checked, LiftedKernel *lifted, Diagnostic *diagnostic) {
    LLVMContextRef context = LLVMGetModuleContext(target);
    Lifter l = {.module = module,
                .kernel = kernel,
                .checked = checked,
                .diagnostic = diagnostic,
                .target = target,
                .context = context,
                .builder = LLVMCreateBuilderInContext(context),
                .slot_builder = LLVMCreateBuilderInContext(context),
                .i1 = LLVMInt1TypeInContext(context),
                .i8 = LLVMInt8TypeInContext(context),
                .i16 = LLVMInt16TypeInContext(context),
                .i32 = LLVMInt32TypeInContext(context),
                .i64 = LLVMInt64TypeInContext(context),
                .f16 = LLVMHalfTypeInContext(context),
                .f32 = LLVMFloatTypeInContext(context),
                .f64 = LLVMDoubleTypeInContext(context)};
    bool is_lifted = lift(&l, lifted);

    finish_debug_info(&l);
    LLVMDisposeBuilder(l.builder);
    LLVMDisposeBuilder(l.slot_builder);
    VEC_EACH (region, &l.regions) map_free(&(*region)->copies);
    map_free(&l.outlined.copies);
    map_free(&l.flushed);
    VEC_FREE(&l.regions);
    VEC_FREE(&l.writes);
    arena_free(&l.arena);
    return is_lifted && verify(target, diagnostic);
}
