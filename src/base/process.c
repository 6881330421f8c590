#include "base/process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A blocked_signal of 0 is none. */
static pid_t start(const char *const *words, ProcessStreams streams, int blocked_signal,
                   Diagnostic *diagnostic) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int descriptors[] = {streams.input, streams.output, streams.errors};
    for (int stream = 0; stream < 3; stream++)
        if (descriptors[stream])
            posix_spawn_file_actions_adddup2(&actions, descriptors[stream], stream);

    sigset_t blocked, child_ended;
    sigemptyset(&blocked);
    if (blocked_signal) sigaddset(&blocked, blocked_signal);
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setsigdefault(&attributes, &child_ended);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, &attributes, (char **)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (!error) return child;
    errno = error;
    diagnose(diagnostic, "cannot run '%s': %m", words[0]);
    return -1;
}

pid_t process_start(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic) {
    return start(words, streams, 0, diagnostic);
}

int process_wait(pid_t child) {
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return PROCESS_STATUS_LOST;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* ---- Unseen children ----
 * Linux hides a child that ends with no signal, but exec makes it an ordinary one again. So such a
 * child, which borrows the memory of our suspended thread, acts as the program's parent. */

enum { GO_BETWEEN_STACK_BYTES = 256 << 10 };

typedef struct {
    const char *const *words;
    ProcessStreams streams;
    Diagnostic *diagnostic;
    int status;
} Errand;

/* clone, by the name that sanitizers do not take for a fork. */
extern __typeof__(clone) plain_clone __asm__("__clone");

static int go_between(void *argument) {
    Errand *errand = argument;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Our thread cannot stop until this ends, so a program stopped by Ctrl-Z would hang the job. */
    pid_t child = start(errand->words, errand->streams, SIGTSTP, errand->diagnostic);
    /* Copies of the program's descriptors would keep its pipes open. */
    close_range(0, ~0U, 0);
    errand->status = child < 0 ? PROCESS_NOT_STARTED : process_wait(child);
    return 0;
}

int process_run_unseen(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic) {
    Errand errand = {words, streams, diagnostic, PROCESS_STATUS_LOST};
    char *stack = malloc(GO_BETWEEN_STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t parent = stack ? plain_clone(go_between, stack + GO_BETWEEN_STACK_BYTES,
                                       CLONE_VM | CLONE_VFORK, &errand)
                         : -1;
    if (parent > 0) waitpid(parent, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(stack);
    if (parent > 0) return errand.status;

    /* Emulators such as QEMU know only ordinary children. */
    pid_t child = process_start(words, streams, diagnostic);
    return child < 0 ? PROCESS_NOT_STARTED : process_wait(child);
}
