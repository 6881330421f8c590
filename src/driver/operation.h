/* A piece of work as the program describes it. A stream makes a command of it at once; a graph
 * keeps it, and makes a command of it at every launch. */
#pragma once

#include "driver/stream.h"

typedef struct Graph Graph;

/* A word that kernels set, and by which a conditional node chooses among its bodies. */
typedef struct {
    Allocation *word;
    bool resets; /* to `initial`, at each launch */
    uint32_t initial;
    CUgraphConditionalNodeType type;
} Condition;

typedef struct {
    CUgraphNodeType type;
    CUcontext context; /* of a kernel, copy or memset; NULL for the launching stream's */
    bool is_cooperative;
    unsigned site; /* the checker's name for the call that put it in a graph */
    union {
        CUDA_KERNEL_NODE_PARAMS kernel;
        CUDA_MEMCPY3D copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        CUDA_HOST_NODE_PARAMS host;
        CUevent event;
        Allocation *allocation;
        Condition condition;
    };
    VEC(Graph *) children; /* a child graph, or a conditional node's bodies */
} Operation;

/* Checks it, and makes a copy that has its own of all that it points to. */
CUresult operation_keep(const Operation *operation, Operation *kept);
void operation_release(Operation *kept);
/* What an allocation node, a free node or a conditional one holds; else NULL. */
Allocation *operation_memory(const Operation *operation);

/* Whichever of the four below is for its kind. */
CUresult operation_prepare(const Operation *operation, Context *context, Command **command);
/* Each kind checks its arguments, and unless `command` is NULL makes a command with no edges. */
CUresult launch_prepare(const Operation *launch, Context *context, Command **command);
CUresult copy_prepare(const CUDA_MEMCPY3D *copy, Context *context, Command **command);
CUresult fill_prepare(const CUDA_MEMSET_NODE_PARAMS *fill, Context *context, Command **command);
CUresult host_function_prepare(const CUDA_HOST_NODE_PARAMS *host, Context *context,
                               Command **command);

/* Like stream_submit, for a command that is or follows kernels. */
CUresult launch_submit(Stream *stream, Command *command);

/* Replaces a checked kernel's arguments by a copy in one block, kernelParams, to be freed. */
CUresult launch_keep_arguments(CUDA_KERNEL_NODE_PARAMS *kernel, Context *context);
