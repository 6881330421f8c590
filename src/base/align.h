#pragma once

#include <stdint.h>

static inline uint64_t align_up(uint64_t value, uint64_t power_of_two) {
    return (value + power_of_two - 1) & -power_of_two;
}
