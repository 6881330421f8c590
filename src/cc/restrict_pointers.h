/* To LLVM, __restrict__ says that nothing else writes the memory, not even another thread before a
 * barrier, so it would keep values in registers across __syncthreads. */
#pragma once

/* Takes that promise from the parameters of each function that may synchronise. */
const char *restrict_pointers_share(const char *ir);
