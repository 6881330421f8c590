// Goes past one of the stated limits, chosen by the first argument. See test_limits.py.
#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <vector>

__device__ __noinline__ int descend(volatile int *above) {
    volatile int here[8] = {*above};
    return here[0] ? 0 : descend(here) + *above;
}

__global__ void recurse(int *out) { *out = descend(out); }

static cudaError_t run_module(const char *path) {
    CUmodule module;
    CUfunction kernel;
    CUresult result = cuModuleLoad(&module, path);
    if (!result) result = cuModuleGetFunction(&kernel, module, "k");
    if (!result) result = cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
    return result ? (cudaError_t)result : cudaDeviceSynchronize();
}

// Nearly all that is said to be free can be had, and again once it has been given back.
static cudaError_t exhaust_memory() {
    const size_t piece = 16 << 20;
    size_t promised, total;
    cudaMemGetInfo(&promised, &total);
    std::vector<void *> pieces(promised / piece + 1);
    for (int round = 0; round < 2; round++) {
        size_t count = 0;
        while (count < pieces.size() && !cudaMalloc(&pieces[count], piece)) count++;
        if (count + 2 < pieces.size()) printf("only %zu of %zu bytes\n", count * piece, promised);
        while (count) cudaFree(pieces[--count]);
    }
    return cudaGetLastError();
}

static cudaError_t overflow_stack(int *word) {
    if (cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20) != cudaErrorInvalidValue) puts("no limit");
    cudaDeviceSetLimit(cudaLimitStackSize, 256 << 10);
    recurse<<<1, 32>>>(word);
    return cudaDeviceSynchronize();
}

int main(int, char **words) {
    int *word;
    cudaError_t error = cudaMalloc(&word, sizeof *word);
    if (!error) error = cudaMemset(word, 0, sizeof *word);
    if (!error)
        error = !strcmp(words[1], "memory")  ? exhaust_memory()
                : !strcmp(words[1], "stack") ? overflow_stack(word)
                                             : run_module(words[1]);
    puts(cudaGetErrorName(error));
}
