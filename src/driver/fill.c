/* CUDA's memsets. */
#include "driver/capture.h"
#include "driver/transfer.h"

static CUresult resolve(const CUDA_MEMSET_NODE_PARAMS *fill, Transfer *transfer) {
    unsigned element = fill->elementSize;
    *transfer =
        (Transfer){.to.pitch = fill->pitch, .height = fill->height, .depth = 1, .is_fill = true};
    REQUIRE(element == 1 || element == 2 || element == 4);
    REQUIRE(!__builtin_mul_overflow(fill->width, element, &transfer->width));
    if (transfer_is_empty(transfer)) return CUDA_SUCCESS;
    REQUIRE(fill->dst % element == 0);
    REQUIRE(fill->height == 1 || (fill->pitch % element == 0 && fill->pitch >= transfer->width));
    uint32_t mask = UINT32_MAX >> (32 - 8 * element);
    transfer->pattern = (fill->value & mask) * (UINT32_MAX / mask);

    uint64_t address = fill->dst;
    transfer->to.allocation =
        allocation_holding(&address, transfer_span(transfer, &transfer->to), true);
    REQUIRE(transfer->to.allocation);
    transfer->to.bytes = allocation_bytes(transfer->to.allocation, address);
    return CUDA_SUCCESS;
}

CUresult fill_prepare(const CUDA_MEMSET_NODE_PARAMS *fill, Context *context, Command **command) {
    Transfer transfer;
    TRY(resolve(fill, &transfer));
    NEED_MEMORY(!command || (*command = transfer_command(&transfer, context)));
    return CUDA_SUCCESS;
}

/* Even the blocking forms return at once, unless the host can see the memory. */
static CUresult submit(CUDA_MEMSET_NODE_PARAMS fill, CUstream handle, bool is_async) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    Transfer transfer;
    TRY(resolve(&fill, &transfer));
    if (transfer_is_empty(&transfer)) return CUDA_SUCCESS;
    if (stream->capture)
        return capture_add(stream, &(Operation){CU_GRAPH_NODE_TYPE_MEMSET, .fill = fill});
    const Allocation *target = transfer.to.allocation;
    if (!is_async && (!allocation_is_on_device(target) || target->syncs_operations))
        return transfer_and_wait(&transfer, stream);
    return stream_submit(stream, transfer_command(&transfer, stream->object.context));
}

#define PLANE(to, pitch, value, width, height)                                                     \
    (CUDA_MEMSET_NODE_PARAMS) { to, pitch, value, sizeof(value), width, height }

#define MEMSETS(D, Element)                                                                        \
    CUresult cpu_cuMemset##D(CUdeviceptr to, Element value, size_t count) {                        \
        return submit(PLANE(to, 0, value, count, 1), NULL, false);                                 \
    }                                                                                              \
    CUresult cpu_cuMemset##D##Async(CUdeviceptr to, Element value, size_t count,                   \
                                    CUstream stream) {                                             \
        return submit(PLANE(to, 0, value, count, 1), stream, true);                                \
    }                                                                                              \
    CUresult cpu_cuMemsetD2##D(CUdeviceptr to, size_t pitch, Element value, size_t width,          \
                               size_t height) {                                                    \
        return submit(PLANE(to, pitch, value, width, height), NULL, false);                        \
    }                                                                                              \
    CUresult cpu_cuMemsetD2##D##Async(CUdeviceptr to, size_t pitch, Element value, size_t width,   \
                                      size_t height, CUstream stream) {                            \
        return submit(PLANE(to, pitch, value, width, height), stream, true);                       \
    }

MEMSETS(D8, unsigned char)
MEMSETS(D16, unsigned short)
MEMSETS(D32, unsigned)
