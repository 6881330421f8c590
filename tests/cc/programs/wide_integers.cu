// A CPU divides and converts 128-bit integers by calling a library, which a device lacks.
#include <cstdio>

typedef unsigned __int128 Wide;

__global__ void compute(unsigned long long *values) {
    Wide product = Wide(values[0]) * values[1];
    values[0] = product % values[2];
    values[1] = product / values[2];
    values[2] = Wide(double(product) * 2) >> 70;
}

int main() {
    unsigned long long *values;
    cudaMallocManaged(&values, 3 * sizeof *values);
    values[0] = (1ull << 63) + 5, values[1] = (1ull << 40) + 3, values[2] = (1ull << 61) - 1;
    compute<<<1, 1>>>(values);
    cudaDeviceSynchronize();
    printf("%llu %llu %llu\n", values[0], values[1], values[2]);
    return cudaFree(values);
}
