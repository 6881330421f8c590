/* The calls that allocate and free at once, rather than in stream order. */
#include "driver/allocation.h"
#include "driver/capture.h"
#include "driver/pool.h"

#include <sys/mman.h>

static CUresult allocate(MemoryKind kind, size_t size, unsigned flags, CUdeviceptr *result) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result && (size || kind == MEMORY_PINNED));
    if (!size) return CUDA_SUCCESS;
    TRY(capture_forbid_unsafe_call());
    *result = 0;
    Allocation *allocation, model = {.size = size,
                                     .kind = kind,
                                     .device = context->device,
                                     .context = context,
                                     .flags = flags};
    TRY(allocation_create(&model, 0, &allocation));
    *result = allocation->address;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemAlloc(CUdeviceptr *address, size_t size) {
    return allocate(MEMORY_DEVICE, size, 0, address);
}

CUresult cpu_cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                             unsigned element_bytes) {
    REQUIRE(pitch && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
    size_t rounded = align_up(width, HEAP_ALIGNMENT), size;
    REQUIRE(rounded >= width && !__builtin_mul_overflow(rounded, height, &size));
    TRY(allocate(MEMORY_DEVICE, size, 0, address));
    *pitch = rounded;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    return allocate(MEMORY_MANAGED, size, flags, address);
}

CUresult cpu_cuMemHostAlloc(void **pointer, size_t size, unsigned flags) {
    REQUIRE(pointer && !(flags & ~(CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                                   CU_MEMHOSTALLOC_WRITECOMBINED)));
    CUdeviceptr address = 0;
    CUresult status = allocate(MEMORY_PINNED, size, flags, &address);
    *pointer = (void *)(uintptr_t)address;
    return status;
}

CUresult cpu_cuMemAllocHost(void **pointer, size_t size) {
    return cpu_cuMemHostAlloc(pointer, size, 0);
}

/* Like pinning, this fails for pages that are not there or cannot be written. Linux before 5.14
 * cannot tell, and refuses even to do so for no pages. */
static bool can_pin(uint64_t address, size_t size, bool is_read_only) {
    void *page = (void *)(uintptr_t)(address & -(uint64_t)WINDOW_PAGE);
    int advice = is_read_only ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
    return madvise(page, address % WINDOW_PAGE + size, advice) == 0 ||
           madvise(page, 0, advice) != 0;
}

CUresult cpu_cuMemHostRegister(void *pointer, size_t size, unsigned flags) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    uint64_t address = (uintptr_t)pointer;
    REQUIRE(pointer && size && address + size > address && !window_holds(address));
    REQUIRE(!(flags & ~(CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                        CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY)));
    TRY(capture_forbid_unsafe_call());
    if (allocation_overlapping(address, size)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    REQUIRE(can_pin(address, size, flags & CU_MEMHOSTREGISTER_READ_ONLY));
    Allocation *allocation, model = {.address = address,
                                     .size = size,
                                     .kind = MEMORY_REGISTERED,
                                     .device = context->device,
                                     .context = context,
                                     .flags = flags};
    return allocation_create(&model, 0, &allocation);
}

/* Kernels may be using it, in the caller's context or in its own. */
static CUresult free_when_idle(Allocation *allocation, Context *context) {
    Context *owner = allocation->context;
    owner = owner && owner != context ? context_hold(owner) : NULL;
    allocation_hold(allocation);
    CUresult status = context_synchronize(context);
    if (owner) {
        context_synchronize(owner);
        context_drop(owner);
    }
    if (status == CUDA_SUCCESS && !allocation->is_listed) status = CUDA_ERROR_INVALID_VALUE;
    if (status == CUDA_SUCCESS && checker) checker->free(NULL, allocation->address);
    if (status == CUDA_SUCCESS) allocation_free(allocation);
    allocation_drop(allocation);
    return status;
}

CUresult cpu_cuMemFree(CUdeviceptr address) {
    ENTER_DRIVER();
    Context *context;
    CUresult status = context_current(&context);
    if (status == CUDA_ERROR_INVALID_CONTEXT)
        return address ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    TRY(status ?: capture_forbid_unsafe_call());
    if (!address) return CUDA_SUCCESS;
    Allocation *allocation = allocation_overlapping(address, 1);
    REQUIRE(allocation && allocation->address == address && allocation->owner <= OWNER_GRAPH);
    REQUIRE(allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_MANAGED);
    if (allocation->owner == OWNER_POOL) return pool_free_without_waiting(allocation, context);
    return free_when_idle(allocation, context);
}

CUresult cpu_cuMemFreeHost(void *pointer) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    if (!pointer) return CUDA_SUCCESS;
    TRY(capture_forbid_unsafe_call());
    Allocation *allocation = allocation_overlapping((uintptr_t)pointer, 1);
    REQUIRE(allocation && allocation->address == (uintptr_t)pointer);
    REQUIRE(allocation->kind == MEMORY_PINNED);
    return free_when_idle(allocation, context);
}

CUresult cpu_cuMemHostUnregister(void *pointer) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(pointer);
    TRY(capture_forbid_unsafe_call());
    Allocation *allocation = allocation_overlapping((uintptr_t)pointer, 1);
    if (!allocation) return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    REQUIRE(allocation->address == (uintptr_t)pointer && allocation->kind == MEMORY_REGISTERED);
    return free_when_idle(allocation, context);
}

CUresult cpu_cuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    const Heap *heap = &context->device->heap;
    GIVE_OPTIONAL(free_bytes, heap->used < heap->capacity ? heap->capacity - heap->used : 0);
    GIVE_OPTIONAL(total_bytes, context->device->total_bytes);
    return CUDA_SUCCESS;
}
