// The edges of streams, events and host functions.
#include "await.h"
#include "show.h"

static int *d;
static cudaStream_t other;
static cudaEvent_t done;

static void call_cuda(void *) {
    int value;
    void *p;
    cudaPointerAttributes attributes;
    printf("in a host function: %d", cudaGetDevice(&value));
    printf(" %d", cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0));
    printf(" %d", cudaPointerGetAttributes(&attributes, d));
    printf(" %d", cudaEventQuery(done));
    printf(" %d\n", cudaMalloc(&p, 4));
}

static void note_stream(cudaStream_t stream, cudaError_t, void *seen) { *(cudaStream_t *)seen = stream; }

static void streams() {
    cudaStream_t stream, seen;
    int least, greatest, priority;
    unsigned flags;
    unsigned long long id, same;
    cudaStreamAttrValue value = {};
    SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    SHOW(greatest);
    SHOW(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    SHOW(cudaStreamCreateWithPriority(&stream, 0, -100));
    SHOW((cudaStreamGetPriority(stream, &priority), priority));
    SHOW(cudaStreamCreateWithPriority(&stream, 2, 0));
    SHOW(cudaStreamGetFlags(stream, nullptr));
    SHOW((cudaStreamGetFlags(0, &flags), flags));
    SHOW((cudaStreamGetFlags(cudaStreamPerThread, &flags), flags));
    SHOW((cudaStreamGetId(0, &id), cudaStreamGetId(cudaStreamLegacy, &same), id == same));
    SHOW(cudaStreamDestroy(cudaStreamLegacy));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    SHOW(value.syncPolicy);
    SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributeMemSyncDomain, &value));
    SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
    SHOW(cudaStreamAddCallback(stream, note_stream, &seen, 1));
    SHOW((cudaStreamAddCallback(0, note_stream, &seen, 0), cudaDeviceSynchronize(), (size_t)seen));
    SHOW((cudaStreamAddCallback(cudaStreamPerThread, note_stream, &seen, 0), cudaDeviceSynchronize(), (size_t)seen));
    SHOW(cudaStreamWaitEvent(stream, nullptr));
    SHOW(cudaStreamWaitEvent(stream, done, 2));
    SHOW(cudaStreamWaitEvent(stream, done, cudaEventWaitExternal));
    SHOW(cudaEventRecordWithFlags(done, stream, cudaEventRecordExternal));
    SHOW(cudaEventRecordWithFlags(done, stream, 2));
}

static void events() {
    cudaEvent_t fresh, untimed, pending, event;
    cudaStream_t busy, idle;
    int *flag;
    float time = -1;
    cudaMallocHost(&flag, 4);
    cudaStreamCreate(&busy), cudaStreamCreate(&idle);
    cudaEventCreate(&fresh), cudaEventCreate(&pending);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventCreate(nullptr));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    SHOW(cudaEventQuery(nullptr));
    SHOW(cudaEventSynchronize(nullptr));
    SHOW(cudaEventElapsedTime(&time, nullptr, done));
    SHOW(cudaEventElapsedTime(&time, done, done));
    SHOW(time == 0);
    SHOW(cudaEventElapsedTime(&time, done, fresh));
    *flag = 0;
    await<<<1, 1, 0, busy>>>(flag);
    cudaEventRecord(pending, busy), cudaEventRecord(untimed, busy);
    cudaGetLastError();
    SHOW(cudaEventElapsedTime(&(time = -1), done, pending));
    SHOW((int)time);
    SHOW(cudaGetLastError());
    SHOW(cudaEventElapsedTime(&time, fresh, pending));
    SHOW(cudaEventElapsedTime(&time, pending, untimed));
    SHOW(cudaStreamQuery(0));
    SHOW(cudaStreamQuery(idle));
    SHOW(cudaStreamQuery(cudaStreamPerThread));
    SHOW(cudaGetLastError());
    cudaEventRecord(fresh, 0);
    SHOW(cudaEventQuery(fresh));
    SHOW(cudaStreamQuery(idle));
    SHOW(cudaStreamQuery(other));
    SHOW(cudaStreamSynchronize(idle));
    SHOW(cudaEventQuery(pending));
    *flag = 1;
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&time, pending, done));
    SHOW(time < 0);
}

// For each call, whether a kernel in another stream is still running when it returns. The kernel
// gives up soon only where the call should wait for it.
#define WAITS(...) BESIDE_KERNEL(100000000, __VA_ARGS__)
#define RETURNS(...) BESIDE_KERNEL(LONG_PATIENCE, __VA_ARGS__)
#define BESIDE_KERNEL(patience, stream_flags, ...)                                                 \
    do {                                                                                           \
        cudaStream_t busy;                                                                         \
        cudaStreamCreateWithFlags(&busy, stream_flags);                                            \
        *flag = 0;                                                                                 \
        await<<<1, 1, 0, busy>>>(flag, patience);                                                  \
        __VA_ARGS__;                                                                               \
        printf("%s: %s\n", #__VA_ARGS__, cudaStreamQuery(busy) ? "returns" : "waits");             \
        *flag = 1;                                                                                 \
        cudaStreamDestroy(busy), cudaDeviceSynchronize();                                          \
    } while (0)

__device__ int variable;

static void waiting() {
    static char host[1 << 16], more[4096];
    char *device, *pinned, *managed, *pooled;
    int *flag;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
    cudaMallocHost(&flag, 4), cudaMalloc(&device, 1 << 16), cudaMallocHost(&pinned, 64);
    cudaMallocManaged(&managed, 64), cudaMallocAsync(&pooled, 64, 0);
    cudaMemset(device, 0, 4), cudaMemcpyToSymbol(variable, host, 4);
    WAITS(0, cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
    WAITS(0, cudaMemcpy(host, more, 4, cudaMemcpyHostToHost));
    RETURNS(0, cudaMemcpy(host, device, 0, cudaMemcpyDeviceToHost));
    WAITS(0, cudaMemcpy(managed, device, 4, cudaMemcpyDeviceToDevice));
    WAITS(0, cudaMemcpyAsync(pinned, pinned + 8, 4, cudaMemcpyHostToHost, busy));
    WAITS(0, cudaMemcpyAsync(host, more, 4, cudaMemcpyHostToHost, busy));
    RETURNS(0, cudaMemcpyAsync(managed, host, 4, cudaMemcpyDefault, busy));
    RETURNS(0, cudaMemcpyToSymbol(variable, device, 4, 0, cudaMemcpyDeviceToDevice));
    WAITS(0, cudaMemset(managed, 0, 4));
    WAITS(0, cudaMemset(pinned, 0, 4));
    RETURNS(0, cudaFree(nullptr));
    RETURNS(1, cudaHostRegister(more, sizeof more, 0));
    WAITS(1, cudaHostUnregister(more));
    RETURNS(1, cudaMallocArray(&array, &format, 16, 16));
    WAITS(1, cudaFreeArray(array));
    RETURNS(1, cudaFree(pooled));
    WAITS(1, cudaFree(managed));
    WAITS(1, cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    RETURNS(1, cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
}

int main() {
    cudaMalloc(&d, 4);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&done), cudaEventRecord(done), cudaEventSynchronize(done);
    streams();
    events();
    waiting();
    cudaLaunchHostFunc(0, call_cuda, nullptr);
    SHOW(cudaDeviceSynchronize());
}
