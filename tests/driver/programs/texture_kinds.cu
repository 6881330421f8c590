// Buffers, cube maps, weights of eight bits, and surfaces with each way of treating their bounds.
#include <cstdio>

template <typename T, typename Body> __global__ void compute(T *out, Body body) { out[threadIdx.x] = body(int(threadIdx.x)); }

template <typename Body> void show(const char *label, int count, Body body) {
    float *out;
    cudaMallocHost(&out, count * sizeof *out);
    compute<<<1, count>>>(out, body);
    cudaError_t error = cudaDeviceSynchronize();
    printf("%s:", label);
    for (int i = 0; i < count && !error; ++i) printf(" %g", out[i]);
    printf("%s%s\n", error ? " " : "", error ? cudaGetErrorName(error) : "");
    cudaFreeHost(out);
}

template <typename T> cudaResourceDesc array_of(T *texels, cudaExtent size, unsigned flags = 0) {
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaMalloc3DArray(&resource.res.array.array, &format, size, flags);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(texels, size.width * sizeof(T), size.width, size.height);
    copy.dstArray = resource.res.array.array;
    copy.extent = make_cudaExtent(size.width, size.height, size.depth ? size.depth : 1);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

static cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureFilterMode filter = cudaFilterModePoint) {
    cudaTextureDesc sampler = {{cudaAddressModeClamp, cudaAddressModeClamp}, filter};
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
    return texture;
}

int main() {
    signed char bytes[] = {-3, 4, 5}, *device;
    cudaMalloc(&device, sizeof bytes);
    cudaMemcpy(device, bytes, sizeof bytes, cudaMemcpyHostToDevice);
    cudaResourceDesc memory = {cudaResourceTypeLinear};
    memory.res.linear = {device, cudaCreateChannelDesc<signed char>(), sizeof bytes};
    cudaTextureObject_t buffer = texture_of(memory);
    show("a buffer and beyond", 5, [=] __device__(int i) { return float(tex1Dfetch<signed char>(buffer, i - 1)); });

    float ends[] = {0, 256}, faces[24];
    cudaTextureObject_t ramp = texture_of(array_of(ends, {2, 1, 0}), cudaFilterModeLinear);
    show("256 steps between two texels", 4, [=] __device__(int i) { return tex2D<float>(ramp, 0.5f + i / 3.0f, 0.5f); });

    for (int i = 0; i < 24; ++i) faces[i] = i / 4 * 10 + i % 4;
    cudaTextureObject_t cube = texture_of(array_of(faces, {2, 2, 6}, cudaArrayCubemap));
    show("a corner of each face", 6, [=] __device__(int face) {
        float at[3] = {1, 1, 1};
        at[face / 2] = face % 2 ? -2 : 2;
        return texCubemap<float>(cube, at[0], at[1], at[2]);
    });
    cudaTextureObject_t other = texture_of(array_of(faces + 4, {2, 2, 0}));
    show("a texture for each lane", 4, [=] __device__(int i) { return tex2D<float>(i % 2 ? ramp : other, i + 0.5f, 0.5f); });

    int words[] = {1, 2, 3, 4, 5, 6};
    cudaResourceDesc array = array_of(words, {3, 2, 0}, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &array);
    show("written", 1, [=] __device__(int) {
        surf2Dwrite(50, surface, 4, 1);
        surf2Dwrite(60, surface, 400, 9, cudaBoundaryModeClamp);
        surf2Dwrite(70, surface, -4, 1, cudaBoundaryModeZero);
        return 0.0f;
    });
    show("clamped", 5, [=] __device__(int i) { return float(surf2Dread<int>(surface, 4 * i - 4, 1, cudaBoundaryModeClamp)); });
    show("zeroed", 5, [=] __device__(int i) { return float(surf2Dread<int>(surface, 4 * i - 4, 1, cudaBoundaryModeZero)); });
    show("trapped", 4, [=] __device__(int i) { return float(surf2Dread<int>(surface, 4 * i, 1)); });
}
