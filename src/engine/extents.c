#include "engine/extents.h"

#include <string.h>

static size_t first_reaching(const Extents *extents, uint64_t address) {
    size_t low = 0, high = extents->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (extents->items[middle].end < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void remove_at(Extents *extents, Extent *gone) {
    extents->count--;
    memmove(gone, gone + 1, (size_t)(extents->items + extents->count - gone) * sizeof *gone);
}

void extents_add(Extents *extents, Extent extent) {
    if (extent.start == extent.end) return;
    size_t at = first_reaching(extents, extent.start);
    if (at == extents->count || extent.end < extents->items[at].start) {
        if (!VEC_PUSH(extents, extent)) return;
        Extent *place = &extents->items[at];
        memmove(place + 1, place, (extents->count - 1 - at) * sizeof extent);
        *place = extent;
        return;
    }
    Extent *neighbour = &extents->items[at];
    if (extent.end == neighbour->start) {
        neighbour->start = extent.start;
    } else if (at + 1 < extents->count && neighbour[1].start == extent.end) {
        neighbour->end = neighbour[1].end;
        remove_at(extents, neighbour + 1);
    } else {
        neighbour->end = extent.end;
    }
}

uint64_t extents_take(Extents *extents, uint64_t size, uint64_t align) {
    VEC_EACH (extent, extents) {
        uint64_t start = align_up(extent->start, align);
        if (start > extent->end || size > extent->end - start) continue;
        Extent skipped = {extent->start, start};
        extent->start = start + size;
        if (extent->start == extent->end) remove_at(extents, extent);
        extents_add(extents, skipped);
        return start;
    }
    return 0;
}
