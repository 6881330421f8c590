/* The calls by which a checked kernel shows its accesses to the checker. */
#include "jit/lift/ir.h"

static void call_hook(Lifter *l, Service service, uint32_t form, Value *rows, unsigned count) {
    rows[CHECK_ROW_HEAD] = LLVMConstInt(l->i64, check_place(l->instruction->site, form), false);
    build_service(l->builder, service, SERVICE_EFFECT_MEMORY, rows, count, NULL, 0);
}

static uint32_t form_of(Location at, CheckAction action, unsigned bytes) {
    CheckForm form = {.bits = 0};
    form.action = action;
    form.space = at.space;
    form.order = at.order;
    form.scope = at.scope;
    form.bytes = bytes;
    form.is_async = at.is_async;
    return form.bits;
}

void check_access(Lifter *l, Location at, CheckAction action, unsigned bytes, Value stored) {
    if (!l->checked || at.space == PTX_PARAM) return;
    Value rows[CHECK_ROW_COUNT] = {[CHECK_ROW_ADDRESS] = at.address};
    unsigned count = CHECK_ROW_VALUE;
    if (stored) rows[count++] = ZEXT(as_integer(l, stored), 64);
    if (stored && bytes > 8) rows[count++] = extract_part(l, stored, 1, 64);
    call_hook(l, SERVICE_CHECK_ACCESS, form_of(at, action, bytes), rows, count);
}

void check_done(Lifter *l, Location at, CheckAction action, unsigned bytes) {
    if (!l->checked) return;
    Value rows[] = {[CHECK_ROW_ADDRESS] = at.address};
    call_hook(l, SERVICE_CHECK_DONE, form_of(at, action, bytes), rows, COUNT_OF(rows));
}

void check_fence(Lifter *l, CheckOrder order, CheckScope scope) {
    Location nowhere = {.order = order, .scope = scope};
    if (l->checked)
        call_hook(l, SERVICE_CHECK_FENCE, form_of(nowhere, CHECK_READ, 0), (Value[1]){0}, 1);
}

void check_async(Lifter *l, Service service, unsigned open_groups) {
    if (l->checked) call_hook(l, service, open_groups, (Value[1]){0}, 1);
}
