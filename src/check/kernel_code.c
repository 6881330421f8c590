/* These analyses ignore the order of instructions, but for loops, which they take to be the text
 * between a backward branch and its target. Code built for checking is laid out that way. */
#include "check/kernel_code.h"

#include "base/map.h"
#include "base/vec.h"
#include "check/runtime.h"

#include <string.h>

typedef enum { POLLED_UNKNOWN, POLLED_NO, POLLED_YES } Polled;

typedef struct {
    const PtxBody *body;
    uint32_t index; /* in the body */
    ValueFlow flow;
    _Atomic uint8_t polled;
} SiteCode;

struct ModuleCode {
    const PtxModule *module;
    SiteCode sites[];
};

/* The registers that an instruction reads and writes. The widest are matrix instructions. */
typedef struct {
    uint32_t count;
    uint32_t items[64];
} Registers;

typedef struct {
    Registers written, read, stored; /* the last is what a store writes to memory */
} Effects;

static void add_registers(Registers *registers, const PtxOperand *operand) {
    if (operand->kind == OPERAND_LIST)
        for (uint32_t i = 0; i < operand->count; i++)
            add_registers(registers, &operand->elements[i]);
    else if (operand->kind == OPERAND_REGISTER && registers->count < COUNT_OF(registers->items))
        registers->items[registers->count++] = operand->index;
}

static void find_effects(const PtxInstruction *instruction, Effects *effects) {
    const PtxForm *form = instruction->form;
    effects->written.count = effects->read.count = effects->stored.count = 0;
    if (instruction->guard) add_registers(&effects->read, instruction->guard);
    bool is_call = form->op == OP_CALL;
    for (unsigned i = 0; i < (is_call ? CALL_OPERAND_COUNT : form->slot_count); i++) {
        bool is_written = is_call ? i == CALL_RESULTS : form->slots[i].is_destination;
        add_registers(is_written                    ? &effects->written
                      : form->op == OP_ST && i == 1 ? &effects->stored
                                                    : &effects->read,
                      &instruction->operands[i]);
    }
}

static uint8_t highest_mark(const uint8_t *marks, const Registers *registers) {
    uint8_t highest = 0;
    for (uint32_t i = 0; i < registers->count; i++)
        if (marks[registers->items[i]] > highest) highest = marks[registers->items[i]];
    return highest;
}

/* True when any mark rose. */
static bool raise_marks(uint8_t *marks, const Registers *registers, uint8_t mark) {
    bool rose = false;
    for (uint32_t i = 0; i < registers->count; i++) {
        if (marks[registers->items[i]] >= mark) continue;
        marks[registers->items[i]] = mark;
        rose = true;
    }
    return rose;
}

/* ---- What becomes of values ---- */

static bool is_move(const PtxInstruction *instruction) {
    return instruction->form->op == OP_MOV && !instruction->guard;
}

static void find_fates(ModuleCode *code, const PtxBody *body) {
    uint8_t *fates = NEW_ARRAY(uint8_t, body->register_count + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = body->instruction_count; i--;) {
            const PtxInstruction *instruction = &body->instructions[i];
            Effects effects;
            find_effects(instruction, &effects);
            uint8_t fate = highest_mark(fates, &effects.written);
            code->sites[instruction->site].flow.fate = fate;
            changed |= raise_marks(fates, &effects.read, is_move(instruction) ? fate : VALUE_USED);
            changed |= raise_marks(fates, &effects.stored, VALUE_COPIED);
        }
    }
    free(fates);
}

static void find_deciders(ModuleCode *code, const PtxBody *body) {
    uint8_t *deciding = NEW_ARRAY(uint8_t, body->register_count + 1);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = body->instruction_count; i--;) {
            const PtxInstruction *instruction = &body->instructions[i];
            PtxOp op = instruction->form->op;
            Effects effects;
            find_effects(instruction, &effects);
            bool decides = highest_mark(deciding, &effects.written);
            code->sites[instruction->site].flow.may_decide = decides;
            bool is_followed = ptx_opcodes[op].effect == EFFECT_PURE || op == OP_LD || op == OP_ST;
            changed |=
                raise_marks(deciding, &effects.read, decides || instruction->guard || !is_followed);
            changed |= raise_marks(deciding, &effects.stored, true);
        }
    }
    free(deciding);
}

static bool moves_same_bytes(const PtxForm *load, const PtxForm *store) {
    return load->op == OP_LD && load->vector == 1 && store->vector == 1 &&
           ptx_types[load->types[0]].bits == ptx_types[store->types[0]].bits;
}

