// What each call returns during a capture, and what becomes of the capture.
#include "show.h"

#include <thread>

__device__ int variable;
__global__ void nothing() {}
static void on_host(void *) {}
static void call_back(cudaStream_t, cudaError_t, void *) {}

static cudaStream_t s, other;

static void finish(const char *call, cudaError_t error) {
    cudaStreamCaptureStatus status;
    cudaGraph_t graph = nullptr;
    size_t nodes = 0;
    cudaStreamIsCapturing(s, &status);
    cudaError_t end = cudaStreamEndCapture(s, &graph);
    if (graph) cudaGraphGetNodes(graph, nullptr, &nodes), cudaGraphDestroy(graph);
    printf("%s: %s, status %d, end %d, %zu nodes\n", call, cudaGetErrorName(error), status, end, nodes);
    fflush(stdout);
    cudaGetLastError();
}

#define DURING(...) (cudaStreamBeginCapture(s, mode), finish(#__VA_ARGS__, (__VA_ARGS__)))

template <class Call> static cudaError_t on_thread(Call call) {
    cudaError_t error;
    std::thread([&] { cudaSetDevice(0), error = call(); }).join();
    return error;
}

int main() {
    static char host[4096];
    char *d, *pinned, *managed, *pooled;
    void *p;
    size_t bytes;
    float time;
    int value;
    cudaEvent_t e, old, fresh, made;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t node;
    cudaFuncAttributes attributes;
    cudaStreamCaptureStatus status;
    cudaStreamCreate(&s), cudaStreamCreate(&other);
    cudaEventCreate(&e), cudaEventCreate(&old), cudaEventCreate(&fresh), cudaEventRecord(old);
    cudaMalloc(&d, 64), cudaMallocHost(&pinned, 64), cudaMallocManaged(&managed, 64), cudaMallocAsync(&pooled, 64, 0);
    cudaGraphCreate(&graph, 0), cudaGraphAddEmptyNode(&node, graph, nullptr, 0), cudaGraphInstantiate(&exec, graph, 0);
    nothing<<<1, 1>>>(), cudaMemcpyToSymbol(variable, host, 4), cudaDeviceSynchronize();

    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    DURING(cudaSuccess);
    DURING(cudaFree(nullptr));
    DURING(cudaMalloc(&p, 0));
    DURING(cudaMallocHost(&p, 4));
    DURING(cudaMallocManaged(&p, 4));
    DURING(cudaHostRegister(host, 4, 0));
    DURING(cudaMemGetInfo(&bytes, &bytes));
    DURING(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
    DURING(cudaFuncGetAttributes(&attributes, nothing));
    DURING(cudaStreamCreate(&stream));
    DURING(cudaStreamDestroy(stream));
    DURING(cudaEventCreate(&made));
    DURING(cudaEventDestroy(made));
    DURING(cudaGraphInstantiate(&exec, graph, 0));
    DURING(cudaGraphLaunch(exec, s));
    DURING(cudaGraphUpload(exec, s));
    DURING(cudaStreamQuery(s));
    DURING(cudaStreamSynchronize(s));
    DURING(cudaStreamSynchronize(0));
    DURING(cudaStreamIsCapturing(0, &status));
    DURING(cudaStreamGetPriority(s, &value));
    DURING(cudaStreamBeginCapture(s, mode));
    DURING(cudaStreamEndCapture(other, &graph));
    DURING(cudaMemcpy(d, host, 4, cudaMemcpyHostToDevice));
    DURING(cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToHost));
    DURING(cudaMemset(d, 0, 4));
    DURING(cudaMemcpyAsync(d, host, 4, cudaMemcpyHostToDevice, s));
    DURING(cudaMemcpyAsync(host, d, 4, cudaMemcpyDeviceToHost, s));
    DURING(cudaMemcpyAsync(host, host + 8, 4, cudaMemcpyHostToHost, s));
    DURING(cudaMemcpyAsync(d, pinned, 0, cudaMemcpyHostToDevice, s));
    DURING(cudaMemcpyAsync(d, pinned, 65, cudaMemcpyHostToDevice, s));
    DURING(cudaMemcpyPeerAsync(d, 0, d + 8, 0, 4, s));
    DURING(cudaMemcpyToSymbolAsync(variable, pinned, 4, 0, cudaMemcpyHostToDevice, s));
    DURING(cudaMemsetAsync(d, 0, 0, s));
    DURING(cudaMemPrefetchAsync(managed, 64, {cudaMemLocationTypeDevice, 0}, 0, s));
    DURING(cudaStreamAttachMemAsync(s, managed));
    DURING(cudaMallocAsync(&p, 4, s));
    DURING(cudaMallocAsync(&p, 4, s), cudaFreeAsync(p, s));
    DURING(cudaFreeAsync(pooled, s));
    DURING(cudaLaunchHostFunc(s, on_host, nullptr));
    DURING(cudaStreamAddCallback(s, call_back, nullptr, 0));
    DURING(nothing<<<1, 2000, 0, s>>>(), cudaGetLastError());
    DURING(nothing<<<1, 1>>>(), cudaGetLastError());
    DURING(nothing<<<1, 1, 0, other>>>(), cudaGetLastError());
    DURING(cudaStreamQuery(s), nothing<<<1, 1, 0, s>>>(), cudaGetLastError());
    DURING(cudaStreamQuery(s), cudaStreamSynchronize(s));
    DURING(cudaStreamQuery(s), cudaEventRecord(e, s));
    DURING(cudaStreamWaitEvent(s, old));
    DURING(cudaStreamWaitEvent(s, fresh));
    DURING(cudaStreamWaitEvent(s, old, cudaEventWaitExternal));
    DURING(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
    DURING(cudaEventRecord(e, s), cudaEventQuery(e));
    DURING(cudaEventRecord(e, s), cudaEventSynchronize(e));
    DURING(cudaEventRecord(e, s), cudaEventElapsedTime(&time, old, e));
    DURING(cudaEventRecord(e, s), cudaStreamWaitEvent(0, e));
    DURING(cudaEventRecord(e, s), cudaStreamWaitEvent(other, e));
    DURING(cudaEventRecord(e, s), cudaStreamWaitEvent(other, e), cudaMemsetAsync(d, 0, 4, other));
    DURING(cudaEventRecord(e, s), cudaStreamWaitEvent(other, e), cudaStreamEndCapture(other, &graph));
    SHOW((cudaStreamIsCapturing(other, &status), status));
    SHOW(cudaEventQuery(e));
    SHOW(cudaEventSynchronize(e));
    SHOW(cudaEventElapsedTime(&time, old, e));
    SHOW(cudaStreamWaitEvent(other, e));
    DURING(cudaStreamWaitEvent(s, e));
    for (int each = 0; each < 3; each++) {
        mode = (cudaStreamCaptureMode)each;
        SHOW(mode);
        DURING(cudaMalloc(&p, 4));
        DURING(cudaFree(p));
        DURING(cudaDeviceSynchronize());
        DURING(cudaStreamSynchronize(other));
        DURING(cudaStreamQuery(other));
        DURING(cudaEventQuery(old));
        DURING(cudaEventSynchronize(old));
        DURING(cudaEventElapsedTime(&time, old, old));
        DURING(cudaMallocAsync(&p, 4, other));
        DURING(cudaMemcpyAsync(host, d, 4, cudaMemcpyDeviceToHost, other));
        DURING(on_thread([&] { return cudaMalloc(&p, 4); }));
        DURING(on_thread([&] { return cudaStreamSynchronize(other); }));
        DURING(on_thread([&] { return cudaStreamEndCapture(s, &graph); }));
    }
    cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
    mode = cudaStreamCaptureModeGlobal;
    DURING(cudaMemcpy(d, host, 4, cudaMemcpyHostToDevice));
    DURING(cudaMemset(d, 0, 4));
    DURING(nothing<<<1, 1>>>(), cudaGetLastError());
    DURING(cudaStreamSynchronize(0));
    DURING(cudaDeviceSynchronize());
    SHOW(cudaStreamBeginCapture(0, mode));
    SHOW(cudaStreamBeginCapture(s, (cudaStreamCaptureMode)3));
    SHOW((cudaStreamBeginCapture(s, mode), cudaStreamEndCapture(s, nullptr)));
    SHOW((cudaStreamIsCapturing(s, &status), status));
}
