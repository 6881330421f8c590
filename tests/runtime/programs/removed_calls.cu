// What CUDA 13 removed and books still teach. nvcc 13 cannot build this program.
#include "show.h"

__constant__ int step;
__global__ void advance(int *cell) { *cell += step; }

int main() {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    SHOW(properties.deviceOverlap);
    SHOW(properties.clockRate > 0 && properties.memoryClockRate > 0);
    SHOW(properties.computeMode == cudaComputeModeDefault);
    SHOW(properties.kernelExecTimeoutEnabled);

    size_t limit = 0;
    SHOW(cudaThreadSetLimit(cudaLimitStackSize, 4096));
    SHOW(cudaThreadGetLimit(&limit, cudaLimitStackSize));
    SHOW(limit);

    int *cell, five = 5;
    cudaMallocManaged(&cell, sizeof(int));
    *cell = 1;
    SHOW(cudaMemcpyToSymbol("step", &five, sizeof five));
    SHOW(cudaMemcpyToSymbol("absent", &five, sizeof five));
    SHOW(cudaMemAdvise(cell, sizeof(int), cudaMemAdviseSetPreferredLocation, 0));
    SHOW(cudaMemPrefetchAsync(cell, sizeof(int), 0));
    advance<<<1, 1>>>(cell);
    SHOW(cudaMemPrefetchAsync(cell, sizeof(int), cudaCpuDeviceId, 0));
    SHOW(cudaThreadSynchronize());
    SHOW(*cell);

    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, cell);
    SHOW(attributes.isManaged && attributes.memoryType == cudaMemoryTypeDevice);
    SHOW(cudaThreadExit());
    cudaPointerGetAttributes(&attributes, cell);
    SHOW(attributes.type);

    CUcontext context;
    unsigned flags = 0;
    SHOW(cuCtxCreate(&context, CU_CTX_SCHED_BLOCKING_SYNC, 0));
    cuCtxGetFlags(&flags);
    SHOW(flags & CU_CTX_SCHED_MASK);
}
