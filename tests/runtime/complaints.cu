// A program that never looks at an error code still hears what went wrong, and only once.
#include <cuda.h>

template <int N> __global__ void tile() {}
__global__ void __launch_bounds__(64) bounded() {}

int main() {
    for (int i = 0; i < 3; i++) tile<16><<<1, dim3(32, 33)>>>();
    tile<16><<<dim3(1, 70000), 1>>>();
    tile<16><<<0, 1>>>();
    tile<16><<<1, 1, 50000>>>();
    bounded<<<1, 65>>>();
    const void *table;
    CUuuid id = {};
    for (int i = 0; i < 3; i++) cuGetExportTable(&table, &id);
    CUtexref texture;
    cuTexRefCreate(&texture);
    CUcontext context;
    cuCtxAttach(&context, 0);
}
