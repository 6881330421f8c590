/* Texture and surface objects. */
#include "runtime/runtime.h"

#include <string.h>

SAME_LAYOUT(cudaResourceViewDesc, CUDA_RESOURCE_VIEW_DESC);

static CUresult resource_to_driver(const cudaResourceDesc *from, CUDA_RESOURCE_DESC *to) {
    if (!from) return CUDA_ERROR_INVALID_VALUE;
    memset(to, 0, sizeof *to);
    to->resType = (CUresourcetype)from->resType;
    switch (from->resType) {
    case cudaResourceTypeArray:
        to->res.array.hArray = (CUarray)from->res.array.array;
        return CUDA_SUCCESS;
    case cudaResourceTypeMipmappedArray:
        to->res.mipmap.hMipmappedArray = (CUmipmappedArray)from->res.mipmap.mipmap;
        return CUDA_SUCCESS;
    case cudaResourceTypeLinear:
        to->res.linear.devPtr = (CUdeviceptr)from->res.linear.devPtr;
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return format_to_driver(&from->res.linear.desc, &to->res.linear.format,
                                &to->res.linear.numChannels);
    case cudaResourceTypePitch2D:
        to->res.pitch2D.devPtr = (CUdeviceptr)from->res.pitch2D.devPtr;
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return format_to_driver(&from->res.pitch2D.desc, &to->res.pitch2D.format,
                                &to->res.pitch2D.numChannels);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

static CUresult resource_from_driver(const CUDA_RESOURCE_DESC *from, cudaResourceDesc *to) {
    if (!to) return CUDA_ERROR_INVALID_VALUE;
    memset(to, 0, sizeof *to);
    to->resType = (cudaResourceType)from->resType;
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY: to->res.array.array = (cudaArray_t)from->res.array.hArray; break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = (cudaMipmappedArray_t)from->res.mipmap.hMipmappedArray;
        break;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = (void *)from->res.linear.devPtr;
        to->res.linear.desc =
            format_from_driver(from->res.linear.format, from->res.linear.numChannels);
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        break;
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
        to->res.pitch2D.desc =
            format_from_driver(from->res.pitch2D.format, from->res.pitch2D.numChannels);
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        break;
    }
    return CUDA_SUCCESS;
}

static CUresult resource_format(const CUDA_RESOURCE_DESC *resource, cudaChannelFormatDesc *format) {
    CUDA_ARRAY3D_DESCRIPTOR desc = {0};
    CUarray level = NULL;
    CUresult result = CUDA_SUCCESS;
    switch (resource->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        result = driver.cuArray3DGetDescriptor(&desc, resource->res.array.hArray);
        break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        result = driver.cuMipmappedArrayGetLevel(&level, resource->res.mipmap.hMipmappedArray, 0)
                     ?: driver.cuArray3DGetDescriptor(&desc, level);
        break;
    case CU_RESOURCE_TYPE_LINEAR: desc.Format = resource->res.linear.format; break;
    case CU_RESOURCE_TYPE_PITCH2D: desc.Format = resource->res.pitch2D.format; break;
    }
    *format = format_from_driver(desc.Format, 1);
    return result;
}

static bool is_integer(cudaChannelFormatDesc format) {
    return format.f == cudaChannelFormatKindSigned || format.f == cudaChannelFormatKindUnsigned;
}

static CUresult sampling_to_driver(const cudaTextureDesc *from, cudaChannelFormatDesc format,
                                   CUDA_TEXTURE_DESC *to) {
    if (!from) return CUDA_ERROR_INVALID_HANDLE;
    bool as_elements = from->readMode == cudaReadModeElementType;
    if ((as_elements || format.x > 16) && is_integer(format) &&
        from->filterMode == cudaFilterModeLinear)
        return RUNTIME_ERROR(InvalidFilterSetting);
    if (!as_elements && !(is_integer(format) && format.x <= 16))
        return RUNTIME_ERROR(InvalidNormSetting);

    *to = (CUDA_TEXTURE_DESC){
        .filterMode = (CUfilter_mode)from->filterMode,
        .flags = (as_elements && is_integer(format) ? CU_TRSF_READ_AS_INTEGER : 0) |
                 (from->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                 (from->sRGB ? CU_TRSF_SRGB : 0) |
                 (from->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                 (from->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = (CUfilter_mode)from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp,
    };
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
    return CUDA_SUCCESS;
}

static CUresult sampling_from_driver(const CUDA_TEXTURE_DESC *from, cudaChannelFormatDesc format,
                                     cudaTextureDesc *to) {
    if (!to) return CUDA_ERROR_INVALID_VALUE;
    bool normalizes = is_integer(format) && !(from->flags & CU_TRSF_READ_AS_INTEGER);
    *to = (cudaTextureDesc){
        .filterMode = (cudaTextureFilterMode)from->filterMode,
        .readMode = normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .sRGB = (from->flags & CU_TRSF_SRGB) != 0,
        .normalizedCoords = (from->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = (cudaTextureFilterMode)from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp,
        .disableTrilinearOptimization = (from->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0,
        .seamlessCubemap = (from->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0,
    };
    memcpy(to->addressMode, from->addressMode, sizeof to->addressMode);
    memcpy(to->borderColor, from->borderColor, sizeof to->borderColor);
    return CUDA_SUCCESS;
}

cudaError_t heddle_cudaCreateTextureObject(cudaTextureObject_t *object,
                                           const cudaResourceDesc *resource,
                                           const cudaTextureDesc *sampling,
                                           const cudaResourceViewDesc *view) {
    CUDA_RESOURCE_DESC what;
    CUDA_TEXTURE_DESC how;
    cudaChannelFormatDesc format;
    return IN_CONTEXT(resource_to_driver(resource, &what) ?: resource_format(&what, &format) ?: sampling_to_driver(sampling, format, &how) ?: driver.cuTexObjectCreate(object, &what, &how, (const CUDA_RESOURCE_VIEW_DESC *)view));
}

cudaError_t heddle_cudaDestroyTextureObject(cudaTextureObject_t object) {
    return IN_CONTEXT(object ? driver.cuTexObjectDestroy(object) : CUDA_SUCCESS);
}

cudaError_t heddle_cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                                    cudaTextureObject_t object) {
    CUDA_RESOURCE_DESC what;
    return IN_CONTEXT(driver.cuTexObjectGetResourceDesc(&what, object)
                          ?: resource_from_driver(&what, resource));
}

cudaError_t heddle_cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling,
                                                   cudaTextureObject_t object) {
    CUDA_RESOURCE_DESC what;
    CUDA_TEXTURE_DESC how;
    cudaChannelFormatDesc format;
    return IN_CONTEXT(driver.cuTexObjectGetResourceDesc(&what, object) ?: resource_format(&what, &format) ?: driver.cuTexObjectGetTextureDesc(&how, object) ?: sampling_from_driver(&how, format, sampling));
}

cudaError_t heddle_cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
                                           const cudaResourceDesc *resource) {
    CUDA_RESOURCE_DESC what;
    return IN_CONTEXT(resource_to_driver(resource, &what)
                          ?: driver.cuSurfObjectCreate(object, &what));
}

cudaError_t heddle_cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
    return IN_CONTEXT(object ? driver.cuSurfObjectDestroy(object) : CUDA_SUCCESS);
}

cudaError_t heddle_cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                                    cudaSurfaceObject_t object) {
    CUDA_RESOURCE_DESC what;
    return IN_CONTEXT(driver.cuSurfObjectGetResourceDesc(&what, object)
                          ?: resource_from_driver(&what, resource));
}
