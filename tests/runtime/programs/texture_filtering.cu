// The bits that filters and address modes give.
#include "show.h"

__global__ void sample(cudaTextureObject_t texture, float x, float y, float dx, float dy, float *out) {
    out[threadIdx.x] = tex2D<float>(texture, x + dx * threadIdx.x, y + dy * threadIdx.x);
}

static float *out;

template <class Texel> static cudaTextureObject_t make(const Texel (&texels)[9], int filter, int address, int normalized) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureDesc how = {{(cudaTextureAddressMode)address, (cudaTextureAddressMode)address}, (cudaTextureFilterMode)filter,
                           sizeof(Texel) < 4 ? cudaReadModeNormalizedFloat : cudaReadModeElementType};
    cudaTextureObject_t texture;
    how.normalizedCoords = normalized;
    cudaMallocArray(&resource.res.array.array, &format, 3, 3);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 3 * sizeof(Texel), 3 * sizeof(Texel), 3, cudaMemcpyHostToDevice);
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    return texture;
}

static void line(const char *name, cudaTextureObject_t texture, float x, float y, float dx, float dy) {
    sample<<<1, 16>>>(texture, x, y, dx, dy, out);
    cudaDeviceSynchronize();
    printf("%s from %g,%g by %g,%g:", name, x, y, dx, dy);
    for (int i = 0; i < 16; i++) printf(" %.9g", out[i]);
    puts("");
}

__global__ void sample_volume(cudaTextureObject_t texture, float *out) {
    unsigned i = threadIdx.x;
    out[i] = tex3D<float>(texture, 0.5f + i * 53 % 256 / 256.f, 0.5f + i * 32 % 256 / 256.f, 0.5f + i * i * 7 % 256 / 256.f);
}

template <class Texel> static void volume(const char *name, cudaChannelFormatDesc format, const Texel (&texels)[8]) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaTextureDesc how = {{}, cudaFilterModeLinear};
    cudaTextureObject_t texture;
    cudaMemcpy3DParms copy = {};
    cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, 2});
    copy.srcPtr = {(void *)texels, 2 * sizeof(Texel), 2, 2};
    copy.dstArray = resource.res.array.array, copy.extent = {2, 2, 2}, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    sample_volume<<<1, 16>>>(texture, out);
    cudaDeviceSynchronize();
    printf("%s:", name);
    for (int i = 0; i < 16; i++) printf(" %a", out[i]);
    puts("");
}

int main() {
    cudaMallocHost(&out, 64);
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(), halves = cudaCreateChannelDescHalf();
    volume<float>("floats", floats, {0.1f, 1234.567f, -3.3f, 7e-3f, -99.9f, 5e-7f, 0.6f, -1233.1f});
    volume<unsigned short>("halves", halves, {0x3c01, 0x2e66, 0xc29a, 0x1f2b, 0x5123, 0x0901, 0xb8cd, 0x3555});
    volume<unsigned short>("subnormal halves", halves, {1, 0x3ff, 0x8007, 0x123, 0x400, 0x51, 0, 0x8200});
    volume<float>("subnormal floats", floats, {1e-40f, 3e-39f, -2e-41f, 1.2e-38f, 1e-45f, 0, 5e-39f, -7e-39f});
    volume<float>("an infinity", floats, {1, 2, 3, 4, 5, 6, 7, INFINITY});
    const float corner[9] = {0, 0, 0, 0, 65536}, first[9] = {65536}, right[9] = {0, 65536}, below[9] = {0, 0, 0, 65536}, steps[9] = {1, 2, 4, 8, 16, 32, 64, 128, 256};
    const float rough[9] = {0.1f, 1234.567f, -3.3f, 7e-3f, -99.9f, 5, 6, 7, 8};
    const unsigned char bytes[9] = {3, 200, 77, 255, 1, 9, 128, 127, 0};
    const signed char signed_bytes[9] = {-128, -127, 77, 127, 1, -9, 0, 5, 0};
    const unsigned short shorts[9] = {3, 50001, 77, 65535, 1, 9, 128, 127, 0};
    line("rounding", make(right, 1, 1, 0), 0.5f, 0.5f, 1 / 2048.f, 0);
    for (float step : {0.0390625f, 0.0625f, 0.01171875f}) {
        line("first", make(first, 1, 1, 0), 0.51171875f, 0.6015625f, step, 0.05078125f);
        line("right", make(right, 1, 1, 0), 0.51171875f, 0.6015625f, step, 0.05078125f);
        line("below", make(below, 1, 1, 0), 0.51171875f, 0.6015625f, step, 0.05078125f);
        line("corner", make(corner, 1, 1, 0), 0.51171875f, 0.6015625f, step, 0.05078125f);
    }
    for (float dy : {0.f, 0.05078125f}) {
        line("rough", make(rough, 1, 1, 0), 0.5f, 0.5f, 0.05859375f, dy);
        line("bytes", make(bytes, 1, 1, 0), 0.5f, 0.5f, 0.05859375f, dy);
        line("signed bytes", make(signed_bytes, 1, 1, 0), 0.5f, 0.5f, 0.12109375f, dy);
        line("shorts", make(shorts, 1, 1, 0), 0.5f, 0.5f, 0.05859375f, dy);
    }
    line("point bytes", make(bytes, 0, 1, 0), 0.5f, 0.5f, 0.1875f, 0.125f);
    line("point signed bytes", make(signed_bytes, 0, 1, 0), 0.5f, 0.5f, 0.1875f, 0.125f);
    for (int address = 0; address < 4; address++)
        for (int filter = 0; filter < 2; filter++) {
            printf("address %d, filter %d\n", address, filter);
            line("texels", make(steps, filter, address, 0), -3.25f, 0.5f, 0.625f, 0);
            line("normalised", make(steps, filter, address, 1), -1.25f, 0.5f, 0.25f, 0);
            line("thirds", make(steps, filter, address, 1), 1 / 3.f - 1 / 1024.f, 0.5f, 1 / 8192.f, 0);
            line("not a number", make(steps, filter, address, 1), NAN, 0.5f, 0, 0);
        }
}
