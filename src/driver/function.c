/* A kernel's attributes, and how many of its blocks a multiprocessor holds. */
#include "base/hash.h"
#include "base/map.h"
#include "base/settings.h"
#include "driver/module.h"

#include <string.h>

/* Kernels here have no register file. This many never lower an H100's occupancy. */
enum { REPORTED_REGISTERS = 32, SHARED_GRANULE = 128 };

CUresult function_find(CUfunction handle, Context *context, Function **function) {
    if (!(*function = object_find(handle, &FunctionClass)))
        return library_function((CUkernel)handle, context, function);
    return (*function)->module->object.context == context ? CUDA_SUCCESS
                                                          : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult find_anywhere(CUfunction handle, Function **function) {
    if ((*function = object_find(handle, &FunctionClass))) return CUDA_SUCCESS;
    CURRENT_CONTEXT(context);
    return function_find(handle, context, function);
}

#define FIND_FUNCTION(name, handle)                                                                \
    Function *name;                                                                                \
    TRY(find_anywhere(handle, &(name)))

FunctionSettings function_first_settings(const PtxFunction *kernel) {
    int left = DEVICE_DEFAULT_SHARED_BYTES - (int)kernel->static_shared_bytes;
    return (FunctionSettings){left > 0 ? left : 0, CU_SHAREDMEM_CARVEOUT_DEFAULT};
}

unsigned function_most_threads(const PtxFunction *ptx) {
    const uint32_t *size =
        ptx->required_block_size[0] ? ptx->required_block_size : ptx->max_block_size;
    uint64_t threads = (uint64_t)size[0] * size[1] * size[2];
    return threads && threads < DEVICE_BLOCK_THREADS ? threads : DEVICE_BLOCK_THREADS;
}

static int constant_bytes(const PtxModule *ptx) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < ptx->variable_count; i++)
        if (ptx->variables[i]->space == PTX_CONST) bytes += ptx->variables[i]->size;
    return (int)bytes;
}

int function_attribute(const PtxModule *module, const PtxFunction *kernel,
                       FunctionSettings settings, CUfunction_attribute attribute) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return (int)function_most_threads(kernel);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return (int)kernel->static_shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return constant_bytes(module);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return (int)kernel->local_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return REPORTED_REGISTERS;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return (int)module->target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return DEVICE_CAPABILITY;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return settings.most_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return settings.shared_carveout;
    default: return 0;
    }
}

CUresult cpu_cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction handle) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(value && attribute < CU_FUNC_ATTRIBUTE_MAX);
    *value = function_attribute(function->module->program->ptx, function->ptx, function->settings,
                                attribute);
    return CUDA_SUCCESS;
}

CUresult function_change(FunctionSettings *settings, const PtxFunction *kernel,
                         CUfunction_attribute attribute, int value) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        REQUIRE(value >= 0 && value + kernel->static_shared_bytes <= ENGINE_MAX_SHARED_BYTES);
        settings->most_dynamic_shared_bytes = value;
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        REQUIRE(value >= CU_SHAREDMEM_CARVEOUT_DEFAULT &&
                value <= CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
        settings->shared_carveout = value;
        return CUDA_SUCCESS;
    default:
        REQUIRE(attribute >= CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH &&
                attribute < CU_FUNC_ATTRIBUTE_MAX);
        return call_refuse("thread block clusters");
    }
}

CUresult cpu_cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    return function_change(&function->settings, function->ptx, attribute, value);
}

static CUresult check_preference(CUfunction handle, bool is_valid) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(is_valid);
    return CUDA_SUCCESS;
}

