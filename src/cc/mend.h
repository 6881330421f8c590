/* Closes the gaps between what nvcc accepts and what clang does.
 *
 * When a compile fails, each error that nvcc would not have given is mended in a copy of its file,
 * with every line kept in place, and clang reads the copy under the original's name. A source that
 * compiles as it is costs nothing. */
#pragma once

#include "cc/build.h"

typedef struct {
    Words originals, copies;
} Mends;

/* Takes a pass's messages, and ANY_ERROR or OVERSIZED_SHIFT_WARNING for those to mend. False when
 * none of them can be mended. */
bool mends_extend(Build *build, Mends *mends, const char *messages, const char *start);
/* Mends what compiles and yet means something else, such as a comment that hides the next line.
 * False when the files have no such thing. */
bool mends_forestall(Build *build, Mends *mends, const Words *files);
/* Later mends leave it as it is. */
Mends mends_copy(const Mends *mends);
void mends_add_flags(const Mends *mends, Words *command);
