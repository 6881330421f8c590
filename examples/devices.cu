// One OpenMP thread for each device: every device sums its own part of a series for pi.
//
//     HEDDLE_DEVICES=4 heddle run examples/devices.cu -Xcompiler -fopenmp
#include <cstdio>
#include <omp.h>

constexpr long STEPS = 1 << 22;

// The midpoint rule for 4 / (1 + x * x), over steps first to end.
__global__ void integrate(long first, long end, double *area) {
    double sum = 0;
    long threads = gridDim.x * blockDim.x;
    for (long i = first + blockIdx.x * blockDim.x + threadIdx.x; i < end; i += threads) {
        double x = (i + 0.5) / STEPS;
        sum += 4 / (1 + x * x);
    }
    atomicAdd(area, sum / STEPS);
}

int main() {
    int devices = 0, failures = 0;
    double pi = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess) return 1;

#pragma omp parallel for num_threads(devices) reduction(+ : pi, failures)
    for (int device = 0; device < devices; device++) {
        cudaSetDevice(device); // holds for this thread only
        double part = 0, *area;
        cudaMalloc(&area, sizeof part);
        cudaMemset(area, 0, sizeof part);
        integrate<<<16, 256>>>(STEPS * device / devices, STEPS * (device + 1) / devices, area);
        failures += cudaMemcpy(&part, area, sizeof part, cudaMemcpyDeviceToHost) != cudaSuccess;
        cudaFree(area);
        pi += part;
    }
    printf("pi = %.9f, from %d of %d devices\n", pi, devices - failures, devices);
    return failures != 0;
}
