/* Executable graphs. Each is a private clone; a launch makes a command of every node in it. */
#include "driver/capture.h"
#include "driver/graph.h"
#include "driver/pool.h"

typedef struct {
    Object object;
    Graph *graph;
    bool frees_on_launch;
    Command *last_launch; /* launches of one graph never overlap */
} Exec;

/* It keeps the memory for the kernels before it, should the graph be destroyed meanwhile. */
typedef struct {
    Command command;
    Allocation *allocation;
    bool frees;
} MemoryCommand;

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

CUresult cpu_cuGraphInstantiateWithFlags(CUgraphExec *result, CUgraph handle,
                                         unsigned long long flags) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    if (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH)
        return call_refuse("launching graphs from kernels");
    REQUIRE(result && !(flags & ~(CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                                  CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY)));
    /* Two would share the addresses of its allocations. */
    if (graph_has_memory_nodes(graph) && object_find(graph->instance, &ExecClass))
        return CUDA_ERROR_NOT_SUPPORTED;
    Graph *clone;
    TRY(clone_sorted(graph, &clone));
    Exec *exec = object_create(sizeof *exec, &ExecClass, NULL);
    if (!exec) object_destroy(&clone->object);
    NEED_MEMORY(exec);
    exec->graph = clone;
    exec->frees_on_launch = flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    *result = graph->instance = exec->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphExecDestroy(CUgraphExec handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    object_destroy(&exec->object);
    return CUDA_SUCCESS;
}

/* ---- Launching ---- */

static CUresult context_of(const Node *node, Context *launching, Context **context) {
    const Operation *operation = &node->operation;
    *context = operation->context ? object_find(operation->context, &ContextClass) : launching;
    return *context ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

/* What a node names may have gone since it was made, and a launch is all or nothing. */
static CUresult check_launch(const Exec *exec, const Graph *graph, Context *launching) {
    VEC_EACH (node, &graph->nodes) {
        const Operation *operation = &(*node)->operation;
        Context *context;
        if ((*node)->is_disabled) continue;
        TRY(context_of(*node, launching, &context));
        switch (operation->type) {
        case CU_GRAPH_NODE_TYPE_EMPTY:
        case CU_GRAPH_NODE_TYPE_MEM_FREE: break;
        case CU_GRAPH_NODE_TYPE_GRAPH: TRY(check_launch(exec, operation->child, launching)); break;
        case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
        case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
            REQUIRE(object_find(operation->event, &EventClass));
            break;
        case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
            REQUIRE(exec->frees_on_launch || !operation->allocation->is_listed);
            break;
        default: TRY(graph_prepare(operation, context, NULL));
        }
    }
    return CUDA_SUCCESS;
}

static void release_memory(Command *command) {
    MemoryCommand *memory = (MemoryCommand *)command;
    if (checker && memory->frees) checker->free(command->check, memory->allocation->address);
    if (!memory->frees) allocation_announce(memory->allocation);
    allocation_drop(memory->allocation);
}

static CUresult make_memory_command(const Operation *operation, Context *context,
                                    Command **result) {
    static const CommandClass class = {.release = release_memory};
    Allocation *allocation = operation->allocation;
    if (allocation->is_listed) allocation_free(allocation);
    if (operation->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
        NEED_MEMORY(allocation_list(allocation));
        allocation_hold(allocation);
    }
    MemoryCommand *command = command_create(sizeof *command, &class, context);
    NEED_MEMORY(command);
    command->allocation = allocation_hold(allocation);
    command->frees = operation->type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    *result = &command->command;
    return CUDA_SUCCESS;
}

static CUresult make_command(const Node *node, Context *context, Command **command) {
    const Operation *operation = &node->operation;
    CUgraphNodeType type = node->is_disabled ? CU_GRAPH_NODE_TYPE_EMPTY : operation->type;
    if (type <= CU_GRAPH_NODE_TYPE_HOST) return graph_prepare(operation, context, command);
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE)
        return make_memory_command(operation, context, command);
    NEED_MEMORY(*command = command_create_marker(context));
    if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        event_set_record(object_find(operation->event, &EventClass), *command);
    if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
        command_after(*command, ((Event *)object_find(operation->event, &EventClass))->record);
    return CUDA_SUCCESS;
}

static CUresult queue_graph(const Graph *graph, Stream *stream, Command *begin, Command **end);

static CUresult queue_node(Node *node, Stream *stream, Command *begin) {
    Context *context;
    Command *command;
    TRY(context_of(node, stream->object.context, &context));
    TRY(make_command(node, context, &command));
    if (!node->dependencies.count) command_after(command, begin);
    VEC_EACH (dependency, &node->dependencies) command_after(command, (*dependency)->command);
    if (checker)
        checker->command_place(command->check, stream->object.number, node->operation.site);
    node->command = command_hold(command);
    stream->commands_since_milestone++;
    if (context != stream->object.context) stream_adopt(context, CU_STREAM_NON_BLOCKING, command);
    command_queue(command);
    if (node->operation.type != CU_GRAPH_NODE_TYPE_GRAPH) return CUDA_SUCCESS;
    return queue_graph(node->operation.child, stream, command, &node->command);
}

