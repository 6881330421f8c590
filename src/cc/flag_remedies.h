/* Errors that other flags mend, in a source that was right for the nvcc and GCC of its day. */
#pragma once

#include "cc/options.h"

/* False when clang's messages ask for no change. */
bool mend_flags(Options *options, const char *messages);
