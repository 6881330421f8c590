#include "patterns/tuning.h"

#include "base/settings.h"

/* Chosen with bench/patterns on an H100. */
static const Tuning gpu = {
    .resident = 2048,
    .map_threads = 256,
    .reduce_threads = 512,
    .scan_threads = 512,
    .small_scan_threads = 256,
    .sort_threads = 512,
    .small_sort_threads = 256,
    .large_sort_tiles = 512,
    .move_threads = 256,
    .cache_bytes = 32 << 20,
    .prefetch_bytes = 4 << 20,
    .stencil_warps = 8,
    .stencil_segments = 1,
    .compact_threads = {64, 2},
};

/* The GPU's kernels on the CPU, for tests: small inputs reach the paths of large ones. */
static const Tuning rehearsal = {
    .resident = 512,
    .map_threads = 64,
    .reduce_threads = 128,
    .scan_threads = 64,
    .small_scan_threads = 32,
    .sort_threads = 288,
    .small_sort_threads = 288,
    .large_sort_tiles = 3,
    .sort_distrusted_pass = 2,
    .move_threads = 64,
    .cache_bytes = 16 << 10,
    .prefetch_bytes = 16 << 10,
    .stencil_warps = 4,
    .stencil_segments = 1,
    .compact_threads = {32, 2},
};

/* Chosen with bench/patterns on two Zen 3 cores. */
static const Tuning cpu = {
    .cpu_kernels = true,
    .chunk = 1 << 15,
    .move_threads = 1,
    .stencil_warps = 1,
    .stencil_segments = 128,
};

const Tuning *tuning_for(bool on_gpu) {
    return on_gpu ? &gpu : settings()->gpu_patterns ? &rehearsal : &cpu;
}
