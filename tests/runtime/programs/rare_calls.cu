// Calls that no other program here makes.
#include "show.h"

__global__ void nothing() {}

static void arrays() {
    int texels[12], back[12] = {}, *device;
    cudaArray_t wide, narrow, line;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    for (int i = 0; i < 12; i++) texels[i] = i;
    cudaMallocArray(&wide, &format, 4, 3), cudaMallocArray(&narrow, &format, 3, 4), cudaMallocArray(&line, &format, 12);
    cudaMemcpyToArray(wide, 0, 0, texels, 48, cudaMemcpyHostToDevice);
    cudaMemcpyToArray(narrow, 0, 0, back, 48, cudaMemcpyHostToDevice);
    SHOW(cudaMemcpyArrayToArray(narrow, 4, 0, wide, 8, 0, 32));
    SHOW(cudaMemcpyArrayToArray(narrow, 4, 0, wide, 8, 0, 44));
    SHOW(cudaMemcpyArrayToArray(narrow, 4, 0, wide, 8, 0, 4, cudaMemcpyHostToDevice));
    cudaMalloc(&device, 48);
    cudaMemcpyFromArray(device, narrow, 0, 0, 48, cudaMemcpyDeviceToDevice);
    SHOW(cuMemcpyDtoA((CUarray)line, 0, (CUdeviceptr)device, 48));
    SHOW(cuMemcpyAtoD((CUdeviceptr)device + 40, (CUarray)line, 4, 8));
    cudaMemcpy(back, device, 48, cudaMemcpyDeviceToHost);
    for (int texel : back) printf("%d\n", texel);
}

static void attributes() {
    cudaStream_t from, to;
    cudaStreamAttrValue value = {};
    cudaMemPool_t pool;
    cudaMemAccessFlags flags;
    cudaMemLocation here = {cudaMemLocationTypeDevice, 0};
    cudaKernel_t kernel;
    int *managed, *device, answers[2], one = 1;
    cudaStreamCreateWithPriority(&from, 0, -1), cudaStreamCreate(&to);
    value.syncPolicy = cudaSyncPolicyYield;
    SHOW(cudaStreamSetAttribute(from, cudaStreamAttributeSynchronizationPolicy, &value));
    SHOW(cudaStreamCopyAttributes(to, from));
    SHOW((cudaStreamGetAttribute(to, cudaStreamAttributeSynchronizationPolicy, &(value = {})), value.syncPolicy));
    SHOW((cudaStreamGetPriority(to, answers), answers[0]));
    SHOW((cudaDeviceGetDefaultMemPool(&pool, 0), cudaMemPoolGetAccess(&flags, pool, &here), flags));

    void *places[] = {&answers[0], &answers[1]};
    size_t sizes[] = {4, 4};
    cudaMemRangeAttribute asked[] = {cudaMemRangeAttributeReadMostly, cudaMemRangeAttributePreferredLocation};
    cudaMallocManaged(&managed, 4), cudaMemAdvise(managed, 4, cudaMemAdviseSetReadMostly, here);
    SHOW((cudaMemRangeGetAttributes(places, sizes, asked, 2, managed, 4), answers[0] * 10 + answers[1]));

    cudaMalloc(&device, 4);
    SHOW(cuPointerSetAttribute(&one, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)device));
    SHOW((cuPointerGetAttribute(&(one = 0), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, (CUdeviceptr)device), one));
    cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000), cudaGetKernel(&kernel, nothing);
    SHOW((cuKernelGetAttribute(answers, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0), answers[0]));
}

int main() {
    int devices[] = {0, 99};
    SHOW(cudaSetValidDevices(devices, 2));
    SHOW(cudaSetValidDevices(devices, -1));
    SHOW(cudaSetValidDevices(devices, 1));
    arrays();
    attributes();
}
