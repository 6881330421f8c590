// Tables that are const: larger than constant memory, beside a full one, and read by the host alone.
#include <cstdio>

__constant__ float full[16380];
static __device__ const int large[30000] = {1, 2, 3};
__constant__ const int both_sides[3] = {4, 5, 6};
constexpr __device__ int folded[3] = {7, 8, 9};
struct Own {
    int values[3];
};
static __device__ const Own hosts_own = {{10, 11, 12}};

static int on_the_host() { return 13; }
static int (*const calls[])() = {on_the_host};

template <class T> struct Entry {
    const char *name;
    T value;
};
__device__ const Entry<int> wholes[] = {{"one", 1}, {"two", 2}};
__device__ const Entry<float> reals[] = {{"half", 0.5f}, {"quarter", 0.25f}};

template <class T> __device__ const T pair[2] = {16, 17};
__device__ const char mode[] = "clock = external one";

__device__ int twice(int x) { return 2 * x; }
__device__ int (*const pointer)(int) = twice;
static __constant__ int scale;

__host__ __device__ int pick(int i) {
#ifndef __CUDA_ARCH__
    cudaMemcpyToSymbol(scale, &i, sizeof i);
#endif
    return hosts_own.values[i];
}

__global__ void show(int i, int (*call)(int)) {
    printf("%g %d %d\n", reals[i].value, call(wholes[i].value), scale);
    static const int inner[30000] = {14, 15};
    printf("%d %d %d %d %.3f\n", large[i], both_sides[i], folded[i], inner[i], sinf(full[i] + 1e9f));
}

template <class Table> static int last_of_three(const Table &table) {
    int values[3] = {};
    return cudaMemcpyFromSymbol(values, table, sizeof values) ? -1 : values[2];
}

int main(int count, char **) {
    printf("%d %d\n", pick(count), calls[count - 1]());
    printf("%d %d %d %d\n", last_of_three(large), last_of_three(both_sides), last_of_three(folded),
           last_of_three(hosts_own));
    printf("%s %d %s %g\n", wholes[count].name, wholes[count].value, reals[count].name, reals[count].value);
    printf("%d %s\n", pair<int>[count], mode + count - 1);
    int (*call)(int);
    cudaMemcpyFromSymbol(&call, pointer, sizeof call);
    show<<<1, 1>>>(count, call);
    return cudaDeviceSynchronize();
}
