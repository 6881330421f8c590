/* Times each pattern beside its rival, once their results agree, and prints a Markdown table.
 * Arguments are sizes, as even powers of two. */
#include "tasks.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SIZES = 8, MAX_RUNS = 201 };

typedef struct {
    Arrays host, device;
} Data;

typedef struct {
    double ours, theirs; /* milliseconds */
} Times;

static void require(bool good, const char *what) {
    if (good) return;
    fprintf(stderr, "patterns: %s\n", what);
    exit(EXIT_FAILURE);
}

static void cuda(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

static void *host_array(size_t count) {
    void *array = malloc(4 * count);
    require(array, "out of memory");
    return array;
}

static void *device_array(const void *content, size_t count) {
    void *array = NULL;
    cuda(cudaMalloc(&array, 4 * count));
    if (content) cuda(cudaMemcpy(array, content, 4 * count, cudaMemcpyHostToDevice));
    return array;
}

/* Each step can be undone, so this permutes the numbers of so many bits. */
static uint64_t shuffled(uint64_t number, int bits) {
    for (int round = 0; round < 4; round++) {
        number = (number * 0x9E3779B97F4A7C15 + round) & (~0ULL >> (64 - bits));
        number ^= number >> bits / 2;
    }
    return number;
}

static Data data_new(int bits) {
    size_t count = (size_t)1 << bits, side = (size_t)1 << bits / 2;
    uint32_t *integers = host_array(count), *permutation = host_array(count);
    uint32_t *ascending = host_array(count);
    float *floats = host_array(count);
    for (size_t i = 0; i < count; i++) {
        integers[i] = (uint32_t)shuffled(i, 64);
        permutation[i] = (uint32_t)shuffled(i, bits);
        ascending[i] = (uint32_t)i;
        floats[i] = (float)(integers[i] % 17) - 8;
    }
    return (Data){
        {count, side, integers, permutation, ascending, floats, host_array(count),
         host_array(count)},
        {count, side, device_array(integers, count), device_array(permutation, count),
         device_array(ascending, count), device_array(floats, count), device_array(NULL, count),
         device_array(NULL, count)},
    };
}

static void release(const Arrays *a, bool on_device) {
    const void *all[] = {a->integers, a->permutation, a->ascending,
                         a->floats,   a->out,         a->values_out};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
        if (on_device)
            cuda(cudaFree((void *)all[i]));
        else
            free((void *)all[i]);
    }
}

static void run_ours(Task task, const Arrays *arrays) {
    require(task_run(task, arrays) == HD_OK, hd_last_error());
}

static void require_same(Task task, const void *host, const void *device, size_t bytes) {
    static char piece[1 << 22];
    for (size_t at = 0; at < bytes; at += sizeof piece) {
        size_t length = bytes - at < sizeof piece ? bytes - at : sizeof piece;
        cuda(cudaMemcpy(piece, (const char *)device + at, length, cudaMemcpyDeviceToHost));
        if (!memcmp(piece, (const char *)host + at, length)) continue;
        fprintf(stderr, "patterns: %s and its rival disagree\n", task_names[task]);
        exit(EXIT_FAILURE);
    }
}

