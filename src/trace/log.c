#include "trace/log.h"

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/map.h"
#include "engine/engine.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

/* Heddle's own frames, a launch stub, and the layers of a library such as Thrust. */
enum { MOST_FRAMES = 24 };

static pthread_once_t opening = PTHREAD_ONCE_INIT;
static atomic_int log_file = -1;

static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
static Map sites_by_hash;

static void stop_logging(void) { log_file = -1; }

static void open_log(void) {
    const char *path = secure_getenv(TRACE_LOG_VARIABLE);
    if (!path) return;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    log_file = file;
    if (file >= 0)
        pthread_atfork(NULL, NULL, stop_logging);
    else if (errno == EEXIST)
        complain("process %d is not traced: a trace holds only the first to use CUDA", getpid());
    else
        complain("cannot write the trace: %s", strerror(errno));
}

bool log_is_open(void) {
    pthread_once(&opening, open_log);
    return log_file >= 0;
}

uint64_t log_now(void) { return engine_event_clock(); }

void log_write(Record record, const char *text) {
    static atomic_uint threads;
    static _Thread_local uint32_t thread;
    if (!thread && record.kind != RECORD_TIMES) thread = ++threads;
    record.thread = thread;
    record.text_bytes = text ? strnlen(text, RECORD_MAX_TEXT) : 0;

    struct iovec parts[] = {{&record, sizeof record}, {(void *)text, record.text_bytes}};
    int file = log_file;
    if (file < 0 || writev(file, parts, 2) == (ssize_t)(sizeof record + record.text_bytes)) return;
    if (atomic_exchange(&log_file, -1) >= 0)
        complain("the trace ends here, since its log cannot be written");
}

static const struct link_map *object_at(const void *address) {
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

/* The executable has no name left once another build of it has taken its place in the cache. */
static char *path_of(const struct link_map *object) {
    if (*object->l_name) return realpath(object->l_name, NULL);
    return realpath("/proc/self/exe", NULL) ?: realpath((const char *)getauxval(AT_EXECFN), NULL);
}

static void write_frames(uint32_t site, void *const *frames, int count) {
    const struct link_map *heddle = object_at(&log_file);
    for (int i = 0; i < count; i++) {
        const struct link_map *object = object_at(frames[i]);
        if (!object || object == heddle) continue;
        char *path = path_of(object);
        /* One byte back lies within the call. */
        uint64_t address = (uintptr_t)frames[i] - 1 - object->l_addr;
        if (path) log_write((Record){.kind = RECORD_FRAME, .site = site, .id = address}, path);
        free(path);
    }
}

uint32_t log_call_site(void) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    uint64_t key = hash_bytes((Hash){0}, (void *)frames, count * sizeof *frames).low | 1;

    pthread_mutex_lock(&sites_lock);
    uintptr_t site = (uintptr_t)map_get(&sites_by_hash, key);
    bool is_new = !site && map_put(&sites_by_hash, key, (void *)(sites_by_hash.count + 1));
    if (is_new) site = sites_by_hash.count;
    pthread_mutex_unlock(&sites_lock);

    if (is_new) write_frames(site, frames, count);
    return site;
}
