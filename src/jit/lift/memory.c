/* Addresses, loads, stores and fences. */
#include "jit/lift/ir.h"

static bool is_kernel_parameter(const Lifter *l, const PtxVariable *variable) {
    const PtxFunction *function = l->copy->plan->function;
    return function->is_kernel && variable->index < function->param_count;
}

Value frame_offset(Lifter *l) {
    if (!l->copy->region) return l->copy->frame;
    return LLVMBuildLoad2(l->builder, l->i32, l->copy->region->frame_slot, "");
}

Place place_of(Lifter *l, const PtxVariable *variable) {
    if (is_kernel_parameter(l, variable))
        return (Place){.space = SPACE_PARAM, .offset = I32(variable->offset)};
    uint32_t offset = l->copy->plan->offsets[variable->index];
    if (offset == NOT_IN_FRAME) return (Place){.slot = l->copy->slots[variable->index]};
    return (Place){.space = SPACE_LOCAL, .offset = ADD(frame_offset(l), offset)};
}

Value variable_address(Lifter *l, const PtxVariable *variable) {
    if (variable->space == PTX_SHARED) return I64(l->shared_offsets[variable->index]);
    if (variable->space <= PTX_CONST) return build_symbol(l->builder, variable->index);
    return ZEXT(place_of(l, variable).offset, 64);
}

static Value slot_pointer(Lifter *l, Value slot, uint64_t offset) {
    Value index = I64(offset);
    return LLVMBuildGEP2(l->builder, l->i8, slot, &index, 1, "");
}

Value load_place(Lifter *l, Place place, uint64_t offset, Type type) {
    if (!place.slot)
        return build_load(l->builder, (Access){place.space, ACCESS_PLAIN, 1}, type,
                          ADD(place.offset, offset));
    return LLVMBuildLoad2(l->builder, type, slot_pointer(l, place.slot, offset), "");
}

void store_place(Lifter *l, Place place, uint64_t offset, Value value) {
    if (place.slot)
        LLVMBuildStore(l->builder, value, slot_pointer(l, place.slot, offset));
    else if (place.space == SPACE_PARAM)
        lift_fail(l, "a kernel's parameter cannot be written");
    else
        build_store(l->builder, (Access){place.space, ACCESS_PLAIN, 1}, ADD(place.offset, offset),
                    value);
}

Space space_of(PtxSpace space) {
    static const Space spaces[] = {
        [PTX_SHARED] = SPACE_SHARED, [PTX_LOCAL] = SPACE_LOCAL, [PTX_PARAM] = SPACE_PARAM};
    return space <= PTX_CONST ? SPACE_GLOBAL : spaces[space];
}

/* A device function's parameters move to local memory when their address is taken. */
static PtxSpace real_space(const Lifter *l, PtxSpace space) {
    const Plan *plan = l->copy->plan;
    if (space != PTX_PARAM || plan->function->is_kernel) return space;
    for (uint32_t i = 0; i < plan->function->result_count + plan->function->param_count; i++)
        if (plan->function->body->variables[i]->is_address_taken) return PTX_LOCAL;
    return space;
}

/* The generic address of a space's byte 0. */
static Value base_of(Lifter *l, PtxSpace space) {
    static const Special bases[] = {[PTX_SHARED] = SPECIAL_SHARED_BASE,
                                    [PTX_LOCAL] = SPECIAL_LOCAL_BASE,
                                    [PTX_PARAM] = SPECIAL_PARAM_BASE};
    return space <= PTX_CONST ? I64(0) : build_special(l->builder, bases[real_space(l, space)]);
}

static CheckOrder order_of(const Lifter *l) {
    if (has(l, MOD_volatile)) return ORDER_VOLATILE;
    if (has(l, MOD_relaxed)) return ORDER_RELAXED;
    if (has(l, MOD_acquire)) return ORDER_ACQUIRE;
    if (has(l, MOD_release)) return ORDER_RELEASE;
    return has(l, MOD_acq_rel) ? ORDER_ACQ_REL : has(l, MOD_sc) ? ORDER_SC : ORDER_WEAK;
}

static CheckScope scope_of(const Lifter *l) {
    if (has(l, MOD_cta)) return SCOPE_BLOCK;
    return has(l, MOD_sys) || has(l, MOD_volatile) ? SCOPE_SYSTEM : SCOPE_DEVICE;
}

Location locate(Lifter *l, unsigned index, PtxSpace space) {
    const PtxOperand *base = operand(l, index);
    if (!space && base->kind == OPERAND_VARIABLE) space = base->variable->space;
    space = real_space(l, space);
    Value address = read_operand(l, base, space <= PTX_CONST ? TYPE_U64 : TYPE_U32);
    if (base->kind == OPERAND_REGISTER) address = ADD(address, base->value);
    return (Location){space, address, order_of(l), scope_of(l), false};
}

Location displaced(Lifter *l, Location location, Value bytes) {
    location.address = ADD(location.address, SEXT(bytes, width_of(location.address)));
    return location;
}

/* Old code polls through loads that skip the first cache, so those must not be hoisted either.
 * ld.global.nc stays plain: programs do write what they read through it. */
static AccessKind kind_of(const Lifter *l, Location at) {
    if (at.space == PTX_CONST) return ACCESS_CONSTANT;
    bool may_poll = l->form->op == OP_LD && (has(l, MOD_cg) || has(l, MOD_cv));
    return at.order != ORDER_WEAK || may_poll ? ACCESS_STRONG : ACCESS_PLAIN;
}

