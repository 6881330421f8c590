// A graph built node by node, then changed in place, cloned and updated.
#include "show.h"

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }

static int *device, *pinned;

static void report(void *label) {
    printf("%s: %d %d\n", (const char *)label, pinned[0], pinned[3]);
}

static void run(cudaGraphExec_t exec) {
    cudaError_t error = cudaGraphLaunch(exec, 0);
    cudaDeviceSynchronize(); // a host node prints too
    show("cudaGraphLaunch(exec, 0)", error);
}

int main() {
    const size_t bytes = 4 * sizeof(int);
    cudaMalloc(&device, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaGraph_t graph, clone;
    cudaGraphNode_t set, kernel, copy, host, cloned;
    cudaGraphCreate(&graph, 0);

    cudaMemsetParams fill = {device, 0, 100, sizeof(int), 4, 1};
    SHOW(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
    int amount = 1;
    void *arguments[] = {&device, &amount};
    cudaGraphNodeParams general = {cudaGraphNodeTypeKernel};
    general.kernel.func = (void *)add;
    general.kernel.gridDim = 1;
    general.kernel.blockDim = 4;
    general.kernel.kernelParams = arguments;
    SHOW(cudaGraphAddNode(&kernel, graph, &set, nullptr, 1, &general));
    SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, pinned, device, bytes,
                                  cudaMemcpyDeviceToHost));
    cudaHostNodeParams call = {report, (void *)"values"};
    SHOW(cudaGraphAddHostNode(&host, graph, nullptr, 0, &call));
    SHOW(cudaGraphAddDependencies(graph, &copy, &host, nullptr, 1));

    cudaGraphExec_t exec;
    SHOW(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
    run(exec);

    cudaKernelNodeParams launch;
    SHOW(cudaGraphKernelNodeGetParams(kernel, &launch));
    SHOW(launch.func == (void *)add && launch.blockDim.x == 4 &&
         *(int *)launch.kernelParams[1] == 1);
    amount = 20;
    launch.kernelParams = arguments;
    launch.blockDim = 2;
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
    run(exec);

    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphNodeFindInClone(&cloned, set, clone));
    fill.value = 500;
    SHOW(cudaGraphMemsetNodeSetParams(cloned, &fill));
    cudaGraphExecUpdateResultInfo info;
    SHOW(cudaGraphExecUpdate(exec, clone, &info));
    run(exec);

    SHOW(cudaGraphDestroyNode(cloned));
    SHOW(cudaGraphExecUpdate(exec, clone, &info));
    SHOW(info.result);
    launch.blockDim = 2000;
    SHOW(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
}
