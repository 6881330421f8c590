/* The nodes of graphs, and their parameters. */
#include "runtime/registry.h"
#include "runtime/runtime.h"

#include <string.h>

SAME_LAYOUT(cudaMemsetParams, CUDA_MEMSET_NODE_PARAMS);
SAME_LAYOUT(cudaHostNodeParams, CUDA_HOST_NODE_PARAMS);
SAME_LAYOUT(cudaMemAllocNodeParams, CUDA_MEM_ALLOC_NODE_PARAMS);
SAME_LAYOUT(cudaGraphNodeParams, CUgraphNodeParams);

static CUcontext current_context(void) {
    CUcontext context = NULL;
    driver.cuCtxGetCurrent(&context);
    return context;
}

static CUresult describe_kernel(const cudaKernelNodeParams *from, CUDA_KERNEL_NODE_PARAMS *to) {
    dim3 grid = from->gridDim, block = from->blockDim;
    *to = (CUDA_KERNEL_NODE_PARAMS){NULL,
                                    grid.x,
                                    grid.y,
                                    grid.z,
                                    block.x,
                                    block.y,
                                    block.z,
                                    from->sharedMemBytes,
                                    from->kernelParams,
                                    from->extra,
                                    NULL,
                                    NULL};
    return registry_function(from->func, &to->func);
}

/* The two APIs lay out the other kinds alike, but that the driver's name a context. */
static CUresult describe_node(const cudaGraphNodeParams *from, CUgraphNodeParams *to) {
    if (!from) return CUDA_ERROR_INVALID_VALUE;
    memset(to, 0, sizeof *to);
    to->type = (CUgraphNodeType)from->type;
    switch (from->type) {
    case cudaGraphNodeTypeKernel: return describe_kernel(&from->kernel, &to->kernel);
    case cudaGraphNodeTypeMemcpy:
        to->memcpy.copyCtx = current_context();
        return describe_copy(&from->memcpy.copyParams, &to->memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
        memcpy(&to->memset, &from->memset, sizeof from->memset);
        to->memset.ctx = current_context();
        return CUDA_SUCCESS;
    case cudaGraphNodeTypeConditional:
        memcpy(&to->conditional, &from->conditional,
               offsetof(cudaConditionalNodeParams, phGraph_out));
        to->conditional.ctx = current_context();
        return CUDA_SUCCESS;
    default: memcpy(to, from, sizeof *to); return CUDA_SUCCESS;
    }
}

/* Nodes of any kind */

cudaError_t heddle_cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *after, const cudaGraphEdgeData *edges,
                                    size_t count, cudaGraphNodeParams *params) {
    CUgraphNodeParams own;
    cudaError_t error =
        IN_CONTEXT(describe_node(params, &own)
                       ?: driver.cuGraphAddNode(node, graph, after, (const CUgraphEdgeData *)edges,
                                                count, &own));
    if (error != cudaSuccess) return error;
    if (params->type == cudaGraphNodeTypeMemAlloc) params->alloc.dptr = (void *)own.alloc.dptr;
    if (params->type == cudaGraphNodeTypeConditional)
        params->conditional.phGraph_out = own.conditional.phGraph_out;
    return cudaSuccess;
}

cudaError_t heddle_cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams *params) {
    CUgraphNodeParams own;
    return IN_CONTEXT(describe_node(params, &own) ?: driver.cuGraphNodeSetParams(node, &own));
}

cudaError_t heddle_cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
                                              cudaGraphNodeParams *params) {
    CUgraphNodeParams own;
    return IN_CONTEXT(describe_node(params, &own)
                          ?: driver.cuGraphExecNodeSetParams(exec, node, &own));
}

cudaError_t heddle_cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle,
                                                    cudaGraph_t graph, unsigned initial,
                                                    unsigned flags) {
    return IN_CONTEXT(driver.cuGraphConditionalHandleCreate(
        (CUgraphConditionalHandle *)handle, graph, current_context(), initial, flags));
}

/* Adding and changing nodes of one kind. Each `of_` fills the member of the general parameters. */

