/* Explaining the findings of races.h that concern one access. */
#include "check/describe.h"
#include "check/report.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Below this, an address is a null pointer's. Nothing of the host's is mapped there. */
enum { NULL_PAGES = 1 << 16 };

static Finding *begin(FindingKind kind, Party party, const char *headline) {
    Finding *finding = report_begin(kind, party.site, party.site);
    if (!finding) return NULL;
    finding_headline(finding, party.at.span, "%s", headline);
    describe_party(finding, party, party.at.span->kind != SPAN_KERNEL);
    return finding;
}

static void end(Finding *finding, const char *cure) {
    finding_say(finding, "cure", "%s", cure);
    report_end(finding);
}

void report_freed(const Area *area, int64_t offset, Party party, bool ran_first) {
    Finding *finding = begin(FINDING_USE_AFTER_FREE, party, "use of freed memory");
    if (!finding) return;
    describe_memory(finding, area, offset);
    finding_origin(finding, "freed", area->freed_at, "freed");
    if (ran_first)
        finding_say(finding, "why",
                    "The access happened to run first, but nothing orders it "
                    "before the free.");
    end(finding, ran_first ? "Make the free wait for the access: between streams, through an event."
                           : "Free the memory later, or drop the pointers that were saved before.");
}

void report_bounds(const Area *area, int64_t offset, Party party) {
    Finding *finding = begin(FINDING_OUT_OF_BOUNDS, party, "access out of bounds");
    if (!finding) return;
    describe_memory(finding, area, offset);
    end(finding, area->kind == AREA_SHARED && !area->variable
                     ? "Check the index, and the number of bytes that the launch asks for."
                     : "Check the index against the size, which is in bytes.");
}

void report_array_bounds(int64_t offset, uint64_t size, Party party) {
    Finding *finding = begin(FINDING_OUT_OF_BOUNDS, party, "access out of bounds");
    if (!finding) return;
    if (size)
        finding_say(finding, "memory", "byte %" PRId64 " of an array of %" PRIu64 " bytes", offset,
                    size);
    else
        finding_say(finding, "memory", "outside a local array");
    end(finding, "Check the index against the array's length.");
}

void report_surface_bounds(Party party) {
    Finding *finding = begin(FINDING_OUT_OF_BOUNDS, party, "access outside a surface");
    if (finding) end(finding, "Check the coordinates, of which x is in bytes.");
}

/* Reserved addresses count, so the window's are mapped on both sides of its offset. */
static bool is_mapped(uint64_t address) {
    unsigned char resident;
    return mincore((void *)(address & -(uint64_t)getpagesize()), 1, &resident) == 0;
}

void report_wild(uint64_t address, bool is_shared, Party party) {
    bool is_host = !is_shared && is_mapped(address) && !is_mapped(address + check_window);
    Finding *finding = is_host ? begin(FINDING_HOST_POINTER, party, "use of a host pointer")
                               : begin(FINDING_OUT_OF_BOUNDS, party, "access out of bounds");
    if (!finding) return;
    const Area *registered = is_host ? area_find(address) : NULL;
    finding_say(finding, "memory", "address 0x%" PRIx64 ", %s", address,
                is_shared              ? "in a kernel that has no shared memory"
                : registered           ? "the host's address for registered memory"
                : is_host              ? "in the host's ordinary memory, which kernels cannot reach"
                : address < NULL_PAGES ? "through a null pointer"
                                       : "far from every allocation");
    end(finding, registered ? "Pass the pointer that cudaHostGetDevicePointer gives."
                 : is_host  ? "Copy the data to memory from cudaMalloc, or use cudaMallocManaged. "
                              "Pointers inside structs need this too."
                            : "Check the index, and that the pointer was allocated and passed.");
}

void report_misaligned(const Area *area, uint64_t offset, uint64_t alignment, Party party) {
    Finding *finding = begin(FINDING_MISALIGNED, party, "misaligned access");
    if (!finding) return;
    if (area) describe_memory(finding, area, (int64_t)offset);
    finding_say(finding, "why", "The type needs an address that is a multiple of %" PRIu64 ".",
                alignment);
    end(finding, "Round the offset up to that, or access the elements one by one.");
}

void report_undefined(const Area *area, uint64_t offset, Party party) {
    Finding *finding = begin(FINDING_UNINITIALIZED, party, "read of uninitialised memory");
    if (!finding) return;
    if (area)
        describe_memory(finding, area, (int64_t)offset);
    else
        finding_say(finding, "memory", "a local variable, or a member of a struct copied into one");
    finding_say(finding, "why", "Nothing has given these bytes a value. They may happen to be 0.");
    end(finding, !area || area->kind == AREA_SHARED
                     ? "Write every element that is read, the spare ones too."
                     : "Set or copy all of it first. cudaMemset and cudaMemcpy count in bytes.");
}

void report_device_pointer(const Area *area, uint64_t offset, Party party) {
    Finding *finding = begin(FINDING_DEVICE_POINTER, party, "use of a device pointer on the host");
    if (!finding) return;
    describe_memory(finding, area, (int64_t)offset);
    end(finding, "Copy the data with cudaMemcpy, or allocate it with cudaMallocManaged.");
}

void report_no_peer_access(const Area *area, uint64_t offset, unsigned device, Party party) {
    Finding *finding = begin(FINDING_PEER_ACCESS, party, "use of another device's memory");
    if (!finding) return;
    describe_memory(finding, area, (int64_t)offset);
    finding_say(finding, "why", "It is on device %u, to which this one has no peer access.",
                device);
    end(finding, "Allocate after cudaSetDevice, copy with cudaMemcpyPeer, or call "
                 "cudaDeviceEnablePeerAccess.");
}

void report_leak(const Area *area) {
    Finding *finding = report_begin(FINDING_LEAK, area->allocated_at, area->allocated_at);
    if (!finding) return;
    finding_headline(finding, NULL, "memory that was never freed");
    finding_access(finding, area->allocated_at, "%" PRIu64 " bytes of %s, allocated here",
                   area->size, describe_kind(area));
    report_end(finding);
}
