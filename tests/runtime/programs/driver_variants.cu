// Calls of the driver API that the runtime does not make for other programs here.
#include "show.h"

#include <unistd.h>

static const char text[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                           ".visible .entry add(.param .u8 amount, .param .u64 cell) { .reg .u64 p; .reg .u32 n;\n"
                           "ld.param.u64 p, [cell]; ld.param.u8 n, [amount]; red.add.u32 [p], n; ret; }\n";
static CUcontext context;
static CUstream stream;
static CUfunction add;
static CUdeviceptr device;
static unsigned *host;

static void print(const char *label, int count) {
    SHOW(cuCtxSynchronize());
    cuMemcpyDtoH(host + 32, device, count * 4);
    printf("%s:", label);
    for (int i = 0; i < count; i++) printf(" %x", host[32 + i]);
    printf("\n");
}

static void contexts() {
    int major, minor;
    unsigned number;
    SHOW(cuDeviceComputeCapability(&major, &minor, 0));
    SHOW(10 * major + minor);
    CUdevprop old;
    SHOW(cuDeviceGetProperties(&old, 0));
    printf("%d threads, %d deep, %d blocks high, %d shared, %d constant, %d lanes, pitch %d, %d registers, aligned to %d\n",
           old.maxThreadsPerBlock, old.maxThreadsDim[2], old.maxGridSize[1], old.sharedMemPerBlock,
           old.totalConstantMemory, old.SIMDWidth, old.memPitch, old.regsPerBlock, old.textureAlign);
    SHOW(cuDeviceGetProperties(&old, 99));
    SHOW(cuCtxGetApiVersion(context, &number));
    SHOW(number);
    SHOW(cuCtxSetFlags(CU_CTX_SCHED_BLOCKING_SYNC));
    cuCtxGetFlags(&number);
    SHOW(number);
    SHOW(cuCtxSetFlags(3));
    SHOW(cuCtxSetFlags(1u << 20));
}

static void modules() {
    CUmodule module, found;
    CUlibrary library;
    CUlinkState link;
    CUmoduleLoadingMode mode;
    size_t offset, size;
    void *image;
    char path[] = "/tmp/module-XXXXXX";
    SHOW(write(mkstemp(path), text, sizeof text - 1) > 0);
    SHOW(cuModuleGetLoadingMode(&mode));
    SHOW(mode);
    SHOW(cuModuleLoadFatBinary(&module, text));
    cuLinkCreate(0, nullptr, nullptr, &link);
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, path, 0, nullptr, nullptr));
    SHOW(cuLinkComplete(link, &image, &size));
    SHOW(cuModuleLoadData(&module, image));
    unlink(path);
    cuLinkCreate(0, nullptr, nullptr, &link);
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, path, 0, nullptr, nullptr));
    cuLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0);
    SHOW(cuLibraryGetModule(&module, library));
    SHOW(cuModuleGetFunction(&add, module, "add"));
    SHOW(cuFuncGetModule(&found, add));
    SHOW(found == module);
    SHOW(cuFuncGetParamInfo(add, 1, &offset, &size));
    SHOW(100 * offset + size);
    SHOW(cuFuncGetParamInfo(add, 0, &offset, nullptr));
    SHOW(cuFuncGetParamInfo(add, 2, &offset, &size));
    SHOW(cuModuleUnload(module));
    cuModuleLoadData(&module, text);
    cuModuleGetFunction(&add, module, "add");
}

static void memsets() {
    cuMemsetD32(device, 0, 64);
    SHOW(cuMemsetD16(device + 2, 0x1234, 2));
    SHOW(cuMemsetD16(device + 1, 0x1234, 2));
    SHOW(cuMemsetD16Async(device + 8, 0x5678, 1, stream));
    SHOW(cuMemsetD2D8Async(device + 13, 4, 0xab, 1, 2, stream));
    SHOW(cuMemsetD2D16Async(device + 20, 4, 0xcdef, 1, 2, stream));
    SHOW(cuMemsetD2D16Async(device + 20, 3, 0xcdef, 1, 2, stream));
    SHOW(cuMemsetD2D32(device + 28, 8, 7, 1, 2));
    SHOW(cuMemsetD2D32(device + 28, 4, 7, 2, 2));
    SHOW(cuMemsetD2D32Async(device + 32, 8, 8, 1, 2, stream));
    SHOW(cuMemcpyDtoDAsync(device + 44, device, 4, stream));
    print("memsets", 12);
}

