// Which calls return a kernel's fault, once it has been seen.
#include "show.h"

#include <cuda_profiler_api.h>
#include <thread>

__device__ int variable;
__global__ void store(int *to) { *to = 1; }
static void note(void *word) { *(int *)word = 1; }
static void note_status(cudaStream_t, cudaError_t status, void *word) { *(int *)word = status; }

int main() {
    int *d, *pinned, value = 0, ran = 0, status = -1;
    unsigned flags;
    size_t bytes;
    float time;
    void *p;
    cudaStream_t stream, idle;
    cudaEvent_t before, after, unused;
    cudaDeviceProp properties;
    cudaPointerAttributes pointer;
    cudaFuncAttributes function;
    cudaStreamCaptureStatus capture;
    cudaGraph_t graph;
    cudaMemPool_t pool;
    cudaMalloc(&d, 4), cudaMallocHost(&pinned, 4);
    cudaStreamCreate(&stream), cudaStreamCreateWithFlags(&idle, cudaStreamNonBlocking);
    cudaEventCreate(&before), cudaEventCreate(&after), cudaEventCreate(&unused);
    cudaEventRecord(before, stream), cudaEventSynchronize(before);
    store<<<1, 1, 0, stream>>>(nullptr);
    cudaLaunchHostFunc(stream, note, &ran);
    cudaStreamAddCallback(stream, note_status, &status, 0);
    cudaEventRecord(after, stream);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    std::thread([&] { value = cudaGetLastError(); }).join();
    SHOW(value);
    SHOW(cudaGetDevice(&value));
    SHOW(cudaGetDeviceCount(&value));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    SHOW(cudaGetDeviceFlags(&flags));
    SHOW(cudaSetDeviceFlags(0));
    SHOW(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
    SHOW(cudaDeviceGetStreamPriorityRange(&value, &value));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMemGetInfo(&bytes, &bytes));
    SHOW(cudaMalloc(&p, 0));
    SHOW(cudaMalloc(nullptr, 4));
    SHOW(cudaMallocHost(&p, 4));
    SHOW(cudaMallocHost(&p, 0));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFree(&value));
    SHOW(cudaMemcpy(d, &value, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(&ran, &ran, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(d, &value, 4, (cudaMemcpyKind)7));
    SHOW(cudaMemset(d, 0, 0));
    SHOW(cudaPointerGetAttributes(&pointer, d));
    SHOW(cudaHostGetDevicePointer(&p, pinned, 0));
    SHOW(cudaGetSymbolAddress(&p, variable));
    SHOW(cudaFuncGetAttributes(&function, store));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, store, 32, 0));
    SHOW((store<<<1, 2000>>>(d), cudaGetLastError()));
    SHOW(cudaStreamQuery(idle));
    SHOW(cudaStreamGetFlags(idle, &flags));
    SHOW(cudaStreamIsCapturing(idle, &capture));
    SHOW(cudaEventQuery(before));
    SHOW(cudaEventQuery(unused));
    SHOW(cudaEventQuery(after));
    SHOW(cudaEventElapsedTime(&time, before, before));
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaProfilerStop());
    SHOW(cudaEventDestroy(unused));
    SHOW(cudaStreamDestroy(idle));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFree(d));
    SHOW(cudaDeviceReset());
    SHOW(ran);
    SHOW(status);
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
}
