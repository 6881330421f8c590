#include "check/definedness.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, PAGE_WORDS = PAGE_BYTES / WORD_BITS };

static ShadowPage *page_at(const Area *area, uint64_t offset) {
    return &area->pages[offset >> PAGE_SHIFT];
}

/* The bits of a range that lie in the same word as its start. */
static uint64_t bits_in_word(uint64_t start, uint64_t end) {
    uint64_t bits = end - start < WORD_BITS ? (UINT64_C(1) << (end - start)) - 1 : UINT64_MAX;
    return bits << start % WORD_BITS;
}

#define FOR_WORDS(at, offset, size)                                                                \
    for (uint64_t at = (offset) % PAGE_BYTES, end = (at) + (size); (at) < end;                     \
         (at) = ((at) | (WORD_BITS - 1)) + 1)

static size_t bitmap_words(const Area *area, uint64_t offset) {
    return (page_size(area, offset) + WORD_BITS - 1) / WORD_BITS;
}

MACHINE_VECTORISED static void page_define(Area *area, uint64_t offset, uint64_t size) {
    ShadowPage *page = page_at(area, offset);
    if (page_is_defined(area, offset)) return;
    if (size == page_size(area, offset)) {
        page->defined_count = (uint32_t)size;
    } else {
        if (!page->defined) page->defined = NEW_ARRAY(uint64_t, bitmap_words(area, offset));
        FOR_WORDS (at, offset, size) {
            uint64_t *word = &page->defined[at / WORD_BITS], fresh = bits_in_word(at, end) & ~*word;
            *word |= fresh;
            page->defined_count += (uint32_t)__builtin_popcountll(fresh);
        }
    }
    if (!page_is_defined(area, offset) || area->kind >= AREA_SHARED) return;
    free(page->defined);
    page->defined = NULL;
}

bool page_has_defined(const Area *area, uint64_t offset, uint64_t size) {
    const ShadowPage *page = page_at(area, offset);
    if (page_is_defined(area, offset)) return true;
    if (!page->defined) return false;
    FOR_WORDS (at, offset, size)
        if (bits_in_word(at, end) & ~page->defined[at / WORD_BITS]) return false;
    return true;
}

static bool is_nonzero_unseen(const Area *area, uint64_t offset, uint64_t size) {
    for (uint64_t at = offset; at < offset + size; at++)
        if (area->bytes[at] && !page_has_defined(area, at, 1)) return true;
    return false;
}

/* Code without hooks may have written memory that the host can reach. It started as zeros, so any
 * other byte gives that away, and then the whole page is taken to have been written. */
static bool was_written_unseen(Area *area, uint64_t offset, uint64_t size) {
    if (!area_is_host_visible(area)) return false;
    ShadowPage *page = page_at(area, offset);
    uint64_t start = offset & -(uint64_t)PAGE_BYTES, whole = page_size(area, offset);
    bool written = page->was_searched ? is_nonzero_unseen(area, offset, size)
                                      : is_nonzero_unseen(area, start, whole);
    page->was_searched = true;
    if (written) page_define(area, start, whole);
    return written;
}

/* Allows for writes that no hook saw. */
static bool page_has_undefined(Area *area, uint64_t offset, uint64_t size) {
    return !page_has_defined(area, offset, size) && !was_written_unseen(area, offset, size);
}

uint32_t page_use_and_define(Area *area, const Access *access) {
    CheckAction action = access->kind.action;
    uint64_t size = access->size;
    uint32_t undefined = 0;
    FOR_STRIPES (stripe, access) {
        bool is_dense = stripe->stride == (int64_t)size;
        if (action != CHECK_WRITE &&
            !(is_dense && page_has_defined(area, stripe->offset, stripe->count * size)))
            FOR_ITEMS_OF (item, stripe, 1)
                undefined |= (uint32_t)page_has_undefined(area, item.offset, size)
                             << cell_lane(item.cell);
        if (action == CHECK_READ) continue;
        if (is_dense)
            page_define(area, stripe->offset, stripe->count * size);
        else
            FOR_ITEMS_OF (item, stripe, 1) page_define(area, item.offset, size);
    }
    return undefined;
}

