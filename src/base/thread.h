/* Heddle's own threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts a detached thread that takes only the signals it causes, so that those sent to the process
 * reach the program's threads. `name` has at most 15 characters; a stack size of 0 is the usual. */
bool thread_start(const char *name, void *(*run)(void *), void *argument, size_t stack_bytes);

/* Whether the main thread has ended, and all others but the caller are Heddle's. */
bool thread_is_programs_last(void);
