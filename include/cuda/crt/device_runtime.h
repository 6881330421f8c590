/* The runtime's calls in device code. */
#pragma once

#include "../cuda_runtime.h"

extern "C" {
__device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value);

/* Launching from device code is not supported. Older Thrust and CUB name these in code that they
 * never use, so heddle-cc refuses only a call that reaches the PTX. */
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
                                        unsigned shared_bytes, cudaStream_t stream);
__device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}

/* heddle-cc asks for these when device code names one. A kernel that reaches one is refused. */
#ifdef __HEDDLE_DEVICE_RUNTIME
extern "C" {
__device__ const char *cudaGetErrorString(cudaError_t error);
__device__ const char *cudaGetErrorName(cudaError_t error);
__device__ cudaError_t cudaGetLastError();
__device__ cudaError_t cudaPeekAtLastError();
__device__ cudaError_t cudaGetDevice(int *device);
__device__ cudaError_t cudaGetDeviceCount(int *count);
__device__ cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
__device__ cudaError_t cudaMalloc(void **pointer, size_t bytes);
__device__ cudaError_t cudaFree(void *pointer);
}
#endif
