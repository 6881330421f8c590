/* The call graph, and the memory that each kernel may reach through it. */
#include "ptx/parser.h"

#include <string.h>

static bool list_fits(const PtxOperand *list, PtxVariable *const *formals, uint32_t count) {
    if (list->count != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const PtxOperand *actual = &list->elements[i];
        uint64_t size = formals[i]->size;
        bool fits = actual->kind == OPERAND_VARIABLE ? actual->variable->size == size
                    : actual->kind == OPERAND_REGISTER
                        ? (ptx_types[actual->type].bits + 7U) / 8 == size
                        : size && size <= 8;
        if (!fits) return false;
    }
    return true;
}

static bool call_fits(const PtxInstruction *call, const PtxFunction *function) {
    return list_fits(&call->operands[CALL_RESULTS], function->results, function->result_count) &&
           list_fits(&call->operands[CALL_ARGUMENTS], function->params, function->param_count);
}

bool ptx_may_call(const PtxInstruction *call, const PtxFunction *function) {
    const PtxOperand *target = &call->operands[CALL_TARGET];
    if (target->kind == OPERAND_FUNCTION) return target->function == function;
    return function->is_address_taken && !function->is_kernel &&
           (function->body || ptx_builtin(function)) && call_fits(call, function);
}

static void check_direct_call(Parser *p, const PtxInstruction *call, const PtxFunction *callee) {
    if (callee->is_kernel) ptx_fail(p, "kernel '%s' cannot be called", callee->name);
    if (!callee->body && (starts_with(callee->name, "cudaLaunchDevice") ||
                          starts_with(callee->name, "cudaGetParameterBuffer") ||
                          starts_with(callee->name, "__cudaCDP")))
        ptx_fail(p, "launches from device code are not supported ('%s')", callee->name);
    if (!callee->body && !ptx_builtin(callee))
        ptx_fail(p, "call of undefined function '%s'", callee->name);
    if (!call_fits(call, callee))
        ptx_fail(p, "the call of '%s' does not match its parameters", callee->name);
}

static void check_variables_defined(Parser *p, const PtxInstruction *instruction) {
    for (unsigned i = 0; i < instruction->form->slot_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == OPERAND_VARIABLE && operand->variable->is_extern &&
            operand->variable->space != PTX_SHARED)
            ptx_fail(p, "use of undefined variable '%s'", operand->variable->name);
    }
}

static void note_callee(Parser *p, PtxFunction *callee, const PtxFunction *caller,
                        const PtxFunction **last_caller) {
    if (!callee->body || last_caller[callee->index] == caller) return;
    last_caller[callee->index] = caller;
    PUSH(p, &p->callees, callee);
}

static void link_function(Parser *p, const PtxFunction *function, const PtxFunction **last_caller) {
    PtxBody *body = function->body;
    p->callees.count = 0;
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        p->place = p->sites.items[instruction->site];
        check_variables_defined(p, instruction);
        if (instruction->form->op != OP_CALL) continue;
        const PtxOperand *target = &instruction->operands[CALL_TARGET];
        if (target->kind == OPERAND_FUNCTION) {
            check_direct_call(p, instruction, target->function);
            note_callee(p, target->function, function, last_caller);
            continue;
        }
        VEC_EACH (callee, &p->functions)
            if (ptx_may_call(instruction, *callee)) note_callee(p, *callee, function, last_caller);
    }
    body->callees = KEEP(p, &p->callees);
    body->callee_count = p->callees.count;
}

/* Lists the kernel and all that it may call, up to a NULL. To be freed; NULL without memory. */
static const PtxFunction **reach(const PtxModule *module, const PtxFunction *kernel) {
    const PtxFunction **reached = calloc(module->function_count + 1, sizeof(PtxFunction *) + 1);
    if (!reached) return NULL;
    bool *is_listed = (bool *)(reached + module->function_count + 1);
    size_t count = 0;
    reached[count++] = kernel;
    for (size_t i = 0; i < count; i++) {
        const PtxBody *body = reached[i]->body;
        for (uint32_t j = 0; j < body->callee_count; j++) {
            const PtxFunction *callee = body->callees[j];
            if (!is_listed[callee->index]) reached[count++] = callee;
            is_listed[callee->index] = true;
        }
    }
    return reached;
}

/* Far past every limit, so that a sum of sizes need not be exact beyond it. */
static uint32_t capped(uint64_t bytes) { return bytes < INT32_MAX ? bytes : INT32_MAX; }

static uint32_t place_shared(const PtxModule *module, const PtxFunction **reached, uint32_t gap,
                             uint32_t *offsets) {
    for (uint32_t i = 0; i < module->shared_count; i++) offsets[i] = PTX_UNPLACED;
    for (; *reached; reached++)
        for (uint32_t i = 0; i < (*reached)->body->shared_count; i++)
            offsets[(*reached)->body->shared[i]->index] = 0;

    uint32_t end = 0, dynamic_align = 1;
    for (uint32_t i = 0; i < module->shared_count; i++) {
        const PtxVariable *variable = module->shared[i];
        if (offsets[i] == PTX_UNPLACED) continue;
        if (variable->is_extern) {
            uint32_t align = variable->align > 16 ? variable->align : 16;
            if (align > dynamic_align) dynamic_align = align;
        } else {
            offsets[i] = capped(align_up((uint64_t)end + gap, variable->align));
            end = capped(offsets[i] + variable->size);
        }
    }
    end = capped(align_up((uint64_t)end + gap, dynamic_align));
    for (uint32_t i = 0; i < module->shared_count; i++)
        if (offsets[i] != PTX_UNPLACED && module->shared[i]->is_extern) offsets[i] = end;
    return end;
}

uint32_t ptx_place_shared(const PtxModule *module, const PtxFunction *kernel, uint32_t gap,
                          uint32_t *offsets) {
    const PtxFunction **reached = reach(module, kernel);
    if (!reached) return PTX_UNPLACED;
    uint32_t end = place_shared(module, reached, gap, offsets);
    free((void *)reached);
    return end;
}

static void measure_kernel(Parser *p, PtxFunction *kernel, uint32_t *offsets) {
    const PtxFunction **reached = reach(p->module, kernel);
    if (!reached) ptx_fail(p, "out of memory");
    kernel->static_shared_bytes = place_shared(p->module, reached, 0, offsets);
    for (size_t i = 0; reached[i]; i++)
        for (uint32_t j = 0; j < reached[i]->body->variable_count; j++) {
            const PtxVariable *variable = reached[i]->body->variables[j];
            if (variable->space == PTX_LOCAL)
                kernel->local_bytes = capped(kernel->local_bytes + variable->size);
        }
    free((void *)reached);
    p->place = (PtxSite){.ptx_line = kernel->ptx_line};
    if (kernel->static_shared_bytes > PTX_MAX_STATIC_SHARED_BYTES)
        ptx_fail(p, "kernel '%s' has more than the limit of %d bytes of static shared memory",
                 kernel->name, PTX_MAX_STATIC_SHARED_BYTES);
}

void ptx_link_calls(Parser *p) {
    const PtxFunction **last_caller =
        ptx_allocate(p, &p->scratch, p->functions.count, sizeof(PtxFunction *));
    VEC_EACH (function, &p->functions)
        if ((*function)->body) link_function(p, *function, last_caller);
    uint32_t *offsets = ptx_allocate(p, &p->scratch, p->shared.count, sizeof *offsets);
    VEC_EACH (function, &p->functions)
        if ((*function)->body && (*function)->is_kernel) measure_kernel(p, *function, offsets);
}
