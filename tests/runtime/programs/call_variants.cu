// The Async, Peer, Exec and WithFlags variants of calls that other programs here make in their plain form.
#include "show.h"

#include <cuda_profiler_api.h>
#include <unistd.h>

__device__ int symbol[4] = {1, 2, 3, 4};
__global__ void add(int *cell, int amount) { *cell += amount; }

static cudaStream_t stream;
static int *host, *device;

static void print(const char *label, const int *values, int count) {
    SHOW(cudaStreamSynchronize(stream));
    printf("%s:", label);
    for (int i = 0; i < count; i++) printf(" %d", values[i]);
    printf("\n");
}

static void print_device(const char *label, int count) {
    cudaMemcpyAsync(host + 32, device, count * 4, cudaMemcpyDefault, stream);
    print(label, host + 32, count);
}

static void devices() {
    char bus[16];
    int number = -1;
    cudaFuncCache cache;
    SHOW(cudaInitDevice(0, 0, 0));
    SHOW(cudaInitDevice(99, 0, 0));
    SHOW(cudaProfilerStart());
    SHOW(cudaProfilerStart());
    SHOW(cudaProfilerStop());
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    SHOW(strlen(bus));
    SHOW(cudaDeviceGetByPCIBusId(&number, bus));
    SHOW(number);
    SHOW(cudaDeviceGetByPCIBusId(&number, "0000:fe:1f.0"));
    SHOW(cudaDeviceGetByPCIBusId(&number, "words"));
    SHOW(cudaDeviceGetPCIBusId(bus, 4, 0));
    SHOW(cudaDeviceGetPCIBusId(bus, sizeof bus, 99));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    SHOW(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 99));
    SHOW(cudaCtxResetPersistingL2Cache());
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SHOW(cudaDeviceGetCacheConfig(&cache));
    SHOW(cache);
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    SHOW(cudaFuncSetSharedMemConfig(add, cudaSharedMemBankSizeEightByte));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, add, 256, 0, cudaOccupancyDisableCachingOverride));
    SHOW(number);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, add, 256, 0, 8));
}

static void copies() {
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>(), found;
    cudaMallocArray(&array, &format, 4, 3, cudaArraySurfaceLoadStore);
    SHOW(cudaGetChannelDesc(&found, array));
    SHOW(memcmp(&found, &format, sizeof found));
    SHOW(cudaGetChannelDesc(&found, nullptr));
    SHOW(cudaMemset3DAsync(make_cudaPitchedPtr(device, 16, 16, 2), 0, make_cudaExtent(16, 2, 2), stream));
    SHOW(cudaMemset3DAsync(make_cudaPitchedPtr(device, 16, 16, 2), 255, make_cudaExtent(4, 1, 2), stream));
    SHOW(cudaMemcpy2DAsync(device + 2, 16, host, 12, 8, 3, cudaMemcpyHostToDevice, stream));
    SHOW(cudaMemcpy2DAsync(device, 4, host, 12, 8, 3, cudaMemcpyHostToDevice, stream));
    print_device("2D", 16);
    SHOW(cudaMemcpyToArrayAsync(array, 0, 0, host, 48, cudaMemcpyHostToDevice, stream));
    SHOW(cudaMemcpy2DToArrayAsync(array, 4, 1, host + 20, 8, 8, 2, cudaMemcpyHostToDevice, stream));
    SHOW(cudaMemcpy2DToArrayAsync(array, 12, 1, host, 8, 8, 2, cudaMemcpyHostToDevice, stream));
    SHOW(cudaMemcpyFromArrayAsync(device, array, 0, 0, 48, cudaMemcpyDeviceToDevice, stream));
    SHOW(cudaMemcpy2DFromArrayAsync(device + 12, 8, array, 8, 1, 8, 2, cudaMemcpyDeviceToDevice, stream));
    print_device("arrays", 16);

    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(host, 16, 16, 2), box.dstPtr = make_cudaPitchedPtr(device, 8, 8, 2);
    box.srcPos = make_cudaPos(4, 0, 1), box.extent = make_cudaExtent(8, 2, 2), box.kind = cudaMemcpyDefault;
    SHOW(cudaMemcpy3DAsync(&box, stream));
    print_device("3D", 8);
    box.srcPos = make_cudaPos(12, 0, 0);
    SHOW(cudaMemcpy3D(&box));
    box.srcPos = make_cudaPos(0, 1, 0);
    SHOW(cudaMemcpy3D(&box));
    cudaMemcpy3DPeerParms peer = {};
    peer.srcArray = array, peer.dstPtr = make_cudaPitchedPtr(device, 8, 8, 3), peer.extent = make_cudaExtent(2, 3, 1);
    SHOW(cudaMemcpy3DPeer(&peer));
    peer.srcPos.x = 2, peer.dstPtr.ptr = device + 6;
    SHOW(cudaMemcpy3DPeerAsync(&peer, stream));
    peer.dstDevice = 99;
    SHOW(cudaMemcpy3DPeer(&peer));
    SHOW(cudaMemcpyFromSymbolAsync(device + 12, symbol, 8, 8, cudaMemcpyDeviceToDevice, stream));
    SHOW(cudaMemcpyFromSymbolAsync(device, symbol, 12, 8, cudaMemcpyDeviceToDevice, stream));
    SHOW(cudaMemcpyFromSymbolAsync(device, symbol, 8, 0, cudaMemcpyHostToDevice, stream));
    print_device("peer and symbol", 14);

    cudaResourceDesc resource = {}, back;
    cudaSurfaceObject_t surface;
    resource.res.array.array = array;
    cudaCreateSurfaceObject(&surface, &resource);
    SHOW(cudaGetSurfaceObjectResourceDesc(&back, surface));
    SHOW(back.resType == cudaResourceTypeArray && back.res.array.array == array);
}

