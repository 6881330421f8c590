/* To LLVM, __restrict__ says that nothing else writes the memory, not even another thread before a
 * barrier, so it would keep values in registers across __syncthreads. */
#pragma once

#include "cc/words.h"

/* Takes that promise from the parameters of each function that may synchronise. */
void restrict_pointers_share(Words *lines);
