#include "dispatch/old_launch.h"

#include "base/map.h"
#include "dispatch/dispatch.h"

#include <pthread.h>
#include <string.h>

enum { MOST_ARGUMENT_BYTES = 4096 };

typedef struct {
    unsigned block[3], shared_bytes;
    size_t argument_bytes;
    Text arguments;
} Setup;

/* The lock guards the map alone: two threads could never share a function's setup. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map setups;

static CUresult find_setup(CUfunction function, Setup **result) {
    int threads;
    CUresult status =
        driver.cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (status != CUDA_SUCCESS) return status;
    pthread_mutex_lock(&lock);
    Setup *setup = map_get(&setups, (uintptr_t)function);
    if (!setup && (setup = calloc(1, sizeof *setup)) &&
        !map_put(&setups, (uintptr_t)function, setup)) {
        free(setup);
        setup = NULL;
    }
    pthread_mutex_unlock(&lock);
    *result = setup;
    return setup ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

#define FIND_SETUP(name, function)                                                                 \
    Setup *name;                                                                                   \
    CUresult found = find_setup(function, &(name));                                                \
    if (found != CUDA_SUCCESS) return found

CUresult old_launch_set(Text *arguments, size_t offset, const void *value, size_t bytes) {
    static const char zeros[MOST_ARGUMENT_BYTES];
    if (offset > sizeof zeros || bytes > sizeof zeros - offset || (bytes && !value))
        return CUDA_ERROR_INVALID_VALUE;
    if (arguments->length < offset + bytes)
        text_append(arguments, zeros, offset + bytes - arguments->length);
    if (arguments->failed) return CUDA_ERROR_OUT_OF_MEMORY;
    if (bytes) memcpy(arguments->data + offset, value, bytes);
    return CUDA_SUCCESS;
}

CUresult old_cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
    FIND_SETUP(setup, function);
    memcpy(setup->block, (unsigned[]){x, y, z}, sizeof setup->block);
    return CUDA_SUCCESS;
}

CUresult old_cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
    FIND_SETUP(setup, function);
    setup->shared_bytes = bytes;
    return CUDA_SUCCESS;
}

CUresult old_cuParamSetSize(CUfunction function, unsigned bytes) {
    FIND_SETUP(setup, function);
    CUresult status = old_launch_set(&setup->arguments, bytes, NULL, 0);
    if (status == CUDA_SUCCESS) setup->argument_bytes = bytes;
    return status;
}

CUresult old_cuParamSetv(CUfunction function, int offset, void *value, unsigned bytes) {
    FIND_SETUP(setup, function);
    return old_launch_set(&setup->arguments, (unsigned)offset, value, bytes);
}

CUresult old_cuParamSeti(CUfunction function, int offset, unsigned value) {
    return old_cuParamSetv(function, offset, &value, sizeof value);
}

CUresult old_cuParamSetf(CUfunction function, int offset, float value) {
    return old_cuParamSetv(function, offset, &value, sizeof value);
}

CUresult old_cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
    FIND_SETUP(setup, function);
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, setup->arguments.data,
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &setup->argument_bytes, CU_LAUNCH_PARAM_END};
    return driver.cuLaunchKernel(function, width, height, 1, setup->block[0], setup->block[1],
                                 setup->block[2], setup->shared_bytes, stream, NULL,
                                 setup->argument_bytes ? extra : NULL);
}

CUresult old_cuLaunchGrid(CUfunction function, int width, int height) {
    return old_cuLaunchGridAsync(function, width, height, NULL);
}

CUresult old_cuLaunch(CUfunction function) { return old_cuLaunchGrid(function, 1, 1); }
