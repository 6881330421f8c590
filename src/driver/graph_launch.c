/* Launching a graph: a command for every node, with the graph's edges between them. */
#include "driver/allocation.h"
#include "driver/event.h"
#include "driver/graph.h"

/* It does not point to its stream, which a conditional node may outlive. */
typedef struct {
    Context *context;
    uint64_t stream_number;
    size_t commands;
} Launch;

static CUresult context_of(const Node *node, Context *launching, Context **context) {
    const Operation *operation = &node->operation;
    *context = operation->context ? object_find(operation->context, &ContextClass) : launching;
    return *context ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult graph_check_launch(const Graph *graph, Context *launching, bool frees_on_launch) {
    VEC_EACH (node, &graph->nodes) {
        const Operation *operation = &(*node)->operation;
        Context *context;
        if ((*node)->is_disabled) continue;
        TRY(context_of(*node, launching, &context));
        if (operation->type <= CU_GRAPH_NODE_TYPE_HOST)
            TRY(operation_prepare(operation, context, NULL));
        if (operation->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT ||
            operation->type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
            REQUIRE(object_find(operation->event, &EventClass));
        if (operation->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
            REQUIRE(frees_on_launch || !operation->allocation->is_listed);
        VEC_EACH (child, &operation->children)
            TRY(graph_check_launch(*child, launching, frees_on_launch));
    }
    return CUDA_SUCCESS;
}

static CUresult queue_graph(const Graph *graph, Launch *launch, Command *begin, Command **end);

/* ---- Allocation and free nodes ---- */

/* It keeps the memory for the kernels before it, should the graph be destroyed meanwhile. */
typedef struct {
    Command command;
    Allocation *allocation;
    bool frees;
} MemoryCommand;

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
        Device *device = allocation->device;
        size_t bytes = allocation_graph_bytes(device);
        if (bytes > device->graph_bytes) device->graph_bytes = bytes;
        if (bytes > device->most_graph_bytes) device->most_graph_bytes = bytes;
    }
    MemoryCommand *command = command_create(sizeof *command, &class, context);
    NEED_MEMORY(command);
    command->allocation = allocation_hold(allocation);
    command->frees = operation->type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    *result = &command->command;
    return CUDA_SUCCESS;
}

/* ---- Conditional nodes. A body's commands are made only once it has been chosen. ---- */

typedef struct {
    Command command;
    Condition condition;
} ConditionCommand;

typedef struct {
    Command command;
    Operation operation; /* its own, since the graph may change or go meanwhile */
    Launch launch;
    Command *end; /* which comes after it, and after whatever it chooses */
} ChoiceCommand;

static _Atomic uint32_t *word_of(const Condition *condition) {
    return window_bytes(condition->word->address);
}

static void drop_condition(Command *command) {
    allocation_drop(((ConditionCommand *)command)->condition.word);
}

static void reset_condition(Command *command) {
    const Condition *condition = &((ConditionCommand *)command)->condition;
    if (condition->resets) *word_of(condition) = condition->initial;
    drop_condition(command);
}

/* A launch begins by giving the conditions their first values. It keeps them to its end, since any
 * of its kernels may set one, and the graph may go meanwhile. */
static const CommandClass resetting = {.release = reset_condition},
                          keeping = {.release = drop_condition};

/* Makes `last` hold the last of a chain of commands, one for each condition. */
static CUresult queue_for_conditions(const Graph *graph, const CommandClass *class,
                                     Command **last) {
    VEC_EACH (node, &graph->nodes) {
        const Operation *operation = &(*node)->operation;
        if (operation->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) continue;
        VEC_EACH (body, &operation->children) TRY(queue_for_conditions(*body, class, last));
        ConditionCommand *next = command_create(sizeof *next, class, (*last)->context);
        NEED_MEMORY(next);
        next->condition = operation->condition;
        allocation_hold(next->condition.word);
        command_after(&next->command, *last);
        command_replace(last, &next->command);
        command_queue(&next->command);
    }
    return CUDA_SUCCESS;
}

static void choose_body(Command *command);

/* Having a start makes each round of a loop give up the lock. */
static bool start_choice(Command *command) {
    (void)command;
    return true;
}

/* Takes over the operation, if it succeeds. */
static CUresult queue_choice(const Operation *operation, Launch launch, Command *begin,
                             Command *end) {
    static const CommandClass class = {.start = start_choice, .release = choose_body};
    ChoiceCommand *choice = command_create(sizeof *choice, &class, launch.context);
    NEED_MEMORY(choice);
    *choice = (ChoiceCommand){choice->command, *operation, launch, end};
    command_after(&choice->command, begin);
    command_after(end, &choice->command);
    command_queue(&choice->command);
    return CUDA_SUCCESS;
}

static void choose_body(Command *command) {
    ChoiceCommand *choice = (ChoiceCommand *)command;
    Operation *operation = &choice->operation;
    CUgraphConditionalNodeType type = operation->condition.type;
    uint32_t value = *word_of(&operation->condition),
             chosen = type == CU_GRAPH_COND_TYPE_SWITCH ? value : !value;
    if (chosen >= operation->children.count || command->context->failure) {
        operation_release(operation);
        return;
    }
    Command *last = NULL;
    Graph *body = operation->children.items[chosen];
    /* Frees in stream order may have been queued since the launch. */
    allocation_admit_leaving(true);
    CUresult status = graph_sort(body) ?: queue_graph(body, &choice->launch, command, &last);
    bool repeats = status == CUDA_SUCCESS && type == CU_GRAPH_COND_TYPE_WHILE;
    if (repeats) status = queue_choice(operation, choice->launch, last, choice->end);
    allocation_admit_leaving(false);
    if (status != CUDA_SUCCESS) context_spoil(command->context, status);
    if (status != CUDA_SUCCESS || !repeats) {
        command_after(choice->end, last);
        operation_release(operation);
    }
    command_drop(last);
}

/* The node's command is a marker so far, and becomes one behind all that the node goes on to run.
 */
static CUresult queue_conditional(Node *node, Launch launch) {
    Command *end = command_create_marker(launch.context);
    NEED_MEMORY(end);
    Operation kept;
    CUresult status = operation_keep(&node->operation, &kept);
    if (status == CUDA_SUCCESS && (status = queue_choice(&kept, launch, node->command, end)))
        operation_release(&kept);
    if (status == CUDA_SUCCESS) command_replace(&node->command, end);
    command_queue(end);
    return status;
}

/* ---- All nodes ---- */

static CUresult make_command(const Node *node, Context *context, Command **command) {
    const Operation *operation = &node->operation;
    CUgraphNodeType type = node->is_disabled ? CU_GRAPH_NODE_TYPE_EMPTY : operation->type;
    if (type <= CU_GRAPH_NODE_TYPE_HOST) return operation_prepare(operation, context, command);
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE)
        return make_memory_command(operation, context, command);
    NEED_MEMORY(*command = command_create_marker(context));
    if (type == CU_GRAPH_NODE_TYPE_EVENT_RECORD)
        event_set_record(object_find(operation->event, &EventClass), *command);
    if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT)
        command_after(*command, event_record(object_find(operation->event, &EventClass)));
    return CUDA_SUCCESS;
}

