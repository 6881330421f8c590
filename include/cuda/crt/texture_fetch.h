/* Texture fetches. Each comes in three forms: returning a texel of an object, storing it through a
 * pointer, and returning a texel of a texture reference. */
#pragma once

#include "texture_references.h"

namespace __heddle {
/* The channels of a texel type: itself, or a short vector's elements. */
template <class T, class = void> struct Channels {
    typedef T Element;
    static __HEDDLE_DEVICE T from(const unsigned (&words)[4]) { return element(words[0]); }
    static __HEDDLE_DEVICE T element(unsigned word) {
        static_assert(sizeof(T) <= 4, "a texture's channels have at most 32 bits");
        return std::is_floating_point<T>::value ? (T) __builtin_bit_cast(float, word) : (T)word;
    }
};
template <class T> struct Channels<T, decltype((void)T::x)> {
    typedef decltype(T::x) Element;
    static __HEDDLE_DEVICE T from(const unsigned (&words)[4]) {
        typedef Channels<Element> One;
        Element all[] = {One::element(words[0]), One::element(words[1]), One::element(words[2]),
                         One::element(words[3])};
        T texel;
        __builtin_memcpy(&texel, all, sizeof texel);
        return texel;
    }
};

template <int count> struct Floats;
template <> struct Floats<1> {
    typedef float type;
};
template <> struct Floats<2> {
    typedef float2 type;
};
template <> struct Floats<4> {
    typedef float4 type;
};

/* What a reference to texels of type T returns. */
template <class T, cudaTextureReadMode mode>
using Fetched = typename std::conditional<
    mode == cudaReadModeElementType, T,
    typename Floats<sizeof(T) / sizeof(typename Channels<T>::Element)>::type>::type;
} // namespace __heddle

#define __HEDDLE_TEX_AS(type, instruction, coordinates, operands, inputs)                          \
    asm volatile(instruction ".v4." type "." coordinates " {%0, %1, %2, %3}, " operands ";"        \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])                  \
                 : [t] "l"(object), __HEDDLE_LIST inputs)
#define __HEDDLE_TEX(name, parameters, ...)                                                        \
    template <class T>                                                                             \
    __HEDDLE_DEVICE T name(cudaTextureObject_t object, __HEDDLE_LIST parameters) {                 \
        typedef typename __heddle::Channels<T>::Element Element;                                   \
        unsigned words[4];                                                                         \
        if (std::is_floating_point<Element>::value)                                                \
            __HEDDLE_TEX_AS("f32", __VA_ARGS__);                                                   \
        else if (std::is_signed<Element>::value)                                                   \
            __HEDDLE_TEX_AS("s32", __VA_ARGS__);                                                   \
        else                                                                                       \
            __HEDDLE_TEX_AS("u32", __VA_ARGS__);                                                   \
        return __heddle::Channels<T>::from(words);                                                 \
    }
#define __HEDDLE_TEX_THROUGH_POINTER(name)                                                         \
    template <class T, class... Rest>                                                              \
    __HEDDLE_DEVICE void name(T *texel, cudaTextureObject_t object, Rest... rest) {                \
        *texel = name<T>(object, rest...);                                                         \
    }
#define __HEDDLE_FETCH(name, parameters, ...)                                                      \
    __HEDDLE_TEX(name, parameters, __VA_ARGS__)                                                    \
    __HEDDLE_TEX_THROUGH_POINTER(name)                                                             \
    template <class T, int shape, cudaTextureReadMode mode, class... Rest>                         \
    __HEDDLE_DEVICE __heddle::Fetched<T, mode> name(                                               \
        const __heddle::texture<T, shape, mode> &reference, Rest... rest) {                        \
        return name<__heddle::Fetched<T, mode>>(__heddle::bound_object(&reference), rest...);      \
    }

#define __HEDDLE_GRADIENT_float(d) "{%[" #d "x]}"
#define __HEDDLE_GRADIENT_float2(d) "{%[" #d "x], %[" #d "y]}"
#define __HEDDLE_GRADIENT_float4(d) "{%[" #d "x], %[" #d "y], %[" #d "z], %[" #d "z]}"
#define __HEDDLE_INPUTS_float(d) [d##x] "f"(d)
#define __HEDDLE_INPUTS_float2(d) [d##x] "f"(d.x), [d##y] "f"(d.y)
#define __HEDDLE_INPUTS_float4(d) __HEDDLE_INPUTS_float2(d), [d##z] "f"(d.z)

