/* Const device variables that the host names too. Under nvcc it can read them, and copy them by
 * symbol; clang gives it stand-ins with no value. These take unoptimised IR. */
#pragma once

#include <stdbool.h>

/* Whether the device's pass has dropped one as unused. */
bool shared_constants_are_missing(const char *host_ir, const char *device_ir);
/* Takes the IR of a pass that kept every constant, and lets go of those that nothing needs. */
const char *shared_constants_restore(const char *host_ir, const char *device_ir,
                                     const char *full_ir);
/* Returns the host's IR with their values. */
const char *shared_constants_copy(const char *host_ir, const char *device_ir);
