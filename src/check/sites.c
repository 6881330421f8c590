#include "check/sites.h"

#include "base/hash.h"
#include "base/map.h"
#include "check/hooks.h"
#include "check/runtime.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STACKS = 1 << 14 };

typedef struct {
    SiteAccess access;
    SiteId same_place; /* the site that knows its line, or 0 */
    SourceLine line;
    void **frames; /* return addresses, innermost first and up to a NULL; else it has a line */
} Site;

static Lock sites_lock;
static Site sites[1 << SITE_BITS]; /* each is written once, under the lock, before it is named */
static atomic_size_t site_count = 1;
static Map ids, strings; /* by hash; guarded by the lock */

static uint64_t key_of(Hash hash) { return hash.low | 1; }

static SiteId find(uint64_t key) {
    lock(&sites_lock);
    SiteId id = (SiteId)(uintptr_t)map_get(&ids, key);
    unlock(&sites_lock);
    return id;
}

static SiteId add(uint64_t key, Site site, void *const *frames, size_t frame_count) {
    lock(&sites_lock);
    size_t id = (uintptr_t)map_get(&ids, key);
    if (!id && site_count < 1 << SITE_BITS) {
        if (frames) {
            site.frames = NEW_ARRAY(void *, frame_count + 1);
            memcpy((void *)site.frames, (const void *)frames, frame_count * sizeof *frames);
        }
        id = site_count++;
        sites[id] = site;
        need_memory(map_put(&ids, key, (void *)id));
    }
    unlock(&sites_lock);
    return (SiteId)id;
}

const char *intern(const char *string) {
    if (!string) return NULL;
    uint64_t key = key_of(hash_string((Hash){0}, string));
    lock(&sites_lock);
    char *kept = map_get(&strings, key);
    if (!kept) need_memory(map_put(&strings, key, kept = allocated(strdup(string))));
    unlock(&sites_lock);
    return kept;
}

SiteId site_at_line(SourceLine line, SiteAccess access) {
    line.file = intern(line.file);
    Hash hash = hash_bytes((Hash){(uintptr_t)line.file, line.line}, &access, sizeof access);
    return add(key_of(hash), (Site){.access = access, .line = line}, NULL, 0);
}

static const struct link_map *object_at(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool is_heddle_code(const void *address) {
    const struct link_map *object = object_at(address);
    return object == object_at((const void *)heddle_check_install) || object == object_at(sites);
}

/* The innermost line of the program's own, and failing that, of any. */
static SourceLine look_up(void *const *frames) {
    static Lock lookup_lock;
    SourcePlace found = {0};
    lock(&lookup_lock);
    for (; *frames && !found.own.file; frames++) {
        const struct link_map *object = object_at(*frames);
        if (!object || is_heddle_code(*frames)) continue;
        /* One byte back lies within the call. */
        SourcePlace place = debug_info_place(*object->l_name ? object->l_name : "/proc/self/exe",
                                             (uintptr_t)*frames - 1 - object->l_addr);
        found.own = place.own;
        if (!found.innermost.file) found.innermost = place.innermost;
    }
    unlock(&lookup_lock);
    SourceLine line = found.own.file ? found.own : found.innermost;
    return (SourceLine){intern(line.file), line.line};
}

/* Lines are slow to find, so a stack stands for its line until a report needs that. But recursion
 * makes stacks without end, which must not use up the numbers. */
SiteId site_on_host(SiteAccess access) {
    void *frames[SITE_FRAMES + 1] = {0};
    size_t count = (size_t)backtrace(frames, SITE_FRAMES);
    Hash stack = hash_bytes((Hash){0}, (void *)frames, count * sizeof *frames);
    uint64_t key = key_of(hash_bytes(stack, &access, sizeof access));
    SiteId id = find(key);
    if (id) return id;
    if (site_count > MOST_STACKS) return site_at_line(look_up(frames), access);
    return add(key, (Site){.access = access}, frames, count);
}

SiteId site_with_access(SiteId site, SiteAccess access) {
    uint64_t key = key_of(hash_bytes((Hash){0, site}, &access, sizeof access));
    return add(key, (Site){.access = access, .same_place = site}, NULL, 0);
}

bool site_is_at(SiteId site, SiteId place) { return place && sites[site].same_place == place; }

SiteAccess site_access(SiteId site) { return sites[site].access; }

SourceLine site_line(SiteId id) {
    const Site *site = &sites[sites[id].same_place ? sites[id].same_place : id];
    return site->frames ? look_up(site->frames) : site->line;
}
