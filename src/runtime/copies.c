/* Copying and setting memory. Each operation is written once, for its blocking and Async forms. */
#include "runtime/registry.h"
#include "runtime/runtime.h"

/* NULL for a blocking call, else the stream of an Async one. */
typedef const cudaStream_t *Queue;

#define ISSUE(queue, name, ...)                                                                    \
    ((queue) ? driver.name##Async(__VA_ARGS__, *(queue)) : driver.name(__VA_ARGS__))

/* Linear copies */

static CUresult copy_linear(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind,
                            Queue queue) {
    CUdeviceptr to = (CUdeviceptr)dst, from = (CUdeviceptr)src;
    if (bytes == 0) return CUDA_SUCCESS;
    switch (kind) {
    case cudaMemcpyHostToDevice: return ISSUE(queue, cuMemcpyHtoD, to, src, bytes);
    case cudaMemcpyDeviceToHost: return ISSUE(queue, cuMemcpyDtoH, dst, from, bytes);
    case cudaMemcpyDeviceToDevice: return ISSUE(queue, cuMemcpyDtoD, to, from, bytes);
    case cudaMemcpyHostToHost:
    case cudaMemcpyDefault: return ISSUE(queue, cuMemcpy, to, from, bytes);
    default: return RUNTIME_ERROR(InvalidMemcpyDirection);
    }
}

cudaError_t heddle_cudaMemcpy(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind) {
    return IN_CONTEXT(copy_linear(dst, src, bytes, kind, NULL));
}

cudaError_t heddle_cudaMemcpyAsync(void *dst, const void *src, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream) {
    return IN_CONTEXT(copy_linear(dst, src, bytes, kind, &stream));
}

static CUresult copy_peer(void *dst, int dst_device, const void *src, int src_device, size_t bytes,
                          Queue queue) {
    CUcontext to = NULL, from = NULL;
    CUresult result = primary_context(dst_device, &to) ?: primary_context(src_device, &from);
    if (result != CUDA_SUCCESS || bytes == 0) return result;
    return ISSUE(queue, cuMemcpyPeer, (CUdeviceptr)dst, to, (CUdeviceptr)src, from, bytes);
}

cudaError_t heddle_cudaMemcpyPeer(void *dst, int dst_device, const void *src, int src_device,
                                  size_t bytes) {
    return IN_CONTEXT(copy_peer(dst, dst_device, src, src_device, bytes, NULL));
}

cudaError_t heddle_cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
                                       size_t bytes, cudaStream_t stream) {
    return IN_CONTEXT(copy_peer(dst, dst_device, src, src_device, bytes, &stream));
}

/* Device variables */

CUresult locate_in_symbol(const void *symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                          cudaMemcpyKind host_kind, void **place) {
    CUdeviceptr address = 0;
    size_t size = 0;
    CUresult result = registry_variable(symbol, &address, &size);
    if (result != CUDA_SUCCESS) return result;
    if (offset > size || bytes > size - offset) return CUDA_ERROR_INVALID_VALUE;
    if (kind != host_kind && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return RUNTIME_ERROR(InvalidMemcpyDirection);
    *place = (void *)(address + offset);
    return CUDA_SUCCESS;
}

static CUresult copy_symbol(const void *symbol, size_t offset, void *other, size_t bytes,
                            cudaMemcpyKind kind, cudaMemcpyKind host_kind, Queue queue) {
    void *variable = NULL;
    if (bytes == 0) return CUDA_SUCCESS;
    CUresult result = locate_in_symbol(symbol, offset, bytes, kind, host_kind, &variable);
    if (result != CUDA_SUCCESS) return result;
    return host_kind == cudaMemcpyHostToDevice ? copy_linear(variable, other, bytes, kind, queue)
                                               : copy_linear(other, variable, bytes, kind, queue);
}

cudaError_t heddle_cudaMemcpyToSymbol(const void *symbol, const void *src, size_t bytes,
                                      size_t offset, cudaMemcpyKind kind) {
    return IN_CONTEXT(
        copy_symbol(symbol, offset, (void *)src, bytes, kind, cudaMemcpyHostToDevice, NULL));
}

cudaError_t heddle_cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind,
                                           cudaStream_t stream) {
    return IN_CONTEXT(
        copy_symbol(symbol, offset, (void *)src, bytes, kind, cudaMemcpyHostToDevice, &stream));
}

