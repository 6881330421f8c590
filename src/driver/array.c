#include "driver/array.h"

#include "driver/capture.h"

static void destroy_array(Object *object) {
    allocation_drop(((Array *)object)->storage);
    free(object);
}

static void destroy_mipmap(Object *object) {
    Mipmap *mipmap = (Mipmap *)object;
    for (unsigned i = 0; i < mipmap->level_count; i++) {
        Array *level = object_find(mipmap->levels[i], &ArrayClass);
        if (level) object_destroy(&level->object);
    }
    free(mipmap);
}

const ObjectClass ArrayClass = {CUDA_ERROR_INVALID_HANDLE, destroy_array};
const ObjectClass MipmapClass = {CUDA_ERROR_INVALID_HANDLE, destroy_mipmap};

CUresult array_texel_format(CUarray_format format, unsigned channels, TexelFormat *texel) {
    static const struct {
        CUarray_format first, last;
        TexelFormat texel;
    } formats[] = {
#define PLAIN(name, type, bytes)                                                                   \
    {                                                                                              \
        CU_AD_FORMAT_##name, CU_AD_FORMAT_##name, { type, bytes, 0, false }                        \
    }
#define NORMALISED(name, type, bytes)                                                              \
    {                                                                                              \
        CU_AD_FORMAT_##name##X1, CU_AD_FORMAT_##name##X4, { type, bytes, 0, true }                 \
    }
        PLAIN(UNSIGNED_INT8, TEXEL_UNSIGNED, 1),
        PLAIN(SIGNED_INT8, TEXEL_SIGNED, 1),
        PLAIN(UNSIGNED_INT16, TEXEL_UNSIGNED, 2),
        PLAIN(SIGNED_INT16, TEXEL_SIGNED, 2),
        PLAIN(UNSIGNED_INT32, TEXEL_UNSIGNED, 4),
        PLAIN(SIGNED_INT32, TEXEL_SIGNED, 4),
        PLAIN(HALF, TEXEL_FLOAT, 2),
        PLAIN(FLOAT, TEXEL_FLOAT, 4),
        NORMALISED(UNORM_INT8, TEXEL_UNSIGNED, 1),
        NORMALISED(SNORM_INT8, TEXEL_SIGNED, 1),
        NORMALISED(UNORM_INT16, TEXEL_UNSIGNED, 2),
        NORMALISED(SNORM_INT16, TEXEL_SIGNED, 2),
    };
    REQUIRE(channels == 1 || channels == 2 || channels == 4);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (format < formats[i].first || format > formats[i].last) continue;
        *texel = formats[i].texel;
        texel->channels = channels;
        return CUDA_SUCCESS;
    }
    REQUIRE(format >= CU_AD_FORMAT_UNORM_INT_101010_2 && format <= CU_AD_FORMAT_NV12);
    return call_refuse("block-compressed, video or packed texture formats");
}

static bool is_within(const CUDA_ARRAY3D_DESCRIPTOR *shape, size_t width, size_t height,
                      size_t depth) {
    return shape->Width <= width && shape->Height <= height && shape->Depth <= depth;
}

static bool is_valid_shape(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    bool is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    if (!shape->Width || (is_layered && !shape->Depth)) return false;
    if (shape->Flags & CUDA_ARRAY3D_TEXTURE_GATHER)
        return shape->Height &&
               is_within(shape, TEXTURE_LIMIT(2D_GATHER_WIDTH), TEXTURE_LIMIT(2D_GATHER_HEIGHT), 0);
    if (shape->Flags & CUDA_ARRAY3D_CUBEMAP)
        return shape->Width == shape->Height && shape->Depth && shape->Depth % CUBE_FACES == 0 &&
               is_within(shape, TEXTURE_LIMIT(CUBEMAP_WIDTH), TEXTURE_LIMIT(CUBEMAP_WIDTH),
                         CUBE_FACES * (is_layered ? TEXTURE_LIMIT(CUBEMAP_LAYERED_LAYERS) : 1));
    if (is_layered)
        return is_within(shape, TEXTURE_LIMIT(2D_LAYERED_WIDTH), TEXTURE_LIMIT(2D_LAYERED_HEIGHT),
                         TEXTURE_LIMIT(2D_LAYERED_LAYERS));
    if (!shape->Height && shape->Flags & CUDA_ARRAY3D_SURFACE_LDST)
        return is_within(shape, device_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH), 0, 0);
    if (!shape->Depth)
        return is_within(shape, TEXTURE_LIMIT(2D_WIDTH), TEXTURE_LIMIT(2D_HEIGHT), 0);
    return shape->Height &&
           (is_within(shape, TEXTURE_LIMIT(3D_WIDTH), TEXTURE_LIMIT(3D_HEIGHT),
                      TEXTURE_LIMIT(3D_DEPTH)) ||
            is_within(shape, TEXTURE_LIMIT(3D_WIDTH_ALTERNATE), TEXTURE_LIMIT(3D_HEIGHT_ALTERNATE),
                      TEXTURE_LIMIT(3D_DEPTH_ALTERNATE)));
}

