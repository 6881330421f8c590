// A shared library with kernels and a variable, for plugin_host.c to open and close. The system's
// loader is busy while its constructor and destructor wait for kernels that were never run before.
__device__ int calls = 30;
template <int amount> __global__ void count() { calls += amount; }

static struct Lifetime {
    Lifetime() {
        count<10><<<1, 1>>>();
        cudaDeviceSynchronize();
    }
    ~Lifetime() { count<2><<<1, 1>>>(); }
} lifetime;

extern "C" int count_twice() {
    int value = -1;
    count<1><<<1, 1>>>();
    count<1><<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, calls, sizeof value);
    return value;
}
