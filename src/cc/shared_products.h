/* nvcc fuses a product into its sums only if it has no other use. LLVM always does, and in
 * `p - floorf(p)` the two sides would then see different values of p. */
#pragma once

#include <stdbool.h>

/* Whether unoptimised IR has products that LLVM may fuse. */
bool has_fusable_products(const char *ir);
/* Takes optimised IR, and rounds each product that has other uses. */
const char *shared_products_round(const char *ir);
