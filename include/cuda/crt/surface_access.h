/* Reading and writing surfaces, through objects and references. x is in bytes. */
#pragma once

#include "texture_references.h"

namespace __heddle {
/* An object, or the one bound to a reference. */
struct Surface {
    cudaSurfaceObject_t object;
    __HEDDLE_DEVICE Surface(cudaSurfaceObject_t handle) : object(handle) {}
    template <class T, int shape>
    __HEDDLE_DEVICE Surface(const surface<T, shape> &reference)
        : object(bound_object(&reference)) {}
};

/* Registers for a value of up to 16 bytes; `narrow` serves for one or two. */
union SurfaceData {
    unsigned short narrow;
    unsigned word[4];
};
} // namespace __heddle

#define __HEDDLE_SURFACE_PLACE [s] "l"(surface.object), [x] "r"(x), [y] "r"(y), [z] "r"(z)
#define __HEDDLE_SULD(form, place, registers, ...)                                                 \
    asm volatile("suld.b." form " {" registers "}, [%[s], {" place "}];"                           \
                 : __VA_ARGS__                                                                     \
                 : __HEDDLE_SURFACE_PLACE                                                          \
                 : "memory")
#define __HEDDLE_SUST(form, place, registers, ...)                                                 \
    asm volatile("sust.b." form " [%[s], {" place "}], {" registers "};" ::__VA_ARGS__,            \
                 __HEDDLE_SURFACE_PLACE                                                            \
                 : "memory")
#define __HEDDLE_BY_SIZE(ACCESS, io, geometry, boundary, place)                                    \
    sizeof(T) == 1   ? ({ ACCESS(geometry ".b8" boundary, place, "%0", io "h"(data.narrow)); })    \
    : sizeof(T) == 2 ? ({ ACCESS(geometry ".b16" boundary, place, "%0", io "h"(data.narrow)); })   \
    : sizeof(T) == 4 ? ({ ACCESS(geometry ".b32" boundary, place, "%0", io "r"(data.word[0])); })  \
    : sizeof(T) == 8                                                                               \
        ? ({                                                                                       \
              ACCESS(geometry ".v2.b32" boundary, place, "%0, %1", io "r"(data.word[0]),           \
                     io "r"(data.word[1]));                                                        \
          })                                                                                       \
        : ({                                                                                       \
              ACCESS(geometry ".v4.b32" boundary, place, "%0, %1, %2, %3", io "r"(data.word[0]),   \
                     io "r"(data.word[1]), io "r"(data.word[2]), io "r"(data.word[3]));            \
          })
#define __HEDDLE_BY_BOUNDARY(ACCESS, io, geometry, place)                                          \
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,                           \
                  "a surface's elements have 1, 2, 4, 8 or 16 bytes");                             \
    if (mode == cudaBoundaryModeZero)                                                              \
        __HEDDLE_BY_SIZE(ACCESS, io, geometry, ".zero", place);                                    \
    else if (mode == cudaBoundaryModeClamp)                                                        \
        __HEDDLE_BY_SIZE(ACCESS, io, geometry, ".clamp", place);                                   \
    else                                                                                           \
        __HEDDLE_BY_SIZE(ACCESS, io, geometry, ".trap", place);

#define __HEDDLE_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

/* `absent` declares the coordinates that the geometry lacks. A layer or a face travels as z. */
#define __HEDDLE_SURFACE(name, geometry, parameters, absent, place)                                \
    template <class T>                                                                             \
    __HEDDLE_DEVICE T name##read(__heddle::Surface surface, __HEDDLE_LIST parameters,              \
                                 __HEDDLE_BOUNDARY) {                                              \
        __HEDDLE_LIST absent;                                                                      \
        __heddle::SurfaceData data;                                                                \
        __HEDDLE_BY_BOUNDARY(__HEDDLE_SULD, "=", geometry, place)                                  \
        T value;                                                                                   \
        __builtin_memcpy(&value, &data, sizeof value);                                             \
        return value;                                                                              \
    }                                                                                              \
    template <class T, class... Rest>                                                              \
    __HEDDLE_DEVICE void name##read(T *value, __heddle::Surface surface, Rest... rest) {           \
        *value = name##read<T>(surface, rest...);                                                  \
    }                                                                                              \
    template <class T>                                                                             \
    __HEDDLE_DEVICE void name##write(T value, __heddle::Surface surface, __HEDDLE_LIST parameters, \
                                     __HEDDLE_BOUNDARY) {                                          \
        __HEDDLE_LIST absent;                                                                      \
        __heddle::SurfaceData data = {};                                                           \
        __builtin_memcpy(&data, &value, sizeof value);                                             \
        __HEDDLE_BY_BOUNDARY(__HEDDLE_SUST, "", geometry, place)                                   \
    }

__HEDDLE_SURFACE(surf1D, "1d", (int x), (int y = 0, z = 0), "%[x]")
__HEDDLE_SURFACE(surf2D, "2d", (int x, int y), (int z = 0), "%[x], %[y]")
__HEDDLE_SURFACE(surf3D, "3d", (int x, int y, int z), (), "%[x], %[y], %[z], %[z]")
__HEDDLE_SURFACE(surf1DLayered, "a1d", (int x, int z), (int y = 0), "%[z], %[x]")
__HEDDLE_SURFACE(surf2DLayered, "a2d", (int x, int y, int z), (), "%[z], %[x], %[y], %[y]")
__HEDDLE_SURFACE(surfCubemap, "a2d", (int x, int y, int z), (), "%[z], %[x], %[y], %[y]")
__HEDDLE_SURFACE(surfCubemapLayered, "a2d", (int x, int y, int z), (), "%[z], %[x], %[y], %[y]")
