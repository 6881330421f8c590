/* Calls whose arguments have changed, as programs written before CUDA 13 make them.
 * This is the end of cuda_runtime_api.h. */
#pragma once

#include "overloading.h"

static __inline__ cudaMemLocation __heddle_location(int device) {
    cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost
                                                          : cudaMemLocationTypeDevice,
                                device == cudaCpuDeviceId ? 0 : device};
    return location;
}

#ifdef __cplusplus
extern "C++" { /* programs include the runtime's C header within extern "C" */
#define __HEDDLE_OLD_FORM(name) inline cudaError_t name
#define __HEDDLE_DEVICE_FORM(name) __HEDDLE_FOR_DEVICE_NUMBER(cudaError_t) name
#else
typedef int __Device;
#define __HEDDLE_OLD_FORM(name) static __inline__ cudaError_t __heddle_old_##name
#define __HEDDLE_DEVICE_FORM __HEDDLE_OLD_FORM
#endif

__HEDDLE_DEVICE_FORM(cudaMemPrefetchAsync)(const void *pointer, size_t bytes, __Device device,
                                           cudaStream_t stream __HEDDLE_DEFAULT(0)) {
    return cudaMemPrefetchAsync(pointer, bytes, __heddle_location(device), 0, stream);
}

__HEDDLE_DEVICE_FORM(cudaMemAdvise)(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                                    __Device device) {
    return cudaMemAdvise(pointer, bytes, advice, __heddle_location(device));
}

__HEDDLE_OLD_FORM(cudaGraphInstantiate)(cudaGraphExec_t *exec, cudaGraph_t graph,
                                        cudaGraphNode_t *errorNode, char *log, size_t logBytes) {
    if (errorNode) *errorNode = 0;
    if (log && logBytes) *log = '\0';
    return cudaGraphInstantiate(exec, graph, 0);
}

#undef __HEDDLE_OLD_FORM
#undef __HEDDLE_DEVICE_FORM

#ifdef __cplusplus

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphNode_t *errorNode,
                                       cudaGraphExecUpdateResult *result) {
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
    cudaError_t error = cudaGraphExecUpdate(exec, graph, &info);
    if (errorNode) *errorNode = info.errorNode;
    if (result) *result = info.result;
    return error;
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, size_t count) {
    return cudaGraphAddDependencies(graph, from, to, 0, count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, 0, count);
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     size_t *count) {
    return cudaGraphGetEdges(graph, from, to, 0, count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                size_t *count) {
    return cudaGraphNodeGetDependencies(node, nodes, 0, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                  size_t *count) {
    return cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    cudaGraphNodeParams *params) {
    return cudaGraphAddNode(node, graph, dependencies, 0, count, params);
}
/* Deduced, or a null pointer would fit both forms. */
template <class Count>
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                            unsigned long long *id, cudaGraph_t *graph,
                                            const cudaGraphNode_t **dependencies, Count *count) {
    return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, 0, count);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(
    cudaStream_t stream, cudaGraphNode_t *dependencies, size_t count,
    cudaStreamUpdateCaptureDependenciesFlags flags = cudaStreamAddCaptureDependencies) {
    return cudaStreamUpdateCaptureDependencies(stream, dependencies, 0, count, flags);
}
inline cudaError_t cudaStreamBeginCapture(cudaStream_t stream) {
    return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}
}

#else

/* C has no overloads, so the number or the type of the arguments chooses the form. */
#define __HEDDLE_PREFETCH(today, ...)                                                              \
    __HEDDLE_SIXTH(__VA_ARGS__, today, __heddle_old_cudaMemPrefetchAsync, )(__VA_ARGS__)
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cudaMemPrefetchAsync_ptsz(...) __HEDDLE_PREFETCH(cudaMemPrefetchAsync_ptsz, __VA_ARGS__)
#else
#define cudaMemPrefetchAsync(...) __HEDDLE_PREFETCH(cudaMemPrefetchAsync, __VA_ARGS__)
#endif
#define cudaMemAdvise(pointer, bytes, advice, ...)                                                 \
    (__extension__ _Generic((__VA_ARGS__),                                                         \
         cudaMemLocation: cudaMemAdvise,                                                           \
         default: __heddle_old_cudaMemAdvise))(pointer, bytes, advice, __VA_ARGS__)
#define cudaGraphInstantiate(...)                                                                  \
    __HEDDLE_SIXTH(__VA_ARGS__, __heddle_old_cudaGraphInstantiate, ,                               \
                   cudaGraphInstantiate, )(__VA_ARGS__)

#endif
