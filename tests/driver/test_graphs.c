#include "support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static CUgraph new_graph(void) {
    CUgraph graph;
    OK(cuGraphCreate(&graph, 0));
    return graph;
}

static CUgraphExec instantiate(CUgraph graph) {
    CUgraphExec exec;
    OK(cuGraphInstantiate(&exec, graph, 0));
    return exec;
}

/* The node appends a digit to a number. */
static CUgraphNode add_digit(CUgraph graph, int *number, int digit) {
    int ten = 10;
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS params = {
        kernel("affine"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&number, &ten, &digit}};
    OK(cuGraphAddKernelNode(&node, graph, NULL, 0, &params));
    return node;
}

static CUresult add_edge(CUgraph graph, CUgraphNode from, CUgraphNode to) {
    return cuGraphAddDependencies(graph, &from, &to, NULL, 1);
}

static CUgraph capture_digits(int *number, const char *digits) {
    CUgraph graph;
    CUstream stream = new_stream(0);
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (; *digits; digits++) OK(launch_affine(stream, address_of(number), 10, *digits - '0'));
    OK(cuStreamEndCapture(stream, &graph));
    return graph;
}

static int replay(CUgraphExec exec, int *number) {
    *number = 0;
    OK(cuGraphLaunch(exec, NULL));
    OK(cuCtxSynchronize());
    return *number;
}

static void edges_decide_the_order_and_a_cycle_is_refused(void **state) {
    (void)state;
    int *number = new_pinned_int(0);
    CUgraph graph = new_graph();
    CUgraphNode one = add_digit(graph, number, 1), two = add_digit(graph, number, 2), child,
                roots[2];
    OK(cuGraphAddChildGraphNode(&child, graph, &two, 1, capture_digits(number, "78")));
    OK(add_edge(graph, child, one));
    FAILS(INVALID_VALUE, add_edge(graph, child, one));
    assert_int_equal(replay(instantiate(graph), number), 2781);

    size_t count = 2;
    OK(cuGraphGetRootNodes(graph, roots, &count));
    assert_true(count == 1 && roots[0] == two && !roots[1]);
    CUgraphExec exec;
    OK(add_edge(graph, one, two));
    FAILS(INVALID_VALUE, cuGraphInstantiate(&exec, graph, 0));
    OK(cuGraphDestroyNode(child));
    assert_int_equal(replay(instantiate(graph), number), 12);
}

static void an_executable_graph_is_updated_between_launches(void **state) {
    (void)state;
    int *number = new_pinned_int(0);
    CUgraph first = capture_digits(number, "12");
    CUgraphExec exec = instantiate(first);
    CUgraphExecUpdateResultInfo info;
    int *gate = close_gate(NULL);
    OK(cuGraphLaunch(exec, NULL));
    OK(cuGraphExecUpdate(exec, capture_digits(number, "34"), &info));
    OK(cuGraphLaunch(exec, new_stream(CU_STREAM_NON_BLOCKING)));
    open_gate(gate);
    OK(cuCtxSynchronize());
    assert_int_equal(*number, 1234);

    FAILS(GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate(exec, capture_digits(number, "567"), &info));
    assert_int_equal(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
    CUgraphNode nodes[2];
    CUDA_KERNEL_NODE_PARAMS params;
    OK(cuGraphGetNodes(first, nodes, &(size_t){2}));
    OK(cuGraphKernelNodeGetParams(nodes[0], &params));
    OK(cuGraphExecKernelNodeSetParams(exec, nodes[1], &params));
    assert_int_equal(replay(exec, number), 31);
    OK(cuGraphNodeSetEnabled(exec, nodes[0], 0));
    assert_int_equal(replay(exec, number), 1);
}

static void a_clone_is_independent(void **state) {
    (void)state;
    int *number = new_pinned_int(0);
    CUgraph graph = new_graph(), clone;
    CUgraphNode original = add_digit(graph, number, 1), copy;
    OK(cuGraphClone(&clone, graph));
    OK(cuGraphNodeFindInClone(&copy, original, clone));
    OK(add_edge(clone, copy, add_digit(clone, number, 2)));
    assert_int_equal(replay(instantiate(graph), number), 1);
    OK(cuGraphDestroy(graph));
    assert_int_equal(replay(instantiate(clone), number), 12);
}

static void branches_run_side_by_side(void **state) {
    (void)state;
    int *gate = new_pinned_int(0);
    CUgraph graph = new_graph();
    CUgraphNode node;
    CUDA_KERNEL_NODE_PARAMS wait = {
        kernel("gate"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&gate}};
    OK(cuGraphAddKernelNode(&node, graph, NULL, 0, &wait));
    add_digit(graph, gate, 7);
    assert_int_equal(replay(instantiate(graph), gate), 7);
}

static void event_nodes_reach_outside_the_graph(void **state) {
    (void)state;
    int *number = new_pinned_int(0);
    CUstream before = new_stream(0), during = new_stream(0);
    CUevent ready = new_event(0), done = new_event(0);
    CUgraph graph = new_graph();
    CUgraphNode wait, record, digit = add_digit(graph, number, 2);
    OK(cuGraphAddEventWaitNode(&wait, graph, NULL, 0, ready));
    OK(cuGraphAddEventRecordNode(&record, graph, &digit, 1, done));
    OK(add_edge(graph, wait, digit));
    int *gate = close_gate(before);
    OK(launch_affine(before, address_of(number), 10, 1));
    OK(cuEventRecord(ready, before));
    OK(cuGraphLaunch(instantiate(graph), during));
    FAILS(NOT_READY, cuEventQuery(done));
    open_gate(gate);
    OK(cuEventSynchronize(done));
    assert_int_equal(*number, 12);
}

static void a_graphs_allocation_lasts_until_it_is_freed(void **state) {
    (void)state;
    CUstream stream = new_stream(0);
    CUdeviceptr scratch;
    CUgraph graph;
    cuuint64_t used;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemAllocAsync(&scratch, sizeof(int), stream));
    OK(cuMemsetD32Async(scratch, 42, 1, stream));
    OK(cuStreamEndCapture(stream, &graph));
    CUgraphExec exec = instantiate(graph);
    OK(cuGraphLaunch(exec, stream));
    FAILS(INVALID_VALUE, cuGraphLaunch(exec, stream));
    OK(cuMemFreeAsync(scratch, stream));
    OK(cuGraphLaunch(exec, stream));
    OK(cuGraphExecDestroy(exec));
    OK(cuGraphDestroy(graph));
    assert_int_equal(read_int(scratch), 42);
    OK(cuMemFree(scratch));
    OK(cuDeviceGraphMemTrim(0));
    OK(cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, &used));
    assert_int_equal(used, 0);
}

