// Graph nodes that kernels steer: if, while and switch.
#include "show.h"

__global__ void steer(cudaGraphConditionalHandle handle, unsigned value) { cudaGraphSetConditional(handle, value); }
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void while_below(cudaGraphConditionalHandle handle, int *number, int bound) { cudaGraphSetConditional(handle, *number < bound); }
static void on_host(void *) {}

static int *number;
static cudaStream_t s;

#define INTO(graph, ...) (cudaStreamBeginCaptureToGraph(s, graph, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed), (__VA_ARGS__), cudaStreamEndCapture(s, &ended))

struct Conditional {
    cudaGraph_t graph, *bodies;
    cudaGraphConditionalHandle handle;
    cudaGraphNode_t node;
    cudaError_t error;

    Conditional(cudaGraphConditionalNodeType type, unsigned size, unsigned start = 0, int steered = -1) {
        cudaGraph_t ended;
        cudaGraphNode_t first;
        size_t count = 1;
        cudaGraphCreate(&graph, 0);
        cudaGraphConditionalHandleCreate(&handle, graph, start, cudaGraphCondAssignDefault);
        if (steered >= 0) INTO(graph, steer<<<1, 1, 0, s>>>(handle, steered));
        cudaGraphGetNodes(graph, &first, &count);
        error = add(type, size, count ? &first : nullptr);
    }

    cudaError_t add(cudaGraphConditionalNodeType type, unsigned size, cudaGraphNode_t *after = nullptr) {
        cudaGraph_t ended;
        cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
        params.conditional.handle = handle, params.conditional.type = type, params.conditional.size = size;
        cudaError_t error = cudaGraphAddNode(&node, graph, after, nullptr, after != nullptr, &params);
        if (error) return error;
        bodies = params.conditional.phGraph_out;
        for (unsigned i = 0; i < size; i++)
            if (type == cudaGraphCondTypeWhile)
                INTO(bodies[i], append<<<1, 1, 0, s>>>(number, 7), while_below<<<1, 1, 0, s>>>(handle, number, 100));
            else
                INTO(bodies[i], append<<<1, 1, 0, s>>>(number, i + 1));
        return error;
    }

    int run_twice() {
        cudaGraphExec_t exec;
        *number = 0;
        if (cudaError_t error = cudaGraphInstantiate(&exec, graph, 0)) return -error;
        cudaGraphLaunch(exec, s), cudaGraphLaunch(exec, s), cudaStreamSynchronize(s);
        cudaGraphExecDestroy(exec);
        return *number;
    }
};

int main() {
    const auto If = cudaGraphCondTypeIf, While = cudaGraphCondTypeWhile, Switch = cudaGraphCondTypeSwitch;
    cudaMallocHost(&number, 4), cudaStreamCreate(&s);
    SHOW(Conditional(If, 1, 0).run_twice());
    SHOW(Conditional(If, 1, 5).run_twice());
    SHOW(Conditional(If, 1, 1, 0).run_twice());
    SHOW(Conditional(If, 2, 0).run_twice());
    SHOW(Conditional(If, 2, 0, 2).run_twice());
    SHOW(Conditional(While, 1, 0).run_twice());
    SHOW(Conditional(While, 1, 1).run_twice());
    SHOW(Conditional(Switch, 3, 0, 2).run_twice());
    SHOW(Conditional(Switch, 3, 0, 3).run_twice());
    SHOW(Conditional(If, 0).error);
    SHOW(Conditional(If, 3).error);
    SHOW(Conditional(While, 2).error);
    SHOW(Conditional(Switch, 0).error);

    Conditional c(If, 1, 1);
    cudaGraph_t other;
    cudaGraphNode_t node;
    cudaGraphNodeType type;
    cudaGraphExec_t exec, second;
    cudaGraphConditionalHandle handle;
    cudaGraphExecUpdateResultInfo info;
    cudaHostNodeParams host = {on_host};
    SHOW((cudaGraphNodeGetType(c.node, &type), type));
    SHOW(cudaGraphClone(&other, c.graph));
    SHOW((cudaGraphCreate(&other, 0), cudaGraphAddChildGraphNode(&node, other, nullptr, 0, c.graph)));
    SHOW(cudaGraphInstantiate(&exec, c.bodies[0], 0));
    SHOW(cudaGraphInstantiate(&exec, c.graph, 0));
    SHOW(cudaGraphInstantiate(&second, c.graph, 0));
    SHOW(cudaGraphExecUpdate(exec, c.graph, &info));
    SHOW(cudaGraphExecUpdate(exec, Conditional(If, 1, 0).graph, &info));
    SHOW((*number = 0, cudaGraphLaunch(exec, s), cudaStreamSynchronize(s), *number));
    SHOW(cudaGraphExecDestroy(exec));
    SHOW(c.add(If, 1));
    SHOW(cudaGraphConditionalHandleCreate(&handle, other, 0, 2));
    SHOW(cudaGraphConditionalHandleCreate(&handle, other, 0, 0));
    SHOW(cudaGraphInstantiate(&exec, other, 0));
    Conditional hosted(If, 1, 1);
    SHOW(cudaGraphAddHostNode(&node, hosted.bodies[0], nullptr, 0, &host));
    SHOW(hosted.run_twice());
    SHOW(cudaGraphDestroy(hosted.bodies[0]));
}
