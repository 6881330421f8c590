// A stencil that reads one element before its array, as books' examples do. A GPU lets it pass.
#include <cstdio>

__global__ void difference(float *out, const float *in) {
    int i = threadIdx.x;
    out[i] = in[i] - in[i - 1];
}

int main() {
    float values[4] = {1, 3, 6, 10}, *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, sizeof values);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    difference<<<1, 4>>>(out, in);
    cudaError_t status = cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    printf("%s %g %g %g\n", cudaGetErrorName(status), values[1], values[2], values[3]);
}
