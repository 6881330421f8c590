#include "base/process.h"

#include "base/thread.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t process_start(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int descriptors[] = {streams.input, streams.output, streams.errors};
    for (int stream = 0; stream < 3; stream++)
        if (descriptors[stream])
            posix_spawn_file_actions_adddup2(&actions, descriptors[stream], stream);

    sigset_t none, child_ended;
    sigemptyset(&none);
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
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

int process_wait(pid_t child) {
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return PROCESS_STATUS_LOST;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* ---- Unseen children ----
 * Linux hides a child that ends with no signal, but exec makes it an ordinary one again. So such a
 * child acts as the program's parent. It borrows the memory of a thread, which takes no signals
 * meanwhile, and so must be one of our own. */

enum { GO_BETWEEN_STACK_BYTES = 256 << 10 };

typedef struct {
    const char *const *words;
    ProcessStreams streams;
    Diagnostic *diagnostic;
    int status;
    sem_t done;
} Errand;

/* clone, by the name that sanitizers do not take for a fork. */
extern __typeof__(clone) plain_clone __asm__("__clone");

static int status_of(pid_t child) { return child < 0 ? PROCESS_NOT_STARTED : process_wait(child); }

static int go_between(void *argument) {
    Errand *errand = argument;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The thread cannot stop until this ends, so a compiler stopped by Ctrl-Z would hang the job.
     */
    const uintptr_t ignore[4] = {(uintptr_t)SIG_IGN}; /* as the kernel has it, past any sanitizer */
    syscall(SYS_rt_sigaction, SIGTSTP, ignore, NULL, sizeof(uint64_t));
    pid_t child = process_start(errand->words, errand->streams, errand->diagnostic);
    /* Copies of the program's descriptors would keep its pipes open. */
    close_range(0, ~0U, 0);
    errand->status = status_of(child);
    return 0;
}

static void *lend_memory(void *argument) {
    Errand *errand = argument;
    char *stack = malloc(GO_BETWEEN_STACK_BYTES);
    pid_t parent = stack ? plain_clone(go_between, stack + GO_BETWEEN_STACK_BYTES,
                                       CLONE_VM | CLONE_VFORK, errand)
                         : -1;
    if (parent > 0)
        waitpid(parent, NULL, __WALL);
    else /* emulators such as QEMU know only ordinary children */
        errand->status =
            status_of(process_start(errand->words, errand->streams, errand->diagnostic));
    free(stack);
    sem_post(&errand->done);
    return NULL;
}

int process_run_unseen(const char *const *words, ProcessStreams streams, Diagnostic *diagnostic) {
    Errand errand = {words, streams, diagnostic, .status = PROCESS_STATUS_LOST};
    sem_init(&errand.done, 0, 0);
    if (thread_start("heddle-spawn", lend_memory, &errand, 0)) {
        TEMP_FAILURE_RETRY(sem_wait(&errand.done));
    } else {
        diagnose(diagnostic, "cannot start a thread to run '%s'", words[0]);
        errand.status = PROCESS_NOT_STARTED;
    }
    sem_destroy(&errand.done);
    return errand.status;
}
