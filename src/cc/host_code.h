/* The host side of a CUDA source, between clang's front end and its code generator. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* The host pass embeds this in place of the device code, so that it need not wait for that. */
#define DEVICE_CODE_PLACEHOLDER "HEDDLE_DEVICE_CODE"

/* The function that registers a file's kernels and variables. */
#define REGISTRATIONS "@__cuda_register_globals"

/* These take unoptimised LLVM IR as text. */

/* clang forgets to register a variable whose definition says extern. */
const char *host_code_register_variables(const char *ir, const char *device_ir);
/* Ties it to this file's device side as nvcc does: the launch of a template runs this file's
 * instance, which sees this file's variables. */
const char *host_code_bind(const char *ir, const char *device_ir, bool is_relocatable);
/* clang names a relocatable unit after its source alone, which several objects may share. */
const char *host_code_name_unit(const char *ir, const char *hex_digits);
/* Gives it the device code. */
const char *host_code_complete(const char *ir, const Text *device_code);
