/* CUDA's copies. Every form is restated as the most general one, CUDA_MEMCPY3D. */
#include "driver/array.h"
#include "driver/capture.h"
#include "driver/transfer.h"

/* Beyond this, an asynchronous upload from pageable memory waits for its stream, as on a GPU. */
enum { MOST_STAGED_BYTES = 2 << 20 };

typedef struct {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t x, y, z, pitch, height;
} Side;

#define SIDE(copy, side)                                                                           \
    (Side) {                                                                                       \
        (copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device, (copy)->side##Array,   \
            (copy)->side##XInBytes, (copy)->side##Y, (copy)->side##Z, (copy)->side##Pitch,         \
            (copy)->side##Height                                                                   \
    }

static bool fits(size_t start, size_t count, size_t limit) {
    return start <= limit && count <= limit - start;
}

static CUresult resolve_array(const Side *side, const Transfer *box, Region *region) {
    FIND(Array, array, side->array);
    const TextureLevel *level = &array->level;
    REQUIRE(fits(side->x, box->width, level->size[0] * array->texel_bytes) &&
            fits(side->y, box->height, level->size[1]) &&
            fits(side->z, box->depth, level->size[2]));
    *region = (Region){level->bytes, level->pitch, level->slice_pitch, array->storage};
    region->bytes += side->x + side->y * level->pitch + side->z * level->slice_pitch;
    return CUDA_SUCCESS;
}

/* Addresses are unified, so a side that is said to be the host's may be any memory. */
static CUresult resolve_side(Side side, const Transfer *box, Region *region) {
    if (side.type == CU_MEMORYTYPE_ARRAY) return resolve_array(&side, box, region);
    REQUIRE(side.type >= CU_MEMORYTYPE_HOST && side.type <= CU_MEMORYTYPE_UNIFIED);
    uint64_t address = side.type == CU_MEMORYTYPE_HOST ? (uintptr_t)side.host : side.device;
    if (!side.pitch) side.pitch = side.x + box->width;
    if (!side.height) side.height = side.y + box->height;
    REQUIRE(address && box->width <= side.pitch && box->height <= side.height);
    REQUIRE(side.x <= side.pitch - box->width && side.y <= side.height - box->height);
    *region = (Region){.pitch = side.pitch, .slice_pitch = side.pitch * side.height};
    address += side.x + side.y * region->pitch + side.z * region->slice_pitch;

    size_t span = transfer_span(box, region);
    if ((region->allocation = allocation_holding(&address, span, region == &box->to))) {
        region->bytes = allocation_bytes(region->allocation, address);
        return CUDA_SUCCESS;
    }
    REQUIRE(side.type != CU_MEMORYTYPE_DEVICE && span <= PTRDIFF_MAX);
    REQUIRE(!window_holds(address) && !allocation_find(&address));
    region->bytes = (char *)(uintptr_t)address;
    return CUDA_SUCCESS;
}

static CUresult resolve(const CUDA_MEMCPY3D *copy, Transfer *transfer) {
    *transfer =
        (Transfer){.width = copy->WidthInBytes, .height = copy->Height, .depth = copy->Depth};
    if (transfer_is_empty(transfer)) return CUDA_SUCCESS;
    TRY(resolve_side(SIDE(copy, dst), transfer, &transfer->to));
    return resolve_side(SIDE(copy, src), transfer, &transfer->from);
}

CUresult copy_prepare(const CUDA_MEMCPY3D *copy, Context *context, Command **command) {
    Transfer transfer;
    TRY(resolve(copy, &transfer));
    NEED_MEMORY(!command || (*command = transfer_command(&transfer, context)));
    return CUDA_SUCCESS;
}

static bool is_on_device(const Region *region) {
    return region->allocation && allocation_is_on_device(region->allocation);
}

static bool is_on_host(const Region *region) {
    return !region->allocation || allocation_is_on_host(region->allocation);
}

/* A blocking copy within or between devices is in the legacy stream of each context it touches. */
static CUresult submit_on_devices(const Transfer *transfer, Stream *stream) {
    Context *context = stream->object.context;
    Context *owners[] = {transfer->to.allocation->context, transfer->from.allocation->context};
    Command *command = transfer_command(transfer, context);
    NEED_MEMORY(command);
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (owners[i] && owners[i] != context && !owners[i]->is_closed &&
            (!i || owners[1] != owners[0]))
            stream_append(owners[i]->legacy_stream, command);
    return stream_submit(stream, command);
}

/* Any copy is done with pageable memory when it returns. Otherwise a blocking one waits unless it
 * stays on the device, and an asynchronous one only if it stays on the host. */
static CUresult submit(const CUDA_MEMCPY3D *copy, CUstream handle, bool is_async) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    Context *context = stream->object.context;
    Transfer transfer;
    REQUIRE(copy);
    TRY(resolve(copy, &transfer));
    if (transfer_is_empty(&transfer)) return CUDA_SUCCESS;
    if (stream->capture)
        return capture_add(stream, &(Operation){CU_GRAPH_NODE_TYPE_MEMCPY, .copy = *copy});

    transfer.is_async = is_async;
    const Region *to = &transfer.to, *from = &transfer.from;
    bool waits = is_async
                     ? !to->allocation || (is_on_host(to) && is_on_host(from))
                     : !is_on_device(to) || !is_on_device(from) ||
                           to->allocation->syncs_operations || from->allocation->syncs_operations;
    if (waits) return transfer_and_wait(&transfer, stream);
    if (!is_async) return submit_on_devices(&transfer, stream);
    if (from->allocation) return stream_submit(stream, transfer_command(&transfer, context));
    if (stream_is_busy(stream) && transfer_span(&transfer, from) <= MOST_STAGED_BYTES)
        return stream_submit(stream, transfer_staged_command(&transfer, context));
    return transfer_and_wait(&transfer, stream);
}

