/* A kernel's name holds the numbers of the lambdas that it is instantiated with. nvcc counts only
 * device lambdas. clang counts all, so one that only the host or only the device sees shifts the
 * numbers after it, and the host would launch the wrong kernel. */
#pragma once

/* The host's IR, registering each such kernel by the device's name for it. NULL after an error. */
const char *lambda_names_align(const char *host_ir, const char *device_ir);
