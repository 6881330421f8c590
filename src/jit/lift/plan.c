/* Decides, for each function that a kernel may reach, whether it is inlined and what its frame
 * holds. Method: Tarjan's strongly connected components, which come out callees first. */
#include "jit/lift/lifter.h"

#include <math.h>

/* About what a call through the stack adds to its caller, in instructions. */
enum { CALL_SIZE = 16 };

typedef struct {
    Lifter *l;
    Plan **unassigned, **callees_first;
    uint32_t unassigned_count, visited_count, finished_count;
    uint32_t frame_align;
} Planner;

static double callee_size(const Plan *caller, const Plan *callee, double largest_inlined) {
    if (callee->component == caller->component) return CALL_SIZE;
    return callee->component->inlined_size > largest_inlined ? CALL_SIZE
                                                             : callee->component->inlined_size;
}

/* The instructions in one copy of a function, if callees up to a size are inlined. */
static double copy_size(const Lifter *l, const Plan *plan, double largest_inlined) {
    const PtxBody *body = plan->function->body;
    double size = body->instruction_count;
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        const PtxInstruction *call = &body->instructions[i];
        if (call->form->op != OP_CALL) continue;
        const PtxOperand *target = &call->operands[CALL_TARGET];
        if (target->kind == OPERAND_FUNCTION) {
            const Plan *callee = l->plans[target->function->index];
            if (callee) size += callee_size(plan, callee, largest_inlined);
            continue;
        }
        for (uint32_t j = 0; j < body->callee_count; j++)
            if (ptx_may_call(call, body->callees[j]))
                size += callee_size(plan, l->plans[body->callees[j]->index], largest_inlined);
    }
    return size;
}

static void finish_component(Planner *p, const Plan *root) {
    Component *component = lift_allocate(p->l, 1, sizeof *component);
    for (Plan *member = NULL; member != root;) {
        member = p->unassigned[--p->unassigned_count];
        member->component = component;
        member->next_member = component->members;
        component->members = p->callees_first[p->finished_count++] = member;
    }
    for (const Plan *member = component->members; member; member = member->next_member) {
        const PtxBody *body = member->function->body;
        for (uint32_t i = 0; i < body->callee_count; i++)
            component->is_recursive |= p->l->plans[body->callees[i]->index]->component == component;
        component->inlined_size += copy_size(p->l, member, INFINITY);
    }
}

static Plan *visit(Planner *p, const PtxFunction *function, unsigned depth) {
    Lifter *l = p->l;
    if (depth > LIFT_MAX_CALL_DEPTH)
        lift_fail(l, "calls nest deeper than the limit of %d functions", LIFT_MAX_CALL_DEPTH);
    Plan *plan = l->plans[function->index] = lift_allocate(l, 1, sizeof *plan);
    *plan = (Plan){.function = function, .flow = analyse_flow(l, function)};
    plan->visit_number = plan->lowest_reached = p->visited_count++;
    p->unassigned[p->unassigned_count++] = plan;

    const PtxBody *body = function->body;
    for (uint32_t i = 0; i < body->variable_count; i++) {
        const PtxVariable *variable = body->variables[i];
        if (variable->align > p->frame_align) p->frame_align = variable->align;
    }
    for (uint32_t i = 0; i < body->callee_count; i++) {
        const Plan *callee = l->plans[body->callees[i]->index];
        if (!callee) callee = visit(p, body->callees[i], depth + 1);
        if (!callee->component && callee->lowest_reached < plan->lowest_reached)
            plan->lowest_reached = callee->lowest_reached;
    }
    if (plan->lowest_reached == plan->visit_number) finish_component(p, plan);
    return plan;
}

/* The kernel counts as outlined: it has one copy, and its calls to such functions are theirs. */
static double outline_above(const Planner *p, double largest_inlined) {
    double total = 0;
    for (uint32_t i = 0; i < p->finished_count; i++) {
        Plan *plan = p->callees_first[i];
        plan->is_outlined = plan->component->inlined_size > largest_inlined;
        if (plan->is_outlined || plan->function->is_kernel)
            total += copy_size(p->l, plan, largest_inlined);
    }
    return total;
}

/* A chain of functions that each call the next twice would grow exponentially. A caller is never
 * smaller than its callee, so an inlined function calls no outlined one. */
