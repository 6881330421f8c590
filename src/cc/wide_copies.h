/* Programs copy a float4 to get one access of 16 bytes. clang makes that a memcpy, which LLVM cuts
 * into pieces of 8 bytes, or as small as the elements of a shared array. */
#pragma once

#include <stdbool.h>

bool has_wide_copies(const char *ir);
/* Takes unoptimised IR, and aligns shared arrays so that LLVM can tell which copies are aligned. */
const char *wide_copies_align(const char *ir);
/* Takes optimised IR, and makes the copies that are left vector accesses. */
const char *wide_copies_vectorise(const char *ir);
