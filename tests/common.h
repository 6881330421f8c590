/* What the test programs of several folders share. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

/* A missing GPU skips a test. A CPU device that does not start fails it. */
static inline int status_without_device(void) {
    const char *device = getenv("HEDDLE_DEVICE");
    return device && strcmp(device, "gpu") == 0 ? EXIT_SKIPPED : EXIT_FAILURE;
}

/* SplitMix64, the same on every machine. */
static inline uint64_t next_random(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
