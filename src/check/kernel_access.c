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
    place->is_librarys = is_library_file(code_line(code, site).file);
    const PtxInstruction *instruction = code_instruction(code, site);
    place->is_mbarrier = form.order != ORDER_WEAK &&
                         (instruction->form->op == OP_MBARRIER || instruction->form->op == OP_CP);
    /* An atomic computes with what it reads, unless it only exchanges it. */
    place->needs_value = place->flow.fate == VALUE_USED ||
                         (form.action >= CHECK_ATOMIC && !instruction->form->has[MOD_exch]);
    if (form.is_async || place->flow.is_copied_along) place->needs_value = false;
    /* CUB 1 makes its flags by bypassing the first cache, as was the way before PTX had scopes. */
    bool is_old_flag = form.order == ORDER_WEAK && !form.is_async &&
                       instruction->form->has[MOD_cg] && place->is_librarys;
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

INLINE Place *place_of(CheckBlock *block, Rows rows) {
    uint64_t key = rows[CHECK_ROW_HEAD][HEAD_PLACE];
    Place *place = &block->places[((key >> 32) * 2 + (key & 1)) % CACHED_PLACES];
    if (place->key != key || place->launch != block->span) describe_place(block, place, key);
    return place;
}

INLINE uint64_t address_of(Rows rows, unsigned lane) {
    const uint64_t *head = rows[CHECK_ROW_HEAD];
    unsigned within = lane & (head[HEAD_PIECE] - 1);
    return rows[CHECK_ROW_ADDRESS][lane - within] + (within ? within * head[HEAD_STRIDE] : 0);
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
    area = area_once_registered(address + check_window);
    return choose_area(place, area, area ? area->address - check_window : 0);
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

static void follow_undefined(CheckBlock *block, const Place *place, const Access *access,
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
        else if (is_undefined)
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

/* Returns the lanes that it dealt with: those with the same offset as the first. */
static uint32_t access_local(CheckBlock *block, const Place *place, unsigned warp, uint32_t lanes,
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

/* ---- Areas ---- */

/* Addresses that had no shape for the compiler often have one all the same. Returns the lanes whose
 * address lies `stride` after the one before. */
MACHINE_VECTORISED static uint32_t lanes_in_step(const uint64_t *addresses, int32_t stride) {
    uint64_t lanes = 0;
    /* Lane 0 looks at the row before, to no effect: a loop of 32 makes better vector code. */
    for (int64_t lane = 0; lane < WARP_LANES; lane++)
        lanes |= (uint64_t)(addresses[lane] - addresses[lane - 1] == (uint64_t)stride) << lane;
    return (uint32_t)lanes;
}

/* Makes an access of the lanes that lie aligned within the place's area, and returns them. */
INLINE uint32_t find_stripes(const CheckBlock *block, const Place *place, unsigned warp,
                             uint32_t lanes, Rows rows, Stripe *stripes, Access *access) {
    static const uint32_t piece_starts[] = {~0U, 0x55555555, 0x11111111, 0x01010101, 0x00010001, 1};
    const Area *area = place->area;
    uint64_t size = place->form.bytes, base = place->base;
    if (!area || area->size < size) return 0;
    const uint64_t *addresses = rows[CHECK_ROW_ADDRESS];
    unsigned piece = (unsigned)rows[CHECK_ROW_HEAD][HEAD_PIECE];
    uint32_t in_step = ~piece_starts[first_lane(piece)], pairs = lanes & lanes << 1, taken = 0;
    int32_t stride = piece > 1 ? (int32_t)rows[CHECK_ROW_HEAD][HEAD_STRIDE] : 0;
    if (piece == 1 && pairs) {
        stride = (int32_t)(addresses[last_lane(pairs)] - addresses[last_lane(pairs) - 1]);
        in_step = lanes_in_step(addresses, stride);
    }
    in_step = stride & (size - 1) ? 0 : in_step & pairs;

    bool is_shared = area->kind == AREA_SHARED;
    Cell cell = cell_now(block, area, warp * WARP_LANES, place->sites[is_shared]);
    Stripe *next = stripes;
    for (uint64_t last = area->size - size; lanes;) {
        unsigned lane = first_lane(lanes), within = lane & (piece - 1);
        uint64_t address = addresses[lane - within] + (uint64_t)((int64_t)stride * within);
        *next = (Stripe){cell + lane * NEXT_LANE, address - base, stride,
                         first_lane(~(in_step >> lane >> 1)) + 1};
        bool is_good = next->offset <= last && !(address & (size - 1));
        if (!is_good || last_offset(next) > last) next->count = 1;
        uint32_t its_lanes = ALL_LANES >> (WARP_LANES - next->count) << lane;
        lanes -= its_lanes;
        taken += is_good ? its_lanes : 0;
        next += is_good;
    }
    *access = (Access){place->kinds[is_shared], size, stripes, (size_t)(next - stripes), NULL, 0};
    return taken;
}

/* No kernel writes constant memory, so one read of a place stands for all of its launch's. */
INLINE bool is_repeated_constant(CheckBlock *block, const Place *place, const Access *access) {
    if (access->count > 1 || access->stripes->stride) return false;
    uint64_t address = place->base + access->stripes->offset;
    ConstantRead *read =
        &block->constant_reads[(address / 4 + place->ptx_site) % CACHED_CONSTANT_READS];
    if (read->launch == block->span && read->address == address &&
        read->ptx_site == place->ptx_site)
        return true;
    *read = (ConstantRead){block->span, address, place->ptx_site};
    return false;
}

INLINE void access_area(CheckBlock *block, Place *place, unsigned warp, Access *access, Rows rows) {
    Area *area = place->area;
    CheckForm form = place->form;
    bool is_shared = area->kind == AREA_SHARED;
    bool releases = form.order != ORDER_WEAK && form.action != CHECK_READ &&
                    (!is_shared || block->has_knowledge || form.order >= ORDER_RELEASE);
    if (!releases && !block->carried.count &&
        (is_shared ? shared_put_off(block, place, access)
                   : area->is_constant && form.action == CHECK_READ &&
                         is_repeated_constant(block, place, access)))
        return;

    uint64_t wide_values[WARP_LANES][2];
    if (form.action == CHECK_WRITE) {
        access->values = form.bytes > 8 ? (char *)wide_values : (char *)rows[CHECK_ROW_VALUE];
        access->value_stride = form.bytes > 8 ? sizeof *wide_values : sizeof **rows;
        for (unsigned lane = 0; form.bytes > 8 && lane < WARP_LANES; lane++)
            for (int half = 0; half < 2; half++)
                wide_values[lane][half] = rows[CHECK_ROW_VALUE + half][lane];
    }
    uint32_t undefined = is_shared ? shared_access(block, place, warp, access)
                                   : shadow_access(area, accessor_for(block, area, warp), access);
    if (undefined || block->carried.count) follow_undefined(block, place, access, undefined);
    if (releases) release_by_write(block, place, warp, access);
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

/* Whether the first lane's access lies aligned within the place's area, once that is the right one.
 */
static bool finds_area(CheckBlock *block, Place *place, uint64_t address, Meaning *meaning) {
    *meaning = find_meaning(block, place, address);
    return *meaning == MEANS_AREA && !(address & (place->form.bytes - 1U)) &&
           area_holds(place->area, place->area->address + address - place->base, place->form.bytes);
}

/* For lanes that missed the place's area. Returns those that it has dealt with: none, if it has
 * found the first one's area. A bad access is reported and then made all the same. */
static uint32_t access_elsewhere(CheckBlock *block, Place *place, unsigned warp, uint32_t lanes,
                                 Rows rows) {
    unsigned first = first_lane(lanes);
    uint64_t address = address_of(rows, first);
    Meaning meaning;
    if (finds_area(block, place, address, &meaning)) return 0;
    if (meaning == MEANS_LOCAL) return access_local(block, place, warp, lanes, rows);
    if (meaning != MEANS_PARAM)
        report_bad_address(block, place, warp * WARP_LANES + first, address);
    return 1U << first;
}

void check_access(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    Place *place = place_of(block, rows);
    do {
        Stripe stripes[WARP_LANES];
        Access access;
        uint32_t taken = find_stripes(block, place, warp, lanes, rows, stripes, &access);
        if (taken) access_area(block, place, warp, &access, rows);
        lanes -= taken;
        if (lanes) lanes -= access_elsewhere(block, place, warp, lanes, rows);
    } while (lanes);
}

void check_access_done(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    Place *place = place_of(block, rows);
    /* A thread that ignores what it read cannot count on what came before it. */
    if (place->flow.fate == VALUE_IGNORED) return;
    while (lanes) {
        Stripe stripes[WARP_LANES];
        Access access;
        Meaning meaning;
        uint32_t taken = find_stripes(block, place, warp, lanes, rows, stripes, &access);
        if (taken) acquire_by_read(block, place, &access);
        lanes -= taken;
        if (lanes && !finds_area(block, place, address_of(rows, first_lane(lanes)), &meaning))
            lanes &= lanes - 1;
    }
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