static CUresult queue_node(Node *node, Launch *launch, Command *begin) {
    const Operation *operation = &node->operation;
    Context *context;
    Command *command;
    TRY(context_of(node, launch->context, &context));
    TRY(make_command(node, context, &command));
    if (!node->dependencies.count) command_after(command, begin);
    VEC_EACH (dependency, &node->dependencies) command_after(command, (*dependency)->command);
    if (checker) checker->command_place(command->check, launch->stream_number, operation->site);
    node->command = command_hold(command);
    launch->commands++;
    if (context != launch->context) stream_adopt(context, CU_STREAM_NON_BLOCKING, command);
    command_queue(command);
    if (operation->type == CU_GRAPH_NODE_TYPE_CONDITIONAL) return queue_conditional(node, *launch);
    if (operation->type != CU_GRAPH_NODE_TYPE_GRAPH) return CUDA_SUCCESS;
    return queue_graph(operation->children.items[0], launch, command, &node->command);
}

/* Makes `end` hold a marker that follows all that was queued, even if not all could be. */
static CUresult queue_graph(const Graph *graph, Launch *launch, Command *begin, Command **end) {
    Command *join = command_create_marker(launch->context);
    NEED_MEMORY(join);
    CUresult status = CUDA_SUCCESS;
    VEC_EACH (node, &graph->order)
        if (status == CUDA_SUCCESS) status = queue_node(*node, launch, begin);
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

CUresult graph_launch(const Graph *graph, Stream *stream, Command **last) {
    Launch launch = {.context = stream->object.context, .stream_number = stream->object.number};
    Command *begin = command_create_marker(launch.context);
    NEED_MEMORY(begin);
    command_after(begin, *last);
    stream_append(stream, begin);
    Command *ready = command_hold(begin);
    CUresult status = queue_for_conditions(graph, &resetting, &ready);
    status = status ?: queue_graph(graph, &launch, ready, last);
    status = status ?: queue_for_conditions(graph, &keeping, last);
    command_drop(ready);
    command_queue(begin);
    stream->commands_since_milestone += launch.commands;

    Command *end = command_create_marker(launch.context);
    if (end) command_after(end, *last);
    TRY(launch_submit(stream, end));
    return status;
}
