/* The symbols of earlier CUDA versions, put in terms of today's. */
#include "dispatch/old_entries.h"

#include "api/exports.h"
#include "base/diagnostic.h"
#include "base/machine_jump.h"
#include "base/vec.h"
#include "dispatch/dispatch.h"
#include "dispatch/exports.h"
#include "dispatch/old_launch.h"

#include <limits.h>
#include <string.h>

/* Before CUDA 12 a kernel node's parameters ended here. */
enum { OLD_KERNEL_NODE_BYTES = offsetof(CUDA_KERNEL_NODE_PARAMS, kern) };

static const CUDA_KERNEL_NODE_PARAMS *extend(const void *old, CUDA_KERNEL_NODE_PARAMS *params) {
    if (!old) return NULL;
    *params = (CUDA_KERNEL_NODE_PARAMS){0};
    return memcpy(params, old, OLD_KERNEL_NODE_BYTES);
}

static CUmemLocation location_of(CUdevice device) {
    if (device == CU_DEVICE_CPU) return (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST, 0};
    return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, device};
}

static CUresult old_get_proc_address(const char *name, void **function, int version,
                                     cuuint64_t flags) {
    CUresult result = driver.cuGetProcAddress(name, function, version, flags, NULL);
    return result == CUDA_SUCCESS && !*function ? CUDA_ERROR_NOT_FOUND : result;
}

static CUresult old_context_create(CUcontext *context, unsigned flags, CUdevice device) {
    return driver.cuCtxCreate(context, NULL, flags, device);
}

static CUresult old_context_create_with_affinity(CUcontext *context, CUexecAffinityParam *affinity,
                                                 int count, unsigned flags, CUdevice device) {
    CUctxCreateParams params = {affinity, count, NULL};
    return driver.cuCtxCreate(context, count ? &params : NULL, flags, device);
}

/* On a GPU too, since cuCtxDetach counts no users. */
static CUresult old_context_attach(void) {
    complain("cuCtxAttach is not supported; use cuCtxGetCurrent");
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* Loaders insist on this symbol, though they call its successor. */
static CUresult old_narrow_copy(void) {
    complain("cuMemcpyDtoDAsync has 32-bit addresses, which are not supported; use its _v2");
    return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult old_prefetch(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
    return driver.cuMemPrefetchAsync(address, bytes, location_of(device), 0, stream);
}

static CUresult old_advise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                           CUdevice device) {
    return driver.cuMemAdvise(address, bytes, advice, location_of(device));
}

static CUresult old_capture_status(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id) {
    return driver.cuStreamGetCaptureInfo(stream, status, id, NULL, NULL, NULL, NULL);
}

static CUresult old_capture_info(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                 CUgraph *graph, const CUgraphNode **dependencies, size_t *count) {
    return driver.cuStreamGetCaptureInfo(stream, status, id, graph, dependencies, NULL, count);
}

static CUresult old_update_capture(CUstream stream, CUgraphNode *dependencies, size_t count,
                                   unsigned flags) {
    return driver.cuStreamUpdateCaptureDependencies(stream, dependencies, NULL, count, flags);
}

static CUresult old_add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                             size_t count, CUgraphNodeParams *params) {
    return driver.cuGraphAddNode(node, graph, dependencies, NULL, count, params);
}

static CUresult old_add_kernel_node(CUgraphNode *node, CUgraph graph,
                                    const CUgraphNode *dependencies, size_t count,
                                    const void *old) {
    CUDA_KERNEL_NODE_PARAMS params;
    return driver.cuGraphAddKernelNode(node, graph, dependencies, count, extend(old, &params));
}

static CUresult old_get_kernel_node(CUgraphNode node, void *old) {
    CUDA_KERNEL_NODE_PARAMS params;
    CUresult result = driver.cuGraphKernelNodeGetParams(node, old ? &params : NULL);
    if (old && result == CUDA_SUCCESS) memcpy(old, &params, OLD_KERNEL_NODE_BYTES);
    return result;
}

static CUresult old_set_kernel_node(CUgraphNode node, const void *old) {
    CUDA_KERNEL_NODE_PARAMS params;
    return driver.cuGraphKernelNodeSetParams(node, extend(old, &params));
}

static CUresult old_update_kernel_node(CUgraphExec exec, CUgraphNode node, const void *old) {
    CUDA_KERNEL_NODE_PARAMS params;
    return driver.cuGraphExecKernelNodeSetParams(exec, node, extend(old, &params));
}

static CUresult old_add_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                              size_t count) {
    return driver.cuGraphAddDependencies(graph, from, to, NULL, count);
}

static CUresult old_remove_edges(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                 size_t count) {
    return driver.cuGraphRemoveDependencies(graph, from, to, NULL, count);
}

static CUresult old_get_edges(CUgraph graph, CUgraphNode *from, CUgraphNode *to, size_t *count) {
    return driver.cuGraphGetEdges(graph, from, to, NULL, count);
}

static CUresult old_get_dependencies(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
    return driver.cuGraphNodeGetDependencies(node, nodes, NULL, count);
}

static CUresult old_get_dependents(CUgraphNode node, CUgraphNode *nodes, size_t *count) {
    return driver.cuGraphNodeGetDependentNodes(node, nodes, NULL, count);
}

static CUresult old_instantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *error_node,
                                char *log, size_t log_bytes) {
    if (error_node) *error_node = NULL;
    if (log && log_bytes) *log = '\0';
    return driver.cuGraphInstantiateWithFlags(exec, graph, 0);
}

static CUresult old_update_exec(CUgraphExec exec, CUgraph graph, CUgraphNode *error_node,
                                CUgraphExecUpdateResult *outcome) {
    CUgraphExecUpdateResultInfo info = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    CUresult result = driver.cuGraphExecUpdate(exec, graph, &info);
    if (error_node) *error_node = info.errorNode;
    if (outcome) *outcome = info.result;
    return result;
}

#define OLD(symbol, name, version, function)                                                       \
    __attribute__((used)) static void *const slot_##symbol = (void *)(function);                   \
    MACHINE_JUMP_THROUGH(EXPORT_PREFIX #symbol, "slot_" #symbol)
#include "api/driver_old_entries.def"

void *old_entry_find(const char *name, int version) {
    static const struct {
        const char *name;
        int before_version;
        void *function;
    } entries[] = {
#define OLD(symbol, name, version, function) {#name, version, (void *)(function)},
#include "api/driver_old_entries.def"
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (version < entries[i].before_version && strcmp(entries[i].name, name) == 0)
            return entries[i].function;
    return NULL;
}
