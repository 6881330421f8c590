#include "driver/operation.h"

#include "driver/allocation.h"
#include "driver/event.h"
#include "driver/graph.h"

#include <string.h>

CUresult operation_prepare(const Operation *operation, Context *context, Command **command) {
    switch (operation->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return launch_prepare(operation, context, command);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return copy_prepare(&operation->copy, context, command);
    case CU_GRAPH_NODE_TYPE_MEMSET: return fill_prepare(&operation->fill, context, command);
    default: return host_function_prepare(&operation->host, context, command);
    }
}

Allocation *operation_memory(const Operation *operation) {
    switch (operation->type) {
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return operation->allocation;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return operation->condition.word;
    default: return NULL;
    }
}

void operation_release(Operation *operation) {
    if (operation->type == CU_GRAPH_NODE_TYPE_KERNEL) free(operation->kernel.kernelParams);
    VEC_EACH (child, &operation->children) object_destroy(&(*child)->object);
    VEC_FREE(&operation->children);
    allocation_drop(operation_memory(operation));
}

static CUresult keep_child(Operation *kept, const Graph *child) {
    Graph *clone;
    if (kept->type == CU_GRAPH_NODE_TYPE_GRAPH && graph_is_unique(child))
        return CUDA_ERROR_NOT_SUPPORTED;
    TRY(graph_clone(child, &clone));
    clone->is_borrowed = true;
    if (VEC_PUSH(&kept->children, clone)) return CUDA_SUCCESS;
    object_destroy(&clone->object);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult operation_keep(const Operation *operation, Operation *kept) {
    Context *context = object_find(operation->context, &ContextClass);
    if (operation->context && !context) return CUDA_ERROR_INVALID_CONTEXT;
    if (operation->type <= CU_GRAPH_NODE_TYPE_HOST)
        TRY(operation_prepare(operation, context, NULL));
    if (operation->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT ||
        operation->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        REQUIRE(object_find(operation->event, &EventClass));
    *kept = *operation;
    if (operation->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return launch_keep_arguments(&kept->kernel, context);
    memset(&kept->children, 0, sizeof kept->children);
    allocation_hold(operation_memory(kept));
    CUresult status = CUDA_SUCCESS;
    VEC_EACH (child, &operation->children) status = status ?: keep_child(kept, *child);
    if (status != CUDA_SUCCESS) operation_release(kept);
    return status;
}
