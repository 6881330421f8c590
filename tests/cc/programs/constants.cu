// Constants that both sides have, with padding, nested templates and text that looks like IR.
#include <cstdio>

struct alignas(16) Padded {
    float x, y, z;
};
template <class T> struct Pair {
    T first, second;
};
struct Settings {
    Pair<float> range;
    int count;
};

Pair<int> only_on_the_host = {1, 2};
__device__ const Settings settings = {{3, 4}, 5};
__device__ const char text[] = "100% @a, align 4";
__constant__ const Padded corners[2] = {{1, 2, 3}, {4, 5, 6}};

__host__ __device__ float mix(int i) {
    Padded local = {1, 2, 3};
    return local.y + corners[i].z + text[i];
}

__global__ void show(int i) { printf("%g %d\n", mix(i), (&settings)[i - 1].count); }

int main(int count, char **) {
    Settings copy;
    cudaMemcpyFromSymbol(&copy, settings, sizeof copy);
    printf("%g %g\n", mix(count), copy.range.second);
    show<<<1, 1>>>(count);
    return cudaDeviceSynchronize();
}