/* A geometry's plain fetch, and those with a level of detail and with gradients. */
#define __HEDDLE_GEOMETRY(name, geometry, Gradient, parameters, place, inputs)                     \
    __HEDDLE_FETCH(name, parameters, "tex." geometry, "f32", "[%[t], {" place "}]", inputs)        \
    __HEDDLE_FETCH(name##Lod, (__HEDDLE_LIST parameters, float level), "tex.level." geometry,      \
                   "f32", "[%[t], {" place "}], %[level]",                                         \
                   (__HEDDLE_LIST inputs, [level] "f"(level)))                                     \
    __HEDDLE_FETCH(                                                                                \
        name##Grad, (__HEDDLE_LIST parameters, Gradient dx, Gradient dy), "tex.grad." geometry,    \
        "f32",                                                                                     \
        "[%[t], {" place                                                                           \
        "}], " __HEDDLE_GRADIENT_##Gradient(dx) ", " __HEDDLE_GRADIENT_##Gradient(dy),             \
        (__HEDDLE_LIST inputs, __HEDDLE_INPUTS_##Gradient(dx), __HEDDLE_INPUTS_##Gradient(dy)))

#define __HEDDLE_X [x] "f"(x)
#define __HEDDLE_XY __HEDDLE_X, [y] "f"(y)
#define __HEDDLE_XYZ __HEDDLE_XY, [z] "f"(z)
#define __HEDDLE_LAYER [layer] "r"(layer)
// clang-format off
__HEDDLE_FETCH(tex1Dfetch, (int x), "tex.1d", "s32", "[%[t], {%[x]}]", ([x] "r"(x)))
__HEDDLE_GEOMETRY(tex1D, "1d", float, (float x), "%[x]", (__HEDDLE_X))
__HEDDLE_GEOMETRY(tex2D, "2d", float2, (float x, float y), "%[x], %[y]", (__HEDDLE_XY))
__HEDDLE_GEOMETRY(tex3D, "3d", float4, (float x, float y, float z),
                  "%[x], %[y], %[z], %[z]", (__HEDDLE_XYZ))
__HEDDLE_GEOMETRY(texCubemap, "cube", float4, (float x, float y, float z),
                  "%[x], %[y], %[z], %[z]", (__HEDDLE_XYZ))
__HEDDLE_GEOMETRY(tex1DLayered, "a1d", float, (float x, int layer),
                  "%[layer], %[x]", (__HEDDLE_X, __HEDDLE_LAYER))
__HEDDLE_GEOMETRY(tex2DLayered, "a2d", float2, (float x, float y, int layer),
                  "%[layer], %[x], %[y], %[y]", (__HEDDLE_XY, __HEDDLE_LAYER))
__HEDDLE_GEOMETRY(texCubemapLayered, "acube", float4, (float x, float y, float z, int layer),
                  "%[layer], %[x], %[y], %[z]", (__HEDDLE_XYZ, __HEDDLE_LAYER))
// clang-format on

#define __HEDDLE_GATHER(channel)                                                                   \
    __HEDDLE_TEX(gather_##channel, (float x, float y), "tld4." #channel ".2d", "f32",              \
                 "[%[t], {%[x], %[y]}]", (__HEDDLE_XY))
namespace __heddle {
__HEDDLE_GATHER(r)
__HEDDLE_GATHER(g)
__HEDDLE_GATHER(b)
__HEDDLE_GATHER(a)

/* Only for their types: the vector of four such elements. */
#define __HEDDLE_FOUR_OF(name, T, pair, quadruple) __host__ __device__ name##4 four_of(T);
__HEDDLE_VECTOR_FAMILIES(__HEDDLE_FOUR_OF)
__HEDDLE_FOUR_OF(char, char, , )
#undef __HEDDLE_FOUR_OF
} // namespace __heddle

/* One channel of the four texels around a point. */
template <class T>
__HEDDLE_DEVICE T tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
    return channel == 0   ? __heddle::gather_r<T>(object, x, y)
           : channel == 1 ? __heddle::gather_g<T>(object, x, y)
           : channel == 2 ? __heddle::gather_b<T>(object, x, y)
                          : __heddle::gather_a<T>(object, x, y);
}
__HEDDLE_TEX_THROUGH_POINTER(tex2Dgather)
template <class T, cudaTextureReadMode mode,
          class Four = decltype(__heddle::four_of(
              typename __heddle::Channels<__heddle::Fetched<T, mode>>::Element()))>
__HEDDLE_DEVICE Four tex2Dgather(const __heddle::texture<T, cudaTextureType2D, mode> &reference,
                                 float x, float y, int channel = 0) {
    return tex2Dgather<Four>(__heddle::bound_object(&reference), x, y, channel);
}
