/* emit_phases.c: the entry of a kernel that was cut into phases: a loop over the warps for each. */
#include "jit/widen/emit.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void ask_to_unroll(Emitter *e, LLVMValueRef back_edge) {
    const char *hint = "llvm.loop.unroll.full";
    LLVMMetadataRef name = LLVMMDStringInContext2(e->context, hint, strlen(hint));
    LLVMMetadataRef fields[] = {LLVMTemporaryMDNode(e->context, NULL, 0),
                                LLVMMDNodeInContext2(e->context, &name, 1)};
    /* A loop's node begins with itself. */
    LLVMMetadataRef loop = LLVMMDNodeInContext2(e->context, fields, 2);
    LLVMMetadataReplaceAllUsesWith(fields[0], loop);
    attach(e, back_edge, "llvm.loop", LLVMMetadataAsValue(e->context, loop));
}

static void lead_to_next_phase(Emitter *e, const LLVMBasicBlockRef *starts, const Block *block,
                               unsigned stretch, LLVMValueRef choice) {
    if (stretch < block->stop_count)
        LLVMAddCase(choice, int32(e, block->stops[stretch]->label),
                    starts[block->stops[stretch]->label]);
}

static void emit_blocks(Emitter *e, const Phase *phase, LLVMBasicBlockRef start) {
    e->phase = phase;
    for (unsigned i = 0; i < phase->block_count; i++) prepare_block(e, phase->blocks[i]);
    enter(e, start);
    emit_start(e, phase->start, phase->stretch);
    for (unsigned i = 0; i < phase->block_count; i++) emit_block(e, phase->blocks[i]);
    LLVMSetCurrentDebugLocation2(e->builder, NULL);
}

static void emit_phase(Emitter *e, const Phase *phase, LLVMValueRef end_warp) {
    LLVMBasicBlockRef start = new_block(e);
    begin_warp_loop(e, int32(e, 0));
    write_variable(e, e->barrier_label, int32(e, LABEL_NONE));
    e->dispatch = LLVMBuildBr(e->builder, start);
    emit_blocks(e, phase, start);
    LLVMValueRef back_edge = end_warp_loop(e, end_warp);
    if (phase->unrolled) ask_to_unroll(e, back_edge);
}

/* A warp that is whole at the back edge has nothing pending elsewhere, so it can pause there. */
static void emit_turn(Emitter *e, const Block *header, LLVMBasicBlockRef resume,
                      LLVMValueRef paused, LLVMValueRef own_bit) {
    LLVMBuilderRef b = e->builder;
    LLVMBasicBlockRef pause = new_block(e), top = e->blocks[header->index].entries[ENTRY_BODY];
    enter(e, e->turn);
    branch(e, LLVMBuildICmp(b, LLVMIntEQ, read_pending(e, header), int32(e, UINT32_MAX), ""), USUAL,
           pause, top);
    enter(e, pause);
    write_variable(e, paused, LLVMBuildOr(b, read_variable(e, e->i32, paused), own_bit, ""));
    LLVMBuildBr(b, e->next_warp);
    enter(e, resume);
    write_variable(e, pending_lanes(e, header), int32(e, UINT32_MAX));
    LLVMBuildBr(b, top);
}

/* Starts each warp, and then goes round those that paused until none does. */
static void emit_phase_in_turns(Emitter *e, const Phase *phase, LLVMValueRef end_warp) {
    LLVMBuilderRef b = e->builder;
    LLVMBasicBlockRef round = new_block(e), later = new_block(e), run = new_block(e),
                      start = new_block(e), resume = new_block(e), done = new_block(e);
    LLVMValueRef paused = new_variable(e, e->i32);
    write_variable(e, paused, int32(e, 0));
    LLVMBuildBr(b, round);
    enter(e, round);
    LLVMValueRef due = read_variable(e, e->i32, paused), is_first = LLVMBuildIsNull(b, due, "");
    write_variable(e, paused, int32(e, 0));
    begin_warp_loop(e, int32(e, 0));
    LLVMValueRef own_bit = LLVMBuildShl(b, int32(e, 1), e->warp, "");
    branch(e, LLVMBuildIsNotNull(b, LLVMBuildAnd(b, due, own_bit, ""), ""), USUAL, run, later);
    enter(e, later);
    branch(e, is_first, EVEN_ODDS, run, e->next_warp);
    enter(e, run);
    write_variable(e, e->barrier_label, int32(e, LABEL_NONE));
    e->dispatch = LLVMBuildCondBr(b, is_first, start, resume);
    e->turn = new_block(e);
    emit_blocks(e, phase, start);
    emit_turn(e, phase->turning, resume, paused, own_bit);
    end_warp_loop(e, end_warp);
    branch(e, LLVMBuildIsNotNull(b, read_variable(e, e->i32, paused), ""), USUAL, round, done);
    enter(e, done);
}

void emit_in_phases(Emitter *e, LLVMValueRef entry) {
    Kernel *kernel = e->kernel;
    LLVMBuilderRef b = e->builder;
    LLVMSetSubprogram(entry, LLVMGetSubprogram(kernel->function));
    begin_function(e, entry);
    e->barrier_label = new_variable(e, e->i32);
    LLVMBasicBlockRef *starts = KERNEL_ARRAY(kernel, LLVMBasicBlockRef, kernel->label_count);
    for (unsigned label = 0; label < kernel->label_count; label++) starts[label] = new_block(e);
    unsigned warps = block_warps(kernel->options);
    LLVMValueRef end_warp =
        warps ? int32(e, warps) : block_field(e, e->i32, offsetof(KernelBlock, end_warp));
    LLVMBuildBr(b, starts[LABEL_ENTRY]);
    for (unsigned label = LABEL_ENTRY; label < kernel->label_count; label++) {
        const Phase *phase = &kernel->phases[label];
        enter(e, starts[label]);
        if (kernel->options->checked && label != LABEL_ENTRY) show_barrier(e);
        if (phase->turning)
            emit_phase_in_turns(e, phase, end_warp);
        else
            emit_phase(e, phase, end_warp);
        /* All warps went the same way as the last. */
        LLVMValueRef choice =
            LLVMBuildSwitch(b, read_variable(e, e->i32, e->barrier_label), starts[LABEL_NONE], 1);
        lead_to_next_phase(e, starts, phase->start, phase->stretch, choice);
        for (unsigned i = 0; i < phase->block_count; i++)
            lead_to_next_phase(e, starts, phase->blocks[i], 0, choice);
    }
    enter(e, starts[LABEL_NONE]);
    LLVMBuildRet(b, int32(e, LABEL_NONE));
}