#define OF(name, Type, member, Parameter)                                                          \
    static CUresult name(cudaGraphNodeParams *params, const Parameter *given) {                    \
        if (!given) return CUDA_ERROR_INVALID_VALUE;                                               \
        params->type = cudaGraphNodeType##Type;                                                    \
        params->member = *given;                                                                   \
        return CUDA_SUCCESS;                                                                       \
    }

OF(of_kernel, Kernel, kernel, cudaKernelNodeParams)
OF(of_copy, Memcpy, memcpy.copyParams, cudaMemcpy3DParms)
OF(of_fill, Memset, memset, cudaMemsetParams)
OF(of_host, Host, host, cudaHostNodeParams)
OF(of_child, Graph, graph.graph, cudaGraph_t)
OF(of_record, EventRecord, eventRecord.event, cudaEvent_t)
OF(of_wait, WaitEvent, eventWait.event, cudaEvent_t)

static CUresult of_run(cudaGraphNodeParams *params, void *dst, const void *src, size_t bytes,
                       cudaMemcpyKind kind) {
    return of_copy(params, &(cudaMemcpy3DParms){.srcPtr = {(void *)src, bytes, bytes, 1},
                                                .dstPtr = {dst, bytes, bytes, 1},
                                                .extent = {bytes, 1, 1},
                                                .kind = kind});
}

static CUresult of_upload(cudaGraphNodeParams *params, const void *symbol, const void *src,
                          size_t bytes, size_t offset, cudaMemcpyKind kind) {
    void *dst = NULL;
    return enter_context() ?: locate_in_symbol(symbol, offset, bytes, kind, cudaMemcpyHostToDevice, &dst) ?: of_run(params, dst, src, bytes, kind);
}

static CUresult of_download(cudaGraphNodeParams *params, void *dst, const void *symbol,
                            size_t bytes, size_t offset, cudaMemcpyKind kind) {
    void *src = NULL;
    return enter_context() ?: locate_in_symbol(symbol, offset, bytes, kind, cudaMemcpyDeviceToHost, &src) ?: of_run(params, dst, src, bytes, kind);
}

#define BY_GENERAL(describe, call)                                                                 \
    {                                                                                              \
        cudaGraphNodeParams params;                                                                \
        memset(&params, 0, sizeof params);                                                         \
        return record(describe) ?: (call);                                                         \
    }
#define ADD(name, describe, ...)                                                                   \
    cudaError_t heddle_##name(cudaGraphNode_t *node, cudaGraph_t graph,                            \
                              const cudaGraphNode_t *after, size_t count, __VA_ARGS__)             \
        BY_GENERAL(describe, heddle_cudaGraphAddNode(node, graph, after, NULL, count, &params))
#define SET(name, describe, ...)                                                                   \
    cudaError_t heddle_##name(cudaGraphNode_t node, __VA_ARGS__)                                   \
        BY_GENERAL(describe, heddle_cudaGraphNodeSetParams(node, &params))
#define UPDATE(name, describe, ...)                                                                \
    cudaError_t heddle_##name(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__)             \
        BY_GENERAL(describe, heddle_cudaGraphExecNodeSetParams(exec, node, &params))
#define KIND(add, set, update, ...)                                                                \
    ADD(add, __VA_ARGS__) SET(set, __VA_ARGS__) UPDATE(update, __VA_ARGS__)

KIND(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
     of_kernel(&params, kernel), const cudaKernelNodeParams *kernel)
KIND(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
     of_copy(&params, copy), const cudaMemcpy3DParms *copy)
KIND(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
     of_run(&params, dst, src, bytes, kind), void *dst, const void *src, size_t bytes,
     cudaMemcpyKind kind)
KIND(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
     cudaGraphExecMemcpyNodeSetParamsToSymbol, of_upload(&params, symbol, src, bytes, offset, kind),
     const void *symbol, const void *src, size_t bytes, size_t offset, cudaMemcpyKind kind)
KIND(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
     cudaGraphExecMemcpyNodeSetParamsFromSymbol,
     of_download(&params, dst, symbol, bytes, offset, kind), void *dst, const void *symbol,
     size_t bytes, size_t offset, cudaMemcpyKind kind)
KIND(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
     of_fill(&params, fill), const cudaMemsetParams *fill)
