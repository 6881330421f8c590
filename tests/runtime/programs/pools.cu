// Stream-ordered allocation, and the accounts that pools keep.
#include "show.h"

static void accounts(const char *when, cudaMemPool_t pool) {
    printf("%s:", when);
    for (int attribute = cudaMemPoolAttrReservedMemCurrent; attribute <= cudaMemPoolAttrUsedMemHigh; attribute++) {
        unsigned long long bytes = 0;
        cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, &bytes);
        printf(" %llu", bytes);
    }
    puts("");
}

int main() {
    cudaStream_t stream;
    cudaMemPool_t first, pool, current;
    char *a, *b, *c;
    unsigned long long zero = 0, one = 1, all = -1;
    int rule = -1;
    cudaStreamCreate(&stream);
    cudaDeviceGetDefaultMemPool(&first, 0);
    accounts("fresh", first);
    cudaMallocAsync(&a, 1000, stream);
    accounts("1000 bytes", first);
    cudaMallocAsync(&b, 1, stream);
    SHOW(b - a);
    cudaMallocAsync(&c, 40 << 20, stream);
    accounts("and 40 MiB", first);
    SHOW(cudaMemset(a, 0, 1001));
    SHOW(cudaFreeAsync(a + 1, stream));
    cudaFreeAsync(c, stream);
    accounts("40 MiB freed", first);
    cudaStreamSynchronize(stream);
    accounts("synchronised", first);
    SHOW(cudaFreeAsync(c, stream));
    SHOW(cudaFreeAsync(a, stream));
    SHOW(cudaFreeAsync(b, 0));
    cudaDeviceSynchronize();
    accounts("all freed", first);
    SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrUsedMemHigh, &one));
    SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrUsedMemHigh, &zero));
    accounts("used reset", first);
    SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrReservedMemHigh, &zero));
    SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrUsedMemCurrent, &zero));
    SHOW(cudaMemPoolSetAttribute(first, cudaMemPoolAttrReleaseThreshold, &all));
    cudaMallocAsync(&a, 70 << 20, stream), cudaFreeAsync(a, stream);
    cudaMallocAsync(&b, 70 << 20, stream), cudaFreeAsync(b, stream);
    SHOW(a == b);
    cudaStreamSynchronize(stream);
    accounts("kept", first);
    cudaMemPoolTrimTo(first, 1);
    accounts("trimmed to 1", first);
    cudaMemPoolTrimTo(first, 0);
    accounts("trimmed to 0", first);
    for (int attribute = 1; attribute <= 3; attribute++)
        cudaMemPoolGetAttribute(first, (cudaMemPoolAttr)attribute, &rule), printf("rule %d\n", rule);
    SHOW(cudaMallocAsync(&a, (size_t)1 << 50, stream));
    SHOW(cudaMallocAsync((void **)nullptr, 16, stream));
    SHOW((cudaMalloc(&a, 16), cudaFreeAsync(a, stream)));
    SHOW((cudaMallocManaged(&a, 16), cudaFreeAsync(a, stream)));
    SHOW((cudaMallocHost(&a, 16), cudaFreeAsync(a, stream)));
    SHOW(cudaFreeAsync(&rule, stream));
    SHOW(cudaMemPoolDestroy(first));
    SHOW(cudaMemPoolDestroy(nullptr));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 99));
    SHOW(cudaDeviceGetDefaultMemPool(nullptr, 0));
    SHOW(cudaDeviceSetMemPool(0, nullptr));
    SHOW(cudaMallocFromPoolAsync(&a, 16, nullptr, stream));

    cudaMemPoolProps properties = {};
    SHOW(cudaMemPoolCreate(&pool, &properties));
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 99};
    SHOW(cudaMemPoolCreate(&pool, &properties));
    properties.location.id = 0;
    properties.maxSize = 1;
    SHOW(cudaMemPoolCreate(&pool, &properties));
    SHOW(cudaMallocFromPoolAsync(&a, 1 << 20, pool, stream));
    SHOW(cudaMallocFromPoolAsync(&b, 16 << 20, pool, stream));
    SHOW(cudaMallocFromPoolAsync(&c, 32 << 20, pool, stream));
    cudaMemAccessDesc access = {properties.location, cudaMemAccessFlagsProtNone};
    SHOW(cudaMemPoolSetAccess(pool, &access, 1));
    access.flags = cudaMemAccessFlagsProtReadWrite;
    SHOW(cudaMemPoolSetAccess(pool, &access, 1));
    SHOW(cudaDeviceSetMemPool(0, pool));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW((cudaDeviceGetMemPool(&current, 0), current == first));
    SHOW(cudaMemset(a, 0, 16));
    SHOW(cudaFreeAsync(a, stream));
    SHOW(cudaMallocAsync(&a, 16, stream));
    SHOW(cudaDeviceReset());
    SHOW(cudaMemset(a, 0, 16));
    SHOW(cudaFree(a));
    SHOW((cudaDeviceGetDefaultMemPool(&current, 0), current == first));
    SHOW((cudaMemPoolGetAttribute(current, cudaMemPoolAttrReleaseThreshold, &one), one));
}