static void find_copies(ModuleCode *code, const PtxBody *body) {
    static const PtxInstruction several;
    const PtxInstruction **writers = NEW_ARRAY(const PtxInstruction *, body->register_count + 1);
    const PtxInstruction *end = body->instructions + body->instruction_count;
    for (const PtxInstruction *instruction = body->instructions; instruction < end; instruction++) {
        Effects effects;
        find_effects(instruction, &effects);
        for (uint32_t *index = effects.written.items;
             index < effects.written.items + effects.written.count; index++)
            writers[*index] = writers[*index] ? &several : instruction;
    }
    for (const PtxInstruction *store = body->instructions; store < end; store++) {
        if (store->form->op != OP_ST || store->operands[1].kind != OPERAND_REGISTER) continue;
        const PtxInstruction *load = writers[store->operands[1].index];
        if (load && load != &several && moves_same_bytes(load->form, store->form))
            code->sites[store->site].flow.carrier = code->sites[load->site].flow.carrier =
                load->site;
    }
    free((void *)writers);
}

/* The store that is sure to get a load's value, through moves and jumps, as in `x[i] = c ? y[i] :
 * 0`.
 */
static const PtxInstruction *store_after(const PtxBody *body, const PtxInstruction *load) {
    enum { MOST_STEPS = 64 };
    uint32_t holder = load->operands[0].index;
    const PtxInstruction *at = load + 1;
    for (int step = 0; step < MOST_STEPS && !at->guard; step++) {
        PtxOp op = at->form->op;
        if (ptx_opcodes[op].effect == EFFECT_JUMP && op != OP_BRA) break;
        Effects effects;
        find_effects(at, &effects);
        if (op == OP_ST && effects.stored.count == 1 && effects.stored.items[0] == holder)
            return at;
        for (uint32_t i = 0; i < effects.written.count; i++)
            if (effects.written.items[i] == holder) return NULL;
        if (op == OP_MOV && effects.read.count == 1 && effects.written.count == 1 &&
            effects.read.items[0] == holder)
            holder = effects.written.items[0];
        at = op == OP_BRA ? &body->instructions[at->operands[0].index] : at + 1;
    }
    return NULL;
}

static void find_choices(ModuleCode *code, const PtxBody *body) {
    const PtxInstruction *end = body->instructions + body->instruction_count;
    for (const PtxInstruction *load = body->instructions; load < end; load++) {
        ValueFlow *from = &code->sites[load->site].flow;
        if (load->form->op != OP_LD || load->operands[0].kind != OPERAND_REGISTER ||
            from->fate != VALUE_COPIED || from->carrier)
            continue;
        const PtxInstruction *store = store_after(body, load);
        ValueFlow *to = store ? &code->sites[store->site].flow : NULL;
        if (!to || !moves_same_bytes(load->form, store->form) || (to->carrier && !to->is_choice))
            continue;
        from->carrier = to->carrier = store->site;
        to->is_choice = true;
    }
}

/* The instructions just before the call store its arguments. */
static uint64_t mark_argument(const PtxInstruction *call, MarkArgument which) {
    const PtxInstruction *store = call - (MARK_SITE - which);
    return store->form->op == OP_ST ? (uint64_t)store->operands[1].value : 0;
}

static bool is_copy_mark(const PtxInstruction *call) {
    return call->form->op == OP_CALL && call->operands[CALL_TARGET].kind == OPERAND_FUNCTION &&
           !strcmp(call->operands[CALL_TARGET].function->name, CHECK_MARK_FUNCTION) &&
           mark_argument(call, MARK_KIND) == MARK_COPY;
}

static void find_marked_copies(ModuleCode *code, const PtxBody *body) {
    int64_t bytes_left = 0;
    uint32_t name = 0;
    for (uint32_t i = MARK_SITE; i < body->instruction_count; i++) {
        const PtxInstruction *at = &body->instructions[i];
        const PtxForm *form = at->form;
        if (is_copy_mark(at)) {
            bytes_left = (int64_t)mark_argument(at, MARK_SIZE);
            name = (uint32_t)mark_argument(at, MARK_LIMIT);
        } else if (ptx_opcodes[form->op].effect == EFFECT_JUMP) {
            bytes_left = 0;
        } else if (bytes_left > 0 && form->op == OP_LD) {
            code->sites[at->site].flow.is_copied_along = true;
            code->sites[at->site].flow.copy_name = name;
            bytes_left -= ptx_types[form->types[0]].bits / 8 * form->vector;
        }
    }
}

/* ---- Waiting loops ---- */

