/* The functions of cuda_gl_interop.h. The integers are OpenGL's GLuint names and GLenum targets. */
#pragma once

#include "../driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cudaGLDeviceList {
    cudaGLDeviceListAll = 1,
    cudaGLDeviceListCurrentFrame,
    cudaGLDeviceListNextFrame,
} cudaGLDeviceList;

cudaError_t cudaGLGetDevices(unsigned int *count, int *devices, unsigned int room,
                             cudaGLDeviceList list);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned int buffer,
                                         unsigned int flags);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *resource, unsigned int image,
                                        unsigned int target, unsigned int flags);

/* The interface that older books teach, which knows a buffer by its OpenGL name */

cudaError_t cudaGLSetGLDevice(int device);
cudaError_t cudaGLRegisterBufferObject(unsigned int buffer);
cudaError_t cudaGLUnregisterBufferObject(unsigned int buffer);
cudaError_t cudaGLMapBufferObject(void **pointer, unsigned int buffer);
cudaError_t cudaGLUnmapBufferObject(unsigned int buffer);

#ifdef __cplusplus
}
#endif
