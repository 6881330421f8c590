/* A program's run, as read from its log. Times are nanoseconds from its first record. */
#pragma once

#include "base/arena.h"
#include "base/diagnostic.h"
#include "base/vec.h"
#include "trace/record.h"

typedef struct {
    int64_t start, end;
} Span;

/* A host thread's call or NVTX range. For a call that queued work, that work too. */
typedef struct {
    Record record; /* as logged, but for its times */
    const char *name;
    Span call;
    Span run;     /* on the device */
    bool has_run; /* false for work that had not finished when the log ended */
} Activity;

typedef struct {
    uint32_t flags, device;
    const char *device_name;
} StreamInfo;

/* Work that an event made wait for other work. Both are indexes of activities. */
typedef struct {
    size_t from, to;
} EventWait;

/* Where a call was made. */
typedef struct {
    const char *line; /* "file.cu:12", or NULL */
} Site;

typedef struct {
    Arena arena;
    VEC(Activity) activities; /* in the log's order */
    VEC(EventWait) waits;
    VEC(StreamInfo) streams; /* these two by number; the first is unused */
    VEC(Site) sites;
    uint32_t thread_count;
    int64_t end;
} Timeline;

static inline bool is_work(const Activity *activity) {
    return activity->record.kind <= RECORD_GRAPH;
}

static inline int64_t length_of(Span span) { return span.end - span.start; }

static inline const char *source_line(const Timeline *timeline, const Activity *activity) {
    uint32_t site = activity->record.site;
    return site < timeline->sites.count ? timeline->sites.items[site].line : NULL;
}

/* A log that does not exist is an empty one, and one that was cut short ends there. */
bool timeline_read(Timeline *timeline, const char *log_path, Diagnostic *diagnostic);
void timeline_free(Timeline *timeline);