cudaError_t heddle_cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t bytes, size_t offset,
                                        cudaMemcpyKind kind) {
    return IN_CONTEXT(copy_symbol(symbol, offset, dst, bytes, kind, cudaMemcpyDeviceToHost, NULL));
}

cudaError_t heddle_cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t bytes,
                                             size_t offset, cudaMemcpyKind kind,
                                             cudaStream_t stream) {
    return IN_CONTEXT(
        copy_symbol(symbol, offset, dst, bytes, kind, cudaMemcpyDeviceToHost, &stream));
}

cudaError_t heddle_cudaGetSymbolAddress(void **address, const void *symbol) {
    size_t bytes;
    return IN_CONTEXT(address ? registry_variable(symbol, (CUdeviceptr *)address, &bytes)
                              : CUDA_ERROR_INVALID_VALUE);
}

cudaError_t heddle_cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    CUdeviceptr address;
    return IN_CONTEXT(bytes ? registry_variable(symbol, &address, bytes)
                            : CUDA_ERROR_INVALID_VALUE);
}

/* Pitched copies and arrays */

/* One side of a copy. Its x counts bytes. */
typedef struct {
    cudaArray_const_t array;
    const void *pointer;
    size_t pitch, height;
    cudaPos position;
    bool is_array;
} Side;

static Side in_memory(const void *pointer, size_t pitch) {
    return (Side){.pointer = pointer, .pitch = pitch};
}

static Side in_array(cudaArray_const_t array, size_t x, size_t y) {
    return (Side){.array = array, .position = {x, y, 0}, .is_array = true};
}

static CUresult side_type(const Side *side, cudaMemcpyKind kind, bool is_host, cudaExtent extent,
                          CUmemorytype *type) {
    if (side->is_array) {
        if (!side->array) return CUDA_ERROR_INVALID_HANDLE;
        *type = CU_MEMORYTYPE_ARRAY;
        return is_host ? RUNTIME_ERROR(InvalidMemcpyDirection) : CUDA_SUCCESS;
    }
    *type = kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
            : is_host                 ? CU_MEMORYTYPE_HOST
                                      : CU_MEMORYTYPE_DEVICE;
    bool several_rows = extent.height > 1 || extent.depth > 1;
    bool too_narrow = several_rows && side->pitch < extent.width;
    bool too_low = extent.depth > 1 && side->height < extent.height;
    return too_narrow || too_low ? RUNTIME_ERROR(InvalidPitchValue) : CUDA_SUCCESS;
}

static CUresult describe_sides(Side dst, Side src, cudaExtent extent, cudaMemcpyKind kind,
                               CUDA_MEMCPY3D *copy) {
    if ((unsigned)kind > cudaMemcpyDefault) return RUNTIME_ERROR(InvalidMemcpyDirection);
    *copy = (CUDA_MEMCPY3D){
        .WidthInBytes = extent.width, .Height = extent.height, .Depth = extent.depth};
#define FILL(side)                                                                                 \
    copy->side##XInBytes = (side).position.x;                                                      \
    copy->side##Y = (side).position.y;                                                             \
    copy->side##Z = (side).position.z;                                                             \
    copy->side##Array = (CUarray)(side).array;                                                     \
    copy->side##Host = (void *)(side).pointer;                                                     \
    copy->side##Device = (CUdeviceptr)(side).pointer;                                              \
    copy->side##Pitch = (side).pitch;                                                              \
    copy->side##Height = (side).height
    FILL(src);
    FILL(dst);
#undef FILL
    bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    return side_type(&src, kind, from_host, extent, &copy->srcMemoryType)
               ?: side_type(&dst, kind, to_host, extent, &copy->dstMemoryType);
}

static CUresult copy_2d(Side dst, Side src, size_t width, size_t height, cudaMemcpyKind kind,
                        Queue queue) {
    if (width == 0 || height == 0) return CUDA_SUCCESS;
    dst.height = src.height = height;
    CUDA_MEMCPY3D copy;
    return describe_sides(dst, src, (cudaExtent){width, height, 1}, kind, &copy)
               ?: ISSUE(queue, cuMemcpy3D, &copy);
}

cudaError_t heddle_cudaMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return IN_CONTEXT(
        copy_2d(in_memory(dst, dst_pitch), in_memory(src, src_pitch), width, height, kind, NULL));
}

cudaError_t heddle_cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    return IN_CONTEXT(copy_2d(in_memory(dst, dst_pitch), in_memory(src, src_pitch), width, height,
                              kind, &stream));
}

