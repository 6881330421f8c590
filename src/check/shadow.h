/* Shadow memory: the accesses that later ones may race with.
 *
 * A page keeps layers. A layer holds one class of access by one chain of spans, each of which came
 * after the one before, so whoever knows its last span can pass it over whole. A layer's cells are
 * as coarse as its accesses allow: one for a page that was copied, one for each float of an array.
 * For each place it keeps the newest access, and the one that is farthest from that in the
 * hierarchy of warps and blocks, since a write that follows both follows all that barriers order.
 */
#pragma once

#include "check/access.h"
#include "check/areas.h"

enum { PAGE_SHIFT = 14, PAGE_BYTES = 1 << PAGE_SHIFT };

typedef struct Accessor Accessor;

/* Two accesses to a byte, of which the cheap tests could not tell that they are ordered. */
typedef struct {
    Area *area;
    uint64_t offset;
    Cell mine, other;
} Suspicion;

/* Who makes an access. Times are given as cells, with no thread or site. */
struct Accessor {
    const Span *span;
    const Span *owner;  /* of its layers: the span, or NULL in shared memory */
    const Facts *facts; /* that all its threads know */
    Cell floor;         /* in its layers, what is earlier is ordered before it */
    /* The times of its block, which start here. The others count from this start. */
    Cell own_start, own_length;
    Cell block_settled, warp_settled; /* its block's, and its warp's, last barrier */
    bool lanes_know_alike; /* so that two reads of one place stand for a whole stripe's */
    /* Decides exactly, and reports a race. */
    void (*judge)(Accessor *accessor, const Suspicion *suspicion);
};

struct ShadowPage {
    Lock lock;
    bool was_searched; /* for writes that no hook saw */
    uint16_t layer_count;
    uint32_t defined_count;
    uint64_t *defined; /* a bit for each byte, while only some are */
    struct Layer *layers;
    /* For prefetching without the lock: the newest cells of the last layer written, plus its shift.
     */
    _Atomic uintptr_t likely_cells;
};

static inline size_t page_count(const Area *area) {
    return (area->size + PAGE_BYTES - 1) >> PAGE_SHIFT;
}

static inline uint32_t page_size(const Area *area, uint64_t offset) {
    uint64_t rest = area->size - (offset & -(uint64_t)PAGE_BYTES);
    return rest < PAGE_BYTES ? (uint32_t)rest : PAGE_BYTES;
}

void shadow_create(Area *area);
/* For an area that was never listed. */
void shadow_destroy(Area *area);

/* Checks an access against earlier ones, and records it. Returns the set of lanes that read
 * undefined bytes. A plain store is also carried out, so that a store of the same value on another
 * worker finds it there. */
uint32_t shadow_access(Area *area, Accessor *accessor, const Access *access);
/* Likewise for one thread and a range of any length. `values` may be NULL. */
void shadow_access_range(Area *area, Accessor *accessor, Cell cell, SiteAccess kind,
                         uint64_t offset, uint64_t size, const char *values);
/* Drops the records of a range, and of the cells that it partly covers. */
void shadow_forget(Area *area, uint64_t offset, uint64_t size);
/* Marks the area as freed and drops its shadow, after checking it as for a write of all of it.
 * With no accessor, nothing is checked. */
void shadow_free(Area *area, Accessor *accessor, Cell cell);

/* An accessor with a single thread and a single time. */
Accessor span_accessor(const Span *span, const Facts *facts,
                       void (*judge)(Accessor *, const Suspicion *));
