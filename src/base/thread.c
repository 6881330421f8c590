#include "base/thread.h"

#include "base/file.h"
#include "base/vec.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *(*run)(void *);
    void *argument;
} Task;

static pthread_mutex_t census_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned running; /* guarded by census_lock; never more than there are */

static void count(int change) {
    pthread_mutex_lock(&census_lock);
    running += (unsigned)change;
    pthread_mutex_unlock(&census_lock);
}

static void forget_threads(void) {
    pthread_mutex_init(&census_lock, NULL);
    running = 0;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_threads);
}

static void *run_counted(void *argument) {
    Task task = *(Task *)argument;
    free(argument);
    count(1);
    task.run(task.argument);
    count(-1);
    return NULL;
}

bool thread_is_programs_last(void) {
    pthread_mutex_lock(&census_lock);
    char *status = file_read("/proc/self/status", NULL, NULL);
    const char *threads = status ? strstr(status, "\nThreads:") : NULL;
    /* The main thread stays on the list, as a zombie. */
    bool is_last = threads && strstr(status, "\nState:\tZ") &&
                   strtoul(threads + strlen("\nThreads:"), NULL, 10) == running + 2;
    pthread_mutex_unlock(&census_lock);
    free(status);
    return is_last;
}

bool thread_start(const char *name, void *(*run)(void *), void *argument, size_t stack_bytes) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    Task *task = malloc(sizeof *task);
    if (!task) return false;
    *task = (Task){run, argument};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes) pthread_attr_setstacksize(&attributes, stack_bytes);

    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&thread, &attributes, run_counted, task) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!started) {
        free(task);
        return false;
    }
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}
