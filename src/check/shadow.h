/* Shadow memory: the accesses that later ones may race with.
 *
 * A page keeps layers. A layer holds one class of access by one chain of spans, each of which came
 * after the one before, so whoever knows its last span can pass it over whole. A layer's cells are
 * as coarse as its accesses allow: one for a page that was copied, one for each float of an array.
 * For each place it keeps the newest access, and the one that is farthest from that in the
 * hierarchy of warps and blocks, since a write that follows both follows all that barriers order.
 */
#pragma once

#include "check/areas.h"

enum { PAGE_SHIFT = 14, PAGE_BYTES = 1 << PAGE_SHIFT };

/*  63       26 25    16 15   0
 * |   time    | thread | site |   0 is no access. */
typedef uint64_t Cell;

enum { CELL_TIME_SHIFT = 64 - TIME_BITS };

static inline Cell cell_of(uint64_t time, unsigned thread, SiteId site) {
    return time << CELL_TIME_SHIFT | (Cell)thread << SITE_BITS | site;
}

static inline uint64_t cell_time(Cell cell) { return cell >> CELL_TIME_SHIFT; }
static inline unsigned cell_thread(Cell cell) { return cell % (1 << CELL_TIME_SHIFT) >> SITE_BITS; }
static inline SiteId cell_site(Cell cell) { return (SiteId)cell; }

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

/* Neighbouring lanes whose offsets in an area rise by a stride. Each has an item. */
typedef struct {
    Cell cell; /* of the first */
    uint64_t offset;
    int32_t stride;
    uint32_t count;
} Stripe;

typedef struct {
    Cell cell;
    uint64_t offset;
} Item;

#define NEXT_LANE ((Cell)1 << SITE_BITS)

static inline unsigned cell_lane(Cell cell) { return cell_thread(cell) % WARP_LANES; }

static inline uint64_t last_offset(const Stripe *stripe) {
    return stripe->offset + (uint64_t)(stripe->stride * (int64_t)(stripe->count - 1));
}

/* These two take anything that has `stripes` and their `count`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `stripe` and `item` are declared. */
#define FOR_STRIPES(stripe, holder)                                                                \
    for (const Stripe *stripe = (holder)->stripes, *stripe##_end = stripe + (holder)->count;       \
         stripe < stripe##_end; stripe++)
#define FOR_ITEMS(item, holder)                                                                    \
    FOR_STRIPES (item##_stripe, holder)                                                            \
        FOR_ITEMS_OF (item, item##_stripe, 1)
/* Every `step`th one. */
#define FOR_ITEMS_OF(item, stripe, step)                                                           \
    for (Item item = {(stripe)->cell, (stripe)->offset},                                           \
              item##_end = {.cell = item.cell + (stripe)->count * NEXT_LANE};                      \
         item.cell < item##_end.cell;                                                              \
         item.cell += (step) * NEXT_LANE, item.offset += (uint64_t)(int64_t)(stripe)->stride)
/* NOLINTEND(bugprone-macro-parentheses) */

/* An access of the same size by each of some threads of a warp. No item crosses a page. */
typedef struct {
    SiteAccess kind;
    uint64_t size;
    const Stripe *stripes; /* by rising lane */
    size_t count;
    /* What a plain store writes: for each lane, `value_stride` apart. Else NULL. */
    const char *values;
    size_t value_stride;
} Access;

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
