/* Capturing, shaping and running graphs. The handles are the driver's own. */
#include "runtime/runtime.h"

SAME_LAYOUT(cudaGraphEdgeData, CUgraphEdgeData);
SAME_LAYOUT(cudaGraphExecUpdateResultInfo, CUgraphExecUpdateResultInfo);
SAME_LAYOUT(cudaGraphInstantiateParams, CUDA_GRAPH_INSTANTIATE_PARAMS);

/* Capturing */

cudaError_t heddle_cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return IN_CONTEXT(driver.cuStreamBeginCapture(stream, (CUstreamCaptureMode)mode));
}

cudaError_t heddle_cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                                 const cudaGraphNode_t *dependencies,
                                                 const cudaGraphEdgeData *edges, size_t count,
                                                 cudaStreamCaptureMode mode) {
    return IN_CONTEXT(driver.cuStreamBeginCaptureToGraph(stream, graph, dependencies,
                                                         (const CUgraphEdgeData *)edges, count,
                                                         (CUstreamCaptureMode)mode));
}

cudaError_t heddle_cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return IN_CONTEXT(driver.cuStreamEndCapture(stream, graph));
}

cudaError_t heddle_cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    return IN_CONTEXT(driver.cuStreamIsCapturing(stream, (CUstreamCaptureStatus *)status));
}

cudaError_t heddle_cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                            unsigned long long *id, cudaGraph_t *graph,
                                            const cudaGraphNode_t **dependencies,
                                            const cudaGraphEdgeData **edges, size_t *count) {
    return IN_CONTEXT(driver.cuStreamGetCaptureInfo(stream, (CUstreamCaptureStatus *)status,
                                                    (cuuint64_t *)id, graph, dependencies,
                                                    (const CUgraphEdgeData **)edges, count));
}

cudaError_t heddle_cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                       cudaGraphNode_t *dependencies,
                                                       const cudaGraphEdgeData *edges, size_t count,
                                                       unsigned flags) {
    return IN_CONTEXT(driver.cuStreamUpdateCaptureDependencies(
        stream, dependencies, (const CUgraphEdgeData *)edges, count, flags));
}

cudaError_t heddle_cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    return IN_CONTEXT(driver.cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}

/* Shaping */

cudaError_t heddle_cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return IN_CONTEXT(driver.cuGraphCreate(graph, flags));
}

cudaError_t heddle_cudaGraphDestroy(cudaGraph_t graph) {
    return IN_CONTEXT(driver.cuGraphDestroy(graph));
}

cudaError_t heddle_cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    return IN_CONTEXT(driver.cuGraphClone(clone, graph));
}

cudaError_t heddle_cudaGraphDestroyNode(cudaGraphNode_t node) {
    return IN_CONTEXT(driver.cuGraphDestroyNode(node));
}

cudaError_t heddle_cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to,
                                            const cudaGraphEdgeData *edges, size_t count) {
    return IN_CONTEXT(
        driver.cuGraphAddDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count));
}

cudaError_t heddle_cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to,
                                               const cudaGraphEdgeData *edges, size_t count) {
    return IN_CONTEXT(
        driver.cuGraphRemoveDependencies(graph, from, to, (const CUgraphEdgeData *)edges, count));
}

cudaError_t heddle_cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return IN_CONTEXT(driver.cuGraphGetNodes(graph, nodes, count));
}

cudaError_t heddle_cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    return IN_CONTEXT(driver.cuGraphGetRootNodes(graph, nodes, count));
}

cudaError_t heddle_cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     cudaGraphEdgeData *edges, size_t *count) {
    return IN_CONTEXT(driver.cuGraphGetEdges(graph, from, to, (CUgraphEdgeData *)edges, count));
}

cudaError_t heddle_cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
    return IN_CONTEXT(driver.cuGraphNodeGetType(node, (CUgraphNodeType *)type));
}

cudaError_t heddle_cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                cudaGraphEdgeData *edges, size_t *count) {
    return IN_CONTEXT(
        driver.cuGraphNodeGetDependencies(node, nodes, (CUgraphEdgeData *)edges, count));
}

cudaError_t heddle_cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                                  cudaGraphEdgeData *edges, size_t *count) {
    return IN_CONTEXT(
        driver.cuGraphNodeGetDependentNodes(node, nodes, (CUgraphEdgeData *)edges, count));
}

cudaError_t heddle_cudaGraphNodeFindInClone(cudaGraphNode_t *copy, cudaGraphNode_t node,
                                            cudaGraph_t clone) {
    return IN_CONTEXT(driver.cuGraphNodeFindInClone(copy, node, clone));
}

cudaError_t heddle_cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    return IN_CONTEXT(driver.cuGraphDebugDotPrint(graph, path, flags));
}

/* Running */

cudaError_t heddle_cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                        unsigned long long flags) {
    return IN_CONTEXT(driver.cuGraphInstantiateWithFlags(exec, graph, flags));
}

cudaError_t heddle_cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                                 unsigned long long flags) {
    return IN_CONTEXT(driver.cuGraphInstantiateWithFlags(exec, graph, flags));
}

cudaError_t heddle_cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph,
                                                  cudaGraphInstantiateParams *params) {
    return IN_CONTEXT(
        driver.cuGraphInstantiateWithParams(exec, graph, (CUDA_GRAPH_INSTANTIATE_PARAMS *)params));
}

cudaError_t heddle_cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags) {
    return IN_CONTEXT(driver.cuGraphExecGetFlags(exec, (cuuint64_t *)flags));
}

cudaError_t heddle_cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
    return IN_CONTEXT(driver.cuGraphUpload(exec, stream));
}

cudaError_t heddle_cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    return IN_CONTEXT(driver.cuGraphLaunch(exec, stream));
}

cudaError_t heddle_cudaGraphExecDestroy(cudaGraphExec_t exec) {
    return IN_CONTEXT(driver.cuGraphExecDestroy(exec));
}

cudaError_t heddle_cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo *info) {
    return IN_CONTEXT(driver.cuGraphExecUpdate(exec, graph, (CUgraphExecUpdateResultInfo *)info));
}

cudaError_t heddle_cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           unsigned enabled) {
    return IN_CONTEXT(driver.cuGraphNodeSetEnabled(exec, node, enabled));
}

cudaError_t heddle_cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
                                           unsigned *enabled) {
    return IN_CONTEXT(driver.cuGraphNodeGetEnabled(exec, node, enabled));
}

cudaError_t heddle_cudaDeviceGraphMemTrim(int device) {
    return WITH_DEVICE(device, driver.cuDeviceGraphMemTrim(device));
}

cudaError_t heddle_cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                                  void *value) {
    return WITH_DEVICE(device, driver.cuDeviceGetGraphMemAttribute(
                                   device, (CUgraphMem_attribute)attribute, value));
}

cudaError_t heddle_cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                                  void *value) {
    return WITH_DEVICE(device, driver.cuDeviceSetGraphMemAttribute(
                                   device, (CUgraphMem_attribute)attribute, value));
}
