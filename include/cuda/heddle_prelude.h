/* What every CUDA source file starts with: the language's built-in names, and the headers that
 * nvcc includes unasked. */
#pragma once
#pragma clang system_header

#include "host_defines.h"

/* These come before the C++ library, whose using-declarations then bring them into std too. */
#include "crt/libc.h"
#include "crt/math_declarations.h"

#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <math.h>
#include <new>
#include <type_traits>
#include <utility>
#pragma clang attribute pop

#include "cuda_runtime.h"

/* nvcc wraps lambdas marked for the device in special types; clang has no need to. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#include "crt/atomics.h"
#include "crt/builtin_variables.h"
#include "crt/device_runtime.h"
#include "crt/float_intrinsics.h"
#include "crt/integer_intrinsics.h"
#include "crt/math_overloads.h"
#include "crt/memory_intrinsics.h"
#include "crt/mended_forms.h"
#include "crt/ordered_atomics.h"
#include "crt/simd_intrinsics.h"
#include "crt/surface_access.h"
#include "crt/sync_intrinsics.h"
#include "crt/texture_fetch.h"
