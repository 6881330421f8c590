#include "trace/timeline.h"

#include "base/demangle.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "check/debug_info.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Bounds what a damaged log can make the tables grow to. */
enum { MOST_NUMBERED = 1 << 24 };

/* Activities are referred to by their index plus 1, so that 0 is none. */
typedef VEC(size_t) References;

typedef struct {
    size_t last_work;
    References awaited; /* by events, since the stream's last work */
} StreamState;

typedef struct {
    Timeline *timeline;
    Map names; /* by the hash of a kernel's symbol */
    Map work_by_id, ranges_by_id, events;
    VEC(StreamState) streams;
    VEC(References) nested_ranges; /* by thread */
    VEC(Record) times;
} Reader;

/* Makes an index valid, with zeroed items. */
#define EXTEND(vec, index)                                                                         \
    extend((void *)&(vec)->items, &(vec)->count, &(vec)->capacity, (size_t)(index) + 1,            \
           sizeof *(vec)->items)

static bool extend(void *items_address, size_t *count, size_t *capacity, size_t wanted,
                   size_t item_size) {
    if (wanted <= *count) return true;
    if (wanted > MOST_NUMBERED || !vec_reserve(items_address, capacity, wanted, item_size))
        return false;
    memset(*(char **)items_address + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

static const char *keep(Reader *reader, const char *text) {
    return arena_strndup(&reader->timeline->arena, text, strlen(text));
}

static const char *kernel_name(Reader *reader, const char *symbol) {
    uint64_t key = hash_string((Hash){0}, symbol).low | 1;
    const char *name = map_get(&reader->names, key);
    if (!name && (name = keep(reader, readable_name(symbol).text)))
        map_put(&reader->names, key, (void *)name);
    return name;
}

static const char *name_of(Reader *reader, const Record *record, const char *text) {
    static const char *const copies[] = {"copy device to device", "copy host to device",
                                         "copy device to host", "copy host to host"};
    switch (record->kind) {
    case RECORD_KERNEL: return kernel_name(reader, text);
    case RECORD_COPY:
        return copies[!!(record->flags & COPY_FROM_HOST) + 2 * !!(record->flags & COPY_TO_HOST)];
    case RECORD_MEMSET: return "memset";
    case RECORD_HOST_FUNCTION: return "host function";
    case RECORD_GRAPH: return "graph";
    default: return keep(reader, text);
    }
}

/* Returns the reference to it, or 0 when memory is out. */
static size_t add_activity(Reader *reader, const Record *record, const char *text) {
    Timeline *timeline = reader->timeline;
    Activity activity = {*record, name_of(reader, record, text),
                         .call = {(int64_t)record->start, (int64_t)record->end}};
    if (record->kind == RECORD_MARK) activity.call.end = activity.call.start;
    if (record->thread > timeline->thread_count) timeline->thread_count = record->thread;
    return activity.name && VEC_PUSH(&timeline->activities, activity) ? timeline->activities.count
                                                                      : 0;
}

static bool read_work(Reader *reader, const Record *record, const char *text) {
    size_t work = record->id ? add_activity(reader, record, text) : 0;
    if (!work || !map_put(&reader->work_by_id, record->id, (void *)work)) return false;
    StreamState *stream = &reader->streams.items[record->stream];
    VEC_EACH (awaited, &stream->awaited)
        if (!VEC_PUSH(&reader->timeline->waits, (EventWait){*awaited - 1, work - 1})) return false;
    stream->awaited.count = 0;
    stream->last_work = work;
    return true;
}

static bool read_event_wait(Reader *reader, const Record *record) {
    size_t awaited = (size_t)map_get(&reader->events, record->id);
    if (!awaited || reader->timeline->activities.items[awaited - 1].record.stream == record->stream)
        return true;
    return VEC_PUSH(&reader->streams.items[record->stream].awaited, awaited);
}

static bool read_range_start(Reader *reader, const Record *record, const char *text) {
    size_t range = add_activity(reader, record, text);
    if (!range) return false;
    return record->id ? map_put(&reader->ranges_by_id, record->id, (void *)range)
                      : VEC_PUSH(&reader->nested_ranges.items[record->thread], range);
}

static void read_range_end(Reader *reader, const Record *record) {
    References *nested = &reader->nested_ranges.items[record->thread];
    size_t range = record->id      ? (size_t)map_remove(&reader->ranges_by_id, record->id)
                   : nested->count ? nested->items[--nested->count]
                                   : 0;
    if (range) reader->timeline->activities.items[range - 1].call.end = (int64_t)record->start;
}

static void read_frame(Reader *reader, const Record *record, const char *object) {
    Site *site = &reader->timeline->sites.items[record->site];
    SourceLine own = site->line ? (SourceLine){0} : debug_info_place(object, record->id).own;
    if (!own.file) return;
    Text text = {0};
    text_printf(&text, "%s:%u", basename(own.file), own.line);
    site->line = keep(reader, text_string(&text));
    text_free(&text);
}

static bool read_record(Reader *reader, const Record *record, const char *text) {
    Timeline *timeline = reader->timeline;
    if (!EXTEND(&reader->streams, record->stream) || !EXTEND(&timeline->streams, record->stream) ||
        !EXTEND(&reader->nested_ranges, record->thread) || !EXTEND(&timeline->sites, record->site))
        return false;

    switch (record->kind) {
    case RECORD_WAITING_CALL:
    case RECORD_OTHER_CALL:
    case RECORD_MARK: return add_activity(reader, record, text);
    case RECORD_EVENT_RECORD:
        return record->id && map_put(&reader->events, record->id,
                                     (void *)reader->streams.items[record->stream].last_work);
    case RECORD_EVENT_WAIT: return record->id && read_event_wait(reader, record);
    case RECORD_RANGE_START: return read_range_start(reader, record, text);
    case RECORD_RANGE_END: read_range_end(reader, record); return true;
    case RECORD_TIMES: return record->id && VEC_PUSH(&reader->times, *record);
    case RECORD_STREAM:
        timeline->streams.items[record->stream] =
            (StreamInfo){record->flags, (uint32_t)record->id, keep(reader, text)};
        return timeline->streams.items[record->stream].device_name;
    case RECORD_FRAME: read_frame(reader, record, text); return true;
    default: return record->kind <= RECORD_GRAPH && read_work(reader, record, text);
    }
}

/* Settling the times */

static int64_t later(int64_t a, int64_t b) { return a > b ? a : b; }

static void start_no_earlier(Activity *work, int64_t time) {
    work->run.start = later(work->run.start, time);
    work->run.end = later(work->run.end, work->run.start);
}

static int by_end(const void *a, const void *b) {
    int64_t first = (*(Activity *const *)a)->run.end, second = (*(Activity *const *)b)->run.end;
    return (first > second) - (first < second);
}

/* An event tells when a copy was next in its stream. It may then still have queued behind the
 * copies of other streams, since a device moves one at a time in each direction. */
static bool separate_copies(Timeline *timeline) {
    VEC(Activity *) copies = {0};
    VEC(int64_t) engine_free = {0};
    bool ok = true;
    VEC_EACH (work, &timeline->activities) {
        uint32_t direction = work->record.flags & (COPY_FROM_HOST | COPY_TO_HOST | COPY_PAGEABLE);
        if (work->has_run && (direction == COPY_FROM_HOST || direction == COPY_TO_HOST))
            ok = ok && VEC_PUSH(&copies, work);
    }
    if (copies.count) qsort((void *)copies.items, copies.count, sizeof *copies.items, by_end);
    for (size_t i = 0; ok && i < copies.count; i++) {
        Activity *copy = copies.items[i];
        size_t engine = (size_t)timeline->streams.items[copy->record.stream].device * 2 +
                        !(copy->record.flags & COPY_TO_HOST);
        if (!(ok = EXTEND(&engine_free, engine))) break;
        start_no_earlier(copy, engine_free.items[engine]);
        engine_free.items[engine] = copy->run.end;
    }
    VEC_FREE(&copies);
    VEC_FREE(&engine_free);
    return ok;
}

/* Keeps the work of a stream in order, which the rounding of elapsed times may not have. Work that
 * never finished is placed where its turn came, with no length. */
static void settle_streams(Reader *reader) {
    Timeline *timeline = reader->timeline;
    if (!reader->streams.items) return;
    VEC_EACH (stream, &reader->streams) stream->last_work = 0;
    VEC_EACH (work, &timeline->activities) {
        if (!is_work(work)) continue;
        size_t *last = &reader->streams.items[work->record.stream].last_work;
        int64_t turn =
            later(work->call.start, *last ? timeline->activities.items[*last - 1].run.end : 0);
        if (!work->has_run) work->run = (Span){turn, turn};
        start_no_earlier(work, turn);
        *last = work - timeline->activities.items + 1;
    }
}

static bool settle(Reader *reader) {
    Timeline *timeline = reader->timeline;
    int64_t origin = INT64_MAX;
    VEC_EACH (activity, &timeline->activities)
        if (activity->call.start < origin) origin = activity->call.start;
    VEC_EACH (times, &reader->times) {
        size_t reference = (size_t)map_get(&reader->work_by_id, times->id);
        if (!reference) continue;
        Activity *work = &timeline->activities.items[reference - 1];
        work->run = (Span){(int64_t)times->start - origin, (int64_t)times->end - origin};
        work->has_run = true;
    }
    VEC_EACH (activity, &timeline->activities) {
        bool is_open = activity->call.end == 0;
        activity->call =
            (Span){activity->call.start - origin, is_open ? -1 : activity->call.end - origin};
    }
    settle_streams(reader);
    VEC_EACH (activity, &timeline->activities)
        timeline->end = later(later(timeline->end, activity->run.end),
                              later(activity->call.start, activity->call.end));
    VEC_EACH (activity, &timeline->activities)
        if (activity->call.end < 0) activity->call.end = timeline->end;
    return separate_copies(timeline);
}

static void reader_free(Reader *reader) {
    map_free(&reader->names);
    map_free(&reader->work_by_id);
    map_free(&reader->ranges_by_id);
    map_free(&reader->events);
    VEC_EACH (stream, &reader->streams) VEC_FREE(&stream->awaited);
    VEC_EACH (nested, &reader->nested_ranges) VEC_FREE(nested);
    VEC_FREE(&reader->streams);
    VEC_FREE(&reader->nested_ranges);
    VEC_FREE(&reader->times);
}

bool timeline_read(Timeline *timeline, const char *log_path, Diagnostic *diagnostic) {
    FILE *log = fopen(log_path, "rbe");
    if (!log)
        return errno == ENOENT ||
               diagnose(diagnostic, "cannot read the trace's log: %s", strerror(errno));

    Reader reader = {.timeline = timeline};
    Record record;
    char text[RECORD_MAX_TEXT + 1];
    bool ok = true;
    while (ok && fread(&record, sizeof record, 1, log) == 1) {
        if (!(ok = record.text_bytes <= RECORD_MAX_TEXT)) break;
        if (fread(text, 1, record.text_bytes, log) != record.text_bytes) break;
        text[record.text_bytes] = '\0';
        ok = read_record(&reader, &record, text);
    }
    fclose(log);
    ok = ok && settle(&reader);
    reader_free(&reader);
    return ok || diagnose(diagnostic, "the trace's log is damaged, or too large for memory");
}

void timeline_free(Timeline *timeline) {
    VEC_FREE(&timeline->activities);
    VEC_FREE(&timeline->waits);
    VEC_FREE(&timeline->streams);
    VEC_FREE(&timeline->sites);
    arena_free(&timeline->arena);
}
