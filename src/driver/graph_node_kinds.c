/* The calls for one kind of node, restated as those for any kind. */
#include "driver/call.h"

#define PARAMS(TYPE, ...) (&(CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_##TYPE, __VA_ARGS__})

/* Each makes the general parameters from those of the call, or NULL if it was given none. */
#define KERNEL (kernel ? PARAMS(KERNEL, .kernel = *kernel) : NULL)
#define COPY(context)                                                                              \
    (copy ? PARAMS(MEMCPY, .memcpy = {.copyCtx = (context), .copyParams = *copy}) : NULL)
#define FILL(context)                                                                              \
    (fill ? PARAMS(MEMSET, .memset = {fill->dst, fill->pitch, fill->value, fill->elementSize,      \
                                      fill->width, fill->height, context})                         \
          : NULL)
#define HOST (host ? PARAMS(HOST, .host = *host) : NULL)
#define CHILD PARAMS(GRAPH, .graph.graph = child)
#define RECORD PARAMS(EVENT_RECORD, .eventRecord.event = event)
#define WAIT PARAMS(WAIT_EVENT, .eventWait.event = event)

#define ADD(name, params, ...)                                                                     \
    CUresult cpu_##name(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,  \
                        ##__VA_ARGS__) {                                                           \
        return cpu_cuGraphAddNode(node, graph, after, NULL, count, params);                        \
    }
#define SET(name, params, ...)                                                                     \
    CUresult cpu_##name(CUgraphNode node, __VA_ARGS__) {                                           \
        return cpu_cuGraphNodeSetParams(node, params);                                             \
    }
#define UPDATE(name, params, ...)                                                                  \
    CUresult cpu_##name(CUgraphExec exec, CUgraphNode node, __VA_ARGS__) {                         \
        return cpu_cuGraphExecNodeSetParams(exec, node, params);                                   \
    }

ADD(cuGraphAddEmptyNode, PARAMS(EMPTY, ))
ADD(cuGraphAddKernelNode, KERNEL, const CUDA_KERNEL_NODE_PARAMS *kernel)
ADD(cuGraphAddMemcpyNode, COPY(context), const CUDA_MEMCPY3D *copy, CUcontext context)
ADD(cuGraphAddMemsetNode, FILL(context), const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context)
ADD(cuGraphAddHostNode, HOST, const CUDA_HOST_NODE_PARAMS *host)
ADD(cuGraphAddChildGraphNode, CHILD, CUgraph child)
ADD(cuGraphAddEventRecordNode, RECORD, CUevent event)
ADD(cuGraphAddEventWaitNode, WAIT, CUevent event)
ADD(cuGraphAddMemFreeNode, PARAMS(MEM_FREE, .free.dptr = address), CUdeviceptr address)

SET(cuGraphKernelNodeSetParams, KERNEL, const CUDA_KERNEL_NODE_PARAMS *kernel)
SET(cuGraphMemcpyNodeSetParams, COPY(NULL), const CUDA_MEMCPY3D *copy)
SET(cuGraphMemsetNodeSetParams, FILL(NULL), const CUDA_MEMSET_NODE_PARAMS *fill)
SET(cuGraphHostNodeSetParams, HOST, const CUDA_HOST_NODE_PARAMS *host)
SET(cuGraphEventRecordNodeSetEvent, RECORD, CUevent event)
SET(cuGraphEventWaitNodeSetEvent, WAIT, CUevent event)

UPDATE(cuGraphExecKernelNodeSetParams, KERNEL, const CUDA_KERNEL_NODE_PARAMS *kernel)
UPDATE(cuGraphExecMemcpyNodeSetParams, COPY(context), const CUDA_MEMCPY3D *copy, CUcontext context)
UPDATE(cuGraphExecMemsetNodeSetParams, FILL(context), const CUDA_MEMSET_NODE_PARAMS *fill,
       CUcontext context)
UPDATE(cuGraphExecHostNodeSetParams, HOST, const CUDA_HOST_NODE_PARAMS *host)
UPDATE(cuGraphExecChildGraphNodeSetParams, CHILD, CUgraph child)
UPDATE(cuGraphExecEventRecordNodeSetEvent, RECORD, CUevent event)
UPDATE(cuGraphExecEventWaitNodeSetEvent, WAIT, CUevent event)

CUresult cpu_cuGraphAddMemAllocNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                    size_t count, CUDA_MEM_ALLOC_NODE_PARAMS *alloc) {
    REQUIRE(alloc);
    CUgraphNodeParams *params = PARAMS(MEM_ALLOC, .alloc = *alloc);
    TRY(cpu_cuGraphAddNode(node, graph, after, NULL, count, params));
    alloc->dptr = params->alloc.dptr;
    return CUDA_SUCCESS;
}
