/* The memory that the checker watches: allocations, variables, and a block's own memory. */
#pragma once

#include "check/flags.h"
#include "check/hooks.h"

typedef enum {
    AREA_DEVICE, /* these four are in the order of CheckMemory */
    AREA_MANAGED,
    AREA_PINNED,
    AREA_REGISTERED,
    AREA_HEAP, /* from a kernel's malloc */
    AREA_SHARED,
    AREA_ORDINARY, /* the host's other memory, which host functions may use */
} AreaKind;

typedef struct ShadowPage ShadowPage;

/* One that has been listed lasts as long as the process, so that a stale pointer is known for one.
 */
typedef struct {
    uint64_t address, size; /* the host's address, for registered memory; an offset, for shared */
    char *bytes;
    AreaKind kind;
    bool starts_defined, must_be_freed, is_constant;
    const char *variable; /* NULL when a call allocated it */
    SiteId allocated_at, freed_at;
    atomic_bool is_freed;

    ShadowPage *pages;
    Flags flags;
    /* By whether the audience is all devices: what came before the kernels that wrote flags here.
     * The start of a kernel is a fence. Guarded by flags.lock. */
    Facts *launch_facts[2];
    atomic_uint launch_facts_version;
} Area;

static inline bool area_holds(const Area *area, uint64_t address, uint64_t size) {
    return address - area->address < area->size && size <= area->size - (address - area->address);
}

static inline bool area_is_host_visible(const Area *area) {
    return area->kind >= AREA_MANAGED && area->kind <= AREA_REGISTERED;
}

/* Lists a copy of `model`, of which the members down to allocated_at count. */
Area *area_add(const Area *model);
/* Registered memory goes on being the program's, so when it ends only the second of these finds it.
 */
void area_unlist(Area *area);
Area *area_once_registered(uint64_t address);

/* The area that holds an address, freed or not; NULL for none. */
Area *area_find(uint64_t address);
/* Likewise, but else the nearest, if any is near. */
Area *area_nearest(uint64_t address);
/* The first area that a range overlaps. */
Area *area_first_in(uint64_t address, uint64_t size);
void areas_visit(void (*visit)(Area *area));

/* Adds to launch_facts, and learns them. Any device counts as the same, short of SCOPE_SYSTEM. */
void area_note_launch(Area *area, CheckScope scope, Facts *before);
void area_learn_launches(Area *area, CheckScope scope, Facts **into);

/* Two ranges that together hold every area: the window's, and the host's own memory. */
typedef struct {
    _Atomic uint64_t start, end;
} AreaEnvelope;

extern AreaEnvelope area_envelopes[2];

/* Quickly false for most of the host's memory. */
static inline bool areas_may_overlap(uint64_t address, uint64_t size) {
    bool overlaps = false;
    for (int i = 0; i < 2; i++)
        overlaps |=
            address < atomic_load_explicit(&area_envelopes[i].end, memory_order_relaxed) &&
            address + size > atomic_load_explicit(&area_envelopes[i].start, memory_order_relaxed);
    return overlaps;
}
