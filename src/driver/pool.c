/* A pool keeps accounts only: its memory comes from the device's heap, which does the caching. */
#include "driver/pool.h"

#include "driver/capture.h"

enum { REUSE_RULES = CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES + 1 };

struct Pool {
    Object object;
    unsigned references; /* its handle's, and its allocations' */
    Device *device;
    DeviceSet open_to;
    size_t most_bytes; /* 0 for no limit */
    uint64_t release_threshold, used, most_used;
    uint64_t reserved, most_reserved; /* what a GPU's pool would hold */
    uint64_t observations;            /* the device's, when `reserved` was last right */
    bool is_rule_off[REUSE_RULES];
};

/* A stream's next allocation may take over the memory that this is yet to free. */
typedef struct FreeCommand {
    Command command;
    Allocation *allocation;
    LIST_ENTRY(FreeCommand) link;
} FreeCommand;

static void drop_pool(Object *object) {
    Pool *pool = (Pool *)object;
    if (--pool->references) return;
    for (int i = 0; i < device_count(); i++)
        device_at(i)->open_pools[pool->device->ordinal] -= pool->open_to >> i & 1;
    free(pool);
}

static const ObjectClass PoolClass = {CUDA_ERROR_INVALID_VALUE, drop_pool};

CUmemoryPool pool_handle(const Pool *pool) { return pool ? pool->object.handle : NULL; }

static Pool *create_pool(Device *device) {
    Pool *pool = object_create(sizeof *pool, &PoolClass, NULL);
    if (!pool) return NULL;
    pool->references = 1;
    pool->device = device;
    return pool;
}

static Pool *default_pool(Device *device) {
    if (!device->default_pool) device->default_pool = create_pool(device);
    return device->default_pool;
}

static Pool *current_pool(Device *device) {
    return device->pool ? device->pool : default_pool(device);
}

static void trim(Pool *pool, uint64_t kept_bytes) {
    if (kept_bytes < pool->reserved)
        pool->reserved =
            align_up(kept_bytes > pool->used ? kept_bytes : pool->used, DEVICE_POOL_GRANULE);
}

/* Whenever the program has waited for the device, the pool has let go of what it may not keep. */
static void catch_up(Pool *pool) {
    if (pool->observations != pool->device->observations) trim(pool, pool->release_threshold);
    pool->observations = pool->device->observations;
}

static void count_as_free(Allocation *allocation) {
    if (allocation->pool) {
        catch_up(allocation->pool);
        allocation->pool->used -= allocation->size;
        drop_pool(&allocation->pool->object);
        allocation->pool = NULL;
    }
    allocation_free_behind_work(allocation);
}

/* ---- Allocating and freeing ---- */

static void release_free(Command *command) {
    FreeCommand *pending = (FreeCommand *)command;
    if (pending->link.le_prev) LIST_REMOVE(pending, link);
    if (checker) checker->free(command->check, pending->allocation->address);
    allocation_drop(pending->allocation);
}

/* Without this, a host that runs ahead of a loop of allocate, launch and free would use new memory
 * in every round. */
static HeapBlock take_over_block(Stream *stream, const Device *device, size_t size) {
    HeapBlock block = {0};
    FreeCommand *pending;
    LIST_FOREACH (pending, &stream->pending_frees, link) {
        Allocation *old = pending->allocation;
        if (old->device != device || !heap_block_suits(&old->block, size)) continue;
        block = old->block;
        old->block = (HeapBlock){0};
        LIST_REMOVE(pending, link);
        pending->link.le_prev = NULL;
        break;
    }
    return block;
}

void pool_forget_stream(Stream *stream) {
    FreeCommand *pending;
    LIST_FOREACH (pending, &stream->pending_frees, link) pending->link.le_prev = NULL;
}

static CUresult capture_allocation(Stream *stream, Device *device, size_t size,
                                   CUdeviceptr *result) {
    Operation operation = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC};
    TRY(allocation_create_for_graph(device, size, &operation.allocation));
    *result = operation.allocation->address;
    CUresult status = capture_add(stream, &operation);
    allocation_drop(operation.allocation);
    return status;
}

static CUresult allocate_in_order(Stream *stream, Pool *pool, size_t size, CUdeviceptr *result) {
    REQUIRE(result);
    NEED_MEMORY(pool);
    *result = 0;
    if (!size) return CUDA_SUCCESS;
    if (stream->capture) return capture_allocation(stream, pool->device, size, result);
    TRY(capture_forbid_unsafe_call());
    NEED_MEMORY(!pool->most_bytes || size <= pool->most_bytes - pool->used);
    Allocation *allocation, model = {.size = size,
                                     .owner = OWNER_POOL,
                                     .device = pool->device,
                                     .block = take_over_block(stream, pool->device, size),
                                     .pool = pool};
    TRY(allocation_create(&model, 0, &allocation));
    pool->references++;
    catch_up(pool);
    pool->used += size;
    if (pool->used > pool->reserved) pool->reserved = align_up(pool->used, DEVICE_POOL_GRANULE);
    if (pool->reserved > pool->most_reserved) pool->most_reserved = pool->reserved;
    if (pool->used > pool->most_used) pool->most_used = pool->used;
    *result = allocation->address;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemAllocAsync(CUdeviceptr *result, size_t size, CUstream handle) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    return allocate_in_order(stream, current_pool(stream->object.context->device), size, result);
}

