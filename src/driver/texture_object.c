/* Texture and surface objects: describing them to the engine, which samples them. */
#include "driver/array.h"
#include "driver/stream.h"

typedef struct {
    Object object;
    Texture texture;
    CUDA_RESOURCE_DESC resource;
    Allocation *storage[TEXTURE_MAX_LEVELS];
} TextureObject;

/* Programs destroy an object right after the launch that uses it, and on a GPU that works. */
typedef struct {
    Command command;
    TextureObject *object;
} RetireCommand;

static void destroy_texture(Object *object) {
    TextureObject *texture = (TextureObject *)object;
    texture_withdraw((uintptr_t)object->handle);
    for (unsigned i = 0; i < texture->texture.level_count; i++)
        allocation_drop(texture->storage[i]);
    free(texture);
}

static const ObjectClass TextureObjectClass = {CUDA_ERROR_INVALID_VALUE, destroy_texture};

static void add_level(TextureObject *object, TextureLevel level, Allocation *storage) {
    object->storage[object->texture.level_count] = storage;
    object->texture.levels[object->texture.level_count++] = level;
}

static CUresult add_array(TextureObject *object, CUarray handle) {
    FIND(Array, array, handle);
    Texture *texture = &object->texture;
    const CUDA_ARRAY3D_DESCRIPTOR *shape = &array->shape;
    texture->is_layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    texture->geometry = shape->Flags & CUDA_ARRAY3D_CUBEMAP    ? GEOMETRY_CUBE
                        : shape->Depth && !texture->is_layered ? GEOMETRY_3D
                        : shape->Height                        ? GEOMETRY_2D
                                                               : GEOMETRY_1D;
    add_level(object, array->level, array->storage);
    return array_texel_format(shape->Format, shape->NumChannels, &texture->format);
}

static CUresult add_mipmap(TextureObject *object, CUmipmappedArray handle) {
    FIND(Mipmap, mipmap, handle);
    for (unsigned i = 0; i < mipmap->level_count; i++) TRY(add_array(object, mipmap->levels[i]));
    return CUDA_SUCCESS;
}

/* The extent that is given may pass the allocation's end, which is harmless until it is read. */
static CUresult add_memory(TextureObject *object, uint64_t address, TextureLevel level) {
    Allocation *storage = allocation_holding(&address, 1, false);
    REQUIRE(storage && address % HEAP_ALIGNMENT == 0);
    level.bytes = allocation_bytes(storage, address);
    add_level(object, level, storage);
    return CUDA_SUCCESS;
}

static CUresult add_linear(TextureObject *object) {
    Texture *texture = &object->texture;
    const __typeof__(object->resource.res.linear) *linear = &object->resource.res.linear;
    TRY(array_texel_format(linear->format, linear->numChannels, &texture->format));
    size_t width = linear->sizeInBytes / texel_bytes(texture->format);
    REQUIRE(width <= TEXTURE_LIMIT(1D_LINEAR_WIDTH));
    texture->is_buffer = true;
    return add_memory(object, linear->devPtr, (TextureLevel){.size = {width, 1, 1}});
}

static CUresult add_pitched(TextureObject *object) {
    const __typeof__(object->resource.res.pitch2D) *plane = &object->resource.res.pitch2D;
    TRY(array_texel_format(plane->format, plane->numChannels, &object->texture.format));
    REQUIRE(plane->width <= TEXTURE_LIMIT(2D_LINEAR_WIDTH) &&
            plane->height <= TEXTURE_LIMIT(2D_LINEAR_HEIGHT));
    REQUIRE(plane->pitchInBytes % DEVICE_PITCH_ALIGNMENT == 0 &&
            plane->pitchInBytes <= TEXTURE_LIMIT(2D_LINEAR_PITCH));
    object->texture.geometry = GEOMETRY_2D;
    return add_memory(object, plane->devPtr,
                      (TextureLevel){.size = {plane->width ?: 1, plane->height ?: 1, 1},
                                     .pitch = plane->pitchInBytes});
}

