/* emit_kernel.c: what both kinds of entry are built from: frame, functions, the loop over warps. */
#include "jit/widen/emit.h"

#include <string.h>

enum { WIDEST_ELEMENT = 16 };

static LLVMValueRef alias_tag(Emitter *e, const char *name) {
    LLVMValueRef root_name = LLVMMDStringInContext(e->context, "heddle", strlen("heddle"));
    LLVMValueRef type[] = {LLVMMDStringInContext(e->context, name, (unsigned)strlen(name)),
                           LLVMMDNodeInContext(e->context, &root_name, 1), int64(e, 0)};
    LLVMValueRef node = LLVMMDNodeInContext(e->context, type, 3);
    return LLVMMDNodeInContext(e->context, (LLVMValueRef[]){node, node, int64(e, 0)}, 3);
}

/* Vectors come first, each on its own cache lines, and pending lanes last, to be cleared at once.
 */
static void lay_out_frame(Emitter *e) {
    unsigned size = 0;
    for (int whole_lines = 1; whole_lines >= 0; whole_lines--) {
        FOR_BLOCKS (block, e->kernel) {
            FOR_VALUES (value, block) {
                LLVMTypeRef types[] = {value->spilled ? frame_type(e, value) : NULL,
                                       comes_through_frame(value) ? kept_type(e, value) : NULL};
                for (size_t slot = 0; slot < 2; slot++) {
                    if (!types[slot] || (bytes_of(e, types[slot]) % CACHE_LINE == 0) != whole_lines)
                        continue;
                    e->frame_offsets[value->id][slot] = size;
                    size += (bytes_of(e, types[slot]) + 7) & ~7U;
                }
            }
        }
    }
    unsigned values_end = size;
    FOR_BLOCKS (block, e->kernel) {
        e->blocks[block->index].pending_offset = size;
        if (block->spans_chapters) size += sizeof(uint32_t);
    }
    e->frame_bytes = (size + CACHE_LINE - 1) & ~(CACHE_LINE - 1U);
    e->pending_bytes = size > values_end ? e->frame_bytes - values_end : 0;
}

LLVMValueRef declare_function(Emitter *e, LLVMTypeRef type) {
    static const char *const attributes[][2] = {{"min-legal-vector-width", "1024"},
                                                {"prefer-vector-width", "512"},
                                                {"probe-stack", "inline-asm"}};
    LLVMValueRef function = LLVMAddFunction(e->module, e->kernel->options->name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        LLVMAddTargetDependentFunctionAttr(function, attributes[i][0], attributes[i][1]);
    if (e->kernel->options->flushing_mode) assume_flushing_mode(function);
    return function;
}

static void emit_faults(Emitter *e) {
    for (KernelFault fault = 0; fault <= FAULT_STACK_OVERFLOW; fault++) {
        e->faults[fault] = new_block(e);
        enter(e, e->faults[fault]);
        LLVMValueRef handler =
            load_from(e, MEMORY_OTHER, e->pointer,
                      offset_by(e, e->block, int64(e, offsetof(KernelBlock, fault))));
        call_pointer(e, handler, NULL, (LLVMValueRef[]){e->block, int32(e, fault)}, 2);
        LLVMBuildUnreachable(e->builder);
    }
}

void begin_function(Emitter *e, LLVMValueRef function) {
    e->function = function;
    e->block = LLVMGetParam(function, 0);
    LLVMBasicBlockRef start = new_block(e);
    enter(e, start);
    for (Buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        size_t bytes =
            WARP_LANES * (buffer == BUFFER_ROWS ? SERVICE_ROWS * sizeof(uint64_t) : WIDEST_ELEMENT);
        e->buffers[buffer] = LLVMBuildAlloca(e->builder, LLVMArrayType2(e->i8, bytes), "");
        LLVMSetAlignment(e->buffers[buffer], CACHE_LINE);
    }

    e->bases[SPACE_GLOBAL] = block_field(e, e->pointer, offsetof(KernelBlock, window));
    e->bases[SPACE_SHARED] = block_field(e, e->pointer, offsetof(KernelBlock, shared));
    e->bases[SPACE_PARAM] = block_field(e, e->pointer, offsetof(KernelBlock, params));
    emit_faults(e);
    LLVMPositionBuilderAtEnd(e->builder, start);
}

void begin_warp(Emitter *e, LLVMValueRef warp) {
    e->warp = warp;
    e->next_warp = new_block(e);
    e->ready_slot = element_at(e, offset_by(e, e->block, int64(e, offsetof(KernelBlock, ready))),
                               warp, sizeof(uint32_t));
    e->frame = element_at(e, block_field(e, e->pointer, offsetof(KernelBlock, frames)), warp,
                          e->frame_bytes);
    LLVMValueRef local_bytes = LLVMBuildMul(
        e->builder, block_field(e, e->i32, offsetof(KernelBlock, local_bytes)), warp, "");
    e->bases[SPACE_LOCAL] = element_at(e, block_field(e, e->pointer, offsetof(KernelBlock, local)),
                                       local_bytes, WARP_LANES);
    map_free(&e->variables);
}

void begin_warp_loop(Emitter *e, LLVMValueRef first_warp) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->builder), top = new_block(e);
    LLVMBuildBr(e->builder, top);
    enter(e, top);
    begin_warp(e, LLVMBuildPhi(e->builder, e->i32, "warp"));
    LLVMAddIncoming(e->warp, &first_warp, &before, 1);
    e->ready_lanes = load_from(e, MEMORY_FRAME, e->i32, e->ready_slot);
}