cudaError_t heddle_cudaMemcpy2DToArray(cudaArray_t dst, size_t x, size_t y, const void *src,
                                       size_t src_pitch, size_t width, size_t height,
                                       cudaMemcpyKind kind) {
    return IN_CONTEXT(
        copy_2d(in_array(dst, x, y), in_memory(src, src_pitch), width, height, kind, NULL));
}

cudaError_t heddle_cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void *src,
                                            size_t src_pitch, size_t width, size_t height,
                                            cudaMemcpyKind kind, cudaStream_t stream) {
    return IN_CONTEXT(
        copy_2d(in_array(dst, x, y), in_memory(src, src_pitch), width, height, kind, &stream));
}

cudaError_t heddle_cudaMemcpy2DFromArray(void *dst, size_t dst_pitch, cudaArray_const_t src,
                                         size_t x, size_t y, size_t width, size_t height,
                                         cudaMemcpyKind kind) {
    return IN_CONTEXT(
        copy_2d(in_memory(dst, dst_pitch), in_array(src, x, y), width, height, kind, NULL));
}

cudaError_t heddle_cudaMemcpy2DFromArrayAsync(void *dst, size_t dst_pitch, cudaArray_const_t src,
                                              size_t x, size_t y, size_t width, size_t height,
                                              cudaMemcpyKind kind, cudaStream_t stream) {
    return IN_CONTEXT(
        copy_2d(in_memory(dst, dst_pitch), in_array(src, x, y), width, height, kind, &stream));
}

cudaError_t heddle_cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y,
                                            cudaArray_const_t src, size_t src_x, size_t src_y,
                                            size_t width, size_t height, cudaMemcpyKind kind) {
    return IN_CONTEXT(copy_2d(in_array(dst, dst_x, dst_y), in_array(src, src_x, src_y), width,
                              height, kind, NULL));
}

/* A run of bytes that wraps from row to row of an array: the rest of a row, whole rows, the rest.
 */
static CUresult copy_run(Side array, const char *memory, size_t bytes, bool to_array,
                         cudaMemcpyKind kind, Queue queue) {
    cudaExtent extent;
    size_t element_bytes = 0;
    CUresult result = array_shape(array.array, &extent, &element_bytes);
    if (result != CUDA_SUCCESS) return result;
    size_t row = extent.width * element_bytes, rows = extent.height ?: 1;
    cudaPos *at = &array.position;
    if (bytes == 0) return CUDA_SUCCESS;
    if (at->y < rows) *at = (cudaPos){at->x % row, at->y + at->x / row, 0};
    if (at->y >= rows || bytes > (rows - at->y) * row - at->x) return CUDA_ERROR_INVALID_VALUE;

    while (bytes > 0 && result == CUDA_SUCCESS) {
        size_t width = row - at->x < bytes ? row - at->x : bytes;
        size_t height = width == row ? bytes / row : 1;
        Side linear = in_memory(memory, row);
        result = copy_2d(to_array ? array : linear, to_array ? linear : array, width, height, kind,
                         queue);
        memory += width * height;
        bytes -= width * height;
        *at = (cudaPos){0, at->y + height, 0};
    }
    return result;
}

cudaError_t heddle_cudaMemcpyToArray(cudaArray_t dst, size_t x, size_t y, const void *src,
                                     size_t bytes, cudaMemcpyKind kind) {
    return IN_CONTEXT(copy_run(in_array(dst, x, y), src, bytes, true, kind, NULL));
}

cudaError_t heddle_cudaMemcpyToArrayAsync(cudaArray_t dst, size_t x, size_t y, const void *src,
                                          size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return IN_CONTEXT(copy_run(in_array(dst, x, y), src, bytes, true, kind, &stream));
}

cudaError_t heddle_cudaMemcpyFromArray(void *dst, cudaArray_const_t src, size_t x, size_t y,
                                       size_t bytes, cudaMemcpyKind kind) {
    return IN_CONTEXT(copy_run(in_array(src, x, y), dst, bytes, false, kind, NULL));
}

cudaError_t heddle_cudaMemcpyFromArrayAsync(void *dst, cudaArray_const_t src, size_t x, size_t y,
                                            size_t bytes, cudaMemcpyKind kind,
                                            cudaStream_t stream) {
    return IN_CONTEXT(copy_run(in_array(src, x, y), dst, bytes, false, kind, &stream));
}