CUresult cpu_cuMemAllocFromPoolAsync(CUdeviceptr *result, size_t size, CUmemoryPool pool_handle,
                                     CUstream handle) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    FIND(Pool, pool, pool_handle);
    return allocate_in_order(stream, pool, size, result);
}

static FreeCommand *create_free(Allocation *allocation, Context *context) {
    static const CommandClass class = {.release = release_free};
    FreeCommand *pending = command_create(sizeof *pending, &class, context);
    if (pending) pending->allocation = allocation_hold(allocation);
    return pending;
}

CUresult pool_free_without_waiting(Allocation *allocation, Context *context) {
    FreeCommand *pending = create_free(allocation, context);
    NEED_MEMORY(pending);
    if (checker) checker->free(NULL, allocation->address);
    count_as_free(allocation);
    stream_put_after_all(&pending->command);
    command_queue(&pending->command);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    if (!address) return CUDA_SUCCESS;
    if (stream->capture) {
        Operation operation = {CU_GRAPH_NODE_TYPE_MEM_FREE,
                               .allocation = allocation_of_graph(address)};
        REQUIRE(operation.allocation && operation.allocation->address == address);
        return capture_add(stream, &operation);
    }
    TRY(capture_forbid_unsafe_call());
    Allocation *allocation = allocation_overlapping(address, 1);
    REQUIRE(allocation && allocation->address == address);
    if (allocation->kind == MEMORY_MANAGED) return CUDA_ERROR_NOT_SUPPORTED;
    REQUIRE(allocation->kind == MEMORY_DEVICE && allocation->owner <= OWNER_GRAPH);
    FreeCommand *pending = create_free(allocation, stream->object.context);
    NEED_MEMORY(pending);
    if (allocation->owner == OWNER_POOL && !checker)
        LIST_INSERT_HEAD(&stream->pending_frees, pending, link);
    count_as_free(allocation);
    return stream_submit(stream, &pending->command);
}

/* ---- Pools ---- */

static CUresult give_pool(const Pool *pool, CUmemoryPool *result) {
    NEED_MEMORY(pool);
    *result = pool->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGetDefaultMemPool(CUmemoryPool *result, CUdevice ordinal) {
    ENTER_DRIVER();
    REQUIRE(result);
    FIND_DEVICE(device, ordinal);
    return give_pool(default_pool(device), result);
}

CUresult cpu_cuDeviceGetMemPool(CUmemoryPool *result, CUdevice ordinal) {
    ENTER_DRIVER();
    REQUIRE(result);
    FIND_DEVICE(device, ordinal);
    return give_pool(current_pool(device), result);
}

CUresult cpu_cuDeviceSetMemPool(CUdevice ordinal, CUmemoryPool handle) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    FIND(Pool, pool, handle);
    REQUIRE(pool->device == device);
    device->pool = pool;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemPoolCreate(CUmemoryPool *result, const CUmemPoolProps *properties) {
    ENTER_DRIVER();
    REQUIRE(result && properties && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
    Device *device;
    TRY(device_of_location(properties->location, &device));
    if (properties->handleTypes) return call_refuse("sharing a memory pool between processes");
    Pool *pool = create_pool(device);
    if (pool) pool->most_bytes = align_up(properties->maxSize, DEVICE_POOL_GRANULE);
    return give_pool(pool, result);
}

CUresult cpu_cuMemPoolDestroy(CUmemoryPool handle) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    REQUIRE(pool != pool->device->default_pool);
    if (pool == pool->device->pool) pool->device->pool = NULL;
    object_destroy(&pool->object);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemPoolTrimTo(CUmemoryPool handle, size_t kept_bytes) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    trim(pool, kept_bytes);
    heap_trim(&pool->device->heap, kept_bytes);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute,
                                   void *result) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    cuuint64_t *bytes = result;
    REQUIRE(result && attribute);
    catch_up(pool);
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: *bytes = pool->release_threshold; break;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: *bytes = pool->used; break;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: *bytes = pool->most_used; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: *bytes = pool->reserved; break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: *bytes = pool->most_reserved; break;
    default:
        REQUIRE(attribute < (unsigned)REUSE_RULES);
        *(int *)result = !pool->is_rule_off[attribute];
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute,
                                   void *value) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    const cuuint64_t *bytes = value;
    REQUIRE(value && attribute);
    catch_up(pool);
    switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: pool->release_threshold = *bytes; break;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
        REQUIRE(*bytes == 0);
        pool->most_used = pool->used;
        break;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
        REQUIRE(*bytes == 0);
        pool->most_reserved = pool->reserved;
        break;
    default:
        REQUIRE(attribute < (unsigned)REUSE_RULES);
        pool->is_rule_off[attribute] = !*(int *)value;
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc *access, size_t count) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    for (size_t i = 0; access && i < count; i++)
        if (access[i].location.id == pool->device->ordinal &&
            access[i].flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
            return CUDA_ERROR_INVALID_DEVICE;
    return device_grant(pool->device, access, count, &pool->open_to);
}

CUresult cpu_cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool handle,
                                CUmemLocation *location) {
    ENTER_DRIVER();
    FIND(Pool, pool, handle);
    Device *device;
    REQUIRE(flags && location);
    TRY(device_of_location(*location, &device));
    bool may = device == pool->device || pool->open_to >> device->ordinal & 1;
    *flags = may ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
    return CUDA_SUCCESS;
}
