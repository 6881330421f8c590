// The error that each kind of fault gives, each in a process of its own.
#include "show.h"

#include <sys/wait.h>
#include <unistd.h>

__device__ __noinline__ int descend(volatile int *above, int depth) {
    volatile int here[8] = {depth};
    return depth ? descend(here, depth - 1) + *above : 0;
}

__global__ void misbehave(int how, int *out, int far, int zero, cudaSurfaceObject_t surface) {
    __shared__ int shared[32];
    switch (how) {
    case 0: *out = ((volatile int *)shared)[far]; break;
    case 1: *(volatile int *)((char *)shared + zero + 1) = 1; break;
    case 2: *out = descend(out, far); break;
    case 3: surf2Dwrite(1, surface, far, 0); break;
    case 4: free(out); break;
    }
}

int main() {
    const char *names[] = {"far beyond shared memory", "misaligned in shared memory", "stack overflow",
                           "outside a surface", "free of cudaMalloc's memory"};
    for (int how = 0; how < 5; how++) {
        if (fork()) {
            int status;
            if (wait(&status) < 0 || status) return 1;
            continue;
        }
        int *out;
        cudaSurfaceObject_t surface;
        cudaResourceDesc resource = {cudaResourceTypeArray};
        cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
        cudaMalloc(&out, 4);
        cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore);
        cudaCreateSurfaceObject(&surface, &resource);
        misbehave<<<1, 1>>>(how, out, 1 << 20, 0, surface);
        show(names[how], cudaDeviceSynchronize());
        return 0;
    }
}
