/* Single instructions on floats, which flush subnormals in a program that is built with -ftz.
 * LLVM makes the choice, so that it also holds in the math library's bitcode. */
#pragma once

#define __HEDDLE_FLUSHES __nvvm_reflect("__CUDA_FTZ")

/* The suffix is LLVM's for the type. */
#define __HEDDLE_INSTRUCTION_f(name, ...)                                                          \
    (__HEDDLE_FLUSHES ? __nvvm_##name##_ftz_f(__VA_ARGS__) : __nvvm_##name##_f(__VA_ARGS__))
#define __HEDDLE_INSTRUCTION_d(name, ...) __nvvm_##name##_d(__VA_ARGS__)
