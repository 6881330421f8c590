#include "engine/window.h"

#include "base/diagnostic.h"
#include "engine/extents.h"

#include <pthread.h>
#include <sys/mman.h>

#define TIB (UINT64_C(1) << 40)

enum { HUGE_PAGE = 2 << 20, SMALLEST_WINDOW = 32 << 20 };

uint64_t window_offset;

static Extent whole;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Extents unused, retired; /* guarded by lock */
static bool no_reuse;           /* likewise */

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
    for (uint64_t size = TIB / 8; size >= SMALLEST_WINDOW; size = size / 4 * 3 & -HUGE_PAGE) {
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

static void open_once(void) {
    if (!open_at_best_place() && !open_anywhere()) {
        complain("no address space is left for the device; see ulimit -v");
        return;
    }
    /* Small negative indices from the first allocation must still land in the window. */
    extents_add(&unused, (Extent){whole.start + window_size() / 64, whole.end});
}

bool window_open(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    return window_offset != 0;
}

bool window_holds(uint64_t address) { return address >= whole.start && address < whole.end; }

uint64_t window_size(void) { return whole.end - whole.start; }

static uint64_t take_addresses(uint64_t size, uint64_t align) {
    pthread_mutex_lock(&lock);
    uint64_t start = extents_take(&unused, size, align);
    if (!start) start = extents_take(&retired, size, align);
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

uint64_t window_map(size_t size, WindowKind kind) {
    if (!window_open() || !size || size > window_size()) return 0;
    size = align_up(size, WINDOW_PAGE);
    bool huge = size >= HUGE_PAGE;
    uint64_t address = take_addresses(size + WINDOW_PAGE, huge ? HUGE_PAGE : WINDOW_PAGE);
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

void window_unmap(uint64_t address, size_t size) {
    size = align_up(size, WINDOW_PAGE);
    reserve(address, size, MAP_FIXED);
    reserve(address + window_offset, size, MAP_FIXED);
    pthread_mutex_lock(&lock);
    extents_add(no_reuse ? &retired : &unused, (Extent){address, address + size + WINDOW_PAGE});
    pthread_mutex_unlock(&lock);
}

void window_stop_reuse(void) {
    pthread_mutex_lock(&lock);
    no_reuse = true;
    pthread_mutex_unlock(&lock);
}
