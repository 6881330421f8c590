// Casts of values that do not fit, constant and not, and a store through a null pointer.
#include <cstdio>

__global__ void cast(int *out, float bright, double million, float negative) {
    int least = INFINITY;
    double huge = 1e20;
    out[0] = least, out[1] = -huge, out[2] = (unsigned)-1.5f, out[3] = bright * 1e30f;
    out[4] = (unsigned char)300.f, out[5] = (unsigned char)bright, out[6] = (short)million;
    out[7] = (unsigned char)negative, out[8] = (unsigned char)(bright * 1e30f);
}

__global__ void store_to_null() {
    int *nowhere = nullptr;
    *nowhere = 1;
}

int main() {
    int *out;
    cudaMallocManaged(&out, 9 * sizeof(int));
    cast<<<1, 1>>>(out, 300, 1e6, -3);
    cudaDeviceSynchronize();
    for (int i = 0; i < 9; i++) printf("%d%c", out[i], i == 3 || i == 8 ? '\n' : ' ');
    store_to_null<<<1, 1>>>();
    puts(cudaDeviceSynchronize() == cudaSuccess ? "no fault" : "fault");
}
