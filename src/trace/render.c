#include "trace/render.h"

#include "base/file.h"
#include "base/toolkit.h"

#include <cjson/cJSON.h>
#include <ctype.h>
#include <string.h>

/* The format's processes are the host and the devices. A host thread has two tracks. */
enum { HOST_PROCESS = 1, FIRST_DEVICE_PROCESS };

typedef struct {
    uint32_t process, thread;
} Track;

typedef struct {
    FILE *out;
    const Timeline *timeline;
    const char *separator;
    bool failed;
} Writer;

static bool is_nvtx(const Activity *activity) {
    return activity->record.kind >= RECORD_RANGE_START;
}

static Track host_track(const Activity *activity) {
    return (Track){HOST_PROCESS, activity->record.thread * 2 - is_nvtx(activity)};
}

static Track stream_track(const Timeline *timeline, uint32_t stream) {
    uint32_t after_the_hosts = timeline->thread_count * 2;
    return (Track){FIRST_DEVICE_PROCESS + timeline->streams.items[stream].device,
                   after_the_hosts + stream};
}

/* Values. Events are built and printed one at a time, so that memory does not grow with them. */

static void add_text(cJSON *object, const char *key, const char *text) {
    const char *beyond_ascii = text;
    while (*beyond_ascii && isascii(*beyond_ascii)) beyond_ascii++;
    Text valid = {0};
    if (*beyond_ascii) text_add_as_utf8(&valid, text);
    cJSON_AddStringToObject(object, key, *beyond_ascii ? text_string(&valid) : text);
    text_free(&valid);
}

static void add_microseconds(cJSON *object, const char *key, int64_t nanoseconds) {
    char number[32];
    snprintf(number, sizeof number, "%lld.%03d", (long long)nanoseconds / 1000,
             (int)(nanoseconds % 1000));
    cJSON_AddRawToObject(object, key, number);
}

static void add_span(cJSON *object, Span span) {
    add_microseconds(object, "ts", span.start);
    add_microseconds(object, "dur", length_of(span));
}

/* A "<" occurs only within strings, where its escape keeps a page's script element from ending. */
static void put(Writer *writer, cJSON *value) {
    char *text = cJSON_PrintUnformatted(value);
    writer->failed |= !text;
    fputs(writer->separator, writer->out);
    for (char *rest = text; rest;) {
        fputs(strsep(&rest, "<"), writer->out);
        if (rest) fputs("\\u003c", writer->out);
    }
    writer->separator = ",\n";
    cJSON_free(text);
    cJSON_Delete(value);
}

static cJSON *new_event(const char *phase, const char *category, const char *name, Track track) {
    cJSON *event = cJSON_CreateObject();
    cJSON_AddStringToObject(event, "ph", phase);
    if (category) cJSON_AddStringToObject(event, "cat", category);
    add_text(event, "name", name);
    cJSON_AddNumberToObject(event, "pid", track.process);
    cJSON_AddNumberToObject(event, "tid", track.thread);
    return event;
}

/* Tracks */

static void put_label(Writer *writer, const char *what, Track track, Text *label) {
    cJSON *event = new_event("M", NULL, what, track);
    add_text(cJSON_AddObjectToObject(event, "args"), "name", text_string(label));
    put(writer, event);
    text_free(label);
}

static void put_labels(Writer *writer) {
    const Timeline *timeline = writer->timeline;
    Text label = {0};
    text_add(&label, "Host");
    put_label(writer, "process_name", (Track){HOST_PROCESS, 0}, &label);
    for (uint32_t thread = 1; thread <= timeline->thread_count; thread++) {
        text_printf(&label, "Thread %u NVTX", thread);
        put_label(writer, "thread_name", (Track){HOST_PROCESS, thread * 2 - 1}, &label);
        text_printf(&label, "Thread %u", thread);
        put_label(writer, "thread_name", (Track){HOST_PROCESS, thread * 2}, &label);
    }

    uint32_t created = 0, last_process = 0;
    for (uint32_t number = 1; number < timeline->streams.count; number++) {
        const StreamInfo *stream = &timeline->streams.items[number];
        Track track = stream_track(timeline, number);
        if (track.process != last_process) {
            text_printf(&label, "Device %u: %s", stream->device, stream->device_name ?: "");
            put_label(writer, "process_name", (Track){track.process, 0}, &label);
            last_process = track.process;
        }
        if (stream->flags & STREAM_LEGACY)
            text_add(&label, "Default stream");
        else
            text_printf(&label, "Stream %u%s", ++created,
                        stream->flags & STREAM_PER_THREAD ? " (per thread)" : "");
        put_label(writer, "thread_name", track, &label);
    }
}

/* Activities */

static void add_extent(cJSON *details, const char *key, const uint32_t size[3]) {
    char text[48];
    snprintf(text, sizeof text, "%u x %u x %u", size[0], size[1], size[2]);
    cJSON_AddStringToObject(details, key, text);
}