static CUresult create_array(Context *context, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                             Array **result) {
    TexelFormat texel;
    REQUIRE(is_valid_shape(shape) && shape->Flags < 0x200);
    TRY(array_texel_format(shape->Format, shape->NumChannels, &texel));
    if (shape->Flags >= 2 * CUDA_ARRAY3D_TEXTURE_GATHER)
        return call_refuse("sparse, depth or deferred arrays");
    TRY(capture_forbid_unsafe_call());
    TextureLevel level = {
        .size = {shape->Width, shape->Height ? shape->Height : 1, shape->Depth ? shape->Depth : 1},
        .pitch = shape->Width * texel_bytes(texel)};
    level.slice_pitch = level.pitch * level.size[1];
    Allocation *storage, model = {.size = level.slice_pitch * level.size[2],
                                  .owner = OWNER_ARRAY,
                                  .device = context->device};
    TRY(allocation_create(&model, 0, &storage));
    allocation_unlist(storage);
    level.bytes = allocation_bytes(storage, storage->address);
    Array *array = object_create(sizeof *array, &ArrayClass, context);
    if (!array) allocation_drop(storage);
    NEED_MEMORY(array);
    *array = (Array){array->object, *shape, texel_bytes(texel), level, storage, false};
    *result = array;
    return CUDA_SUCCESS;
}

CUresult cpu_cuArray3DCreate(CUarray *result, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    Array *array;
    REQUIRE(result && shape);
    TRY(create_array(context, shape, &array));
    *result = array->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuArrayCreate(CUarray *result, const CUDA_ARRAY_DESCRIPTOR *plane) {
    REQUIRE(plane);
    CUDA_ARRAY3D_DESCRIPTOR shape = {plane->Width,  plane->Height,      0,
                                     plane->Format, plane->NumChannels, 0};
    return cpu_cuArray3DCreate(result, &shape);
}

CUresult cpu_cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray handle) {
    ENTER_DRIVER();
    FIND(Array, array, handle);
    REQUIRE(shape);
    *shape = array->shape;
    return CUDA_SUCCESS;
}

CUresult cpu_cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *plane, CUarray handle) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TRY(cpu_cuArray3DGetDescriptor(&shape, handle));
    REQUIRE(plane && !shape.Depth);
    *plane = (CUDA_ARRAY_DESCRIPTOR){shape.Width, shape.Height, shape.Format, shape.NumChannels};
    return CUDA_SUCCESS;
}

/* Textures keep the storage alive, but may no longer use it. */
static void tell_checker_of_free(const void *handle) {
    const Array *array = object_find(handle, &ArrayClass);
    if (array) checker->free(NULL, array->storage->address);
}

/* Like every free, it waits for the device. */
static CUresult destroy_when_idle(const void *handle, const ObjectClass *class) {
    Object *object = object_find(handle, class);
    if (!object) return class->unknown;
    TRY(capture_forbid_unsafe_call());
    TRY(context_synchronize(object->context));
    if (!(object = object_find(handle, class))) return CUDA_SUCCESS;
    if (checker && class == &ArrayClass) tell_checker_of_free(handle);
    for (unsigned i = 0; checker && class == &MipmapClass && i < ((Mipmap *)object)->level_count;
         i++)
        tell_checker_of_free(((Mipmap *)object)->levels[i]);
    object_destroy(object);
    return CUDA_SUCCESS;
}

CUresult cpu_cuArrayDestroy(CUarray handle) {
    ENTER_DRIVER();
    FIND(Array, array, handle);
    return array->is_level ? CUDA_SUCCESS : destroy_when_idle(handle, &ArrayClass);
}

/* ---- Mipmapped arrays ---- */

/* False when there is no smaller level. */
static bool halve(CUDA_ARRAY3D_DESCRIPTOR *shape) {
    size_t *sizes[] = {&shape->Width, &shape->Height, &shape->Depth};
    int axes = shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP) ? 2 : 3;
    bool is_smaller = false;
    for (int axis = 0; axis < axes; axis++) {
        if (*sizes[axis] <= 1) continue;
        *sizes[axis] /= 2;
        is_smaller = true;
    }
    return is_smaller;
}

CUresult cpu_cuMipmappedArrayCreate(CUmipmappedArray *result, const CUDA_ARRAY3D_DESCRIPTOR *base,
                                    unsigned levels) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result && base);
    Mipmap *mipmap = object_create(sizeof *mipmap, &MipmapClass, context);
    NEED_MEMORY(mipmap);
    CUDA_ARRAY3D_DESCRIPTOR shape = *base;
    do {
        Array *level;
        CUresult status = create_array(context, &shape, &level);
        if (status != CUDA_SUCCESS) {
            object_destroy(&mipmap->object);
            return status;
        }
        level->is_level = true;
        mipmap->levels[mipmap->level_count++] = level->object.handle;
    } while (mipmap->level_count < levels && halve(&shape));
    *result = mipmap->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuMipmappedArrayGetLevel(CUarray *result, CUmipmappedArray handle, unsigned level) {
    ENTER_DRIVER();
    FIND(Mipmap, mipmap, handle);
    REQUIRE(result && level < mipmap->level_count);
    *result = mipmap->levels[level];
    return CUDA_SUCCESS;
}

CUresult cpu_cuMipmappedArrayDestroy(CUmipmappedArray handle) {
    ENTER_DRIVER();
    return destroy_when_idle(handle, &MipmapClass);
}
