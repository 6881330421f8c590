/* What heddle-cc rewrites code into, where nvcc takes it and clang does not. */
#pragma once

#include "builtin_variables.h"

#include <initializer_list>
#include <type_traits>

#define __HEDDLE_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define __heddle_alignas(...) _Alignas(__VA_ARGS__)

/* clang takes for a constant whatever it can work out in this form. */
#define __HEDDLE_FOLD(...) (__builtin_constant_p(1) ? (__VA_ARGS__) : 0)

/* A program may have a variable of its own by one of these names. */
template <class T> __HEDDLE_BOTH T &__heddle_copy(T &own) { return own; }
__HEDDLE_DEVICE uint3 __heddle_copy(const __heddle_threadIdx &index) { return index; }
__HEDDLE_DEVICE uint3 __heddle_copy(const __heddle_blockIdx &index) { return index; }
__HEDDLE_DEVICE dim3 __heddle_copy(const __heddle_blockDim &size) { return size.operator dim3(); }
__HEDDLE_DEVICE dim3 __heddle_copy(const __heddle_gridDim &size) { return size.operator dim3(); }

/* A constexpr reference is, like the variable that it stands for, not copied into lambdas. */
#define __HEDDLE_UNCONSTRUCTED(name)                                                               \
    union name##__union {                                                                          \
        name##__type value;                                                                        \
        __HEDDLE_DEVICE name##__union() {}                                                         \
        __HEDDLE_DEVICE ~name##__union() {}                                                        \
    };                                                                                             \
    __shared__ name##__union name##__shared;                                                       \
    static constexpr name##__type &name = name##__shared.value

/* The initialisers of an array of variable length, as expressions that give a null pointer. */
#define __HEDDLE_CLEAR_ARRAY(array, ...)                                                           \
    __heddle::clear(array, __is_trivially_copyable(__typeof__(array[0])) ? sizeof array : 0)
#define __HEDDLE_FILL_ARRAY(array, ...) __heddle::fill(array, sizeof array, __VA_ARGS__)

namespace __heddle {
inline decltype(nullptr) clear(void *array, size_t bytes) {
    __builtin_memset(array, 0, bytes);
    return nullptr;
}

template <class T>
decltype(nullptr) fill(T *array, size_t bytes,
                       std::initializer_list<typename std::remove_cv<T>::type> first) {
    for (size_t i = 0; i < bytes / sizeof(T); i++)
        array[i] = i < first.size() ? first.begin()[i] : T();
    return nullptr;
}

template <class T> __HEDDLE_BOTH T narrow(const volatile void *address) {
    return T((__UINTPTR_TYPE__)address);
}

/* Arithmetic on a void *: `p + n` becomes `p + InBytes() + n`, and `p += n` becomes
 * `p += ByteStep() = n`. In a macro or a template, p may be of another type, which is left alone.
 */
struct InBytes {};
template <class Void> struct BytePointer {
    Void *at;
    __HEDDLE_BOTH Void *operator+(__PTRDIFF_TYPE__ bytes) const { return (char *)at + bytes; }
    template <class N, class = typename std::enable_if<!std::is_pointer<N>::value>::type>
    __HEDDLE_BOTH Void *operator-(N bytes) const {
        return (char *)at - bytes;
    }
    __HEDDLE_BOTH __PTRDIFF_TYPE__ operator-(const void *other) const {
        return (char *)at - (const char *)other;
    }
};
template <class T> __HEDDLE_BOTH T operator+(T other, InBytes) { return other; }
__HEDDLE_BOTH BytePointer<void> operator+(void *at, InBytes) { return {at}; }
__HEDDLE_BOTH BytePointer<const void> operator+(const void *at, InBytes) { return {at}; }

template <class N> struct Step {
    N count;
};
struct ByteStep {
    template <class N> __HEDDLE_BOTH Step<N> operator=(N count) { return {count}; }
};
template <class T, class N> __HEDDLE_BOTH T &operator+=(T &at, Step<N> step) {
    return at = at + InBytes() + step.count;
}
template <class T, class N> __HEDDLE_BOTH T &operator-=(T &at, Step<N> step) {
    return at = at + InBytes() - step.count;
}

/* A shift by the whole width or more: `a << n` becomes `a << __heddle_unbounded << n`, which means
 * the same in #if. In a macro or a template, a may be of a class, which is left alone. */
enum Unbounded { __heddle_unbounded };
template <class T> struct Shifted {
    T value;
    __HEDDLE_BOTH constexpr T operator<<(size_t count) const {
        return count < 8 * sizeof(T) ? T(typename std::make_unsigned<T>::type(value) << count) : 0;
    }
    __HEDDLE_BOTH constexpr T operator>>(size_t count) const {
        return count < 8 * sizeof(T) ? value >> count : value >> (8 * sizeof(T) - 1) >> 1;
    }
};
template <class T, class = typename std::enable_if<!__is_class(T) && !__is_scoped_enum(T)>::type>
__HEDDLE_BOTH constexpr auto operator<<(T value, Unbounded) -> Shifted<decltype(+value)> {
    return {+value};
}
template <class T, class Plain = typename std::decay<T>::type,
          class = typename std::enable_if<__is_class(Plain) || __is_scoped_enum(Plain)>::type>
__HEDDLE_BOTH constexpr T &&operator<<(T &&other, Unbounded) {
    return static_cast<T &&>(other);
}
} // namespace __heddle
using __heddle::__heddle_unbounded;
