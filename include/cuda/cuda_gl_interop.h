/* Sharing OpenGL's buffers and textures with kernels. An OpenGL context must be current. */
#pragma once
#define __CUDA_GL_INTEROP_H__

/* A program that has its own loader has declared OpenGL already, and one without needs no more. */
#if !defined(__gl_h_) && !defined(__GL_H__) && __has_include(<GL/gl.h>)
#include <GL/gl.h>
#endif

#include "cuda_runtime_api.h"
#include "host/runtime_gl.h"
