/* Errors that other flags mend, in a source that was right for the nvcc and GCC of its day. */
#pragma once

#include "cc/options.h"

/* False when clang's messages ask for no change. */
bool mend_flags(Options *options, const char *messages);
/* Under nvcc, device code that no kernel reaches may call the runtime. This declares such calls if
 * the messages ask for them; always declared, they would make &cudaFree ambiguous. */
bool declare_device_runtime(Options *options, const char *messages);
