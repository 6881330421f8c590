// Each way to reach another device's memory fails without peer access, and works with it.
#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

enum Way { READ, WRITE, ATOMIC, ONE_LANE, WALK, TEXTURE, HARMLESS, WAYS };

__global__ void touch(Way way, int *own, int *foreign, int **table, size_t count, cudaTextureObject_t texture) {
    int t = threadIdx.x;
    if (way == READ) own[t] = foreign[t] + 1;
    if (way == WRITE) foreign[t] = 1;
    if (way == ATOMIC) atomicAdd(foreign + t % 3, 1);
    if (way == ONE_LANE) table[t][t] = 1;
    if (way == WALK)
        for (volatile int *p = foreign + t; p < foreign + count; p += 32) *p = 1;
    if (way == TEXTURE) own[t] = tex1Dfetch<int>(texture, t);
    // Holding such a pointer is no fault, nor is one in a lane that does not use it.
    if (way == HARMLESS && t != 17) table[t][t] = foreign != nullptr;
    // Nor is one from which a long index leads home.
    if (way == HARMLESS) foreign[count + t] = 1;
}

enum Access { NONE, PEER, POOL, POOL_TAKEN_BACK, ACCESSES };

static cudaError_t attempt(Way way, Access access) {
    int *own, *foreign, **table;
    cudaResourceDesc memory = {cudaResourceTypeLinear};
    cudaTextureDesc sampler = {};
    cudaTextureObject_t texture;
    cudaSetDevice(2);
    access < POOL ? cudaMalloc(&foreign, 4096) : cudaMallocAsync(&foreign, 4096, 0);
    memory.res.linear = {foreign, cudaCreateChannelDesc<int>(), 4096};
    cudaCreateTextureObject(&texture, &memory, &sampler, nullptr), cudaDeviceSynchronize();

    cudaSetDevice(1), cudaMalloc(&own, 4096), cudaMallocManaged(&table, 32 * sizeof *table);
    cudaDeviceEnablePeerAccess(access == PEER ? 2 : 0, 0);
    cudaMemPool_t pool;
    cudaMemAccessDesc grant = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
    cudaDeviceGetDefaultMemPool(&pool, 2);
    for (int times = 0; access >= POOL && times < 2; times++) cudaMemPoolSetAccess(pool, &grant, 1);
    grant.flags = cudaMemAccessFlagsProtNone;
    if (access == POOL_TAKEN_BACK) cudaMemPoolSetAccess(pool, &grant, 1);

    for (int t = 0; t < 32; t++) table[t] = t == 17 ? foreign : own;
    touch<<<1, 32>>>(way, own, foreign, table, way == HARMLESS ? own - foreign : 1024, texture);
    return cudaDeviceSynchronize();
}

int main() {
    int wrong = 0;
    for (int way = 0; way < WAYS; way++) {
        for (int access = 0; access < ACCESSES; access++) {
            bool is_peer = access == PEER || access == POOL;
            cudaError_t wanted = is_peer || way == HARMLESS ? cudaSuccess : cudaErrorIllegalAddress;
            if (!fork()) return attempt(Way(way), Access(access)) != wanted;
            int status;
            if (wait(&status) < 0 || status) wrong++, printf("way %d, access %d\n", way, access);
            fflush(stdout);
        }
    }
    return wrong;
}