LLVMValueRef end_warp_loop(Emitter *e, LLVMValueRef end_warp) {
    LLVMBuilderRef b = e->builder;
    LLVMBasicBlockRef done = new_block(e);
    enter(e, e->next_warp);
    LLVMValueRef following = LLVMBuildAdd(b, e->warp, int32(e, 1), "");
    LLVMAddIncoming(e->warp, &following, &e->next_warp, 1);
    branch(e, LLVMBuildICmp(b, LLVMIntULT, following, end_warp, ""), USUAL,
           LLVMGetInstructionParent(e->warp), done);
    enter(e, done);
    return LLVMGetBasicBlockTerminator(e->next_warp);
}

static LLVMValueRef declare_entry(Emitter *e) {
    const WidenOptions *options = e->kernel->options;
    LLVMTypeRef types[] = {e->pointer, e->i32, e->i32, e->i32, e->i32};
    LLVMValueRef info = LLVMAddGlobal(
        e->module, LLVMStructTypeInContext(e->context, types, 5, false), KERNEL_INFO_SYMBOL);
    LLVMValueRef entry = declare_function(e, LLVMFunctionType(e->i32, types, 2, false));
    LLVMValueRef fields[] = {entry, int32(e, e->frame_bytes), int32(e, options->local_bytes),
                             int32(e, options->uses_stack), int32(e, options->flushing_mode)};
    LLVMSetInitializer(info, LLVMConstStructInContext(e->context, fields, 5, false));
    LLVMSetGlobalConstant(info, true);
    return entry;
}

void emit_kernel(Kernel *kernel, const Target *target) {
    LLVMModuleRef module = LLVMGetGlobalParent(kernel->function);
    LLVMContextRef context = LLVMGetModuleContext(module);
    Emitter e = {
        .kernel = kernel,
        .target = target,
        .context = context,
        .module = module,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateBuilderInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
        .comes_late = KERNEL_ARRAY(kernel, bool, kernel->value_count),
        .frame_offsets = kernel_alloc(kernel, kernel->value_count, sizeof *e.frame_offsets),
        .side_builder = LLVMCreateBuilderInContext(context),
        .blocks = KERNEL_ARRAY(kernel, BlockCode, kernel->block_count),
    };
    e.alias_tags[MEMORY_FRAME] = alias_tag(&e, "frame");
    e.alias_tags[MEMORY_PROGRAM] = alias_tag(&e, "program");
    lay_out_frame(&e);
    LLVMSetValueName2(kernel->function, "", 0);
    LLVMValueRef entry = declare_entry(&e);
    if (kernel->phases)
        emit_in_phases(&e, entry);
    else
        emit_scheduled(&e, entry);
    LLVMDeleteFunction(kernel->function);
    kernel->function = entry;
    map_free(&e.variables);
    LLVMDisposeBuilder(e.side_builder);
    begin_stretch(&e, NULL);
    LLVMDisposeBuilder(e.builder);
}
