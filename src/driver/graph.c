/* The structure of a graph: its nodes and edges, whatever the nodes do. */
#include "driver/graph.h"

#include "driver/capture.h"

#include <string.h>

bool graph_is_unique(const Graph *graph) {
    VEC_EACH (node, &graph->nodes)
        if (operation_memory(&(*node)->operation)) return true;
    return false;
}

static bool has_memory_nodes(const Graph *graph) {
    VEC_EACH (node, &graph->nodes) {
        CUgraphNodeType type = (*node)->operation.type;
        if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE)
            return true;
    }
    return false;
}

CUresult graph_set_operation(Node *node, const Operation *operation) {
    Operation kept;
    TRY(operation_keep(operation, &kept));
    kept.is_cooperative |= node->operation.is_cooperative;
    if (checker && !kept.site) kept.site = checker->call_site();
    operation_release(&node->operation);
    node->operation = kept;
    return CUDA_SUCCESS;
}

static void destroy_node(Object *object) {
    Node *node = (Node *)object;
    operation_release(&node->operation);
    VEC_FREE(&node->dependencies);
    VEC_FREE(&node->bodies);
    free(node);
}

static void destroy_graph(Object *object) {
    Graph *graph = (Graph *)object;
    if (graph->is_captured) capture_abandon_graph(graph);
    VEC_EACH (node, &graph->nodes) object_destroy(&(*node)->object);
    VEC_EACH (condition, &graph->conditions) object_destroy(*condition);
    VEC_FREE(&graph->conditions);
    VEC_FREE(&graph->nodes);
    VEC_FREE(&graph->order);
    free(graph);
}

const ObjectClass NodeClass = {CUDA_ERROR_INVALID_VALUE, destroy_node};
const ObjectClass GraphClass = {CUDA_ERROR_INVALID_VALUE, destroy_graph};

Graph *graph_create(void) { return object_create(sizeof(Graph), &GraphClass, NULL); }

/* ---- Nodes and edges ---- */

static Node **place_of(const Nodes *nodes, const Node *node) {
    VEC_EACH (place, nodes)
        if (*place == node) return place;
    return NULL;
}

static bool remove_from(Nodes *nodes, const Node *node) {
    Node **place = place_of(nodes, node);
    if (place) memmove(place, place + 1, (nodes->items + --nodes->count - place) * sizeof(Node *));
    return place != NULL;
}

static CUresult add_edge(CUgraphNode from_handle, Node *to) {
    FIND(Node, from, from_handle);
    REQUIRE(from->graph == to->graph && from != to && !place_of(&to->dependencies, from));
    NEED_MEMORY(VEC_PUSH(&to->dependencies, from));
    return CUDA_SUCCESS;
}

static CUresult fill_node(Node *node, const Operation *operation, const CUgraphNode *dependencies,
                          size_t count) {
    for (size_t i = 0; i < count; i++) TRY(add_edge(dependencies[i], node));
    TRY(graph_set_operation(node, operation));
    NEED_MEMORY(VEC_PUSH(&node->graph->nodes, node));
    return CUDA_SUCCESS;
}

CUresult graph_add(Graph *graph, const Operation *operation, const CUgraphNode *dependencies,
                   size_t count, Node **result) {
    REQUIRE(dependencies || !count);
    Node *node = object_create(sizeof *node, &NodeClass, NULL);
    NEED_MEMORY(node);
    node->graph = graph;
    node->index = graph->nodes.count;
    node->operation.type = CU_GRAPH_NODE_TYPE_EMPTY;
    CUresult status = fill_node(node, operation, dependencies, count);
    if (status == CUDA_SUCCESS)
        *result = node;
    else
        object_destroy(&node->object);
    return status;
}

static CUresult copy_nodes(const Graph *graph, Graph *clone) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *copy, *node = graph->nodes.items[i];
        TRY(graph_add(clone, &node->operation, NULL, 0, &copy));
        copy->original = node->object.handle;
        copy->is_disabled = node->is_disabled;
        copy->priority = node->priority;
        copy->access_policy = node->access_policy;
    }
    VEC_EACH (copy, &clone->nodes)
        VEC_EACH (dependency, &graph->nodes.items[(*copy)->index]->dependencies)
            NEED_MEMORY(VEC_PUSH(&(*copy)->dependencies, clone->nodes.items[(*dependency)->index]));
    return CUDA_SUCCESS;
}

CUresult graph_clone(const Graph *graph, Graph **result) {
    Graph *clone = graph_create();
    NEED_MEMORY(clone);
    CUresult status = copy_nodes(graph, clone);
    if (status == CUDA_SUCCESS)
        *result = clone;
    else
        object_destroy(&clone->object);
    return status;
}

typedef struct {
    enum { UNSEEN, OPEN, PLACED } state;
    size_t next_dependency;
    Node *came_from;
} Visit;

/* Depth first, without recursion: a chain may be very long. */
static CUresult place_in_order(Node *node, Visit *visits) {
    while (node) {
        Visit *visit = &visits[node->index];
        visit->state = OPEN;
        if (visit->next_dependency == node->dependencies.count) {
            visit->state = PLACED;
            NEED_MEMORY(VEC_PUSH(&node->graph->order, node));
            VEC_EACH (child, &node->operation.children) TRY(graph_sort(*child));
            node = visit->came_from;
            continue;
        }
        Node *dependency = node->dependencies.items[visit->next_dependency++];
        dependency->has_dependents = true;
        REQUIRE(visits[dependency->index].state != OPEN);
        if (visits[dependency->index].state == PLACED) continue;
        visits[dependency->index].came_from = node;
        node = dependency;
    }
    return CUDA_SUCCESS;
}

