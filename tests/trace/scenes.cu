// Small runs to trace; the argument chooses one. Work is held and released through flags, so that
// the shape of a timeline does not depend on the machine's speed.
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <thread>

namespace scene {
template <class T> __global__ void fill(T *values, T value) { values[threadIdx.x] = value; }
} // namespace scene

__global__ void gate(volatile int *open) {
    open[1] = 1; // it has started
    while (!*open) {
    }
}

static std::atomic<bool> may_end;

// Its last stretch is long enough to be a loss for whatever waits for it.
static void pause(void *) {
    while (!may_end) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
}

static cudaStream_t first, second;
static int *device, *pinned;

static void details() {
    cudaEvent_t ready;
    cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
    nvtxRangePushA("</script><img src=x onerror=alert(1)> \"quoted\" 中文 \xd6\xd0");
    nvtxRangePushA("inner");
    scene::fill<<<dim3(2, 3), 32, 64, first>>>(device, 7); // the launch
    nvtxRangePop();
    cudaEventRecord(ready, first);
    cudaStreamWaitEvent(second, ready);
    cudaMemcpyAsync(pinned, device, 4096, cudaMemcpyDeviceToHost, second); // the copy
    nvtxRangePop();
    std::thread([] { cudaMemsetAsync(device + 512, 0, 64, cudaStreamPerThread); }).join();
}

static void overlap() {
    gate<<<1, 1, 0, first>>>(pinned);
    while (!((volatile int *)pinned)[1]) std::this_thread::yield();
    may_end = true;
    cudaLaunchHostFunc(second, pause, nullptr);
    cudaStreamSynchronize(second);
    *pinned = 1;
}

static void default_stream() {
    cudaLaunchHostFunc(first, pause, nullptr);
    scene::fill<<<1, 1>>>(device, 1); // in the default stream
    scene::fill<<<1, 1, 0, second>>>(device + 1, 1);
    may_end = true;
}

static void synchronising() {
    cudaLaunchHostFunc(first, pause, nullptr);
    may_end = true;
    cudaDeviceSynchronize(); // between the streams
    scene::fill<<<1, 1, 0, second>>>(device, 1);
}

static void graph() {
    cudaGraph_t captured;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    scene::fill<<<1, 1, 0, first>>>(device, 1);
    scene::fill<<<1, 1, 0, first>>>(device, 2);
    cudaStreamEndCapture(first, &captured);
    cudaGraphInstantiate(&exec, captured);
    cudaGraphLaunch(exec, first);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    cudaMalloc(&device, 4);
    scene::fill<<<1, 1>>>(device, 3);
}

static void killed() {
    scene::fill<<<1, 1>>>(device, 1);
    cudaDeviceSynchronize();
    gate<<<1, 1>>>(pinned);
    raise(SIGKILL);
}

// As when another process builds the same program into the cache meanwhile.
static void replaced() {
    if (system("cp /proc/$PPID/exe again && mv again program") == 0) scene::fill<<<1, 1>>>(device, 1); // after it
}

static void many() {
    for (int i = 0; i < 100000; i++)
        scene::fill<<<1, 1, 0, i % 2 ? first : second>>>(device + i % 2, i);
}

int main(int, char **argv) {
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 4096);
    pinned[0] = pinned[1] = 0;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
#define SCENE(name)                                                                                \
    if (strcmp(argv[1], #name) == 0) name()
    SCENE(details);
    SCENE(overlap);
    SCENE(default_stream);
    SCENE(synchronising);
    SCENE(graph);
    SCENE(killed);
    SCENE(replaced);
    SCENE(many);
    cudaDeviceSynchronize();
    return cudaGetLastError();
}
