/* Resources shared with OpenGL. */
#include "base/map.h"
#include "runtime/runtime.h"

#include <pthread.h>

cudaError_t heddle_cudaGLGetDevices(unsigned *count, int *devices, unsigned room,
                                    cudaGLDeviceList list) {
    return IN_CONTEXT(driver.cuGLGetDevices(count, devices, room, (CUGLDeviceList)list));
}

cudaError_t heddle_cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                                unsigned flags) {
    return IN_CONTEXT(
        driver.cuGraphicsGLRegisterBuffer((CUgraphicsResource *)resource, buffer, flags));
}

cudaError_t heddle_cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *resource, unsigned image,
                                               unsigned target, unsigned flags) {
    return IN_CONTEXT(
        driver.cuGraphicsGLRegisterImage((CUgraphicsResource *)resource, image, target, flags));
}

cudaError_t heddle_cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    return IN_CONTEXT(driver.cuGraphicsUnregisterResource((CUgraphicsResource)resource));
}

cudaError_t heddle_cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource,
                                                   unsigned flags) {
    return IN_CONTEXT(driver.cuGraphicsResourceSetMapFlags((CUgraphicsResource)resource, flags));
}

cudaError_t heddle_cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources,
                                            cudaStream_t stream) {
    return IN_CONTEXT(count < 0 ? CUDA_ERROR_INVALID_VALUE
                                : driver.cuGraphicsMapResources(
                                      (unsigned)count, (CUgraphicsResource *)resources, stream));
}

cudaError_t heddle_cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources,
                                              cudaStream_t stream) {
    return IN_CONTEXT(count < 0 ? CUDA_ERROR_INVALID_VALUE
                                : driver.cuGraphicsUnmapResources(
                                      (unsigned)count, (CUgraphicsResource *)resources, stream));
}

cudaError_t heddle_cudaGraphicsResourceGetMappedPointer(void **pointer, size_t *bytes,
                                                        cudaGraphicsResource_t resource) {
    size_t unwanted;
    return IN_CONTEXT(driver.cuGraphicsResourceGetMappedPointer(
        (CUdeviceptr *)pointer, bytes ?: &unwanted, (CUgraphicsResource)resource));
}

cudaError_t heddle_cudaGraphicsSubResourceGetMappedArray(cudaArray_t *array,
                                                         cudaGraphicsResource_t resource,
                                                         unsigned index, unsigned level) {
    return IN_CONTEXT(driver.cuGraphicsSubResourceGetMappedArray(
        (CUarray *)array, (CUgraphicsResource)resource, index, level));
}

/* The older interface, which knows a buffer by its OpenGL name */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map resources_by_buffer;

/* NULL, which every call refuses, for a buffer that is not registered. */
static cudaGraphicsResource_t resource_of(unsigned buffer, bool forget) {
    if (!buffer) return NULL;
    pthread_mutex_lock(&lock);
    cudaGraphicsResource_t resource =
        forget ? map_remove(&resources_by_buffer, buffer) : map_get(&resources_by_buffer, buffer);
    pthread_mutex_unlock(&lock);
    return resource;
}

cudaError_t heddle_cudaGLSetGLDevice(int device) { return heddle_cudaSetDevice(device); }

cudaError_t heddle_cudaGLRegisterBufferObject(unsigned buffer) {
    cudaGraphicsResource_t resource = NULL;
    cudaError_t error =
        heddle_cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone);
    if (error != cudaSuccess) return error;
    pthread_mutex_lock(&lock);
    bool kept = map_put(&resources_by_buffer, buffer, resource);
    pthread_mutex_unlock(&lock);
    if (!kept) heddle_cudaGraphicsUnregisterResource(resource);
    return record(kept ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY);
}

cudaError_t heddle_cudaGLUnregisterBufferObject(unsigned buffer) {
    return heddle_cudaGraphicsUnregisterResource(resource_of(buffer, true));
}

cudaError_t heddle_cudaGLMapBufferObject(void **pointer, unsigned buffer) {
    cudaGraphicsResource_t resource = resource_of(buffer, false);
    return heddle_cudaGraphicsMapResources(1, &resource, NULL)
               ?: heddle_cudaGraphicsResourceGetMappedPointer(pointer, NULL, resource);
}

cudaError_t heddle_cudaGLUnmapBufferObject(unsigned buffer) {
    cudaGraphicsResource_t resource = resource_of(buffer, false);
    return heddle_cudaGraphicsUnmapResources(1, &resource, NULL);
}
