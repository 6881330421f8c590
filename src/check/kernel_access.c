/* A warp's accesses: which memory each lane means, whether it may touch it, and what it reads. */
#include "base/toolkit.h"
#include "check/definedness.h"
#include "check/kernel.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* A generic address this near a block's shared memory is meant to be in it. */
enum { NEAR_SHARED = 1 << 20 };

typedef enum { MEANS_AREA, MEANS_LOCAL, MEANS_PARAM, MEANS_NOTHING } Meaning;

/* ---- Instructions ---- */

static void describe_place(CheckBlock *block, Place *place, uint64_t key) {
    ModuleCode *code = block->command->code;
    uint32_t site = (uint32_t)(key >> 32);
    CheckForm form = {.bits = (uint32_t)key};
    *place = (Place){.launch = block->span, .key = key, .form = form, .ptx_site = site};
    place->flow = code_flow(code, site);
    const PtxInstruction *instruction = code_instruction(code, site);
    place->is_mbarrier = form.order != ORDER_WEAK &&
                         (instruction->form->op == OP_MBARRIER || instruction->form->op == OP_CP);
    /* An atomic computes with what it reads, unless it only exchanges it. */
    place->needs_value = place->flow.fate == VALUE_USED ||
                         (form.action >= CHECK_ATOMIC && !instruction->form->has[MOD_exch]);
    if (form.is_async) place->needs_value = false;
    /* CUB 1 makes its flags by bypassing the first cache, as was the way before PTX had scopes. */
    bool is_old_flag = form.order == ORDER_WEAK && !form.is_async &&
                       instruction->form->has[MOD_cg] &&
                       is_library_file(code_line(code, site).file);
    bool is_volatile = form.order == ORDER_VOLATILE || is_old_flag;
    bool is_strong = form.order != ORDER_WEAK || is_old_flag;
    place->is_polled = is_strong && form.action != CHECK_WRITE && form.space != PTX_GLOBAL &&
                       code_is_polled(code, site);
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        SiteAccess *kind = &place->kinds[is_shared];
        *kind = (SiteAccess){.action = form.action,
                             .scope = is_volatile ? SCOPE_SYSTEM : form.scope,
                             .bytes = form.bytes,
                             .is_strong = is_shared && is_volatile ? place->is_polled : is_strong,
                             .is_volatile = is_volatile,
                             .is_async = form.is_async};
        place->sites[is_shared] = site_of(block, site, *kind);
    }
}

INLINE Place *place_of(CheckBlock *block, unsigned lane, Rows rows) {
    uint64_t site = rows[CHECK_ROW_SITE][lane], form = rows[CHECK_ROW_FORM][lane];
    Place *place = &block->places[(site * 2 + (form & 1)) % CACHED_PLACES];
    if (place->key != (site << 32 | form) || place->launch != block->span)
        describe_place(block, place, site << 32 | form);
    return place;
}

/* ---- What an address means ---- */

static Meaning choose_area(Place *place, Area *area, uint64_t base) {
    if (place->area != area) {
        place->has_told_launch = place->has_launch_news = false;
        place->launch_facts_version = 0;
    }
    place->area = area;
    place->base = base;
    return area ? MEANS_AREA : MEANS_NOTHING;
}

/* A registered area is known by the host's address, which is not the device's. */
static Meaning choose_global(Place *place, uint64_t address) {
    Area *area = area_nearest(address);
    if (area && area->kind != AREA_REGISTERED) return choose_area(place, area, area->address);
    area = area_nearest(address + check_window);
    if (area && area->kind == AREA_REGISTERED)
        return choose_area(place, area, area->address - check_window);
    return choose_area(place, NULL, 0);
}

static uint64_t generic_address(const void *bytes) { return (uintptr_t)bytes - check_window; }

/* For MEANS_AREA, Place.area becomes the area that holds the address, or the nearest. */
static Meaning find_meaning(CheckBlock *block, Place *place, uint64_t address) {
    const KernelBlock *abi = block->abi;
    PtxSpace space = place->form.space;
    if (space == PTX_LOCAL) return MEANS_LOCAL;
    uint64_t shared = space == PTX_SHARED ? 0 : generic_address(abi->shared);
    int64_t offset = space == PTX_SHARED ? (int32_t)address : (int64_t)(address - shared);
    if (space == PTX_GENERIC) {
        uint64_t local_size = (uint64_t)abi->local_bytes * block->warp_count * WARP_LANES;
        if (address - generic_address(abi->local) + BLOCK_MEMORY_MARGIN <
            local_size + 2 * BLOCK_MEMORY_MARGIN)
            return MEANS_LOCAL;
        if (address - generic_address(abi->params) < block->command->kernel->param_bytes)
            return MEANS_PARAM;
    }
    SharedVariable *variable =
        space == PTX_SHARED || space == PTX_GENERIC ? shared_nearest(block, offset) : NULL;
    if (space == PTX_SHARED ||
        (variable && (uint64_t)offset - variable->area.address + NEAR_SHARED < 2 * NEAR_SHARED))
        return choose_area(place, (Area *)variable, variable ? shared + variable->area.address : 0);
    return choose_global(place, address);
}

