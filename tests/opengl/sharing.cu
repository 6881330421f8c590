// Buffers and textures go both ways between OpenGL and kernels, and OpenGL's state is untouched.
#include "../../examples/opengl/headless.h"
#include "../runtime/programs/show.h"

#include <cuda_gl_interop.h>

__global__ void twice(int *values) { values[threadIdx.x] *= 2; }

__global__ void brighten(cudaSurfaceObject_t surface) {
    unsigned char texel = surf2Dread<unsigned char>(surface, threadIdx.x, threadIdx.y);
    surf2Dwrite<unsigned char>(texel + 100, surface, threadIdx.x, threadIdx.y);
}

static int setting(GLenum name) {
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

static void buffers() {
    int values[4] = {1, 2, 3, 4}, *mapped;
    size_t bytes;
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof values, values, GL_DYNAMIC_DRAW);

    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaGraphicsResource_t resource;
    cudaArray_t array;
    SHOW(cudaGraphicsGLRegisterBuffer(&resource, buffer + 50, 0));
    SHOW(cudaGraphicsGLRegisterBuffer(&resource, buffer, 0));
    SHOW(cudaGraphicsResourceGetMappedPointer((void **)&mapped, &bytes, resource));
    SHOW(cudaGraphicsUnmapResources(1, &resource));
    SHOW(cudaGraphicsMapResources(1, &resource, stream));
    SHOW(cudaGraphicsMapResources(1, &resource, stream));
    SHOW(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0));
    SHOW(cudaGraphicsResourceGetMappedPointer((void **)&mapped, &bytes, resource));
    SHOW(bytes);
    twice<<<1, 3, 0, stream>>>(mapped);
    SHOW(cudaGraphicsUnmapResources(1, &resource, stream));
    SHOW(cudaGraphicsUnregisterResource(resource));

    SHOW(cudaGLRegisterBufferObject(buffer));
    SHOW(cudaGLMapBufferObject((void **)&mapped, buffer));
    twice<<<1, 1>>>(mapped);
    SHOW(cudaGLUnmapBufferObject(buffer));
    SHOW(cudaGLUnregisterBufferObject(buffer));

    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof values, values);
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
    SHOW(setting(GL_COPY_READ_BUFFER_BINDING) + setting(GL_COPY_WRITE_BUFFER_BINDING));
}

// Rows of three bytes, which OpenGL's usual packing would pad.
static void picture() {
    unsigned char padded[8] = {1, 2, 3, 0, 4, 5, 6, 0};
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, 3, 2);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 3, 2, GL_RED, GL_UNSIGNED_BYTE, padded);
    glBindTexture(GL_TEXTURE_2D, 0);

    cudaGraphicsResource_t resource;
    cudaResourceDesc description = {};
    cudaSurfaceObject_t surface;
    SHOW(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D,
                                     cudaGraphicsRegisterFlagsSurfaceLoadStore));
    glPixelTransferf(GL_RED_SCALE, 3); // sharing moves no pixels, as far as the program knows
    SHOW(cudaGraphicsMapResources(1, &resource));
    SHOW(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, resource, 0, 0));
    SHOW(cudaCreateSurfaceObject(&surface, &description));
    brighten<<<1, dim3(3, 2)>>>(surface);
    SHOW(cudaGraphicsUnmapResources(1, &resource));
    if (setting(GL_RED_SCALE) != 3) puts("the scale is lost");
    glPixelTransferf(GL_RED_SCALE, 1);
    SHOW(setting(GL_TEXTURE_BINDING_2D));
    SHOW(setting(GL_PACK_ALIGNMENT) + setting(GL_UNPACK_ALIGNMENT));

    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, padded);
    printf("%d %d %d / %d %d %d\n", padded[0], padded[1], padded[2], padded[4], padded[5],
           padded[6]);
}

static void cube_face() {
    float4 texel = {1, 2, 3, 4}, seen = {}, written = {5, 6, 7, 8};
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_CUBE_MAP, texture);
    glTexStorage2D(GL_TEXTURE_CUBE_MAP, 2, GL_RGBA32F, 2, 2);
    glTexSubImage2D(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, 1, 0, 0, 1, 1, GL_RGBA, GL_FLOAT, &texel);

    cudaGraphicsResource_t resource;
    cudaArray_t array;
    SHOW(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_CUBE_MAP, 0));
    SHOW(cudaGraphicsMapResources(1, &resource));
    SHOW(cudaGraphicsSubResourceGetMappedArray(&array, resource, 3, 1));
    cudaMemcpy2DFromArray(&seen, sizeof seen, array, 0, 0, sizeof seen, 1, cudaMemcpyDeviceToHost);
    cudaMemcpy2DToArray(array, 0, 0, &written, sizeof seen, sizeof seen, 1, cudaMemcpyHostToDevice);
    SHOW(cudaGraphicsUnmapResources(1, &resource));
    glGetTexImage(GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, 1, GL_RGBA, GL_FLOAT, &texel);
    printf("CUDA saw %g, and OpenGL %g\n", seen.w, texel.w);
}

int main() {
    cudaGraphicsResource_t resource;
    SHOW(cudaGraphicsGLRegisterBuffer(&resource, 1, 0) != cudaSuccess);
    if (!make_headless_context()) return 1;
    unsigned count = 0;
    int device = -1;
    if (cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) || count != 1 || device != 0) return 1;
    buffers();
    glGetError(); // registering a buffer that does not exist may leave one
    picture();
    cube_face();
    SHOW(glGetError());
}
