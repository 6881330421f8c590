/* Streams, events and host functions. The handles are the driver's own. */
#include "runtime/runtime.h"

#include <string.h>

SAME_LAYOUT(cudaLaunchAttributeValue, CUstreamAttrValue);
SAME_LAYOUT(cudaIpcEventHandle_t, CUipcEventHandle);

cudaError_t heddle_cudaStreamCreate(cudaStream_t *stream) {
    return IN_CONTEXT(driver.cuStreamCreate(stream, CU_STREAM_DEFAULT));
}

cudaError_t heddle_cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return IN_CONTEXT(driver.cuStreamCreate(stream, flags));
}

cudaError_t heddle_cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                                int priority) {
    return IN_CONTEXT(driver.cuStreamCreateWithPriority(stream, flags, priority));
}

cudaError_t heddle_cudaStreamDestroy(cudaStream_t stream) {
    return IN_CONTEXT(driver.cuStreamDestroy(stream));
}

cudaError_t heddle_cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return IN_CONTEXT(driver.cuStreamGetFlags(stream, flags));
}

cudaError_t heddle_cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return IN_CONTEXT(driver.cuStreamGetPriority(stream, priority));
}

cudaError_t heddle_cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    return IN_CONTEXT(driver.cuStreamGetId(stream, id));
}

cudaError_t heddle_cudaStreamGetDevice(cudaStream_t stream, int *device) {
    CUcontext context = NULL;
    cudaError_t error =
        IN_CONTEXT(driver.cuStreamGetCtx(stream, &context) ?: driver.cuCtxPushCurrent(context));
    if (error != cudaSuccess) return error;
    error = record(driver.cuCtxGetDevice(device));
    driver.cuCtxPopCurrent(&context);
    return error;
}

cudaError_t heddle_cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                          cudaLaunchAttributeValue *value) {
    return IN_CONTEXT(
        driver.cuStreamGetAttribute(stream, (CUstreamAttrID)attribute, (CUstreamAttrValue *)value));
}

cudaError_t heddle_cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                                          const cudaLaunchAttributeValue *value) {
    return IN_CONTEXT(driver.cuStreamSetAttribute(stream, (CUstreamAttrID)attribute,
                                                  (const CUstreamAttrValue *)value));
}

cudaError_t heddle_cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
    return IN_CONTEXT(driver.cuStreamCopyAttributes(dst, src));
}

cudaError_t heddle_cudaStreamQuery(cudaStream_t stream) {
    return IN_CONTEXT(driver.cuStreamQuery(stream));
}

cudaError_t heddle_cudaStreamSynchronize(cudaStream_t stream) {
    return IN_CONTEXT(driver.cuStreamSynchronize(stream));
}

cudaError_t heddle_cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return IN_CONTEXT(driver.cuStreamWaitEvent(stream, event, flags));
}

cudaError_t heddle_cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                            unsigned flags) {
    return IN_CONTEXT(driver.cuStreamAttachMemAsync(stream, (CUdeviceptr)pointer, bytes, flags));
}

/* Host functions */

cudaError_t heddle_cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *user_data) {
    return IN_CONTEXT(driver.cuLaunchHostFunc(stream, function, user_data));
}

typedef struct {
    cudaStreamCallback_t function;
    void *user_data;
} Callback;

static void call_back(CUstream stream, CUresult status, void *data) {
    Callback callback = *(Callback *)data;
    free(data);
    callback.function(stream, (cudaError_t)status, callback.user_data);
}

cudaError_t heddle_cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function,
                                         void *user_data, unsigned flags) {
    if (!function) return record(CUDA_ERROR_INVALID_VALUE);
    Callback *callback = malloc(sizeof *callback);
    if (!callback) return record(CUDA_ERROR_OUT_OF_MEMORY);
    *callback = (Callback){function, user_data};
    CUresult result =
        enter_context() ?: driver.cuStreamAddCallback(stream, call_back, callback, flags);
    if (result != CUDA_SUCCESS) free(callback);
    return record(result);
}

/* Events */

cudaError_t heddle_cudaEventCreate(cudaEvent_t *event) {
    return IN_CONTEXT(driver.cuEventCreate(event, CU_EVENT_DEFAULT));
}

cudaError_t heddle_cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    return IN_CONTEXT(driver.cuEventCreate(event, flags));
}

cudaError_t heddle_cudaEventDestroy(cudaEvent_t event) {
    return IN_CONTEXT(driver.cuEventDestroy(event));
}

cudaError_t heddle_cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return IN_CONTEXT(driver.cuEventRecord(event, stream));
}

cudaError_t heddle_cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
                                            unsigned flags) {
    return IN_CONTEXT(driver.cuEventRecordWithFlags(event, stream, flags));
}

cudaError_t heddle_cudaEventQuery(cudaEvent_t event) {
    return IN_CONTEXT(driver.cuEventQuery(event));
}

cudaError_t heddle_cudaEventSynchronize(cudaEvent_t event) {
    return IN_CONTEXT(driver.cuEventSynchronize(event));
}

cudaError_t heddle_cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return IN_CONTEXT(milliseconds ? driver.cuEventElapsedTime(milliseconds, start, end)
                                   : CUDA_ERROR_INVALID_VALUE);
}

cudaError_t heddle_cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event) {
    return IN_CONTEXT(driver.cuIpcGetEventHandle((CUipcEventHandle *)handle, event));
}

cudaError_t heddle_cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle) {
    CUipcEventHandle same;
    memcpy(&same, &handle, sizeof same);
    return IN_CONTEXT(driver.cuIpcOpenEventHandle(event, same));
}
