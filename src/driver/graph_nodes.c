/* Adding each kind of node to a graph, and reading and changing what it does. */
#include "driver/allocation.h"
#include "driver/graph.h"
#include "driver/module.h"

static CUresult place_in_context(CUcontext handle, Operation *operation) {
    Context *context = object_find(handle, &ContextClass);
    if (!handle) TRY(context_current(&context));
    if (!context) return CUDA_ERROR_INVALID_CONTEXT;
    operation->context = context->object.handle;
    return CUDA_SUCCESS;
}

static CUresult describe_kernel(const CUDA_KERNEL_NODE_PARAMS *kernel, Operation *operation) {
    operation->kernel = *kernel;
    Function *function = object_find(kernel->func, &FunctionClass);
    if (function)
        return place_in_context(function->module->object.context->object.handle, operation);
    return place_in_context(kernel->func ? NULL : kernel->ctx, operation);
}

/* For the kinds of node that can be changed. The operation may point to `child`. */
static CUresult describe(const CUgraphNodeParams *params, Operation *operation, Graph **child) {
    const CUDA_MEMSET_NODE_PARAMS_v2 *fill = &params->memset;
    switch (params->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return describe_kernel(&params->kernel, operation);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        operation->copy = params->memcpy.copyParams;
        REQUIRE(operation->copy.WidthInBytes && operation->copy.Height && operation->copy.Depth);
        return place_in_context(params->memcpy.copyCtx, operation);
    case CU_GRAPH_NODE_TYPE_MEMSET:
        operation->fill = (CUDA_MEMSET_NODE_PARAMS){fill->dst,         fill->pitch, fill->value,
                                                    fill->elementSize, fill->width, fill->height};
        REQUIRE(fill->width && fill->height);
        return place_in_context(fill->ctx, operation);
    case CU_GRAPH_NODE_TYPE_HOST: operation->host = params->host; return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_GRAPH:
        *operation = (Operation){params->type, .children = {child, 1, 1}};
        REQUIRE(*child = object_find(params->graph.graph, &GraphClass));
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        operation->event = params->eventWait.event;
        return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return call_refuse("external semaphores");
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return call_refuse("memory operations in a graph");
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

/* ---- Adding ---- */

static CUresult make_allocation(CUDA_MEM_ALLOC_NODE_PARAMS *params, Allocation **allocation) {
    Device *device;
    REQUIRE(params->bytesize);
    TRY(device_of_location(params->poolProps.location, &device));
    if (params->accessDescCount)
        TRY(device_grant(device, params->accessDescs, params->accessDescCount, &(DeviceSet){0}));
    TRY(allocation_create_for_graph(device, params->bytesize, allocation));
    params->dptr = (*allocation)->address;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphAddNode(CUgraphNode *result, CUgraph handle, const CUgraphNode *after,
                            const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *params) {
    (void)edges;
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(result && params);
    Operation operation = {.type = params->type};
    Graph *child;
    switch (params->type) {
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
        TRY(make_allocation(&params->alloc, &operation.allocation));
        break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        operation.allocation = allocation_of_graph(params->free.dptr);
        REQUIRE(operation.allocation && operation.allocation->address == params->free.dptr);
        VEC_EACH (node, &graph->nodes)
            REQUIRE((*node)->operation.type != params->type ||
                    (*node)->operation.allocation != operation.allocation);
        break;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        TRY(condition_describe(&params->conditional, &operation));
        break;
    default: TRY(describe(params, &operation, &child));
    }
    Node *node;
    CUresult status = graph_add(graph, &operation, after, count, &node);
    if (params->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) allocation_drop(operation.allocation);
    TRY(status);
    *result = node->object.handle;
    if (params->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return CUDA_SUCCESS;
    return condition_add_bodies(node, &params->conditional);
}

/* ---- Reading and changing ---- */

CUresult graph_set_params(Node *node, const CUgraphNodeParams *params) {
    Operation operation = {.type = params->type};
    Graph *child;
    REQUIRE(params->type == node->operation.type);
    TRY(describe(params, &operation, &child));
    return graph_set_operation(node, &operation);
}

CUresult cpu_cuGraphNodeSetParams(CUgraphNode handle, CUgraphNodeParams *params) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    REQUIRE(params);
    return graph_set_params(node, params);
}

CUresult cpu_cuGraphNodeGetType(CUgraphNode handle, CUgraphNodeType *type) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    REQUIRE(type);
    *type = node->operation.type;
    return CUDA_SUCCESS;
}

/* Returns a part of the operation of a node of one type. */
#define GIVE_OF_NODE(handle, TYPE, result, part)                                                   \
    ENTER_DRIVER();                                                                                \
    FIND(Node, node, handle);                                                                      \
    REQUIRE((result) && node->operation.type == CU_GRAPH_NODE_TYPE_##TYPE);                        \
    *(result) = node->operation.part;                                                              \
    return CUDA_SUCCESS

CUresult cpu_cuGraphChildGraphNodeGetGraph(CUgraphNode handle, CUgraph *graph) {
    GIVE_OF_NODE(handle, GRAPH, graph, children.items[0]->object.handle);
}

CUresult cpu_cuGraphKernelNodeGetParams(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS *kernel) {
    GIVE_OF_NODE(handle, KERNEL, kernel, kernel);
}

CUresult cpu_cuGraphMemcpyNodeGetParams(CUgraphNode handle, CUDA_MEMCPY3D *copy) {
    GIVE_OF_NODE(handle, MEMCPY, copy, copy);
}

CUresult cpu_cuGraphMemsetNodeGetParams(CUgraphNode handle, CUDA_MEMSET_NODE_PARAMS *fill) {
    GIVE_OF_NODE(handle, MEMSET, fill, fill);
}

CUresult cpu_cuGraphHostNodeGetParams(CUgraphNode handle, CUDA_HOST_NODE_PARAMS *host) {
    GIVE_OF_NODE(handle, HOST, host, host);
}

CUresult cpu_cuGraphEventRecordNodeGetEvent(CUgraphNode handle, CUevent *event) {
    GIVE_OF_NODE(handle, EVENT_RECORD, event, event);
}

CUresult cpu_cuGraphEventWaitNodeGetEvent(CUgraphNode handle, CUevent *event) {
    GIVE_OF_NODE(handle, WAIT_EVENT, event, event);
}

CUresult cpu_cuGraphMemFreeNodeGetParams(CUgraphNode handle, CUdeviceptr *address) {
    GIVE_OF_NODE(handle, MEM_FREE, address, allocation->address);
}

CUresult cpu_cuGraphMemAllocNodeGetParams(CUgraphNode handle, CUDA_MEM_ALLOC_NODE_PARAMS *params) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    REQUIRE(params && node->operation.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC);
    const Allocation *allocation = node->operation.allocation;
    *params = (CUDA_MEM_ALLOC_NODE_PARAMS){
        .poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                      .location = {CU_MEM_LOCATION_TYPE_DEVICE, allocation->device->ordinal}},
        .bytesize = allocation->size,
        .dptr = allocation->address};
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphKernelNodeGetAttribute(CUgraphNode handle, CUkernelNodeAttrID attribute,
                                           CUkernelNodeAttrValue *value) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    REQUIRE(value && node->operation.type == CU_GRAPH_NODE_TYPE_KERNEL);
    switch (attribute) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        value->accessPolicyWindow = node->access_policy;
        break;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
        value->cooperative = node->operation.is_cooperative;
        break;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: value->priority = node->priority; break;
    default: return call_refuse("that attribute of a kernel node");
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphKernelNodeSetAttribute(CUgraphNode handle, CUkernelNodeAttrID attribute,
                                           const CUkernelNodeAttrValue *value) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    REQUIRE(value && node->operation.type == CU_GRAPH_NODE_TYPE_KERNEL);
    switch (attribute) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        node->access_policy = value->accessPolicyWindow;
        break;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
        node->operation.is_cooperative = value->cooperative;
        break;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: node->priority = value->priority; break;
    default: return call_refuse("that attribute of a kernel node");
    }
    return CUDA_SUCCESS;
}

/* ---- The memory of allocation nodes ---- */

CUresult cpu_cuDeviceGraphMemTrim(CUdevice ordinal) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    heap_trim(&device->heap, 0);
    device->graph_bytes = allocation_graph_bytes(device);
    return CUDA_SUCCESS;
}

/* As on a GPU, what is reserved counts as used until it is trimmed. */
CUresult cpu_cuDeviceGetGraphMemAttribute(CUdevice ordinal, CUgraphMem_attribute attribute,
                                          void *value) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    REQUIRE(value && attribute <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
    bool wants_most = attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
                      attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
    *(cuuint64_t *)value = wants_most ? device->most_graph_bytes : device->graph_bytes;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceSetGraphMemAttribute(CUdevice ordinal, CUgraphMem_attribute attribute,
                                          void *value) {
    ENTER_DRIVER();
    FIND_DEVICE(device, ordinal);
    REQUIRE(value && *(cuuint64_t *)value == 0 &&
            (attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
             attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
    device->most_graph_bytes = device->graph_bytes;
    return CUDA_SUCCESS;
}
