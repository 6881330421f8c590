/* CUDA's qualifiers. Under a plain host compiler those that place code or data mean nothing. */
#pragma once
#define __HOST_DEFINES_H__ /* older Thrust undefines the qualifiers unless it sees this */

#if defined(__CUDA__)
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
/* clang has no managed variables; the runtime knows them by their section. */
#define __managed__ __attribute__((device, used, section("heddle_managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __cluster_dims__(...)                                                                      \
    __attribute__((unavailable("Heddle does not support thread block clusters")))
#else
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#define __managed__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#endif

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __no_return__ __attribute__((noreturn))

/* Hints that change no result. */
#define __grid_constant__
#define __maxnreg__(count)
#define __inline_hint__
#define __nv_pure__
#define __device_builtin__
#define __cudart_builtin__

#ifndef __cdecl
#define __cdecl
#endif
#ifndef CUDARTAPI
#define CUDARTAPI
#endif

/* Functions in Heddle's headers have no lines of their own, so that faults, reports and debuggers
 * show the line that called them. */
#if defined(__clang__)
#define __HEDDLE_INLINE __inline__ __attribute__((always_inline, nodebug))
#else
#define __HEDDLE_INLINE __inline__ __attribute__((always_inline, artificial))
#endif
#define __HEDDLE_DEVICE __device__ __HEDDLE_INLINE
#define __HEDDLE_BOTH __host__ __device__ __HEDDLE_INLINE

/* For names that programs often define for themselves: theirs is no template, so it wins. */
#define __HEDDLE_FALLBACK template <int = 0>

/* Keeps CCCL from headers that Heddle lacks, which it might find in a toolkit of NVIDIA's, and its
 * own ranges out of timelines. */
#define CCCL_DISABLE_NVFP6_SUPPORT 1
#define CCCL_DISABLE_NVTX 1
