#include "driver/heap.h"

#include "check/hooks.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_UNITS = HEAP_PAGE / HEAP_ALIGNMENT, LARGEST_SMALL = HEAP_PAGE / 2, MOST_SPARES = 256 };
enum { FIRST_MARGIN = 16 << 10 };

struct HeapPage {
    HeapBlock mapping;
    size_t used_units;
    size_t failed_units; /* no free run is this long */
    char is_used[PAGE_UNITS];
};

static uint64_t map_owned(const Heap *heap, size_t size) {
    return heap->kind == WINDOW_DEVICE ? window_map_for(heap->device, size)
                                       : window_map(size, heap->kind);
}

static void set_access(const Heap *heap, const HeapBlock *block, int protection) {
    mprotect(window_bytes(block->address), block->size, protection);
    if (heap->kind == WINDOW_MIRRORED)
        mprotect((void *)(uintptr_t)block->address, block->size, protection);
}

static HeapBlock remove_spare(Heap *heap, HeapBlock *spare) {
    HeapBlock block = *spare;
    memmove(spare, spare + 1, (heap->spares.items + --heap->spares.count - spare) * sizeof block);
    heap->spare_bytes -= block.size;
    return block;
}

void heap_trim(Heap *heap, size_t kept_bytes) {
    while (heap->spare_bytes > kept_bytes || heap->spares.count > MOST_SPARES) {
        HeapBlock oldest = remove_spare(heap, heap->spares.items);
        window_unmap(oldest.address, oldest.size);
    }
}

HeapBlock heap_pages_of(HeapBlock block) { return block.page ? block.page->mapping : block; }

bool heap_block_suits(const HeapBlock *block, size_t size) {
    size_t whole = align_up(size, size > LARGEST_SMALL ? HEAP_PAGE : HEAP_ALIGNMENT);
    return block->size >= size && block->size <= whole + whole / 4;
}

static bool take_spare(Heap *heap, size_t size, HeapBlock *block) {
    HeapBlock *best = NULL;
    VEC_EACH (spare, &heap->spares)
        if (heap_block_suits(spare, size) && (!best || spare->size <= best->size)) best = spare;
    if (!best) return false;
    *block = remove_spare(heap, best);
    if (block->is_revoked) set_access(heap, block, PROT_READ | PROT_WRITE);
    return true;
}

static bool map_block(Heap *heap, size_t size, HeapBlock *block) {
    /* Spares may add half to the most that the program itself has held. */
    size_t used = heap->used + size, peak = used > heap->most_used ? used : heap->most_used;
    heap_trim(heap, (peak + peak / 2 < heap->capacity ? peak + peak / 2 : heap->capacity) - used);
    *block = (HeapBlock){.address = map_owned(heap, size), .size = size};
    if (!block->address && heap->spares.count) {
        heap_trim(heap, 0);
        block->address = map_owned(heap, size);
    }
    if (!block->address) return false;
    /* Shared pages are small and fault once in each view; at once is several times faster. */
    if (heap->kind == WINDOW_MIRRORED && size > HEAP_PAGE && size <= heap->capacity / 16) {
        madvise((void *)(uintptr_t)block->address, size, MADV_POPULATE_WRITE);
        madvise(window_bytes(block->address), size, MADV_POPULATE_READ);
    }
    return true;
}

static bool take_large(Heap *heap, size_t size, HeapBlock *block) {
    if (size > heap->capacity) return false;
    size = align_up(size, HEAP_PAGE);
    if (heap->used + size > heap->capacity) return false;
    if (!take_spare(heap, size, block) && !map_block(heap, size, block)) return false;
    heap->used += block->size;
    if (heap->used > heap->most_used) heap->most_used = heap->used;
    return true;
}

static void give_large(Heap *heap, HeapBlock block, bool revoke) {
    heap->used -= block.size;
    block.is_revoked = revoke;
    if (block.size > heap->capacity / 4 || !VEC_PUSH(&heap->spares, block)) {
        window_unmap(block.address, block.size);
        return;
    }
    if (revoke) set_access(heap, &block, PROT_NONE);
    heap->spare_bytes += block.size;
    heap_trim(heap, heap->capacity / 4);
}

