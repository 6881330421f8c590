// Limits, the attributes of kernels, and occupancy.
#include "show.h"

__global__ void plain() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void tiled(int *out) {
    __shared__ int tile[2500];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[2499 - threadIdx.x];
}
__global__ void greet() { printf("hello\n"); }
__global__ void allocate(void **out) { *out = malloc(16); }
static void on_host() {}

static void limit(cudaLimit which, size_t value) {
    size_t now = 7;
    cudaError_t error = cudaDeviceSetLimit(which, value);
    cudaDeviceGetLimit(&now, which);
    printf("limit %d to %zu: %s, now %zu\n", which, value, cudaGetErrorName(error), now);
}

static void limits() {
    void **out;
    for (int which = 0; which < 6; which++) {
        size_t value = 7;
        cudaError_t error = cudaDeviceGetLimit(&value, (cudaLimit)which);
        printf("limit %d: %s, %zu\n", which, cudaGetErrorName(error), value);
    }
    for (size_t value : {0, 1, 1001, 4096, 600000}) limit(cudaLimitStackSize, value);
    for (size_t value : {0, 1, 1000001, 20000001}) limit(cudaLimitPrintfFifoSize, value);
    for (size_t value : {0, 1, 1000001, 20000001}) limit(cudaLimitMallocHeapSize, value);
    limit(cudaLimitMallocHeapSize, 8 << 20);
    limit(cudaLimitDevRuntimeSyncDepth, 4);
    for (size_t value : {1, 4096}) limit(cudaLimitDevRuntimePendingLaunchCount, value);
    for (size_t value : {0, 33, 128, 129}) limit(cudaLimitMaxL2FetchGranularity, value);
    for (size_t value : {0, 1 << 30}) limit(cudaLimitPersistingL2CacheSize, value);
    cudaMalloc(&out, 8);
    greet<<<1, 1>>>(), allocate<<<1, 1>>>(out), cudaDeviceSynchronize();
    limit(cudaLimitPrintfFifoSize, 2 << 20);
    limit(cudaLimitMallocHeapSize, 8 << 20);
    limit(cudaLimitMallocHeapSize, 16 << 20);
}

template <class Kernel> static void occupancy(const char *name, Kernel kernel) {
    int blocks, grid, block, processors;
    size_t bytes;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    for (size_t shared : {0, 1, 20000, 49152, 49153, 100000}) {
        printf("%s with %zu:", name, shared);
        for (int threads : {-1, 0, 1, 96, 129, 1024, 1025}) {
            cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
            printf(error ? " error %d" : " %d", error ? error : blocks);
        }
        for (int most : {0, 100, 2000}) {
            cudaError_t error = cudaOccupancyMaxPotentialBlockSize(&(grid = 0), &(block = 0), kernel, shared, most);
            printf(", best %d: %d of %d", error, grid / processors, block);
        }
        puts("");
    }
    printf("%s may have:", name);
    for (int wanted : {0, 1, 5, 16, 17, 33}) {
        cudaError_t error = cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, kernel, wanted, 128);
        printf(error ? " error %zu" : " %zu", error ? (size_t)error : bytes);
    }
    puts("");
}

int main() {
    cudaFuncAttributes a;
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    int *d, blocks;
    void *arguments[] = {&d};
    limits();
    cudaMalloc(&d, 4);
    occupancy("plain", plain), occupancy("bounded", bounded), occupancy("tiled", tiled);
    SHOW(cudaFuncGetAttributes(&a, tiled));
    printf("%zu %zu %d %d %d %d\n", a.sharedSizeBytes, a.localSizeBytes, a.maxThreadsPerBlock, a.maxDynamicSharedSizeBytes, a.preferredShmemCarveout, a.cacheModeCA);
    SHOW(cudaFuncGetAttributes(&a, on_host));
    SHOW(cudaFuncGetAttributes(&a, (void *)nullptr));
    SHOW(cudaFuncSetCacheConfig(on_host, cudaFuncCachePreferL1));
    SHOW(cudaFuncSetCacheConfig(tiled, (cudaFuncCache)4));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, on_host, 32, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, plain, 32, 0));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 222449));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 222448));
    occupancy("tiled", tiled);
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
    SHOW((cudaGetLastError(), tiled<<<1, 1, 101>>>(d), cudaGetLastError()));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
    SHOW((cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 32, 0), blocks));
    SHOW(cudaFuncSetAttribute(tiled, (cudaFuncAttribute)0, 1));
    SHOW((cudaGetLastError(), bounded<<<1, 129>>>(), cudaGetLastError()));
    SHOW((plain<<<0, 1>>>(), cudaGetLastError()));
    SHOW((plain<<<-1, 1>>>(), cudaGetLastError()));
    SHOW((plain<<<1, 1, -1>>>(), cudaGetLastError()));
    SHOW(cudaLaunchKernel((void *)tiled, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)on_host, 1, 1, nullptr));
    SHOW(cudaLaunchCooperativeKernel((void *)tiled, 100000, 1, arguments));
    SHOW(cudaLaunchCooperativeKernel((void *)tiled, 1, 2000, arguments));
    SHOW(cudaLaunchCooperativeKernel((void *)tiled, 0, 1, arguments));
    SHOW(cudaLaunchCooperativeKernel((void *)tiled, 1, 1, arguments, 101));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    SHOW((cudaDeviceGetCacheConfig(&cache), cache));
    SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    SHOW((cudaDeviceGetSharedMemConfig(&banks), banks));
    SHOW(cudaDeviceEnablePeerAccess(0, 1));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaDeviceGetAttribute(&blocks, cudaDevAttrWarpSize, -1));
    SHOW(cudaDriverGetVersion(nullptr));
    SHOW(cudaDeviceReset());
    SHOW((cudaFuncGetAttributes(&a, tiled), a.maxDynamicSharedSizeBytes));
    SHOW((cudaDeviceGetCacheConfig(&cache), cache));
}
