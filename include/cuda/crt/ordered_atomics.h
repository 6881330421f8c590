/* The __nv_atomic builtins, which take an ordering and a scope: a relaxed access between fences. */
#pragma once

#include "atomics.h"
#include "memory_intrinsics.h"
#include "sync_intrinsics.h"

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST,
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM,
};

#define __HEDDLE_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

__HEDDLE_DEVICE void __nv_atomic_thread_fence(__HEDDLE_ORDER) {
    if (order == __NV_ATOMIC_RELAXED) return;
    if (scope == __NV_THREAD_SCOPE_SYSTEM)
        __threadfence_system();
    else if (scope == __NV_THREAD_SCOPE_DEVICE)
        __threadfence();
    else
        __threadfence_block();
}

namespace __heddle {
/* Fences before and after the rest of a function, as the ordering asks. */
struct Ordered {
    int order, scope;
    __HEDDLE_DEVICE Ordered(int ordering, int reach) : order(ordering), scope(reach) {
        if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
    }
    __HEDDLE_DEVICE ~Ordered() {
        if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
    }
};

/* The type of the same size and kind that the atomic functions take. */
template <class T>
using Atom =
    typename std::conditional<std::is_same<T, long>::value, long long,
                              typename std::conditional<std::is_same<T, unsigned long>::value,
                                                        unsigned long long, T>::type>::type;
template <class T> using Word = typename Unit<sizeof(T)>::type;
} // namespace __heddle

#define __HEDDLE_VALUE typename __heddle::Same<T>::type value
#define __HEDDLE_IN_SCOPE(function, ...)                                                           \
    (scope == __NV_THREAD_SCOPE_SYSTEM   ? function##_system(__VA_ARGS__)                          \
     : scope == __NV_THREAD_SCOPE_DEVICE ? function(__VA_ARGS__)                                   \
                                         : function##_block(__VA_ARGS__))

template <class T> __HEDDLE_DEVICE T __nv_atomic_load_n(const T *from, __HEDDLE_ORDER) {
    __heddle::Ordered fences(order, scope);
    return *(const volatile T *)from;
}
template <class T> __HEDDLE_DEVICE void __nv_atomic_store_n(T *to, __HEDDLE_VALUE, __HEDDLE_ORDER) {
    __heddle::Ordered fences(order, scope);
    *(volatile T *)to = value;
}

#define __HEDDLE_UPDATE(name, function, operand)                                                   \
    template <class T>                                                                             \
    __HEDDLE_DEVICE T __nv_atomic_##name(T *at, __HEDDLE_VALUE, __HEDDLE_ORDER) {                  \
        __heddle::Ordered fences(order, scope);                                                    \
        return __HEDDLE_IN_SCOPE(function, (__heddle::Atom<T> *)at, operand);                      \
    }
#define __HEDDLE_FETCH_AND(name, function, operand)                                                \
    __HEDDLE_UPDATE(fetch_##name, function, operand)                                               \
    template <class T>                                                                             \
    __HEDDLE_DEVICE void __nv_atomic_##name(T *at, __HEDDLE_VALUE, __HEDDLE_ORDER) {               \
        __nv_atomic_fetch_##name(at, value, order, scope);                                         \
    }
__HEDDLE_UPDATE(exchange_n, atomicExch, value)
__HEDDLE_FETCH_AND(add, atomicAdd, value)
__HEDDLE_FETCH_AND(sub, atomicAdd, -value)
__HEDDLE_FETCH_AND(and, atomicAnd, value)
__HEDDLE_FETCH_AND(or, atomicOr, value)
__HEDDLE_FETCH_AND(xor, atomicXor, value)
__HEDDLE_FETCH_AND(min, atomicMin, value)
__HEDDLE_FETCH_AND(max, atomicMax, value)

template <class T>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange_n(T *at, T *expected, __HEDDLE_VALUE, bool,
                                                    int order, int,
                                                    int scope = __NV_THREAD_SCOPE_SYSTEM) {
    typedef __heddle::Word<T> Word;
    __heddle::Ordered fences(order, scope);
    Word wanted = __builtin_bit_cast(Word, *expected);
    Word seen = __HEDDLE_IN_SCOPE(atomicCAS, (Word *)at, wanted, __builtin_bit_cast(Word, value));
    if (seen != wanted) *expected = __builtin_bit_cast(T, seen);
    return seen == wanted;
}

/* The forms without _n take the bits of any type, through pointers. */
#define __HEDDLE_BITS(value) __builtin_bit_cast(__heddle::Word<T>, value)
template <class T> __HEDDLE_DEVICE void __nv_atomic_load(const T *from, T *to, __HEDDLE_ORDER) {
    *to = __builtin_bit_cast(T, __nv_atomic_load_n((const __heddle::Word<T> *)from, order, scope));
}
template <class T> __HEDDLE_DEVICE void __nv_atomic_store(T *to, const T *from, __HEDDLE_ORDER) {
    __nv_atomic_store_n((__heddle::Word<T> *)to, __HEDDLE_BITS(*from), order, scope);
}
template <class T>
__HEDDLE_DEVICE void __nv_atomic_exchange(T *at, const T *from, T *old, __HEDDLE_ORDER) {
    *old = __builtin_bit_cast(
        T, __nv_atomic_exchange_n((__heddle::Word<T> *)at, __HEDDLE_BITS(*from), order, scope));
}
template <class T>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange(T *at, T *expected, const T *from, bool weak,
                                                  int order, int on_failure,
                                                  int scope = __NV_THREAD_SCOPE_SYSTEM) {
    return __nv_atomic_compare_exchange_n(at, expected, *from, weak, order, on_failure, scope);
}

#undef __HEDDLE_BITS
#undef __HEDDLE_ORDER
#undef __HEDDLE_VALUE
#undef __HEDDLE_IN_SCOPE
#undef __HEDDLE_UPDATE
#undef __HEDDLE_FETCH_AND
