#include "driver/call.h"

#include "base/diagnostic.h"
#include "driver/command.h"

#include <pthread.h>

/* It is held for well under a microsecond, so a short spin beats going to sleep. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static bool forked;
static _Thread_local bool forbidden;

static void note_fork(void) { forked = true; }

void call_open(void) { pthread_atfork(NULL, NULL, note_fork); }

bool call_in_forked_child(void) { return forked; }

CUresult call_permitted(void) {
    if (!forked && !forbidden) return CUDA_SUCCESS;
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        complain(forked ? "a process forked after CUDA was started cannot use CUDA"
                        : "a host function or stream callback may not call CUDA");
    return forked ? CUDA_ERROR_NOT_INITIALIZED : CUDA_ERROR_NOT_PERMITTED;
}

void call_forbid(void) { forbidden = true; }

void call_lock(void) { pthread_mutex_lock(&lock); }

/* What became ready here is started by this thread alone, in a loop rather than by recursion. */
void call_unlock(void) {
    Command *ready = command_take_ready();
    pthread_mutex_unlock(&lock);
    while (ready) {
        Command *finished = command_start_all(ready);
        if (!finished) break;
        pthread_mutex_lock(&lock);
        command_finish_all(finished);
        ready = command_take_ready();
        pthread_mutex_unlock(&lock);
    }
}

void call_leave(const bool *entered) {
    (void)entered;
    call_unlock();
}
