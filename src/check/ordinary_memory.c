#include "check/ordinary_memory.h"

#include "check/shadow.h"

/* The address space is cut into areas of this size, which are made when they are first touched. */
enum { AREA_BYTES = 16 << 20 };

atomic_uint host_functions_unawaited;
atomic_bool ordinary_memory_was_watched;

static Lock ordinary_lock; /* guards these two */
static VEC(CheckCommand *) unawaited;
static Map areas;

static Area *area_at(uint64_t address, bool may_add) {
    uint64_t start = address & -(uint64_t)AREA_BYTES;
    lock(&ordinary_lock);
    Area *area = map_get(&areas, start + 1);
    if (!area && may_add) {
        area = NEW(Area);
        *area = (Area){.address = start,
                       .size = AREA_BYTES,
                       .bytes = (char *)start,
                       .kind = AREA_ORDINARY,
                       .starts_defined = true};
        shadow_create(area);
        need_memory(map_put(&areas, start + 1, area));
    }
    unlock(&ordinary_lock);
    return area;
}

Area *ordinary_area(uint64_t address, size_t size) {
    Area *area = area_at(address, true);
    return area_holds(area, address, size) ? area : NULL;
}

void ordinary_memory_forget(uint64_t address, size_t size) {
    for (uint64_t end = address + size, piece; address < end; address += piece) {
        piece = AREA_BYTES - address % AREA_BYTES;
        if (piece > end - address) piece = end - address;
        Area *area = area_at(address, false);
        if (area) shadow_forget(area, address - area->address, piece);
    }
}

void check_host_function_queue(CheckCommand *command) {
    ordinary_memory_was_watched = true;
    lock(&ordinary_lock);
    command->references++;
    need_memory(VEC_PUSH(&unawaited, command));
    host_functions_unawaited++;
    unlock(&ordinary_lock);
}

void ordinary_memory_update(const Facts *known) {
    if (!host_functions_unawaited) return;
    lock(&ordinary_lock);
    size_t kept = 0;
    VEC_EACH (entry, &unawaited) {
        CheckCommand *command = *entry;
        lock(&command->lock);
        bool is_awaited = command->span && knows_span(known, command->span);
        unlock(&command->lock);
        if (is_awaited)
            check_command_drop(command);
        else
            unawaited.items[kept++] = command;
    }
    host_functions_unawaited = (unsigned)(unawaited.count = kept);
    unlock(&ordinary_lock);
}
