/* Shifts by a type's width or more, as in the full mask (1 << 32) - 1. C++ leaves them undefined.
 * nvcc and GCC shift all the bits out, where LLVM drops the code that uses the result. */
#pragma once

#include "cc/messages.h"
#include "cc/source_edit.h"
#include "cc/words.h"

/* clang works out a shift of constants before there is any IR, and says so in this warning. */
#define OVERSIZED_SHIFT_FLAG "-Wshift-count-overflow"
#define OVERSIZED_SHIFT_WARNING "warning: shift count >= width of type"

/* Takes those warnings and their notes. clang has nothing to say of a mended shift, so the user's
 * warning comes from here. */
void shifts_mend(Source *source, const char *file, const Messages *messages, bool warns);
/* Mends 1 << warpSize, which is sound code under nvcc, whether or not clang may warn there. */
void shifts_forestall(Source *source);

/* For warpSize in a variable or a parameter, which nvcc's optimiser does not see through, and
 * LLVM's does. Takes a device pass's IR. This hampers the optimiser a little. */
void shifts_define(Words *lines);
