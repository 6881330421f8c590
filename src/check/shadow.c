#include "check/shadow.h"

#include "check/definedness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* With more unordered users of a page than this, some go unrecorded, though each is checked. */
enum { MOST_LAYERS = 40 };

enum { MIXED_DEVICES = -2, SYSTEM_PAGE = 4096, LONG_RUN = 8 };

#define THREAD_BITS ((Cell)0x3ff << SITE_BITS)
#define WARP_BITS ((Cell)0x3e0 << SITE_BITS)
#define INLINE static inline __attribute__((always_inline))

typedef struct Layer {
    const Span *owner; /* the last of its chain */
    Cell latest;
    Cell *newest, *farthest; /* the second is NULL until it is needed */
    bool writes, is_strong;
    uint8_t shift; /* the logarithm of the bytes in a cell */
    uint8_t narrowest_scope;
    int8_t device;
} Layer;

/* The items of an access that fall in one page. */
typedef struct {
    Area *area;
    Accessor *accessor;
    const Access *access;
    ShadowPage *page;
    uint64_t page_start;
    uint32_t page_size;
    unsigned count;
    const uint64_t *offsets;
    const Cell *cells;
    unsigned shift; /* of the largest cells that the items cover exactly */
    bool is_contiguous, is_rising;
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

enum { DISTANCES_VARY = 4 };

/* The distance of all of a row of cells, when one access left them all or they are all the same.
 * That is far cheaper to see than each distance is to find. */
INLINE Cell common_distance(const Accessor *accessor, Cell floor, const Cell *mine,
                            const Cell *others, size_t count) {
    Cell unlike_first = 0, out_of_step = 0, step = others[0] - mine[0];
    for (size_t i = 0; i < count; i++) {
        unlike_first |= others[i] ^ others[0];
        out_of_step |= (others[i] - mine[i]) ^ step;
    }
    if (unlike_first && out_of_step) return DISTANCES_VARY;
    Cell far = distance(accessor, floor, mine[0], others[0]);
    return far == distance(accessor, floor, mine[count - 1], others[count - 1]) ? far
                                                                                : DISTANCES_VARY;
}

static size_t cell_count(uint32_t page_size, unsigned shift) {
    return ((page_size - 1) >> shift) + 1;
}

INLINE size_t first_cell(const Run *run, const Layer *layer, unsigned item) {
    return (run->offsets[item] % PAGE_BYTES) >> layer->shift;
}

INLINE size_t end_cell(const Run *run, const Layer *layer, unsigned item) {
    return ((run->offsets[item] % PAGE_BYTES + run->access->size - 1) >> layer->shift) + 1;
}

static const char *value_of(const Access *access, Cell cell) {
    return access->values + cell_thread(cell) % WARP_LANES * access->value_stride;
}

/* ---- Checking ---- */

static bool stores_same_value(const Run *run, const Layer *layer, unsigned item, uint64_t offset,
                              Cell other) {
    if (!run->access->values || site_access(cell_site(other)).action != CHECK_WRITE) return false;
    /* The host's hooks are not given values, so this could be told in one order only. */
    if (run->area->kind != AREA_SHARED && span_is_host_code(moment_at(cell_time(other), 0).span))
        return false;
    uint64_t item_end = run->offsets[item] + run->access->size;
    uint64_t cell_end = ((offset >> layer->shift) + 1) << layer->shift;
    const char *value = value_of(run->access, run->cells[item]) + (offset - run->offsets[item]);
    return !memcmp(run->area->bytes + offset, value,
                   (item_end < cell_end ? item_end : cell_end) - offset);
}

static void check_exactly(const Run *run, const Layer *layer, const Cell *plane, Cell floor) {
    for (unsigned item = 0; item < run->count; item++) {
        Cell judged = 0;
        for (size_t i = first_cell(run, layer, item); i < end_cell(run, layer, item); i++) {
            if (plane[i] == judged || !distance(run->accessor, floor, run->cells[item], plane[i]))
                continue;
            uint64_t offset = run->page_start + (i << layer->shift);
            if (offset < run->offsets[item]) offset = run->offsets[item];
            if (layer->writes && stores_same_value(run, layer, item, offset, plane[i])) continue;
            judged = plane[i];
            run->accessor->judge(run->accessor,
                                 &(Suspicion){run->area, offset, run->cells[item], judged});
        }
    }
}

INLINE bool has_one_cell_each(const Run *run, const Layer *layer) {
    return run->access->size <= 1U << run->shift && run->shift <= layer->shift;
}

INLINE void check_plane(const Run *run, const Layer *layer, const Cell *plane, Cell floor) {
    const Accessor accessor = *run->accessor;
    Cell suspect = 0;
    if (!has_one_cell_each(run, layer)) {
        suspect = true;
    } else if (run->is_contiguous && run->access->size == 1U << layer->shift) {
        const Cell *others = plane + first_cell(run, layer, 0);
        if (!common_distance(&accessor, floor, run->cells, others, run->count)) return;
        for (size_t i = 0; i < run->count; i++)
            suspect |= distance(&accessor, floor, run->cells[i], others[i]);
    } else {
        Cell others[WARP_LANES];
        for (unsigned i = 0; i < run->count; i++) others[i] = plane[first_cell(run, layer, i)];
        for (size_t i = 0; i < run->count; i++)
            suspect |= distance(&accessor, floor, run->cells[i], others[i]);
    }
    if (suspect) check_exactly(run, layer, plane, floor);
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
    if (is_own ? layer->latest < accessor->floor : knows_span(accessor->facts, layer->owner))
        return;
    Cell floor = is_own ? accessor->floor : 1;
    check_plane(run, layer, layer->newest, floor);
    if (layer->farthest) check_plane(run, layer, layer->farthest, floor);
}

/* ---- Recording ---- */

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
    if (page->layer_count == MOST_LAYERS) return NULL;
    page->layers = allocated(reallocarray(page->layers, page->layer_count + 1U, sizeof(Layer)));
    Layer *layer = &page->layers[page->layer_count++];
    *layer = (Layer){.owner = run->accessor->owner,
                     .newest = NEW_ARRAY(Cell, cell_count(run->page_size, run->shift)),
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
    size_t count = cell_count(run->page_size, run->shift);
    layer->newest = refine_plane(layer->newest, count, layer->shift - run->shift);
    layer->farthest = refine_plane(layer->farthest, count, layer->shift - run->shift);
    layer->shift = (uint8_t)run->shift;
}

static void add_farthest(const Run *run, Layer *layer) {
    layer->farthest = NEW_ARRAY(Cell, cell_count(run->page_size, layer->shift));
}

/* Which of two earlier accesses to keep beside mine. */
INLINE Cell farther(const Accessor *accessor, Cell mine, Cell newest, Cell farthest) {
    Cell far = distance(accessor, accessor->floor, mine, newest);
    return ((far != 0) & (far >= distance(accessor, accessor->floor, mine, farthest))) ? newest
                                                                                       : farthest;
}

INLINE void record_one_by_one(const Run *run, Layer *layer) {
    const Accessor accessor = *run->accessor;
    for (unsigned item = 0; item < run->count; item++) {
        Cell mine = run->cells[item];
        for (size_t i = first_cell(run, layer, item), end = end_cell(run, layer, item); i < end;
             i++) {
            Cell newest = layer->newest[i];
            layer->newest[i] = mine;
            if (!distance(&accessor, accessor.floor, mine, newest)) continue;
            if (!layer->farthest) add_farthest(run, layer);
            layer->farthest[i] = farther(&accessor, mine, newest, layer->farthest[i]);
        }
    }
}

INLINE void record_contiguous(const Run *run, Layer *layer) {
    const Accessor accessor = *run->accessor;
    const Cell *restrict mine = run->cells;
    size_t first = first_cell(run, layer, 0), count = run->count;
    Cell *restrict newest = layer->newest + first;
    Cell far = common_distance(&accessor, accessor.floor, mine, newest, count);
    if (far == DISTANCES_VARY && !layer->farthest) {
        Cell displaced = 0;
        for (size_t i = 0; i < count; i++)
            displaced |= distance(&accessor, accessor.floor, mine[i], newest[i]);
        if (!displaced) far = 0;
    }
    if (far) {
        if (!layer->farthest) add_farthest(run, layer);
        Cell *restrict farthest = layer->farthest + first;
        Cell rival =
            far < 3 ? common_distance(&accessor, accessor.floor, mine, farthest, count) : 0;
        if (far == DISTANCES_VARY || rival == DISTANCES_VARY)
            for (size_t i = 0; i < count; i++)
                farthest[i] = farther(&accessor, mine[i], newest[i], farthest[i]);
        else if (far >= rival)
            memcpy(farthest, newest, count * sizeof *newest);
    }
    memcpy(newest, mine, count * sizeof *newest);
}

INLINE void record(const Run *run, Layer *layer) {
    if (run->shift < layer->shift) refine(run, layer);
    if (run->is_contiguous && run->access->size == 1U << layer->shift)
        record_contiguous(run, layer);
    else
        record_one_by_one(run, layer);
    if (run->cells[0] > layer->latest) layer->latest = run->cells[0];
    if (run->access->kind.scope < layer->narrowest_scope)
        layer->narrowest_scope = run->access->kind.scope;
}

/* ---- Stores ---- */

/* Lanes of one store that write different values to one place. */
static void check_among_lanes(const Run *run) {
    const Access *access = run->access;
    for (unsigned item = 1; item < run->count; item++) {
        unsigned same = 0;
        for (unsigned other = 0; other < WARP_LANES; other++)
            same |=
                (unsigned)(other < item && run->offsets[other % run->count] == run->offsets[item])
                << other;
        if (!same) continue;
        Cell mine = run->cells[item], other = run->cells[__builtin_ctz(same)];
        if (memcmp(value_of(access, mine), value_of(access, other), access->size) != 0)
            run->accessor->judge(run->accessor,
                                 &(Suspicion){run->area, run->offsets[item], mine, other});
    }
}

INLINE void store_each(const Run *run, size_t size) {
    char *bytes = run->area->bytes;
    for (unsigned i = 0; i < run->count; i++)
        memmove(bytes + run->offsets[i], value_of(run->access, run->cells[i]), size);
}

INLINE void store(const Run *run) {
    if (!run->is_rising) check_among_lanes(run);
    /* A block runs on one worker, so in its memory only later lanes could miss the value. */
    const Access *access = run->access;
    if (run->area->kind == AREA_SHARED && run->cells + run->count == access->cells + access->count)
        return;
    switch (run->access->size) {
    case 1: store_each(run, 1); break;
    case 4: store_each(run, 4); break;
    case 8: store_each(run, 8); break;
    default: store_each(run, run->access->size);
    }
}

/* ---- Accesses ---- */

INLINE uint32_t access_page(const Run *run) {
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
    if (run->access->values && !kind.is_strong) store(run);
    if (page_is_defined(run->area, run->page_start)) return 0;

    uint32_t undefined = 0;
    uint64_t size = run->access->size;
    if (kind.action != CHECK_WRITE &&
        !(run->is_contiguous && page_has_defined(run->area, run->offsets[0], run->count * size)))
        undefined = page_find_undefined(run->area, run->offsets, run->count, size);
    if (writes && run->is_contiguous) page_define(run->area, run->offsets[0], run->count * size);
    for (unsigned i = 0; writes && !run->is_contiguous && i < run->count; i++)
        page_define(run->area, run->offsets[i], size);
    return undefined;
}

/* Counts in strides of LONG_RUN while it can. */
INLINE unsigned contiguous_start(const uint64_t *offsets, unsigned most, uint64_t size) {
    unsigned count = 0;
    for (; count + LONG_RUN <= most; count += LONG_RUN) {
        uint64_t gaps = count ? offsets[count] - offsets[count - 1] - size : 0;
        for (size_t i = count + 1; i < count + LONG_RUN; i++)
            gaps |= offsets[i] - offsets[i - 1] - size;
        if (gaps || (offsets[count + LONG_RUN - 1] ^ offsets[0]) >= PAGE_BYTES) break;
    }
    while (count < most && offsets[count] == offsets[0] + count * size &&
           (offsets[count] ^ offsets[0]) < PAGE_BYTES)
        count++;
    return count;
}

/* A long contiguous start is a run by itself, as are the rows of a tile that a warp covers. */
INLINE void describe_run(Run *run, unsigned most) {
    const uint64_t *offsets = run->offsets, size = run->access->size;
    uint64_t edges = offsets[0] | PAGE_BYTES;
    unsigned contiguous = contiguous_start(offsets, most, size);
    run->count = contiguous;
    while (contiguous < LONG_RUN && run->count < most &&
           (offsets[run->count] ^ offsets[0]) < PAGE_BYTES)
        run->count++;
    run->is_rising = run->is_contiguous = run->count == contiguous;
    if (!run->is_contiguous) {
        uint64_t falls = 0;
        for (size_t i = 1; i < run->count; i++) {
            falls |= offsets[i] <= offsets[i - 1];
            edges |= offsets[i];
        }
        run->is_rising = !falls;
    }
    run->page_start = offsets[0] & -(uint64_t)PAGE_BYTES;
    run->page_size = page_size(run->area, offsets[0]);
    run->page = &run->area->pages[offsets[0] >> PAGE_SHIFT];
    /* The last cell of an area may be cut short. */
    if (run->count > 1 || offsets[0] + size != run->area->size) edges |= size;
    run->shift = (unsigned)__builtin_ctzll(edges);
}

MACHINE_VECTORISED static uint32_t check_and_record(Area *area, Accessor *accessor,
                                                    const Access *access) {
    uint32_t undefined = 0;
    Run run = {.area = area, .accessor = accessor, .access = access};
    bool is_private = area->kind == AREA_SHARED;
    for (unsigned first = 0; first < access->count; first += run.count) {
        run.offsets = access->offsets + first;
        run.cells = access->cells + first;
        describe_run(&run, access->count - first);
        if (!is_private) lock(&run.page->lock);
        if (!atomic_load_explicit(&area->is_freed, memory_order_relaxed))
            undefined |= access_page(&run) << first;
        else
            accessor->judge(accessor, &(Suspicion){area, run.offsets[0], run.cells[0], 0});
        if (!is_private) unlock(&run.page->lock);
    }
    return undefined;
}

uint32_t shadow_access(Area *area, Accessor *accessor, const Access *access) {
    return check_and_record(area, accessor, access);
}

void shadow_access_range(Area *area, Accessor *accessor, Cell cell, SiteAccess kind,
                         uint64_t offset, uint64_t size, const char *values) {
    Access access;
    access.kind = kind;
    access.count = 1;
    access.value_stride = 0;
    access.cells[0] = cell;
    for (uint64_t done = 0; done < size; done += access.size) {
        access.offsets[0] = offset + done;
        access.size = PAGE_BYTES - access.offsets[0] % PAGE_BYTES;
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
    Access access = {.kind = {.action = CHECK_WRITE}, .count = 1, .cells = {cell}};
    Run run = {.area = area, .accessor = accessor, .access = &access};
    run.offsets = access.offsets;
    run.cells = access.cells;
    for (; access.offsets[0] < area->size; access.offsets[0] += PAGE_BYTES) {
        access.size = page_size(area, access.offsets[0]);
        describe_run(&run, 1);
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
