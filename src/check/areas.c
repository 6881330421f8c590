#include "check/areas.h"

#include "base/vec.h"
#include "check/shadow.h"

#include <string.h>

/* Further from an area than this and than its own size, an address is not called near it. */
enum { NEAR_BYTES = 1 << 20 };

AreaEnvelope area_envelopes[2];

static Lock areas_lock;
/* In rising order, guarded by the lock. New addresses mostly rise too, so adding one is quick. */
static VEC(Area *) areas;
static VEC(Area *) unlisted; /* oldest first */

/* The place of the first area that ends after the address. */
static size_t place_of(uint64_t address) {
    size_t low = 0, high = areas.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (areas.items[middle]->address + areas.items[middle]->size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remove_at(size_t place) {
    areas.count--;
    memmove((void *)&areas.items[place], (void *)&areas.items[place + 1],
            (areas.count - place) * sizeof(Area *));
}

Area *area_add(const Area *model) {
    Area *area = NEW(Area);
    memcpy(area, model, offsetof(Area, freed_at));
    shadow_create(area);
    uint64_t end = area->address + area->size;

    lock(&areas_lock);
    size_t place = place_of(area->address);
    /* Addresses come round again for graphs, for mappings, and when the window has run out. */
    while (place < areas.count && areas.items[place]->address < end) remove_at(place);
    need_memory(VEC_PUSH(&areas, area));
    memmove((void *)&areas.items[place + 1], (void *)&areas.items[place],
            (areas.count - 1 - place) * sizeof(Area *));
    areas.items[place] = area;
    AreaEnvelope *envelope = &area_envelopes[area->kind == AREA_REGISTERED];
    /* Overruns count too. Beside registered memory lies the program's own. */
    uint64_t margin = area->kind == AREA_REGISTERED ? 0 : NEAR_BYTES;
    if (!envelope->end || area->address - margin < envelope->start)
        envelope->start = area->address - margin;
    if (end + margin > envelope->end) envelope->end = end + margin;
    unlock(&areas_lock);
    return area;
}

void area_unlist(Area *area) {
    lock(&areas_lock);
    size_t place = place_of(area->address);
    if (place < areas.count && areas.items[place] == area) remove_at(place);
    need_memory(VEC_PUSH(&unlisted, area));
    unlock(&areas_lock);
}

Area *area_once_registered(uint64_t address) {
    Area *found = NULL;
    lock(&areas_lock);
    VEC_EACH (area, &unlisted)
        if (area_holds(*area, address, 1)) found = *area;
    unlock(&areas_lock);
    return found;
}

Area *area_first_in(uint64_t address, uint64_t size) {
    lock(&areas_lock);
    size_t place = place_of(address);
    Area *area = place < areas.count ? areas.items[place] : NULL;
    unlock(&areas_lock);
    return area && (area->address <= address || area->address - address < size) ? area : NULL;
}

Area *area_find(uint64_t address) { return area_first_in(address, 1); }

Area *area_nearest(uint64_t address) {
    Area *nearest = NULL;
    uint64_t least = UINT64_MAX;
    lock(&areas_lock);
    size_t place = place_of(address);
    for (size_t i = place ? place - 1 : 0; i <= place && i < areas.count; i++) {
        Area *area = areas.items[i];
        uint64_t distance = i < place                 ? address - area->address - area->size
                            : area->address > address ? area->address - address
                                                      : 0;
        if (distance >= least || (distance > NEAR_BYTES && distance > area->size)) continue;
        least = distance;
        nearest = area;
    }
    unlock(&areas_lock);
    return nearest;
}

void areas_visit(void (*visit)(Area *area)) {
    uint64_t address = 0;
    for (Area *area; (area = area_first_in(address, UINT64_MAX - address));) {
        visit(area);
        address = area->address + area->size;
    }
}

void area_note_launch(Area *area, CheckScope scope, Facts *before) {
    lock(&area->flags.lock);
    facts_join(&area->launch_facts[0], before);
    if (scope == SCOPE_SYSTEM) facts_join(&area->launch_facts[1], before);
    area->launch_facts_version++;
    unlock(&area->flags.lock);
}

void area_learn_launches(Area *area, CheckScope scope, Facts **into) {
    if (!area->launch_facts_version) return;
    lock(&area->flags.lock);
    facts_join(into, area->launch_facts[scope == SCOPE_SYSTEM]);
    unlock(&area->flags.lock);
}