static bool carve(HeapPage *page, size_t units, HeapBlock *block) {
    static const char unused[LARGEST_SMALL / HEAP_ALIGNMENT];
    if (units >= page->failed_units) return false;
    char *run = memmem(page->is_used, PAGE_UNITS, unused, units);
    if (!run) {
        page->failed_units = units;
        return false;
    }
    memset(run, 1, units);
    page->used_units += units;
    *block = (HeapBlock){.address = page->mapping.address + (run - page->is_used) * HEAP_ALIGNMENT,
                         .size = units * HEAP_ALIGNMENT,
                         .page = page};
    return true;
}

/* For the checker, blocks lie far apart and none is used twice. Gaps take only addresses. */
enum { SMALL_GAP = 256 << 10, WIDEST_GAP = 256 << 20, APART_CHUNK = 256 << 20 };

static size_t gap_around(size_t size) { return size < WIDEST_GAP ? size : WIDEST_GAP; }

static bool take_apart(Heap *heap, size_t size, HeapBlock *block) {
    if (size > heap->capacity - heap->used) return false;
    size = align_up(size ? size : 1, size > LARGEST_SMALL ? HEAP_PAGE : WINDOW_PAGE);
    if (size > heap->capacity - heap->used) return false;
    uint64_t address;
    if (size > LARGEST_SMALL) {
        if (!(address = map_owned(heap, size + 2 * gap_around(size)))) return false;
        address += gap_around(size);
    } else {
        size_t gap = size > SMALL_GAP ? size : SMALL_GAP;
        if (heap->apart.size < size + 2 * gap) {
            if (!(address = map_owned(heap, APART_CHUNK))) return false;
            madvise(window_bytes(address), APART_CHUNK, MADV_NOHUGEPAGE);
            heap->apart = (HeapBlock){.address = address, .size = APART_CHUNK};
        }
        address = heap->apart.address + gap;
        heap->apart.address += size + 2 * gap;
        heap->apart.size -= size + 2 * gap;
    }
    heap->used += size;
    *block = (HeapBlock){.address = address, .size = size};
    return true;
}

static void give_apart(Heap *heap, HeapBlock block) {
    heap->used -= block.size;
    size_t gap = gap_around(block.size);
    if (block.size > LARGEST_SMALL)
        window_unmap(block.address - gap, block.size + 2 * gap);
    else
        madvise(window_bytes(block.address), block.size,
                heap->kind == WINDOW_MIRRORED ? MADV_REMOVE : MADV_DONTNEED);
}

bool heap_take(Heap *heap, size_t size, HeapBlock *block) {
    if (checker) return take_apart(heap, size, block);
    if (size > LARGEST_SMALL) return take_large(heap, size, block);
    size_t units = size ? align_up(size, HEAP_ALIGNMENT) / HEAP_ALIGNMENT : 1;
    VEC_EACH (page, &heap->pages)
        if (carve(*page, units, block)) return true;
    HeapPage *page = calloc(1, sizeof *page);
    if (page && take_large(heap, HEAP_PAGE, &page->mapping)) {
        page->failed_units = PAGE_UNITS;
        /* On a GPU memory lies before the first block too, and stencils read their halo from it. */
        if (!heap->pages.count) memset(page->is_used, 1, FIRST_MARGIN / HEAP_ALIGNMENT);
        if (VEC_PUSH(&heap->pages, page)) return carve(page, units, block);
        give_large(heap, page->mapping, false);
    }
    free(page);
    return false;
}

void heap_give(Heap *heap, HeapBlock block, bool revoke) {
    HeapPage *page = block.page;
    if (!page) {
        if (block.size && checker) give_apart(heap, block);
        if (block.size && !checker) give_large(heap, block, revoke);
        return;
    }
    size_t units = block.size / HEAP_ALIGNMENT;
    memset(page->is_used + (block.address - page->mapping.address) / HEAP_ALIGNMENT, 0, units);
    page->failed_units = PAGE_UNITS;
    page->used_units -= units;
    if (page->used_units) return;
    VEC_EACH (listed, &heap->pages)
        if (*listed == page) *listed = heap->pages.items[--heap->pages.count];
    give_large(heap, page->mapping, false);
    free(page);
}
