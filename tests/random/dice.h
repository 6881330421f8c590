/* Seeded choices, the same on every machine. C leaves the order of a call's arguments
 * and of an operator's operands open, so an expression rolls in at most one of them. */
#pragma once

#include "../common.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

static inline uint64_t dice_bits(Dice *dice) { return next_random(&dice->state); }

/* In 0..count-1. */
static inline int roll(Dice *dice, int count) {
    return count > 1 ? (int)(dice_bits(dice) % (uint64_t)count) : 0;
}

static inline int between(Dice *dice, int low, int high) {
    return low + roll(dice, high - low + 1);
}
static inline bool one_in(Dice *dice, int count) { return roll(dice, count) == 0; }

#define PICK(dice, type, ...) ((type[]){__VA_ARGS__})[roll(dice, COUNT_OF(((type[]){__VA_ARGS__})))]
#define PICK_TEXT(dice, ...) PICK(dice, const char *, __VA_ARGS__)
