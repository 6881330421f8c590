#include "driver/allocation.h"

#include "check/hooks.h"
#include "driver/virtual_memory.h"

#include <search.h>

static void *tree;
static LIST_HEAD(, Allocation) graph_allocations, leaving;
static bool admits_leaving;

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right) {
    const Allocation *a = left, *b = right;
    if (a->address < b->address) return b->address - a->address < a->size ? 0 : -1;
    return a->address - b->address < b->size ? 0 : 1;
}

static Heap *heap_of(const Allocation *allocation) {
    return allocation->kind == MEMORY_DEVICE ? &allocation->device->heap : device_host_heap();
}

bool allocation_list(Allocation *allocation) {
    if (!tsearch(allocation, &tree, compare_ranges)) return false;
    if (allocation->context) LIST_INSERT_HEAD(&allocation->context->allocations, allocation, link);
    return allocation->is_listed = true;
}

void allocation_unlist(Allocation *allocation) {
    if (!allocation->is_listed) return;
    tdelete(allocation, &tree, compare_ranges);
    if (allocation->context) LIST_REMOVE(allocation, link);
    allocation->is_listed = false;
}

static bool find_memory(Allocation *allocation, size_t alignment) {
    size_t padding = alignment > HEAP_ALIGNMENT ? alignment : 0;
    if (!allocation->block.size &&
        !heap_take(heap_of(allocation), allocation->size + padding, &allocation->block))
        return false;
    allocation->address = align_up(allocation->block.address, padding ? alignment : 1);
    return true;
}

void allocation_announce(const Allocation *allocation) {
    static const CheckMemory kinds[] = {[MEMORY_DEVICE] = CHECK_DEVICE_MEMORY,
                                        [MEMORY_MANAGED] = CHECK_MANAGED_MEMORY,
                                        [MEMORY_PINNED] = CHECK_PINNED_MEMORY,
                                        [MEMORY_REGISTERED] = CHECK_REGISTERED_MEMORY,
                                        [MEMORY_RESERVED] = CHECK_DEVICE_MEMORY};
    if (!checker) return;
    bool is_fresh = allocation->kind < MEMORY_REGISTERED && allocation->owner <= OWNER_ARRAY;
    checker->allocate(
        &(CheckAllocation){.address = allocation->address,
                           .size = allocation->size,
                           .memory = kinds[allocation->kind],
                           .variable = allocation->variable,
                           .is_defined = !is_fresh || allocation->shared,
                           .must_be_freed = is_fresh && allocation->owner != OWNER_GRAPH});
}

CUresult allocation_create(const Allocation *model, size_t alignment, Allocation **result) {
    static unsigned long long last_id;
    Allocation *allocation = malloc(sizeof *allocation);
    NEED_MEMORY(allocation);
    *allocation = *model;
    allocation->references = 1;
    allocation->id = ++last_id;
    if ((!allocation->address && !find_memory(allocation, alignment)) ||
        !allocation_list(allocation)) {
        allocation_drop(allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    allocation->was_made = true;
    allocation_announce(allocation);
    *result = allocation;
    return CUDA_SUCCESS;
}

CUresult allocation_create_for_graph(Device *device, size_t size, Allocation **result) {
    TRY(allocation_create(&(Allocation){.size = size, .owner = OWNER_GRAPH, .device = device}, 0,
                          result));
    allocation_unlist(*result);
    LIST_INSERT_HEAD(&graph_allocations, *result, link);
    return CUDA_SUCCESS;
}

size_t allocation_graph_bytes(const Device *device) {
    size_t bytes = 0;
    const Allocation *allocation;
    LIST_FOREACH (allocation, &graph_allocations, link)
        if (allocation->is_listed && allocation->device == device) bytes += allocation->size;
    return align_up(bytes, DEVICE_POOL_GRANULE);
}

Allocation *allocation_of_graph(uint64_t address) {
    Allocation *allocation;
    LIST_FOREACH (allocation, &graph_allocations, link)
        if (address - allocation->address < allocation->size) break;
    return allocation;
}

Allocation *allocation_hold(Allocation *allocation) {
    if (allocation) allocation->references++;
    return allocation;
}

void allocation_drop(Allocation *allocation) {
    if (!allocation || --allocation->references) return;
    if (checker && allocation->was_made) checker->abandon(allocation->address);
    if (allocation->is_leaving || (allocation->owner == OWNER_GRAPH && allocation->was_made))
        LIST_REMOVE(allocation, link);
    if (allocation->shared) shared_drop(allocation->shared);
    free(allocation->advice.items);
    heap_give(heap_of(allocation), allocation->block, allocation->owner == OWNER_PROGRAM);
    free(allocation);
}

void allocation_free(Allocation *allocation) {
    allocation_unlist(allocation);
    allocation_drop(allocation);
}

void allocation_free_behind_work(Allocation *allocation) {
    allocation_unlist(allocation);
    allocation->is_leaving = allocation->owner != OWNER_GRAPH;
    if (allocation->is_leaving) LIST_INSERT_HEAD(&leaving, allocation, link);
    allocation_drop(allocation);
}

void allocation_admit_leaving(bool admit) { admits_leaving = admit; }

Allocation *allocation_overlapping(uint64_t address, size_t size) {
    Allocation key;
    key.address = address;
    key.size = size;
    Allocation **found = tfind(&key, &tree, compare_ranges);
    return found ? *found : NULL;
}

Allocation *allocation_find(uint64_t *address) {
    Allocation *allocation = allocation_overlapping(*address, 1);
    if (allocation) return allocation;
    uint64_t host = (uintptr_t)window_bytes(*address);
    allocation = allocation_overlapping(host, 1);
    if (!allocation || allocation->kind != MEMORY_REGISTERED) return NULL;
    *address = host;
    return allocation;
}

static bool holds(const Allocation *allocation, uint64_t address, size_t size) {
    uint64_t offset = address - allocation->address;
    return offset < allocation->size && size <= allocation->size - offset;
}

static Allocation *leaving_holding(uint64_t address, size_t size) {
    Allocation *allocation;
    LIST_FOREACH (allocation, &leaving, link)
        if (holds(allocation, address, size)) break;
    return allocation;
}

Allocation *allocation_holding(uint64_t *address, size_t size, bool writes) {
    Allocation *allocation = allocation_find(address);
    if (!allocation) allocation = allocation_of_graph(*address);
    if (!allocation || !holds(allocation, *address, size))
        return admits_leaving ? leaving_holding(*address, size) : NULL;
    CUmemAccess_flags access =
        writes ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;
    if (allocation->kind == MEMORY_RESERVED && !virtual_allows(*address, size, access)) return NULL;
    return allocation;
}

char *allocation_bytes(const Allocation *allocation, uint64_t address) {
    return allocation_is_on_device(allocation) ? window_bytes(address) : (char *)(uintptr_t)address;
}

uint64_t allocation_device_address(const Allocation *allocation, uint64_t address) {
    if (allocation->kind != MEMORY_REGISTERED) return address;
    return window_address((void *)(uintptr_t)address);
}
