/* What every entry point of the CPU driver begins with.
 *
 * One lock guards all of the driver's state, and every function in this folder needs it unless it
 * says otherwise. Kernels, copies and host functions run without it, and waiting gives it up, so
 * whatever was looked up before a wait must be held by a reference or looked up again. The locks
 * of the engine, the checker and the crews nest inside it. */
#pragma once

#include "api/cpu_entries.h"
#include "base/diagnostic.h"

#include <stdbool.h>
#include <stdint.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult tried = (call);                                                                   \
        if (tried != CUDA_SUCCESS) return tried;                                                   \
    } while (0)

#define REQUIRE(condition) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE)
#define NEED_MEMORY(got) TRY((got) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY)

/* Holds the lock until the enclosing block ends. */
#define HOLD_DRIVER()                                                                              \
    call_lock();                                                                                   \
    __attribute__((cleanup(call_leave), unused)) const bool entered = true
/* Likewise, or returns why this thread may not call CUDA. */
#define ENTER_DRIVER()                                                                             \
    TRY(call_permitted());                                                                         \
    HOLD_DRIVER()

/* These need no lock. */
void call_open(void);
CUresult call_permitted(void);
bool call_in_forked_child(void);
/* For the rest of this thread's life, as it runs the program's host functions. */
void call_forbid(void);
void call_lock(void);
static inline CUresult call_refuse(const char *feature) {
    complain("the CPU device does not support %s", feature);
    return CUDA_ERROR_NOT_SUPPORTED;
}

/* Also starts the commands that became ready while the lock was held. */
void call_unlock(void);
void call_leave(const bool *entered);

/* Returns a result through a pointer that the program may have left NULL. */
#define GIVE_OPTIONAL(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)
