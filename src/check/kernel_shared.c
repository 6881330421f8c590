/* A block's shared memory: its variables, and the rules that hold only there. */
#include "check/definedness.h"
#include "check/kernel.h"

#include <string.h>

enum { WORD_BYTES = 4, MOST_PUT_OFF = 1 << 17, MOST_VOLATILE_RACES = 1024 };

static size_t word_count(const SharedVariable *variable) {
    return variable->area.size / WORD_BYTES + 1;
}

/* ---- Variables ---- */

static void add_variable(CheckBlock *block, const char *name, uint32_t offset, uint64_t size) {
    SharedVariable variable = {.area = {.address = offset,
                                        .size = size,
                                        .bytes = block->abi->shared + offset,
                                        .kind = AREA_SHARED,
                                        .variable = intern(name)}};
    shadow_create(&variable.area);
    need_memory(VEC_PUSH(&block->variables, variable));
}

/* Dynamic shared memory comes last, and has no name. */
static void lay_out(CheckBlock *block) {
    VEC_EACH (variable, &block->variables) {
        shadow_destroy(&variable->area);
        free(variable->arriving);
        VEC_FREE(&variable->put_off);
    }
    block->variables.count = 0;
    const PtxModule *module = code_module(block->command->code);
    uint32_t *offsets = NEW_ARRAY(uint32_t, module->shared_count + 1);
    uint32_t dynamic = ptx_place_shared(module, block->command->kernel, CHECK_SHARED_GAP, offsets);
    need_memory(dynamic != PTX_UNPLACED);
    bool has_dynamic = block->abi->dynamic_shared_bytes != 0;
    for (uint32_t i = 0; i < module->shared_count; i++) {
        if (offsets[i] == PTX_UNPLACED) continue;
        if (module->shared[i]->is_extern)
            has_dynamic = true;
        else
            add_variable(block, module->shared[i]->name, offsets[i], module->shared[i]->size);
    }
    if (has_dynamic) add_variable(block, NULL, dynamic, block->abi->dynamic_shared_bytes);
    free(offsets);
}

void shared_start(CheckBlock *block, bool is_new_launch) {
    if (is_new_launch) lay_out(block);
    VEC_EACH (variable, &block->variables) undefine_all(&variable->area);
    shared_barrier(block);
}

SharedVariable *shared_nearest(CheckBlock *block, int64_t offset) {
    SharedVariable *nearest = NULL;
    int64_t least = INT64_MAX;
    VEC_EACH (variable, &block->variables) {
        int64_t before = (int64_t)variable->area.address - offset;
        int64_t distance = before > 0 ? before : -before - (int64_t)variable->area.size;
        if (distance >= least) continue;
        least = distance;
        nearest = variable;
    }
    return nearest;
}

/* ---- Accesses that are put off. Between two barriers, most variables are only read. ---- */

void shared_barrier(CheckBlock *block) {
    VEC_EACH (variable, &block->variables) {
        variable->quiet = QUIET_NONE;
        variable->put_off.count = 0;
    }
}

static void catch_up(CheckBlock *block, SharedVariable *variable) {
    variable->quiet = QUIET_OVER;
    for (size_t i = 0; i < variable->put_off.count; i++) {
        const Stripe *stripe = &variable->put_off.items[i];
        SiteAccess kind = site_access(cell_site(stripe->cell));
        unsigned warp = cell_thread(stripe->cell) / WARP_LANES;
        shadow_access(&variable->area, accessor_for(block, &variable->area, warp),
                      &(Access){.kind = kind, .size = kind.bytes, .stripes = stripe, .count = 1});
    }
    variable->put_off.count = 0;
}

static bool reads_defined(const Area *area, const Access *access) {
    FOR_STRIPES (stripe, access) {
        uint64_t first = stripe->offset, last = last_offset(stripe);
        uint64_t least = first < last ? first : last, most = first + last - least;
        if ((least ^ most) < PAGE_BYTES &&
            page_has_defined(area, least, most - least + access->size))
            continue;
        FOR_ITEMS_OF (item, stripe, 1)
            if (!page_has_defined(area, item.offset, access->size)) return false;
    }
    return true;
}

bool shared_put_off(CheckBlock *block, const Place *place, const Access *access) {
    SharedVariable *variable = (SharedVariable *)place->area;
    const Area *area = &variable->area;
    QuietClass class = access->kind.is_strong ? QUIET_STRONG : QUIET_READS;
    size_t count = variable->put_off.count;
    if (access->kind.action == CHECK_WRITE ||
        (variable->quiet != class && variable->quiet != QUIET_NONE) || place->is_polled ||
        block->open_copy_count || count >= MOST_PUT_OFF)
        return false;
    if (area->pages->defined_count != area->size && !reads_defined(area, access)) return false;
    if (count + WARP_LANES > variable->put_off.capacity)
        need_memory(vec_reserve((void *)&variable->put_off.items, &variable->put_off.capacity,
                                count + WARP_LANES, sizeof(Stripe)));
    FOR_STRIPES (stripe, access) variable->put_off.items[count++] = *stripe;
    variable->put_off.count = count;
    variable->quiet = class;
    return true;
}