/* ---- Undefined values that are only copied ---- */

static uint64_t carrier_key(const Place *place, unsigned thread) {
    return (uint64_t)place->flow.carrier * BLOCK_MAX_THREADS + thread;
}

static void carry(CheckBlock *block, const Place *load, unsigned thread, unsigned bytes) {
    uint64_t key = carrier_key(load, thread);
    if (!load->flow.carrier) return;
    if (bytes)
        need_memory(map_put(&block->carried, key, (void *)(uintptr_t)bytes));
    else if (block->carried.count)
        map_remove(&block->carried, key);
}

static unsigned carried_by(CheckBlock *block, const Place *store, unsigned thread) {
    if (!block->carried.count || !store->flow.carrier) return 0;
    uint64_t key = carrier_key(store, thread);
    return (unsigned)(uintptr_t)(store->flow.is_choice ? map_remove(&block->carried, key)
                                                       : map_get(&block->carried, key));
}

static void follow_undefined(CheckBlock *block, const Place *place, const Access *access,
                             uint32_t undefined) {
    Area *area = place->area;
    unsigned size = (unsigned)access->size;
    for (unsigned i = 0; i < access->count; i++) {
        unsigned thread = cell_thread(access->cells[i]);
        uint64_t offset = access->offsets[i];
        bool is_undefined = undefined >> i & 1;
        if (access->kind.action == CHECK_WRITE)
            undefine_bytes(area, offset, carried_by(block, place, thread));
        else if (!place->needs_value || block->next_is_copy)
            carry(block, place, thread, is_undefined ? undefined_bytes(area, offset, size) : 0);
        else if (is_undefined)
            report_undefined(area, offset, party_now(block, thread, cell_site(access->cells[i])));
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
        if (!writes && (!place->needs_value || block->next_is_copy))
            carry(block, place, thread, bytes);
        else if (!writes && bytes)
            report_undefined(NULL, 0, party_now(block, thread, place->sites[0]));
    }
}

/* Returns the lanes that it dealt with: those with the same offset as the first. */
INLINE uint32_t access_local(CheckBlock *block, const Place *place, unsigned warp, uint32_t lanes,
                             const uint64_t *addresses) {
    uint64_t total = block->abi->local_bytes, size = place->form.bytes, start = 0, stride = 0;
    if (place->form.space == PTX_GENERIC) {
        stride = total;
        start = generic_address(block->abi->local) + total * warp * WARP_LANES;
    }
    unsigned first = first_lane(lanes);
    uint64_t offset = addresses[first] - start - first * stride;
    uint32_t same = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        same |= (uint32_t)(addresses[lane] - start - lane * stride == offset) << lane;
    Party party = party_now(block, warp * WARP_LANES + first, place->sites[0]);
    if (offset >= total || size > total - offset)
        report_local_bounds((int32_t)offset, 0, party);
    else if (offset % size)
        report_misaligned(NULL, offset, size, party);
    else
        access_local_bytes(block, place, warp, lanes & same, local_defined(block, warp) + offset);
    return lanes & same;
}

/* ---- Areas ---- */

/* The lanes whose access lies aligned within the place's area. */
INLINE uint32_t lanes_inside(const Place *place, const uint64_t *addresses) {
    if (!place->area || place->area->size < place->form.bytes) return 0;
    uint64_t base = place->base, last = place->area->size - place->form.bytes;
    uint64_t odd = place->form.bytes - 1U, outside = 0;
    /* Mostly all are, which signs alone can tell. */
    uint64_t signs = 0, bits = 0;
    for (size_t lane = 0; lane < WARP_LANES; lane++) {
        signs |= (addresses[lane] - base) | (last - (addresses[lane] - base));
        bits |= addresses[lane];
    }
    if ((int64_t)signs >= 0 && !(bits & odd)) return ALL_LANES;
    for (uint64_t lane = 0; lane < WARP_LANES; lane++)
        outside |= (uint64_t)((addresses[lane] - base > last) | ((addresses[lane] & odd) != 0))
                   << lane;
    return ~(uint32_t)outside;
}

