// What arrays, textures and surfaces are accepted, and what they read back.
#include "show.h"

static const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), bytes = cudaCreateChannelDesc<unsigned char>(), ints = cudaCreateChannelDesc<int>();

static cudaError_t try_array(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
    cudaArray_t array = nullptr;
    cudaError_t error = cudaMalloc3DArray(&array, &format, extent, flags);
    if (!error && !array) printf("null: ");
    if (!error) cudaFreeArray(array);
    return error;
}

static cudaResourceDesc linear(void *memory, cudaChannelFormatDesc format, size_t size) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory, format, size};
    return resource;
}

static cudaResourceDesc pitched(void *memory, size_t width, size_t height, size_t pitch) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {memory, floats, width, height, pitch};
    return resource;
}

static cudaResourceDesc array_of(cudaChannelFormatDesc format, unsigned flags = 0) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaMallocArray(&resource.res.array.array, &format, 8, 8, flags);
    return resource;
}

static cudaError_t try_texture(cudaResourceDesc resource, int filter = 0, int read = 0, int address = 0, int normalized = 0) {
    cudaTextureDesc how = {{(cudaTextureAddressMode)address}, (cudaTextureFilterMode)filter, (cudaTextureReadMode)read};
    cudaTextureObject_t texture;
    how.normalizedCoords = normalized;
    cudaError_t error = cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    if (error) return error;
    cudaGetTextureObjectTextureDesc(&how, texture);
    printf("(%d %d %d %d) ", how.filterMode, how.readMode, how.addressMode[0], how.normalizedCoords);
    return cudaDestroyTextureObject(texture);
}

static cudaError_t try_surface(cudaResourceDesc resource) {
    cudaSurfaceObject_t surface;
    cudaError_t error = cudaCreateSurfaceObject(&surface, &resource);
    return error ? error : cudaDestroySurfaceObject(surface);
}

int main() {
    static char host[4096];
    char *d, *pinned, *managed;
    cudaArray_t array, level;
    cudaMipmappedArray_t mipmap;
    cudaMalloc(&d, 4096), cudaMallocHost(&pinned, 4096), cudaMallocManaged(&managed, 4096);
    SHOW(try_array(floats, {0, 0, 0}));
    SHOW(try_array(floats, {0, 4, 0}));
    SHOW(try_array(floats, {4, 0, 4}));
    SHOW(try_array(floats, {4, 0, 4}, cudaArrayLayered));
    SHOW(try_array(floats, {4, 4, 0}, cudaArrayLayered));
    SHOW(try_array(floats, {4, 4, 12}, cudaArrayCubemap));
    SHOW(try_array(floats, {4, 0, 0}, cudaArrayTextureGather));
    SHOW(try_array(floats, {131072, 0, 0}));
    SHOW(try_array(floats, {131073, 0, 0}));
    SHOW(try_array(floats, {32769, 0, 0}, cudaArraySurfaceLoadStore));
    SHOW(try_array(floats, {4, 65537, 0}));
    SHOW(try_array(floats, {16384, 16384, 16384}));
    SHOW(try_array(floats, {4, 4, 0}, 0x1000));
    SHOW(try_array({32, 32, 32, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
    SHOW(try_array({64, 0, 0, 0, cudaChannelFormatKindFloat}, {4, 4, 0}));
    SHOW(try_array({8, 16, 0, 0, cudaChannelFormatKindSigned}, {4, 4, 0}));
    SHOW(try_array({8, 0, 0, 0, cudaChannelFormatKindNone}, {4, 4, 0}));
    SHOW(cudaMallocArray(&array, &floats, 4, 4, cudaArrayLayered));
    SHOW(cudaMallocArray(&array, nullptr, 4, 4));
    SHOW(cudaMallocArray(&array, &floats, 4, 4));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 17, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 15, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 1, 0, host, 16, 4, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 1, host, 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 8, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 0, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, host, 16, 16, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 0, d, 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, host, 16, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 0, 0, host, 65, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 0, 0, host, 63, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 16, 0, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToArray(array, 0, 4, host, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMallocMipmappedArray(&mipmap, &floats, {8, 8, 0}, 0));
    SHOW(cudaMallocMipmappedArray(&mipmap, &floats, {8, 8, 0}, 9));
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 4));
    SHOW(cudaGetMipmappedArrayLevel(&level, mipmap, 3));
    SHOW(cudaFreeArray(level));
    SHOW(cudaFreeMipmappedArray(mipmap));
    SHOW(cudaFreeMipmappedArray(nullptr));
    SHOW(try_texture(linear(d, floats, 4096)));
    SHOW(try_texture(linear(d, floats, 0)));
    SHOW(try_texture(linear(d, floats, 3)));
    SHOW(try_texture(linear(d, floats, 4100)));
    SHOW(try_texture(linear(d + 4, floats, 16)));
    SHOW(try_texture(linear(d + 32, floats, 16)));
    SHOW(try_texture(linear(d + 256, floats, 16)));
    SHOW(try_texture(linear(d + 512, floats, 16)));
    SHOW(try_texture(linear(nullptr, floats, 16)));
    SHOW(try_texture(linear(host, floats, 16)));
    SHOW(try_texture(linear(pinned, floats, 16)));
    SHOW(try_texture(linear(managed, floats, 16)));
    SHOW(try_texture(linear(d, floats, 16), 1, 0, 3, 1));
    SHOW(try_texture(linear(d, ints, 16), 1));
    SHOW(try_texture(linear(d, floats, 16), 0, 1));
    SHOW(try_texture(pitched(d, 4, 4, 32)));
    SHOW(try_texture(pitched(d, 4, 4, 16)));
    SHOW(try_texture(pitched(d, 9, 4, 32)));
    SHOW(try_texture(pitched(d + 32, 4, 4, 32)));
    SHOW(try_texture(pitched(d, 4, 0, 32)));
    SHOW(try_texture(pitched(d, 4, 200, 32)));
    SHOW(try_texture(array_of(floats), 1, 1));
    SHOW(try_texture(array_of(floats), 0, 0, 2));
    SHOW(try_texture(array_of(floats), 0, 0, 4));
    SHOW(try_texture(array_of(floats), 2));
    SHOW(try_texture(array_of(ints), 0, 1));
    SHOW(try_texture(array_of(ints), 1, 0));
    SHOW(try_texture(array_of(ints), 1, 1));
    SHOW(try_texture(array_of(bytes), 1, 0));
    SHOW(try_texture(array_of(bytes), 1, 1));
    SHOW(try_texture(array_of({16, 0, 0, 0, cudaChannelFormatKindFloat}), 1, 1));
    SHOW(try_texture({cudaResourceTypeArray}));
    SHOW(try_surface(array_of(floats)));
    SHOW(try_surface(array_of(floats, cudaArraySurfaceLoadStore)));
    SHOW(try_surface(linear(d, floats, 16)));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaFreeArray(array));
}