static void add_work_details(cJSON *details, const Activity *work) {
    const Record *record = &work->record;
    if (record->kind == RECORD_KERNEL) {
        add_extent(details, "grid", record->grid);
        add_extent(details, "block", record->block);
        if (record->bytes)
            cJSON_AddNumberToObject(details, "dynamic shared bytes", (double)record->bytes);
    } else if (record->bytes) {
        cJSON_AddNumberToObject(details, "bytes", (double)record->bytes);
        char rate[32];
        snprintf(rate, sizeof rate, "%.3g",
                 (double)record->bytes / (double)(length_of(work->run) ?: 1));
        if (length_of(work->run) > 0) cJSON_AddRawToObject(details, "GB/s", rate);
    }
    if (record->flags & (COPY_FROM_HOST | COPY_TO_HOST))
        cJSON_AddStringToObject(details, "host memory",
                                record->flags & COPY_PAGEABLE ? "pageable" : "pinned");
    if (!work->has_run) cJSON_AddTrueToObject(details, "unfinished");
}

static void put_span(Writer *writer, const Activity *activity, bool on_device) {
    static const char *const categories[] = {[RECORD_KERNEL] = "kernel",
                                             [RECORD_COPY] = "copy",
                                             [RECORD_MEMSET] = "memset",
                                             [RECORD_HOST_FUNCTION] = "host function",
                                             [RECORD_GRAPH] = "graph"};
    const Record *record = &activity->record;
    const char *category = on_device                             ? categories[record->kind]
                           : is_nvtx(activity)                   ? "nvtx"
                           : record->kind == RECORD_WAITING_CALL ? "wait"
                                                                 : "call";

    /* The call is named apart from its work, so that a search for a kernel finds each launch once.
     */
    static const char *const calls[] = {[RECORD_KERNEL] = "queue launch",
                                        [RECORD_COPY] = "queue transfer",
                                        [RECORD_MEMSET] = "queue fill",
                                        [RECORD_HOST_FUNCTION] = "queue callback",
                                        [RECORD_GRAPH] = "queue launch"};
    bool is_queuing = !on_device && is_work(activity);
    bool holds_host = record->kind == RECORD_COPY && record->flags & (CALL_BLOCKS | COPY_PAGEABLE);
    const char *name = !is_queuing  ? activity->name
                       : holds_host ? "blocking transfer"
                                    : calls[record->kind];
    if (is_queuing && holds_host) category = "wait";

    cJSON *event = new_event("X", category, name,
                             on_device ? stream_track(writer->timeline, record->stream)
                                       : host_track(activity));
    add_span(event, on_device ? activity->run : activity->call);
    cJSON *details = cJSON_AddObjectToObject(event, "args");
    if (on_device) add_work_details(details, activity);
    if (is_work(activity)) cJSON_AddNumberToObject(details, "operation", (double)record->id);
    const char *line = source_line(writer->timeline, activity);
    if (line) add_text(details, "source", line);
    put(writer, event);
}

/* A flow's ends bind to the events that enclose them. */
static void put_arrow_end(Writer *writer, size_t id, const Activity *work, bool is_head) {
    cJSON *event = new_event(is_head ? "f" : "s", "event", "event wait",
                             stream_track(writer->timeline, work->record.stream));
    add_microseconds(event, "ts",
                     is_head ? work->run.start : work->run.end - (length_of(work->run) > 0));
    cJSON_AddNumberToObject(event, "id", (double)id);
    if (is_head) cJSON_AddStringToObject(event, "bp", "e");
    put(writer, event);
}

static cJSON *findings(const char *title, const Timeline *timeline, const Overlap *overlap) {
    cJSON *all = cJSON_CreateObject();
    Text text = {0};
    overlap_describe(overlap, &text);
    add_text(all, "title", title);
    add_text(all, "summary", text_string(&text));
    text_free(&text);

    cJSON *losses = cJSON_AddArrayToObject(all, "losses");
    VEC_EACH (loss, &overlap->losses) {
        cJSON *one = cJSON_CreateObject();
        loss_describe(timeline, loss, &text);
        cJSON_AddStringToObject(one, "cause", loss_cause_name(loss->cause));
        add_text(one, "text", text_string(&text));
        add_span(one, loss->worst_span);
        if (!cJSON_AddItemToArray(losses, one)) cJSON_Delete(one);
        text_free(&text);
    }
    return all;
}

bool render_json(FILE *out, const char *title, const Timeline *timeline, const Overlap *overlap) {
    Writer writer = {out, timeline, "{\"displayTimeUnit\":\"ms\",\"otherData\":", false};
    put(&writer, findings(title, timeline, overlap));
    writer.separator = ",\n\"traceEvents\":[\n";
    put_labels(&writer);
    VEC_EACH (activity, &timeline->activities) {
        put_span(&writer, activity, false);
        if (is_work(activity)) put_span(&writer, activity, true);
    }
    for (size_t i = 0; i < timeline->waits.count; i++) {
        put_arrow_end(&writer, i + 1, &timeline->activities.items[timeline->waits.items[i].from],
                      false);
        put_arrow_end(&writer, i + 1, &timeline->activities.items[timeline->waits.items[i].to],
                      true);
    }
    fputs("\n]}\n", out);
    return !writer.failed;
}

bool render_page(FILE *out, const char *title, const Timeline *timeline, const Overlap *overlap) {
    static const char placeholder[] = "\"TRACE\"";
    char *path = toolkit_path("share/trace.html");
    char *page = path ? file_read(path, NULL, NULL) : NULL;
    const char *place = page ? strstr(page, placeholder) : NULL;
    bool ok = place;
    if (!page) complain("the page's template '%s' cannot be read", path ?: "trace.html");
    if (place) {
        fwrite(page, 1, place - page, out);
        ok = render_json(out, title, timeline, overlap);
        fputs(place + strlen(placeholder), out);
    }
    free(page);
    free(path);
    return ok;
}