INLINE void gather_access(const CheckBlock *block, const Place *place, unsigned warp,
                          uint32_t lanes, const uint64_t *addresses, Access *access) {
    bool is_shared = place->area->kind == AREA_SHARED;
    Cell cell = cell_now(block, place->area, warp * WARP_LANES, place->sites[is_shared]);
    uint64_t base = place->base;
    access->kind = place->kinds[is_shared];
    access->size = place->form.bytes;
    access->values = NULL;
    if (lanes == ALL_LANES) {
        for (uint64_t lane = 0; lane < WARP_LANES; lane++) {
            access->offsets[lane] = addresses[lane] - base;
            access->cells[lane] = cell + (lane << SITE_BITS);
        }
        access->count = WARP_LANES;
        return;
    }
    unsigned count = 0;
    FOR_LANES (lane, lanes) {
        access->offsets[count] = addresses[lane] - base;
        access->cells[count++] = cell + ((Cell)lane << SITE_BITS);
    }
    access->count = count;
}

/* When lanes that know the same read one place, two of them stand for all. */
INLINE void drop_repeats(const CheckBlock *block, unsigned warp, Access *access) {
    if (access->count <= 2 || access->offsets[0] != access->offsets[1] ||
        block->warps[warp].knowing)
        return;
    uint64_t differing = 0;
    for (size_t i = 0; i < access->count; i++) differing |= access->offsets[i] ^ access->offsets[0];
    if (differing) return;
    access->cells[1] = access->cells[access->count - 1];
    access->count = 2;
}

/* No kernel writes constant memory, so one read of a place stands for all of its launch's. */
INLINE bool is_repeated_constant(CheckBlock *block, const Place *place, uint32_t lanes,
                                 const uint64_t *addresses) {
    uint64_t address = addresses[first_lane(lanes)], others = 0;
    for (uint64_t lane = 0; lane < WARP_LANES; lane++)
        others |= (uint64_t)(addresses[lane] != address) << lane;
    if (others & lanes) return false;
    ConstantRead *read =
        &block->constant_reads[(address / 4 + place->ptx_site) % CACHED_CONSTANT_READS];
    if (read->launch == block->span && read->address == address &&
        read->ptx_site == place->ptx_site)
        return true;
    *read = (ConstantRead){block->span, address, place->ptx_site};
    return false;
}

INLINE void access_area(CheckBlock *block, Place *place, unsigned warp, uint32_t lanes, Rows rows) {
    Area *area = place->area;
    CheckForm form = place->form;
    bool is_shared = area->kind == AREA_SHARED;
    bool releases = form.action != CHECK_READ && form.order != ORDER_WEAK &&
                    (!is_shared || block->has_knowledge || form.order >= ORDER_RELEASE);
    if (is_shared && !releases && !block->carried.count &&
        shared_put_off(block, place, warp, lanes, rows[CHECK_ROW_ADDRESS]))
        return;

    if (area->is_constant && form.action == CHECK_READ && !block->carried.count &&
        is_repeated_constant(block, place, lanes, rows[CHECK_ROW_ADDRESS]))
        return;

    Access access;
    uint64_t wide_values[WARP_LANES][2];
    gather_access(block, place, warp, lanes, rows[CHECK_ROW_ADDRESS], &access);
    if (form.action == CHECK_READ && place->needs_value) drop_repeats(block, warp, &access);
    if (form.action == CHECK_WRITE) {
        access.values = form.bytes > 8 ? (char *)wide_values : (char *)rows[CHECK_ROW_VALUE];
        access.value_stride = form.bytes > 8 ? sizeof *wide_values : sizeof **rows;
        FOR_LANES (lane, form.bytes > 8 ? lanes : 0)
            for (int half = 0; half < 2; half++)
                wide_values[lane][half] = rows[CHECK_ROW_VALUE + half][lane];
    }
    uint32_t undefined = is_shared ? shared_access(block, place, warp, &access)
                                   : shadow_access(area, accessor_for(block, area, warp), &access);
    if (undefined || block->carried.count) follow_undefined(block, place, &access, undefined);
    if (releases) release_by_write(block, place, warp, &access);
}

static void report_bad_address(CheckBlock *block, const Place *place, unsigned thread,
                               uint64_t address) {
    const Area *area = place->area;
    bool is_shared = place->form.space == PTX_SHARED || (area && area->kind == AREA_SHARED);
    Party party = party_now(block, thread, place->sites[is_shared]);
    int64_t offset = (int64_t)(address - place->base);
    if (place->form.space == PTX_SHARED) offset = (int32_t)offset;
    if (!area)
        report_wild(address, is_shared, party);
    else if (area->is_freed)
        report_freed(area, offset, party, false);
    else if (!area_holds(area, area->address + (uint64_t)offset, place->form.bytes))
        report_bounds(area, offset, party);
    else
        report_misaligned(area, (uint64_t)offset, place->form.bytes, party);
}

