/* Random numbers in device code, with the sequences of cuRAND's XORWOW and Philox generators. */
#pragma once
#define CURAND_KERNEL_H_

#include <math.h>

#include "crt/random_generators.h"
#include <curand.h>

typedef struct curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;
typedef struct curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

#define __HEDDLE_MISSING_GENERATOR(name)                                                           \
    typedef int name __HEDDLE_OTHER_GENERATORS, name##_t __HEDDLE_OTHER_GENERATORS;
#define __HEDDLE_OTHER_GENERATORS                                                                  \
    __attribute__((unavailable("of cuRAND's generators, Heddle has XORWOW and Philox")))
__HEDDLE_MISSING_GENERATOR(curandStateMRG32k3a)
__HEDDLE_MISSING_GENERATOR(curandStateMtgp32)
__HEDDLE_MISSING_GENERATOR(curandStateSobol32)
__HEDDLE_MISSING_GENERATOR(curandStateSobol64)
__HEDDLE_MISSING_GENERATOR(curandStateScrambledSobol32)
__HEDDLE_MISSING_GENERATOR(curandStateScrambledSobol64)
#undef __HEDDLE_MISSING_GENERATOR
#undef __HEDDLE_OTHER_GENERATORS

#ifdef __CUDA__
#define __HEDDLE_DRAW(R) template <class State> __HEDDLE_DEVICE R

/* All uniform numbers are in (0, 1]. */
__HEDDLE_DEVICE float _curand_uniform(unsigned bits) { return fmaf(bits, 0x1p-32f, 0x1p-33f); }
__HEDDLE_DEVICE double _curand_uniform_double(unsigned bits) { return (bits + 1.0) * 0x1p-32; }

namespace __heddle {
__HEDDLE_DRAW(double) uniform_53_bits(State *state) {
    unsigned long long low = curand(state), high = curand(state);
    return fma(double(low ^ high << 21), 0x1p-53, 0x1p-54);
}

/* Normal numbers come in pairs, and the second waits in the state. */
template <class T, class Draw> __HEDDLE_DEVICE T one_of_pair(int &has_spare, T &spare, Draw draw) {
    has_spare = !has_spare;
    if (!has_spare) return spare;
    auto pair = draw();
    spare = pair.y;
    return pair.x;
}
} // namespace __heddle

__HEDDLE_DRAW(float) curand_uniform(State *state) { return _curand_uniform(curand(state)); }
__HEDDLE_DEVICE double curand_uniform_double(curandStateXORWOW *state) {
    return __heddle::uniform_53_bits(state);
}
__HEDDLE_DEVICE double curand_uniform_double(curandStatePhilox4_32_10 *state) {
    return _curand_uniform_double(curand(state));
}
__HEDDLE_DRAW(double2) curand_uniform2_double(State *state) {
    return {__heddle::uniform_53_bits(state), __heddle::uniform_53_bits(state)};
}
__HEDDLE_DRAW(float4) curand_uniform4(State *state) {
    uint4 bits = curand4(state);
    return {_curand_uniform(bits.x), _curand_uniform(bits.y), _curand_uniform(bits.z),
            _curand_uniform(bits.w)};
}

/* Box and Muller's transform. */
__HEDDLE_DRAW(float2) curand_normal2(State *state) {
    float radius = sqrtf(-2 * logf(curand_uniform(state)));
    float angle = fmaf(curand(state), 6.2831855f * 0x1p-32f, 6.2831855f * 0x1p-33f);
    return {__sinf(angle) * radius, __cosf(angle) * radius};
}
__HEDDLE_DRAW(double2) curand_normal2_double(State *state) {
    double radius = sqrt(-2 * log(__heddle::uniform_53_bits(state))), sine, cosine;
    sincospi(2 * __heddle::uniform_53_bits(state), &sine, &cosine);
    return {sine * radius, cosine * radius};
}

#define __HEDDLE_NORMAL(suffix, T, exponential)                                                    \
    __HEDDLE_DRAW(T) curand_normal##suffix(State *state) {                                         \
        return __heddle::one_of_pair(state->boxmuller_flag##suffix,                                \
                                     state->boxmuller_extra##suffix,                               \
                                     [=]() __attribute__((always_inline, nodebug)) {               \
                                         return curand_normal2##suffix(state);                     \
                                     });                                                           \
    }                                                                                              \
    __HEDDLE_DRAW(T) curand_log_normal##suffix(State *state, T mean, T deviation) {                \
        return exponential(mean + deviation * curand_normal##suffix(state));                       \
    }                                                                                              \
    __HEDDLE_DRAW(T##2) curand_log_normal2##suffix(State *state, T mean, T deviation) {            \
        T##2 v = curand_normal2##suffix(state);                                                    \
        return {exponential(mean + deviation * v.x), exponential(mean + deviation * v.y)};         \
    }
__HEDDLE_NORMAL(, float, expf)
__HEDDLE_NORMAL(_double, double, exp)
#undef __HEDDLE_NORMAL

#define __HEDDLE_TWO_PAIRS(R, name, pair_name)                                                     \
    template <class State, class... Parameters>                                                    \
    __HEDDLE_DEVICE R name(State *state, Parameters... parameters) {                               \
        auto first = pair_name(state, parameters...), second = pair_name(state, parameters...);    \
        return {first.x, first.y, second.x, second.y};                                             \
    }
__HEDDLE_TWO_PAIRS(float4, curand_normal4, curand_normal2)
__HEDDLE_TWO_PAIRS(float4, curand_log_normal4, curand_log_normal2)
__HEDDLE_TWO_PAIRS(double4, curand_uniform4_double, curand_uniform2_double)
__HEDDLE_TWO_PAIRS(double4, curand_normal4_double, curand_normal2_double)
__HEDDLE_TWO_PAIRS(double4, curand_log_normal4_double, curand_log_normal2_double)
#undef __HEDDLE_TWO_PAIRS

/* Knuth's method for small means, and the normal approximation for large ones. Between them, a sum
 * of draws with small means: the right distribution, but not cuRAND's sequence. */
__HEDDLE_DRAW(unsigned) curand_poisson(State *state, double mean) {
    if (mean > 4000) return unsigned(sqrt(mean) * curand_normal_double(state) + mean + 0.5);
    int parts = int(mean / 64) + 1;
    unsigned events = 0;
    for (int part = 0; part < parts; part++)
        for (float p = expf(float(mean / parts)); (p *= curand_uniform(state)) > 1;) events++;
    return events;
}
#undef __HEDDLE_DRAW
#endif
