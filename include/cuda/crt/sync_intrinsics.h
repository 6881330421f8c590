/* Barriers, fences and the operations across a warp. __syncthreads is built into clang. */
#pragma once

#include "../host_defines.h"

__HEDDLE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__HEDDLE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__HEDDLE_DEVICE void __barrier_sync(unsigned id) { __nvvm_barrier_sync(id); }
__HEDDLE_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
    __nvvm_barrier_sync_cnt(id, threads);
}
__HEDDLE_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }

__HEDDLE_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
__HEDDLE_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
__HEDDLE_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

/* For kernels that may start before the one ahead of them in their stream has ended. */
__HEDDLE_DEVICE void cudaGridDependencySynchronize() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
__HEDDLE_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

__HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds) {
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
}
__HEDDLE_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__HEDDLE_DEVICE void __brkpt(int = 0) { asm volatile("brkpt;"); }
__HEDDLE_DEVICE void __prof_trigger(int) {} /* only NVIDIA's profiler reads these counters */

__HEDDLE_DEVICE unsigned __activemask() { return __nvvm_activemask(); }

/* The forms without _sync, which CUDA removed, act on the lanes that arrive together. */
#define __HEDDLE_VOTE(R, name)                                                                     \
    __HEDDLE_DEVICE R __##name##_sync(unsigned mask, int predicate) {                              \
        return __nvvm_vote_##name##_sync(mask, predicate);                                         \
    }                                                                                              \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE R __##name(int predicate) {                                  \
        return __##name##_sync(__activemask(), predicate);                                         \
    }
__HEDDLE_VOTE(int, all)
__HEDDLE_VOTE(int, any)
__HEDDLE_VOTE(int, uni)
__HEDDLE_VOTE(unsigned, ballot)
#undef __HEDDLE_VOTE

namespace __heddle {
enum class Shuffle { index, up, down, butterfly };

template <Shuffle mode>
__HEDDLE_DEVICE int shuffle_word(unsigned mask, int word, int lane, int width) {
    int segments = (32 - width) << 8;
    return mode == Shuffle::index  ? __nvvm_shfl_sync_idx_i32(mask, word, lane, segments | 31)
           : mode == Shuffle::up   ? __nvvm_shfl_sync_up_i32(mask, word, lane, segments)
           : mode == Shuffle::down ? __nvvm_shfl_sync_down_i32(mask, word, lane, segments | 31)
                                   : __nvvm_shfl_sync_bfly_i32(mask, word, lane, segments | 31);
}

/* Moves any trivially copyable value, a word at a time. */
template <Shuffle mode, class T>
__HEDDLE_DEVICE T shuffle(unsigned mask, T value, int lane, int width) {
    int words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    if (sizeof(T) <= 4) /* no loop, for builds that do not optimise */
        words[0] = shuffle_word<mode>(mask, words[0], lane, width);
    else
        for (int &word : words) word = shuffle_word<mode>(mask, word, lane, width);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}
} // namespace __heddle

#define __HEDDLE_SHUFFLE(name, mode, T, Lane)                                                      \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T name##_sync(unsigned mask, T value, Lane lane,             \
                                                    int width = 32) {                              \
        return __heddle::shuffle<__heddle::Shuffle::mode>(mask, value, lane, width);               \
    }                                                                                              \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T name(T value, Lane lane, int width = 32) {                 \
        return __heddle::shuffle<__heddle::Shuffle::mode>(__activemask(), value, lane, width);     \
    }
#define __HEDDLE_SHUFFLES(T)                                                                       \
    __HEDDLE_SHUFFLE(__shfl, index, T, int)                                                        \
    __HEDDLE_SHUFFLE(__shfl_up, up, T, unsigned)                                                   \
    __HEDDLE_SHUFFLE(__shfl_down, down, T, unsigned)                                               \
    __HEDDLE_SHUFFLE(__shfl_xor, butterfly, T, int)

#define __HEDDLE_WARP_OPERAND(T, Bits, bits)                                                       \
    __HEDDLE_SHUFFLES(T)                                                                           \
    __HEDDLE_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                            \
        return __nvvm_match_any_sync_i##bits(mask, __builtin_bit_cast(Bits, value));               \
    }                                                                                              \
    __HEDDLE_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *all_equal) {            \
        return __nvvm_match_all_sync_i##bits##p(mask, __builtin_bit_cast(Bits, value), all_equal); \
    }
__HEDDLE_WARP_OPERAND(int, int, 32)
__HEDDLE_WARP_OPERAND(unsigned, int, 32)
__HEDDLE_WARP_OPERAND(float, int, 32)
__HEDDLE_WARP_OPERAND(long, long, 64)
__HEDDLE_WARP_OPERAND(unsigned long, long, 64)
__HEDDLE_WARP_OPERAND(long long, long, 64)
__HEDDLE_WARP_OPERAND(unsigned long long, long, 64)
__HEDDLE_WARP_OPERAND(double, long, 64)
#undef __HEDDLE_WARP_OPERAND

/* Before sm_80 there is no instruction: each lane collects the others' values in turn. */
#if __CUDA_ARCH__ >= 800
#define __HEDDLE_REDUCE(name, builtin, T, combined)                                                \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {           \
        return __nvvm_redux_sync_##builtin(value, mask);                                           \
    }
#else
#define __HEDDLE_REDUCE(name, builtin, T, combined)                                                \
    __HEDDLE_FALLBACK __HEDDLE_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {           \
        unsigned rest = __ballot_sync(mask, 1);                                                    \
        T a = __shfl_sync(mask, value, __builtin_ctz(rest));                                       \
        while (rest &= rest - 1) {                                                                 \
            T b = __shfl_sync(mask, value, __builtin_ctz(rest));                                   \
            a = (combined);                                                                        \
        }                                                                                          \
        return a;                                                                                  \
    }
#endif
__HEDDLE_REDUCE(add, add, int, (unsigned)a + b)
__HEDDLE_REDUCE(add, add, unsigned, a + b)
__HEDDLE_REDUCE(min, min, int, a < b ? a : b)
__HEDDLE_REDUCE(min, umin, unsigned, a < b ? a : b)
__HEDDLE_REDUCE(max, max, int, a > b ? a : b)
__HEDDLE_REDUCE(max, umax, unsigned, a > b ? a : b)
__HEDDLE_REDUCE(and, and, unsigned, a &b)
__HEDDLE_REDUCE(or, or, unsigned, a | b)
__HEDDLE_REDUCE(xor, xor, unsigned, a ^ b)
#undef __HEDDLE_REDUCE