unsigned undefined_bytes(Area *area, uint64_t offset, unsigned size) {
    unsigned bytes = 0;
    lock(&page_at(area, offset)->lock);
    for (unsigned i = 0; i < size; i++)
        bytes |= (unsigned)!page_has_defined(area, offset + i, 1) << i;
    unlock(&page_at(area, offset)->lock);
    return bytes;
}

/* Holds the page's lock. */
static void page_undefine(Area *area, uint64_t offset, uint64_t size) {
    ShadowPage *page = page_at(area, offset);
    if (area->starts_defined || area->is_freed || !page->defined_count) return;
    if (page_is_defined(area, offset)) {
        if (!page->defined) page->defined = NEW_ARRAY(uint64_t, bitmap_words(area, offset));
        memset(page->defined, 0xff, bitmap_words(area, offset) * sizeof *page->defined);
    }
    FOR_WORDS (at, offset, size) {
        uint64_t *word = &page->defined[at / WORD_BITS], lost = bits_in_word(at, end) & *word;
        *word &= ~lost;
        page->defined_count -= (uint32_t)__builtin_popcountll(lost);
    }
}

void undefine_bytes(Area *area, uint64_t offset, unsigned bytes) {
    lock(&page_at(area, offset)->lock);
    for (; bytes; bytes &= bytes - 1) page_undefine(area, offset + __builtin_ctz(bytes), 1);
    unlock(&page_at(area, offset)->lock);
}

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

/* Where the run of equal bits that starts at `at` ends. */
static uint64_t end_of_run(const uint64_t *bits, uint64_t at, uint64_t end) {
    uint64_t flip = bits[at / WORD_BITS] >> at % WORD_BITS & 1 ? UINT64_MAX : 0;
    for (; at < end; at = (at | (WORD_BITS - 1)) + 1) {
        uint64_t other = (bits[at / WORD_BITS] ^ flip) & bits_in_word(at, end);
        if (other) return at - at % WORD_BITS + (uint64_t)__builtin_ctzll(other);
    }
    return end;
}

/* The range lies within one page of each area. Only one page is locked at a time. */
static void copy_piece(Area *to, uint64_t to_offset, Area *from, uint64_t from_offset,
                       uint64_t size) {
    uint64_t bits[PAGE_WORDS] = {0};
    ShadowPage *source = page_at(from, from_offset), *target = page_at(to, to_offset);
    lock(&source->lock);
    bool is_whole = from->is_freed || !page_has_undefined(from, from_offset, size);
    if (!is_whole && source->defined)
        memcpy(bits, source->defined, bitmap_words(from, from_offset) * sizeof *bits);
    unlock(&source->lock);
    if (is_whole) return;

    lock(&target->lock);
    for (uint64_t start = from_offset % PAGE_BYTES, at = start, next; at < start + size;
         at = next) {
        next = end_of_run(bits, at, start + size);
        if (!(bits[at / WORD_BITS] >> at % WORD_BITS & 1))
            page_undefine(to, to_offset + (at - start), next - at);
    }
    unlock(&target->lock);
}

void copy_undefined(Area *to, uint64_t to_offset, Area *from, uint64_t from_offset, uint64_t size) {
    if (to->starts_defined || from->starts_defined) return;
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = least(size - done, least(PAGE_BYTES - (to_offset + done) % PAGE_BYTES,
                                         PAGE_BYTES - (from_offset + done) % PAGE_BYTES));
        copy_piece(to, to_offset + done, from, from_offset + done, piece);
    }
}

void undefine_all(Area *area) {
    for (uint64_t offset = 0; offset < area->size; offset += PAGE_BYTES) {
        ShadowPage *page = page_at(area, offset);
        if (page->defined && page->defined_count)
            memset(page->defined, 0, bitmap_words(area, offset) * sizeof *page->defined);
        page->defined_count = 0;
    }
}
