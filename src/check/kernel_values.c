/* What concerns one thread alone: the undefined values that it copies, and its local memory. */
#include "check/definedness.h"
#include "check/kernel.h"

#include <string.h>

/* ---- Undefined values that are only copied ---- */

static uint64_t carrier_key(const Place *place, unsigned thread) {
    return (uint64_t)place->flow.carrier * BLOCK_MAX_THREADS + thread;
}

static uint64_t copy_key(uint64_t name, unsigned thread) { return name << 48 | thread; }

static void set_carried(CheckBlock *block, uint64_t key, unsigned bytes) {
    if (bytes)
        need_memory(map_put(&block->carried, key, (void *)(uintptr_t)bytes));
    else if (block->carried.count)
        map_remove(&block->carried, key);
}

static void carry(CheckBlock *block, const Place *load, unsigned thread, unsigned bytes) {
    if (load->flow.carrier) set_carried(block, carrier_key(load, thread), bytes);
    if (load->flow.copy_name) set_carried(block, copy_key(load->flow.copy_name, thread), bytes);
}

static unsigned carried_by(CheckBlock *block, const Place *store, unsigned thread) {
    if (!block->carried.count || !store->flow.carrier) return 0;
    uint64_t key = carrier_key(store, thread);
    return (unsigned)(uintptr_t)(store->flow.is_choice ? map_remove(&block->carried, key)
                                                       : map_get(&block->carried, key));
}

/* What a library's kernel leaves unset in its block's own memory is its own affair. */
static bool needs_value(const Place *place, bool is_in_block) {
    return place->needs_value && !(is_in_block && place->is_librarys);
}

/* A struct that is read whole has padding, and members that may go unused. */
static bool is_padded_word(const Place *place, uint64_t offset) {
    unsigned size = place->form.bytes;
    return place->reads_structs && undefined_bytes(place->area, offset, size) != (1U << size) - 1;
}

void follow_undefined(CheckBlock *block, const Place *place, const Access *access,
                      uint32_t undefined) {
    Area *area = place->area;
    unsigned size = (unsigned)access->size;
    FOR_ITEMS (item, access) {
        unsigned thread = cell_thread(item.cell);
        uint64_t offset = item.offset;
        bool is_undefined = undefined >> cell_lane(item.cell) & 1;
        if (access->kind.action == CHECK_WRITE)
            undefine_bytes(area, offset, carried_by(block, place, thread));
        else if (!needs_value(place, area->kind == AREA_SHARED))
            carry(block, place, thread, is_undefined ? undefined_bytes(area, offset, size) : 0);
        else if (is_undefined && !is_padded_word(place, offset))
            report_undefined(area, offset, party_now(block, thread, cell_site(item.cell)));
    }
}

/* ---- Local memory: no other thread can reach it, so only its bounds and values matter ---- */

static uint32_t *local_defined(CheckBlock *block, unsigned warp) {
    size_t bytes = block->abi->local_bytes, wanted = bytes * block->warp_count;
    need_memory(vec_reserve((void *)&block->local_defined, &block->local_capacity, wanted + 1,
                            sizeof *block->local_defined));
    uint32_t *defined = block->local_defined + warp * bytes;
    if (!block->warps[warp].has_used_local) memset(defined, 0, bytes * sizeof *defined);
    block->warps[warp].has_used_local = true;
    return defined;
}

static void access_local_bytes(CheckBlock *block, const Place *place, unsigned warp, uint32_t lanes,
                               uint32_t *defined) {
    unsigned size = place->form.bytes;
    bool writes = place->form.action == CHECK_WRITE;
    uint32_t undefined = 0;
    for (unsigned i = 0; i < size; i++) {
        if (writes) defined[i] |= lanes;
        undefined |= lanes & ~defined[i];
    }
    FOR_LANES (lane, block->carried.count ? lanes : undefined) {
        unsigned thread = warp * WARP_LANES + lane;
        unsigned bytes = writes ? carried_by(block, place, thread) : 0;
        for (unsigned i = 0; i < size; i++) {
            defined[i] &= ~((bytes >> i & 1) << lane);
            bytes |= (~defined[i] >> lane & 1) << i;
        }
        if (!writes && !needs_value(place, true))
            carry(block, place, thread, bytes);
        else if (!writes && bytes)
            report_undefined(NULL, 0, party_now(block, thread, place->sites[0]));
    }
}

uint32_t access_local(CheckBlock *block, const Place *place, unsigned warp, uint32_t lanes,
                      Rows rows) {
    uint64_t total = block->abi->local_bytes, size = place->form.bytes, start = 0, stride = 0;
    if (place->form.space == PTX_GENERIC) {
        stride = total;
        start = generic_address(block->abi->local) + total * warp * WARP_LANES;
    }
    unsigned first = first_lane(lanes);
    uint64_t offset = address_of(rows, first) - start - first * stride;
    const uint64_t *head = rows[CHECK_ROW_HEAD];
    uint32_t same = lanes;
    FOR_LANES (lane, head[HEAD_PIECE] == WARP_LANES && head[HEAD_STRIDE] == stride ? 0 : lanes)
        same &= ~((uint32_t)(address_of(rows, lane) - start - lane * stride != offset) << lane);
    Party party = party_now(block, warp * WARP_LANES + first, place->sites[0]);
    if (offset >= total || size > total - offset)
        report_array_bounds((int32_t)offset, 0, party);
    else if (offset % size)
        report_misaligned(NULL, offset, size, party);
    else
        access_local_bytes(block, place, warp, same, local_defined(block, warp) + offset);
    return same;
}

/* ---- What only the compiler of the source knew ---- */

void check_mark(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    const uint64_t *head = rows[CHECK_ROW_HEAD];
    CheckMark mark = (CheckMark)head[MARK_KIND];
    if (mark == MARK_USE && !block->carried.count) return;
    uint64_t size = head[MARK_SIZE], limit = head[MARK_LIMIT];
    SiteAccess kind = {.action = mark == MARK_ALIGNED || mark == MARK_OUTSIDE_SURFACE
                                     ? ACTION_ANY
                                     : mark == MARK_ARRAY_WRITE,
                       .bytes = size <= UINT8_MAX ? (uint8_t)size : 0};
    FOR_LANES (lane, lanes) {
        unsigned thread = warp * WARP_LANES + lane;
        if (mark == MARK_USE && !map_get(&block->carried, copy_key(limit, thread))) continue;
        Party party = party_now(block, thread, site_of(block, (uint32_t)head[MARK_SITE], kind));
        uint64_t value = mark <= MARK_ARRAY_WRITE ? rows[MARK_VALUE][lane] : 0;
        const Area *area = mark == MARK_ALIGNED ? area_find(value) : NULL;
        if (mark == MARK_ALIGNED)
            report_misaligned(area, value - (area ? area->address : 0), limit, party);
        else if (mark <= MARK_ARRAY_WRITE)
            report_array_bounds((int64_t)value, limit, party);
        else if (mark == MARK_OUTSIDE_SURFACE)
            report_surface_bounds(party);
        else
            report_undefined(NULL, 0, party);
    }
}
