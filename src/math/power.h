/* Powers, roots and norms. Results that T can hold exactly come out exact. */
#pragma once

#include "exact.h"
#include "exponential.h"
#include "logarithm.h"

namespace math {

MATH double positive_power(double a, double y) {
    Pair<double> logarithm = log_pair(a);
    logarithm.hi = with_log_limits(a, logarithm.hi);
    return rounded(exp_pair(logarithm * y));
}

/* Doubles give the spare bits for less work than pairs of floats. */
MATH float positive_power(float a, float y) {
    auto [m, exponent] = around_one(a);
    double ratio = double(m - 1) / (double(m) + 1);
    double whole = with_log_limits(a, float(exponent));
    double power = clamp(y * fma(ratio, log2_for_powf(ratio * ratio), whole), -200.0, 200.0);
    auto [k, scaling] = nearest_integer(power, 1.0);
    double r = sum(power, -k);
    return float(fma(exp2_for_powf(r), r, 1.0) * power_of_two<double>(scaling));
}

template <class T> MATH T pow(T x, T y) {
    if (y == 2) return product(x, x); /* usually a constant, so that the rest folds away */
    T result = fabs(x) == 1 ? 1 : positive_power(fabs(x), y);
    if (sign_bit(x)) {
        bool whole = y == trunc(y), even = y / 2 == trunc(y / 2);
        if (whole && !even) result = -result;
        if (!whole && has_exponent(x)) result = not_a_number<T>;
    }
    return y == 0 ? 1 : result;
}

MATH float rsqrt(float x) { return __HEDDLE_INSTRUCTION_f(rsqrt_approx, x); }
MATH double rsqrt(double x) { return 1 / sqrt(x); }

/* |x| = value 8^exponent, and the value's reciprocal cube root to half of T's precision. */
template <class T> struct CubeRoot {
    T value, inverse;
    int exponent;
};

template <class T> MATH CubeRoot<T> estimate_cube_root(T x) {
    auto [m, exponent] = decompose(fabs(x));
    int third = nearest_integer(T(exponent), T(1.0 / 3)).as_int, rest = exponent - 3 * third;
    T value = m * power_of_two<T>(rest);
    T y = rcbrt_guess(m) * (rest < 0 ? T(1.259921) : rest > 0 ? T(0.793701) : 1);
    T miss = fma(-value * y, y * y, T(1));
    return {value, fma(y * miss, fma(miss, T(2.0 / 9), T(1.0 / 3)), y), third};
}

template <class T> MATH T cbrt(T x) {
    auto [value, inverse, exponent] = estimate_cube_root(x);
    T root = product(value, inverse * inverse);
    Pair<T> cube = exact_product(root, root) * root;
    root = fma(sum(value, -cube.hi) - cube.lo, inverse * inverse * T(1.0 / 3), root);
    return has_exponent(x) ? copysign(root * power_of_two<T>(exponent), x) : x;
}

template <class T> MATH T rcbrt(T x) {
    auto [value, inverse, exponent] = estimate_cube_root(x);
    Pair<T> one = exact_product(inverse, inverse) * inverse * value;
    inverse = fma((1 - one.hi) - one.lo, inverse * T(1.0 / 3), inverse);
    return has_exponent(x) ? copysign(inverse * power_of_two<T>(-exponent), x) : 1 / x;
}

/* A sum of squares, of values times `factor`: a power of two that keeps it in range. */
template <class T> struct Squares {
    Pair<T> total;
    T largest, factor, inverse_factor;
};

template <class T> MATH Squares<T> sum_squares(int count, const T *values) {
    constexpr int limit = Format<T>::bias - 1;
    T largest = 0;
    for (int i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
    int exponent =
        clamp(int(bits_of(largest) >> fraction_bits<T>) - Format<T>::bias, -limit, limit);
    T factor = power_of_two<T>(-exponent);
    Pair<T> total = {0, 0};
    for (int i = 0; i < count; i++) {
        Pair<T> square = exact_product(values[i] * factor, values[i] * factor);
        Pair<T> next = i == 0 ? Pair<T>{square.hi, 0} : exact_sum(total.hi, square.hi);
        total = {next.hi, total.lo + (next.lo + square.lo)};
    }
    return {total, largest, factor, power_of_two<T>(exponent)};
}

/* An infinite value outweighs a NaN. */
template <class T> MATH T norm(int count, const T *values) {
    Squares<T> squares = sum_squares(count, values);
    T result = sqrt(rounded(squares.total)) * squares.inverse_factor;
    return squares.largest == infinity<T> ? infinity<T> : result;
}

template <class T> MATH T rnorm(int count, const T *values) {
    Squares<T> squares = sum_squares(count, values);
    if (squares.largest == infinity<T>) return 0;
    if (squares.total.hi == 0) return infinity<T>;
    T y = rsqrt(squares.total.hi);
    Pair<T> one = exact_product(y, y) * squares.total;
    return fma((1 - one.hi) - one.lo, y / 2, y) * squares.factor;
}

template <class T, class... Rest> MATH T norm_of(T first, Rest... rest) {
    const T values[] = {first, rest...};
    return norm(1 + sizeof...(rest), values);
}
template <class T, class... Rest> MATH T rnorm_of(T first, Rest... rest) {
    const T values[] = {first, rest...};
    return rnorm(1 + sizeof...(rest), values);
}

template <class T> MATH T hypot(T x, T y) { return norm_of(x, y); }
template <class T> MATH T rhypot(T x, T y) { return rnorm_of(x, y); }
template <class T> MATH T norm3d(T x, T y, T z) { return norm_of(x, y, z); }
template <class T> MATH T rnorm3d(T x, T y, T z) { return rnorm_of(x, y, z); }
template <class T> MATH T norm4d(T x, T y, T z, T w) { return norm_of(x, y, z, w); }
template <class T> MATH T rnorm4d(T x, T y, T z, T w) { return rnorm_of(x, y, z, w); }

} // namespace math