CUresult graph_sort(Graph *graph) {
    Visit *visits = calloc(graph->nodes.count + 1, sizeof *visits);
    NEED_MEMORY(visits);
    CUresult status = CUDA_SUCCESS;
    graph->order.count = 0;
    for (size_t i = 0; i < graph->nodes.count && status == CUDA_SUCCESS; i++)
        if (visits[i].state == UNSEEN) status = place_in_order(graph->nodes.items[i], visits);
    free(visits);
    return status;
}

/* ---- Changing the structure ---- */

CUresult cpu_cuGraphCreate(CUgraph *result, unsigned flags) {
    ENTER_DRIVER();
    REQUIRE(result && flags == 0);
    Graph *graph = graph_create();
    NEED_MEMORY(graph);
    *result = graph->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphDestroy(CUgraph handle) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(!graph->is_borrowed);
    if (graph->is_captured) return CUDA_ERROR_ILLEGAL_STATE;
    object_destroy(&graph->object);
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphClone(CUgraph *result, CUgraph handle) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(result);
    if (graph_is_unique(graph)) return CUDA_ERROR_NOT_SUPPORTED;
    Graph *clone;
    TRY(graph_clone(graph, &clone));
    *result = clone->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphDestroyNode(CUgraphNode handle) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    Graph *graph = node->graph;
    if (has_memory_nodes(graph)) return CUDA_ERROR_NOT_SUPPORTED;
    remove_from(&graph->nodes, node);
    VEC_EACH (other, &graph->nodes) {
        remove_from(&(*other)->dependencies, node);
        (*other)->index = other - graph->nodes.items;
    }
    object_destroy(&node->object);
    return CUDA_SUCCESS;
}

static CUresult change_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                             size_t count, bool add) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(!count || (from && to));
    for (size_t i = 0; i < count; i++) {
        FIND(Node, node, to[i]);
        REQUIRE(node->graph == graph);
        if (add)
            TRY(add_edge(from[i], node));
        else
            REQUIRE(remove_from(&node->dependencies, object_find(from[i], &NodeClass)));
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphAddDependencies(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                    const CUgraphEdgeData *edges, size_t count) {
    (void)edges;
    return change_edges(graph, from, to, count, true);
}

CUresult cpu_cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode *from,
                                       const CUgraphNode *to, const CUgraphEdgeData *edges,
                                       size_t count) {
    (void)edges;
    return change_edges(graph, from, to, count, false);
}

/* ---- Asking about it ---- */

/* With no array, a query counts. Otherwise it fills what fits, clears the rest, and counts that. */
typedef struct {
    CUgraphNode *nodes;
    size_t capacity, count;
} Listing;

static Listing begin_listing(CUgraphNode *nodes, CUgraphEdgeData *edges, const size_t *count) {
    if (nodes) memset(nodes, 0, *count * sizeof(CUgraphNode));
    if (nodes && edges) memset(edges, 0, *count * sizeof *edges);
    return (Listing){.nodes = nodes, .capacity = nodes ? *count : SIZE_MAX};
}

static void list_node(Listing *listing, const Node *node) {
    if (listing->count == listing->capacity) return;
    if (listing->nodes) listing->nodes[listing->count] = node->object.handle;
    listing->count++;
}

typedef bool NodeFilter(const Node *node, const Node *subject);

static bool is_root(const Node *node, const Node *subject) {
    (void)subject;
    return node->dependencies.count == 0;
}

static bool depends_on(const Node *node, const Node *subject) {
    return place_of(&node->dependencies, subject) != NULL;
}

static CUresult list_nodes(const Nodes *all, NodeFilter *filter, const Node *subject,
                           CUgraphNode *nodes, CUgraphEdgeData *edges, size_t *count) {
    REQUIRE(count && (!nodes || *count));
    Listing listing = begin_listing(nodes, edges, count);
    VEC_EACH (node, all)
        if (!filter || filter(*node, subject)) list_node(&listing, *node);
    *count = listing.count;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphGetNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    return list_nodes(&graph->nodes, NULL, NULL, nodes, NULL, count);
}

CUresult cpu_cuGraphGetRootNodes(CUgraph handle, CUgraphNode *nodes, size_t *count) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    return list_nodes(&graph->nodes, is_root, NULL, nodes, NULL, count);
}

CUresult cpu_cuGraphNodeGetDependencies(CUgraphNode handle, CUgraphNode *nodes,
                                        CUgraphEdgeData *edges, size_t *count) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    return list_nodes(&node->dependencies, NULL, NULL, nodes, edges, count);
}

CUresult cpu_cuGraphNodeGetDependentNodes(CUgraphNode handle, CUgraphNode *nodes,
                                          CUgraphEdgeData *edges, size_t *count) {
    ENTER_DRIVER();
    FIND(Node, node, handle);
    return list_nodes(&node->graph->nodes, depends_on, node, nodes, edges, count);
}

CUresult cpu_cuGraphGetEdges(CUgraph handle, CUgraphNode *from, CUgraphNode *to,
                             CUgraphEdgeData *edges, size_t *count) {
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(count && !from == !to);
    Listing starts = begin_listing(from, edges, count), ends = begin_listing(to, NULL, count);
    VEC_EACH (node, &graph->nodes) {
        VEC_EACH (dependency, &(*node)->dependencies) {
            list_node(&starts, *dependency);
            list_node(&ends, *node);
        }
    }
    *count = starts.count;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphNodeFindInClone(CUgraphNode *result, CUgraphNode original, CUgraph handle) {
    ENTER_DRIVER();
    FIND(Graph, clone, handle);
    REQUIRE(result && object_find(original, &NodeClass));
    VEC_EACH (node, &clone->nodes) {
        if ((*node)->original != original) continue;
        *result = (*node)->object.handle;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}
