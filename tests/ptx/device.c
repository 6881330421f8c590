/* Runs a batch through the driver API. */
#include "forms.h"

#include <cuda.h>
#include <string.h>

enum { TEXTURE_WIDTH = BLOCK_THREADS, CHANNELS = 4 };

static void need(CUresult result, const char *call) {
    const char *name = "?";
    if (result == CUDA_SUCCESS) return;
    cuGetErrorName(result, &name);
    give_up("%s: %s", call, name);
}

#define NEED(call) need(call, #call)

static CUdeviceptr upload(const void *bytes, size_t size) {
    CUdeviceptr memory;
    NEED(cuMemAlloc(&memory, size));
    NEED(cuMemcpyHtoD(memory, bytes, size));
    return memory;
}

typedef struct {
    uint32_t channels[TEXTURE_WIDTH * 3 * 4 * CHANNELS];
} Texels;

static Texels make_texels(void) {
    Texels texels;
    for (uint32_t i = 0; i < COUNT_OF(texels.channels); i++)
        texels.channels[i] = texel_channel(i / CHANNELS, i % CHANNELS);
    return texels;
}

static CUDA_RESOURCE_DESC make_linear_memory(void) {
    Texels texels = make_texels();
    return (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_LINEAR,
                                .res.linear = {upload(&texels, sizeof texels),
                                               CU_AD_FORMAT_UNSIGNED_INT32, CHANNELS,
                                               sizeof texels}};
}

static CUDA_RESOURCE_DESC make_array(PtxModifier geometry, unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR shape = {
        .Width = TEXTURE_WIDTH, .Format = CU_AD_FORMAT_UNSIGNED_INT32, .NumChannels = CHANNELS};
    bool is_cube = geometry == MOD_cube || geometry == MOD_acube;
    bool is_layered = geometry == MOD_a1d || geometry == MOD_a2d || geometry == MOD_acube;
    shape.Height = geometry == MOD_1d || geometry == MOD_a1d ? 0 : 3;
    shape.Depth = geometry == MOD_3d ? 4 : is_layered ? 2 : 0;
    if (is_cube) {
        shape.Width = shape.Height = CUBE_WIDTH;
        shape.Depth = is_layered ? 12 : 6;
    }
    shape.Flags =
        flags | (is_cube ? CUDA_ARRAY3D_CUBEMAP : 0) | (is_layered ? CUDA_ARRAY3D_LAYERED : 0);
    CUarray array;
    NEED(cuArray3DCreate(&array, &shape));

    Texels texels = make_texels();
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = &texels,
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                          .dstArray = array,
                          .WidthInBytes = shape.Width * CHANNELS * sizeof(uint32_t),
                          .Height = shape.Height ? shape.Height : 1,
                          .Depth = shape.Depth ? shape.Depth : 1};
    copy.srcPitch = copy.WidthInBytes;
    copy.srcHeight = copy.Height;
    NEED(cuMemcpy3D(&copy));
    return (CUDA_RESOURCE_DESC){.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = array};
}

static CUdeviceptr make_handles(void) {
    unsigned long long handles[HANDLE_COUNT];
    for (unsigned i = 0; i < HANDLE_COUNT; i++) {
        PtxModifier geometry = geometries[i % GEOMETRY_COUNT];
        bool is_texture = i < GEOMETRY_COUNT || i == LINEAR_HANDLE;
        CUDA_RESOURCE_DESC resource =
            i == LINEAR_HANDLE ? make_linear_memory()
                               : make_array(geometry, is_texture ? 0 : CUDA_ARRAY3D_SURFACE_LDST);
        CUDA_TEXTURE_DESC sampling = {.flags = CU_TRSF_READ_AS_INTEGER};
        for (int axis = 0; axis < 3; axis++) sampling.addressMode[axis] = CU_TR_ADDRESS_MODE_CLAMP;
        if (is_texture)
            NEED(cuTexObjectCreate(&handles[i], &resource, &sampling, NULL));
        else
            NEED(cuSurfObjectCreate(&handles[i], &resource));
    }
    return upload(handles, sizeof handles);
}

static void open_device(void) {
    static CUcontext context;
    if (context) return;
    CUdevice device;
    NEED(cuInit(0));
    NEED(cuDeviceGet(&device, 0));
    NEED(cuDevicePrimaryCtxRetain(&context, device));
    NEED(cuCtxSetCurrent(context));
}

static CUdeviceptr upload_sources(const Batch *batch) {
    /* ldu reads here too, so there is always a column. */
    size_t count = (batch->sources.count + 1) * MOST_CASES;
    uint64_t *values = malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        size_t column = i / MOST_CASES;
        Source spare = {TYPE_B64, ROLE_ALONE};
        values[i] = operand_value(
            column < batch->sources.count ? batch->sources.items[column] : spare, i % MOST_CASES);
    }
    CUdeviceptr memory = upload(values, count * sizeof *values);
    free(values);
    return memory;
}

uint64_t *run_batch(const Batch *batch) {
    static CUdeviceptr handles;
    open_device();
    PtxOp op = batch->trials[0].form.op;
    if (!handles && op >= OP_TEX && op <= OP_SUQ) handles = make_handles();

    size_t bytes = (size_t)batch->column_count * batch->cases * sizeof(uint64_t);
    uint64_t *columns = calloc(1, bytes), constants[2] = {CONSTANTS};
    CUdeviceptr inputs = upload_sources(batch), outputs = upload(columns, bytes);
    void *arguments[] = {&inputs, &outputs, &handles, constants};
    unsigned threads = batch->cases < BLOCK_THREADS ? batch->cases : BLOCK_THREADS;
    CUmodule module = NULL;
    CUfunction kernel;
    CUresult result = cuModuleLoadData(&module, text_string(&batch->ptx));
    if (!result) result = cuModuleGetFunction(&kernel, module, "trials");
    if (!result)
        result = cuLaunchKernel(kernel, batch->cases / threads, 1, 1, threads, 1, 1, 0, NULL,
                                arguments, NULL);
    if (!result) result = cuMemcpyDtoH(columns, outputs, bytes);
    if (module) cuModuleUnload(module);
    cuMemFree(inputs);
    cuMemFree(outputs);
    if (!result) return columns;
    fprintf(stderr, "the batch of %s failed with error %d\n", batch->trials[0].form.text, result);
    free(columns);
    return NULL;
}
