/* Drawing a graph in Graphviz's language. */
#include "base/file.h"
#include "base/text.h"
#include "driver/graph.h"
#include "driver/module.h"

#include <inttypes.h>

static const char *const type_names[] = {
    [CU_GRAPH_NODE_TYPE_KERNEL] = "kernel",
    [CU_GRAPH_NODE_TYPE_MEMCPY] = "memcpy",
    [CU_GRAPH_NODE_TYPE_MEMSET] = "memset",
    [CU_GRAPH_NODE_TYPE_HOST] = "host function",
    [CU_GRAPH_NODE_TYPE_GRAPH] = "child graph",
    [CU_GRAPH_NODE_TYPE_EMPTY] = "empty",
    [CU_GRAPH_NODE_TYPE_WAIT_EVENT] = "event wait",
    [CU_GRAPH_NODE_TYPE_EVENT_RECORD] = "event record",
    [CU_GRAPH_NODE_TYPE_MEM_ALLOC] = "allocation",
    [CU_GRAPH_NODE_TYPE_MEM_FREE] = "free",
    [CU_GRAPH_NODE_TYPE_CONDITIONAL] = "conditional",
};

/* A PTX name has no character that a label must escape. */
static void draw_details(Text *text, const Operation *operation) {
    const CUDA_KERNEL_NODE_PARAMS *kernel = &operation->kernel;
    const CUDA_MEMCPY3D *copy = &operation->copy;
    const CUDA_MEMSET_NODE_PARAMS *fill = &operation->fill;
    if (operation->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        const Function *function = object_find(kernel->func, &FunctionClass);
        text_printf(text, " %s\\ngrid (%u,%u,%u), block (%u,%u,%u)",
                    function ? function->ptx->name : "(unloaded)", kernel->gridDimX,
                    kernel->gridDimY, kernel->gridDimZ, kernel->blockDimX, kernel->blockDimY,
                    kernel->blockDimZ);
    } else if (operation->type == CU_GRAPH_NODE_TYPE_MEMCPY) {
        text_printf(text, "\\n%zu bytes", copy->WidthInBytes * copy->Height * copy->Depth);
    } else if (operation->type == CU_GRAPH_NODE_TYPE_MEMSET) {
        text_printf(text, "\\n%zu bytes", fill->width * fill->elementSize * fill->height);
    }
}

static void draw_nodes(Text *text, const Graph *graph) {
    VEC_EACH (each, &graph->nodes) {
        const Node *node = *each;
        uint64_t number = node->object.number;
        text_printf(text, "n%" PRIu64 " [label=\"%zu: %s", number, node->index,
                    type_names[node->operation.type]);
        draw_details(text, &node->operation);
        text_add(text, "\"];\n");
        VEC_EACH (dependency, &node->dependencies)
            text_printf(text, "n%" PRIu64 " -> n%" PRIu64 ";\n", (*dependency)->object.number,
                        number);
        VEC_EACH (child, &node->operation.children) {
            text_printf(text, "subgraph cluster%" PRIu64 " {\nlabel=\"child graph %zu\";\n",
                        (*child)->object.number, node->index);
            draw_nodes(text, *child);
            text_add(text, "}\n");
        }
    }
}

/* The flags ask for more detail, in a format that CUDA leaves open. */
CUresult cpu_cuGraphDebugDotPrint(CUgraph handle, const char *path, unsigned flags) {
    (void)flags;
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    REQUIRE(path);
    Text text = {0};
    text_add(&text, "digraph cuda {\n");
    draw_nodes(&text, graph);
    text_add(&text, "}\n");
    bool written = !text.failed && file_write(path, text.data, text.length, NULL);
    text_free(&text);
    return written ? CUDA_SUCCESS : CUDA_ERROR_OPERATING_SYSTEM;
}
