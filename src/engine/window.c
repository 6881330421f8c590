#include "engine/window.h"

#include "base/diagnostic.h"
#include "base/settings.h"
#include "engine/extents.h"

#include <pthread.h>
#include <sys/mman.h>

#define TIB (UINT64_C(1) << 40)

enum { HUGE_PAGE = 2 << 20, SMALLEST_WINDOW = 32 << 20 };

uint64_t window_offset;
Territories window_territories;

static Extent whole;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A device's territory, or the rest of the window. */
typedef struct {
    Extents unused, retired;
} Region;

static Region common, territories[SETTINGS_MAX_DEVICES]; /* guarded by lock */
static bool no_reuse;                                    /* likewise */

static void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }

static void *reserve(uint64_t at, size_t size, int flags) {
    return mmap(pointer(at), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags,
                -1, 0);
}

/* Takes `at` as a hint only, since sanitizers end a process that insists on their addresses. */
static bool reserve_exactly(uint64_t at, size_t size) {
    void *got = reserve(at, size, 0);
    if (got != MAP_FAILED && got != pointer(at)) munmap(got, size);
    return got == pointer(at);
}

/* Linux puts programs, heaps, libraries and stacks from 80 TiB up, and ASan's shadow below 17.
 * With these two places, every host pointer plus the offset lands in the empty space between. */
static bool open_at_best_place(void) {
    const uint64_t size = 6 * TIB, bytes = 17 * TIB, addresses = 73 * TIB;
    if (!reserve_exactly(bytes, size)) return false;
    if (!reserve_exactly(addresses, size)) {
        munmap(pointer(bytes), size);
        return false;
    }
    whole = (Extent){addresses, addresses + size};
    window_offset = bytes - addresses;
    return true;
}

/* For TSan, Valgrind and limits on address space. */
static bool open_anywhere(void) {
    uint64_t largest = settings()->under_valgrind ? TIB / 128 : TIB / 8;
    for (uint64_t size = largest; size >= SMALLEST_WINDOW; size = size / 4 * 3 & -HUGE_PAGE) {
        /* Ask for double, to leave the program as much as we take. */
        char *got = reserve(0, 4 * size, 0);
        if (got == MAP_FAILED) continue;
        munmap(got + 2 * size + HUGE_PAGE, 2 * size - HUGE_PAGE);
        whole.start = align_up((uintptr_t)got, HUGE_PAGE) + size;
        whole.end = whole.start + size;
        window_offset = -size;
        return true;
    }
    return false;
}

/* Small negative indices from the first allocation must still land in the range. */
static Extent with_margin(Extent range) {
    return (Extent){range.start + (range.end - range.start) / 64, range.end};
}

static void open_once(void) {
    /* Valgrind grants any range, but would take hours to describe so much. */
    if ((settings()->under_valgrind || !open_at_best_place()) && !open_anywhere()) {
        complain("no address space is left for the device; see ulimit -v");
        return;
    }
    extents_add(&common.unused, with_margin(whole));
}

bool window_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    return window_offset != 0;
}

bool window_holds(uint64_t address) { return address >= whole.start && address < whole.end; }

uint64_t window_size(void) { return whole.end - whole.start; }

void window_divide(unsigned devices) {
    if (devices < 2) return;
    uint64_t bits = 63 - (uint64_t)__builtin_clzll(window_size() / 2 / devices);
    uint64_t start = whole.end - ((uint64_t)devices << bits);
    window_territories = (Territories){start, bits};
    common.unused.count = 0;
    extents_add(&common.unused, with_margin((Extent){whole.start, start}));
    for (unsigned i = 0; i < devices; i++, start += UINT64_C(1) << bits)
        extents_add(&territories[i].unused,
                    with_margin((Extent){start, start + (UINT64_C(1) << bits)}));
}

static Region *region_of(uint64_t address) {
    if (!window_territories.bits || address < window_territories.start) return &common;
    return &territories[(address - window_territories.start) >> window_territories.bits];
}

static uint64_t take_addresses(Region *region, uint64_t size, uint64_t align) {
    pthread_mutex_lock(&lock);
    uint64_t start = extents_take(&region->unused, size, align);
    if (!start) start = extents_take(&region->retired, size, align);
    pthread_mutex_unlock(&lock);
    return start;
}

static bool map_fresh(void *at, size_t size, int sharing) {
    return mmap(at, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == at;
}

/* Maps the shared pages at `from` at `to` as well. */
static bool map_again(void *from, void *to, size_t size) {
    return mremap(from, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to;
}

static uint64_t map_in(Region *region, size_t size, WindowKind kind) {
    if (!window_open() || !size || size > window_size()) return 0;
    size = align_up(size, WINDOW_PAGE);
    bool huge = size >= HUGE_PAGE;
    uint64_t address = take_addresses(region, size + WINDOW_PAGE, huge ? HUGE_PAGE : WINDOW_PAGE);
    if (!address || kind == WINDOW_RESERVED) return address;
    void *bytes = window_bytes(address);
    if (!map_fresh(bytes, size, kind == WINDOW_DEVICE ? MAP_PRIVATE : MAP_SHARED) ||
        (kind == WINDOW_MIRRORED && !map_again(bytes, pointer(address), size))) {
        window_unmap(address, size);
        return 0;
    }
    if (huge) madvise(bytes, size, MADV_HUGEPAGE);
    return address;
}

uint64_t window_map(size_t size, WindowKind kind) { return map_in(&common, size, kind); }

uint64_t window_map_for(unsigned device, size_t size) {
    return map_in(&territories[device], size, WINDOW_DEVICE) ?: window_map(size, WINDOW_DEVICE);
}

void window_unmap(uint64_t address, size_t size) {
    size = align_up(size, WINDOW_PAGE);
    reserve(address, size, MAP_FIXED);
    reserve(address + window_offset, size, MAP_FIXED);
    Region *region = region_of(address);
    pthread_mutex_lock(&lock);
    extents_add(no_reuse ? &region->retired : &region->unused,
                (Extent){address, address + size + WINDOW_PAGE});
    pthread_mutex_unlock(&lock);
}

void window_stop_reuse(void) {
    pthread_mutex_lock(&lock);
    no_reuse = true;
    pthread_mutex_unlock(&lock);
}
