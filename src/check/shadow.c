#include "check/shadow.h"

#include "check/definedness.h"
#include "check/stores.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each unordered user of a page needs a layer. Beyond the most, which is lower in a large area,
 * some go unrecorded, though each is checked. */
enum { MOST_LAYERS = 1024, MOST_LARGE_LAYERS = 40 };

enum { MIXED_DEVICES = -2, SYSTEM_PAGE = 4096, VECTOR_CELLS = 4, WIDEST_ITEM = 16 };

/* An access of this many stripes in an area of this size is likely to miss the caches. */
enum { SCATTERED_STRIPES = 8, LARGE_AREA = 1 << 20, SHIFT_MASK = 15 };

typedef Cell Cells __attribute__((vector_size(VECTOR_CELLS * sizeof(Cell)), aligned(sizeof(Cell))));

#define LANE_STEPS ((Cells){0, NEXT_LANE, 2 * NEXT_LANE, 3 * NEXT_LANE})

/* Covers at least VECTOR_CELLS cells. The last vector may overlap the one before. */
#define FOR_VECTORS(at, count)                                                                     \
    for (size_t at = 0, at##_next = 0;                                                             \
         at##_next < (count) &&                                                                    \
         ((at) = at##_next + VECTOR_CELLS > (count) ? (count) - VECTOR_CELLS : at##_next, true);   \
         at##_next += VECTOR_CELLS)

#define THREAD_BITS ((Cell)0x3ff << SITE_BITS)
#define WARP_BITS ((Cell)0x3e0 << SITE_BITS)

typedef struct Layer {
    const Span *owner; /* the last of its chain */
    Cell latest;
    Cell *newest, *farthest; /* the second is NULL until it is needed */
    uint16_t low, high;      /* the bytes that its owner has touched since its floor */
    bool writes, is_strong;
    uint8_t shift; /* the logarithm of the bytes in a cell */
    uint8_t narrowest_scope;
    int8_t device;
} Layer;

/* The stripes of an access that fall in one page. */
typedef struct {
    Area *area;
    Accessor *accessor;
    const Access *access;
    const Stripe *stripes;
    size_t count;
    ShadowPage *page;
    uint64_t page_start;
    uint32_t low, high; /* the bytes of the page that they lie within */
    unsigned shift;     /* of the largest cells that the items cover exactly */
    bool may_overlap;
} Run;

void shadow_create(Area *area) { area->pages = NEW_ARRAY(ShadowPage, page_count(area) + 1); }

Accessor span_accessor(const Span *span, const Facts *facts,
                       void (*judge)(Accessor *, const Suspicion *)) {
    Cell now = cell_of(span->start, 0, 0);
    return (Accessor){.span = span,
                      .owner = span,
                      .facts = facts,
                      .floor = now,
                      .own_start = now,
                      .own_length = cell_of(1, 0, 0),
                      .judge = judge};
}

/* 0 when the other access is plainly ordered before mine. Else 1 within a warp, 2 within a block,
 * and 3 beyond. It has no branches, so that loops over it become vector code. */
INLINE Cell distance(const Accessor *accessor, Cell floor, Cell mine, Cell other) {
    Cell since = other - accessor->own_start, differing = other ^ mine;
    Cell far = differing & WARP_BITS ? 2 : since >= accessor->warp_settled;
    far = ((since >= accessor->block_settled) & ((differing & THREAD_BITS) != 0)) ? far : 0;
    far = since < accessor->own_length ? far : 3;
    return other >= floor ? far : 0;
}

/* The same for single cells, which are mostly old or the thread's own. */
INLINE Cell lone_distance(const Accessor *accessor, Cell floor, Cell mine, Cell other) {
    return other < floor || (other ^ mine) < NEXT_LANE ? 0 : distance(accessor, floor, mine, other);
}

enum { DISTANCES_VARY = 4 };

/* The distance of all of a row of cells, when one access left them all or they are all the same.
 * That is far cheaper to see than each distance is to find. */
INLINE Cell common_distance(const Accessor *accessor, Cell floor, const Stripe *row,
                            const Cell *others) {
    size_t count = row->count;
    Cell first = others[0], last = others[count - 1], span = (count - 1) * NEXT_LANE;
    if (last != first && last != first + span) return DISTANCES_VARY;
    Cell step = last == first ? 0 : NEXT_LANE;
    Cells expected = (LANE_STEPS & (step ? ~(Cell)0 : 0)) + first, unlike = {0};
    FOR_VECTORS (at, count) unlike |= *(const Cells *)(others + at) ^ (expected + at * step);
    if (unlike[0] | unlike[1] | unlike[2] | unlike[3]) return DISTANCES_VARY;
    Cell far = lone_distance(accessor, floor, row->cell, first);
    return far == lone_distance(accessor, floor, row->cell + span, last) ? far : DISTANCES_VARY;
}

static size_t cell_count(uint32_t page_size, unsigned shift) {
    return ((page_size - 1) >> shift) + 1;
}

INLINE size_t cell_index(const Layer *layer, uint64_t offset) {
    return (offset % PAGE_BYTES) >> layer->shift;
}

/* Whether its items have a cell each, one after another, and are enough for vector code. */
INLINE bool is_row(const Run *run, const Layer *layer, const Stripe *stripe) {
    return stripe->count >= VECTOR_CELLS && stripe->stride == 1 << layer->shift &&
           run->access->size == 1U << layer->shift;
}

/* When lanes that know the same read one place, the first and the last stand for all. */
INLINE unsigned lane_step(const Run *run, const Stripe *stripe) {
    return !stripe->stride && stripe->count > 2 && run->access->kind.action == CHECK_READ &&
                   run->accessor->lanes_know_alike
               ? stripe->count - 1
               : 1;
}

INLINE bool is_untouched(const Run *run, const Layer *own) {
    return own->latest < run->accessor->floor || run->low >= own->high || run->high <= own->low;
}

/* ---- Checking ---- */

static bool stores_same_value(const Run *run, const Layer *layer, Item item, uint64_t offset,
                              Cell other) {
    if (!run->access->values || site_access(cell_site(other)).action != CHECK_WRITE) return false;
    /* The host's hooks are not given values, so this could be told in one order only. */
    if (run->area->kind != AREA_SHARED && span_is_host_code(moment_at(cell_time(other), 0).span))
        return false;
    uint64_t item_end = item.offset + run->access->size;
    uint64_t cell_end = ((offset >> layer->shift) + 1) << layer->shift;
    const char *value = value_of(run->access, item.cell) + (offset - item.offset);
    return !memcmp(run->area->bytes + offset, value,
                   (item_end < cell_end ? item_end : cell_end) - offset);
}

static void check_exactly(const Run *run, const Layer *layer, const Cell *plane, Cell floor,
                          Item item) {
    Cell judged = 0;
    size_t last = cell_index(layer, item.offset + run->access->size - 1);
    for (size_t i = cell_index(layer, item.offset); i <= last; i++) {
        if (plane[i] == judged || !lone_distance(run->accessor, floor, item.cell, plane[i]))
            continue;
        uint64_t offset = run->page_start + (i << layer->shift);
        if (offset < item.offset) offset = item.offset;
        if (layer->writes && stores_same_value(run, layer, item, offset, plane[i])) continue;
        judged = plane[i];
        run->accessor->judge(run->accessor, &(Suspicion){run->area, offset, item.cell, judged});
    }
}

INLINE void check_plane(const Run *run, const Layer *layer, const Cell *plane, Cell floor) {
    const Accessor *accessor = run->accessor;
    bool has_one_cell_each = run->access->size <= 1U << run->shift && run->shift <= layer->shift;
    FOR_STRIPES (stripe, run) {
        if (is_row(run, layer, stripe) && has_one_cell_each &&
            !common_distance(accessor, floor, stripe, plane + cell_index(layer, stripe->offset)))
            continue;
        unsigned step = lane_step(run, stripe);
        FOR_ITEMS_OF (item, stripe, step)
            if (!has_one_cell_each ||
                lone_distance(accessor, floor, item.cell, plane[cell_index(layer, item.offset)]))
                check_exactly(run, layer, plane, floor, item);
    }
}

INLINE bool may_conflict(const Run *run, const Layer *layer) {
    SiteAccess kind = run->access->kind;
    if (!layer->writes && kind.action == CHECK_READ) return false;
    if (!layer->is_strong || !kind.is_strong) return true;
    CheckScope needed = run->area->kind == AREA_SHARED                 ? SCOPE_BLOCK
                        : layer->device == run->accessor->span->device ? SCOPE_DEVICE
                                                                       : SCOPE_SYSTEM;
    return kind.scope < needed || layer->narrowest_scope < needed;
}

INLINE void check_layer(const Run *run, const Layer *layer) {
    const Accessor *accessor = run->accessor;
    bool is_own = layer->owner == accessor->owner;
    if (is_own ? is_untouched(run, layer) : knows_span(accessor->facts, layer->owner)) return;
    Cell floor = is_own ? accessor->floor : 1;
    check_plane(run, layer, layer->newest, floor);
    if (layer->farthest) check_plane(run, layer, layer->farthest, floor);
}

/* ---- Recording ---- */

/* Registered memory may start anywhere, so that an aligned item reaches past the end of a page. */
static size_t cells_in_page(const Run *run, unsigned shift) {
    uint32_t overhang = run->area->kind == AREA_REGISTERED ? WIDEST_ITEM - 1 : 0;
    return cell_count(page_size(run->area, run->page_start) + overhang, shift);
}

static Layer *adopt_layer(const Run *run) {
    ShadowPage *page = run->page;
    const Span *span = run->accessor->span;
    SiteAccess kind = run->access->kind;
    bool writes = kind.action != CHECK_READ;
    for (Layer *layer = page->layers; layer < page->layers + page->layer_count; layer++) {
        /* The owner's earlier accesses in the page must not seem to come before its start. */
        if (layer->writes != writes || layer->is_strong != kind.is_strong ||
            !knows_span(span->before, layer->owner))
            continue;
        layer->owner = run->accessor->owner;
        if (layer->device != span->device) layer->device = MIXED_DEVICES;
        return layer;
    }
    if (page->layer_count == (run->area->size < LARGE_AREA ? MOST_LAYERS : MOST_LARGE_LAYERS))
        return NULL;
    page->layers = allocated(reallocarray(page->layers, page->layer_count + 1U, sizeof(Layer)));
    Layer *layer = &page->layers[page->layer_count++];
    *layer = (Layer){.owner = run->accessor->owner,
                     .newest = NEW_ARRAY(Cell, cells_in_page(run, run->shift)),
                     .writes = writes,
                     .is_strong = kind.is_strong,
                     .shift = (uint8_t)run->shift,
                     .narrowest_scope = SCOPE_SYSTEM,
                     .device = (int8_t)span->device};
    return layer;
}

static Cell *refine_plane(Cell *coarse, size_t count, unsigned finer_by) {
    if (!coarse) return NULL;
    Cell *fine = allocated(malloc(count * sizeof *fine));
    for (size_t i = 0; i < count; i++) fine[i] = coarse[i >> finer_by];
    free(coarse);
    return fine;
}

static void refine(const Run *run, Layer *layer) {
    size_t count = cells_in_page(run, run->shift);
    layer->newest = refine_plane(layer->newest, count, layer->shift - run->shift);
    layer->farthest = refine_plane(layer->farthest, count, layer->shift - run->shift);
    layer->shift = (uint8_t)run->shift;
}

static void add_farthest(const Run *run, Layer *layer) {
    layer->farthest = NEW_ARRAY(Cell, cells_in_page(run, layer->shift));
}

/* Which of two earlier accesses to keep beside mine. */
INLINE Cell farther(const Accessor *accessor, Cell mine, Cell newest, Cell farthest) {
    Cell far = distance(accessor, accessor->floor, mine, newest);
    return ((far != 0) & (far >= distance(accessor, accessor->floor, mine, farthest))) ? newest
                                                                                       : farthest;
}

INLINE void record_one_by_one(const Run *run, Layer *layer, const Stripe *stripe) {
    const Accessor *accessor = run->accessor;
    unsigned step = lane_step(run, stripe), shift = layer->shift;
    size_t cells = ((run->access->size - 1) >> shift) + 1;
    Cell floor = accessor->floor, *plane = layer->newest;
    FOR_ITEMS_OF (item, stripe, step) {
        size_t i = item.offset % PAGE_BYTES >> shift, end = i + cells;
        do {
            Cell newest = plane[i];
            plane[i] = item.cell;
            if (!lone_distance(accessor, floor, item.cell, newest)) continue;
            if (!layer->farthest) add_farthest(run, layer);
            layer->farthest[i] = farther(accessor, item.cell, newest, layer->farthest[i]);
        } while (++i < end);
    }
}

/* Before a row's cells overwrite the newest. */
INLINE void keep_farthest(const Run *run, Layer *layer, const Stripe *row) {
    const Accessor accessor = *run->accessor;
    size_t first = cell_index(layer, row->offset), count = row->count;
    const Cell *restrict newest = layer->newest + first;
    Cell far = common_distance(&accessor, accessor.floor, row, newest), mine = row->cell;
    if (far == DISTANCES_VARY && !layer->farthest) {
        Cell displaced = 0;
        for (size_t i = 0; i < count; i++)
            displaced |= distance(&accessor, accessor.floor, mine + i * NEXT_LANE, newest[i]);
        if (!displaced) return;
    }
    if (!far) return;
    if (!layer->farthest) add_farthest(run, layer);
    Cell *restrict farthest = layer->farthest + first;
    Cell rival = far < 3 ? common_distance(&accessor, accessor.floor, row, farthest) : 0;
    if (far == DISTANCES_VARY || rival == DISTANCES_VARY)
        for (size_t i = 0; i < count; i++)
            farthest[i] = farther(&accessor, mine + i * NEXT_LANE, newest[i], farthest[i]);
    else if (far >= rival)
        FOR_VECTORS (at, count) *(Cells *)(farthest + at) = *(const Cells *)(newest + at);
}

INLINE void record(const Run *run, Layer *layer) {
    if (run->shift < layer->shift) refine(run, layer);
    bool displaces = run->may_overlap || !is_untouched(run, layer);
    FOR_STRIPES (stripe, run) {
        if (!is_row(run, layer, stripe)) {
            record_one_by_one(run, layer, stripe);
            continue;
        }
        if (displaces) keep_farthest(run, layer, stripe);
        Cell *newest = layer->newest + cell_index(layer, stripe->offset);
        Cells mine = LANE_STEPS + stripe->cell;
        size_t count = stripe->count;
        FOR_VECTORS (at, count) *(Cells *)(newest + at) = mine + at * NEXT_LANE;
    }
    bool is_first = layer->latest < run->accessor->floor;
    if (is_first || run->low < layer->low) layer->low = (uint16_t)run->low;
    if (is_first || run->high > layer->high) layer->high = (uint16_t)run->high;
    if (run->stripes->cell > layer->latest) layer->latest = run->stripes->cell;
    if (run->access->kind.scope < layer->narrowest_scope)
        layer->narrowest_scope = run->access->kind.scope;
    atomic_store_explicit(&run->page->likely_cells, (uintptr_t)layer->newest + layer->shift,
                          memory_order_relaxed);
}

/* ---- Accesses ---- */

INLINE uint32_t access_page(const Run *run) {
    if (atomic_load_explicit(&run->area->is_freed, memory_order_relaxed)) {
        run->accessor->judge(run->accessor,
                             &(Suspicion){run->area, run->stripes->offset, run->stripes->cell, 0});
        return 0;
    }
    ShadowPage *page = run->page;
    SiteAccess kind = run->access->kind;
    bool writes = kind.action != CHECK_READ;
    Layer *own = NULL;
    for (Layer *layer = page->layers; layer < page->layers + page->layer_count; layer++) {
        if (may_conflict(run, layer)) check_layer(run, layer);
        if (layer->owner == run->accessor->owner && layer->writes == writes &&
            layer->is_strong == kind.is_strong)
            own = layer;
    }
    if (own || (own = adopt_layer(run))) record(run, own);

    const Access *whole = run->access;
    Access part = {kind, whole->size, run->stripes, run->count, whole->values, whole->value_stride};
    if (part.values && !kind.is_strong) {
        if (run->may_overlap) check_among_lanes(run->area, run->accessor, &part);
        /* A block runs on one worker, so in its memory only later lanes could miss the value. */
        if (run->area->kind != AREA_SHARED ||
            part.stripes + part.count < whole->stripes + whole->count)
            carry_out_store(run->area, &part);
    }
    return page_is_defined(run->area, run->page_start) ? 0 : page_use_and_define(run->area, &part);
}

INLINE bool is_in_page(const Stripe *stripe, uint64_t offset) {
    return ((stripe->offset ^ offset) | (last_offset(stripe) ^ offset)) < PAGE_BYTES;
}

/* Takes as many of the stripes as lie in the first one's page. */
INLINE void describe_run(Run *run, const Stripe *stripes, size_t most_stripes) {
    uint64_t start = stripes->offset, size = run->access->size, edges = PAGE_BYTES;
    uint32_t low = PAGE_BYTES, high = 0;
    bool may_overlap = false;
    size_t count = 0;
    do {
        const Stripe *stripe = &stripes[count];
        uint32_t first = stripe->offset % PAGE_BYTES, last = last_offset(stripe) % PAGE_BYTES;
        uint32_t least = first < last ? first : last, most = first + last - least + (uint32_t)size;
        may_overlap |= (least < high && most > low) || (stripe->count > 1 && !stripe->stride);
        low = least < low ? least : low;
        high = most > high ? most : high;
        edges |= first | (stripe->count > 1 ? (uint64_t)stripe->stride : 0);
    } while (++count < most_stripes && is_in_page(&stripes[count], start));
    run->stripes = stripes;
    run->count = count;
    run->page = &run->area->pages[start >> PAGE_SHIFT];
    run->page_start = start & -(uint64_t)PAGE_BYTES;
    run->low = low;
    run->high = high;
    run->may_overlap = may_overlap;
    /* The last cell of an area may be cut short. */
    if (high - low > size || start + size != run->area->size) edges |= size;
    run->shift = (unsigned)__builtin_ctzll(edges);
}

/* Otherwise each lane's misses would wait for the lane's before, since locks are taken between. */
static void prefetch_shadow(const Area *area, const Access *access) {
    FOR_STRIPES (stripe, access) {
        ShadowPage *page = &area->pages[stripe->offset >> PAGE_SHIFT];
        uintptr_t likely = atomic_load_explicit(&page->likely_cells, memory_order_relaxed);
        __builtin_prefetch((Cell *)(likely & ~(uintptr_t)SHIFT_MASK) +
                           (stripe->offset % PAGE_BYTES >> (likely & SHIFT_MASK)));
        __builtin_prefetch(__atomic_load_n(&page->layers, __ATOMIC_RELAXED));
    }
}

/* Cuts the stripes where they cross pages. Returns their new count. */
static size_t cut_at_pages(const Stripe *from, size_t count, Stripe *to) {
    size_t made = 0;
    do {
        to[made++] = (Stripe){from->cell, from->offset, from->stride, 0};
        FOR_ITEMS_OF (item, from, 1) {
            if ((to[made - 1].offset ^ item.offset) >= PAGE_BYTES)
                to[made++] = (Stripe){item.cell, item.offset, from->stride, 0};
            to[made - 1].count++;
        }
        from++;
    } while (--count);
    return made;
}

MACHINE_VECTORISED static uint32_t check_and_record(Area *area, Accessor *accessor,
                                                    const Access *access) {
    uint32_t undefined = 0;
    Run run;
    run.area = area;
    run.accessor = accessor;
    run.access = access;
    Stripe cut[WARP_LANES];
    bool is_private = area->kind == AREA_SHARED;
    if (access->count >= SCATTERED_STRIPES && area->size >= LARGE_AREA)
        prefetch_shadow(area, access);
    const Stripe *next = access->stripes;
    for (size_t left = access->count; left; next += run.count, left -= run.count) {
        if (!is_in_page(next, next->offset)) {
            left = cut_at_pages(next, left, cut);
            next = cut;
        }
        describe_run(&run, next, left);
        if (!is_private) lock(&run.page->lock);
        undefined |= access_page(&run);
        if (!is_private) unlock(&run.page->lock);
    }
    return undefined;
}

uint32_t shadow_access(Area *area, Accessor *accessor, const Access *access) {
    return check_and_record(area, accessor, access);
}

void shadow_access_range(Area *area, Accessor *accessor, Cell cell, SiteAccess kind,
                         uint64_t offset, uint64_t size, const char *values) {
    Stripe stripe = {.cell = cell, .count = 1};
    Access access = {.kind = kind, .stripes = &stripe, .count = 1};
    for (uint64_t done = 0; done < size; done += access.size) {
        stripe.offset = offset + done;
        access.size = PAGE_BYTES - stripe.offset % PAGE_BYTES;
        if (access.size > size - done) access.size = size - done;
        access.values = values ? values + done : NULL;
        shadow_access(area, accessor, &access);
    }
}

/* ---- The end of an area ---- */

static void empty_page(ShadowPage *page) {
    for (Layer *layer = page->layers; layer < page->layers + page->layer_count; layer++) {
        free(layer->newest);
        free(layer->farthest);
    }
    free(page->layers);
    free(page->defined);
    page->layers = NULL;
    page->defined = NULL;
    page->layer_count = 0;
    page->defined_count = 0;
}

void shadow_forget(Area *area, uint64_t offset, uint64_t size) {
    for (uint64_t end = offset + size, piece; offset < end; offset += piece) {
        uint64_t start = offset % PAGE_BYTES;
        piece = end - offset < PAGE_BYTES - start ? end - offset : PAGE_BYTES - start;
        ShadowPage *page = &area->pages[offset >> PAGE_SHIFT];
        lock(&page->lock);
        for (Layer *layer = page->layers; layer < page->layers + page->layer_count; layer++) {
            size_t first = start >> layer->shift;
            size_t bytes = (cell_count(start + piece, layer->shift) - first) * sizeof(Cell);
            memset(layer->newest + first, 0, bytes);
            if (layer->farthest) memset(layer->farthest + first, 0, bytes);
        }
        unlock(&page->lock);
    }
}

void shadow_destroy(Area *area) {
    for (size_t i = 0; i < page_count(area); i++) empty_page(&area->pages[i]);
    free(area->pages);
}

void shadow_free(Area *area, Accessor *accessor, Cell cell) {
    if (atomic_exchange(&area->is_freed, true)) return;
    Stripe stripe = {.cell = cell, .count = 1};
    Access access = {.kind = {.action = CHECK_WRITE}, .stripes = &stripe, .count = 1};
    Run run = {.area = area, .accessor = accessor, .access = &access};
    for (; stripe.offset < area->size; stripe.offset += PAGE_BYTES) {
        access.size = page_size(area, stripe.offset);
        describe_run(&run, &stripe, 1);
        lock(&run.page->lock);
        for (unsigned i = 0; accessor && i < run.page->layer_count; i++)
            check_layer(&run, &run.page->layers[i]);
        empty_page(run.page);
        unlock(&run.page->lock);
    }
    flags_clear(&area->flags);
    /* A late access may still look at its page, so the pages stay, but as the system's zeros. */
    uintptr_t start = ((uintptr_t)area->pages + SYSTEM_PAGE - 1) & -(uintptr_t)SYSTEM_PAGE;
    uintptr_t end = (uintptr_t)(area->pages + page_count(area)) & -(uintptr_t)SYSTEM_PAGE;
    if (start < end) madvise((void *)start, end - start, MADV_DONTNEED);
}
