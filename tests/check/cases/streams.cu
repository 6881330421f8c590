// Commands in streams and graphs.
#include "cases.h"

#include <cuda.h>
#include <unistd.h>

__global__ void write_all(int *data, int value) {
    data[threadIdx.x] = value; // graph_edge, texture_read, last_reader, captured_fork, graph_twice, per_thread, other_value, behind_atomics: stream-race
}

__global__ void read_all(const int *data, int *out) {
    out[threadIdx.x] = data[threadIdx.x] + 1; // graph_edge, last_reader, pageable_upload, captured_fork, graph_twice, per_thread, other_value, behind_atomics, device_copy, pitched_copy, value_by_memset: stream-race
}

__global__ void read_texture(cudaTextureObject_t texture, int *out) {
    out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x); // texture_read: stream-race
}

CASE(graph_edge) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t writer, reader;
    int value = 1, *out = device + 32;
    void *written[] = {&device, &value}, *read[] = {&device, &out};
    cudaKernelNodeParams first = {(void *)write_all, dim3(1), dim3(32), 0, written};
    cudaKernelNodeParams second = {(void *)read_all, dim3(1), dim3(32), 0, read};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&writer, graph, nullptr, 0, &first);
    cudaGraphAddKernelNode(&reader, graph, &writer, fixed, &second);
    cudaGraphInstantiate(&exec, graph, 0);
    for (int round = 0; round < 2; round++) cudaGraphLaunch(exec, streams[0]);
}

CASE(texture_read) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {device, cudaCreateChannelDesc<int>(), 32 * sizeof(int)};
    cudaTextureDesc sampler = {};
    cudaTextureObject_t object;
    cudaCreateTextureObject(&object, &resource, &sampler, nullptr);
    write_all<<<1, 32, 0, streams[0]>>>(device, 1);
    read_texture<<<1, 32, 0, streams[!fixed]>>>(object, device + 32);
}

// Three streams read, and the writer waits for all but the one in the middle.
CASE(last_reader) {
    for (int i = 0; i < 3; i++) read_all<<<1, 32, 0, streams[i]>>>(device, device + 32 * (i + 1));
    for (int i = 0; i < 3; i += fixed ? 1 : 2) cudaStreamSynchronize(streams[i]);
    write_all<<<1, 32, 0, streams[3]>>>(device, 1);
}

CASE(many_streams) {
    cudaStream_t many[60];
    for (int i = 0; i < 60; i++) {
        cudaStreamCreateWithFlags(&many[i], cudaStreamNonBlocking);
        cudaMemcpyAsync(pinned + i, device + i, 4, cudaMemcpyDefault, many[i]); // many_streams: stream-race
    }
    usleep(100000);
    for (int i = 0; i < 59 + fixed; i++) cudaStreamSynchronize(many[i]);
    cudaMemsetAsync(device + 59, 1, 4, streams[0]); // many_streams: stream-race
}

CASE(pageable_upload) {
    int values[32] = {};
    cudaMemcpy(device, values, sizeof values, cudaMemcpyHostToDevice); // pageable_upload: stream-race
    read_all<<<1, 32, 0, fixed ? 0 : streams[0]>>>(device, device + 32);
}

CASE(same_values) {
    for (int i = 0; i < 2; i++) cudaMemsetAsync(device, 0, 32 * sizeof(int), streams[i]);
    write_all<<<2, 32, 0, streams[2]>>>(device, 0);
}

CASE(device_copy) {
    cudaMemcpy(device, device + 64, 32 * sizeof(int), cudaMemcpyDeviceToDevice); // device_copy: stream-race
    if (fixed) cudaStreamSynchronize(0);
    read_all<<<1, 32, 0, streams[0]>>>(device, device + 32);
}

CASE(pitched_copy) {
    int *columns = device + (fixed ? 32 : 31);
    cudaMemcpy2DAsync(columns, 256, pinned, 16, 16, 4, cudaMemcpyDefault, streams[0]); // pitched_copy: stream-race
    read_all<<<1, 32, 0, streams[1]>>>(device, device + 1024);
}

CASE(upload_before_download) {
    cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDefault, streams[0]); // upload_before_download: stream-race
    if (fixed) cudaStreamWaitEvent(streams[1], event_after(streams[0]));
    cudaMemcpyAsync(managed, pinned, 128, cudaMemcpyDefault, streams[1]); // upload_before_download: stream-race
}

CASE(per_thread) {
    cudaStream_t blocking;
    cudaStreamCreate(&blocking);
    write_all<<<1, 32, 0, blocking>>>(device, 1);
    read_all<<<1, 32, 0, fixed ? cudaStreamLegacy : cudaStreamPerThread>>>(device, device + 32);
}

CASE(elapsed_time_is_a_query) {
    cudaEvent_t start = event_after(streams[0]);
    write_all<<<1, 32, 0, streams[0]>>>(device, 1);
    cudaEvent_t stop = event_after(streams[0]);
    for (float time; cudaEventElapsedTime(&time, start, stop) == cudaErrorNotReady;) cudaGetLastError();
    read_all<<<1, 32, 0, streams[1]>>>(device, device + 32);
}

__global__ void count(int *counter) { atomicAdd(counter, 1); }

// The second counting kernel runs after the first, which says nothing about the next run.
CASE(behind_atomics) {
    write_all<<<1, 32, 0, streams[0]>>>(device, 1);
    count<<<1, 1, 0, streams[0]>>>(managed);
    if (fixed) cudaStreamSynchronize(streams[0]);
    usleep(200000);
    count<<<1, 1, 0, streams[1]>>>(managed);
    read_all<<<1, 32, 0, streams[1]>>>(device, device + 32);
}

// ---- Arrays ----