static void a_graph_that_names_freed_memory_runs_nothing(void **state) {
    (void)state;
    int *number = new_pinned_int(0);
    CUgraph graph = new_graph();
    CUgraphNode digit = add_digit(graph, number, 1), node;
    CUDA_MEMSET_NODE_PARAMS fill = {
        .dst = new_device_int(0), .elementSize = 4, .width = 1, .height = 1};
    OK(cuGraphAddMemsetNode(&node, graph, &digit, 1, &fill, NULL));
    CUgraphExec exec = instantiate(graph);
    OK(cuMemFree(fill.dst));
    FAILS(INVALID_VALUE, cuGraphLaunch(exec, NULL));
    OK(cuCtxSynchronize());
    assert_int_equal(*number, 0);
}

#define SPOILS_CAPTURE(error, call)                                                                \
    do {                                                                                           \
        OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));                           \
        FAILS(error, call);                                                                        \
        FAILS(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &graph));                     \
    } while (0)

static void capture_refuses_what_a_graph_cannot_hold(void **state) {
    (void)state;
    CUstream stream = new_stream(0), side = new_stream(0);
    CUevent event = new_event(0);
    CUdeviceptr address = new_device_int(0);
    CUgraph graph;
    SPOILS_CAPTURE(STREAM_CAPTURE_UNSUPPORTED, cuStreamSynchronize(stream));
    SPOILS_CAPTURE(STREAM_CAPTURE_UNSUPPORTED, cuCtxSynchronize());
    SPOILS_CAPTURE(STREAM_CAPTURE_UNSUPPORTED, cuMemFree(address));
    SPOILS_CAPTURE(STREAM_CAPTURE_IMPLICIT, cuMemsetD8(address, 0, 1));
    OK(cuEventRecord(event, side));
    SPOILS_CAPTURE(STREAM_CAPTURE_ISOLATION, cuStreamWaitEvent(stream, event, 0));

    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    OK(cuMemAlloc(&address, 4));
    OK(cuEventRecord(event, stream));
    OK(cuStreamWaitEvent(side, event, 0));
    OK(cuMemsetD8Async(address, 0, 1, side));
    FAILS(STREAM_CAPTURE_UNJOINED, cuStreamEndCapture(stream, &graph));
    OK(cuStreamSynchronize(side));
}

static void a_long_chain_needs_no_deep_stack(void **state) {
    (void)state;
    enum { LENGTH = 200000 };
    int *number = new_pinned_int(0);
    CUgraph graph = new_graph();
    CUgraphNode next = add_digit(graph, number, 2), node;
    for (int i = 0; i < LENGTH; i++, next = node) {
        OK(cuGraphAddEmptyNode(&node, graph, NULL, 0));
        OK(add_edge(graph, node, next));
    }
    OK(add_edge(graph, add_digit(graph, number, 1), next));
    assert_int_equal(replay(instantiate(graph), number), 12);
}

