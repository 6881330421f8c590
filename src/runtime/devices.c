/* Devices, and the primary contexts that the runtime makes current without being asked. */
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <stdatomic.h>

enum { MAX_DEVICES = 64 };

/* A primary context keeps its handle through a reset, but must then be retained again. */
static _Atomic(CUcontext) primaries[MAX_DEVICES];
static atomic_bool retained[MAX_DEVICES];
static atomic_bool started;

static _Thread_local int selected_device;

CUresult check_device(int device) {
    int count = 0;
    CUresult result = driver.cuInit(0) ?: driver.cuDeviceGetCount(&count);
    if (result != CUDA_SUCCESS) return result;
    return device >= 0 && device < count && device < MAX_DEVICES ? CUDA_SUCCESS
                                                                 : CUDA_ERROR_INVALID_DEVICE;
}

/* NULL asks about the current context. A context whose kernel has faulted is still alive. */
static bool is_alive(CUcontext context) {
    unsigned long long id;
    CUresult result = driver.cuCtxGetId(context, &id);
    return result != CUDA_ERROR_INVALID_CONTEXT && result != CUDA_ERROR_CONTEXT_IS_DESTROYED &&
           result != CUDA_ERROR_INVALID_VALUE;
}

CUresult primary_context(int device, CUcontext *context) {
    CUresult result = check_device(device);
    if (result != CUDA_SUCCESS) return result;
    if (retained[device] && is_alive(primaries[device])) {
        *context = primaries[device];
        return CUDA_SUCCESS;
    }
    result = driver.cuDevicePrimaryCtxRetain(context, device);
    if (result != CUDA_SUCCESS) return result;
    primaries[device] = *context;
    retained[device] = true;
    return CUDA_SUCCESS;
}

static CUresult select_device(int device) {
    CUcontext context = NULL;
    CUresult result = primary_context(device, &context) ?: driver.cuCtxSetCurrent(context);
    if (result == CUDA_SUCCESS) selected_device = device;
    return result;
}

static CUresult revive_context(void) {
    CUcontext current = NULL;
    CUresult result = driver.cuInit(0) ?: driver.cuCtxGetCurrent(&current);
    if (result != CUDA_SUCCESS) return result;
    started = true;
    if (!current) return select_device(selected_device);
    if (is_alive(NULL)) return CUDA_SUCCESS;
    for (int device = 0; device < MAX_DEVICES; device++)
        if (primaries[device] == current) return select_device(device);
    return CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult enter_context(void) { return started && is_alive(NULL) ? CUDA_SUCCESS : revive_context(); }

CUresult current_device(int *device) {
    CUresult result = driver.cuInit(0);
    if (result != CUDA_SUCCESS) return result;
    result = driver.cuCtxGetDevice(device);
    if (result != CUDA_SUCCESS) *device = selected_device;
    return result == CUDA_ERROR_NOT_PERMITTED ? result : CUDA_SUCCESS;
}

cudaError_t heddle_cudaGetDeviceCount(int *count) {
    if (!count) return record(CUDA_ERROR_INVALID_VALUE);
    *count = 0;
    return WITH_DRIVER(driver.cuDeviceGetCount(count));
}

cudaError_t heddle_cudaGetDevice(int *device) {
    return record(device ? current_device(device) : CUDA_ERROR_INVALID_VALUE);
}

cudaError_t heddle_cudaSetDevice(int device) { return record(select_device(device)); }

/* No device is ever too busy to be had, so the first serves. */
cudaError_t heddle_cudaSetValidDevices(int *devices, int count) {
    CUresult result = count < 0 || (count && !devices) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
    for (int i = 0; devices && i < count; i++) result = result ?: check_device(devices[i]);
    if (result == CUDA_ERROR_INVALID_DEVICE) result = CUDA_ERROR_INVALID_VALUE;
    if (result == CUDA_SUCCESS) selected_device = count ? devices[0] : 0;
    return record(result);
}

/* Flags */

static CUresult set_flags(int device, unsigned flags) {
    unsigned schedule = flags & cudaDeviceScheduleMask;
    bool several_schedules = schedule & (schedule - 1);
    if (several_schedules || flags & ~cudaDeviceMask) return CUDA_ERROR_INVALID_VALUE;
    /* Host memory is always mapped, and the driver refuses to be asked. */
    return driver.cuDevicePrimaryCtxSetFlags(device, flags & ~cudaDeviceMapHost);
}

cudaError_t heddle_cudaSetDeviceFlags(unsigned flags) {
    int device = 0;
    return record(current_device(&device) ?: set_flags(device, flags));
}

cudaError_t heddle_cudaGetDeviceFlags(unsigned *flags) {
    int device = 0, active = 0;
    CUcontext current = NULL;
    CUresult result = flags ? current_device(&device) ?: driver.cuCtxGetCurrent(&current)
                            : CUDA_ERROR_INVALID_VALUE;
    if (result != CUDA_SUCCESS) return record(result);
    result = is_alive(NULL) ? driver.cuCtxGetFlags(flags)
                            : driver.cuDevicePrimaryCtxGetState(device, flags, &active);
    /* As in CUDA, this is left out between a reset and the next use. */
    if (result == CUDA_SUCCESS && (!current || is_alive(NULL))) *flags |= cudaDeviceMapHost;
    return record(result);
}

cudaError_t heddle_cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    if (flags & ~cudaInitDeviceFlagsAreValid) return record(CUDA_ERROR_INVALID_VALUE);
    CUcontext context;
    return WITH_DEVICE(device, (flags ? set_flags(device, device_flags) : CUDA_SUCCESS)
                                   ?: primary_context(device, &context));
}

