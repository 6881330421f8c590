// The edges of building, instantiating and updating graphs.
#include "show.h"

__global__ void add(int *sum, int term) { *sum += term; }
__global__ void other_kernel(int *sum) { *sum = -1; }
static void on_host(void *) {}

static int *d, term = 1;
static void *arguments[] = {&d, &term};
static cudaKernelNodeParams kernel = {(void *)add, dim3(1), dim3(1), 0, arguments, nullptr};

static cudaGraph_t empty_graph() {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    return graph;
}

static void shaping() {
    cudaGraph_t g = empty_graph(), h = empty_graph(), child;
    cudaGraphNode_t a, b, c, foreign, list[4];
    cudaGraphExec_t exec;
    size_t count;
    SHOW(cudaGraphCreate(&child, 1));
    SHOW(cudaGraphDestroy(nullptr));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphLaunch(nullptr, 0));
    SHOW(cudaGraphInstantiate(&exec, nullptr, 0));
    SHOW(cudaGraphInstantiate(&exec, g, 2));
    SHOW(cudaGraphInstantiate(&exec, g, 64));
    SHOW(cudaGraphInstantiate(&exec, g, 0));
    SHOW(cudaGraphLaunch(exec, 0));
    cudaGraphAddEmptyNode(&a, g, nullptr, 0), cudaGraphAddEmptyNode(&b, g, &a, 1);
    cudaGraphAddEmptyNode(&foreign, h, nullptr, 0);
    list[0] = list[1] = a;
    SHOW(cudaGraphAddEmptyNode(&c, g, list, 2));
    SHOW(cudaGraphAddEmptyNode(&c, g, &foreign, 1));
    SHOW(cudaGraphAddEmptyNode(&c, g, nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(nullptr, g, nullptr, 0));
    SHOW(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, &a, &a, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, nullptr, nullptr, nullptr, 0));
    SHOW(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, g, 0));
    SHOW(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    SHOW(cudaGraphGetNodes(g, list, &(count = 4)));
    SHOW(count);
    SHOW(list[0] == a && list[1] == b && !list[3]);
    SHOW(cudaGraphGetNodes(g, list, &(count = 1)));
    SHOW(count);
    SHOW(cudaGraphGetNodes(g, list, &(count = 0)));
    SHOW(count);
    SHOW(cudaGraphGetNodes(g, list, nullptr));
    SHOW(cudaGraphAddChildGraphNode(&c, g, nullptr, 0, h));
    SHOW(cudaGraphChildGraphNodeGetGraph(c, &child));
    SHOW(cudaGraphInstantiate(&exec, child, 0));
    SHOW(cudaGraphDestroy(child));
}

