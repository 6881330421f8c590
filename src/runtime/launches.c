/* Launching kernels, and asking about them. */
#include "base/vec.h"
#include "dispatch/launch_refusals.h"
#include "dispatch/old_launch.h"
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <limits.h>

SAME_LAYOUT(cudaLaunchAttribute, CUlaunchAttribute);

/* <<<...>>> pushes its configuration, evaluates the arguments, and calls a stub that pops it. */

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} CallConfiguration;

static _Thread_local struct {
    CallConfiguration top;
    bool has_top;
    VEC(CallConfiguration) outer; /* used only when an argument itself launches a kernel */
} pending;

unsigned heddle___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream) {
    if (pending.has_top && !VEC_PUSH(&pending.outer, pending.top))
        return record(CUDA_ERROR_OUT_OF_MEMORY);
    pending.top = (CallConfiguration){grid, block, shared_bytes, stream};
    pending.has_top = true;
    return 0;
}

cudaError_t heddle___cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                              cudaStream_t *stream) {
    /* A kernel called as a plain function gets an empty grid, which is refused. */
    CallConfiguration top = pending.has_top ? pending.top : (CallConfiguration){0};
    *grid = top.grid;
    *block = top.block;
    *shared_bytes = top.shared_bytes;
    *stream = top.stream;
    if (!pending.has_top) return record(RUNTIME_ERROR(MissingConfiguration));

    pending.has_top = pending.outer.count > 0;
    if (pending.has_top) {
        pending.top = pending.outer.items[--pending.outer.count];
        if (pending.outer.count == 0) VEC_FREE(&pending.outer);
    }
    return cudaSuccess;
}

static CUresult prepare_launch(const void *stub, CUfunction *function) {
    CUkernel kernel = NULL;
    const char *name = NULL;
    CUresult result = enter_context() ?: registry_kernel(stub, &kernel, &name) ?: driver.cuKernelGetFunction(function, kernel);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_DEINITIALIZED && !is_kernel_fault(result))
        launch_refusal_tell(name ?: "?", heddle_cudaGetErrorString((cudaError_t)result));
    return result;
}

/* Too much stays too much. */
static unsigned narrow(size_t shared_bytes) {
    return shared_bytes > UINT_MAX ? UINT_MAX : (unsigned)shared_bytes;
}

cudaError_t heddle_cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args,
                                    size_t shared_bytes, cudaStream_t stream) {
    CUfunction function = NULL;
    return record(prepare_launch(kernel, &function)
                      ?: driver.cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y,
                                               block.z, narrow(shared_bytes), stream, args, NULL));
}

cudaError_t heddle_cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block,
                                               void **args, size_t shared_bytes,
                                               cudaStream_t stream) {
    CUfunction function = NULL;
    return record(prepare_launch(kernel, &function)
                      ?: driver.cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x,
                                                          block.y, block.z, narrow(shared_bytes),
                                                          stream, args));
}

cudaError_t heddle_cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                       void **args) {
    if (!config) return record(CUDA_ERROR_INVALID_VALUE);
    dim3 grid = config->gridDim, block = config->blockDim;
    CUlaunchConfig launch = {grid.x,
                             grid.y,
                             grid.z,
                             block.x,
                             block.y,
                             block.z,
                             narrow(config->dynamicSmemBytes),
                             config->stream,
                             (CUlaunchAttribute *)config->attrs,
                             config->numAttrs};
    CUfunction function = NULL;
    return record(prepare_launch(kernel, &function)
                      ?: driver.cuLaunchKernelEx(&launch, function, args, NULL));
}

/* Before CUDA 10, a launch could be spelt out in three steps. */

static _Thread_local Text old_arguments;

cudaError_t heddle_cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    text_free(&old_arguments);
    return (cudaError_t)heddle___cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}

cudaError_t heddle_cudaSetupArgument(const void *argument, size_t bytes, size_t offset) {
    return record(old_launch_set(&old_arguments, offset, argument, bytes));
}

cudaError_t heddle_cudaLaunch(const void *kernel) {
    CallConfiguration call;
    CUfunction function = NULL;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, old_arguments.data,
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &old_arguments.length, CU_LAUNCH_PARAM_END};
    cudaError_t error =
        heddle___cudaPopCallConfiguration(&call.grid, &call.block, &call.shared_bytes, &call.stream)
            ?: record(prepare_launch(kernel, &function)
                          ?: driver.cuLaunchKernel(function, call.grid.x, call.grid.y, call.grid.z,
                                                   call.block.x, call.block.y, call.block.z,
                                                   narrow(call.shared_bytes), call.stream, NULL,
                                                   old_arguments.length ? extra : NULL));
    text_free(&old_arguments);
    return error;
}

/* Attributes */

static CUresult find_function(const void *kernel, CUfunction *function) {
    return enter_context() ?: registry_function(kernel, function);
}

cudaError_t heddle_cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    CUfunction function = NULL;
    CUresult result = attributes ? find_function(kernel, &function) : CUDA_ERROR_INVALID_VALUE;
    if (result != CUDA_SUCCESS) return record(result);

    int value = 0;
    *attributes = (cudaFuncAttributes){0};
