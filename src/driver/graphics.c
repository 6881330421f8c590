/* Resources shared with OpenGL. Each has a twin in device memory: mapping copies OpenGL's contents
 * there, and unmapping copies them back. The twin keeps its address from one mapping to the next.
 *
 * This file is a client of the driver's entry points, and has a lock of its own outside theirs. */
#include "base/map.h"
#include "base/vec.h"
#include "driver/call.h"
#include "driver/opengl.h"

#include <pthread.h>

/* A buffer, or an image of a texture that the program has asked for. */
typedef struct {
    GlImage image; /* a buffer has only a name */
    CUdeviceptr memory;
    CUarray array;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    size_t bytes;
} Twin;

typedef struct {
    unsigned register_flags, map_flags;
    bool is_mapped;
    CUstream stream; /* that it was mapped in */
    VEC(Twin) twins; /* the first is the buffer, or the texture's first image */
} Resource;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map resources;
static uintptr_t last_handle;

static void unlock(const int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define HOLD_LOCK()                                                                                \
    __attribute__((cleanup(unlock), unused)) const int held = pthread_mutex_lock(&lock)

#define FIND_RESOURCE(name, handle)                                                                \
    Resource *const name = (handle) ? map_get(&resources, (uintptr_t)(handle)) : NULL;             \
    if (!(name)) return CUDA_ERROR_INVALID_HANDLE

/* Twins */

static void release_storage(Twin *twin) {
    if (twin->memory) cpu_cuMemFree(twin->memory);
    if (twin->array) cpu_cuArrayDestroy(twin->array);
    *twin = (Twin){.image = twin->image};
}

/* Gives the twin the size that OpenGL's object has now. */
static CUresult fit(Twin *twin, unsigned register_flags) {
    Twin wanted = {.image = twin->image};
    if (twin->image.target) {
        TRY(gl_image_shape(twin->image, &wanted.shape, &wanted.bytes));
        wanted.bytes *= wanted.shape.Width * wanted.shape.Height * (wanted.shape.Depth ?: 1);
        if (register_flags & CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST)
            wanted.shape.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
        if (register_flags & CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER)
            wanted.shape.Flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
    } else {
        TRY(gl_buffer_size(twin->image.name, &wanted.bytes));
    }
    const CUDA_ARRAY3D_DESCRIPTOR *old = &twin->shape, *new = &wanted.shape;
    if (wanted.bytes == twin->bytes && old->Width == new->Width && old->Height == new->Height &&
        old->Depth == new->Depth && old->Format == new->Format)
        return CUDA_SUCCESS;

    release_storage(twin);
    TRY(twin->image.target ? cpu_cuArray3DCreate(&wanted.array, &wanted.shape)
                           : cpu_cuMemAlloc(&wanted.memory, wanted.bytes));
    *twin = wanted;
    return CUDA_SUCCESS;
}

static CUresult copy_device_side(const Twin *twin, void *memory, bool to_gl, CUstream stream) {
    size_t height = twin->shape.Height ?: 1, depth = twin->shape.Depth ?: 1,
           row = twin->bytes / height / depth;
    CUmemorytype type = twin->array ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
    CUDA_MEMCPY3D copy = {
        .srcMemoryType = to_gl ? type : CU_MEMORYTYPE_HOST,
        .dstMemoryType = to_gl ? CU_MEMORYTYPE_HOST : type,
        .srcHost = memory,
        .srcDevice = twin->memory,
        .srcArray = twin->array,
        .srcPitch = row,
        .srcHeight = height,
        .dstHost = memory,
        .dstDevice = twin->memory,
        .dstArray = twin->array,
        .dstPitch = row,
        .dstHeight = height,
        .WidthInBytes = row,
        .Height = height,
        .Depth = depth,
    };
    return cpu_cuMemcpy3DAsync(&copy, stream) ?: cpu_cuStreamSynchronize(stream);
}

static CUresult copy_gl_side(const Twin *twin, void *memory, bool to_gl) {
    return twin->array ? gl_image_transfer(twin->image, memory, to_gl)
                       : gl_buffer_transfer(twin->image.name, memory, twin->bytes, to_gl);
}

static CUresult copy_twin(Twin *twin, unsigned register_flags, bool to_gl, CUstream stream) {
    /* An object that OpenGL resized while it was mapped cannot take the contents back. */
    size_t earlier_bytes = twin->bytes;
    TRY(fit(twin, register_flags));
    if (to_gl && twin->bytes != earlier_bytes) return CUDA_ERROR_UNMAP_FAILED;

    void *memory = malloc(twin->bytes);
    NEED_MEMORY(memory);
    CUresult result = to_gl ? copy_device_side(twin, memory, true, stream) ?: copy_gl_side(twin, memory, true)
                            : copy_gl_side(twin, memory, false) ?: copy_device_side(twin, memory, false, stream);
    free(memory);
    return result;
}

/* Registering */

static void destroy(Resource *resource) {
    VEC_EACH (twin, &resource->twins) release_storage(twin);
    VEC_FREE(&resource->twins);
    free(resource);
}

static CUresult add_resource(CUgraphicsResource *handle, GlImage image, unsigned flags) {
    enum {
        ACCESS_FLAGS =
            CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY | CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD
    };
    REQUIRE(handle && flags < 2 * CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER &&
            (flags & ACCESS_FLAGS) != ACCESS_FLAGS);
    HOLD_LOCK();
    Resource *resource = calloc(1, sizeof *resource);
    NEED_MEMORY(resource);
    *resource = (Resource){.register_flags = flags, .map_flags = flags & ACCESS_FLAGS};
    CUresult result = VEC_PUSH(&resource->twins, (Twin){.image = image})
                          ? fit(resource->twins.items, flags)
                          : CUDA_ERROR_OUT_OF_MEMORY;
    if (result == CUDA_SUCCESS && map_put(&resources, ++last_handle, resource)) {
        *handle = (CUgraphicsResource)last_handle;
        return CUDA_SUCCESS;
    }
    destroy(resource);
    return result ?: CUDA_ERROR_OUT_OF_MEMORY;
}

/* Every device can share with any context, and the first stands for them. */
CUresult cpu_cuGLGetDevices(unsigned *count, CUdevice *devices, unsigned room,
                            CUGLDeviceList list) {
    REQUIRE(count && (devices || !room) && list >= CU_GL_DEVICE_LIST_ALL &&
            list <= CU_GL_DEVICE_LIST_NEXT_FRAME);
    if (!gl_has_context()) return CUDA_ERROR_INVALID_GRAPHICS_CONTEXT;
    *count = 1;
    if (room) *devices = 0;
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphicsGLRegisterBuffer(CUgraphicsResource *handle, unsigned buffer,
                                        unsigned flags) {
    return add_resource(handle, (GlImage){.name = buffer}, flags);
}

CUresult cpu_cuGraphicsGLRegisterImage(CUgraphicsResource *handle, unsigned image, unsigned target,
                                       unsigned flags) {
    REQUIRE(target);
    return add_resource(handle, (GlImage){.name = image, .target = target}, flags);
}

CUresult cpu_cuGraphicsUnregisterResource(CUgraphicsResource handle) {
    HOLD_LOCK();
    FIND_RESOURCE(resource, handle);
    map_remove(&resources, (uintptr_t)handle);
    destroy(resource);
    return CUDA_SUCCESS;
}

/* Mapping */

CUresult cpu_cuGraphicsResourceSetMapFlags(CUgraphicsResource handle, unsigned flags) {
    HOLD_LOCK();
    FIND_RESOURCE(resource, handle);
    REQUIRE(flags <= CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD);
    if (resource->is_mapped) return CUDA_ERROR_ALREADY_MAPPED;
    resource->map_flags = flags;
    return CUDA_SUCCESS;
}

static CUresult set_mapped(unsigned count, const CUgraphicsResource *handles, CUstream stream,
                           bool mapped) {
    REQUIRE(count && handles);
    HOLD_LOCK();
    for (unsigned i = 0; i < count; i++) {
        FIND_RESOURCE(resource, handles[i]);
        if (resource->is_mapped == mapped)
            return mapped ? CUDA_ERROR_ALREADY_MAPPED : CUDA_ERROR_NOT_MAPPED;
    }
    for (unsigned i = 0; i < count; i++) {
        FIND_RESOURCE(resource, handles[i]);
        /* WRITE_DISCARD keeps the contents too: a GPU does, and programs count on it. */
        if (mapped || resource->map_flags != CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY)
            VEC_EACH (twin, &resource->twins)
                TRY(copy_twin(twin, resource->register_flags, !mapped, stream));
        resource->is_mapped = mapped;
        resource->stream = stream;
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphicsMapResources(unsigned count, CUgraphicsResource *handles, CUstream stream) {
    return set_mapped(count, handles, stream, true);
}

CUresult cpu_cuGraphicsUnmapResources(unsigned count, CUgraphicsResource *handles,
                                      CUstream stream) {
    return set_mapped(count, handles, stream, false);
}

CUresult cpu_cuGraphicsResourceGetMappedPointer(CUdeviceptr *address, size_t *bytes,
                                                CUgraphicsResource handle) {
    HOLD_LOCK();
    FIND_RESOURCE(resource, handle);
    if (!resource->is_mapped) return CUDA_ERROR_NOT_MAPPED;
    if (!resource->twins.items->memory) return CUDA_ERROR_NOT_MAPPED_AS_POINTER;
    GIVE_OPTIONAL(address, resource->twins.items->memory);
    GIVE_OPTIONAL(bytes, resource->twins.items->bytes);
    return CUDA_SUCCESS;
}

CUresult cpu_cuGraphicsSubResourceGetMappedArray(CUarray *array, CUgraphicsResource handle,
                                                 unsigned index, unsigned level) {
    HOLD_LOCK();
    FIND_RESOURCE(resource, handle);
    REQUIRE(array);
    if (!resource->is_mapped) return CUDA_ERROR_NOT_MAPPED;
    if (!resource->twins.items->array) return CUDA_ERROR_NOT_MAPPED_AS_ARRAY;
    VEC_EACH (twin, &resource->twins) {
        if (twin->image.face != index || twin->image.level != level) continue;
        *array = twin->array;
        return CUDA_SUCCESS;
    }

    GlImage first = resource->twins.items->image;
    Twin twin = {.image = {first.name, first.target, index, level}};
    CUresult result = copy_twin(&twin, resource->register_flags, false, resource->stream);
    if (result == CUDA_SUCCESS && !VEC_PUSH(&resource->twins, twin))
        result = CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) release_storage(&twin);
    *array = twin.array;
    return result;
}
