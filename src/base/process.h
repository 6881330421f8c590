/* Running other programs. */
#pragma once

#include "base/diagnostic.h"

#include <sys/types.h>

/* Descriptors for the child's standard streams; 0 leaves a stream as the parent has it. */
typedef struct {
    int input, output, errors;
} ProcessStreams;

/* Starts words[0], found through PATH, with no signal blocked; `words` ends in NULL.
 * Returns the child's id, or -1. */
pid_t process_start(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic);

/* The child's exit status, or 128 plus the signal that ended it. PROCESS_STATUS_LOST means that it
 * has ended, but the program that we live in ignores SIGCHLD or took the status itself. */
int process_wait(pid_t child);

/* Starts a program and waits for it, hidden from the program that we live in: its wait() and its
 * SIGCHLD handler see only its own children. May also return PROCESS_NOT_STARTED. */
int process_run_unseen(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic);

enum { PROCESS_STATUS_LOST = -1, PROCESS_NOT_STARTED = -2 };