/* The current context as a whole */

cudaError_t heddle_cudaDeviceSynchronize(void) { return IN_CONTEXT(driver.cuCtxSynchronize()); }

/* As in CUDA, a thread that has not used a device resets none. */
cudaError_t heddle_cudaDeviceReset(void) {
    int device = 0;
    CUcontext current = NULL;
    CUresult result = current_device(&device) ?: driver.cuCtxGetCurrent(&current);
    if (result != CUDA_SUCCESS || !current) return record(result);
    result = driver.cuDevicePrimaryCtxReset(device);
    if (result != CUDA_SUCCESS) return record(result);

    retained[device] = false;
    if (current != primaries[device] && !is_alive(NULL)) primaries[device] = current;
    selected_device = device;
    registry_forget_addresses();
    forget_faults();
    return cudaSuccess;
}

cudaError_t heddle_cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    return IN_CONTEXT(driver.cuCtxSetLimit((CUlimit)limit, value));
}

cudaError_t heddle_cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    return IN_CONTEXT(driver.cuCtxGetLimit(value, (CUlimit)limit));
}

cudaError_t heddle_cudaDeviceSetCacheConfig(cudaFuncCache config) {
    return IN_CONTEXT(driver.cuCtxSetCacheConfig((CUfunc_cache)config));
}

cudaError_t heddle_cudaDeviceGetCacheConfig(cudaFuncCache *config) {
    return IN_CONTEXT(driver.cuCtxGetCacheConfig((CUfunc_cache *)config));
}

cudaError_t heddle_cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
    return IN_CONTEXT(driver.cuCtxSetSharedMemConfig((CUsharedconfig)config));
}

cudaError_t heddle_cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
    return IN_CONTEXT(driver.cuCtxGetSharedMemConfig((CUsharedconfig *)config));
}

cudaError_t heddle_cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    return IN_CONTEXT(driver.cuCtxGetStreamPriorityRange(least, greatest));
}

cudaError_t heddle_cudaCtxResetPersistingL2Cache(void) {
    return IN_CONTEXT(driver.cuCtxResetPersistingL2Cache());
}

cudaError_t heddle_cudaProfilerStart(void) { return IN_CONTEXT(driver.cuProfilerStart()); }

cudaError_t heddle_cudaProfilerStop(void) { return IN_CONTEXT(driver.cuProfilerStop()); }

/* The names of early CUDA */

cudaError_t heddle_cudaThreadSynchronize(void) { return heddle_cudaDeviceSynchronize(); }

cudaError_t heddle_cudaThreadExit(void) { return heddle_cudaDeviceReset(); }

cudaError_t heddle_cudaThreadSetLimit(cudaLimit limit, size_t value) {
    return heddle_cudaDeviceSetLimit(limit, value);
}

cudaError_t heddle_cudaThreadGetLimit(size_t *value, cudaLimit limit) {
    return heddle_cudaDeviceGetLimit(value, limit);
}

cudaError_t heddle_cudaThreadSetCacheConfig(cudaFuncCache config) {
    return heddle_cudaDeviceSetCacheConfig(config);
}

cudaError_t heddle_cudaThreadGetCacheConfig(cudaFuncCache *config) {
    return heddle_cudaDeviceGetCacheConfig(config);
}

/* Peers */

cudaError_t heddle_cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return WITH_DEVICE(device,
                       check_device(peer) ?: driver.cuDeviceCanAccessPeer(can, device, peer));
}

cudaError_t heddle_cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    CUcontext context = NULL;
    return IN_CONTEXT(primary_context(peer, &context)
                          ?: driver.cuCtxEnablePeerAccess(context, flags));
}

cudaError_t heddle_cudaDeviceDisablePeerAccess(int peer) {
    CUcontext context = NULL;
    return IN_CONTEXT(primary_context(peer, &context) ?: driver.cuCtxDisablePeerAccess(context));
}

cudaError_t heddle_cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int from,
                                             int to) {
    return WITH_DEVICE(from, check_device(to)
                                 ?: driver.cuDeviceGetP2PAttribute(
                                        value, (CUdevice_P2PAttribute)attribute, from, to));
}

/* Versions, and the way down to the driver */

cudaError_t heddle_cudaDriverGetVersion(int *version) {
    return record(driver.cuDriverGetVersion(version));
}

cudaError_t heddle_cudaRuntimeGetVersion(int *version) {
    if (!version) return record(CUDA_ERROR_INVALID_VALUE);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t heddle_cudaGetDriverEntryPointByVersion(const char *symbol, void **function,
                                                    unsigned version, unsigned long long flags,
                                                    cudaDriverEntryPointQueryResult *status) {
    return WITH_DRIVER(driver.cuGetProcAddress(symbol, function, (int)version, flags,
                                               (CUdriverProcAddressQueryResult *)status));
}

cudaError_t heddle_cudaGetDriverEntryPoint(const char *symbol, void **function,
                                           unsigned long long flags,
                                           cudaDriverEntryPointQueryResult *status) {
    return heddle_cudaGetDriverEntryPointByVersion(symbol, function, CUDART_VERSION, flags, status);
}
