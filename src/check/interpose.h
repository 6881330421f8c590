/* Standing in for a function of another library. The checker is linked first, so calls come here.
 */
#pragma once

#include "check/host.h"

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* Takes the brackets off a list. */
#define UNWRAP(...) __VA_ARGS__

/* The function that the program would otherwise have called. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic real;                                                                 \
        if (!real) real = dlsym(RTLD_NEXT, #name);                                                 \
        (__typeof__(name) *)real;                                                                  \
    })

/* In such a function: tells of an access that it makes for the program. */
#define TOUCH(buffer, size, action)                                                                \
    if (host_may_matter(buffer, 1) && IS_FROM_PROGRAM) host_access(CALLER, buffer, size, action)

/* Whether the function that this is in was called by the program, and not by Heddle. */
#define IS_FROM_PROGRAM (host_is_program() && !is_heddle_code(CALLER))
