/* An access to memory, as the checker describes it: who makes it, when, and to which bytes. */
#pragma once

#include "check/order.h"
#include "jit/abi.h"

#include <stddef.h>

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

static inline const char *value_of(const Access *access, Cell cell) {
    return access->values + cell_lane(cell) * access->value_stride;
}
