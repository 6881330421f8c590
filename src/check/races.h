/* The findings about memory: each explains itself, and adds to the report. */
#pragma once

#include "check/shadow.h"

/* One access, and who made it. */
typedef struct {
    Moment at;
    SiteId site;
} Party;

static inline Party party_in(Cell cell) {
    return (Party){moment_at(cell_time(cell), cell_thread(cell)), cell_site(cell)};
}

typedef struct {
    const Area *area;
    uint64_t offset;
    Party earlier, later; /* as they happened to run */
    bool lacks_acquire;   /* a fence before the later one would have ordered them */
} Race;

/* With an area that is being freed, the later party is the free. */
void report_race(const Race *race);
/* An Accessor's judge, for one whose facts are all that it knows. */
void judge_by_facts(Accessor *accessor, const Suspicion *suspicion);

/* `ran_first`: the access was made before the free, but is not ordered before it. */
void report_freed(const Area *area, int64_t offset, Party party, bool ran_first);
void report_bounds(const Area *area, int64_t offset, Party party);
/* Of a local array, or a struct's. `size` is 0 when it is not known. */
void report_array_bounds(int64_t offset, uint64_t size, Party party);
void report_surface_bounds(Party party);
/* For an address that is near no area. */
void report_wild(uint64_t address, bool is_shared, Party party);
/* In these two, the area is NULL for local memory, or when it is unknown. */
void report_misaligned(const Area *area, uint64_t offset, uint64_t alignment, Party party);
void report_undefined(const Area *area, uint64_t offset, Party party);
void report_device_pointer(const Area *area, uint64_t offset, Party party);
void report_no_peer_access(const Area *area, uint64_t offset, unsigned device, Party party);
void report_leak(const Area *area);
