#include "base/clock.h"
#include "base/demangle.h"
#include "base/map.h"
#include "check/finding.h"
#include "check/runtime.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* At a crash, the crashing thread may itself hold the lock. */
enum { CLOSING_PATIENCE_NANOSECONDS = 2000000000, CACHED_REPEATS = 16 };

enum { STATUS_FOUND_A_BUG = 66 };

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
#define X(id, name) name,
    FINDING_KINDS(X)
#undef X
};

static Lock report_lock; /* guards all of these */
static Findings findings;
static Map by_sites;
static uint64_t suppressed;
static bool is_closed;
static char *json_path;
static bool json_is_rewritable;

static atomic_bool has_faulted, has_lost_kernels, has_crashed;

/* So that the processes of one job can have a file each, %p stands for the process's id. */
static char *expand_path(const char *pattern) {
    Text path = {0};
    const char *mark = strstr(pattern, "%p");
    if (mark)
        text_printf(&path, "%.*s%d%s", (int)(mark - pattern), pattern, (int)getpid(), mark + 2);
    else
        text_add(&path, pattern);
    return allocated(path.data);
}

/* The file is kept up to date, so that it is there however the program ends. */
static void update_json(void) {
    if (json_path && (json_is_rewritable || is_closed)) findings_write_json(&findings, json_path);
}

void report_open(void) {
    const char *json = getenv("HEDDLE_CHECK_JSON"), *rules = getenv("HEDDLE_CHECK_SUPPRESS");
    if (rules && *rules) suppressions_read(rules);
    if (!json || !*json) return;
    json_path = expand_path(json);
    struct stat status;
    json_is_rewritable = stat(json_path, &status) != 0 || S_ISREG(status.st_mode);
    update_json();
}

void report_note_fault(void) { has_faulted = true; }

bool report_knows_fault(void) { return has_faulted; }

void report_note_crash(void) { has_crashed = true; }

void report_note_lost_kernels(void) { has_lost_kernels = true; }

static bool is_same_line(SourceLine a, SourceLine b) {
    return a.file == b.file && a.line == b.line;
}

static Finding *find_by_lines(FindingKind kind, SourceLine a, SourceLine b) {
    VEC_EACH (entry, &findings) {
        const SourceLine *lines = (*entry)->lines;
        if ((*entry)->kind == kind && ((is_same_line(lines[0], a) && is_same_line(lines[1], b)) ||
                                       (is_same_line(lines[0], b) && is_same_line(lines[1], a))))
            return *entry;
    }
    return NULL;
}

Finding *report_begin(FindingKind kind, SiteId a, SiteId b) {
    if (kind == FINDING_LEAK && has_faulted) return NULL;
    static PER_THREAD MapEntry repeats[CACHED_REPEATS];
    uint64_t key = (uint64_t)(kind + 1) << 2 * SITE_BITS | (uint64_t)a << SITE_BITS | b;
    MapEntry *repeat = &repeats[(3U * a + b) % CACHED_REPEATS];
    if (repeat->key != key) {
        lock(&report_lock);
        Finding *finding = map_get(&by_sites, key);
        if (!finding) finding = find_by_lines(kind, site_line(a), site_line(b));
        bool is_new = !finding;
        if (is_new) {
            finding = NEW(Finding);
            *finding = (Finding){kind, FINDING_DROPPED, {site_line(a), site_line(b)}, .count = 1};
            need_memory(VEC_PUSH(&findings, finding));
        }
        need_memory(map_put(&by_sites, key, finding));
        *repeat = (MapEntry){key, finding};
        if (is_new) return finding;
        unlock(&report_lock);
    }
    atomic_fetch_add_explicit(&((Finding *)repeat->value)->count, 1, memory_order_relaxed);
    return NULL;
}

/* A read that races with the write it was meant to follow finds nothing there. That is one bug. */
static bool explains(const Finding *race, const Finding *read) {
    return race->kind <= FINDING_HOST_RACE && read->kind == FINDING_UNINITIALIZED &&
           (is_same_line(race->lines[0], read->lines[0]) ||
            is_same_line(race->lines[1], read->lines[0]));
}

void report_end(Finding *finding) {
    bool is_wanted = !is_closed && !is_suppressed(finding);
    suppressed += !is_wanted;
    VEC_EACH (other, &findings) {
        if (explains(*other, finding)) is_wanted = false;
        if (explains(finding, *other) && (*other)->state == FINDING_HELD)
            (*other)->state = FINDING_DROPPED;
    }
    if (is_wanted)
        finding->state = finding->kind == FINDING_UNINITIALIZED ? FINDING_HELD : FINDING_SHOWN;
    if (finding->state == FINDING_SHOWN) finding_print(finding);
    if (!is_closed) update_json();
    unlock(&report_lock);
}

static void print_held(void) {
    VEC_EACH (finding, &findings) {
        if ((*finding)->state != FINDING_HELD) continue;
        (*finding)->state = FINDING_SHOWN;
        finding_print(*finding);
    }
}

void report_settle(void) {
    lock(&report_lock);
    print_held();
    unlock(&report_lock);
}

int report_close(void) {
    uint64_t deadline = clock_nanoseconds() + CLOSING_PATIENCE_NANOSECONDS;
    while (!try_lock(&report_lock) && clock_nanoseconds() < deadline) sched_yield();
    static size_t bugs;
    if (!is_closed) {
        is_closed = true;
        print_held();
        update_json();
        const char *shortfall =
            has_lost_kernels ? "some kernels could not run, as said above, and were not checked"
            : has_faulted    ? "a kernel failed, as said above, and ended the check"
            : has_crashed    ? "the program crashed, with no bug found until then"
                             : NULL;
        bugs = findings_print_summary(&findings, suppressed, shortfall);
    }
    unlock(&report_lock);
    return bugs ? STATUS_FOUND_A_BUG : has_lost_kernels ? EXIT_FAILURE : 0;
}

/* ---- Filling one in ---- */

void finding_kernel(Finding *finding, const Span *span) {
    const char *name = intern(readable_name(span->kernel).text);
    VEC_EACH (known, &finding->kernels)
        if (*known == name) return;
    need_memory(VEC_PUSH(&finding->kernels, name));
}

#define PRINT_ARGUMENTS(text, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_vprintf(text, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    } while (0)

void finding_headline(Finding *finding, const Span *span, const char *format, ...) {
    PRINT_ARGUMENTS(&finding->headline, format);
    if (!span || span->kind != SPAN_KERNEL) return;
    text_printf(&finding->headline, " in kernel '%s'", readable_name(span->kernel).text);
    finding_kernel(finding, span);
}

static Text *add_part(Finding *finding, PartKind kind, const char *key, SiteId site) {
    need_memory(VEC_PUSH(&finding->parts,
                         (FindingPart){.kind = kind, .key = key, .line = site_line(site)}));
    return &finding->parts.items[finding->parts.count - 1].text;
}

void finding_access(Finding *finding, SiteId site, const char *format, ...) {
    PRINT_ARGUMENTS(add_part(finding, PART_ACCESS, "locations", site), format);
}

void finding_origin(Finding *finding, const char *key, SiteId site, const char *format, ...) {
    PRINT_ARGUMENTS(add_part(finding, PART_ORIGIN, key, site), format);
}

void finding_say(Finding *finding, const char *label, const char *format, ...) {
    PRINT_ARGUMENTS(add_part(finding, PART_REMARK, label, 0), format);
}