void load_elements(Lifter *l, Location from, Type type, unsigned count, Value *elements) {
    unsigned bits = width_of(LLVMConstNull(type));
    Access access = {space_of(from.space), kind_of(l, from), count * bits / 8};
    check_access(l, from, CHECK_READ, access.align, NULL);
    if (access.kind == ACCESS_STRONG) {
        Value whole = build_load(l->builder, access, integer_type(l, count * bits), from.address);
        if (from.order != ORDER_WEAK) check_done(l, from, CHECK_READ, access.align);
        for (unsigned i = 0; i < count; i++)
            elements[i] = bit_cast(l, extract_part(l, whole, i, bits), type);
        return;
    }
    for (unsigned i = 0; i < count; i++, access.align = 1)
        elements[i] = build_load(l->builder, access, type, ADD(from.address, i * bits / 8));
}

void store_elements(Lifter *l, Location to, unsigned count, const Value *elements) {
    if (to.space == PTX_PARAM || to.space == PTX_CONST)
        lift_fail(l, "'%s' writes to memory that can only be read", l->form->text);
    unsigned bytes = width_of(elements[0]) / 8;
    Access access = {space_of(to.space), kind_of(l, to), count * bytes};
    if (l->checked) check_access(l, to, CHECK_WRITE, access.align, join_parts(l, elements, count));
    if (access.kind == ACCESS_STRONG) {
        build_store(l->builder, access, to.address, join_parts(l, elements, count));
        return;
    }
    for (unsigned i = 0; i < count; i++, access.align = 1)
        build_store(l->builder, access, ADD(to.address, i * bytes), elements[i]);
}

static bool names_parameter(const Lifter *l, const PtxOperand *address) {
    return l->form->space == PTX_PARAM && address->kind == OPERAND_VARIABLE;
}

/* 128 bits that need not be one access are two, which vectors can hold. */
static bool is_split(const Lifter *l) {
    return l->form->types[0] == TYPE_B128 && order_of(l) == ORDER_WEAK;
}

void lift_load(Lifter *l) {
    const PtxOperand *address = operand(l, 1);
    Type type = type_of(l, l->form->types[0]);
    unsigned count = l->form->vector, bytes = bits_of(l->form->types[0]) / 8;
    Value elements[4];
    if (names_parameter(l, address)) {
        for (unsigned i = 0; i < count; i++)
            elements[i] =
                load_place(l, place_of(l, address->variable), address->value + i * bytes, type);
    } else if (is_split(l)) {
        load_elements(l, locate(l, 1, l->form->space), l->i64, 2, elements);
        elements[0] = join_parts(l, elements, 2);
    } else {
        load_elements(l, locate(l, 1, l->form->space), type, count, elements);
    }
    for (unsigned i = 0; i < count; i++) output_element(l, 0, i, elements[i]);
}

void lift_store(Lifter *l) {
    const PtxOperand *address = operand(l, 0);
    unsigned count = l->form->vector, bytes = bits_of(l->form->types[0]) / 8;
    Value elements[4] = {input(l, 1)};
    for (unsigned i = 1; i < count; i++) elements[i] = input_element(l, 1, i);
    if (names_parameter(l, address)) {
        for (unsigned i = 0; i < count; i++)
            store_place(l, place_of(l, address->variable), address->value + i * bytes, elements[i]);
    } else if (is_split(l)) {
        Value halves[] = {extract_part(l, elements[0], 0, 64), extract_part(l, elements[0], 1, 64)};
        store_elements(l, locate(l, 0, l->form->space), 2, halves);
    } else {
        store_elements(l, locate(l, 0, l->form->space), count, elements);
    }
}

void lift_cvta(Lifter *l) {
    Value address = input(l, 1), base = base_of(l, l->form->space);
    output(l, 0, has(l, MOD_to) && !LLVMIsNull(base) ? SUB(address, base) : ADD(address, base));
}

static Value lies_in(Lifter *l, Value address, PtxSpace space) {
    Value size = space == PTX_LOCAL ? build_special(l->builder, SPECIAL_LOCAL_BYTES)
                                    : ADD(build_special(l->builder, SPECIAL_DYNAMIC_SHARED_BYTES),
                                          l->dynamic_shared_offset + 1);
    return IS(SUB(address, base_of(l, space)), ULT, ZEXT(size, 64));
}

static Value lies_in_constant(Lifter *l, Value address) {
    Value is_inside = CONSTANT(l->i1, 0);
    for (uint32_t i = 0; i < l->module->variable_count; i++) {
        const PtxVariable *variable = l->module->variables[i];
        if (variable->space == PTX_CONST)
            is_inside =
                OR(IS(SUB(address, variable_address(l, variable)), ULT, variable->size), is_inside);
    }
    return is_inside;
}

void lift_isspacep(Lifter *l) {
    Value address = input(l, 1);
    if (l->form->space == PTX_GLOBAL) {
        Value is_private = OR(lies_in(l, address, PTX_SHARED), lies_in(l, address, PTX_LOCAL));
        output(l, 0, NOT(OR(is_private, lies_in_constant(l, address))));
    } else if (l->form->space == PTX_CONST) {
        output(l, 0, lies_in_constant(l, address));
    } else {
        output(l, 0, lies_in(l, address, l->form->space));
    }
}

void lift_prefetch(Lifter *l) {
    if (l->form->space == PTX_GLOBAL && !l->checked)
        build_prefetch(l->builder, locate(l, 0, PTX_GLOBAL).address);
}

void lift_fence(Lifter *l) {
    /* Asynchronous copies are ordinary accesses here, and a cluster is one block. */
    if (has(l, MOD_proxy) || has(l, MOD_mbarrier_init)) return;
    CheckOrder order = order_of(l);
    if (order == ORDER_WEAK) order = l->form->op == OP_MEMBAR ? ORDER_SC : ORDER_ACQ_REL;
    check_fence(l, order, scope_of(l));
    build_fence(l->builder, scope_of(l) != SCOPE_BLOCK);
}