CUresult cpu_cuFuncSetCacheConfig(CUfunction handle, CUfunc_cache config) {
    return check_preference(handle, config <= CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cpu_cuFuncSetSharedMemConfig(CUfunction handle, CUsharedconfig config) {
    return check_preference(handle, config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

/* One copy of each, for good: another thread may unload the module while the name is being read. */
static const char *keep_name(const char *name) {
    static Map names;
    uint64_t key = hash_string((Hash){0}, name).low | 1;
    char *kept = map_get(&names, key);
    if (kept || !(kept = strdup(name)) || map_put(&names, key, kept)) return kept;
    free(kept);
    return NULL;
}

CUresult cpu_cuFuncGetName(const char **name, CUfunction handle) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(name);
    NEED_MEMORY(*name = keep_name(function->ptx->name));
    return CUDA_SUCCESS;
}

CUresult cpu_cuFuncGetModule(CUmodule *module, CUfunction handle) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(module);
    *module = function->module->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuFuncGetParamInfo(CUfunction handle, size_t index, size_t *offset, size_t *size) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(offset && index < function->ptx->param_count);
    *offset = function->ptx->params[index]->offset;
    GIVE_OPTIONAL(size, function->ptx->params[index]->size);
    return CUDA_SUCCESS;
}

/* ---- Occupancy ---- */

/* A multiprocessor's shared memory: the smallest of an H100's sizes that has the share which the
 * kernel prefers, and room for one block. */
static size_t processor_shared_bytes(const Function *function, size_t block_bytes) {
    static const size_t kilobytes[] = {8, 16, 32, 64, 100, 132, 164, 196};
    int percent = function->settings.shared_carveout;
    size_t wanted = (size_t)DEVICE_PROCESSOR_SHARED_BYTES * (percent < 0 ? 100 : percent) / 100;
    for (size_t i = 0; i < COUNT_OF(kilobytes); i++)
        if (kilobytes[i] << 10 >= wanted && kilobytes[i] << 10 >= block_bytes)
            return kilobytes[i] << 10;
    return DEVICE_PROCESSOR_SHARED_BYTES;
}

unsigned function_resident_blocks(const Function *function, unsigned threads, size_t shared_bytes) {
    if (threads > DEVICE_BLOCK_THREADS ||
        shared_bytes > (size_t)function->settings.most_dynamic_shared_bytes)
        return 0;
    shared_bytes += function->ptx->static_shared_bytes + DEVICE_RESERVED_SHARED_BYTES;
    unsigned by_threads = DEVICE_PROCESSOR_THREADS / align_up(threads, WARP_LANES);
    unsigned by_shared =
        processor_shared_bytes(function, shared_bytes) / align_up(shared_bytes, SHARED_GRANULE);
    unsigned blocks = by_threads < by_shared ? by_threads : by_shared;
    return blocks < ENGINE_RESIDENT_BLOCKS_PER_WORKER ? blocks : ENGINE_RESIDENT_BLOCKS_PER_WORKER;
}

CUresult cpu_cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction handle,
                                                         int threads, size_t shared_bytes) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(blocks && threads > 0);
    *blocks = (int)function_resident_blocks(function, threads, shared_bytes);
    return CUDA_SUCCESS;
}

CUresult cpu_cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction handle,
                                                                  int threads, size_t shared_bytes,
                                                                  unsigned flags) {
    REQUIRE(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    return cpu_cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, handle, threads, shared_bytes);
}

/* It takes no lock itself, since it calls the program's function. */
CUresult cpu_cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction handle,
                                              CUoccupancyB2DSize shared_bytes_for,
                                              size_t shared_bytes, int limit) {
    int threads, best_blocks = 0, best_threads = 0;
    REQUIRE(grid_size && block_size && limit >= 0);
    TRY(cpu_cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle));
    if (limit && limit < threads) threads = limit;
    for (int blocks; threads > 0; threads = (threads - 1) / WARP_LANES * WARP_LANES) {
        if (shared_bytes_for) shared_bytes = shared_bytes_for(threads);
        TRY(cpu_cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle, threads,
                                                            shared_bytes));
        if (blocks * threads <= best_blocks * best_threads) continue;
        best_blocks = blocks;
        best_threads = threads;
    }
    *grid_size = best_blocks * (int)settings()->threads;
    *block_size = best_threads;
    return CUDA_SUCCESS;
}

CUresult cpu_cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, CUfunction handle,
                                                     int blocks, int threads) {
    ENTER_DRIVER();
    FIND_FUNCTION(function, handle);
    REQUIRE(shared_bytes && blocks > 0 && threads > 0);
    REQUIRE((unsigned)blocks <= function_resident_blocks(function, threads, 0));
    size_t left = DEVICE_PROCESSOR_SHARED_BYTES / blocks / SHARED_GRANULE * SHARED_GRANULE -
                  function->ptx->static_shared_bytes;
    size_t most = function->settings.most_dynamic_shared_bytes;
    *shared_bytes = left < most ? left : most;
    return CUDA_SUCCESS;
}
