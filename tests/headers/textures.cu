/* Texture fetches and surface accesses pass their coordinates and types on in the right order. */
#include "expect.h"

enum { SIDE = 4, LAYERS = 12 };

__host__ __device__ float texel(int x, int y, int z) { return x + 10 * y + 100 * z; }

static cudaResourceDesc filled_array(int height, int depth, unsigned flags) {
    float texels[SIDE * SIDE * LAYERS], *next = texels;
    int rows = max(height, 1), planes = max(depth, 1);
    for (int z = 0; z < planes; z++)
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < SIDE; x++) *next++ = texel(x, y, z);
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(SIDE, height, depth),
                      flags);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(texels, SIDE * sizeof(float), SIDE, rows);
    copy.dstArray = resource.res.array.array;
    copy.extent = make_cudaExtent(SIDE, rows, planes);
    copy.kind = cudaMemcpyHostToDevice;
    EXPECT(!cudaMemcpy3D(&copy));
    return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource,
                                      cudaTextureReadMode mode = cudaReadModeElementType) {
    cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
    sampling.readMode = mode;
    cudaTextureObject_t object = 0;
    EXPECT(!cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    return object;
}

static cudaSurfaceObject_t surface_of(cudaResourceDesc resource) {
    cudaSurfaceObject_t object = 0;
    EXPECT(!cudaCreateSurfaceObject(&object, &resource));
    return object;
}

struct Textures {
    cudaTextureObject_t line, plane, volume, lines, planes, cube, cubes, bytes, normalized;
};

__global__ void fetch(Textures t) {
    EXPECT(tex1D<float>(t.line, 2.5f) == 2 && tex1DLod<float>(t.line, 1.5f, 0) == 1);
    EXPECT(tex2D<float>(t.plane, 1, 3) == 31 && tex2DLod<float>(t.plane, 2, 1, 0) == 12);
    EXPECT(tex3D<float>(t.volume, 1, 2, 3) == 321 && tex3DLod<float>(t.volume, 3, 2, 1, 0) == 123);
    EXPECT(tex1DLayered<float>(t.lines, 3, 2) == 203);
    EXPECT(tex2DLayered<float>(t.planes, 1, 2, 5) == 521);
    EXPECT(texCubemap<float>(t.cube, 0.1f, 1, 0.6f) == 232);
    EXPECT(texCubemapLayered<float>(t.cubes, 0.1f, 1, 0.6f, 1) == 832);
    EXPECT(tex1DGrad<float>(t.line, 1.5f, 0, 0) == 1);
    EXPECT(tex2DGrad<float>(t.plane, 1.5f, 2.5f, {}, {}) == 21);
    EXPECT(tex3DGrad<float>(t.volume, 1.5f, 2.5f, 0.5f, {}, {}) == 21);
    float4 around = tex2Dgather<float4>(t.plane, 2, 1);
    EXPECT(around.x == 11 && around.y == 12 && around.z == 2 && around.w == 1);
    char4 bytes;
    tex1Dfetch(&bytes, t.bytes, 1);
    EXPECT(bytes.x == -127 && bytes.y == 5 && bytes.w == 127);
    float4 scaled = tex1Dfetch<float4>(t.normalized, 1);
    EXPECT(scaled.x == -1 && scaled.z == 0 && scaled.w == 1);
}

struct Surfaces {
    cudaSurfaceObject_t line, plane, volume, lines, planes;
};

__global__ void write_surfaces(Surfaces s) {
    surf1Dwrite(-1.f, s.line, 4);
    surf2Dwrite(make_float2(-2, -3), s.plane, 8, 1);
    surf2Dwrite(-9.f, s.plane, 16, 0, cudaBoundaryModeZero);
    surf3Dwrite(make_float4(-4, -5, -6, -7), s.volume, 0, 2, 3);
    surf1DLayeredwrite((unsigned short)0x1234, s.lines, 2, 1);
    surf2DLayeredwrite((unsigned char)0x56, s.planes, 1, 2, 3);
}

__global__ void read_surfaces(Surfaces s) {
    EXPECT(surf1Dread<float>(s.line, 4) == -1 && surf1Dread<float>(s.line, 8) == 2);
    float value;
    surf2Dread(&value, s.plane, 12, 1);
    EXPECT(value == -3 && surf2Dread<float>(s.plane, 16, 0, cudaBoundaryModeZero) == 0);
    EXPECT(surf2Dread<float>(s.plane, 40, 9, cudaBoundaryModeClamp) == 33);
    EXPECT(surf3Dread<float4>(s.volume, 0, 2, 3).z == -6);
    EXPECT(surf3Dread<float2>(s.volume, 8, 3, 2).y == 233);
    EXPECT(surf1DLayeredread<unsigned short>(s.lines, 2, 1) == 0x1234);
    EXPECT(surf2DLayeredread<unsigned char>(s.planes, 1, 2, 3) == 0x56);
    EXPECT(surf2DLayeredread<float>(s.planes, 4, 2, 3) == 321);
}

#ifdef __HEDDLE__
texture<char4, 1, cudaReadModeNormalizedFloat> byte_reference;
static texture<float, cudaTextureType2D> plane_reference;
surface<void, 2> surface_reference;

__global__ void through_references(float between) {
    EXPECT(tex1Dfetch(byte_reference, 1).w == 1 && tex2D(plane_reference, 2, 1.5f) == between);
    EXPECT(surf2Dread<float>(surface_reference, 8, 3) == 32);
    float4 around = tex2Dgather(plane_reference, 2, 1);
    EXPECT(around.x == 11 && around.z == 2);
}

static void test_references(const char4 *bytes) {
    cudaArray_t plane =
        filled_array(SIDE, 0, cudaArraySurfaceLoadStore | cudaArrayTextureGather).res.array.array;
    EXPECT(!cudaBindTexture(nullptr, byte_reference, bytes, 2 * sizeof *bytes));
    EXPECT(!cudaBindTextureToArray(plane_reference, plane));
    EXPECT(!cudaBindSurfaceToArray(surface_reference, plane));
    through_references<<<1, 1>>>(12);

    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    EXPECT(!cudaBindTextureToArray(&plane_reference, plane, &format));
    plane_reference.filterMode = cudaFilterModeLinear;
    EXPECT(!cudaBindTexture(nullptr, byte_reference, bytes));
    through_references<<<1, 1>>>(11.5f);
    EXPECT(!cudaUnbindTexture(plane_reference));
}
#endif

int main() {
    const char4 values[] = {{}, {-127, 5, 0, 127}};
    cudaResourceDesc bytes = {cudaResourceTypeLinear};
    bytes.res.linear = {nullptr, cudaCreateChannelDesc<char4>(), sizeof values};
    cudaMalloc(&bytes.res.linear.devPtr, sizeof values);
    cudaMemcpy(bytes.res.linear.devPtr, values, sizeof values, cudaMemcpyHostToDevice);
    fetch<<<1, 1>>>({texture_of(filled_array(0, 0, 0)),
                     texture_of(filled_array(SIDE, 0, cudaArrayTextureGather)),
                     texture_of(filled_array(SIDE, SIDE, 0)),
                     texture_of(filled_array(0, LAYERS, cudaArrayLayered)),
                     texture_of(filled_array(SIDE, LAYERS, cudaArrayLayered)),
                     texture_of(filled_array(SIDE, 6, cudaArrayCubemap)),
                     texture_of(filled_array(SIDE, LAYERS, cudaArrayCubemap | cudaArrayLayered)),
                     texture_of(bytes), texture_of(bytes, cudaReadModeNormalizedFloat)});

    const unsigned plain = cudaArraySurfaceLoadStore, layered = plain | cudaArrayLayered;
    Surfaces surfaces = {
        surface_of(filled_array(0, 0, plain)), surface_of(filled_array(SIDE, 0, plain)),
        surface_of(filled_array(SIDE, SIDE, plain)), surface_of(filled_array(0, LAYERS, layered)),
        surface_of(filled_array(SIDE, LAYERS, layered))};
    write_surfaces<<<1, 1>>>(surfaces);
    read_surfaces<<<1, 1>>>(surfaces);
#ifdef __HEDDLE__
    test_references((const char4 *)bytes.res.linear.devPtr);
#endif
    return verdict();
}