KIND(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
     of_host(&params, host), const cudaHostNodeParams *host)
KIND(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
     cudaGraphExecEventRecordNodeSetEvent, of_record(&params, &event), cudaEvent_t event)
KIND(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
     of_wait(&params, &event), cudaEvent_t event)
ADD(cudaGraphAddChildGraphNode, of_child(&params, &child), cudaGraph_t child)
UPDATE(cudaGraphExecChildGraphNodeSetParams, of_child(&params, &child), cudaGraph_t child)

cudaError_t heddle_cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                         const cudaGraphNode_t *after, size_t count) {
    return IN_CONTEXT(driver.cuGraphAddEmptyNode(node, graph, after, count));
}

cudaError_t heddle_cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                            const cudaGraphNode_t *after, size_t count,
                                            cudaMemAllocNodeParams *params) {
    return IN_CONTEXT(driver.cuGraphAddMemAllocNode(node, graph, after, count,
                                                    (CUDA_MEM_ALLOC_NODE_PARAMS *)params));
}

cudaError_t heddle_cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                           const cudaGraphNode_t *after, size_t count,
                                           void *pointer) {
    return IN_CONTEXT(
        driver.cuGraphAddMemFreeNode(node, graph, after, count, (CUdeviceptr)pointer));
}

cudaError_t heddle_cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node,
                                                   cudaLaunchAttributeID attribute,
                                                   const cudaLaunchAttributeValue *value) {
    return IN_CONTEXT(driver.cuGraphKernelNodeSetAttribute(node, (CUkernelNodeAttrID)attribute,
                                                           (const CUkernelNodeAttrValue *)value));
}

/* Reading nodes */

cudaError_t heddle_cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
                                                cudaKernelNodeParams *params) {
    if (!params) return record(CUDA_ERROR_INVALID_VALUE);
    CUDA_KERNEL_NODE_PARAMS launch = {0};
    cudaError_t error = IN_CONTEXT(driver.cuGraphKernelNodeGetParams(node, &launch));
    if (error != cudaSuccess) return error;
    *params = (cudaKernelNodeParams){(void *)registry_stub_of(launch.func),
                                     {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                                     {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
                                     launch.sharedMemBytes,
                                     launch.kernelParams,
                                     launch.extra};
    return record(params->func ? CUDA_SUCCESS : RUNTIME_ERROR(InvalidDeviceFunction));
}

cudaError_t heddle_cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node,
                                                   cudaLaunchAttributeID attribute,
                                                   cudaLaunchAttributeValue *value) {
    return IN_CONTEXT(driver.cuGraphKernelNodeGetAttribute(node, (CUkernelNodeAttrID)attribute,
                                                           (CUkernelNodeAttrValue *)value));
}

cudaError_t heddle_cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *params) {
    CUDA_MEMCPY3D copy;
    return IN_CONTEXT(driver.cuGraphMemcpyNodeGetParams(node, &copy)
                          ?: restate_copy(&copy, params));
}

cudaError_t heddle_cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams *params) {
    return IN_CONTEXT(driver.cuGraphMemsetNodeGetParams(node, (CUDA_MEMSET_NODE_PARAMS *)params));
}

cudaError_t heddle_cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams *params) {
    return IN_CONTEXT(driver.cuGraphHostNodeGetParams(node, (CUDA_HOST_NODE_PARAMS *)params));
}

cudaError_t heddle_cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *graph) {
    return IN_CONTEXT(driver.cuGraphChildGraphNodeGetGraph(node, graph));
}

cudaError_t heddle_cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return IN_CONTEXT(driver.cuGraphEventRecordNodeGetEvent(node, event));
}

cudaError_t heddle_cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event) {
    return IN_CONTEXT(driver.cuGraphEventWaitNodeGetEvent(node, event));
}

cudaError_t heddle_cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                                  cudaMemAllocNodeParams *params) {
    return IN_CONTEXT(
        driver.cuGraphMemAllocNodeGetParams(node, (CUDA_MEM_ALLOC_NODE_PARAMS *)params));
}

cudaError_t heddle_cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer_out) {
    return IN_CONTEXT(driver.cuGraphMemFreeNodeGetParams(node, pointer_out));
}