/* A bad access is reported and then made all the same, so the program does what it would have. */
MACHINE_VECTORISED static void access_lanes(CheckBlock *block, unsigned warp, uint32_t lanes,
                                            Rows rows) {
    Place *place = place_of(block, first_lane(lanes), rows);
    const uint64_t *addresses = rows[CHECK_ROW_ADDRESS];
    while (lanes) {
        unsigned first = first_lane(lanes);
        uint32_t done = lanes & lanes_inside(place, addresses);
        Meaning meaning = done ? MEANS_AREA : find_meaning(block, place, addresses[first]);
        if (!done && meaning == MEANS_AREA) done = lanes & lanes_inside(place, addresses);
        if (done) {
            access_area(block, place, warp, done, rows);
        } else if (meaning == MEANS_LOCAL) {
            done = access_local(block, place, warp, lanes, addresses);
        } else {
            if (meaning != MEANS_PARAM)
                report_bad_address(block, place, warp * WARP_LANES + first, addresses[first]);
            done = 1U << first;
        }
        lanes &= ~done;
    }
    block->next_is_copy = false;
}

void check_access(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    access_lanes(block, warp, lanes, rows);
}

MACHINE_VECTORISED static void finish_access(CheckBlock *block, unsigned warp, uint32_t lanes,
                                             Rows rows) {
    Place *place = place_of(block, first_lane(lanes), rows);
    const uint64_t *addresses = rows[CHECK_ROW_ADDRESS];
    /* A thread that ignores what it read cannot count on what came before it. */
    if (place->flow.fate == VALUE_IGNORED) return;
    while (lanes) {
        uint32_t done = lanes & lanes_inside(place, addresses);
        if (!done && find_meaning(block, place, addresses[first_lane(lanes)]) == MEANS_AREA)
            done = lanes & lanes_inside(place, addresses);
        if (done) {
            Access access;
            gather_access(block, place, warp, done, addresses, &access);
            acquire_by_read(block, place, &access);
        }
        lanes &= done ? ~done : lanes - 1;
    }
}

void check_access_done(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    finish_access(block, warp, lanes, rows);
}

/* ---- What only the compiler of the source knew ---- */

MACHINE_VECTORISED static void test_mark(CheckBlock *block, unsigned warp, uint32_t lanes,
                                         Rows rows) {
    unsigned first = first_lane(lanes);
    CheckMark mark = (CheckMark)rows[MARK_ROW_KIND][first];
    block->next_is_copy |= mark == MARK_COPY;
    if (mark == MARK_COPY || mark == MARK_NOTHING) return;
    const uint64_t *values = rows[MARK_ROW_VALUE];
    if (mark == MARK_IS_SET) {
        FOR_LANES (lane, lanes) {
            if (values[lane]) continue;
            SiteId site = site_of(block, (uint32_t)rows[MARK_ROW_SITE][lane], (SiteAccess){0});
            report_undefined(NULL, 0, party_now(block, warp * WARP_LANES + lane, site));
        }
        return;
    }
    uint64_t size = rows[MARK_ROW_SIZE][first], limit = rows[MARK_ROW_LIMIT][first], bad = 0;
    for (uint64_t lane = 0; lane < WARP_LANES; lane++) {
        bool is_bad = mark == MARK_ALIGNED ? (values[lane] & (limit - 1)) != 0
                                           : (values[lane] > limit) | (values[lane] + size > limit);
        bad |= (uint64_t)is_bad << lane;
    }
    FOR_LANES (lane, lanes & bad) {
        SiteAccess kind = {.action = mark == MARK_ALIGNED ? ACTION_ANY : mark == MARK_ARRAY_WRITE};
        kind.bytes = size <= UINT8_MAX ? (uint8_t)size : 0;
        SiteId site = site_of(block, (uint32_t)rows[MARK_ROW_SITE][lane], kind);
        Party party = party_now(block, warp * WARP_LANES + lane, site);
        const Area *area = mark == MARK_ALIGNED ? area_find(values[lane]) : NULL;
        if (mark == MARK_ALIGNED)
            report_misaligned(area, values[lane] - (area ? area->address : 0), limit, party);
        else
            report_local_bounds((int64_t)values[lane], limit, party);
    }
}

void check_mark(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    test_mark(block, warp, lanes, rows);
}
