/* Blocks of the window, handed out so that steady use maps nothing and takes no page faults.
 *
 * As on a GPU, small blocks share 2 MiB pages and large ones fill whole pages, so the same slight
 * overruns go unnoticed and the same gross ones fault. */
#pragma once

#include "base/align.h"
#include "base/vec.h"
#include "engine/window.h"

enum { HEAP_ALIGNMENT = 512, HEAP_PAGE = 2 << 20 };

typedef struct HeapPage HeapPage;

typedef struct {
    uint64_t address;
    size_t size;    /* 0 for no block */
    HeapPage *page; /* that a small block shares */
    bool is_revoked;
} HeapBlock;

/* Zeroed but for the first three members, it is ready for use. */
typedef struct {
    WindowKind kind;
    unsigned device; /* that owns it, if it is WINDOW_DEVICE */
    size_t capacity;
    size_t used, most_used, spare_bytes;
    VEC(HeapPage *) pages;
    VEC(HeapBlock) spares; /* freed mappings, oldest first */
    HeapBlock apart; /* what is left of the mapping that the checker's small blocks come from */
} Heap;

bool heap_take(Heap *heap, size_t size, HeapBlock *block);
/* With `revoke`, touching a large block faults until it is taken again. */
void heap_give(Heap *heap, HeapBlock block, bool revoke);
/* Returns what is not in use to the system, but for `kept_bytes`. */
void heap_trim(Heap *heap, size_t kept_bytes);
/* The whole pages that a block lies in. */
HeapBlock heap_pages_of(HeapBlock block);
/* Whether a block is large enough for `size` without wasting much. */
bool heap_block_suits(const HeapBlock *block, size_t size);
