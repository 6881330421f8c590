/* A process whose main thread calls pthread_exit ends with its last thread. Heddle's own threads
 * would keep it alive for ever, and deaf to signals. */
#include "base/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 20000 };

static void *outlive_program(void *unused) {
    (void)unused;
    while (!thread_is_programs_last()) usleep(POLL_MICROSECONDS);
    exit(EXIT_SUCCESS);
}

static void main_thread_ends(void *unused) {
    (void)unused;
    pthread_t thread;
    if (pthread_create(&thread, NULL, outlive_program, NULL) == 0) pthread_detach(thread);
}

/* A key's destructor runs at pthread_exit, but not when main returns. */
__attribute__((constructor)) static void watch_main_thread(void) {
    static pthread_key_t key;
    if (gettid() == getpid() && pthread_key_create(&key, main_thread_ends) == 0)
        pthread_setspecific(key, &key);
}