/* Makes `end` hold a marker that follows all that was queued, even if not all could be. */
static CUresult queue_graph(const Graph *graph, Stream *stream, Command *begin, Command **end) {
    Command *join = command_create_marker(stream->object.context);
    NEED_MEMORY(join);
    CUresult status = CUDA_SUCCESS;
    VEC_EACH (node, &graph->order)
        if (status == CUDA_SUCCESS) status = queue_node(*node, stream, begin);
    if (!graph->order.count) command_after(join, begin);
    VEC_EACH (node, &graph->order) {
        if (!(*node)->has_dependents || status != CUDA_SUCCESS)
            command_after(join, (*node)->command);
        command_replace(&(*node)->command, NULL);
    }
    command_replace(end, join);
    command_queue(join);
    return status;
}

CUresult cpu_cuGraphLaunch(CUgraphExec handle, CUstream stream_handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    USE_STREAM(stream, stream_handle);
    if (stream->capture)
        return capture_add(stream, &(Operation){CU_GRAPH_NODE_TYPE_GRAPH, .child = exec->graph});
    Context *context = stream->object.context;
    TRY(check_launch(exec, exec->graph, context));
    Command *begin = command_create_marker(context);
    NEED_MEMORY(begin);
    command_after(begin, exec->last_launch);
    stream_append(stream, begin);
    CUresult status = queue_graph(exec->graph, stream, begin, &exec->last_launch);
    command_queue(begin);

    Command *end = command_create_marker(context);
    if (end) command_after(end, exec->last_launch);
    TRY(launch_submit(stream, end));
    return status;
}

CUresult cpu_cuGraphUpload(CUgraphExec handle, CUstream stream_handle) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    USE_STREAM(stream, stream_handle);
    return check_launch(exec, exec->graph, stream->object.context);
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
        else if (before->context != after->context)
            result = CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
        else if (after->type == CU_GRAPH_NODE_TYPE_GRAPH)
            result = compare_graphs(before->child, after->child, info);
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
        if (before->operation.type == CU_GRAPH_NODE_TYPE_GRAPH)
            inherit_identities(before->operation.child, (*node)->operation.child);
    }
}

CUresult cpu_cuGraphExecUpdate(CUgraphExec handle, CUgraph graph_handle,
                               CUgraphExecUpdateResultInfo *info) {
    ENTER_DRIVER();
    FIND(Exec, exec, handle);
    FIND(Graph, graph, graph_handle);
    REQUIRE(info);
    *info = (CUgraphExecUpdateResultInfo){0};
    Graph *clone;
    info->result = compare_graphs(exec->graph, graph, info);
    if (!info->result && clone_sorted(graph, &clone) != CUDA_SUCCESS)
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
        if ((*node)->operation.type != CU_GRAPH_NODE_TYPE_GRAPH) continue;
        Node *found = find_clone((*node)->operation.child, original);
        if (found) return found;
    }
    return NULL;
}

static Node *find_exec_node(CUgraphExec handle, CUgraphNode node_handle) {
    const Exec *exec = object_find(handle, &ExecClass);
    const Node *original = object_find(node_handle, &NodeClass);
    return exec && original ? find_clone(exec->graph, original) : NULL;
}

static CUresult change(CUgraphExec exec, CUgraphNode handle, const Operation *operation) {
    Node *node = find_exec_node(exec, handle);
    REQUIRE(node && node->operation.type == operation->type);
    return graph_set_operation(node, operation);
}

CUresult cpu_cuGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_KERNEL_NODE_PARAMS *kernel) {
    ENTER_DRIVER();
    Operation operation;
    TRY(graph_kernel_operation(kernel, &operation));
    return change(exec, node, &operation);
}

CUresult cpu_cuGraphExecMemcpyNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_MEMCPY3D *copy, CUcontext context) {
    ENTER_DRIVER();
    Operation operation;
    TRY(graph_copy_operation(copy, context, &operation));
    return change(exec, node, &operation);
}

CUresult cpu_cuGraphExecMemsetNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                            const CUDA_MEMSET_NODE_PARAMS *fill,
                                            CUcontext context) {
    ENTER_DRIVER();
    Operation operation;
    TRY(graph_fill_operation(fill, context, &operation));
    return change(exec, node, &operation);
}

CUresult cpu_cuGraphExecHostNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                          const CUDA_HOST_NODE_PARAMS *host) {
    ENTER_DRIVER();
    Operation operation;
    TRY(graph_host_operation(host, &operation));
    return change(exec, node, &operation);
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
