/* A kernel's name holds the numbers of the lambdas that it is instantiated with. nvcc counts only
 * device lambdas. clang counts all, so one that only the host or only the device sees shifts the
 * numbers after it, and the host would launch the wrong kernel. */
#pragma once

#include <stdbool.h>

/* False too where the host only left out a launch that can never happen. */
bool lambda_names_pair_up(const char *host_ir, const char *device_ir);
/* Whether two kernels differ only in their lambdas' numbers. */
bool lambda_names_have_siblings(const char *device_ir);

/* The host's IR, registering each such kernel by the device's name for it. `full_host_ir` has the
 * kernels that were left out as well. NULL after an error. */
const char *lambda_names_align(const char *host_ir, const char *full_host_ir,
                               const char *device_ir);