/* ---- Boxes ---- */

#define PLANE_OF(copy, side)                                                                       \
    .side##XInBytes = (copy)->side##XInBytes, .side##Y = (copy)->side##Y,                          \
    .side##MemoryType = (copy)->side##MemoryType, .side##Host = (copy)->side##Host,                \
    .side##Device = (copy)->side##Device, .side##Array = (copy)->side##Array,                      \
    .side##Pitch = (copy)->side##Pitch

static CUresult submit_plane(const CUDA_MEMCPY2D *copy, CUstream stream, bool is_async) {
    REQUIRE(copy);
    CUDA_MEMCPY3D box = {PLANE_OF(copy, src), PLANE_OF(copy, dst),
                         .WidthInBytes = copy->WidthInBytes, .Height = copy->Height, .Depth = 1};
    return submit(&box, stream, is_async);
}

CUresult cpu_cuMemcpy2D(const CUDA_MEMCPY2D *copy) { return submit_plane(copy, NULL, false); }

CUresult cpu_cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy) { return cpu_cuMemcpy2D(copy); }

CUresult cpu_cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    return submit_plane(copy, stream, true);
}

CUresult cpu_cuMemcpy3D(const CUDA_MEMCPY3D *copy) { return submit(copy, NULL, false); }

CUresult cpu_cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    return submit(copy, stream, true);
}

/* ---- Runs of bytes ---- */

#define HOST(side, pointer) .side##MemoryType = CU_MEMORYTYPE_HOST, .side##Host = (pointer)
#define DEVICE(side, address) .side##MemoryType = CU_MEMORYTYPE_DEVICE, .side##Device = (address)
#define EITHER(side, address) .side##MemoryType = CU_MEMORYTYPE_UNIFIED, .side##Device = (address)
#define ARRAY(side, array, offset)                                                                 \
    .side##MemoryType = CU_MEMORYTYPE_ARRAY, .side##Array = (array), .side##XInBytes = (offset)
#define RUN(size, ...)                                                                             \
    (&(CUDA_MEMCPY3D){__VA_ARGS__, .WidthInBytes = (size), .Height = 1, .Depth = 1})

CUresult cpu_cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return submit(RUN(size, EITHER(dst, to), EITHER(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return submit(RUN(size, EITHER(dst, to), EITHER(src, from)), stream, true);
}

CUresult cpu_cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
    return submit(RUN(size, DEVICE(dst, to), HOST(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    return submit(RUN(size, DEVICE(dst, to), HOST(src, from)), stream, true);
}

CUresult cpu_cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) {
    return submit(RUN(size, HOST(dst, to), DEVICE(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    return submit(RUN(size, HOST(dst, to), DEVICE(src, from)), stream, true);
}

CUresult cpu_cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t size) {
    return submit(RUN(size, DEVICE(dst, to), DEVICE(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    return submit(RUN(size, DEVICE(dst, to), DEVICE(src, from)), stream, true);
}

CUresult cpu_cuMemcpyHtoA(CUarray to, size_t offset, const void *from, size_t size) {
    return submit(RUN(size, ARRAY(dst, to, offset), HOST(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyHtoAAsync(CUarray to, size_t offset, const void *from, size_t size,
                               CUstream stream) {
    return submit(RUN(size, ARRAY(dst, to, offset), HOST(src, from)), stream, true);
}

CUresult cpu_cuMemcpyAtoH(void *to, CUarray from, size_t offset, size_t size) {
    return submit(RUN(size, HOST(dst, to), ARRAY(src, from, offset)), NULL, false);
}

CUresult cpu_cuMemcpyAtoHAsync(void *to, CUarray from, size_t offset, size_t size,
                               CUstream stream) {
    return submit(RUN(size, HOST(dst, to), ARRAY(src, from, offset)), stream, true);
}

CUresult cpu_cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t size) {
    return submit(RUN(size, ARRAY(dst, to, offset), DEVICE(src, from)), NULL, false);
}

CUresult cpu_cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t size) {
    return submit(RUN(size, DEVICE(dst, to), ARRAY(src, from, offset)), NULL, false);
}

CUresult cpu_cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                          size_t size) {
    return submit(RUN(size, ARRAY(dst, to, to_offset), ARRAY(src, from, from_offset)), NULL, false);
}

/* ---- Between devices, whose addresses already say which they are ---- */

static CUresult check_peers(CUcontext to, CUcontext from, CUstream handle) {
    ENTER_DRIVER();
    FIND(Context, target, to);
    FIND(Context, source, from);
    FIND_STREAM(stream, handle);
    return capture_forbid_in(stream);
}

CUresult cpu_cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                          CUcontext from_context, size_t size) {
    TRY(check_peers(to_context, from_context, NULL));
    return cpu_cuMemcpyDtoD(to, from, size);
}

CUresult cpu_cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                               CUcontext from_context, size_t size, CUstream stream) {
    TRY(check_peers(to_context, from_context, stream));
    return cpu_cuMemcpyDtoDAsync(to, from, size, stream);
}

static CUresult submit_between_peers(const CUDA_MEMCPY3D_PEER *copy, CUstream stream,
                                     bool is_async) {
    REQUIRE(copy);
    union {
        CUDA_MEMCPY3D_PEER peer;
        CUDA_MEMCPY3D box;
    } same_layout = {*copy};
    return submit(&same_layout.box, stream, is_async);
}

CUresult cpu_cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy) {
    return submit_between_peers(copy, NULL, false);
}

CUresult cpu_cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    return submit_between_peers(copy, stream, true);
}
