// Fetches follow the formulas of CUDA's programming guide, computed here one sample at a time.
// Coordinates are multiples of a quarter of a texel, so that no weight is rounded.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>
#include <vector>

enum Shape { LINE, PLANE, VOLUME, PLANES, GATHER, LEVELS };
const int SAMPLES = 500, WIDTH = 16, DEPTH = 4, SIZE[3] = {WIDTH, 8, DEPTH};
static int wrong;

__global__ void fetch(cudaTextureObject_t t, Shape shape, const float4 *at, float4 *out) {
    int i = threadIdx.x;
    if (i % 7 == 3) return;
    float4 p = at[i];
    if (shape == LINE) out[i] = tex1D<float4>(t, p.x);
    if (shape == PLANE) out[i] = tex2D<float4>(t, p.x, p.y);
    if (shape == VOLUME) out[i] = tex3D<float4>(t, p.x, p.y, p.z);
    if (shape == PLANES) out[i] = tex2DLayered<float4>(t, p.x, p.y, i % DEPTH);
    if (shape == GATHER) out[i] = tex2Dgather<float4>(t, p.x, p.y, 2);
    if (shape == LEVELS && i % 2) out[i] = tex2DLod<float4>(t, p.x, p.y, p.w);
    if (shape == LEVELS && i % 2 == 0)
        out[i] = tex2DGrad<float4>(t, p.x, p.y, {exp2f(p.w) / WIDTH, 0}, {0, 0});
}

template <typename T> struct Format;
template <> struct Format<float> { static constexpr double unit = 1; };
template <> struct Format<__half> { static constexpr double unit = 1; };
template <> struct Format<unsigned char> { static constexpr double unit = 255; };
template <> struct Format<short> { static constexpr double unit = 32767; };

