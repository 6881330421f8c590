// The table of an abstract class names a function that no source defines.
#include <cstdio>

struct Shape {
    __device__ __noinline__ Shape() {}
    __device__ virtual int corners() const = 0;
};

struct Square : Shape {
    __device__ int corners() const override { return 4; }
};

__global__ void count() {
    Shape *volatile shape = new Square;
    printf("%d\n", shape->corners());
}

int main() {
    count<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
