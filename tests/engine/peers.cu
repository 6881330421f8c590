// Each way to reach another device's memory fails without peer access, and works with it.
#include <cstdio>
#include <initializer_list>
#include <sys/wait.h>
#include <unistd.h>

enum Way { READ, WRITE, ATOMIC, ONE_LANE, WALK, WAYS };

__global__ void touch(Way way, int *own, int *foreign, int **table, size_t count) {
    int t = threadIdx.x;
    if (way == READ) own[t] = foreign[t] + 1;
    if (way == WRITE) foreign[t] = 1;
    if (way == ATOMIC) atomicAdd(foreign + t % 3, 1);
    if (way == ONE_LANE) table[t][t] = 1;
    if (way == WALK)
        for (volatile int *p = foreign + t; p < foreign + count; p += 32) *p = 1;
    // Holding such a pointer is no fault, nor is one in a lane that does not use it.
    if (way == WAYS && t != 17) table[t][t] = foreign != nullptr;
}

static cudaError_t attempt(Way way, bool is_peer) {
    int *own, *foreign, **table;
    cudaSetDevice(2), cudaMalloc(&foreign, 4096);
    cudaSetDevice(1), cudaMalloc(&own, 4096), cudaMallocManaged(&table, 32 * sizeof *table);
    cudaDeviceEnablePeerAccess(is_peer ? 2 : 0, 0);
    for (int t = 0; t < 32; t++) table[t] = t == 17 ? foreign : own;
    touch<<<1, 32>>>(way, own, foreign, table, 1024);
    return cudaDeviceSynchronize();
}

int main() {
    int wrong = 0;
    for (int way = 0; way <= WAYS; way++) {
        for (bool is_peer : {false, true}) {
            cudaError_t wanted = is_peer || way == WAYS ? cudaSuccess : cudaErrorIllegalAddress;
            if (!fork()) return attempt(Way(way), is_peer) != wanted;
            int status;
            if (wait(&status) < 0 || status) wrong++, printf("way %d, peer %d\n", way, is_peer);
            fflush(stdout);
        }
    }
    return wrong;
}
