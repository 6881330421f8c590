/* Reading and writing the objects of whichever OpenGL context is current on this thread. The
 * program's own OpenGL library is used, and its state is left as it was. Needs no lock. */
#pragma once

#include <cuda.h>
#include <stdbool.h>

/* One level of a texture, and of a cube map one face. */
typedef struct {
    unsigned name, target;
    unsigned face, level;
} GlImage;

bool gl_has_context(void);

CUresult gl_buffer_size(unsigned buffer, size_t *bytes);
CUresult gl_buffer_transfer(unsigned buffer, void *memory, size_t bytes, bool to_gl);

CUresult gl_image_shape(GlImage image, CUDA_ARRAY3D_DESCRIPTOR *shape, size_t *texel_bytes);
/* In memory the texels are tightly packed. */
CUresult gl_image_transfer(GlImage image, void *memory, bool to_gl);
