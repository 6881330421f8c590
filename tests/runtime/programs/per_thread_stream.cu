// Built with --default-stream per-thread: stream 0 is each host thread's own.
#include "show.h"

#include <thread>

__global__ void gate(volatile int *open) {
    while (!*open) {
    }
}

__global__ void increment(int *cell) { ++*cell; }

int main() {
    int *open, *cell;
    cudaMallocHost(&open, sizeof(int));
    cudaMalloc(&cell, sizeof(int));
    increment<<<1, 1>>>(cell);
    cudaDeviceSynchronize();

    *open = 0;
    gate<<<1, 1>>>(open);
    SHOW(cudaStreamQuery(cudaStreamPerThread));
    // On the legacy stream, any of these calls would wait behind the gate for ever.
    std::thread([cell] {
        int value = 0;
        SHOW(cudaMemset(cell, 1, sizeof(int)));
        increment<<<1, 1>>>(cell);
        SHOW(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost));
        SHOW(value);
        SHOW(cuMemsetD32((CUdeviceptr)cell, 5, 1));
        SHOW(cuMemcpyDtoH(&value, (CUdeviceptr)cell, sizeof value));
        SHOW(value);
        SHOW(cuStreamSynchronize(0));
    }).join();
    SHOW(cudaStreamQuery(0));
    *open = 1;
    SHOW(cudaStreamSynchronize(0));
}
