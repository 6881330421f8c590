/* Allocating and freeing memory of every kind, and asking about it. */
#include "runtime/runtime.h"

#include <string.h>

SAME_LAYOUT(cudaMemPoolProps, CUmemPoolProps);
SAME_LAYOUT(cudaMemAccessDesc, CUmemAccessDesc);
SAME_LAYOUT(cudaIpcMemHandle_t, CUipcMemHandle);

/* The driver refuses to allocate nothing; the runtime gives NULL for it. */
static CUresult allocate_nothing(void **pointer) {
    if (!pointer) return CUDA_ERROR_INVALID_VALUE;
    *pointer = NULL;
    return CUDA_SUCCESS;
}

#define ALLOCATE(pointer, bytes, call)                                                             \
    IN_CONTEXT((pointer) && (bytes) ? (call) : allocate_nothing(pointer))

cudaError_t heddle_cudaMalloc(void **pointer, size_t bytes) {
    return ALLOCATE(pointer, bytes, driver.cuMemAlloc((CUdeviceptr *)pointer, bytes));
}

cudaError_t heddle_cudaMallocPitch(void **pointer, size_t *pitch, size_t width_bytes,
                                   size_t height) {
    enum { SMALLEST_ELEMENT = 4 };
    if (!pitch) return record(CUDA_ERROR_INVALID_VALUE);
    *pitch = 0;
    return ALLOCATE(pointer, width_bytes && height,
                    driver.cuMemAllocPitch((CUdeviceptr *)pointer, pitch, width_bytes, height,
                                           SMALLEST_ELEMENT));
}

cudaError_t heddle_cudaMalloc3D(cudaPitchedPtr *pointer, cudaExtent extent) {
    size_t rows = 0;
    if (!pointer) return record(CUDA_ERROR_INVALID_VALUE);
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return record(CUDA_ERROR_INVALID_VALUE);
    pointer->xsize = extent.width;
    pointer->ysize = extent.height;
    return heddle_cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t heddle_cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    return ALLOCATE(pointer, bytes, driver.cuMemAllocManaged((CUdeviceptr *)pointer, bytes, flags));
}

cudaError_t heddle_cudaFree(void *pointer) {
    return IN_CONTEXT(driver.cuMemFree((CUdeviceptr)pointer));
}

cudaError_t heddle_cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    size_t unwanted;
    return IN_CONTEXT(driver.cuMemGetInfo(free_bytes ?: &unwanted, total_bytes ?: &unwanted));
}

/* Host memory */

cudaError_t heddle_cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return ALLOCATE(pointer, bytes, driver.cuMemHostAlloc(pointer, bytes, flags));
}

cudaError_t heddle_cudaMallocHost(void **pointer, size_t bytes) {
    return heddle_cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t heddle_cudaFreeHost(void *pointer) { return IN_CONTEXT(driver.cuMemFreeHost(pointer)); }

cudaError_t heddle_cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
    return IN_CONTEXT(driver.cuMemHostRegister(pointer, bytes, flags));
}

cudaError_t heddle_cudaHostUnregister(void *pointer) {
    return IN_CONTEXT(driver.cuMemHostUnregister(pointer));
}

cudaError_t heddle_cudaHostGetDevicePointer(void **device_pointer, void *pointer, unsigned flags) {
    return IN_CONTEXT(
        driver.cuMemHostGetDevicePointer((CUdeviceptr *)device_pointer, pointer, flags));
}

cudaError_t heddle_cudaHostGetFlags(unsigned *flags, void *pointer) {
    return IN_CONTEXT(driver.cuMemHostGetFlags(flags, pointer));
}

cudaError_t heddle_cudaPointerGetAttributes(cudaPointerAttributes *attributes,
                                            const void *pointer) {
    if (!attributes) return record(CUDA_ERROR_INVALID_VALUE);
    cudaPointerAttributes found = {0};
    unsigned type = 0;
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void *answers[] = {&type, &found.isManaged, &found.device, &found.devicePointer,
                       &found.hostPointer};
    cudaError_t error = IN_CONTEXT(driver.cuPointerGetAttributes(
        sizeof asked / sizeof *asked, asked, answers, (CUdeviceptr)pointer));
    if (error != cudaSuccess) return error;

    found.memoryType = (cudaMemoryType)type;
    found.type = found.isManaged ? cudaMemoryTypeManaged : found.memoryType;
    if (found.type == cudaMemoryTypeUnregistered) {
        found.device = cudaInvalidDeviceId;
        found.hostPointer = (void *)pointer;
    }
    *attributes = found;
    return cudaSuccess;
}

