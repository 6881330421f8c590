// A file of cases is one program, whose first argument names the case to run. A case has a bug
// unless there is a second argument; the bug's lines end in a comment with the case's name and the
// kind. A case that marks no lines is always correct.
#pragma once

#include <cstdio>
#include <cstring>
#include <map>
#include <string>

constexpr int WORDS = 4096;
static bool fixed;
static int *device, *managed, *pinned; // WORDS zeros each
static cudaStream_t streams[4];        // non-blocking

static std::map<std::string, void (*)()> cases;

#define CASE(name)                                                                                 \
    static void case_##name();                                                                     \
    static auto listed_##name = cases[#name] = case_##name;                                        \
    static void case_##name()

// A case that is one launch on `device`.
#define KERNEL(name, ...)                                                                          \
    __global__ void name(int *data, bool fixed);                                                   \
    CASE(name) { name<<<__VA_ARGS__>>>(device, fixed); }                                           \
    __global__ void name(int *data, bool fixed)

static cudaEvent_t event_after(cudaStream_t stream) {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, stream);
    return event;
}

int main(int count, char **words) {
    fixed = count > 2;
    for (auto &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&device, WORDS * sizeof(int));
    cudaMallocManaged(&managed, WORDS * sizeof(int));
    cudaMallocHost(&pinned, WORDS * sizeof(int));
    for (int *memory : {device, managed, pinned}) cudaMemset(memory, 0, WORDS * sizeof(int));
    cudaDeviceSynchronize();
    cases.at(words[1])();
    return cudaDeviceSynchronize() || cudaGetLastError();
}
