// Prints each call beside what it returned.
#pragma once

#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <initializer_list>

#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)

inline void show(const char *call, const char *result) {
    printf("%s: %s\n", call, result);
    fflush(stdout);
}

inline void show(const char *call, cudaError_t error) { show(call, cudaGetErrorName(error)); }

inline void show(const char *call, CUresult error) {
    const char *name = "?";
    cuGetErrorName(error, &name);
    show(call, name);
}

inline void show(const char *expression, long long value) {
    printf("%s: %lld\n", expression, value);
    fflush(stdout);
}
