#include "reference.h"
#include "suite.h"

#include <stdio.h>
#include <string.h>

static void run_on_device(RandomKernel *kernel, uint8_t *results, bool optimised) {
    static CUdeviceptr input;
    if (!input) {
        CHECK(cuMemAlloc(&input, INPUT_BYTES));
        CHECK(cuMemcpyHtoD(input, kernel_input(), INPUT_BYTES));
    }
    CUdeviceptr output;
    CUmodule module;
    CUfunction function;
    CHECK(cuMemAlloc(&output, kernel->output_bytes));
    CHECK(cuMemcpyHtoD(output, results, kernel->output_bytes));
    CUjit_option level = CU_JIT_OPTIMIZATION_LEVEL;
    CHECK(cuModuleLoadDataEx(&module, kernel->ptx.data, !optimised, &level, (void *[]){0}));
    CHECK(cuModuleGetFunction(&function, module, KERNEL_NAME));
    const int *grid = kernel->grid, *block = kernel->block;
    CHECK(cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                         kernel->dynamic_shared_bytes, NULL,
                         (void *[]){&input, &output, kernel->known}, NULL));
    CHECK(cuMemcpyDtoH(results, output, kernel->output_bytes));
    CHECK(cuModuleUnload(module));
    CHECK(cuMemFree(output));
}

static bool results_agree(const uint32_t *got, const uint32_t *expected, int bytes) {
    int wrong = 0;
    for (int i = 0; i < bytes / 4; i++)
        if (got[i] != expected[i] && wrong++ == 0)
            fprintf(stderr, "output+%d is %#x, expected %#x", 4 * i, got[i], expected[i]);
    if (wrong) fprintf(stderr, "; %d words differ\n", wrong);
    return !wrong;
}

bool run_random_kernel(uint64_t seed, const StatementIds *left_out, bool optimised) {
    RandomKernel kernel = kernel_generate(seed, left_out);
    void *got = kernel_fresh_output(&kernel), *expected = kernel_fresh_output(&kernel);
    run_on_device(&kernel, got, optimised);
    reference_run(&kernel, seed, expected);
    bool agree = results_agree(got, expected, kernel.output_bytes);
    free(got);
    free(expected);
    kernel_free(&kernel);
    return agree;
}
