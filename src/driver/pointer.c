/* What a program may ask about a pointer. */
#include "driver/allocation.h"
#include "driver/pool.h"

#include <string.h>

CUresult cpu_cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr pointer) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    uint64_t address = pointer;
    Allocation *allocation = allocation_find(&address);
    if (!allocation) return CUDA_ERROR_NOT_FOUND;
    GIVE_OPTIONAL(base, pointer - (address - allocation->address));
    GIVE_OPTIONAL(size, allocation->size);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemHostGetDevicePointer(CUdeviceptr *result, void *pointer, unsigned flags) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    Allocation *allocation = allocation_overlapping((uintptr_t)pointer, 1);
    REQUIRE(result && flags == 0 && allocation && allocation_is_on_host(allocation));
    *result = allocation_device_address(allocation, (uintptr_t)pointer);
    return CUDA_SUCCESS;
}

CUresult cpu_cuMemHostGetFlags(unsigned *flags, void *pointer) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    Allocation *allocation = allocation_overlapping((uintptr_t)pointer, 1);
    REQUIRE(flags && allocation && !allocation_is_on_device(allocation));
    *flags = allocation->flags | CU_MEMHOSTALLOC_DEVICEMAP;
    return CUDA_SUCCESS;
}

/* ---- Attributes ---- */

static CUresult give(void *value, uint64_t fact, size_t size) {
    memcpy(value, &fact, size);
    return CUDA_SUCCESS;
}

/* For an unknown pointer, every attribute has its default. */
static CUresult give_attribute(void *value, CUpointer_attribute attribute, uint64_t address) {
    static const Allocation unknown;
    const Allocation *found = allocation_find(&address), *it = found ? found : &unknown;
    CUcontext context = it->context ? it->context->object.handle
                        : found     ? it->device->primary
                                    : NULL;
    CUmemorytype type = allocation_is_on_host(it) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    REQUIRE(value);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(value, (uintptr_t)context, 8);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(value, found ? type : 0, 4);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return give(value, found ? allocation_device_address(it, address) : 0, 8);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return give(value, found && allocation_is_on_device(it) ? 0 : address, 8);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return give(value, it->id, 8);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(value, it->kind == MEMORY_MANAGED, 4);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return give(value, found ? it->device->ordinal : CU_DEVICE_INVALID, 4);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return give(value, it->address, 8);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return give(value, it->size, 8);
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return give(value, allocation_holding(&address, 1, false) != NULL, 4);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return give(value, found ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : 0, 4);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return give(value, (uintptr_t)pool_handle(it->pool), 8);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return give(value, CU_MEM_HANDLE_TYPE_NONE, 8);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return give(value, it->kind == MEMORY_MANAGED || it->syncs_operations, 4);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        return give(value, found && it->kind == MEMORY_DEVICE && it->owner == OWNER_PROGRAM, 4);
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return give(value, false, 4);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cpu_cuPointerGetAttribute(void *value, CUpointer_attribute attribute,
                                   CUdeviceptr pointer) {
    ENTER_DRIVER();
    uint64_t address = pointer;
    Allocation *allocation = allocation_find(&address);
    REQUIRE(allocation);
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || !allocation_is_on_device(allocation));
    return give_attribute(value, attribute, pointer);
}

CUresult cpu_cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                    CUdeviceptr pointer) {
    ENTER_DRIVER();
    REQUIRE(count && attributes && values);
    for (unsigned i = 0; i < count; i++) TRY(give_attribute(values[i], attributes[i], pointer));
    return CUDA_SUCCESS;
}

CUresult cpu_cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
                                   CUdeviceptr pointer) {
    ENTER_DRIVER();
    uint64_t address = pointer;
    Allocation *allocation = allocation_find(&address);
    REQUIRE(value && allocation && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    allocation->syncs_operations = *(const unsigned *)value;
    return CUDA_SUCCESS;
}
