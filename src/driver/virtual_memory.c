/* Physical memory is a shared mapping outside the window, and cuMemMap maps its pages again. */
#include "driver/virtual_memory.h"

#include "driver/allocation.h"

#include <sys/mman.h>

typedef struct {
    Object object;
    unsigned references; /* its handle's, and its mappings' */
    CUmemAllocationProp properties;
    Device *device;
    void *bytes;
    size_t size;
} Physical;

typedef struct {
    uint64_t address;
    size_t size;
    Physical *physical;
    CUmemAccess_flags access;
} Mapping;

typedef struct {
    uint64_t address, window_address;
    size_t window_size;
} Reservation;

static VEC(Mapping) mappings;
static VEC(Reservation) reservations;

static void drop_physical(Object *object) {
    Physical *physical = (Physical *)object;
    if (--physical->references) return;
    munmap(physical->bytes, physical->size);
    physical->device->heap.used -= physical->size;
    free(physical);
}

static const ObjectClass PhysicalClass = {CUDA_ERROR_INVALID_VALUE, drop_physical};

static bool are_whole_pages(uint64_t address, size_t size) {
    return size && (address | size) % HEAP_PAGE == 0 && address + size > address;
}

static Mapping *mapping_overlapping(uint64_t address, size_t size) {
    VEC_EACH (mapping, &mappings)
        if (mapping->address < address + size && address < mapping->address + mapping->size)
            return mapping;
    return NULL;
}

bool virtual_allows(uint64_t address, size_t size, CUmemAccess_flags access) {
    for (uint64_t end = address + size; address < end;) {
        const Mapping *mapping = mapping_overlapping(address, 1);
        if (!mapping || (access & ~mapping->access)) return false;
        address = mapping->address + mapping->size;
    }
    return true;
}

static CUresult check_whole_mappings(uint64_t address, size_t size) {
    REQUIRE(are_whole_pages(address, size));
    for (uint64_t end = address + size; address < end;) {
        const Mapping *mapping = mapping_overlapping(address, 1);
        REQUIRE(mapping && mapping->address == address && mapping->size <= end - address);
        address += mapping->size;
    }
    return CUDA_SUCCESS;
}