static void libraries() {
    static const char text[] = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .global .u32 word = 41;\n"
                               ".visible .entry bump() { red.global.add.u32 [word], 1; ret; }\n";
    char path[] = "/tmp/library-XXXXXX";
    int file = mkstemp(path), amount = 5;
    SHOW(write(file, text, sizeof text - 1) > 0);
    cudaLibrary_t library;
    cudaKernel_t kernel, none;
    void *word, *arguments[] = {&device, &amount};
    size_t size;
    cudaLaunchConfig_t config = {dim3(1), dim3(1), 0, stream};
    SHOW(cudaLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryUnload(library));
    unlink(path);
    SHOW(cudaLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
    SHOW(cudaLibraryGetKernel(&kernel, library, "bump"));
    SHOW(cudaLibraryGetKernel(&none, library, "absent"));
    SHOW(cudaLibraryGetGlobal(&word, &size, library, "absent"));
    SHOW(cudaLibraryGetGlobal(&word, &size, library, "word"));
    SHOW(size);
    SHOW(cudaLaunchKernelExC(&config, kernel, nullptr));
    cudaMemcpyAsync(device, word, 4, cudaMemcpyDefault, stream);
    SHOW(cudaLaunchKernelExC(&config, (void *)add, arguments));
    print_device("library", 1);
    SHOW(cudaLibraryUnload(library));
}

static void count_call(void *counter) { ++*(int *)counter; }

static void graphs() {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t fill, copy, kernel, to, from, call, wait, found[8], ends[8];
    cudaEvent_t events[2];
    int amount = 1, calls[3] = {}, *cell = device + 1;
    unsigned enabled;
    size_t count = 8;
    void *arguments[] = {&cell, &amount};
    cudaMemsetParams set = {device, 0, 7, 4, 8, 1}, set_back;
    cudaKernelNodeParams launch = {(void *)add, dim3(1), dim3(1), 0, arguments};
    cudaHostNodeParams function = {count_call, &calls[0]}, function_back;
    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(host + 10, 8, 8, 1), box.dstPtr = make_cudaPitchedPtr(device, 8, 8, 1);
    box.extent = make_cudaExtent(8, 1, 1), box.kind = cudaMemcpyHostToDevice;
    for (cudaEvent_t &event : events) cudaEventCreate(&event);
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &set);
    SHOW(cudaGraphAddMemcpyNode(&copy, graph, &fill, 1, &box));
    cudaGraphAddKernelNode(&kernel, graph, &copy, 1, &launch);
    cudaGraphAddMemcpyNodeToSymbol(&to, graph, &kernel, 1, symbol, device, 4, 0, cudaMemcpyDeviceToDevice);
    cudaGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, device + 4, symbol, 4, 0, cudaMemcpyDeviceToDevice);
    cudaGraphAddHostNode(&call, graph, &kernel, 1, &function);
    cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, events[0]);
    SHOW(cudaGraphGetRootNodes(graph, found, &count));
    SHOW(count == 2 && (found[0] == fill ? found[1] == wait : found[0] == wait && found[1] == fill));
    SHOW(cudaGraphGetEdges(graph, found, ends, nullptr, &(count = 8)));
    SHOW(count);
    SHOW(cudaGraphNodeGetDependencies(kernel, found, nullptr, &(count = 8)));
    SHOW(count == 1 && found[0] == copy);
    SHOW(cudaGraphNodeGetDependentNodes(kernel, found, nullptr, &(count = 8)));
    SHOW(count == 2 && found[0] == to && found[1] == call);
    SHOW(cudaGraphMemsetNodeGetParams(fill, &set_back));
    SHOW(set_back.dst == device && set_back.value == 7 && set_back.width == 8);
    SHOW(cudaGraphMemsetNodeGetParams(copy, &set_back));
    amount = 100, function.userData = &calls[1];
    SHOW(cudaGraphKernelNodeSetParams(kernel, &launch));
    SHOW(cudaGraphHostNodeSetParams(call, &function));
    SHOW(cudaGraphHostNodeGetParams(call, &function_back));
    SHOW(function_back.userData == &calls[1]);
    SHOW(cudaGraphMemcpyNodeSetParams1D(copy, device, host + 12, 12, cudaMemcpyHostToDevice));
    SHOW(cudaGraphMemcpyNodeSetParamsToSymbol(to, symbol, device, 8, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphMemcpyNodeSetParamsFromSymbol(from, device + 4, symbol, 12, 0, cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphDebugDotPrint(graph, "/dev/null", 0));
    SHOW(cudaGraphDebugDotPrint(graph, "/absent/graph.dot", 0));
    SHOW(cudaGraphInstantiateWithFlags(&exec, graph, 0));
    cudaGraphLaunch(exec, stream);
    print_device("graph", 8);

    set.value = 9, function.userData = &calls[2];
    SHOW(cudaGraphExecMemsetNodeSetParams(exec, fill, &set));
    SHOW(cudaGraphExecMemcpyNodeSetParams(exec, copy, &box));
    SHOW(cudaGraphExecMemcpyNodeSetParamsFromSymbol(exec, from, device + 5, symbol, 8, 8, cudaMemcpyDeviceToDevice));
    SHOW(cudaGraphExecHostNodeSetParams(exec, call, &function));
    SHOW(cudaGraphExecEventWaitNodeSetEvent(exec, wait, events[1]));
    SHOW(cudaGraphExecEventWaitNodeSetEvent(exec, call, events[1]));
    cudaGraphLaunch(exec, stream);
    print_device("changed graph", 8);
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, device, host + 3, 4, cudaMemcpyHostToDevice));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(exec, copy, device, host + 3, 0, cudaMemcpyHostToDevice));
    SHOW(cudaGraphNodeSetEnabled(exec, kernel, 0));
    SHOW(cudaGraphNodeGetEnabled(exec, kernel, &enabled));
    SHOW(enabled);
    SHOW(cudaGraphNodeGetEnabled(exec, call, &enabled));
    cudaGraphLaunch(exec, stream);
    print_device("without its kernel", 8);
    print("calls", calls, 3);
    unsigned long long bytes = 0;
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &bytes));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
    SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &(bytes = 1)));
}

