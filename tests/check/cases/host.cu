// Host code: its threads, its functions in streams, and the libraries that it calls.
#include "cases.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <fstream>
#include <future>
#include <iostream>
#include <mutex>
#include <numeric>
#include <omp.h>
#include <thread>
#include <vector>

__global__ void write_all(int *data, int value) {
    data[threadIdx.x] = value; // openmp, host_lock, compared, printed, streamed, saved, second_algorithm, future, waiting_thread, no_wait, sorted, per_thread_sync, deep_recursion: host-race
}

__global__ void read_all(const int *data, int *out) {
    out[threadIdx.x] = data[threadIdx.x] + 1; // formatted, second_fill: host-race
}

static void set_result(void *result) {
    *(int *)result = 1; // host_function: host-race
}

CASE(host_function) {
    static int result;
    cudaLaunchHostFunc(streams[0], set_result, &result);
    if (fixed) cudaStreamSynchronize(streams[0]);
    printf("%d\n", result & 2); // host_function: host-race
}

static void launch_and_wait(int *data, cudaStream_t stream) {
    write_all<<<1, 32, 0, stream>>>(data, 1);
    cudaStreamSynchronize(stream);
}

CASE(openmp) {
#pragma omp parallel num_threads(2)
    {
        int own = omp_get_thread_num();
        launch_and_wait(managed + 32 * own, streams[own]);
        if (fixed) {
#pragma omp barrier
        }
        managed[64 + own] = managed[32 * !own]; // openmp: host-race
    }
    read_all<<<1, 32, 0, streams[2]>>>(managed + 64, device);
}

CASE(host_lock) {
    std::mutex lock;
    std::atomic<bool> done{false};
    std::thread worker([&] {
        std::lock_guard<std::mutex> held(lock);
        launch_and_wait(managed, streams[0]);
        done.store(true, std::memory_order_relaxed);
    });
    while (!done.load(std::memory_order_relaxed)) std::this_thread::yield();
    if (fixed) lock.lock(), lock.unlock();
    printf("%d\n", managed[0]); // host_lock: host-race
    worker.join();
}

CASE(registered) {
    std::vector<int> values(32);
    cudaHostRegister(values.data(), 32 * sizeof(int), 0);
    cudaMemcpyAsync(values.data(), device, 32 * sizeof(int), cudaMemcpyDeviceToHost); // registered: host-race
    if (fixed) cudaDeviceSynchronize();
    fwrite(values.data(), sizeof(int), 32, fopen("/dev/null", "w")); // registered: host-race
    cudaHostUnregister(values.data());
}

// ---- Libraries ----

static void write_ones() {
    write_all<<<1, 32, 0, streams[0]>>>(managed, 1);
    if (fixed) cudaStreamSynchronize(streams[0]);
}

CASE(compared) {
    write_ones();
    printf("%d\n", !memcmp(managed, pinned, 128)); // compared: host-race
}

CASE(printed) {
    write_ones();
    printf("%*d %.1f %.*s\n", 2, 1, 0.5, 3, (char *)managed); // printed: host-race
}

CASE(streamed) {
    write_ones();
    std::cout << (char *)managed; // streamed: host-race
}

CASE(saved) {
    std::ofstream file("/dev/null");
    write_ones();
    file.write((char *)managed, 128); // saved: host-race
}

CASE(sorted) {
    write_ones();
    qsort(managed, 32, sizeof(int), [](const void *, const void *) { return 0; }); // sorted: host-race
}

CASE(formatted) {
    read_all<<<1, 32, 0, streams[0]>>>(managed, device);
    snprintf((char *)(managed + 32 * fixed), 16, "step %d", 2); // formatted: host-race
}

CASE(second_algorithm) {
    int before = std::accumulate(managed, managed + 32, 0);
    write_ones();
    printf("%d\n", before + std::accumulate(managed, managed + 32, 0)); // second_algorithm: host-race
}

CASE(second_fill) {
    read_all<<<1, 32, 0, streams[0]>>>(managed, device);
    std::fill(pinned, pinned + 32, 1);
    std::fill(managed + 32, managed + 64, 1);
    if (!fixed) std::fill(managed, managed + 32, 1); // second_fill: host-race
}

// ---- Host functions ----

static void append(void *text) {
    strcat((char *)text, "x"); // string_of_host_function: host-race
}

CASE(string_of_host_function) {
    char text[8] = "";
    cudaLaunchHostFunc(streams[0], append, text);
    if (fixed) cudaStreamSynchronize(streams[0]);
    printf("[%s]\n", text); // string_of_host_function: host-race
    cudaStreamSynchronize(streams[0]);
}

static void set_first(void *values) {
    (*(std::vector<int> *)values)[0] = 1; // heap_of_host_function: host-race
}

