// Programs often reset the device before they free what they made.
#include "show.h"

__device__ int counter = 5;
__global__ void count() { printf("%d\n", ++counter); }

int main() {
    int *device, *pinned, *managed, value;
    alignas(4096) static char registered[4096];
    size_t bytes;
    cudaGraph_t graph;
    cudaPointerAttributes attributes;
    SHOW(cudaDeviceReset());
    cudaMalloc(&device, 4), cudaMallocHost(&pinned, 4), cudaMallocManaged(&managed, 4);
    cudaHostRegister(registered, sizeof registered, 0);
    cudaGraphCreate(&graph, 0);
    cudaDeviceSetLimit(cudaLimitStackSize, 4096);
    count<<<1, 1>>>();
    cudaFree(&value);
    SHOW(cudaDeviceReset());
    SHOW(cudaDeviceReset());
    SHOW(cudaGetLastError());
    SHOW(cudaGetDevice(&value));
    SHOW(cudaFree(device));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFree(managed));
    SHOW(cudaMemcpy(&value, device, 4, cudaMemcpyDeviceToHost));
    SHOW((cudaPointerGetAttributes(&attributes, device), attributes.type));
    SHOW(cudaHostUnregister(registered));
    SHOW((cudaDeviceGetLimit(&bytes, cudaLimitStackSize), bytes));
    SHOW((count<<<1, 1>>>(), cudaDeviceSynchronize()));
    SHOW(cudaGraphDestroy(graph));
}