static CUDA_MEMCPY3D from_host(int first, int count) {
    CUDA_MEMCPY3D box = {};
    box.srcMemoryType = CU_MEMORYTYPE_HOST, box.srcHost = host + first;
    box.dstMemoryType = CU_MEMORYTYPE_DEVICE, box.dstDevice = device;
    box.WidthInBytes = box.srcPitch = box.dstPitch = 4 * count;
    box.Height = box.Depth = box.srcHeight = box.dstHeight = 1;
    return box;
}

static void copies() {
    CUarray line;
    CUDA_ARRAY_DESCRIPTOR shape = {8, 0, CU_AD_FORMAT_UNSIGNED_INT32, 1}, back;
    unsigned texel;
    SHOW(cuArrayCreate(&line, &shape));
    SHOW(cuArrayGetDescriptor(&back, line));
    SHOW(back.Width == 8 && back.Height == 0 && back.Format == shape.Format && back.NumChannels == 1);
    SHOW(cuMemcpyHtoA(line, 0, host, 32));
    SHOW(cuMemcpyHtoA(line, 4, host, 32));
    SHOW(cuMemcpyAtoH(&texel, line, 12, 4));
    SHOW(texel);
    CUarray other;
    unsigned moved;
    cuArrayCreate(&other, &shape);
    SHOW(cuMemcpyAtoA(other, 4, line, 12, 8));
    cuMemcpyAtoH(&moved, other, 4, 4);
    SHOW(moved == texel);
    SHOW(cuMemcpyHtoAAsync(other, 8, host + 3, 4, stream));
    SHOW(cuMemcpyAtoHAsync(host + 40, other, 8, 4, stream));
    SHOW(cuMemcpyAtoHAsync(host + 40, other, 32, 4, stream));
    cuStreamSynchronize(stream);
    SHOW(host[40] == host[3]);
    CUDA_MEMCPY2D rows = {};
    rows.srcMemoryType = CU_MEMORYTYPE_HOST, rows.srcHost = host, rows.srcPitch = 12, rows.srcY = 1;
    rows.dstMemoryType = CU_MEMORYTYPE_DEVICE, rows.dstDevice = device, rows.dstPitch = 8;
    rows.WidthInBytes = 8, rows.Height = 2;
    SHOW(cuMemcpy2D(&rows));
    rows.srcXInBytes = 4, rows.dstY = 2;
    SHOW(cuMemcpy2DUnaligned(&rows));
    rows.srcXInBytes = 8;
    SHOW(cuMemcpy2D(&rows));
    rows.srcXInBytes = 0, rows.srcMemoryType = (CUmemorytype)0;
    SHOW(cuMemcpy2D(&rows));
    print("2D", 8);
    CUDA_MEMCPY3D box = from_host(20, 3);
    SHOW(cuMemcpy3DAsync(&box, stream));
    CUDA_MEMCPY3D_PEER peer = {};
    peer.srcMemoryType = CU_MEMORYTYPE_ARRAY, peer.srcArray = line, peer.srcContext = peer.dstContext = context;
    peer.dstMemoryType = CU_MEMORYTYPE_DEVICE, peer.dstDevice = device + 12;
    peer.WidthInBytes = peer.dstPitch = 8, peer.Height = peer.Depth = peer.dstHeight = 1;
    SHOW(cuMemcpy3DPeer(&peer));
    peer.srcXInBytes = 24, peer.dstDevice = device + 20;
    SHOW(cuMemcpy3DPeerAsync(&peer, stream));
    print("3D", 8);
    box.srcXInBytes = 4;
    SHOW(cuMemcpy3D(&box));
    box.Height = box.srcHeight = box.dstHeight = 2;
    SHOW(cuMemcpy3D(&box));
    box.srcXInBytes = 0, box.srcY = 1;
    SHOW(cuMemcpy3D(&box));
    box.Depth = 2;
    SHOW(cuMemcpy3D(&box));
}