/* The rows of the two need not line up, so it goes by way of the host. */
cudaError_t heddle_cudaMemcpyArrayToArray(cudaArray_t dst, size_t dst_x, size_t dst_y,
                                          cudaArray_const_t src, size_t src_x, size_t src_y,
                                          size_t bytes, cudaMemcpyKind kind) {
    if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
        return record(RUNTIME_ERROR(InvalidMemcpyDirection));
    void *staging = malloc(bytes ?: 1);
    if (!staging) return record(CUDA_ERROR_OUT_OF_MEMORY);
    cudaError_t error =
        heddle_cudaMemcpyFromArray(staging, src, src_x, src_y, bytes, cudaMemcpyDeviceToHost)
            ?: heddle_cudaMemcpyToArray(dst, dst_x, dst_y, staging, bytes, cudaMemcpyHostToDevice);
    free(staging);
    return error;
}

/* Three dimensions */

/* Leaves `element_bytes` alone unless the side is an array. */
static CUresult read_side(cudaArray_const_t array, cudaPitchedPtr memory, cudaPos position,
                          Side *side, size_t *element_bytes) {
    *side = (Side){array, memory.ptr, memory.pitch, memory.ysize, position, array != NULL};
    if (!array == !memory.ptr) return CUDA_ERROR_INVALID_VALUE;
    if (!array) return CUDA_SUCCESS;

    cudaExtent extent;
    size_t other_side = *element_bytes;
    CUresult result = array_shape(array, &extent, element_bytes);
    if (result != CUDA_SUCCESS) return result;
    bool differ = other_side && other_side != *element_bytes;
    return differ || __builtin_mul_overflow(position.x, *element_bytes, &side->position.x)
               ? CUDA_ERROR_INVALID_VALUE
               : CUDA_SUCCESS;
}

CUresult describe_copy(const cudaMemcpy3DParms *parms, CUDA_MEMCPY3D *copy) {
    if (!parms) return CUDA_ERROR_INVALID_VALUE;
    Side src, dst;
    size_t element_bytes = 0;
    CUresult result =
        read_side(parms->srcArray, parms->srcPtr, parms->srcPos, &src, &element_bytes)
            ?: read_side(parms->dstArray, parms->dstPtr, parms->dstPos, &dst, &element_bytes);
    if (result != CUDA_SUCCESS) return result;

    cudaExtent extent = parms->extent;
    if (__builtin_mul_overflow(extent.width, element_bytes ?: 1, &extent.width))
        return CUDA_ERROR_INVALID_VALUE;
    return describe_sides(dst, src, extent, parms->kind, copy);
}

CUresult restate_copy(const CUDA_MEMCPY3D *copy, cudaMemcpy3DParms *parms) {
    static const cudaMemcpyKind kinds[2][2] = {{cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToHost},
                                               {cudaMemcpyHostToDevice, cudaMemcpyHostToHost}};
    if (!parms) return CUDA_ERROR_INVALID_VALUE;
    CUmemorytype from = copy->srcMemoryType, to = copy->dstMemoryType;
    CUarray array = from == CU_MEMORYTYPE_ARRAY ? copy->srcArray
                    : to == CU_MEMORYTYPE_ARRAY ? copy->dstArray
                                                : NULL;
    cudaExtent extent;
    size_t element_bytes = 1;
    CUresult result =
        array ? array_shape((cudaArray_t)array, &extent, &element_bytes) : CUDA_SUCCESS;
    if (result != CUDA_SUCCESS) return result;
    *parms = (cudaMemcpy3DParms){
        .extent = {copy->WidthInBytes / element_bytes, copy->Height, copy->Depth},
        .kind = from == CU_MEMORYTYPE_UNIFIED || to == CU_MEMORYTYPE_UNIFIED
                    ? cudaMemcpyDefault
                    : kinds[from == CU_MEMORYTYPE_HOST][to == CU_MEMORYTYPE_HOST]};
#define FILL(side, type)                                                                           \
    parms->side##Pos = (cudaPos){copy->side##XInBytes, copy->side##Y, copy->side##Z};              \
    if ((type) == CU_MEMORYTYPE_ARRAY) {                                                           \
        parms->side##Array = (cudaArray_t)copy->side##Array;                                       \
        parms->side##Pos.x /= element_bytes;                                                       \
    } else                                                                                         \
        parms->side##Ptr = (cudaPitchedPtr) {                                                      \
            (type) == CU_MEMORYTYPE_HOST ? (void *)copy->side##Host : (void *)copy->side##Device,  \
                copy->side##Pitch, 0, copy->side##Height                                           \
        }
    FILL(src, from);
    FILL(dst, to);
