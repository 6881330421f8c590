/* A context's limits, and the cache preferences that it keeps only to give them back. */
#include "driver/capture.h"

static const EngineLimit engine_limits[] = {
    [CU_LIMIT_STACK_SIZE] = ENGINE_LIMIT_STACK,
    [CU_LIMIT_PRINTF_FIFO_SIZE] = ENGINE_LIMIT_PRINTF,
    [CU_LIMIT_MALLOC_HEAP_SIZE] = ENGINE_LIMIT_HEAP,
};

static CUresult check_limit(CUlimit limit) {
    REQUIRE(limit < CU_LIMIT_MAX);
    bool is_kept = limit <= CU_LIMIT_PERSISTING_L2_CACHE_SIZE;
    return is_kept && limit != CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH ? CUDA_SUCCESS
                                                               : CUDA_ERROR_UNSUPPORTED_LIMIT;
}

CUresult cpu_cuCtxSetLimit(CUlimit limit, size_t value) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    TRY(check_limit(limit));
    TRY(capture_forbid_unsafe_call());
    if (limit < COUNT_OF(engine_limits)) {
        /* Kernels that are queued must not see the change. */
        TRY(context_synchronize(context));
        TRY(context_current(&context));
        REQUIRE(engine_context_set_limit(context->engine, engine_limits[limit], value));
        return CUDA_SUCCESS;
    }
    REQUIRE(limit != CU_LIMIT_MAX_L2_FETCH_GRANULARITY || value <= 128);
    REQUIRE(limit != CU_LIMIT_PERSISTING_L2_CACHE_SIZE ||
            value <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE));
    context->limits[limit] =
        limit == CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT && value < 32 ? 32 : value;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetLimit(size_t *value, CUlimit limit) {
    ENTER_DRIVER();
    REQUIRE(value);
    CURRENT_CONTEXT(context);
    TRY(check_limit(limit));
    *value = limit < COUNT_OF(engine_limits)
                 ? engine_context_limit(context->engine, engine_limits[limit])
                 : context->limits[limit];
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetCacheConfig(CUfunc_cache *config) {
    ENTER_DRIVER();
    REQUIRE(config);
    CURRENT_CONTEXT(context);
    *config = context->cache_config;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxSetCacheConfig(CUfunc_cache config) {
    ENTER_DRIVER();
    REQUIRE(config <= CU_FUNC_CACHE_PREFER_EQUAL);
    CURRENT_CONTEXT(context);
    context->cache_config = config;
    return CUDA_SUCCESS;
}

/* Banks have had one width since Maxwell. */
CUresult cpu_cuCtxGetSharedMemConfig(CUsharedconfig *config) {
    REQUIRE(config);
    *config = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
    return context_check_current();
}

CUresult cpu_cuCtxSetSharedMemConfig(CUsharedconfig config) {
    REQUIRE(config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
    return context_check_current();
}

CUresult cpu_cuCtxResetPersistingL2Cache(void) { return context_check_current(); }

/* With no profiler attached, these do nothing on a GPU either. */
CUresult cpu_cuProfilerStart(void) { return context_check_current(); }
CUresult cpu_cuProfilerStop(void) { return context_check_current(); }