static void physical_memory() {
    CUmemAllocationProp wanted = {}, found;
    CUmemGenericAllocationHandle handle;
    wanted.type = CU_MEM_ALLOCATION_TYPE_PINNED, wanted.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    cuMemCreate(&handle, 2 << 20, &wanted, 0);
    SHOW(cuMemGetAllocationPropertiesFromHandle(&found, handle));
    SHOW(found.type == wanted.type && found.location.type == wanted.location.type && found.location.id == 0);
}

static void count_call(void *counter) { ++*(int *)counter; }

static void graphs() {
    CUgraph graph, child;
    CUgraphExec exec;
    CUgraphNode fill, copy, kernel, call, record, wait, nested, inner;
    CUevent events[4];
    unsigned char amount = 1;
    int calls[4] = {};
    void *arguments[] = {&amount, &device};
    CUDA_MEMSET_NODE_PARAMS set = {device, 0, 7, 4, 4, 1};
    CUDA_MEMCPY3D box = from_host(1, 1);
    CUDA_KERNEL_NODE_PARAMS launch = {add, 1, 1, 1, 1, 1, 1, 0, arguments};
    CUDA_HOST_NODE_PARAMS function = {count_call, &calls[0]};
    for (CUevent &event : events) cuEventCreate(&event, 0);
    cuGraphCreate(&graph, 0), cuGraphCreate(&child, 0);
    cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &set, context);
    SHOW(cuGraphAddMemcpyNode(&copy, graph, &fill, 1, &box, context));
    cuGraphAddKernelNode(&kernel, graph, &copy, 1, &launch);
    SHOW(cuGraphAddHostNode(&call, graph, &kernel, 1, &function));
    cuGraphAddEventRecordNode(&record, graph, &call, 1, events[0]);
    cuGraphAddEventWaitNode(&wait, graph, nullptr, 0, events[1]);
    cuGraphAddKernelNode(&inner, child, nullptr, 0, &launch);
    cuGraphAddChildGraphNode(&nested, graph, &kernel, 1, child);
    amount = 0x10, set.value = 8, box = from_host(2, 2), function.userData = &calls[1];
    SHOW(cuGraphKernelNodeSetParams(kernel, &launch));
    SHOW(cuGraphMemsetNodeSetParams(fill, &set));
    SHOW(cuGraphMemcpyNodeSetParams(copy, &box));
    SHOW(cuGraphMemcpyNodeSetParams(fill, &box));
    SHOW(cuGraphHostNodeSetParams(call, &function));
    SHOW(cuGraphEventRecordNodeSetEvent(record, events[2]));
    SHOW(cuGraphEventWaitNodeSetEvent(wait, events[3]));
    SHOW(cuGraphEventWaitNodeSetEvent(record, events[3]));
    cuGraphInstantiate(&exec, graph, 0);
    cuGraphLaunch(exec, stream);
    print("graph", 4);
    amount = 0x40, set.value = 9, box = from_host(5, 3), function.userData = &calls[2];
    cuGraphKernelNodeSetParams(inner, &launch);
    SHOW(cuGraphExecMemsetNodeSetParams(exec, fill, &set, context));
    SHOW(cuGraphExecMemcpyNodeSetParams(exec, copy, &box, context));
    SHOW(cuGraphExecHostNodeSetParams(exec, call, &function));
    SHOW(cuGraphExecChildGraphNodeSetParams(exec, nested, child));
    SHOW(cuGraphExecEventRecordNodeSetEvent(exec, record, events[0]));
    SHOW(cuGraphExecEventWaitNodeSetEvent(exec, wait, events[1]));
    cuGraphAddEmptyNode(&inner, child, nullptr, 0);
    SHOW(cuGraphExecChildGraphNodeSetParams(exec, nested, child));
    cuGraphLaunch(exec, stream);
    print("changed graph", 4);
    SHOW(100 * calls[0] + 10 * calls[1] + calls[2]);
}

int main() {
    cuInit(0);
    cuCtxCreate(&context, nullptr, 0, 0);
    cuStreamCreate(&stream, 0);
    cuMemAllocHost((void **)&host, 256);
    cuMemAlloc(&device, 256);
    for (int i = 0; i < 32; i++) host[i] = i;
    contexts();
    modules();
    memsets();
    copies();
    physical_memory();
    graphs();
}