/* ---- Asynchronous copies, which may write at any time until their thread waits ---- */

static void mark_arriving(const OpenCopy *copy, SiteId site) {
    for (unsigned at = 0; at < copy->size; at += WORD_BYTES)
        copy->variable->arriving[(copy->offset + at) / WORD_BYTES] = site;
}

static void open_copies(CheckBlock *block, SharedVariable *variable, unsigned warp,
                        const Access *access) {
    WarpState *state = &block->warps[warp];
    if (!variable->arriving) variable->arriving = NEW_ARRAY(SiteId, word_count(variable));
    FOR_ITEMS (item, access) {
        uint8_t lane = cell_lane(item.cell);
        OpenCopy copy = {variable, (uint32_t)item.offset, state->commits[lane],
                         lane,     (uint8_t)access->size, cell_site(item.cell)};
        need_memory(VEC_PUSH(&state->open_copies, copy));
        mark_arriving(&copy, copy.site);
        block->open_copy_count++;
    }
}

static unsigned copying_thread(const CheckBlock *block, const SharedVariable *variable,
                               uint64_t offset) {
    for (unsigned warp = 0; warp < block->warp_count; warp++)
        VEC_EACH (copy, &block->warps[warp].open_copies)
            if (copy->variable == variable &&
                offset / WORD_BYTES * WORD_BYTES - (copy->offset & -WORD_BYTES) < copy->size)
                return warp * WARP_LANES + copy->lane;
    return 0;
}

static void check_arriving(CheckBlock *block, SharedVariable *variable, const Access *access) {
    FOR_ITEMS (item, access) {
        for (uint64_t at = item.offset; at < item.offset + access->size; at += WORD_BYTES) {
            SiteId site = variable->arriving[at / WORD_BYTES];
            Cell mine = item.cell;
            /* A copy that is partly zeros is told in pieces. */
            if (!site || site == cell_site(mine)) continue;
            report_race(&(Race){&variable->area, at,
                                party_now(block, copying_thread(block, variable, at), site),
                                party_now(block, cell_thread(mine), cell_site(mine)), false});
            return;
        }
    }
}

void commit_copies(CheckBlock *block, unsigned warp, uint32_t lanes) {
    FOR_LANES (lane, lanes) block->warps[warp].commits[lane]++;
}

void await_copies(CheckBlock *block, unsigned warp, uint32_t lanes, uint32_t open_groups) {
    WarpState *state = &block->warps[warp];
    size_t kept = 0;
    VEC_EACH (copy, &state->open_copies) {
        if (!(lanes >> copy->lane & 1) || state->commits[copy->lane] - copy->group <= open_groups) {
            state->open_copies.items[kept++] = *copy;
            continue;
        }
        Area *area = &copy->variable->area;
        mark_arriving(copy, 0);
        catch_up(block, copy->variable);
        shadow_access_range(area, accessor_for(block, area, warp),
                            cell_now(block, area, warp * WARP_LANES + copy->lane, copy->site),
                            site_access(copy->site), copy->offset, copy->size,
                            area->bytes + copy->offset);
    }
    block->open_copy_count -= state->open_copies.count - kept;
    state->open_copies.count = kept;
}

/* ---- Other accesses ---- */

uint32_t shared_access(CheckBlock *block, const Place *place, unsigned warp, const Access *access) {
    SharedVariable *variable = (SharedVariable *)place->area;
    catch_up(block, variable);
    if (place->is_polled && !variable->polled)
        variable->polled = NEW_ARRAY(uint8_t, word_count(variable));
    if (place->is_polled)
        FOR_ITEMS (item, access)
            for (unsigned at = 0; at < access->size; at += WORD_BYTES)
                variable->polled[(item.offset + at) / WORD_BYTES] = true;
    if (block->open_copy_count && variable->arriving) check_arriving(block, variable, access);
    if (access->kind.is_async) open_copies(block, variable, warp, access);
    return shadow_access(&variable->area, accessor_for(block, &variable->area, warp), access);
}

static bool is_on_polled_memory(const Race *race) {
    const SharedVariable *variable = (const SharedVariable *)race->area;
    return variable->polled && variable->polled[race->offset / WORD_BYTES];
}

void shared_defer_race(CheckBlock *block, const Race *race) {
    if (!is_on_polled_memory(race) && block->volatile_races.count < MOST_VOLATILE_RACES)
        need_memory(VEC_PUSH(&block->volatile_races, *race));
}

void shared_end(CheckBlock *block) {
    VEC_EACH (race, &block->volatile_races)
        if (!is_on_polled_memory(race)) report_race(race);
    block->volatile_races.count = 0;
    VEC_EACH (variable, &block->variables) {
        free(variable->polled);
        variable->polled = NULL;
    }
    for (unsigned warp = 0; block->open_copy_count && warp < block->warp_count; warp++) {
        VEC_EACH (copy, &block->warps[warp].open_copies) mark_arriving(copy, 0);
        block->warps[warp].open_copies.count = 0;
    }
    block->open_copy_count = 0;
}
