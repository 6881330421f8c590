// The ways to launch that came before cuLaunchKernel and cudaLaunchKernel.
#include "show.h"

__global__ void describe(int *out, float factor, int term) {
    *out = (gridDim.x * 1000 + gridDim.y * 100 + blockDim.x * 10 + blockDim.z) * factor + term;
}

int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    SHOW(cudaLaunch(describe));
    SHOW(cudaConfigureCall(dim3(1, 2), dim3(3, 1, 4)));
    SHOW(cudaSetupArgument(5, 12));
    SHOW(cudaSetupArgument(out, 0));
    SHOW(cudaSetupArgument(10.f, 8));
    SHOW(cudaSetupArgument(0, 4096));
    SHOW(cudaLaunch(describe));
    SHOW((cudaDeviceSynchronize(), *out));

    CUfunction function;
    cudaGetFuncBySymbol(&function, (void *)describe);
    SHOW(cuFuncSetBlockShape(function, 7, 1, 6));
    SHOW(cuFuncSetSharedSize(function, 64));
    SHOW(cuParamSetv(function, 0, &out, sizeof out));
    SHOW(cuParamSetf(function, 8, 10));
    SHOW(cuParamSeti(function, 12, 5));
    SHOW(cuParamSeti(function, -4, 5));
    SHOW(cuParamSetSize(function, 16));
    SHOW(cuLaunchGrid(function, 9, 8));
    SHOW((cudaDeviceSynchronize(), *out));
    SHOW(cuLaunch(function));
    SHOW((cudaDeviceSynchronize(), *out));
    SHOW(cuLaunch(nullptr));
}
