#include "driver/opengl.h"

#include "base/vec.h"
#include "driver/call.h"

#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <string.h>

static CUresult refuse(const char *feature) {
    call_refuse(feature);
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* Finding the functions */

// clang-format off
#define GL_FUNCTIONS(X) \
    X(GetIntegerv, GETINTEGERV) X(GetString, GETSTRING) \
    X(PixelStorei, PIXELSTOREI) X(IsBuffer, ISBUFFER) \
    X(GenBuffers, GENBUFFERS) X(DeleteBuffers, DELETEBUFFERS) \
    X(BindBuffer, BINDBUFFER) X(BufferData, BUFFERDATA) \
    X(GetBufferParameteri64v, GETBUFFERPARAMETERI64V) X(CopyBufferSubData, COPYBUFFERSUBDATA) \
    X(MapBufferRange, MAPBUFFERRANGE) X(UnmapBuffer, UNMAPBUFFER) \
    X(IsTexture, ISTEXTURE) X(BindTexture, BINDTEXTURE) \
    X(GetTexLevelParameteriv, GETTEXLEVELPARAMETERIV) X(GetTexImage, GETTEXIMAGE) \
    X(TexSubImage2D, TEXSUBIMAGE2D) X(TexSubImage3D, TEXSUBIMAGE3D)
// clang-format on

typedef void *ProcedureFinder(const char *name);

typedef struct {
    ProcedureFinder *find;
#define X(name, NAME) PFNGL##NAME##PROC name;
    GL_FUNCTIONS(X)
#undef X
} Gl;

static ProcedureFinder *current_finder(void) {
    static const struct {
        const char *library, *current, *finder;
    } systems[] = {
        {"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"},
        {"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
        {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"},
        {"libOSMesa.so.8", "OSMesaGetCurrentContext", "OSMesaGetProcAddress"},
    };
    ProcedureFinder *finder = NULL;
    for (size_t i = 0; i < COUNT_OF(systems) && !finder; i++) {
        void *library = dlopen(systems[i].library, RTLD_LAZY | RTLD_NOLOAD);
        if (!library) continue;
        void *(*current)(void) = (void *(*)(void))dlsym(library, systems[i].current);
        if (current && current()) finder = (ProcedureFinder *)dlsym(library, systems[i].finder);
        dlclose(library);
    }
    return finder;
}

bool gl_has_context(void) { return current_finder() != NULL; }

static CUresult open_gl(Gl *gl) {
    if (!(gl->find = current_finder())) return CUDA_ERROR_INVALID_GRAPHICS_CONTEXT;
#define X(name, NAME)                                                                              \
    if (!(gl->name = (PFNGL##NAME##PROC)gl->find("gl" #name)))                                     \
        return refuse("an OpenGL without gl" #name);
    GL_FUNCTIONS(X)
#undef X
    return CUDA_SUCCESS;
}

static GLint setting(const Gl *gl, GLenum name) {
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

/* Buffers */

CUresult gl_buffer_size(unsigned buffer, size_t *bytes) {
    Gl gl;
    TRY(open_gl(&gl));
    if (!gl.IsBuffer(buffer)) return CUDA_ERROR_INVALID_HANDLE;
    GLint bound = setting(&gl, GL_COPY_READ_BUFFER_BINDING);
    GLint64 size = 0;
    gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
    gl.GetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    gl.BindBuffer(GL_COPY_READ_BUFFER, bound);
    *bytes = size;
    return size > 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Through a buffer of our own, since one with immutable storage may allow nothing but a copy. */
CUresult gl_buffer_transfer(unsigned buffer, void *memory, size_t bytes, bool to_gl) {
    Gl gl;
    TRY(open_gl(&gl));
    GLint was_read = setting(&gl, GL_COPY_READ_BUFFER_BINDING),
          was_written = setting(&gl, GL_COPY_WRITE_BUFFER_BINDING);
    GLenum ours = to_gl ? GL_COPY_READ_BUFFER : GL_COPY_WRITE_BUFFER;
    GLuint staging = 0;
    gl.GenBuffers(1, &staging);
    gl.BindBuffer(GL_COPY_READ_BUFFER, to_gl ? staging : buffer);
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, to_gl ? buffer : staging);
    gl.BufferData(ours, bytes, to_gl ? memory : NULL, to_gl ? GL_STREAM_DRAW : GL_STREAM_READ);
    gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes);

    const void *mapped = to_gl ? NULL : gl.MapBufferRange(ours, 0, bytes, GL_MAP_READ_BIT);
    if (mapped) {
        memcpy(memory, mapped, bytes);
        gl.UnmapBuffer(ours);
    }
    gl.BindBuffer(GL_COPY_READ_BUFFER, was_read);
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, was_written);
    gl.DeleteBuffers(1, &staging);
    return to_gl || mapped ? CUDA_SUCCESS : CUDA_ERROR_MAP_FAILED;
}

/* Textures */

typedef struct {
    GLenum kind; /* as GL_TEXTURE_RED_TYPE has it */
    int bits;
    GLenum type;
    CUarray_format format;
} Channel;

static const Channel channels[] = {
    {GL_UNSIGNED_NORMALIZED, 8, GL_UNSIGNED_BYTE, CU_AD_FORMAT_UNSIGNED_INT8},
    {GL_UNSIGNED_NORMALIZED, 16, GL_UNSIGNED_SHORT, CU_AD_FORMAT_UNSIGNED_INT16},
    {GL_UNSIGNED_INT, 8, GL_UNSIGNED_BYTE, CU_AD_FORMAT_UNSIGNED_INT8},
    {GL_UNSIGNED_INT, 16, GL_UNSIGNED_SHORT, CU_AD_FORMAT_UNSIGNED_INT16},
    {GL_UNSIGNED_INT, 32, GL_UNSIGNED_INT, CU_AD_FORMAT_UNSIGNED_INT32},
    {GL_INT, 8, GL_BYTE, CU_AD_FORMAT_SIGNED_INT8},
    {GL_INT, 16, GL_SHORT, CU_AD_FORMAT_SIGNED_INT16},
    {GL_INT, 32, GL_INT, CU_AD_FORMAT_SIGNED_INT32},
    {GL_FLOAT, 16, GL_HALF_FLOAT, CU_AD_FORMAT_HALF},
    {GL_FLOAT, 32, GL_FLOAT, CU_AD_FORMAT_FLOAT},
};

/* A texture that is bound for the moment. */
typedef struct {
    Gl gl;
    GlImage image;
    GLenum face_target;
    GLint was_bound;
    GLint width, height, depth, channel_count;
    const Channel *channel;
} Bound;

static GLint level_value(const Bound *bound, GLenum name) {
    GLint value = 0;
    bound->gl.GetTexLevelParameteriv(bound->face_target, bound->image.level, name, &value);
    return value;
}

static CUresult read_layout(Bound *bound) {
    bound->width = level_value(bound, GL_TEXTURE_WIDTH);
    bound->height = level_value(bound, GL_TEXTURE_HEIGHT);
    bound->depth = bound->image.target == GL_TEXTURE_3D ? level_value(bound, GL_TEXTURE_DEPTH) : 0;
    REQUIRE(bound->width > 0);

    GLint bits = level_value(bound, GL_TEXTURE_RED_SIZE);
    GLenum kind = level_value(bound, GL_TEXTURE_RED_TYPE);
    bool is_even = !level_value(bound, GL_TEXTURE_COMPRESSED);
    for (GLenum size = GL_TEXTURE_RED_SIZE; size <= GL_TEXTURE_ALPHA_SIZE; size++) {
        GLint channel_bits = level_value(bound, size);
        bound->channel_count += channel_bits != 0;
        is_even = is_even && (channel_bits == 0 || channel_bits == bits);
    }
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        if (channels[i].kind == kind && channels[i].bits == bits) bound->channel = &channels[i];
    if (bound->channel && is_even && bound->channel_count != 3) return CUDA_SUCCESS;
    return refuse("an OpenGL texture that is not R, RG or RGBA with 8, 16 or 32 bits each");
}

static void unbind(const Bound *bound) {
    bound->gl.BindTexture(bound->image.target, bound->was_bound);
}

static CUresult bind(GlImage image, Bound *bound) {
    enum { CUBE_FACES = 6 };
    *bound = (Bound){.image = image, .face_target = image.target};
    TRY(open_gl(&bound->gl));
    if (strstr((const char *)bound->gl.GetString(GL_VERSION), "OpenGL ES"))
        return refuse("sharing a texture of OpenGL ES");

    GLenum binding = 0;
    switch (image.target) {
    case GL_TEXTURE_2D: binding = GL_TEXTURE_BINDING_2D; break;
    case GL_TEXTURE_RECTANGLE: binding = GL_TEXTURE_BINDING_RECTANGLE; break;
    case GL_TEXTURE_3D: binding = GL_TEXTURE_BINDING_3D; break;
    case GL_TEXTURE_CUBE_MAP:
        binding = GL_TEXTURE_BINDING_CUBE_MAP;
        bound->face_target = GL_TEXTURE_CUBE_MAP_POSITIVE_X + image.face;
        break;
    case GL_TEXTURE_2D_ARRAY: return refuse("sharing an OpenGL array texture");
    case GL_RENDERBUFFER: return refuse("sharing an OpenGL renderbuffer");
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    REQUIRE(bound->gl.IsTexture(image.name));
    REQUIRE(image.face < (image.target == GL_TEXTURE_CUBE_MAP ? CUBE_FACES : 1));

    bound->was_bound = setting(&bound->gl, binding);
    bound->gl.BindTexture(image.target, image.name);
    bool has_that_target = (unsigned)setting(&bound->gl, binding) == image.name;
    CUresult result = has_that_target ? read_layout(bound) : CUDA_ERROR_INVALID_VALUE;
    if (result != CUDA_SUCCESS) unbind(bound);
    return result;
}

CUresult gl_image_shape(GlImage image, CUDA_ARRAY3D_DESCRIPTOR *shape, size_t *texel_bytes) {
    Bound bound;
    TRY(bind(image, &bound));
    unbind(&bound);
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){bound.width,           bound.height,        bound.depth,
                                       bound.channel->format, bound.channel_count, 0};
    *texel_bytes = (size_t)bound.channel->bits / 8 * bound.channel_count;
    return CUDA_SUCCESS;
}

static void move_texels(const Bound *bound, void *memory, bool to_gl) {
    static const GLenum formats[2][5] = {
        {[1] = GL_RED, [2] = GL_RG, [4] = GL_RGBA},
        {[1] = GL_RED_INTEGER, [2] = GL_RG_INTEGER, [4] = GL_RGBA_INTEGER}};
    bool is_integer = bound->channel->kind == GL_INT || bound->channel->kind == GL_UNSIGNED_INT;
    GLenum format = formats[is_integer][bound->channel_count], type = bound->channel->type;
    GLenum target = bound->face_target;
    GLint level = (GLint)bound->image.level;
    if (!to_gl)
        bound->gl.GetTexImage(target, level, format, type, memory);
    else if (bound->depth)
        bound->gl.TexSubImage3D(target, level, 0, 0, 0, bound->width, bound->height, bound->depth,
                                format, type, memory);
    else
        bound->gl.TexSubImage2D(target, level, 0, 0, bound->width, bound->height, format, type,
                                memory);
}

/* The compatibility profile may scale, shift and look up every texel that it moves. */
static void move_texels_unchanged(const Bound *bound, void *memory, bool to_gl) {
    enum { PIXEL_MODE_BIT = 0x20, MAP_COLOR = 0xD10 };
    static const GLenum scales[] = {0xD14, 0xD18, 0xD1A, 0xD1C}; /* each followed by its bias */
    bool has_profiles = strcmp((const char *)bound->gl.GetString(GL_VERSION), "3.2") >= 0;
    if (has_profiles &&
        setting(&bound->gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) {
        move_texels(bound, memory, to_gl);
        return;
    }
    ProcedureFinder *find = bound->gl.find;
    void (*set)(GLenum, GLfloat) = (void (*)(GLenum, GLfloat))find("glPixelTransferf");
    ((void (*)(GLbitfield))find("glPushAttrib"))(PIXEL_MODE_BIT);
    set(MAP_COLOR, 0);
    for (size_t i = 0; i < COUNT_OF(scales); i++) set(scales[i], 1), set(scales[i] + 1, 0);
    move_texels(bound, memory, to_gl);
    ((void (*)(void))find("glPopAttrib"))();
}

CUresult gl_image_transfer(GlImage image, void *memory, bool to_gl) {
#define PACKING(side)                                                                              \
    {GL_##side##_ALIGNMENT,   GL_##side##_ROW_LENGTH, GL_##side##_IMAGE_HEIGHT,                    \
     GL_##side##_SKIP_PIXELS, GL_##side##_SKIP_ROWS,  GL_##side##_SKIP_IMAGES,                     \
     GL_##side##_SWAP_BYTES}
    static const GLenum packing[2][7] = {PACKING(PACK), PACKING(UNPACK)};
#undef PACKING
    Bound bound;
    TRY(bind(image, &bound));
    const Gl *gl = &bound.gl;

    /* Tight packing is an alignment of 1, and 0 for the rest. */
    GLint earlier[COUNT_OF(packing[0])];
    for (size_t i = 0; i < COUNT_OF(earlier); i++) {
        earlier[i] = setting(gl, packing[to_gl][i]);
        gl->PixelStorei(packing[to_gl][i], i == 0);
    }
    GLenum pixel_buffer = to_gl ? GL_PIXEL_UNPACK_BUFFER : GL_PIXEL_PACK_BUFFER;
    GLint was_bound =
        setting(gl, to_gl ? GL_PIXEL_UNPACK_BUFFER_BINDING : GL_PIXEL_PACK_BUFFER_BINDING);
    gl->BindBuffer(pixel_buffer, 0);

    move_texels_unchanged(&bound, memory, to_gl);

    gl->BindBuffer(pixel_buffer, was_bound);
    for (size_t i = 0; i < COUNT_OF(earlier); i++) gl->PixelStorei(packing[to_gl][i], earlier[i]);
    unbind(&bound);
    return CUDA_SUCCESS;
}