/* Managed memory */

static CUmemLocation location_to_driver(cudaMemLocation location) {
    return (CUmemLocation){(CUmemLocationType)location.type, location.id};
}

cudaError_t heddle_cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation location,
                                        unsigned flags, cudaStream_t stream) {
    return IN_CONTEXT(driver.cuMemPrefetchAsync((CUdeviceptr)pointer, bytes,
                                                location_to_driver(location), flags, stream));
}

cudaError_t heddle_cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                                 cudaMemLocation location) {
    return IN_CONTEXT(driver.cuMemAdvise((CUdeviceptr)pointer, bytes, (CUmem_advise)advice,
                                         location_to_driver(location)));
}

cudaError_t heddle_cudaMemRangeGetAttribute(void *value, size_t value_bytes,
                                            cudaMemRangeAttribute attribute, const void *pointer,
                                            size_t bytes) {
    return IN_CONTEXT(driver.cuMemRangeGetAttribute(
        value, value_bytes, (CUmem_range_attribute)attribute, (CUdeviceptr)pointer, bytes));
}

cudaError_t heddle_cudaMemRangeGetAttributes(void **values, size_t *value_bytes,
                                             cudaMemRangeAttribute *attributes, size_t count,
                                             const void *pointer, size_t bytes) {
    if (!values || !value_bytes || !attributes) return record(CUDA_ERROR_INVALID_VALUE);
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < count && error == cudaSuccess; i++)
        error = heddle_cudaMemRangeGetAttribute(values[i], value_bytes[i], attributes[i], pointer,
                                                bytes);
    return error;
}

/* Stream-ordered memory */

cudaError_t heddle_cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return ALLOCATE(pointer, bytes, driver.cuMemAllocAsync((CUdeviceptr *)pointer, bytes, stream));
}

cudaError_t heddle_cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
    return ALLOCATE(pointer, bytes,
                    driver.cuMemAllocFromPoolAsync((CUdeviceptr *)pointer, bytes, pool, stream));
}

cudaError_t heddle_cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return IN_CONTEXT(pointer ? driver.cuMemFreeAsync((CUdeviceptr)pointer, stream) : CUDA_SUCCESS);
}

cudaError_t heddle_cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return WITH_DEVICE(device, driver.cuDeviceGetDefaultMemPool(pool, device));
}

cudaError_t heddle_cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return WITH_DEVICE(device, driver.cuDeviceGetMemPool(pool, device));
}

cudaError_t heddle_cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return WITH_DEVICE(device, driver.cuDeviceSetMemPool(device, pool));
}

cudaError_t heddle_cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *props) {
    return IN_CONTEXT(driver.cuMemPoolCreate(pool, (const CUmemPoolProps *)props));
}

cudaError_t heddle_cudaMemPoolDestroy(cudaMemPool_t pool) {
    return IN_CONTEXT(driver.cuMemPoolDestroy(pool));
}

cudaError_t heddle_cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
    return IN_CONTEXT(driver.cuMemPoolTrimTo(pool, kept_bytes));
}

cudaError_t heddle_cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                           void *value) {
    return IN_CONTEXT(driver.cuMemPoolGetAttribute(pool, (CUmemPool_attribute)attribute, value));
}

cudaError_t heddle_cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute,
                                           void *value) {
    return IN_CONTEXT(driver.cuMemPoolSetAttribute(pool, (CUmemPool_attribute)attribute, value));
}

cudaError_t heddle_cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *access,
                                        size_t count) {
    return IN_CONTEXT(driver.cuMemPoolSetAccess(pool, (const CUmemAccessDesc *)access, count));
}

cudaError_t heddle_cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                        cudaMemLocation *location) {
    return IN_CONTEXT(
        driver.cuMemPoolGetAccess((CUmemAccess_flags *)flags, pool, (CUmemLocation *)location));
}

/* Sharing between processes */

cudaError_t heddle_cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer) {
    return IN_CONTEXT(driver.cuIpcGetMemHandle((CUipcMemHandle *)handle, (CUdeviceptr)pointer));
}

cudaError_t heddle_cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned flags) {
    CUipcMemHandle same;
    memcpy(&same, &handle, sizeof same);
    return IN_CONTEXT(driver.cuIpcOpenMemHandle((CUdeviceptr *)pointer, same, flags));
}

cudaError_t heddle_cudaIpcCloseMemHandle(void *pointer) {
    return IN_CONTEXT(driver.cuIpcCloseMemHandle((CUdeviceptr)pointer));
}