static void parameters() {
    cudaGraph_t g = empty_graph();
    cudaGraphNode_t node;
    cudaKernelNodeParams k = kernel;
    cudaMemsetParams fill = {d, 0, 0x1234, 1, 4, 1};
    cudaHostNodeParams host = {};
    SHOW((k.blockDim = 2000, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW((k.blockDim = 0, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW((k = kernel, k.sharedMemBytes = 1 << 20, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW((k = kernel, k.func = nullptr, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW((k.func = (void *)on_host, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW((k = kernel, k.kernelParams = nullptr, cudaGraphAddKernelNode(&node, g, nullptr, 0, &k)));
    SHOW(cudaGraphAddHostNode(&node, g, nullptr, 0, &host));
    SHOW(cudaGraphAddMemsetNode(&node, g, nullptr, 0, &fill));
    SHOW(cudaGraphKernelNodeGetParams(node, &k));
    SHOW((fill.value = 0, fill.elementSize = 3, cudaGraphAddMemsetNode(&node, g, nullptr, 0, &fill)));
    SHOW((fill.elementSize = 1, fill.width = 0, cudaGraphAddMemsetNode(&node, g, nullptr, 0, &fill)));
    SHOW((fill.width = 4, fill.height = 0, cudaGraphAddMemsetNode(&node, g, nullptr, 0, &fill)));
    SHOW(cudaGraphAddMemcpyNode1D(&node, g, nullptr, 0, d, &term, 0, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNode1D(&node, g, nullptr, 0, d, &term, 4, cudaMemcpyHostToDevice));
    SHOW(cudaGraphAddMemcpyNode1D(&node, g, nullptr, 0, d, &term, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaGraphAddEventRecordNode(&node, g, nullptr, 0, nullptr));
}

template <class Before, class After> static void update(const char *name, Before before, After after) {
    cudaStream_t s;
    cudaGraph_t first, second;
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info = {};
    cudaStreamCreate(&s);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), before(s), cudaStreamEndCapture(s, &first);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), after(s), cudaStreamEndCapture(s, &second);
    cudaGraphInstantiate(&exec, first, 0);
    cudaError_t error = cudaGraphExecUpdate(exec, second, &info);
    printf("%s: %s, result %d, node %d, from %d\n", name, cudaGetErrorName(error), info.result, !!info.errorNode, !!info.errorFromNode);
}

#define UPDATE(before, after) update(#before " to " #after, [&](cudaStream_t s) { before; }, [&](cudaStream_t s) { after; })

static void updating() {
    int *pinned;
    cudaMallocHost(&pinned, 64);
    UPDATE((add<<<1, 1, 0, s>>>(d, 1)), (add<<<2, 2, 0, s>>>(d, 2)));
    UPDATE((add<<<1, 1, 0, s>>>(d, 1)), (other_kernel<<<1, 1, 0, s>>>(d)));
    UPDATE((add<<<1, 1, 0, s>>>(d, 1)), cudaMemsetAsync(d, 0, 4, s));
    UPDATE((add<<<1, 1, 0, s>>>(d, 1)), (void)s);
    UPDATE(cudaMemsetAsync(d, 0, 4, s), cudaMemsetAsync(d + 1, 1, 8, s));
    UPDATE(cudaMemset2DAsync(d, 16, 0, 4, 2, s), cudaMemset2DAsync(d, 16, 0, 8, 2, s));
    UPDATE(cudaMemcpyAsync(d, pinned, 4, cudaMemcpyDefault, s), cudaMemcpyAsync(d, pinned, 8, cudaMemcpyDefault, s));
    UPDATE(cudaMemcpyAsync(d, pinned, 4, cudaMemcpyDefault, s), cudaMemcpyAsync(pinned, d, 4, cudaMemcpyDefault, s));

    cudaGraph_t g = empty_graph();
    cudaGraphNode_t node, late, empty;
    cudaGraphExec_t exec;
    int sum;
    cudaGraphAddKernelNode(&node, g, nullptr, 0, &kernel), cudaGraphAddEmptyNode(&empty, g, &node, 1);
    cudaGraphInstantiate(&exec, g, 0);
    cudaGraphAddKernelNode(&late, g, nullptr, 0, &kernel);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, late, &kernel));
    SHOW(cudaGraphExecKernelNodeSetParams(exec, empty, &kernel));
    SHOW(cudaGraphNodeSetEnabled(exec, empty, 0));
    SHOW(cudaGraphExecUpdate(exec, g, nullptr));
    SHOW(cudaGraphDestroy(g));
    cudaMemset(d, 0, 4), cudaGraphLaunch(exec, 0), cudaGraphExecDestroy(exec);
    SHOW((cudaMemcpy(&sum, d, 4, cudaMemcpyDefault), sum));
}

static void accounts(const char *when) {
    printf("%s:", when);
    for (int attribute = 0; attribute < 4; attribute++) {
        size_t bytes = 0;
        cudaDeviceGetGraphMemAttribute(0, (cudaGraphMemAttributeType)attribute, &bytes);
        printf(" %zu", bytes);
    }
    puts("");
}

static void memory() {
    cudaGraph_t g = empty_graph(), h = empty_graph(), clone;
    cudaGraphNode_t allocate, node;
    cudaGraphExec_t exec, second;
    cudaMemAllocNodeParams p = {};
    p.poolProps.allocType = cudaMemAllocationTypePinned;
    p.poolProps.location = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaGraphAddMemAllocNode(&allocate, h, nullptr, 0, &p));
    p.bytesize = 1000;
    SHOW(cudaGraphAddMemAllocNode(&allocate, g, nullptr, 0, &p));
    accounts("a node");
    SHOW(cudaGraphAddMemFreeNode(&node, g, &allocate, 1, d));
    SHOW(cudaGraphClone(&clone, g));
    SHOW(cudaGraphDestroyNode(allocate));
    SHOW(cudaGraphInstantiate(&exec, g, 0));
    SHOW(cudaGraphInstantiate(&second, g, 0));
    SHOW(cudaFree(p.dptr));
    SHOW(cudaGraphLaunch(exec, 0));
    SHOW(cudaGraphLaunch(exec, 0));
    cudaDeviceSynchronize();
    accounts("launched");
    SHOW(cudaFree(p.dptr));
    accounts("freed");
    cudaDeviceGraphMemTrim(0);
    accounts("trimmed");
}

int main() {
    cudaMalloc(&d, 64);
    parameters();
    updating();
    memory();
    shaping();
}
