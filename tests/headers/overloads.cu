/* Each call finds its own form among today's and the older ones. */
#include "expect.h"

__global__ void take(int number) { EXPECT(number == 7); }

static int preferred_location(void *memory) {
    int device = 9;
    cudaMemRangeGetAttribute(&device, sizeof device, cudaMemRangeAttributePreferredLocation, memory,
                             4096);
    return device;
}

static void locations() {
    char *memory = managed<char>(4096);
    cudaMemoryAdvise prefer = cudaMemAdviseSetPreferredLocation;
    EXPECT(!cudaMemAdvise(memory, 4096, prefer, {cudaMemLocationTypeHost}));
    EXPECT(preferred_location(memory) == cudaCpuDeviceId);
    EXPECT(!cudaMemAdvise(memory, 4096, prefer, 0) && preferred_location(memory) == 0);
    struct Host : cudaMemLocation {
        Host() : cudaMemLocation{cudaMemLocationTypeHost} {}
    } host;
    EXPECT(!cudaMemPrefetchAsync(memory, 4096, {cudaMemLocationTypeDevice}, 0));
    EXPECT(!cudaMemPrefetchAsync(memory, 4096, host, 0) && !cudaMemPrefetchAsync(memory, 4096, 0));
}

static void captures() {
    cudaStream_t stream;
    cudaStreamCaptureStatus status;
    cudaGraph_t graph;
    cudaGraphNode_t node;
    const cudaGraphNode_t *last;
    size_t count = 0;
    EXPECT(!cudaStreamCreate(&stream) && !cudaStreamBeginCapture(stream));
    EXPECT(!cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, nullptr));
    EXPECT(!cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
    EXPECT(
        !cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
    EXPECT(!cudaStreamUpdateCaptureDependencies(stream, nullptr, 0, 0));
    EXPECT(!cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &count));
    EXPECT(count == 1 && *last == node && !cudaStreamEndCapture(stream, &graph));
}

int main() {
    locations();
    captures();
    cudaKernel_t kernel;
    cudaLaunchConfig_t config = {1, 1};
    EXPECT(!cudaGetKernel(&kernel, take) && !cudaLaunchKernelEx(&config, kernel, 7));
    return verdict();
}
