/* Casts from floating point to integers, for values that do not fit. C++ leaves them undefined, and
 * programs lean on what nvcc does: int best = INFINITY; */
#pragma once

#include "cc/words.h"

/* Takes a device pass's IR, in which each such cast is one of LLVM's saturating intrinsics. */
void float_casts_define(Words *lines);
