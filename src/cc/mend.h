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

/* Takes a failed pass's messages. False when none of them can be mended. */
bool mends_extend(Build *build, Mends *mends, const char *messages);
/* Mends what compiles and yet means something else, such as a comment that hides the next line, in
 * a source and in the headers that clang listed for it. False when there is no such thing. */
bool mends_forestall(Build *build, Mends *mends, const char *source, const char *header_list);
void mends_add_flags(const Mends *mends, Words *command);
