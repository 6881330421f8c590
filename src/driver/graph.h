/* CUDA's graphs: operations and the edges between them, kept for later. An edge's data can only
 * allow its nodes to overlap, so every edge is kept as a whole one. */
#pragma once

#include "driver/operation.h"

extern const ObjectClass GraphClass, NodeClass;

typedef struct Node Node;
typedef VEC(Node *) Nodes;

struct Node {
    Object object;
    Graph *graph;
    size_t index;
    Operation operation;
    Nodes dependencies;
    CUgraphNode original; /* that it was cloned from */
    bool is_disabled;     /* in an executable graph */
    bool has_dependents;  /* after graph_sort */
    Command *command;     /* while the graph is being launched */
    VEC(CUgraph) bodies;  /* the handles of a conditional node's, for the program to read */
    int priority;         /* these two only read back */
    CUaccessPolicyWindow access_policy;
};

struct Graph {
    Object object;
    Nodes nodes;              /* oldest first */
    Nodes order;              /* after graph_sort: every node behind its dependencies */
    CUgraphExec instance;     /* the last made of it */
    VEC(Object *) conditions; /* the conditional handles made for it */
    bool is_borrowed;         /* a parent or an executable graph has it */
    bool is_captured;
};

Graph *graph_create(void);
CUresult graph_clone(const Graph *graph, Graph **clone);
/* Checks the operation, and gives the node its own copy of all that it points to. */
CUresult graph_add(Graph *graph, const Operation *operation, const CUgraphNode *dependencies,
                   size_t count, Node **node);
/* Likewise, in place of what the node had. */
CUresult graph_set_operation(Node *node, const Operation *operation);
/* Sorts child graphs too. CUDA_ERROR_INVALID_VALUE when there is a cycle. */
CUresult graph_sort(Graph *graph);
/* Whether a node owns memory that the program has the address of, so that there can be no copy. */
bool graph_is_unique(const Graph *graph);

/* graph_nodes.c: makes a node do other work of its kind. */
CUresult graph_set_params(Node *node, const CUgraphNodeParams *params);

/* graph_launch.c: what a node names may have gone since it was made. */
CUresult graph_check_launch(const Graph *graph, Context *context, bool frees_on_launch);
/* Puts a checked graph into the stream, behind `last`, which then holds the end of this launch. */
CUresult graph_launch(const Graph *graph, Stream *stream, Command **last);

/* graph_condition.c */
CUresult condition_describe(const CUDA_CONDITIONAL_NODE_PARAMS *params, Operation *operation);
CUresult condition_add_bodies(Node *node, CUDA_CONDITIONAL_NODE_PARAMS *params);
/* Whether a graph's handles are all used, and its bodies hold only what they may. */
CUgraphInstantiateResult condition_check_graph(const Graph *graph);
