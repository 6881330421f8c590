/* A family of seeded random programs, run through the driver API on whichever device there is. */
#pragma once

#include "kernel.h"

#include <cuda.h>

/* Each runs one program in the current context, and compares its results with a plain model's.
 * They say on stderr what differs. */
bool run_random_kernel(uint64_t seed, const StatementIds *left_out, bool optimised);
bool run_random_streams(uint64_t seed);

/* Ends the process on an error, since the context may be lost. */
#define CHECK(call) check_result(call, #call)
void check_result(CUresult result, const char *call);
