/* Executable graphs. Each is a private clone, which an update replaces. */
#include "driver/capture.h"
#include "driver/graph.h"

typedef struct {
    Object object;
    Graph *graph;
    cuuint64_t flags;
    Command *last_launch; /* launches of one graph never overlap */
} Exec;

static void destroy_exec(Object *object) {
    Exec *exec = (Exec *)object;
    if (exec->graph) object_destroy(&exec->graph->object);
    command_drop(exec->last_launch);
    free(exec);
}

static const ObjectClass ExecClass = {CUDA_ERROR_INVALID_VALUE, destroy_exec};

static CUresult clone_sorted(const Graph *graph, Graph **clone) {
    TRY(graph_clone(graph, clone));
    (*clone)->is_borrowed = true;
    CUresult status = graph_sort(*clone);
    if (status != CUDA_SUCCESS) object_destroy(&(*clone)->object);
    return status;
}

static CUresult instantiate(CUgraphExec *result, CUgraph handle,
                            CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
    FIND(Graph, graph, handle);
    if (params->flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        return call_refuse("launching graphs from kernels");
    REQUIRE(result && params->flags < 2ULL * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    TRY(capture_forbid_unsafe_call());
    if (graph->is_borrowed || (graph_is_unique(graph) && object_find(graph->instance, &ExecClass)))
        return CUDA_ERROR_NOT_SUPPORTED;
    params->result_out =
        graph_sort(graph) ? CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE : condition_check_graph(graph);
    REQUIRE(params->result_out == CUDA_GRAPH_INSTANTIATE_SUCCESS);
    Graph *clone;
    TRY(clone_sorted(graph, &clone));
    Exec *exec = object_create(sizeof *exec, &ExecClass, NULL);
    if (!exec) object_destroy(&clone->object);
    NEED_MEMORY(exec);
    exec->graph = clone;
    exec->flags = params->flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
    *result = graph->instance = exec->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphInstantiateWithParams(CUgraphExec *result, CUgraph graph,
                                          CUDA_GRAPH_INSTANTIATE_PARAMS *params) {
    ENTER_DRIVER();
    REQUIRE(params);
    params->hErrNode_out = NULL;
    params->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    CUresult status = instantiate(result, graph, params);
    if (status != CUDA_SUCCESS && !params->result_out)
        params->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    return status;
}

CUresult cpu_cuGraphInstantiateWithFlags(CUgraphExec *result, CUgraph graph,
                                         unsigned long long flags) {
    REQUIRE(!(flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
    return cpu_cuGraphInstantiateWithParams(result, graph,
                                            &(CUDA_GRAPH_INSTANTIATE_PARAMS){.flags = flags});
}

CUresult cpu_cuGraphExecGetFlags(CUgraphExec handle, cuuint64_t *flags) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    REQUIRE(flags);
    *flags = exec->flags;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphExecDestroy(CUgraphExec handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    object_destroy(&exec->object);
    return CUDA_SUCCESS;
}

static CUresult check_launch(const Exec *exec, Stream *stream) {
    TRY(capture_forbid_in(stream));
    return graph_check_launch(exec->graph, stream->object.context,
                              exec->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
}

CUresult cpu_cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    USE_STREAM(stream, stream_handle);
    TRY(check_launch(exec, stream));
    return graph_launch(exec->graph, stream, &exec->last_launch);
}

CUresult cpu_cuGraphUpload(CUgraphExec handle, CUstream stream_handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    USE_STREAM(stream, stream_handle);
    return check_launch(exec, stream);
}

/* ---- Updating ---- */

static bool has_same_edges(const Node *old, const Node *new, CUgraphExecUpdateResultInfo *info) {
    if (old->dependencies.count != new->dependencies.count) return false;
    for (size_t i = 0; i < new->dependencies.count; i++) {
        if (old->dependencies.items[i]->index == new->dependencies.items[i]->index) continue;
        info->errorFromNode = new->dependencies.items[i]->object.handle;
        return false;
    }
    return true;
}

static bool can_become(const Operation *old, const Operation *new) {
    const CUDA_MEMSET_NODE_PARAMS *from = &old->fill, *to = &new->fill;
    if (old->context != new->context || old->children.count != new->children.count) return false;
    return old->type != CU_GRAPH_NODE_TYPE_MEMSET || (from->height == 1 && to->height == 1) ||
           (from->width == to->width && from->height == to->height);
}

/* Nodes pair up in the order in which they were made. */
static CUgraphExecUpdateResult compare_graphs(const Graph *old, const Graph *new,
                                              CUgraphExecUpdateResultInfo *info) {
    if (old->nodes.count != new->nodes.count) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
    for (size_t i = 0; i < new->nodes.count; i++) {
        const Operation *before = &old->nodes.items[i]->operation,
                        *after = &new->nodes.items[i]->operation;
        CUgraphExecUpdateResult result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
        if (!has_same_edges(old->nodes.items[i], new->nodes.items[i], info))
            result = CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
        else if (before->type != after->type)
            result = CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
        else if (!can_become(before, after))
            result = CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
        for (size_t child = 0; !result && child < after->children.count; child++)
            result =
                compare_graphs(before->children.items[child], after->children.items[child], info);
        if (result == CU_GRAPH_EXEC_UPDATE_SUCCESS) continue;
        info->errorNode = new->nodes.items[i]->object.handle;
        return result;
    }
    return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

/* The program goes on naming nodes by the graph that it instantiated. */
static void inherit_identities(const Graph *old, Graph *new) {
    VEC_EACH (node, &new->nodes) {
        const Node *before = old->nodes.items[(*node)->index];
        (*node)->original = before->original;
        (*node)->is_disabled = before->is_disabled;
        for (size_t i = 0; i < before->operation.children.count; i++)
            inherit_identities(before->operation.children.items[i],
                               (*node)->operation.children.items[i]);
    }
}

CUresult cpu_cuGraphExecUpdate(CUgraphExec handle, CUgraph graph_handle,
                               CUgraphExecUpdateResultInfo *info) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    FIND(Graph, graph, graph_handle);
    CUgraphExecUpdateResultInfo unwanted;
    if (!info) info = &unwanted;
    *info = (CUgraphExecUpdateResultInfo){0};
    Graph *clone;
    info->result = compare_graphs(exec->graph, graph, info);
    if (!info->result && (condition_check_graph(graph) || clone_sorted(graph, &clone)))
        info->result = CU_GRAPH_EXEC_UPDATE_ERROR;
    if (info->result) return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    inherit_identities(exec->graph, clone);
    object_destroy(&exec->graph->object);
    exec->graph = clone;
    return CUDA_SUCCESS;
}

static Node *find_clone(const Graph *graph, const Node *original) {
    Node *const *nodes = graph->nodes.items;
    if (original->index < graph->nodes.count &&
        nodes[original->index]->original == original->object.handle)
        return nodes[original->index];
    VEC_EACH (node, &graph->nodes) {
        if ((*node)->original == original->object.handle) return *node;
        VEC_EACH (child, &(*node)->operation.children) {
            Node *found = find_clone(*child, original);
            if (found) return found;
        }
    }
    return NULL;
}

static Node *find_exec_node(CUgraphExec handle, CUgraphNode node_handle) {
    const Exec *exec = object_find(handle, &ExecClass);
    const Node *original = object_find(node_handle, &NodeClass);
    return exec && original ? find_clone(exec->graph, original) : NULL;
}

CUresult cpu_cuGraphExecNodeSetParams(CUgraphExec exec, CUgraphNode handle,
                                      CUgraphNodeParams *params) {
    ENTER_DRIVER();
    Node *node = find_exec_node(exec, handle);
    REQUIRE(node && params && params->type == node->operation.type);
    if (params->type != CU_GRAPH_NODE_TYPE_GRAPH) return graph_set_params(node, params);
    FIND(Graph, child, params->graph.graph);
    if (compare_graphs(node->operation.children.items[0], child, &(CUgraphExecUpdateResultInfo){0}))
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    TRY(graph_set_params(node, params));
    return graph_sort(node->operation.children.items[0]);
}

CUresult cpu_cuGraphNodeSetEnabled(CUgraphExec exec, CUgraphNode handle, unsigned enabled) {
    ENTER_DRIVER();
    Node *node = find_exec_node(exec, handle);
    REQUIRE(node && node->operation.type <= CU_GRAPH_NODE_TYPE_MEMSET);
    node->is_disabled = !enabled;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphNodeGetEnabled(CUgraphExec exec, CUgraphNode handle, unsigned *enabled) {
    ENTER_DRIVER();
    Node *node = find_exec_node(exec, handle);
    REQUIRE(node && enabled && node->operation.type <= CU_GRAPH_NODE_TYPE_MEMSET);
    *enabled = !node->is_disabled;
    return CUDA_SUCCESS;
}
