/* Branches, calls and returns, all as control flow within the one function.
 *
 * Most calls get a copy of the callee to themselves. A call into recursion gets a region of its
 * own, with one way in and one way out, so that lanes reconverge after it. Within a region a call
 * pushes a frame in local memory and jumps; a return switches on the label in the frame. */
#include "jit/lift/ir.h"

enum { RETURN_LABEL_OFFSET = 0 };

static Block block_at(Lifter *l, const PtxOperand *label) {
    return l->blocks[l->copy->plan->flow.block_of[label->index]];
}

static void fault(Lifter *l, KernelFault kind) {
    build_fault_if(l->builder, CONSTANT(l->i1, 1), kind);
}

void lift_branch(Lifter *l) { LLVMBuildBr(l->builder, block_at(l, operand(l, 0))); }

void lift_indexed_branch(Lifter *l) {
    const PtxOperand *labels = operand(l, 1);
    Value choice =
        LLVMBuildSwitch(l->builder, input(l, 0), block_at(l, labels->elements), labels->count);
    for (uint32_t i = 1; i < labels->count; i++)
        LLVMAddCase(choice, I32(i), block_at(l, &labels->elements[i]));
}

void lift_trap(Lifter *l) { fault(l, FAULT_TRAP); }

void lift_nanosleep(Lifter *l) {
    Value time = input(l, 0);
    build_service(l->builder, SERVICE_NANOSLEEP, SERVICE_EFFECT_WAITING, &time, 1, NULL, 0);
}

/* ---- Passing values ---- */

/* A predicate takes a byte. */
static Value to_bytes(Lifter *l, Value value) {
    return width_of(value) == 1 ? ZEXT(value, 8) : value;
}

static void load_register(Lifter *l, uint32_t index, Place place, uint64_t offset) {
    Type type = register_type(l, index);
    Value value = load_place(l, place, offset, type == l->i1 ? l->i8 : type);
    write_register(l, index, type == l->i1 ? TRUNC(value, 1) : value);
}

static void copy_variable(Lifter *l, Place to, Place from, const PtxVariable *variable) {
    unsigned step = variable->align < 8 ? variable->align : 8;
    for (uint64_t offset = 0; offset < variable->size; offset += step) {
        while (offset + step > variable->size) step /= 2;
        store_place(l, to, offset, load_place(l, from, offset, integer_type(l, 8 * step)));
    }
}

static Place local_place(Value offset) { return (Place){.space = SPACE_LOCAL, .offset = offset}; }

static const PtxOperand *actual_of(const Lifter *l, const PtxFunction *callee, uint32_t formal) {
    return formal < callee->result_count
               ? &operand(l, CALL_RESULTS)->elements[formal]
               : &operand(l, CALL_ARGUMENTS)->elements[formal - callee->result_count];
}

static void pass(Lifter *l, const PtxOperand *actual, const PtxVariable *formal, Place to) {
    if (actual->kind == OPERAND_REGISTER) {
        store_place(l, to, 0, to_bytes(l, read_register(l, actual->index)));
    } else if (actual->kind == OPERAND_CONSTANT) {
        store_place(l, to, 0, CONSTANT(integer_type(l, 8 * formal->size), actual->value));
    } else {
        Place from = place_of(l, actual->variable);
        if (!to.slot || to.slot != from.slot) copy_variable(l, to, from, formal);
    }
}

static void receive(Lifter *l, const PtxOperand *actual, const PtxVariable *formal, Place from) {
    if (actual->kind == OPERAND_REGISTER) {
        load_register(l, actual->index, from, 0);
    } else {
        Place to = place_of(l, actual->variable);
        if (!to.slot || to.slot != from.slot) copy_variable(l, to, from, formal);
    }
}

static Value variable_slot(Lifter *l, const PtxVariable *variable) {
    Value slot = new_slot(l, LLVMArrayType2(l->i8, variable->size));
    LLVMSetAlignment(slot, 16);
    return slot;
}

static Place formal_place(Lifter *l, const Copy *callee, uint32_t formal, Value frame) {
    uint32_t offset = callee->plan->offsets[formal];
    return offset == NOT_IN_FRAME ? (Place){.slot = callee->slots[formal]}
                                  : local_place(ADD(frame, offset));
}

static void pass_arguments(Lifter *l, const Copy *callee, Value frame) {
    const PtxFunction *function = callee->plan->function;
    for (uint32_t i = 0; i < function->param_count; i++) {
        uint32_t formal = function->result_count + i;
        pass(l, actual_of(l, function, formal), function->params[i],
             formal_place(l, callee, formal, frame));
    }
}

static void receive_results(Lifter *l, const Copy *callee, Value frame) {
    const PtxFunction *function = callee->plan->function;
    for (uint32_t i = 0; i < function->result_count; i++)
        receive(l, actual_of(l, function, i), function->results[i],
                formal_place(l, callee, i, frame));
}

/* ---- Entering and leaving a copy ---- */

