#include "check/describe.h"

#include "base/demangle.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static Phrase phrase(const char *format, ...) {
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static Phrase coordinates(uint64_t number, const uint32_t size[3]) {
    return phrase("(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", number % size[0],
                  number / size[0] % size[1], number / size[0] / size[1]);
}

Phrase describe_block(const Span *span, uint64_t block) {
    return coordinates(block, span->grid_size);
}

Phrase describe_thread(Moment moment) {
    return phrase("thread %s of block %s", coordinates(moment.thread, moment.span->block_size).text,
                  describe_block(moment.span, moment.block).text);
}

Phrase describe_stream(const Span *span) {
    Phrase device = span->device > 0 ? phrase(" of device %d", span->device) : (Phrase){""};
    return span->stream ? phrase("stream %u", span->stream->number)
                        : phrase("the default stream%s", device.text);
}

Phrase describe_line(SiteId site) {
    SourceLine line = site_line(site);
    return line.file ? phrase("%s:%u", basename(line.file), line.line) : phrase("an unknown line");
}

const char *describe_kind(const Area *area) {
    static const char *const names[] = {[AREA_DEVICE] = "device memory",
                                        [AREA_MANAGED] = "managed memory",
                                        [AREA_PINNED] = "pinned memory",
                                        [AREA_REGISTERED] = "registered memory",
                                        [AREA_HEAP] = "the device's heap",
                                        [AREA_SHARED] = "shared memory",
                                        [AREA_ORDINARY] = "the host's ordinary memory"};
    return names[area->kind];
}

static Phrase describe_access(SiteAccess access) {
    static const char *const actions[] = {
        [CHECK_READ] = "read",     [CHECK_WRITE] = "write",
        [CHECK_ATOMIC] = "update", [CHECK_COMPARE_EXCHANGE] = "compare-and-swap",
        [ACTION_FREE] = "free",    [ACTION_ANY] = "access"};
    static const char *const scopes[] = {[SCOPE_BLOCK] = "block-scoped atomic ",
                                         [SCOPE_DEVICE] = "atomic ",
                                         [SCOPE_SYSTEM] = "system-scoped atomic "};
    const char *manner = access.is_volatile ? "volatile "
                         : access.is_async  ? "asynchronous "
                         : access.is_strong ? scopes[access.scope]
                                            : "";
    if (!access.bytes) return phrase("%s%s", manner, actions[access.action]);
    return phrase("%s%s of %u byte%s", manner, actions[access.action], access.bytes,
                  access.bytes == 1 ? "" : "s");
}

static Phrase describe_maker(Moment moment) {
    const Span *span = moment.span;
    if (span->kind == SPAN_KERNEL) return describe_thread(moment);
    if (span->kind == SPAN_HOST)
        return span->host_thread ? phrase("host thread %u", span->host_thread)
                                 : phrase("the main host thread");
    return phrase("%s in %s",
                  span->kind == SPAN_COPY   ? "a copy"
                  : span->kind == SPAN_FILL ? "a memset"
                                            : "a host function",
                  describe_stream(span).text);
}

void describe_party(Finding *finding, Party party, bool in_full) {
    const Span *span = party.at.span;
    finding_access(finding, party.site, "%s by %s", describe_access(site_access(party.site)).text,
                   describe_maker(party.at).text);
    if (span->kind == SPAN_KERNEL && in_full)
        finding_origin(finding, "launches", span->queued_at, "of kernel '%s', launched in %s",
                       readable_name(span->kernel).text, describe_stream(span).text);
    if (span->kind == SPAN_HOST_FUNCTION)
        finding_origin(finding, "launches", span->queued_at, "which was queued");
    if (span->kind == SPAN_KERNEL) finding_kernel(finding, span);
}

/* A variable within a function has the function's name before its own. */
static Phrase variable_name(const char *symbol) {
    ReadableName name = readable_name(symbol);
    const char *colon = strrchr(name.text, ':');
    return phrase("'%s'", colon ? colon + 1 : name.text);
}

void describe_memory(Finding *finding, const Area *area, int64_t offset) {
    if (area->kind == AREA_ORDINARY) {
        finding_say(finding, "memory", "%s, at 0x%" PRIx64, describe_kind(area),
                    area->address + offset);
        return;
    }
    Phrase whole = area->variable
                       ? phrase("%s (%" PRIu64 " bytes of %s)", variable_name(area->variable).text,
                                area->size, describe_kind(area))
                       : phrase("%" PRIu64 " bytes of %s%s", area->size,
                                area->kind == AREA_SHARED ? "dynamic " : "", describe_kind(area));
    int64_t beyond = offset - (int64_t)area->size;
    Phrase where = offset < 0   ? phrase("%" PRId64 " bytes before", -offset)
                   : beyond > 0 ? phrase("%" PRId64 " bytes past the end of", beyond)
                   : !beyond    ? phrase("just past the end of")
                                : phrase("byte %" PRId64 " of", offset);
    finding_say(finding, "memory", "%s %s", where.text, whole.text);
    if (area->allocated_at) finding_origin(finding, "allocated", area->allocated_at, "allocated");
}