template <typename T> struct Texture {
    Shape shape;
    cudaTextureDesc sampler;

    int axes() const { return shape == LINE ? 1 : shape == VOLUME ? 3 : 2; }

    static T texel(int level, const int at[3], int channel) {
        int value = (at[0] * 37 + at[1] * 59 + at[2] * 101 + channel * 23 + level * 71) % 256;
        return T(float(Format<T>::unit == 255 ? value : Format<T>::unit == 1 ? value - 99 : (value - 128) * 255));
    }

    double addressed(int level, const int index[3], int channel) const {
        int at[3] = {0, 0, index[2]};
        for (int axis = 0; axis < axes(); ++axis) {
            int n = SIZE[axis] >> level, i = index[axis], mode = sampler.addressMode[axis];
            if (mode == cudaAddressModeBorder && (i < 0 || i >= n)) return 0;
            int twice = (i % (2 * n) + 2 * n) % (2 * n);
            at[axis] = std::min(std::max(i, 0), n - 1);
            if (sampler.normalizedCoords && mode == cudaAddressModeWrap) at[axis] = twice % n;
            if (sampler.normalizedCoords && mode == cudaAddressModeMirror) at[axis] = std::min(twice, 2 * n - 1 - twice);
        }
        return float(texel(level, at, channel)) / Format<T>::unit;
    }

    double sample(int level, const float at[3], int layer, int channel) const {
        bool filters = sampler.filterMode == cudaFilterModeLinear || shape == GATHER;
        double sum = 0;
        for (int corner = 0; corner < (filters ? 1 << axes() : 1); ++corner) {
            int index[3] = {0, 0, layer};
            double weight = 1;
            for (int axis = 0; axis < axes(); ++axis) {
                double x = at[axis] * (sampler.normalizedCoords ? SIZE[axis] >> level : 1) - 0.5 * filters;
                index[axis] = int(floor(x)) + (corner >> axis & 1);
                if (filters) weight *= 1 - fabs(x - index[axis]);
            }
            if (shape == GATHER && corner == "\2\3\1\0"[channel]) return addressed(level, index, 2);
            sum += weight * addressed(level, index, channel);
        }
        // A line is a plane sampled at y = 0.
        return shape == LINE && filters && sampler.addressMode[1] == cudaAddressModeBorder ? sum / 2 : sum;
    }

    void upload(cudaArray_t array, int level, cudaExtent size) const {
        size.width >>= level;
        size.height = std::max<size_t>(size.height >> level, 1);
        size.depth = std::max<size_t>(size.depth, 1);
        std::vector<T> texels;
        for (int i = 0; i < int(size.width * size.height * size.depth * 4); ++i) {
            int at[3] = {int(i / 4 % size.width), int(i / 4 / size.width % size.height), int(i / 4 / size.width / size.height)};
            texels.push_back(texel(level, at, i % 4));
        }
        cudaMemcpy3DParms copy = {};
        copy.srcPtr = make_cudaPitchedPtr(texels.data(), size.width * 4 * sizeof(T), size.width, size.height);
        copy.dstArray = array;
        copy.extent = size;
        copy.kind = cudaMemcpyHostToDevice;
        cudaMemcpy3D(&copy);
    }

    cudaResourceDesc resource() const {
        const int bits = 8 * sizeof(T);
        cudaChannelFormatKind kind = Format<T>::unit == 1 ? cudaChannelFormatKindFloat : Format<T>::unit == 255 ? cudaChannelFormatKindUnsigned : cudaChannelFormatKindSigned;
        cudaChannelFormatDesc format = cudaCreateChannelDesc(bits, bits, bits, bits, kind);
        cudaExtent size = make_cudaExtent(SIZE[0], shape == LINE ? 0 : SIZE[1], shape == VOLUME || shape == PLANES ? SIZE[2] : 0);
        cudaResourceDesc r = {shape == LEVELS ? cudaResourceTypeMipmappedArray : cudaResourceTypeArray};
        if (shape != LEVELS) {
            cudaMalloc3DArray(&r.res.array.array, &format, size, shape == PLANES ? cudaArrayLayered : shape == GATHER ? cudaArrayTextureGather : 0);
            upload(r.res.array.array, 0, size);
            return r;
        }
        cudaMallocMipmappedArray(&r.res.mipmap.mipmap, &format, size, 3);
        for (int level = 0; level < 3; ++level) {
            cudaArray_t array;
            cudaGetMipmappedArrayLevel(&array, r.res.mipmap.mipmap, level);
            upload(array, level, size);
        }
        return r;
    }

    void check(float4 *at, float4 *out) const {
        for (int i = 0; i < SAMPLES; ++i) {
            for (int axis = 0; axis < 3; ++axis)
                (&at[i].x)[axis] = (rand() % (20 * SIZE[axis]) - 8 * SIZE[axis]) / (sampler.normalizedCoords ? 4.0f * SIZE[axis] : 4.0f);
            at[i].w = rand() % 10 / 2.0f - 1;
        }
        cudaResourceDesc r = resource();
        cudaTextureObject_t texture = 0;
        cudaCreateTextureObject(&texture, &r, &sampler, nullptr);
        fetch<<<1, SAMPLES>>>(texture, shape, at, out);
        cudaDestroyTextureObject(texture);
        cudaDeviceSynchronize();
        for (int i = 0; i < 4 * SAMPLES; ++i) {
            const float *p = &at[i / 4].x, got = (&out->x)[i];
            double level = shape == LEVELS ? std::min(std::max(p[3], 0.0f), 2.0f) : 0;
            int layer = shape == PLANES ? i / 4 % SIZE[2] : 0;
            double expected = (sample(floor(level), p, layer, i % 4) + sample(ceil(level), p, layer, i % 4)) / 2;
            double tolerance = (shape == LEVELS ? 1e-2 : Format<T>::unit == 1 ? 1e-6 : 2e-5) * (Format<T>::unit == 1 ? 256 : 1);
            if (i / 4 % 7 != 3 && !(fabs(got - expected) <= tolerance) && wrong++ < 5)
                printf("shape %d mode %d at %g %g %g %g: %g, not %g\n", shape, sampler.addressMode[0], p[0], p[1], p[2], p[3], got, expected);
        }
    }
};

template <typename T> void check_all(const char *name, float4 *buffer) {
    int cases = 0;
    for (int shape = LINE; shape <= LEVELS; ++shape) {
        for (int variant = shape == LEVELS ? 8 : 0; variant < 16; ++variant, ++cases) {
            Texture<T> texture = {Shape(shape), {}};
            for (int axis = 0; axis < 3; ++axis) texture.sampler.addressMode[axis] = cudaTextureAddressMode((variant + axis) % 4);
            texture.sampler.filterMode = cudaTextureFilterMode(variant / 4 % 2);
            texture.sampler.normalizedCoords = variant / 8;
            texture.sampler.readMode = Format<T>::unit == 1 ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
            texture.sampler.mipmapFilterMode = cudaFilterModeLinear;
            texture.sampler.maxMipmapLevelClamp = 9;
            texture.check(buffer, buffer + SAMPLES);
        }
    }
    printf("%s: %d cases, %d wrong, %s\n", name, cases, wrong, cudaGetErrorName(cudaGetLastError()));
}

int main() {
    float4 *buffer;
    cudaMallocHost(&buffer, 2 * SAMPLES * sizeof *buffer);
    check_all<float>("float", buffer);
    check_all<__half>("half", buffer);
    check_all<unsigned char>("unsigned char", buffer);
    check_all<short>("short", buffer);
}
