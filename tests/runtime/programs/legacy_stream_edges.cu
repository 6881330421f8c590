// Which calls in a blocking stream make it wait for the legacy stream, and which the other way.
#include "await.h"
#include "show.h"

static volatile int *flag;
static cudaStream_t blocking, other;

static void release() {
    *flag = 1;
    cudaDeviceSynchronize();
    *flag = 0;
}

// With the first stream held up, a call, and then whether the second stream is idle.
#define AFTER(held, asked, ...)                                                                    \
    (await<<<1, 1, 0, held>>>(flag), (__VA_ARGS__), show(#held ", " #__VA_ARGS__ ", " #asked, cudaStreamQuery(asked)))

int main() {
    cudaEvent_t old, timed, untimed;
    void *memory;
    cudaMallocHost((void **)&flag, 4), cudaStreamCreate(&blocking), cudaStreamCreate(&other);
    cudaEventCreate(&old), cudaEventCreate(&timed), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaMallocAsync(&memory, 64, 0), cudaFreeAsync(memory, 0), cudaEventRecord(old);
    await<<<1, 1>>>(flag), release();

    AFTER(0, blocking, cudaStreamWaitEvent(blocking, old)), release();
    AFTER(0, blocking, cudaEventRecord(timed, blocking)), release();
    AFTER(0, blocking, cudaEventRecord(untimed, blocking));
    SHOW(cudaEventQuery(untimed));
    release();
    cudaMallocAsync(&memory, 64, blocking), release();
    AFTER(0, blocking, cudaFreeAsync(memory, blocking)), release();
    AFTER(0, blocking, cudaMemsetAsync((void *)(flag + 1), 0, 0, blocking)), release();
    AFTER(blocking, other, cudaEventRecord(untimed, 0), cudaEventRecord(timed, other)), release();
    AFTER(blocking, other, cudaStreamWaitEvent(0, old), cudaEventRecord(timed, other)), release();
}