static CUresult check_properties(const CUmemAllocationProp *properties, Device **device) {
    REQUIRE(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
    return device_of_location(properties->location, device);
}

CUresult cpu_cuMemGetAllocationGranularity(size_t *granularity,
                                           const CUmemAllocationProp *properties,
                                           CUmemAllocationGranularity_flags option) {
    Device *device;
    REQUIRE(granularity && option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    TRY(check_properties(properties, &device));
    *granularity = HEAP_PAGE;
    return CUDA_SUCCESS;
}

/* ---- Addresses ---- */

/* CUDA allows the hint to be passed over. */
CUresult cpu_cuMemAddressReserve(CUdeviceptr *result, size_t size, size_t alignment,
                                 CUdeviceptr hint, unsigned long long flags) {
    ENTER_DRIVER();
    REQUIRE(result && are_whole_pages(hint, size) && !(alignment & (alignment - 1)) && !flags);
    if (alignment < HEAP_PAGE) alignment = HEAP_PAGE;
    Reservation reservation = {.window_size = size + alignment};
    NEED_MEMORY(reservation.window_size > size && (reservation.window_address = window_map(
                                                       reservation.window_size, WINDOW_RESERVED)));
    reservation.address = align_up(reservation.window_address, alignment);
    Allocation *allocation, model = {.address = reservation.address,
                                     .size = size,
                                     .kind = MEMORY_RESERVED,
                                     .device = device_at(0)};
    if (VEC_PUSH(&reservations, reservation)) {
        *result = reservation.address;
        if (allocation_create(&model, 0, &allocation) == CUDA_SUCCESS) return CUDA_SUCCESS;
        reservations.count--;
    }
    window_unmap(reservation.window_address, reservation.window_size);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cpu_cuMemAddressFree(CUdeviceptr address, size_t size) {
    ENTER_DRIVER();
    Allocation *allocation = allocation_overlapping(address, 1);
    REQUIRE(allocation && allocation->kind == MEMORY_RESERVED && allocation->address == address);
    REQUIRE(allocation->size == size && !mapping_overlapping(address, size));
    allocation_free(allocation);
    VEC_EACH (reservation, &reservations) {
        if (reservation->address != address) continue;
        window_unmap(reservation->window_address, reservation->window_size);
        *reservation = reservations.items[--reservations.count];
    }
    return CUDA_SUCCESS;
}

/* ---- Memory ---- */

CUresult cpu_cuMemCreate(CUmemGenericAllocationHandle *result, size_t size,
                         const CUmemAllocationProp *properties, unsigned long long flags) {
    ENTER_DRIVER();
    Device *device;
    REQUIRE(result && are_whole_pages(0, size) && !flags);
    TRY(check_properties(properties, &device));
    if (properties->requestedHandleTypes) return call_refuse("sharing memory between processes");
    NEED_MEMORY(size <= device->heap.capacity && device->heap.used + size <= device->heap.capacity);
    void *bytes = mmap(NULL, size, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    NEED_MEMORY(bytes != MAP_FAILED);
    Physical *physical = object_create(sizeof *physical, &PhysicalClass, NULL);
    if (!physical) munmap(bytes, size);
    NEED_MEMORY(physical);
    *physical = (Physical){physical->object, 1, *properties, device, bytes, size};
    physical->properties.allocFlags.compressionType = CU_MEM_ALLOCATION_COMP_NONE;
    device->heap.used += size;
    *result = (uintptr_t)physical->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemRelease(CUmemGenericAllocationHandle handle) {
    ENTER_DRIVER();
    FIND(Physical, physical, handle);
    object_destroy(&physical->object);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                    CUmemGenericAllocationHandle handle) {
    ENTER_DRIVER();
    FIND(Physical, physical, handle);
    REQUIRE(properties);
    *properties = physical->properties;
    return CUDA_SUCCESS;
}

/* ---- Mappings ---- */

CUresult cpu_cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                      CUmemGenericAllocationHandle handle, unsigned long long flags) {
    ENTER_DRIVER();
    FIND(Physical, physical, handle);
    Allocation *range = allocation_overlapping(address, 1);
    REQUIRE(are_whole_pages(address, size) && !flags && range && range->kind == MEMORY_RESERVED);
    REQUIRE(size <= range->address + range->size - address && !mapping_overlapping(address, size));
    if (offset || size != physical->size) return call_refuse("mapping part of an allocation");
    NEED_MEMORY(
        VEC_PUSH(&mappings, (Mapping){address, size, physical, CU_MEM_ACCESS_FLAGS_PROT_NONE}));
    if (mremap(physical->bytes, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, window_bytes(address)) ==
        MAP_FAILED) {
        mappings.count--;
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    physical->references++;
    range->device = physical->device;
    return CUDA_SUCCESS;
}

/* A copy that lost its pages would take the process down, so work in flight is waited for. */
static void await_users(void) {
    Context *context;
    if (context_current(&context) == CUDA_SUCCESS) context_synchronize(context);
}

CUresult cpu_cuMemUnmap(CUdeviceptr address, size_t size) {
    ENTER_DRIVER();
    await_users();
    TRY(check_whole_mappings(address, size));
    NEED_MEMORY(mmap(window_bytes(address), size, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED);
    for (Mapping *mapping; (mapping = mapping_overlapping(address, size));) {
        drop_physical(&mapping->physical->object);
        *mapping = mappings.items[--mappings.count];
    }
    return CUDA_SUCCESS;
}

/* Devices share the window, so the widest access that is asked for holds for them all. */
CUresult cpu_cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access,
                            size_t count) {
    ENTER_DRIVER();
    unsigned flags = 0;
    REQUIRE(access && count);
    for (size_t i = 0; i < count; i++) {
        Device *device;
        TRY(device_of_location(access[i].location, &device));
        flags |= access[i].flags;
    }
    if (flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE) await_users();
    TRY(check_whole_mappings(address, size));
    int protection = flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE ? PROT_READ | PROT_WRITE
                     : flags                                     ? PROT_READ
                                                                 : PROT_NONE;
    NEED_MEMORY(mprotect(window_bytes(address), size, protection) == 0);
    VEC_EACH (mapping, &mappings)
        if (mapping->address - address < size) mapping->access = flags;
    return CUDA_SUCCESS;
}
