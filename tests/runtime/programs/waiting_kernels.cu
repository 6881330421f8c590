// Kernels that wait for other blocks, for copies, and for the host.
#include "await.h"
#include "show.h"

#include <thread>
#include <unistd.h>

__global__ void meet(int *arrived, int *met, int rounds) {
    for (int round = 1; round <= rounds; round++) {
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(arrived, 1), atomicAdd(met, reaches(arrived, round * gridDim.x));
    }
}

__global__ void pass_when_open(int *gate, int *passed) {
    if (threadIdx.x == 0) atomicAdd(passed, reaches(gate, 1));
}

__global__ void open_gate(int *gate) { *gate = 1; }

static int *words;
static cudaStream_t first, second;

static int second_word() {
    int value;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, words + 1, 4, cudaMemcpyDeviceToHost);
    cudaMemset(words, 0, 8), cudaDeviceSynchronize();
    return value;
}

#define OPENED_BY(blocks, ...) show(#__VA_ARGS__, (pass_when_open<<<blocks, 64, 0, first>>>(words, words + 1), __VA_ARGS__, second_word()))

int main() {
    int one = 1;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking), cudaStreamCreate(&second);
    cudaMalloc(&words, 8);
    open_gate<<<1, 1>>>(words), second_word();
    // An H100 holds all of these blocks at once, and programs for it count on that.
    SHOW((meet<<<132, 1024>>>(words, words + 1, 3), second_word()));
    SHOW((meet<<<500, 128>>>(words, words + 1, 3), second_word()));
    OPENED_BY(1, cudaMemcpy(words, &one, 4, cudaMemcpyHostToDevice));
    OPENED_BY(1, cudaMemsetAsync(words, 1, 1, second));
    OPENED_BY(1, std::thread([] { open_gate<<<1, 1, 0, cudaStreamPerThread>>>(words); }).join());
    OPENED_BY(200, usleep(10000), open_gate<<<1, 1, 0, second>>>(words));
}
