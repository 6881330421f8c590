/* Texture and surface references, which CUDA removed and books still teach.
 *
 * On the host a reference holds the sampling settings. On the device it is a variable of 8 bytes,
 * where binding stores the handle of an ordinary texture or surface object. */
#pragma once

#include "../cuda_runtime.h"

struct textureReference;

namespace __heddle {
inline void refresh(const textureReference *reference);

/* A sampling setting. Programs may change one after binding, and later launches must see that. */
template <class T> struct Setting {
    const textureReference *owner;
    T value;
    operator T() const { return value; }
    T operator=(T wanted) {
        bool differs = value != wanted;
        value = wanted;
        if (differs) refresh(owner);
        return value;
    }
    T operator=(const Setting &other) { return *this = other.value; }
};
} // namespace __heddle

struct textureReference {
    template <class T> using Setting = __heddle::Setting<T>;
    Setting<int> normalized{this}, sRGB{this}, disableTrilinearOptimization{this};
    Setting<cudaTextureFilterMode> filterMode{this}, mipmapFilterMode{this};
    Setting<cudaTextureAddressMode> addressMode[3] = {{this}, {this}, {this}};
    Setting<unsigned> maxAnisotropy{this};
    Setting<float> mipmapLevelBias{this}, minMipmapLevelClamp{this}, maxMipmapLevelClamp{this};
    cudaChannelFormatDesc channelDesc;
    cudaTextureReadMode __read_mode;
    mutable cudaResourceDesc __resource;
    mutable bool __is_bound = false;
};

struct surfaceReference {
    cudaChannelFormatDesc channelDesc;
};

/* Newer programs use these two names for their own things, so they are not global: heddle-cc adds
 * the namespace where a program uses one that it has not declared. */
namespace __heddle {
template <class T, int shape = cudaTextureType1D,
          cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
            cudaTextureAddressMode address = cudaAddressModeClamp,
            cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
        normalized = is_normalized;
        filterMode = filter;
        for (auto &axis : addressMode) axis = address;
        channelDesc = format;
        __read_mode = mode;
    }
    texture(const texture &) = delete;
};

template <class T, int shape = 1>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
    surface() : surfaceReference() {}
    surface(const surface &) = delete;
};
} // namespace __heddle

/* Opens a list in parentheses, for the macros that define fetches and surface accesses. */
#define __HEDDLE_LIST(...) __VA_ARGS__

namespace __heddle {
/* In PTX, because the optimiser takes the variable for one that nothing writes. */
__HEDDLE_DEVICE unsigned long long bound_object(const void *reference) {
    unsigned long long object;
    asm("ld.u64 %0, [%1];" : "=l"(object) : "l"(reference));
    return object;
}

/* Running kernels may still use the old object, so they finish first. */
inline cudaError_t rebind(const void *reference, unsigned long long object,
                          cudaError_t (*destroy)(unsigned long long)) {
    unsigned long long old = 0;
    cudaError_t status = cudaDeviceSynchronize();
    if (!status) status = cudaMemcpyFromSymbol(&old, reference, sizeof old);
    if (!status) status = cudaMemcpyToSymbol(reference, &object, sizeof object);
    if (!status) status = cudaDeviceSynchronize();
    unsigned long long unused = status ? object : old;
    if (unused) destroy(unused);
    return status;
}

inline cudaError_t bind_texture(const textureReference *reference,
                                const cudaResourceDesc &resource) {
    if (!reference) return cudaErrorInvalidTexture;
    cudaTextureDesc sampling = {
        {reference->addressMode[0], reference->addressMode[1], reference->addressMode[2]},
        resource.resType == cudaResourceTypeLinear ? cudaFilterModePoint
                                                   : reference->filterMode.value,
        reference->__read_mode,
        reference->sRGB,
        {},
        reference->normalized,
        reference->maxAnisotropy,
        reference->mipmapFilterMode,
        reference->mipmapLevelBias,
        reference->minMipmapLevelClamp,
        reference->maxMipmapLevelClamp,
        reference->disableTrilinearOptimization};
    cudaTextureObject_t object;
    cudaError_t status = cudaCreateTextureObject(&object, &resource, &sampling, nullptr);
    if (!status) status = rebind(reference, object, cudaDestroyTextureObject);
    reference->__resource = resource;
    reference->__is_bound = !status;
    return status;
}

inline void refresh(const textureReference *reference) {
    if (reference->__is_bound) bind_texture(reference, reference->__resource);
}

inline cudaResourceDesc array_resource(cudaArray_const_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = const_cast<cudaArray_t>(array);
    return resource;
}

/* A reference or a format, which the C forms pass by address and the C++ forms by reference. */
template <class T> struct Either {
    const T *pointer;
    Either(const T *address) : pointer(address) {}
    Either(const T &object) : pointer(&object) {}
};
typedef Either<textureReference> Texture;
typedef Either<cudaChannelFormatDesc> Format;

constexpr size_t texture_alignment = 512, longest_linear_texture = size_t(1) << 27;
} // namespace __heddle

