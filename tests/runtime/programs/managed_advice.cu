// Advice, prefetches and attachments of managed memory, and what reads back.
#include "show.h"

static const size_t page = 4096;
static const cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
static const cudaMemLocation absent = {cudaMemLocationTypeDevice, 99}, nowhere = {};

static void describe(const char *name, const char *start, size_t bytes) {
    printf("%s:", name);
    for (int attribute = 1; attribute <= 8; attribute++) {
        int value = 99;
        cudaError_t error = cudaMemRangeGetAttribute(&value, 4, (cudaMemRangeAttribute)attribute, start, bytes);
        printf(error ? " error %d" : " %d", error ? error : value);
    }
    puts("");
}

int main() {
    char *m, *d, *pinned;
    int list[3];
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocManaged(&m, 4 * page), cudaMalloc(&d, page), cudaMallocHost(&pinned, page);
    describe("fresh", m, 4 * page);
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetReadMostly, nowhere));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemAdvise(m + page + 1, 1, cudaMemAdviseSetPreferredLocation, device));
    SHOW(cudaMemAdvise(m + 2 * page, page, cudaMemAdviseSetPreferredLocation, host));
    SHOW(cudaMemAdvise(m, 2 * page, cudaMemAdviseSetAccessedBy, device));
    SHOW(cudaMemAdvise(m + page, 2 * page, cudaMemAdviseSetAccessedBy, host));
    SHOW(cudaMemPrefetchAsync(m, 2 * page, device, 0, stream));
    SHOW(cudaMemPrefetchAsync(m + 2 * page, page, host, 0, stream));
    SHOW(cudaStreamSynchronize(stream));
    describe("page 0", m, page);
    describe("page 1", m + page, page);
    describe("page 2", m + 2 * page, page);
    describe("page 3", m + 3 * page, page);
    describe("pages 0 and 1", m, 2 * page);
    describe("pages 1 and 2", m + page, 2 * page);
    SHOW(cudaMemRangeGetAttribute(list, 12, cudaMemRangeAttributeAccessedBy, m + page, page));
    printf("%d %d %d\n", list[0], list[1], list[2]);
    SHOW(cudaMemRangeGetAttribute(list, 8, cudaMemRangeAttributeReadMostly, m, page));
    SHOW(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttributeReadMostly, m, 0));
    SHOW(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttributeReadMostly, d, page));
    SHOW(cudaMemAdvise(m, 0, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemAdvise(m, 4 * page + 1, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetReadMostly, absent));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetPreferredLocation, absent));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseUnsetPreferredLocation, absent));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetAccessedBy, absent));
    SHOW(cudaMemAdvise(m, page, cudaMemAdviseSetPreferredLocation, nowhere));
    SHOW(cudaMemAdvise(m, page, (cudaMemoryAdvise)9, device));
    SHOW(cudaMemAdvise(d, page, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemAdvise(pinned, page, cudaMemAdviseSetReadMostly, device));
    SHOW(cudaMemPrefetchAsync(m, 0, device, 0));
    SHOW(cudaMemPrefetchAsync(m, 4 * page + 1, device, 0));
    SHOW(cudaMemPrefetchAsync(m, page, absent, 0));
    SHOW(cudaMemPrefetchAsync(m, page, nowhere, 0));
    SHOW(cudaMemPrefetchAsync(m, page, device, 1));
    SHOW(cudaMemPrefetchAsync(d, page, device, 0));
    SHOW(cudaMemPrefetchAsync(pinned, page, device, 0));
    SHOW(cudaMemPrefetchAsync(nullptr, page, device, 0));
    SHOW(cudaStreamAttachMemAsync(stream, m));
    SHOW(cudaStreamAttachMemAsync(stream, m, 4 * page));
    SHOW(cudaStreamAttachMemAsync(stream, m, page));
    SHOW(cudaStreamAttachMemAsync(stream, m + page));
    SHOW(cudaStreamAttachMemAsync(stream, d));
    SHOW(cudaStreamAttachMemAsync(stream, pinned));
    SHOW(cudaStreamAttachMemAsync(0, m));
    SHOW(cudaStreamAttachMemAsync(cudaStreamPerThread, m));
    SHOW(cudaStreamAttachMemAsync(0, m, 0, cudaMemAttachHost));
    SHOW(cudaStreamAttachMemAsync(0, m, 0, cudaMemAttachGlobal));
    SHOW(cudaDeviceSynchronize());
}
