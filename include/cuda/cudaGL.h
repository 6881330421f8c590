/* The driver API's way to share OpenGL's buffers and textures. */
#pragma once

#include "cuda.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CUGLDeviceList_enum {
    CU_GL_DEVICE_LIST_ALL = 1,
    CU_GL_DEVICE_LIST_CURRENT_FRAME,
    CU_GL_DEVICE_LIST_NEXT_FRAME,
} CUGLDeviceList;

CUresult cuGLGetDevices(unsigned int *count, CUdevice *devices, unsigned int room,
                        CUGLDeviceList list);

/* The integers are OpenGL's GLuint names and GLenum targets. */
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, unsigned int buffer,
                                    unsigned int flags);
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource *resource, unsigned int image,
                                   unsigned int target, unsigned int flags);

#ifdef __cplusplus
}
#endif