static CUresult add_resource(TextureObject *object) {
    const CUDA_RESOURCE_DESC *resource = &object->resource;
    switch (resource->resType) {
    case CU_RESOURCE_TYPE_ARRAY: return add_array(object, resource->res.array.hArray);
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        return add_mipmap(object, resource->res.mipmap.hMipmappedArray);
    case CU_RESOURCE_TYPE_LINEAR: return add_linear(object);
    case CU_RESOURCE_TYPE_PITCH2D: return add_pitched(object);
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

/* A view keeps some of the levels and layers, and may read the texels as another type. */
static CUresult apply_view(TextureObject *object, const CUDA_RESOURCE_VIEW_DESC *view) {
    static const TexelFormat types[] = {
        {TEXEL_UNSIGNED, 1, 0, false}, {TEXEL_SIGNED, 1, 0, false},   {TEXEL_UNSIGNED, 2, 0, false},
        {TEXEL_SIGNED, 2, 0, false},   {TEXEL_UNSIGNED, 4, 0, false}, {TEXEL_SIGNED, 4, 0, false},
        {TEXEL_FLOAT, 2, 0, false},    {TEXEL_FLOAT, 4, 0, false},
    };
    Texture *texture = &object->texture;
    REQUIRE(object->resource.resType <= CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
    if (view->format > CU_RES_VIEW_FORMAT_FLOAT_4X32)
        return call_refuse("block-compressed textures");
    if (view->format != CU_RES_VIEW_FORMAT_NONE) {
        TexelFormat format = types[(view->format - 1) / 3];
        format.channels = 1 << (view->format - 1) % 3;
        REQUIRE(texel_bytes(format) == texel_bytes(texture->format));
        texture->format = format;
    }
    size_t faces = texture->geometry == GEOMETRY_CUBE ? CUBE_FACES : 1;
    REQUIRE(view->firstMipmapLevel <= view->lastMipmapLevel &&
            view->lastMipmapLevel < texture->level_count);
    REQUIRE(view->firstLayer <= view->lastLayer &&
            view->lastLayer < texture->levels[0].size[2] / faces);
    texture->level_count = 0;
    for (unsigned i = view->firstMipmapLevel; i <= view->lastMipmapLevel; i++) {
        TextureLevel level = texture->levels[i];
        if (texture->is_layered) {
            level.bytes += view->firstLayer * faces * level.slice_pitch;
            level.size[2] = (view->lastLayer - view->firstLayer + 1) * faces;
        }
        add_level(object, level, object->storage[i]);
    }
    return CUDA_SUCCESS;
}

static CUresult check_sampler(const Texture *texture) {
    const CUDA_TEXTURE_DESC *sampler = &texture->sampler;
    for (int axis = 0; axis < 3; axis++)
        REQUIRE(sampler->addressMode[axis] <= CU_TR_ADDRESS_MODE_BORDER);
    REQUIRE(sampler->filterMode <= CU_TR_FILTER_MODE_LINEAR &&
            sampler->mipmapFilterMode <= CU_TR_FILTER_MODE_LINEAR);
    REQUIRE(texture->is_buffer || texture_gives_floats(texture) ||
            sampler->filterMode == CU_TR_FILTER_MODE_POINT);
    if (sampler->flags & CU_TRSF_SEAMLESS_CUBEMAP) return call_refuse("seamless cube maps");
    return CUDA_SUCCESS;
}

static CUresult create(unsigned long long *result, TextureObject model,
                       const CUDA_RESOURCE_VIEW_DESC *view) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result);
    TRY(add_resource(&model));
    if (view) TRY(apply_view(&model, view));
    TRY(check_sampler(&model.texture));
    TextureObject *object = malloc(sizeof *object);
    NEED_MEMORY(object);
    *object = model;
    uint64_t handle = texture_publish(&object->texture);
    if (!handle ||
        !object_open(&object->object, &TextureObjectClass, context, (void *)(uintptr_t)handle)) {
        if (handle) texture_withdraw(handle);
        free(object);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    for (unsigned i = 0; i < object->texture.level_count; i++) allocation_hold(object->storage[i]);
    *result = handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuTexObjectCreate(CUtexObject *result, const CUDA_RESOURCE_DESC *resource,
                               const CUDA_TEXTURE_DESC *sampler,
                               const CUDA_RESOURCE_VIEW_DESC *view) {
    REQUIRE(resource && sampler);
    return create(result, (TextureObject){.resource = *resource, .texture.sampler = *sampler},
                  view);
}

CUresult cpu_cuSurfObjectCreate(CUsurfObject *result, const CUDA_RESOURCE_DESC *resource) {
    REQUIRE(resource && resource->resType == CU_RESOURCE_TYPE_ARRAY);
    return create(result, (TextureObject){.resource = *resource}, NULL);
}

static void release_retired(Command *command) {
    destroy_texture(&((RetireCommand *)command)->object->object);
}

CUresult cpu_cuTexObjectDestroy(CUtexObject handle) {
    static const CommandClass class = {.release = release_retired};
    ENTER_DRIVER();
    if (!handle) return CUDA_SUCCESS;
    FIND(TextureObject, object, handle);
    RetireCommand *retire = command_create(sizeof *retire, &class, object->object.context);
    NEED_MEMORY(retire);
    retire->object = object;
    object_close(&object->object);
    stream_put_after_all(&retire->command);
    command_queue(&retire->command);
    return CUDA_SUCCESS;
}

CUresult cpu_cuSurfObjectDestroy(CUsurfObject handle) { return cpu_cuTexObjectDestroy(handle); }

CUresult cpu_cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject handle) {
    ENTER_DRIVER();
    FIND(TextureObject, object, handle);
    REQUIRE(resource);
    *resource = object->resource;
    return CUDA_SUCCESS;
}

CUresult cpu_cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject handle) {
    return cpu_cuTexObjectGetResourceDesc(resource, handle);
}

CUresult cpu_cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject handle) {
    ENTER_DRIVER();
    FIND(TextureObject, object, handle);
    REQUIRE(sampler);
    *sampler = object->texture.sampler;
    return CUDA_SUCCESS;
}