__global__ void paint(cudaSurfaceObject_t surface) {
    surf2Dwrite(1.0f, surface, threadIdx.x * 4, 0); // surface_then_texture: stream-race; surface_bounds: out-of-bounds
}

__global__ void sample(cudaTextureObject_t texture, int *out) {
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x, 0) + 1; // surface_then_texture, array_upload: stream-race; array_freed: use-after-free; array_half_filled: uninitialized
}

struct Picture {
    cudaArray_t array;
    cudaSurfaceObject_t surface;
    cudaTextureObject_t texture;

    Picture() {
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaMallocArray(&array, &format, 32, 2, cudaArraySurfaceLoadStore);
        cudaResourceDesc resource = {cudaResourceTypeArray};
        resource.res.array.array = array;
        cudaTextureDesc sampler = {};
        cudaCreateSurfaceObject(&surface, &resource);
        cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
    }
};

CASE(surface_then_texture) {
    Picture picture;
    paint<<<1, 32, 0, streams[0]>>>(picture.surface);
    sample<<<1, 32, 0, streams[!fixed]>>>(picture.texture, device);
}

CASE(array_upload) {
    Picture picture;
    cudaMemcpy2DToArrayAsync(picture.array, 0, 0, pinned, 128, 128, 2, cudaMemcpyDefault, streams[0]); // array_upload: stream-race
    sample<<<1, 32, 0, streams[!fixed]>>>(picture.texture, device);
}

CASE(surface_bounds) { paint<<<1, 33 - fixed>>>(Picture().surface); }

CASE(array_half_filled) {
    Picture picture;
    paint<<<1, fixed ? 32 : 16>>>(picture.surface);
    sample<<<1, 32>>>(picture.texture, device);
}

CASE(array_freed) {
    Picture picture;
    paint<<<1, 32>>>(picture.surface);
    if (!fixed) cudaFreeArray(picture.array);
    sample<<<1, 32>>>(picture.texture, device);
}

// ---- Captured graphs ----

template <class Work> static cudaGraphExec_t captured(Work work) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    work();
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&exec, graph);
    return exec;
}

CASE(captured_fork) {
    auto work = [] {
        cudaEvent_t early = event_after(streams[0]);
        write_all<<<1, 32, 0, streams[0]>>>(device, 1);
        cudaStreamWaitEvent(streams[1], fixed ? event_after(streams[0]) : early);
        read_all<<<1, 32, 0, streams[1]>>>(device, device + 32);
        cudaStreamWaitEvent(streams[0], event_after(streams[1]));
    };
    cudaGraphLaunch(captured(work), streams[2]);
}

// Launches of one graph follow each other, whatever their streams.
CASE(graph_twice) {
    auto work = [] {
        read_all<<<1, 32, 0, streams[0]>>>(device, device + 32);
        write_all<<<1, 32, 0, streams[0]>>>(device, 1);
    };
    cudaGraphExec_t first = captured(work), second = fixed ? first : captured(work);
    cudaGraphLaunch(first, streams[1]);
    cudaGraphLaunch(second, streams[2]);
}

CASE(captured_copy) {
    auto work = [] {
        cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDefault, streams[0]); // captured_copy: host-race
    };
    cudaGraphLaunch(captured(work), streams[1]);
    cudaStreamSynchronize(streams[fixed]);
    printf("%d\n", pinned[0]); // captured_copy: host-race
}

CASE(memset_node) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t clear, copy;
    cudaMemsetParams zeros = {device, 0, 0, 4, 32, 1};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &zeros); // memset_node: stream-race
    cudaGraphAddMemcpyNode1D(&copy, graph, &clear, fixed, pinned, device, 128, cudaMemcpyDefault); // memset_node: stream-race
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, streams[0]);
}

// ---- Waiting for a value ----

static void wait_for_one(cudaStream_t stream, int *word) {
    cuStreamWaitValue32(stream, (CUdeviceptr)word, 1, CU_STREAM_WAIT_VALUE_EQ);
}

CASE(other_value) {
    int *flags = managed;
    cuStreamWriteValue32(streams[0], (CUdeviceptr)&flags[0], 1, 0);
    write_all<<<1, 32, 0, streams[0]>>>(device, 1);
    cuStreamWriteValue32(streams[0], (CUdeviceptr)&flags[1], 1, 0);
    while (!*(volatile int *)&flags[1]) continue;
    wait_for_one(streams[1], &flags[fixed]);
    read_all<<<1, 32, 0, streams[1]>>>(device, device + 32);
    cudaMemsetAsync(&flags[fixed], 0, fixed ? 4 : 0, streams[1]);
}

CASE(value_by_memset) {
    int *flag = device + 64;
    cuStreamWaitValue32(streams[1], (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_GEQ);
    read_all<<<1, 32, 0, streams[1]>>>(device, device + 32);
    cudaMemsetAsync(device, 1, 128, streams[fixed ? 0 : 2]); // value_by_memset: stream-race
    cudaMemsetAsync(flag, 1, 4, streams[0]);
}

__global__ void publish(int *data, bool fixed) {
    data[0] = 1; // value_by_kernel: stream-race
    if (fixed) __threadfence();
    atomicExch(data + 1, 1);
}

CASE(value_by_kernel) {
    wait_for_one(streams[1], device + 1);
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDefault, streams[1]); // value_by_kernel: stream-race
    publish<<<1, 1, 0, streams[0]>>>(device, fixed);
}

CASE(value_by_host) {
    wait_for_one(streams[0], pinned + 1);
    cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, streams[0]); // value_by_host: host-race
    pinned[0] = 5; // value_by_host: host-race
    if (fixed) __atomic_thread_fence(__ATOMIC_RELEASE);
    *(volatile int *)&pinned[1] = 1;
}
