/* A process whose main thread calls pthread_exit ends with its last thread. Heddle's own threads
 * would keep it alive for ever, and deaf to signals. */
#include "base/file.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 20000 };

static bool has_program_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) return true;
    bool found = false;
    for (const struct dirent *task; !found && (task = readdir(tasks));) {
        long id = strtol(task->d_name, NULL, 10);
        if (!id || id == gettid()) continue;
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%ld/stat", id);
        char *status = file_read(path, NULL, NULL);
        found = !status || !(strstr(status, "(heddle-") || strstr(status, ") Z "));
        free(status);
    }
    closedir(tasks);
    return found;
}

/* It looks twice, since a thread may start another and end while the list is being read. */
static void *outlive_program(void *unused) {
    (void)unused;
    for (int misses = 0; misses < 2; misses = has_program_threads() ? 0 : misses + 1)
        usleep(POLL_MICROSECONDS);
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
