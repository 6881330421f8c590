/* test_patterns EFFORT [GROUP...] */
#include "support.h"

#include <stdio.h>
#include <string.h>

static const char *const efforts[] = {[EFFORT_CHECKED] = "checked",
                                      [EFFORT_QUICK] = "quick",
                                      [EFFORT_FULL] = "full",
                                      [EFFORT_GPU] = "gpu"};

static const struct {
    const char *name;
    int (*run)(void);
} groups[] = {
    {"map", run_map_tests},
    {"gather", run_gather_tests},
    {"scatter", run_scatter_tests},
    {"stencil", run_stencil_tests},
    {"transpose", run_transpose_tests},
    {"fold", run_fold_tests},
    {"sort", run_sort_tests},
    {"huge", run_huge_tests},
    {"streams", run_stream_tests},
};

int main(int count, char **words) {
    while (count > 1 && effort < COUNT_OF(efforts) && strcmp(words[1], efforts[effort]) != 0)
        effort++;
    if (count < 2 || effort == COUNT_OF(efforts)) {
        fprintf(stderr, "usage: %s checked|quick|full|gpu [GROUP...]\n", words[0]);
        return 2;
    }
    int devices = 0;
    if (effort == EFFORT_GPU && cudaGetDeviceCount(&devices) != cudaSuccess) {
        puts("skipped: there is no GPU");
        return EXIT_SKIPPED;
    }

    int failures = 0, ran = 0;
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        bool wanted = count == 2;
        for (int w = 2; w < count; w++) wanted |= !strcmp(words[w], groups[g].name);
        ran += wanted;
        if (wanted) failures += groups[g].run();
    }
    return failures || ran < count - 2;
}
