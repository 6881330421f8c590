// Launches and expressions that nvcc accepts and clang, left to itself, does not.
#define T 4
#include <cstdio>
#include <cuda_bf16.h>

#define ON(grid, block) << <grid, block>> >

struct Point {
    int x = 7;
    __device__ Point() = default;
    __device__ Point &operator=(const Point &) = default;
    __device__ [[nodiscard]] int twice() const { return 2 * x; }
    void move(int by);
};
__device__ void Point::move(int by) { x += by; }

const double length = 4, step = 0.5;
const int cells = length / step;
__constant__ int table[2] = {5, 6};

__device__ int kind(uint3) { return 1; }
__device__ int kind(dim3) { return 2; }
template <class Size> __device__ int sum(Size a, Size b) { return a.x + b.y; }
__device__ int second(__constant__ int *values, __shared__ int *more) { return values[1] + *more; }

template <class Element> struct Tile {
    template <int Count> static __device__ int total(int x) { return Count * x; }
    template <int Count> __device__ int scaled(int x) { return Count * x; }
};
template <class Element, int Count> __device__ int use_tile(int x) {
    Tile<Element> tile;
    return Tile<Element>::total<Count>(x) + tile.scaled<3>(x);
}

__global__ void compute(Point point, int *out) {
    __shared__ int tile[cells][int(length)];
    auto [x, y, z] = threadIdx;
    if (x != 2 || y != 1 || blockIdx.y != 2) return;
    auto next = blockIdx;
    next.y += 10;
    tile[0][0] = 1;
    out[0] = 10 * kind(threadIdx) + kind(blockDim);
    out[1] = sum(blockDim, gridDim) + next.y;
    if (out > 0) out[2] = sizeof tile + use_tile<float, 2>(1000);
    point.move(1);
    out[3] = point.twice() + second(table, tile[0]);
}

__global__ void add(int *out) { atomicAdd(out, 1); }

// GCC took this until version 9.
auto release = [&](void *memory) { return cudaFree(memory); };

int main() {
    int *out, rows = 3;
    cudaMallocManaged(&out, 5 * sizeof(int));
    Point point, other;
    point = other;
    out[4] = 0;
    compute<<<{1, rows}, {T, 2}>>>(point, out);
    add ON(2, 3)(out + 4);
    cudaDeviceSynchronize();
    printf("%d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4]);
    return release(out);
}