/* Where a branch goes; past the end for an instruction that leaves; else to the next one. */
static uint32_t target_of(const PtxBody *body, uint32_t index) {
    const PtxInstruction *instruction = &body->instructions[index];
    PtxOp op = instruction->form->op;
    if (op == OP_RET || op == OP_EXIT) return body->instruction_count;
    return op == OP_BRA ? instruction->operands[0].index : index + 1;
}

/* Marks what is written under a branch that the read decides, and is true if the loop may end
 * there. The branch's reach grows with the forward branches within it, up to where they join. */
static bool follow_branch(const PtxBody *body, uint32_t branch, uint32_t head, uint32_t tail,
                          uint8_t *marks, bool *changed) {
    for (uint32_t i = branch, join = branch + 1; i < join; i++) {
        uint32_t target = target_of(body, i);
        if (target <= head || target > tail) return true;
        /* An unguarded branch just after a guarded one is its other half. */
        if (i == branch && body->instructions[i + 1].form->op == OP_BRA) join++;
        if (body->instructions[i].form->op == OP_BRA && target > join) join = target;
        Effects effects;
        find_effects(&body->instructions[i], &effects);
        *changed |= raise_marks(marks, &effects.written, true);
    }
    return false;
}

static bool decides_loop(const PtxBody *body, uint32_t read, uint32_t head, uint32_t tail) {
    uint8_t *marks = NEW_ARRAY(uint8_t, body->register_count + 1);
    bool decides = false;
    for (bool changed = true; changed && !decides;) {
        changed = false;
        for (uint32_t i = head; i <= tail && !decides; i++) {
            Effects effects;
            find_effects(&body->instructions[i], &effects);
            if (i != read && !highest_mark(marks, &effects.read)) continue;
            changed |= raise_marks(marks, &effects.written, true);
            if (body->instructions[i].guard &&
                ptx_opcodes[body->instructions[i].form->op].effect == EFFECT_JUMP)
                decides = follow_branch(body, i, head, tail, marks, &changed);
        }
    }
    free(marks);
    return decides;
}

static bool is_polled(const PtxBody *body, uint32_t read) {
    for (uint32_t tail = read; tail < body->instruction_count; tail++) {
        uint32_t head = target_of(body, tail);
        if (head <= read && decides_loop(body, read, head, tail)) return true;
    }
    return false;
}

bool code_is_polled(ModuleCode *code, uint32_t site) {
    SiteCode *at = &code->sites[site];
    if (at->polled == POLLED_UNKNOWN)
        at->polled = at->body && is_polled(at->body, at->index) ? POLLED_YES : POLLED_NO;
    return at->polled == POLLED_YES;
}

/* ---- Modules ---- */

static Lock modules_lock;
static Map modules; /* guarded by the lock */

static ModuleCode *read_module(const PtxModule *module) {
    ModuleCode *code = allocated(calloc(1, sizeof *code + module->site_count * sizeof(SiteCode)));
    code->module = module;
    for (uint32_t f = 0; f < module->function_count; f++) {
        const PtxBody *body = module->functions[f]->body;
        if (!body) continue;
        for (uint32_t i = 0; i < body->instruction_count; i++)
            code->sites[body->instructions[i].site] = (SiteCode){.body = body, .index = i};
        find_fates(code, body);
        find_deciders(code, body);
        find_copies(code, body);
        find_choices(code, body);
        find_marked_copies(code, body);
    }
    code->sites[0] = (SiteCode){0};
    return code;
}

ModuleCode *module_code(const PtxModule *module) {
    lock(&modules_lock);
    ModuleCode *code = map_get(&modules, (uintptr_t)module);
    if (!code) need_memory(map_put(&modules, (uintptr_t)module, code = read_module(module)));
    unlock(&modules_lock);
    return code;
}

void check_module_unload(const PtxModule *module) {
    lock(&modules_lock);
    free(map_remove(&modules, (uintptr_t)module));
    unlock(&modules_lock);
}

const PtxModule *code_module(const ModuleCode *code) { return code->module; }

/* PTX that names no source is its own. Code that the compiler made up has line 0. */
SourceLine code_line(const ModuleCode *code, uint32_t site) {
    const PtxSite *at = &code->module->sites[site];
    while (at->file && !at->line && at > code->module->sites && at[-1].file) at--;
    return at->file ? (SourceLine){at->file, at->line} : (SourceLine){"<PTX>", at->ptx_line};
}

const PtxInstruction *code_instruction(const ModuleCode *code, uint32_t site) {
    const SiteCode *at = &code->sites[site];
    return at->body ? &at->body->instructions[at->index] : NULL;
}

ValueFlow code_flow(const ModuleCode *code, uint32_t site) { return code->sites[site].flow; }
