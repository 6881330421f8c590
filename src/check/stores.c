#include "check/stores.h"

#include "base/lanes.h"

#include <string.h>

MACHINE_VECTORISED static void compare_lanes(Area *area, Accessor *accessor, const Access *access) {
    uint32_t offsets[WARP_LANES] = {0}, earlier = 0;
    FOR_ITEMS (item, access) offsets[cell_lane(item.cell)] = item.offset % PAGE_BYTES;
    FOR_ITEMS (item, access) {
        unsigned lane = cell_lane(item.cell);
        uint32_t same = earlier & lanes_equal(offsets, offsets[lane]);
        earlier |= 1U << lane;
        if (!same) continue;
        Cell other = item.cell - (lane - first_lane(same)) * NEXT_LANE;
        if (memcmp(value_of(access, item.cell), value_of(access, other), access->size) != 0)
            accessor->judge(accessor, &(Suspicion){area, item.offset, item.cell, other});
    }
}

void check_among_lanes(Area *area, Accessor *accessor, const Access *access) {
    compare_lanes(area, accessor, access);
}

INLINE void store_each(Area *area, const Access *access, size_t size, size_t value_stride) {
    FOR_STRIPES (stripe, access) {
        char *restrict to = area->bytes + stripe->offset;
        const char *restrict from = value_of(access, stripe->cell);
        int64_t count = stripe->count, stride = stripe->stride;
        if (stride == (int64_t)size)
            for (int64_t i = 0; i < count; i++)
                memcpy(to + i * size, from + i * value_stride, size);
        else
            for (int64_t i = 0; i < count; i++)
                memcpy(to + i * stride, from + i * value_stride, size);
    }
}

void carry_out_store(Area *area, const Access *access) {
    if (!access->value_stride)
        memmove(area->bytes + access->stripes->offset, access->values, access->size);
    else if (access->size == sizeof(uint32_t))
        store_each(area, access, sizeof(uint32_t), sizeof(uint64_t));
    else if (access->size == sizeof(uint64_t))
        store_each(area, access, sizeof(uint64_t), sizeof(uint64_t));
    else if (access->size == 1)
        store_each(area, access, 1, sizeof(uint64_t));
    else
        store_each(area, access, access->size, access->value_stride);
}