static void captures() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaStreamCaptureStatus status;
    cudaGraph_t graph, ended;
    cudaGraphNode_t empty;
    const cudaGraphNode_t *last;
    size_t count;
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode));
    SHOW(mode);
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode));
    SHOW(mode);
    SHOW(cudaStreamUpdateCaptureDependencies(stream, nullptr, nullptr, 0, cudaStreamSetCaptureDependencies));
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add<<<1, 1, 0, stream>>>(device, 1);
    SHOW(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count));
    SHOW(count);
    cudaGraphAddEmptyNode(&empty, graph, nullptr, 0);
    SHOW(cudaStreamUpdateCaptureDependencies(stream, &empty, nullptr, 1, cudaStreamAddCaptureDependencies));
    cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count);
    SHOW(count);
    add<<<1, 1, 0, stream>>>(device, 1);
    SHOW(cudaStreamEndCapture(stream, &ended));
    cudaGraphGetEdges(ended, nullptr, nullptr, nullptr, &count);
    SHOW(ended == graph && count == 2);
}

int main() {
    devices();
    cudaStreamCreate(&stream);
    cudaMallocHost(&host, 256);
    cudaMalloc(&device, 256);
    for (int i = 0; i < 32; i++) host[i] = i;
    copies();
    libraries();
    graphs();
    captures();
}
