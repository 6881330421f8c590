// The runtime works in whatever context the driver API has made current.
#include "show.h"

#include <thread>

__device__ int visits;
__global__ void visit() { visits++; }

static int visited() {
    int count = -1;
    visit<<<1, 1>>>();
    cudaMemcpyFromSymbol(&count, visits, sizeof count);
    return count;
}

static bool hasContext() {
    CUcontext context = nullptr;
    cuCtxGetCurrent(&context);
    return context != nullptr;
}

int main() {
    int device;
    unsigned flags;
    SHOW(cudaGetDevice(&device));
    SHOW(hasContext());
    SHOW(visited());
    SHOW(visited());

    for (unsigned policy : {CU_CTX_SCHED_SPIN, CU_CTX_SCHED_YIELD, CU_CTX_SCHED_BLOCKING_SYNC}) {
        CUcontext own;
        SHOW(cuCtxCreate(&own, nullptr, policy, 0));
        SHOW(cudaGetDeviceFlags(&flags));
        SHOW(flags & cudaDeviceScheduleMask);
        SHOW(visited());
        SHOW(cuCtxDestroy(own));
    }
    CUcontext refused;
    SHOW(cuCtxCreate(&refused, nullptr, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD, 0));
    SHOW(visited());

    SHOW(cuDevicePrimaryCtxReset(0));
    SHOW(visited());
    SHOW(visited());
    std::thread([] { SHOW(cudaDeviceReset()); }).join();
    SHOW(visited());
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    SHOW(cudaDeviceReset());
    SHOW(cudaGetDeviceFlags(&flags));
    SHOW(flags);
    SHOW(cudaGetLastError());
}