#define READ(field, name)                                                                          \
    result = result ?: driver.cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_##name, function);      \
    attributes->field = value
    READ(sharedSizeBytes, SHARED_SIZE_BYTES);
    READ(constSizeBytes, CONST_SIZE_BYTES);
    READ(localSizeBytes, LOCAL_SIZE_BYTES);
    READ(maxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
    READ(numRegs, NUM_REGS);
    READ(ptxVersion, PTX_VERSION);
    READ(binaryVersion, BINARY_VERSION);
    READ(cacheModeCA, CACHE_MODE_CA);
    READ(maxDynamicSharedSizeBytes, MAX_DYNAMIC_SHARED_SIZE_BYTES);
    READ(preferredShmemCarveout, PREFERRED_SHARED_MEMORY_CARVEOUT);
#undef READ
    return record(result);
}

cudaError_t heddle_cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute,
                                        int value) {
    CUkernel handle = NULL;
    int device = 0;
    return IN_CONTEXT(registry_kernel(kernel, &handle, NULL) ?: current_device(&device) ?: driver.cuKernelSetAttribute((CUfunction_attribute)attribute, value, handle, device));
}

cudaError_t heddle_cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config) {
    CUfunction function = NULL;
    return record(find_function(kernel, &function)
                      ?: driver.cuFuncSetCacheConfig(function, (CUfunc_cache)config));
}

cudaError_t heddle_cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig config) {
    CUfunction function = NULL;
    return record(find_function(kernel, &function)
                      ?: driver.cuFuncSetSharedMemConfig(function, (CUsharedconfig)config));
}

cudaError_t heddle_cudaFuncGetName(const char **name, const void *kernel) {
    CUfunction function = NULL;
    return record(find_function(kernel, &function) ?: driver.cuFuncGetName(name, function));
}

cudaError_t heddle_cudaGetFuncBySymbol(cudaFunction_t *function, const void *kernel) {
    return record(function ? find_function(kernel, function) : CUDA_ERROR_INVALID_VALUE);
}

cudaError_t heddle_cudaGetKernel(cudaKernel_t *handle, const void *kernel) {
    return IN_CONTEXT(handle ? registry_kernel(kernel, handle, NULL) : CUDA_ERROR_INVALID_VALUE);
}

/* Occupancy */

cudaError_t heddle_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *kernel, int block_size, size_t shared_bytes, unsigned flags) {
    CUfunction function = NULL;
    return record(find_function(kernel, &function)
                      ?: driver.cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
                             blocks, function, block_size, shared_bytes, flags));
}

cudaError_t heddle_cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                                 int block_size,
                                                                 size_t shared_bytes) {
    return heddle_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, kernel, block_size, shared_bytes, cudaOccupancyDefault);
}

cudaError_t heddle_cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes,
                                                             const void *kernel, int blocks,
                                                             int block_size) {
    CUfunction function = NULL;
    return record(find_function(kernel, &function)
                      ?: driver.cuOccupancyAvailableDynamicSMemPerBlock(shared_bytes, function,
                                                                        blocks, block_size));
}

/* The driver's callback takes no state of the caller's, and runs on the calling thread. */
static _Thread_local struct {
    size_t (*function)(void *state, int block_size);
    void *state;
} shared_bytes_rule;

static size_t apply_shared_bytes_rule(int block_size) {
    return shared_bytes_rule.function(shared_bytes_rule.state, block_size);
}

cudaError_t heddle___heddleBestBlockSize(int *min_grid_size, int *block_size, const void *kernel,
                                         size_t (*shared_bytes_for)(void *state, int block_size),
                                         void *state, int block_size_limit, unsigned flags) {
    if (flags > cudaOccupancyDisableCachingOverride) return record(CUDA_ERROR_INVALID_VALUE);
    shared_bytes_rule.function = shared_bytes_for;
    shared_bytes_rule.state = state;
    CUfunction function = NULL;
    return record(find_function(kernel, &function)
                      ?: driver.cuOccupancyMaxPotentialBlockSize(min_grid_size, block_size,
                                                                 function, apply_shared_bytes_rule,
                                                                 0, block_size_limit));
}

/* Code that the program loads itself */

cudaError_t heddle_cudaLibraryLoadData(cudaLibrary_t *library, const void *image,
                                       cudaJitOption *jit_options, void **jit_values,
                                       unsigned jit_count, cudaLibraryOption *options,
                                       void **values, unsigned count) {
    return WITH_DRIVER(driver.cuLibraryLoadData(library, image, (CUjit_option *)jit_options,
                                                jit_values, jit_count, (CUlibraryOption *)options,
                                                values, count));
}

cudaError_t heddle_cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
                                           cudaJitOption *jit_options, void **jit_values,
                                           unsigned jit_count, cudaLibraryOption *options,
                                           void **values, unsigned count) {
    return WITH_DRIVER(driver.cuLibraryLoadFromFile(library, path, (CUjit_option *)jit_options,
                                                    jit_values, jit_count,
                                                    (CUlibraryOption *)options, values, count));
}

cudaError_t heddle_cudaLibraryUnload(cudaLibrary_t library) {
    registry_remove_kernels(library);
    return WITH_DRIVER(driver.cuLibraryUnload(library));
}

cudaError_t heddle_cudaLibraryGetKernel(cudaKernel_t *handle, cudaLibrary_t library,
                                        const char *name) {
    return WITH_DRIVER(driver.cuLibraryGetKernel(handle, library, name)
                           ?: registry_add_kernel(library, *handle));
}

cudaError_t heddle_cudaLibraryGetGlobal(void **address, size_t *bytes, cudaLibrary_t library,
                                        const char *name) {
    return IN_CONTEXT(driver.cuLibraryGetGlobal((CUdeviceptr *)address, bytes, library, name));
}