/* It warms both sides up, too. */
static void compare(Task task, const Data *data) {
    const Arrays *host = &data->host, *device = &data->device;
    size_t bytes = task == TASK_REDUCE ? 4 : 4 * host->count;
    size_t value_bytes = task == TASK_SORT_PAIRS ? bytes : 0;
    rival()->run(task, rival()->on_gpu ? device : host);
    if (rival()->on_gpu) {
        cuda(cudaMemcpy(host->out, device->out, bytes, cudaMemcpyDeviceToHost));
        cuda(cudaMemcpy(host->values_out, device->values_out, value_bytes, cudaMemcpyDeviceToHost));
    }
    cuda(cudaMemset(device->out, 0x55, bytes));
    cuda(cudaMemset(device->values_out, 0x55, value_bytes));
    run_ours(task, device);
    require_same(task, host->out, device->out, bytes);
    require_same(task, host->values_out, device->values_out, value_bytes);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* By events on a GPU. On the CPU, by the clock, until the work is done. */
static double time_once(void (*run)(Task, const Arrays *), Task task, const Arrays *arrays) {
    static cudaEvent_t start, stop;
    if (!rival()->on_gpu) {
        double began = now();
        run(task, arrays);
        cuda(cudaDeviceSynchronize());
        return now() - began;
    }
    if (!start) cuda(cudaEventCreate(&start));
    if (!stop) cuda(cudaEventCreate(&stop));
    float milliseconds = 0;
    cuda(cudaEventRecord(start, NULL));
    run(task, arrays);
    cuda(cudaEventRecord(stop, NULL));
    cuda(cudaEventSynchronize(stop));
    cuda(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds;
}

static int ascending_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times, int count) {
    qsort(times, count, sizeof *times, ascending_times);
    return times[count / 2];
}

/* On a GPU the two take turns, so that a change in its clock meets both. On the CPU they do not,
 * since each side's threads spin for a while after their work. */
static Times median_times(Task task, const Data *data) {
    double ours[MAX_RUNS], theirs[MAX_RUNS], total = 0;
    int runs = 0, most = data->host.count <= 1 << 20 ? MAX_RUNS : 21;
    bool on_gpu = rival()->on_gpu;
    for (; runs < most && (runs < 3 || total < 1000); runs++) {
        total += theirs[runs] = time_once(rival()->run, task, on_gpu ? &data->device : &data->host);
        if (on_gpu) ours[runs] = time_once(run_ours, task, &data->device);
    }
    for (int run = 0; !on_gpu && run < runs; run++)
        ours[run] = time_once(run_ours, task, &data->device);
    return (Times){median(ours, runs), median(theirs, runs)};
}

static void measure(int bits, Times times[TASK_COUNT]) {
    Data data = data_new(bits);
    for (Task task = 0; task < TASK_COUNT; task++) {
        compare(task, &data);
        times[task] = median_times(task, &data);
    }
    release(&data.host, false);
    release(&data.device, true);
}

static void print_table(const int *sizes, int count, Times times[][TASK_COUNT]) {
    printf("| Pattern | Rival |");
    for (int s = 0; s < count; s++) printf(" 2^%d: ms, rival's ms, speed |", sizes[s]);
    printf("\n|---|---|");
    for (int s = 0; s < count; s++) printf("---|");
    for (Task task = 0; task < TASK_COUNT; task++) {
        printf("\n| %s | %s |", task_names[task], rival()->names[task]);
        for (int s = 0; s < count; s++) {
            Times time = times[s][task];
            printf(" %.3g, %.3g, **%.2fx** |", time.ours, time.theirs, time.theirs / time.ours);
        }
    }
    printf("\n");
}

int main(int word_count, char **words) {
    setenv("HEDDLE_DEVICE", rival()->on_gpu ? "gpu" : "cpu", true);
    struct cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) {
        printf("The patterns' table for a GPU is skipped: there is none.\n");
        return rival()->on_gpu ? EXIT_SUCCESS : EXIT_FAILURE;
    }

    int sizes[MAX_SIZES], count = 0;
    for (; count + 1 < word_count && count < MAX_SIZES; count++) {
        sizes[count] = (int)strtol(words[count + 1], NULL, 10);
        require(sizes[count] >= 2 && sizes[count] <= 30 && sizes[count] % 2 == 0,
                "a size is an even power of two, from 2 to 30");
    }
    for (; word_count == 1 && count < 4 && rival()->sizes[count]; count++)
        sizes[count] = rival()->sizes[count];

    Times times[MAX_SIZES][TASK_COUNT];
    for (int s = 0; s < count; s++) measure(sizes[s], times[s]);
    printf("Patterns on %s, 32-bit elements, median times:\n\n", device.name);
    print_table(sizes, count, times);
    return EXIT_SUCCESS;
}