Copy *new_copy(Lifter *l, const Plan *plan) {
    Copy *copy = lift_allocate(l, 1, sizeof *copy);
    *copy = (Copy){.plan = plan, .entry = add_block(l), .next_pending = l->pending};
    copy->slots = lift_allocate(l, plan->function->body->variable_count, sizeof(Value));
    return l->pending = copy;
}

void enter_copy(Lifter *l) {
    const Plan *plan = l->copy->plan;
    const PtxFunction *function = plan->function;
    const PtxBody *body = function->body;
    uint32_t formal_count = function->result_count + function->param_count;
    for (uint32_t i = formal_count; i < body->variable_count; i++)
        if (plan->offsets[i] == NOT_IN_FRAME)
            l->copy->slots[i] = variable_slot(l, body->variables[i]);

    /* LLVM would take a register that is read before it is written as licence to do anything. */
    for (const LiveRegister *live = plan->flow.blocks[0].live; live; live = live->next)
        write_register(l, live->index, LLVMConstNull(register_type(l, live->index)));
    for (uint32_t i = function->result_count; i < formal_count; i++)
        if (body->formal_registers[i].kind == OPERAND_REGISTER)
            load_register(l, body->formal_registers[i].index, place_of(l, body->variables[i]), 0);
    commit_writes(l);
}

void lift_return(Lifter *l) {
    const PtxFunction *function = l->copy->plan->function;
    for (uint32_t i = 0; l->form->op == OP_RET && i < function->result_count; i++) {
        const PtxOperand *result = &function->body->formal_registers[i];
        if (result->kind == OPERAND_REGISTER)
            pass(l, result, function->results[i], place_of(l, function->results[i]));
    }
    LLVMBuildBr(l->builder, l->form->op == OP_RET ? l->copy->exit : l->exit);
}

/* ---- Calls ---- */

static Value next_frame(Lifter *l) { return ADD(frame_offset(l), l->copy->plan->frame_bytes); }

static void call_inlined(Lifter *l, const Plan *plan) {
    const PtxFunction *function = plan->function;
    Copy *callee = new_copy(l, plan);
    callee->frame = next_frame(l);
    callee->exit = add_block(l);
    for (uint32_t i = 0; i < function->result_count + function->param_count; i++) {
        if (plan->offsets[i] != NOT_IN_FRAME) continue;
        const PtxOperand *actual = actual_of(l, function, i);
        Value own = actual->kind == OPERAND_VARIABLE ? place_of(l, actual->variable).slot : NULL;
        callee->slots[i] = own ? own : variable_slot(l, function->body->variables[i]);
    }
    pass_arguments(l, callee, callee->frame);
    LLVMBuildBr(l->builder, callee->entry);
    LLVMPositionBuilderAtEnd(l->builder, callee->exit);
    receive_results(l, callee, callee->frame);
}

static bool is_result(const Lifter *l, uint32_t index) {
    const PtxOperand *results = operand(l, CALL_RESULTS);
    for (uint32_t i = 0; i < results->count; i++)
        if (results->elements[i].kind == OPERAND_REGISTER && results->elements[i].index == index)
            return true;
    return false;
}

/* Saves or restores the registers that outlive this call, the widest first to keep them aligned. */
static void move_live_registers(Lifter *l, bool is_saving) {
    const Plan *plan = l->copy->plan;
    Place frame = local_place(frame_offset(l));
    uint32_t offset = plan->saved_offset;
    for (unsigned bytes = 16; bytes >= 4; bytes /= 2)
        for (const LiveRegister *at = plan->flow.blocks[l->block + 1].live; at; at = at->next) {
            if (saved_bytes(plan->function->body, at->index) != bytes || is_result(l, at->index))
                continue;
            if (is_saving)
                store_place(l, frame, offset, to_bytes(l, read_register(l, at->index)));
            else
                load_register(l, at->index, frame, offset);
            offset += bytes;
        }
}

static Copy *copy_in_region(Lifter *l, Region *region, const Plan *plan) {
    Copy *copy = map_get(&region->copies, (uintptr_t)plan);
    if (copy) return copy;
    copy = new_copy(l, plan);
    copy->region = region;
    copy->exit = add_block(l);
    need_memory(l, map_put(&region->copies, (uintptr_t)plan, copy));
    return copy;
}

/* Gives `place` a label by which the callee returns there. */
static Value add_return_label(Lifter *l, Copy *callee, Block place) {
    if (callee->returning) {
        Value label = I32(LLVMGetNumSuccessors(callee->returning));
        LLVMAddCase(callee->returning, label, place);
        return label;
    }
    Block here = LLVMGetInsertBlock(l->builder);
    LLVMPositionBuilderAtEnd(l->builder, callee->exit);
    Value frame = LLVMBuildLoad2(l->builder, l->i32, callee->region->frame_slot, "");
    Value label = load_place(l, local_place(frame), RETURN_LABEL_OFFSET, l->i32);
    callee->returning = LLVMBuildSwitch(l->builder, label, place, 0);
    LLVMPositionBuilderAtEnd(l->builder, here);
    return I32(0);
}

