/* A warp's accesses: which memory each lane means, and whether it may touch it. */
#include "base/toolkit.h"
#include "check/kernel.h"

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
    place->reads_structs = place->is_librarys || instruction->form->has[MOD_nc] ||
                           instruction->form->vector > 1 || instruction->form->op == OP_TEX;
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
    if (place->is_librarys && is_strong && form.action == CHECK_WRITE)
        block->command->has_librarys_flags = true;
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

static void check_territory(CheckBlock *block, const Place *place, unsigned thread,
                            uint64_t offset) {
    int device = closed_device_at(block->abi, place->base);
    if (device >= 0)
        report_no_peer_access(place->area, offset, (unsigned)device,
                              party_now(block, thread, place->sites[false]));
}

void check_access(CheckBlock *block, unsigned warp, uint32_t lanes, Rows rows) {
    Place *place = place_of(block, rows);
    do {
        Stripe stripes[WARP_LANES];
        Access access;
        uint32_t taken = find_stripes(block, place, warp, lanes, rows, stripes, &access);
        if (taken && block->abi->closed_devices)
            check_territory(block, place, warp * WARP_LANES + first_lane(taken), stripes->offset);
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