CASE(heap_of_host_function) {
    std::vector<int> values(4);
    cudaLaunchHostFunc(streams[0], set_first, &values);
    if (fixed) cudaStreamSynchronize(streams[0]);
    printf("%d\n", values[0]); // heap_of_host_function: host-race
    cudaStreamSynchronize(streams[0]);
}

CASE(jobs_that_free_themselves) {
    for (int i = 0; i < 200; i++) {
        auto finish = [](void *job) { delete (std::string *)job; };
        cudaLaunchHostFunc(streams[i % 2], finish, new std::string(100, 'x'));
    }
}

static void consume(cudaStream_t, cudaError_t, void *out) {
    *(int *)out = pinned[0]; // callback_in_other_stream: host-race
}

CASE(callback_in_other_stream) {
    cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDefault, streams[0]); // callback_in_other_stream: host-race
    cudaStreamAddCallback(streams[!fixed], consume, managed, 0);
}

CASE(callback_that_signals) {
    static std::promise<void> done;
    write_all<<<1, 32, 0, streams[0]>>>(managed, 1);
    cudaLaunchHostFunc(streams[0], [](void *) { done.set_value(); }, nullptr);
    done.get_future().wait();
    printf("%d\n", managed[0]);
}

// ---- Threads ----

CASE(future) {
    std::async(std::launch::async, write_ones).get();
    printf("%d\n", managed[0]); // future: host-race
}

CASE(waiting_thread) {
    std::mutex lock;
    std::condition_variable changed;
    cudaEvent_t written = nullptr;
    std::thread reader([&] {
        std::unique_lock<std::mutex> held(lock);
        changed.wait(held, [&] { return written; });
        if (fixed) cudaEventSynchronize(written);
        printf("%d\n", managed[0]); // waiting_thread: host-race
    });
    write_all<<<1, 32, 0, streams[0]>>>(managed, 1);
    lock.lock(), written = event_after(streams[0]), lock.unlock();
    changed.notify_one();
    reader.join();
}

CASE(per_thread_sync) {
    std::thread([] { write_all<<<1, 32, 0, cudaStreamPerThread>>>(managed, 1); }).join();
    cudaStreamSynchronize(fixed ? cudaStreamLegacy : cudaStreamPerThread);
    printf("%d\n", managed[0]); // per_thread_sync: host-race
}

CASE(no_wait) {
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        launch_and_wait(managed, streams[0]);
        if (fixed) {
#pragma omp barrier
        }
        if (omp_get_thread_num()) printf("%d\n", managed[0]); // no_wait: host-race
    }
}

CASE(openmp_constructs) {
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp single
        launch_and_wait(managed, streams[0]);
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < 32; i++) sum += managed[i];
#pragma omp critical
        launch_and_wait(managed, streams[omp_get_thread_num()]);
#pragma omp barrier
#pragma omp single
        {
#pragma omp task depend(out : sum)
            launch_and_wait(pinned, streams[0]);
#pragma omp task depend(in : sum)
            pinned[0]++;
#pragma omp taskwait
            launch_and_wait(pinned, streams[1]);
        }
    }
    managed[0] = pinned[0] = sum;
}

// ---- Flags between the host and a running kernel ----

__global__ void announce(int *mailbox, bool fixed) {
    mailbox[1] = 5; // narrow_fence: host-race
    fixed ? __threadfence_system() : __threadfence();
    *(volatile int *)mailbox = 1;
}

CASE(narrow_fence) {
    announce<<<1, 1>>>(pinned, fixed);
    while (!((std::atomic<int> *)pinned)->load(std::memory_order_acquire)) continue;
    printf("%d\n", pinned[1]); // narrow_fence: host-race
}

__global__ void count(int *counter, bool fixed) {
    fixed ? atomicAdd_system(counter, 1) : atomicAdd(counter, 1); // narrow_atomic: host-race
}

CASE(narrow_atomic) {
    count<<<1, 32>>>(managed, fixed);
    __sync_fetch_and_add(managed, 1); // narrow_atomic: host-race
}

__managed__ int total;
__global__ void set_total() {
    total = 1; // managed_variable: host-race
}

CASE(managed_variable) {
    set_total<<<1, 1>>>();
    if (fixed) cudaDeviceSynchronize();
    printf("%d\n", total); // managed_variable: host-race
}

// ---- Scale ----

// Each leaf has a stack of its own, and there are more than the checker has numbers for places.
static void split(int depth) {
    if (depth) {
        split(depth - 1);
        split(depth - 1);
    } else {
        cudaMemsetAsync(device, 0, 4, streams[0]);
    }
}

CASE(deep_recursion) {
    if (!fixed) split(16);
    write_ones();
    printf("%d\n", managed[0]); // deep_recursion: host-race
}
