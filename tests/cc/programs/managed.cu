// Every way in which host code can name a __managed__ variable.
#include <cstdint>
#include <cstdio>
#include <vector>

struct Pair {
    int first;
    double second[2];
};

__managed__ int counts[4] = {1, 2, 3, 4};
__device__ __managed__ Pair pair = {10, {0.5, 1.5}};
namespace inner {
static __managed__ int flag;
}
__managed__ int host_only = 7;

static int seen_at_start = counts[3];

__global__ void step(int *through_pointer) {
    counts[threadIdx.x] *= 10;
    if (threadIdx.x > 0) return;
    pair.second[1] += pair.first;
    inner::flag += 1;
    *through_pointer += 1;
}

int main(int count, char **) {
    (count > 5 ? counts[1] : inner::flag) = 40;
    std::vector<int> keeps_a_destructor(1); // calls from here on are invokes
    for (int &each : counts) each++;
    step<<<1, 4>>>(&pair.first);
    cudaDeviceSynchronize();
    printf("%d %d %d %d\n", counts[0], counts[3], inner::flag, seen_at_start);
    printf("%d %.1f %d\n", pair.first, pair.second[1], host_only);
    printf("%d %d\n", int((char *)&pair.second[1] - (char *)&pair), int((uintptr_t)&counts[1] % 4));

    int copy = 0;
    cudaMemcpyFromSymbol(&copy, counts, sizeof copy, 2 * sizeof copy);
    printf("%d\n", copy);
}