#undef FILL
    return CUDA_SUCCESS;
}

static CUresult copy_3d(const cudaMemcpy3DParms *parms, Queue queue) {
    if (parms && !(parms->extent.width && parms->extent.height && parms->extent.depth))
        return CUDA_SUCCESS;
    CUDA_MEMCPY3D copy;
    return describe_copy(parms, &copy) ?: ISSUE(queue, cuMemcpy3D, &copy);
}

cudaError_t heddle_cudaMemcpy3D(const cudaMemcpy3DParms *parms) {
    return IN_CONTEXT(copy_3d(parms, NULL));
}

cudaError_t heddle_cudaMemcpy3DAsync(const cudaMemcpy3DParms *parms, cudaStream_t stream) {
    return IN_CONTEXT(copy_3d(parms, &stream));
}

/* Addresses are unified, so they tell the driver which devices are meant. */
static CUresult copy_3d_peer(const cudaMemcpy3DPeerParms *peer, Queue queue) {
    if (!peer) return CUDA_ERROR_INVALID_VALUE;
    cudaMemcpy3DParms parms = {
        peer->srcArray, peer->srcPos, peer->srcPtr, peer->dstArray,
        peer->dstPos,   peer->dstPtr, peer->extent, cudaMemcpyDeviceToDevice};
    return check_device(peer->srcDevice) ?: check_device(peer->dstDevice) ?: copy_3d(&parms, queue);
}

cudaError_t heddle_cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *parms) {
    return IN_CONTEXT(copy_3d_peer(parms, NULL));
}

cudaError_t heddle_cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *parms, cudaStream_t stream) {
    return IN_CONTEXT(copy_3d_peer(parms, &stream));
}

/* Setting */

static CUresult set_2d(void *dst, size_t pitch, int value, size_t width, size_t height,
                       Queue queue) {
    if (width == 0 || height == 0) return CUDA_SUCCESS;
    if (height == 1) return ISSUE(queue, cuMemsetD8, (CUdeviceptr)dst, (unsigned char)value, width);
    return ISSUE(queue, cuMemsetD2D8, (CUdeviceptr)dst, pitch, (unsigned char)value, width, height);
}

static CUresult set_3d(cudaPitchedPtr dst, int value, cudaExtent extent, Queue queue) {
    size_t rows = 0;
    if (extent.width == 0 || extent.height == 0) return CUDA_SUCCESS;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return CUDA_ERROR_INVALID_VALUE;
    if ((extent.depth > 1 || dst.ysize) && extent.height > dst.ysize)
        return CUDA_ERROR_INVALID_VALUE;
    if (extent.height == dst.ysize)
        return set_2d(dst.ptr, dst.pitch, value, extent.width, rows, queue);

    CUresult result = CUDA_SUCCESS;
    for (size_t z = 0; z < extent.depth && result == CUDA_SUCCESS; z++)
        result = set_2d((char *)dst.ptr + z * dst.pitch * dst.ysize, dst.pitch, value, extent.width,
                        extent.height, queue);
    return result;
}

cudaError_t heddle_cudaMemset(void *dst, int value, size_t bytes) {
    return IN_CONTEXT(set_2d(dst, bytes, value, bytes, 1, NULL));
}

cudaError_t heddle_cudaMemsetAsync(void *dst, int value, size_t bytes, cudaStream_t stream) {
    return IN_CONTEXT(set_2d(dst, bytes, value, bytes, 1, &stream));
}

cudaError_t heddle_cudaMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height) {
    return IN_CONTEXT(set_2d(dst, pitch, value, width, height, NULL));
}

cudaError_t heddle_cudaMemset2DAsync(void *dst, size_t pitch, int value, size_t width,
                                     size_t height, cudaStream_t stream) {
    return IN_CONTEXT(set_2d(dst, pitch, value, width, height, &stream));
}

cudaError_t heddle_cudaMemset3D(cudaPitchedPtr dst, int value, cudaExtent extent) {
    return IN_CONTEXT(set_3d(dst, value, extent, NULL));
}

cudaError_t heddle_cudaMemset3DAsync(cudaPitchedPtr dst, int value, cudaExtent extent,
                                     cudaStream_t stream) {
    return IN_CONTEXT(set_3d(dst, value, extent, &stream));
}