/* Fetches must add `offset` bytes, which is 0 for what cudaMalloc returns. */
inline cudaError_t cudaBindTexture(size_t *offset, __heddle::Texture reference, const void *memory,
                                   __heddle::Format format, size_t bytes = UINT_MAX) {
    size_t skipped = (size_t)memory % __heddle::texture_alignment;
    if (!format.pointer || (skipped && !offset)) return cudaErrorInvalidValue;
    if (offset) *offset = skipped;
    cudaChannelFormatDesc texel = *format.pointer;
    size_t most = __heddle::longest_linear_texture * (texel.x + texel.y + texel.z + texel.w) / 8;
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {(char *)memory - skipped, texel,
                           bytes == UINT_MAX ? most : bytes + skipped};
    return __heddle::bind_texture(reference.pointer, resource);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *memory, size_t bytes = UINT_MAX) {
    return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, bytes);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, __heddle::Texture reference,
                                     const void *memory, __heddle::Format format, size_t width,
                                     size_t height, size_t pitch) {
    if (!format.pointer) return cudaErrorInvalidValue;
    if (offset) *offset = 0;
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {const_cast<void *>(memory), *format.pointer, width, height, pitch};
    return __heddle::bind_texture(reference.pointer, resource);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *memory, size_t width, size_t height,
                                     size_t pitch) {
    return cudaBindTexture2D(offset, reference, memory, reference.channelDesc, width, height,
                             pitch);
}

/* An array knows its own format. */
inline cudaError_t cudaBindTextureToArray(__heddle::Texture reference, cudaArray_const_t array,
                                          __heddle::Format = nullptr) {
    return __heddle::bind_texture(reference.pointer, __heddle::array_resource(array));
}

inline cudaError_t cudaBindTextureToMipmappedArray(__heddle::Texture reference,
                                                   cudaMipmappedArray_const_t array,
                                                   __heddle::Format = nullptr) {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    resource.res.mipmap.mipmap = const_cast<cudaMipmappedArray_t>(array);
    return __heddle::bind_texture(reference.pointer, resource);
}

inline cudaError_t cudaUnbindTexture(__heddle::Texture reference) {
    if (!reference.pointer) return cudaErrorInvalidTexture;
    reference.pointer->__is_bound = false;
    return __heddle::rebind(reference.pointer, 0, cudaDestroyTextureObject);
}

inline cudaError_t cudaBindSurfaceToArray(__heddle::Either<surfaceReference> reference,
                                          cudaArray_const_t array, __heddle::Format = nullptr) {
    cudaResourceDesc resource = __heddle::array_resource(array);
    cudaSurfaceObject_t object;
    cudaError_t status = cudaCreateSurfaceObject(&object, &resource);
    return status ? status : __heddle::rebind(reference.pointer, object, cudaDestroySurfaceObject);
}
