// overlaps SEED: a kernel makes a few random accesses, with or without barriers between them. Prints
// whether comparing every pair of threads finds a race, which the checker must then find too.
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int BYTES = 40960, MIDDLE = 16384, STEPS = 4, THREADS = 64, BLOCKS = 2;

enum Shape { RISING, FALLING, SAME, GAPS, ROWS, SWAPPED, SHAPES };
enum Barrier { NONE, OF_WARP, OF_BLOCK };

struct Step {
    int size, start, block_stride, first, end, shape, barrier_before;
    bool writes;
};

struct Plan {
    Step steps[STEPS];
    bool is_shared;
};

// The compiler sees a stride in some of these, and the checker has to find it in others.
__host__ __device__ int element(int shape, int thread) {
    const int elements[SHAPES] = {thread, -thread, 0, 3 * thread, thread / 16 * 40 + thread % 16, thread ^ 8};
    return elements[shape];
}

template <class T> __device__ int touch(char *start, const Step &step, unsigned char value) {
    int thread = threadIdx.x;
    auto at = [&](T *place) {
        if (!step.writes) return int(*place % 7);
        *place = T(~T(0)) / 255 * value;
        return 0;
    };
    if (step.shape == RISING) return at((T *)start + thread);
    if (step.shape == FALLING) return at((T *)start - thread);
    return step.shape == SAME ? at((T *)start) : at((T *)start + element(step.shape, thread));
}

// No two threads ever store the same byte value.
__global__ void run(Plan plan, char *global, int *sums) {
    __shared__ __align__(16) char shared[BYTES];
    for (int i = threadIdx.x; i < BYTES / 4; i += THREADS) ((int *)shared)[i] = 0;
    __syncthreads();
    int rank = blockIdx.x * THREADS + threadIdx.x, sum = 0;
    for (const Step &step : plan.steps) {
        if (step.barrier_before == OF_WARP) __syncwarp();
        if (step.barrier_before == OF_BLOCK) __syncthreads();
        if (threadIdx.x < step.first || threadIdx.x >= step.end) continue;
        char *start = (plan.is_shared ? shared : global + blockIdx.x * step.block_stride) + step.start;
        sum += step.size == 1   ? touch<unsigned char>(start, step, 1 + rank)
               : step.size == 4 ? touch<unsigned>(start, step, 1 + rank)
                                : touch<unsigned long>(start, step, 1 + rank);
    }
    sums[rank] = sum;
}

struct Access {
    int step, block, thread, start, end;
};

static bool race(const Plan &plan, const Access &a, const Access &b) {
    if (a.start >= b.end || b.start >= a.end) return false;
    if (!plan.steps[a.step].writes && !plan.steps[b.step].writes) return false;
    if (a.block != b.block) return !plan.is_shared;
    for (int step = a.step + 1; step <= b.step; step++) {
        int barrier = plan.steps[step].barrier_before;
        if (barrier == OF_BLOCK || (barrier == OF_WARP && a.thread / 32 == b.thread / 32)) return false;
    }
    return a.thread != b.thread;
}

static bool has_race(const Plan &plan) {
    std::vector<Access> accesses;
    for (int index = 0; index < STEPS; index++) {
        const Step &step = plan.steps[index];
        for (int block = 0; block < BLOCKS; block++) {
            for (int thread = step.first; thread < step.end; thread++) {
                int start = step.start + element(step.shape, thread) * step.size;
                if (!plan.is_shared) start += block * step.block_stride;
                Access access = {index, block, thread, start, start + step.size};
                for (const Access &earlier : accesses)
                    if (race(plan, earlier, access)) return true;
                accesses.push_back(access);
            }
        }
    }
    return false;
}

int main(int, char **words) {
    std::mt19937 random(atoi(words[1]));
    auto one_of = [&](std::vector<int> choices) { return choices[random() % choices.size()]; };
    Plan plan = {};
    plan.is_shared = random() % 2;
    for (Step &step : plan.steps) {
        step.size = one_of({1, 4, 4, 4, 8});
        step.start = MIDDLE + step.size * one_of({0, 0, 0, 1, -1, -31, -32, -63, 63, 64});
        step.block_stride = one_of({0, 256, 4096, 4096, 4096, 4096});
        step.first = one_of({0, 0, 0, 0, 1, 31, 32, 45});
        step.end = std::min(THREADS, step.first + one_of({1, 2, 7, 32, 64, 64}));
        step.shape = one_of({RISING, RISING, RISING, FALLING, SAME, GAPS, ROWS, SWAPPED});
        step.barrier_before = one_of({NONE, NONE, OF_WARP, OF_BLOCK});
        step.writes = random() % 3 == 0;
    }
    char *global;
    cudaMalloc(&global, BYTES + BLOCKS * THREADS * sizeof(int));
    cudaMemset(global, 0, BYTES);
    run<<<BLOCKS, THREADS>>>(plan, global, (int *)(global + BYTES));
    puts(has_race(plan) ? "race" : "clean");
    return cudaFree(global);
}
