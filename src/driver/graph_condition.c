/* The handles and bodies of conditional nodes. A handle is the address of a word of device memory.
 */
#include "driver/allocation.h"
#include "driver/graph.h"

typedef struct {
    Object object;
    const Graph *graph;
    Condition condition;
} Handle;

static void destroy_handle(Object *object) {
    allocation_drop(((Handle *)object)->condition.word);
    free(object);
}

static const ObjectClass HandleClass = {CUDA_ERROR_INVALID_VALUE, destroy_handle};

CUresult cpu_cuGraphConditionalHandleCreate(CUgraphConditionalHandle *result, CUgraph graph_handle,
                                            CUcontext context_handle, unsigned initial,
                                            unsigned flags) {
    ENTER_DRIVER();
    FIND(Graph, graph, graph_handle);
    FIND(Context, context, context_handle);
    REQUIRE(result && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    Allocation *word,
        model = {.size = sizeof initial, .owner = OWNER_DRIVER, .device = context->device};
    TRY(allocation_create(&model, 0, &word));
    allocation_unlist(word);
    *(uint32_t *)window_bytes(word->address) = 0;
    Handle *handle = malloc(sizeof *handle);
    if (!handle ||
        !object_open(&handle->object, &HandleClass, NULL, (void *)(uintptr_t)word->address)) {
        free(handle);
        allocation_drop(word);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    handle->graph = graph;
    handle->condition = (Condition){.word = word, .resets = flags, .initial = initial};
    *result = word->address;
    if (VEC_PUSH(&graph->conditions, &handle->object)) return CUDA_SUCCESS;
    object_destroy(&handle->object);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static bool is_used_in(const Graph *graph, const Handle *handle) {
    VEC_EACH (node, &graph->nodes) {
        const Operation *operation = &(*node)->operation;
        if (operation_memory(operation) == handle->condition.word) return true;
        VEC_EACH (child, &operation->children)
            if (is_used_in(*child, handle)) return true;
    }
    return false;
}

CUresult condition_describe(const CUDA_CONDITIONAL_NODE_PARAMS *params, Operation *operation) {
    static const unsigned most_bodies[] = {[CU_GRAPH_COND_TYPE_IF] = 2,
                                           [CU_GRAPH_COND_TYPE_WHILE] = 1,
                                           [CU_GRAPH_COND_TYPE_SWITCH] = 1 << 20};
    FIND(Handle, handle, params->handle);
    REQUIRE(params->type < COUNT_OF(most_bodies) && params->size &&
            params->size <= most_bodies[params->type]);
    REQUIRE(!is_used_in(handle->graph, handle));
    operation->condition = handle->condition;
    operation->condition.type = params->type;
    return CUDA_SUCCESS;
}

CUresult condition_add_bodies(Node *node, CUDA_CONDITIONAL_NODE_PARAMS *params) {
    for (unsigned i = 0; i < params->size; i++) {
        Graph *body = graph_create();
        NEED_MEMORY(body);
        body->is_borrowed = true;
        if (!VEC_PUSH(&node->operation.children, body)) {
            object_destroy(&body->object);
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        NEED_MEMORY(VEC_PUSH(&node->bodies, body->object.handle));
    }
    params->phGraph_out = node->bodies.items;
    return CUDA_SUCCESS;
}

static CUgraphInstantiateResult check_graph(const Graph *graph, bool is_in_body) {
    VEC_EACH (handle, &graph->conditions)
        if (!is_used_in(graph, (Handle *)*handle))
            return CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED;
    VEC_EACH (node, &graph->nodes) {
        const Operation *operation = &(*node)->operation;
        bool is_conditional = operation->type == CU_GRAPH_NODE_TYPE_CONDITIONAL;
        if (is_in_body && !is_conditional &&
            (operation->type == CU_GRAPH_NODE_TYPE_HOST ||
             operation->type > CU_GRAPH_NODE_TYPE_EMPTY))
            return CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED;
        VEC_EACH (child, &operation->children) {
            CUgraphInstantiateResult result = check_graph(*child, is_in_body || is_conditional);
            if (result != CUDA_GRAPH_INSTANTIATE_SUCCESS) return result;
        }
    }
    return CUDA_GRAPH_INSTANTIATE_SUCCESS;
}

CUgraphInstantiateResult condition_check_graph(const Graph *graph) {
    return check_graph(graph, false);
}