static void a_drawing_names_kernels_and_edges(void **state) {
    (void)state;
    char path[] = "/tmp/heddle-graph-XXXXXX", text[1024] = "";
    int file = mkstemp(path);
    OK(cuGraphDebugDotPrint(capture_digits(new_pinned_int(0), "12"), path, 0));
    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    remove(path);
    assert_true(strstr(text, "digraph") && strstr(text, "kernel affine") && strstr(text, " -> "));
}

/* An `if` whose condition starts as true. */
static CUgraph add_if(CUgraph graph, CUgraphNode *node, CUgraphConditionalHandle *handle) {
    CUgraphNodeParams params = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
                                .conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 1}};
    OK(cuCtxGetCurrent(&params.conditional.ctx));
    OK(cuGraphConditionalHandleCreate(handle, graph, params.conditional.ctx, 1,
                                      CU_GRAPH_COND_ASSIGN_DEFAULT));
    params.conditional.handle = *handle;
    OK(cuGraphAddNode(node, graph, NULL, NULL, 0, &params));
    return params.conditional.phGraph_out[0];
}

static void a_body_may_use_memory_that_its_stream_frees_later(void **state) {
    (void)state;
    int *result = new_pinned_int(0);
    CUstream stream = new_stream(0);
    CUgraphNode node;
    CUgraphConditionalHandle handle;
    CUgraph graph = new_graph(), body = add_if(graph, &node, &handle);
    CUdeviceptr scratch, smaller;
    OK(cuMemAllocAsync(&scratch, 400, stream));
    OK(cuStreamBeginCaptureToGraph(stream, body, NULL, NULL, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuMemsetD32Async(scratch, 42, 100, stream));
    OK(cuMemcpyDtoHAsync(result, scratch + 396, sizeof *result, stream));
    OK(cuStreamEndCapture(stream, &body));

    int *gate = close_gate(stream);
    OK(cuGraphLaunch(instantiate(graph), stream));
    OK(cuMemFreeAsync(scratch, stream));
    OK(cuMemAllocAsync(&smaller, 4, stream));
    CUresult too_late = cuMemsetD32Async(scratch, 0, 100, stream);
    open_gate(gate);
    FAILS(INVALID_VALUE, too_late);
    OK(cuStreamSynchronize(stream));
    assert_int_equal(*result, 42);
}

static void a_condition_lasts_as_long_as_a_launch_of_its_graph(void **state) {
    (void)state;
    static const char ptx[] =
        PTX_HEADER ".extern .func cudaGraphSetConditional(.param .b64 h, .param .b32 v);\n"
                   ".visible .entry clear(.param .u64 handle) {\n"
                   "  .reg .u64 a; .param .b64 h; .param .b32 v;\n"
                   "  ld.param.u64 a, [handle]; st.param.b64 [h], a; st.param.b32 [v], 0;\n"
                   "  call cudaGraphSetConditional, (h, v);\n"
                   "  ret;\n"
                   "}\n";
    int *number = new_pinned_int(0), *gate = new_pinned_int(0);
    CUmodule module;
    CUgraphNode node;
    CUgraphConditionalHandle handle;
    CUgraph graph = new_graph();
    add_digit(add_if(graph, &node, &handle), number, 1);
    CUDA_KERNEL_NODE_PARAMS
    wait = {kernel("gate"), 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&gate}},
    clear = {NULL, 1, 1, 1, 1, 1, 1, .kernelParams = (void *[]){&handle}};
    OK(cuModuleLoadData(&module, ptx));
    OK(cuModuleGetFunction(&clear.func, module, "clear"));
    OK(cuGraphAddKernelNode(&node, graph, (CUgraphNode[]){node}, 1, &wait));
    OK(cuGraphAddKernelNode(&node, graph, (CUgraphNode[]){node}, 1, &clear));

    CUgraphExec exec = instantiate(graph);
    OK(cuGraphLaunch(exec, new_stream(CU_STREAM_NON_BLOCKING)));
    OK(cuGraphExecDestroy(exec));
    OK(cuGraphDestroy(graph));
    while (!__atomic_load_n(number, __ATOMIC_SEQ_CST)) usleep(100);
    CUdeviceptr bystander = new_device_int(7);
    OK(cuStreamSynchronize(NULL));
    open_gate(gate);
    OK(cuCtxSynchronize());
    assert_int_equal(read_int(bystander), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(edges_decide_the_order_and_a_cycle_is_refused),
        TEST(an_executable_graph_is_updated_between_launches),
        TEST(a_clone_is_independent),
        TEST(branches_run_side_by_side),
        TEST(event_nodes_reach_outside_the_graph),
        TEST(a_graphs_allocation_lasts_until_it_is_freed),
        TEST(a_graph_that_names_freed_memory_runs_nothing),
        TEST(capture_refuses_what_a_graph_cannot_hold),
        TEST(a_long_chain_needs_no_deep_stack),
        TEST(a_drawing_names_kernels_and_edges),
        TEST(a_condition_lasts_as_long_as_a_launch_of_its_graph),
        TEST(a_body_may_use_memory_that_its_stream_frees_later),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
