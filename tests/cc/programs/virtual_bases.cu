// A diamond, whose constructors and destructors take tables of virtual tables.
#include <cstdio>

struct Base {
    int value = 1;
    __device__ virtual int name() { return 0; }
    __device__ virtual ~Base() { printf("%d\n", value); }
};
struct Left : virtual Base {
    __device__ Left() { value = 10 * value + name(); }
    __device__ int name() override { return 2; }
    __device__ ~Left() { value = 10 * value + name(); }
};
struct Right : virtual Base {
    __device__ Right() { value = 10 * value + name(); }
};
struct Both : Left, Right {
    __device__ int name() override { return 3; }
};
struct Last : Both {
    __device__ Last() { value = 10 * value + name(); }
};

__global__ void build() {
    Right *part = new Last;
    delete part;
}

int main() {
    build<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
