#include "driver/context.h"

#include "driver/allocation.h"
#include "driver/capture.h"
#include "driver/host_thread.h"
#include "driver/stream.h"

const ObjectClass ContextClass = {.unknown = CUDA_ERROR_INVALID_CONTEXT};

static CUcontext current_handle(void) {
    HostThread *thread = host_thread();
    return thread->contexts.count ? thread->contexts.items[thread->contexts.count - 1] : NULL;
}

CUresult context_current_even_failed(Context **context) {
    CUcontext handle = current_handle();
    if ((*context = object_find(handle, &ContextClass))) return CUDA_SUCCESS;
    return handle ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult context_current(Context **context) {
    TRY(context_current_even_failed(context));
    return (*context)->seen_failure;
}

CUresult context_check_current(void) {
    ENTER_DRIVER();
    Context *context;
    return context_current(&context);
}

Context *context_hold(Context *context) {
    context->references++;
    return context;
}

void context_drop(Context *context) {
    if (!--context->references) free(context);
}

CUctx_flags context_schedule(const Context *context) { return context->flags & CU_CTX_SCHED_MASK; }

void context_spoil(Context *context, CUresult failure) {
    if (context->failure) return;
    context->failure = failure;
    engine_context_stop(context->engine);
}

CUresult context_observe(Context *context) {
    context->device->observations++;
    if (context->engine) engine_context_flush(context->engine);
    return context->seen_failure = context->failure;
}

CUresult context_synchronize(Context *context) {
    Command *all = stream_join_all(context);
    NEED_MEMORY(all);
    CUresult status = command_synchronize(all, context_schedule(context));
    command_drop(all);
    return status;
}

/* ---- Beginning and ending ---- */

static bool are_valid_flags(unsigned flags) {
    unsigned schedule = flags & CU_CTX_SCHED_MASK;
    return !(flags & ~CU_CTX_FLAGS_MASK) && !(schedule & (schedule - 1));
}

static void end_context(Context *context) {
    context->is_closed = true;
    object_close(&context->object);
    context_synchronize(context);
    while (!LIST_EMPTY(&context->objects)) object_destroy(LIST_FIRST(&context->objects));
    while (!LIST_EMPTY(&context->allocations)) allocation_free(LIST_FIRST(&context->allocations));
    if (context->engine) engine_context_destroy(context->engine);
    context->engine = NULL;
    heap_trim(&context->device->heap, 0);
    heap_trim(device_host_heap(), 0);
    context_drop(context);
}

static CUresult begin_context(Device *device, unsigned flags, CUcontext *handle) {
    static unsigned long long last_id;
    Context *context = malloc(sizeof *context);
    NEED_MEMORY(context);
    *context = (Context){
        .references = 1,
        .id = ++last_id,
        .device = device,
        .flags = flags,
        .limits = {[CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
                   [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64},
    };
    if (!object_open(&context->object, &ContextClass, NULL, *handle)) {
        free(context);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (!(context->engine = engine_context_create()) || !stream_create_builtin(context)) {
        end_context(context);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *handle = context->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxCreate(CUcontext *result, CUctxCreateParams *params, unsigned flags,
                         CUdevice ordinal) {
    ENTER_DRIVER();
    REQUIRE(result && are_valid_flags(flags));
    FIND_DEVICE(device, ordinal);
    if (params && (params->numExecAffinityParams || params->cigParams))
        return call_refuse("contexts with an execution affinity, or shared with graphics");
    CUcontext handle = NULL;
    TRY(begin_context(device, flags, &handle));
    NEED_MEMORY(VEC_PUSH(&host_thread()->contexts, *result = handle));
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxDestroy(CUcontext handle) {
    ENTER_DRIVER();
    REQUIRE(handle);
    FIND(Context, context, handle);
    if (handle == context->device->primary) return CUDA_ERROR_INVALID_CONTEXT;
    if (handle == current_handle()) host_thread()->contexts.count--;
    end_context(context);
    return CUDA_SUCCESS;
}

/* ---- Primary contexts ---- */

static Context *active_primary(const Device *device) {
    return object_find(device->primary, &ContextClass);
}

CUresult cpu_cuDevicePrimaryCtxRetain(CUcontext *result, CUdevice ordinal) {
    ENTER_DRIVER();
    REQUIRE(result);
    FIND_DEVICE(device, ordinal);
    if (!active_primary(device))
        TRY(begin_context(device, device->primary_flags, &device->primary));
    device->primary_retains++;
    *result = device->primary;
    return CUDA_SUCCESS;
}

static void reset_primary(Device *device) {
    Context *context = active_primary(device);
    device->primary_flags = 0;
    if (context) end_context(context);
}

CUresult cpu_cuDevicePrimaryCtxRelease(CUdevice ordinal) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    if (!device->primary_retains) return CUDA_ERROR_INVALID_CONTEXT;
    if (!--device->primary_retains) reset_primary(device);
    return CUDA_SUCCESS;
}

CUresult cpu_cuDevicePrimaryCtxReset(CUdevice ordinal) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    reset_primary(device);
    return CUDA_SUCCESS;
}

CUresult cpu_cuDevicePrimaryCtxSetFlags(CUdevice ordinal, unsigned flags) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    REQUIRE(are_valid_flags(flags) && !(flags & CU_CTX_MAP_HOST));
    Context *context = active_primary(device);
    device->primary_flags = flags;
    if (context) context->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDevicePrimaryCtxGetState(CUdevice ordinal, unsigned *flags, int *active) {
    ENTER_DRIVER();
    REQUIRE(flags && active);
    FIND_DEVICE(device, ordinal);
    Context *context = active_primary(device);
    *flags = context ? context->flags : device->primary_flags;
    *active = context != NULL;
    return CUDA_SUCCESS;
}

/* ---- The thread's stack of contexts ---- */

/* A primary context keeps its handle while it is reset. */
static CUresult check_can_be_current(CUcontext handle) {
    for (int i = 0; i < device_count(); i++)
        if (device_at(i)->primary == handle) return CUDA_SUCCESS;
    return object_find(handle, &ContextClass) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cpu_cuCtxPushCurrent(CUcontext handle) {
    ENTER_DRIVER();
    REQUIRE(handle);
    TRY(check_can_be_current(handle));
    NEED_MEMORY(VEC_PUSH(&host_thread()->contexts, handle));
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxPopCurrent(CUcontext *result) {
    CUcontext handle = current_handle();
    if (!handle) return CUDA_ERROR_INVALID_CONTEXT;
    host_thread()->contexts.count--;
    GIVE_OPTIONAL(result, handle);
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxSetCurrent(CUcontext handle) {
    ENTER_DRIVER();
    if (handle) TRY(check_can_be_current(handle));
    if (current_handle()) host_thread()->contexts.count--;
    NEED_MEMORY(!handle || VEC_PUSH(&host_thread()->contexts, handle));
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetCurrent(CUcontext *result) {
    REQUIRE(result);
    *result = current_handle();
    return CUDA_SUCCESS;
}

/* ---- Calls on the current context ---- */

CUresult cpu_cuCtxGetDevice(CUdevice *result) {
    ENTER_DRIVER();
    REQUIRE(result);
    Context *context;
    TRY(context_current_even_failed(&context));
    *result = context->device->ordinal;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetId(CUcontext handle, unsigned long long *id) {
    ENTER_DRIVER();
    REQUIRE(id);
    Context *context = object_find(handle, &ContextClass);
    if (!handle) TRY(context_current_even_failed(&context));
    if (!context) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    *id = context->id;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetApiVersion(CUcontext handle, unsigned *version) {
    unsigned long long id;
    REQUIRE(version);
    if (cpu_cuCtxGetId(handle, &id) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_CONTEXT;
    *version = 3020;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxGetFlags(unsigned *flags) {
    ENTER_DRIVER();
    REQUIRE(flags);
    Context *context;
    TRY(context_current_even_failed(&context));
    *flags = context->flags;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxSetFlags(unsigned flags) {
    ENTER_DRIVER();
    REQUIRE(are_valid_flags(flags));
    CURRENT_CONTEXT(context);
    context->flags = flags;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxSynchronize(void) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    TRY(capture_forbid_waiting_for(context));
    return context_synchronize(context);
}

static CUresult set_peer_access(CUcontext handle, bool enable) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    FIND(Context, peer, handle);
    uint32_t bit = 1u << peer->device->ordinal;
    if (enable && peer->device == context->device) return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (enable == ((context->peers & bit) != 0))
        return enable ? CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    context->peers ^= bit;
    return CUDA_SUCCESS;
}

CUresult cpu_cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    REQUIRE(flags == 0);
    return set_peer_access(peer, true);
}

CUresult cpu_cuCtxDisablePeerAccess(CUcontext peer) { return set_peer_access(peer, false); }
