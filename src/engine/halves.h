/* Halves as floats, in a form that vectorises. */
#pragma once

#include <stdint.h>

static inline float from_half(uint32_t half) {
    union {
        uint32_t bits;
        float real;
    } value = {(half & 0x8000) << 16 | (half & 0x7fff) << 13};
    value.bits |= (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
    return value.real * 0x1p112f;
}
