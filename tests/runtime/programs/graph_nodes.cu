// Reading and changing each kind of node, before and after instantiation.
#include "show.h"

__device__ int table[4];
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void count_down(cudaGraphConditionalHandle handle, int *number, int digit, int every) {
    *number = *number * 10 + digit;
    cudaGraphSetConditional(handle, ++table[digit] % every);
}
__global__ void steer(cudaGraphConditionalHandle handle) { cudaGraphSetConditional(handle, 1); }

static int *number;

static cudaGraph_t new_graph() {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    return graph;
}

static cudaGraphNode_t add_kernel(cudaGraph_t graph, void *kernel, std::initializer_list<void *> arguments, cudaGraphNode_t after = nullptr) {
    cudaKernelNodeParams params = {kernel, 1, 1, 0, (void **)arguments.begin()};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &params);
    return node;
}

static cudaGraph_t appending(int digit) {
    cudaGraph_t graph = new_graph();
    add_kernel(graph, (void *)append, {&number, &digit});
    return graph;
}

static int result_of(cudaGraphExec_t exec) {
    *number = 0;
    cudaGraphLaunch(exec, 0), cudaDeviceSynchronize();
    return *number;
}

static void copies() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t up, down;
    cudaGraphExec_t exec;
    cudaMemcpy3DParms copy;
    number[1] = 5, number[2] = 6;
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&up, graph, nullptr, 0, table, number + 1, 4, 13, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNodeToSymbol(&up, graph, nullptr, 0, table, number + 1, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNodeFromSymbol(&down, graph, &up, 1, number, table, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaGraphMemcpyNodeGetParams(up, &copy));
    printf("kind %d, %zu x %zu x %zu, source %d\n", copy.kind, copy.extent.width, copy.extent.height, copy.extent.depth, copy.srcPtr.ptr == number + 1);
    SHOW(cudaGraphMemcpyNodeSetParams(up, &copy));
    SHOW((cudaGraphInstantiate(&exec, graph), result_of(exec)));
    SHOW(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, up, table, number + 2, 4, 0, cudaMemcpyHostToDevice));
    SHOW(result_of(exec));
}

static void others() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t child, record, wait, kernel;
    cudaGraphExec_t exec;
    cudaEvent_t first, second, found;
    cudaLaunchAttributeValue value = {};
    unsigned long long flags;
    int digit = 3;
    cudaEventCreate(&first), cudaEventCreate(&second);
    cudaGraphAddChildGraphNode(&child, graph, nullptr, 0, appending(1));
    cudaGraphAddEventRecordNode(&record, graph, &child, 1, first);
    cudaGraphAddEventWaitNode(&wait, graph, &record, 1, first);
    kernel = add_kernel(graph, (void *)append, {&number, &digit}, wait);
    SHOW(cudaGraphEventRecordNodeSetEvent(wait, second));
    SHOW(cudaGraphEventWaitNodeSetEvent(wait, second));
    SHOW((cudaGraphEventWaitNodeGetEvent(wait, &found), found == second));
    SHOW((cudaGraphEventRecordNodeGetEvent(record, &found), found == first));
    value.priority = -2;
    SHOW(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributePriority, &value));
    SHOW((cudaGraphKernelNodeGetAttribute(kernel, cudaKernelNodeAttributePriority, &(value = {})), value.priority));
    SHOW(cudaGraphKernelNodeGetAttribute(wait, cudaKernelNodeAttributePriority, &value));

    cudaGraphInstantiateParams how = {cudaGraphInstantiateFlagUpload | cudaGraphInstantiateFlagAutoFreeOnLaunch};
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW((cudaGraphExecGetFlags(exec, &flags), flags));
    SHOW(result_of(exec));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, child, new_graph()));
    SHOW(cudaGraphExecChildGraphNodeSetParams(exec, child, appending(2)));
    SHOW(cudaGraphExecEventRecordNodeSetEvent(exec, record, second));
    void *arguments[] = {&number, &(digit = 4)};
    cudaGraphNodeParams params = {cudaGraphNodeTypeKernel};
    params.kernel.func = (void *)append, params.kernel.kernelParams = arguments;
    params.kernel.gridDim = params.kernel.blockDim = 1;
    SHOW(cudaGraphExecNodeSetParams(exec, kernel, &params));
    SHOW(cudaGraphNodeSetParams(wait, &params));
    SHOW(result_of(exec));
    cudaGraphAddDependencies(graph, &kernel, &child, nullptr, 1);
    SHOW(cudaGraphInstantiateWithParams(&exec, graph, &how));
    SHOW(how.result_out);
}

static void memory() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t allocate, release, again;
    cudaMemAllocNodeParams made = {}, found = {};
    void *pointer;
    made.poolProps.allocType = cudaMemAllocationTypePinned;
    made.poolProps.location = {cudaMemLocationTypeDevice, 0};
    made.bytesize = 100;
    cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &made);
    SHOW((cudaGraphMemAllocNodeGetParams(allocate, &found), found.dptr == made.dptr && found.bytesize == 100));
    SHOW(cudaGraphAddMemFreeNode(&release, graph, &allocate, 1, made.dptr));
    SHOW(cudaGraphAddMemFreeNode(&again, graph, &release, 1, made.dptr));
    SHOW((cudaGraphMemFreeNodeGetParams(release, &pointer), pointer == made.dptr));
}

static cudaGraph_t add_loop(cudaGraph_t graph, cudaGraphConditionalHandle handle, cudaGraphNode_t *node, cudaGraphNode_t after = nullptr) {
    cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
    params.conditional.handle = handle, params.conditional.type = cudaGraphCondTypeWhile, params.conditional.size = 1;
    cudaGraphAddNode(node, graph, &after, nullptr, after != nullptr, &params);
    return params.conditional.phGraph_out[0];
}

// Does the inner handle get its first value in every round of the outer loop, or once?
static int nested_loops(bool is_steered) {
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle outer, inner;
    cudaGraphNode_t node;
    cudaGraphExec_t exec;
    int one = 1, two = 2, three = 3;
    cudaGraphConditionalHandleCreate(&outer, graph, 1, cudaGraphCondAssignDefault);
    cudaGraph_t body = add_loop(graph, outer, &node);
    cudaGraphConditionalHandleCreate(&inner, body, 1, cudaGraphCondAssignDefault);
    cudaGraph_t innermost = add_loop(body, inner, &node, is_steered ? add_kernel(body, (void *)steer, {&inner}) : nullptr);
    add_kernel(innermost, (void *)count_down, {&inner, &number, &two, &three});
    add_kernel(body, (void *)count_down, {&outer, &number, &one, &two}, node);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphDestroy(graph);
    *number = 0;
    cudaGraphLaunch(exec, 0), cudaGraphExecDestroy(exec), cudaDeviceSynchronize();
    return *number;
}

int main() {
    cudaMallocHost(&number, 16);
    copies();
    others();
    memory();
    SHOW(nested_loops(true));
    SHOW(nested_loops(false));
}