static void call_through_stack(Lifter *l, Region *region, const Plan *plan) {
    Copy *callee = copy_in_region(l, region, plan);
    bool is_within = l->copy->region == region || region == &l->outlined;
    Value frame = next_frame(l);
    if (plan->component->is_recursive) {
        Value end = ADD(frame, plan->component->local_bytes);
        build_fault_if(l->builder, IS(end, UGT, build_special(l->builder, SPECIAL_LOCAL_BYTES)),
                       FAULT_STACK_OVERFLOW);
    }
    Block back = add_block(l);
    pass_arguments(l, callee, frame);
    store_place(l, local_place(frame), RETURN_LABEL_OFFSET, add_return_label(l, callee, back));
    if (is_within) move_live_registers(l, true);
    LLVMBuildStore(l->builder, frame, region->frame_slot);
    LLVMBuildBr(l->builder, callee->entry);

    LLVMPositionBuilderAtEnd(l->builder, back);
    if (l->copy->region == region) {
        frame = frame_offset(l);
        LLVMBuildStore(l->builder, SUB(frame, l->copy->plan->frame_bytes), region->frame_slot);
    }
    if (is_within) move_live_registers(l, false);
    receive_results(l, callee, next_frame(l));
}

static Value builtin_argument(Lifter *l, const PtxOperand *actual) {
    if (actual->kind != OPERAND_VARIABLE) return read_operand(l, actual, TYPE_U64);
    Type type = actual->variable->size >= 8 ? l->i64 : actual->variable->size >= 4 ? l->i32 : l->i8;
    return load_place(l, place_of(l, actual->variable), 0, type);
}

static void call_builtin(Lifter *l, const PtxFunction *function) {
    static const Service services[] = {[BUILTIN_VPRINTF] = SERVICE_PRINTF,
                                       [BUILTIN_ASSERTFAIL] = SERVICE_ASSERT,
                                       [BUILTIN_MALLOC] = SERVICE_MALLOC,
                                       [BUILTIN_FREE] = SERVICE_FREE,
                                       [BUILTIN_SET_CONDITIONAL] = SERVICE_SET_CONDITIONAL,
                                       [BUILTIN_CHECK_MARK] = SERVICE_CHECK_MARK};
    if (ptx_builtin(function) == BUILTIN_CHECK_MARK && !l->checked) return;
    Value arguments[SERVICE_ROWS] = {0}, result;
    for (uint32_t i = 0; i < function->param_count; i++)
        arguments[i] = builtin_argument(l, &operand(l, CALL_ARGUMENTS)->elements[i]);
    if (ptx_builtin(function) == BUILTIN_CHECK_MARK)
        arguments[MARK_IS_BAD] = LLVMBuildIsNotNull(l->builder, arguments[MARK_IS_BAD], "");
    arguments[function->param_count] = I32(l->instruction->site);
    build_service(l->builder, services[ptx_builtin(function)], SERVICE_EFFECT_MEMORY, arguments,
                  function->param_count + 1, &result, function->result_count);
    if (!function->result_count) return;
    Place place = {.slot = variable_slot(l, function->results[0])};
    store_place(l, place, 0, TRUNC(result, function->results[0]->size >= 8 ? 64 : 32));
    receive(l, actual_of(l, function, 0), function->results[0], place);
}

static Region *region_for(Lifter *l, const Plan *callee) {
    if (callee->is_outlined) return &l->outlined;
    if (callee->component == l->copy->plan->component) return l->copy->region;
    Region *region = lift_allocate(l, 1, sizeof *region);
    region->frame_slot = new_slot(l, l->i32);
    need_memory(l, VEC_PUSH(&l->regions, region));
    return region;
}

static void call(Lifter *l, const PtxFunction *function) {
    const Plan *plan = l->plans[function->index];
    if (!function->body)
        call_builtin(l, function);
    else if (plan->is_outlined || plan->component->is_recursive)
        call_through_stack(l, region_for(l, plan), plan);
    else
        call_inlined(l, plan);
    /* A call ends its block, and the next target of an indirect one needs the old values. */
    VEC_EACH (write, &l->writes) {
        Value slot = l->registers[write->index].slot;
        if (slot) LLVMBuildStore(l->builder, write->value, slot);
    }
    l->writes.count = 0;
    LLVMBuildBr(l->builder, l->blocks[l->block + 1]);
}

void lift_call(Lifter *l) {
    const PtxOperand *target = operand(l, CALL_TARGET);
    if (target->kind == OPERAND_FUNCTION) {
        call(l, target->function);
        return;
    }
    Block wild = add_block(l);
    Value choice = LLVMBuildSwitch(l->builder, read_operand(l, target, TYPE_U64), wild, 0);
    LLVMPositionBuilderAtEnd(l->builder, wild);
    fault(l, FAULT_TRAP);
    LLVMBuildBr(l->builder, l->blocks[l->block + 1]);
    for (uint32_t i = 0; i < l->module->function_count; i++) {
        const PtxFunction *function = l->module->functions[i];
        if (!ptx_may_call(l->instruction, function)) continue;
        Block chosen = add_block(l);
        LLVMAddCase(choice, I64(ptx_function_address(function)), chosen);
        LLVMPositionBuilderAtEnd(l->builder, chosen);
        call(l, function);
    }
}
