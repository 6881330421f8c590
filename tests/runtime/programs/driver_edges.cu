// The edges of the driver calls that most programs use.
#include "show.h"

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".global .u32 word = 5;\n"
                          ".visible .func helper() { ret; }\n"
                          ".visible .entry k(.param .u64 p, .param .u32 n) { ret; }\n";

static CUresult launch(CUfunction f, unsigned grid, unsigned block, unsigned shared, void **arguments, void **extra = nullptr) {
    return cuLaunchKernel(f, grid, 1, 1, block, 1, 1, shared, nullptr, arguments, extra);
}

static CUresult launch_packed(CUfunction f, size_t size) {
    char buffer[32] = {};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    return launch(f, 1, 1, 0, nullptr, extra);
}

int main() {
    int value;
    unsigned flags;
    char name[8], host[64];
    size_t size;
    void *pinned;
    CUdevice device;
    CUcontext context, second, current;
    CUdeviceptr d, p;
    CUmodule module, bad;
    CUfunction f, g;
    CUstream stream;
    CUevent event;
    void *arguments[] = {&d, &value};
    SHOW(cuDeviceGetCount(&value));
    SHOW(cuCtxGetCurrent(&current));
    SHOW(cuMemAlloc(&d, 4));
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(nullptr));
    SHOW(cuDeviceGet(&device, -1));
    SHOW(cuDeviceGet(nullptr, 0));
    SHOW(cuDeviceGetName(name, 8, 99));
    SHOW((memset(name, 'x', 8), cuDeviceGetName(name, 4, 0), strnlen(name, 8)));
    SHOW(cuDeviceGetAttribute(&value, (CUdevice_attribute)999, 0));
    SHOW(cuDeviceGetAttribute(&value, (CUdevice_attribute)999, 99));
    SHOW(cuMemAlloc(&d, 4));
    SHOW(cuMemAlloc(&d, 0));
    SHOW(cuMemFree(0));
    SHOW(cuMemAllocHost(&pinned, 0));
    SHOW(cuMemcpyHtoD(0, host, 0));
    SHOW(cuCtxSynchronize());
    SHOW(cuCtxPopCurrent(&current));
    SHOW(cuCtxGetDevice(&device));
    SHOW(cuModuleLoadData(&module, ptx));
    SHOW(cuModuleLoadData(&module, "rubbish"));
    SHOW(cuModuleLoad(&module, "/no/such/file"));
    SHOW(cuStreamSynchronize(nullptr));
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
    SHOW(cuCtxDestroy(nullptr));
    SHOW(cuCtxCreate(&context, nullptr, 3, 0));
    SHOW(cuCtxCreate(&context, nullptr, 0, 99));
    SHOW(cuCtxCreate(&context, nullptr, CU_CTX_SCHED_YIELD, 0));
    SHOW((cuCtxGetFlags(&flags), flags));
    SHOW(cuMemAlloc(&d, 0));
    SHOW(cuMemAlloc(&d, -1));
    SHOW(cuMemAlloc(&d, 32));
    SHOW(cuMemFree(0));
    SHOW(cuMemFree(d + 1));
    SHOW(cuMemAllocHost(&pinned, 0));
    SHOW(cuMemAllocManaged(&p, 0, CU_MEM_ATTACH_GLOBAL));
    SHOW(cuMemAllocPitch(&p, &size, 0, 4, 4));
    SHOW(cuMemGetAddressRange(&p, &size, d + 31));
    SHOW(size);
    SHOW(cuMemGetAddressRange(&p, &size, (CUdeviceptr)host));
    SHOW(cuMemcpyHtoD(d, host, 33));
    SHOW(cuMemcpyHtoD(d, nullptr, 4));
    SHOW(cuMemcpyHtoD(0, nullptr, 0));
    SHOW(cuMemcpyHtoD((CUdeviceptr)host, name, 4));
    SHOW(cuMemcpyDtoH(host, (CUdeviceptr)name, 4));
    SHOW(cuMemcpyHtoD(d, (void *)(d + 8), 4));
    SHOW(cuMemcpyDtoH((void *)(d + 8), d, 4));
    SHOW(cuMemsetD32(d + 2, 0, 1));
    SHOW(cuModuleLoad(&bad, "/no/such/file"));
    SHOW(cuModuleLoadData(&bad, nullptr));
    SHOW(cuModuleLoadData(&bad, ""));
    SHOW(cuModuleLoadData(&bad, "rubbish"));
    SHOW(cuModuleLoadData(&bad, ".version 7.0\n.target sm_75\n.address_size 64\nrubbish"));
    SHOW(cuModuleLoadData(&bad, ".version 7.0\n.target sm_75\n.address_size 64\n.extern .func f();\n.entry k() { call f; }"));
    SHOW(cuModuleLoadData(nullptr, ptx));
    SHOW(cuModuleLoadData(&module, ptx));
    SHOW(cuModuleGetFunction(&f, module, "helper"));
    SHOW(cuModuleGetFunction(&f, module, ""));
    SHOW(cuModuleGetFunction(&f, module, nullptr));
    SHOW(cuModuleGetFunction(&f, nullptr, "k"));
    SHOW(cuModuleGetFunction(&f, module, "k"));
    SHOW((cuModuleGetFunction(&g, module, "k"), f == g));
    SHOW(cuModuleGetGlobal(nullptr, nullptr, module, "word"));
    SHOW(cuModuleGetGlobal(&p, &size, module, "k"));
    SHOW(cuModuleGetGlobal(&p, &size, module, "word"));
    SHOW(cuMemsetD8(p, 0, 5));
    SHOW(cuMemFree(p));
    SHOW(launch(f, 1, 1, 0, arguments));
    SHOW(launch(f, 1, 1, 0, nullptr));
    SHOW(launch(f, 0, 1, 0, arguments));
    SHOW(launch(f, 1, 1025, 0, arguments));
    SHOW(launch(f, 1, 1, 49153, arguments));
    SHOW(launch(nullptr, 1, 1, 0, arguments));
    SHOW(launch_packed(f, 0));
    SHOW(launch_packed(f, 8));
    SHOW(launch_packed(f, 12));
    SHOW(launch_packed(f, 16));
    SHOW(launch_packed(f, 32));
    SHOW(cuStreamCreate(&stream, 0));
    SHOW(cuEventCreate(&event, 0));
    SHOW(cuCtxCreate(&second, nullptr, 0, 0));
    SHOW(launch(f, 1, 1, 0, arguments));
    SHOW(cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    SHOW(cuEventRecord(event, nullptr));
    SHOW(cuEventRecord(event, stream));
    SHOW(cuMemcpyHtoD(d, host, 4));
    SHOW(cuModuleGetFunction(&g, module, "k"));
    SHOW(cuCtxEnablePeerAccess(context, 0));
    SHOW(cuCtxDestroy(second));
    SHOW((cuCtxGetCurrent(&current), current == context));
    SHOW(cuModuleUnload(nullptr));
    SHOW(cuModuleUnload(module));
    SHOW(cuCtxDestroy(context));
    SHOW(cuMemFree(d));
}