static void choose_outlined(const Planner *p) {
    double budget = 0;
    for (uint32_t i = 0; i < p->finished_count; i++)
        budget += 2.0 * p->callees_first[i]->function->body->instruction_count;
    budget = fmax(budget, LIFT_INLINING_BUDGET);
    double size = outline_above(p, INFINITY);
    /* Once there are calls anyway, a short compile is worth more than a few inlined ones. */
    if (size > budget)
        for (unsigned largest = 1024; largest >= CALL_SIZE && size > budget / 4; largest /= 4)
            size = outline_above(p, largest);
    if (size > LIFT_MAX_INSTRUCTIONS)
        lift_fail(p->l, "the kernel is longer than the limit of %d instructions",
                  LIFT_MAX_INSTRUCTIONS);
}

unsigned saved_bytes(const PtxBody *body, uint32_t index) {
    unsigned bits = index < body->register_count ? bits_of(body->register_types[index]) : 1;
    return bits < 32 ? 4 : bits / 8;
}

static uint64_t most_saved_bytes(const Plan *plan) {
    uint64_t most = 0;
    for (uint32_t block = 1; block < plan->flow.block_count; block++) {
        uint64_t bytes = 0;
        for (const LiveRegister *live = plan->flow.blocks[block].live; live; live = live->next)
            bytes += saved_bytes(plan->function->body, live->index);
        if (bytes > most) most = bytes;
    }
    return most;
}

static void check_local_bytes(Lifter *l, uint64_t bytes) {
    if (bytes > PTX_MAX_LOCAL_BYTES)
        lift_fail(l, "a thread needs more than the limit of %d bytes of local memory",
                  PTX_MAX_LOCAL_BYTES);
}

static void lay_out_frame(const Planner *p, Plan *plan) {
    const PtxFunction *function = plan->function;
    const PtxBody *body = function->body;
    bool has_calls = plan->is_outlined || plan->component->is_recursive;
    uint64_t end = has_calls ? 4 : 0;
    plan->offsets = lift_allocate(p->l, body->variable_count, sizeof *plan->offsets);
    for (uint32_t i = 0; i < body->variable_count; i++) {
        const PtxVariable *variable = body->variables[i];
        bool is_formal = i < function->result_count + function->param_count;
        bool is_in_memory = variable->space == PTX_LOCAL || variable->is_address_taken;
        plan->offsets[i] = NOT_IN_FRAME;
        if (is_formal ? function->is_kernel || !(is_in_memory || has_calls) : !is_in_memory)
            continue;
        plan->offsets[i] = align_up(end, variable->align);
        end = plan->offsets[i] + variable->size;
        check_local_bytes(p->l, end);
    }
    if (has_calls) {
        plan->saved_offset = align_up(end, 8);
        end = plan->saved_offset + most_saved_bytes(plan);
    }
    check_local_bytes(p->l, end);
    plan->frame_bytes = align_up(end, p->frame_align);
}

static void measure_component(Lifter *l, Component *component) {
    uint64_t own = 0, deepest = 0;
    for (const Plan *member = component->members; member; member = member->next_member) {
        own += member->frame_bytes;
        const PtxBody *body = member->function->body;
        for (uint32_t i = 0; i < body->callee_count; i++) {
            uint64_t bytes = l->plans[body->callees[i]->index]->component->local_bytes;
            if (bytes > deepest) deepest = bytes;
        }
    }
    component->local_bytes = own + deepest;
    check_local_bytes(l, component->local_bytes);
}

bool plan_kernel(Lifter *l) {
    uint32_t count = l->module->function_count;
    l->plans = lift_allocate(l, count, sizeof(Plan *));
    Planner p = {.l = l,
                 .unassigned = lift_allocate(l, count, sizeof(Plan *)),
                 .callees_first = lift_allocate(l, count, sizeof(Plan *)),
                 .frame_align = 8};
    visit(&p, l->kernel, 0);
    choose_outlined(&p);
    bool is_recursive = false;
    for (uint32_t i = 0; i < p.finished_count; i++) {
        Plan *plan = p.callees_first[i];
        lay_out_frame(&p, plan);
        if (plan == plan->component->members) measure_component(l, plan->component);
        is_recursive |= plan->component->is_recursive;
    }
    return is_recursive;
}
