#include "check/host.h"

#include "check/ordinary_memory.h"
#include "check/races.h"
#include "check/report.h"

#include <unistd.h>

enum { RANGE_COUNT = 64, OBSERVED_COUNT = 8, RECENT_SITES = 509, LOOKS_PER_EPOCH = 8 };

/* The bytes that one instruction has touched, one after another. Loops over arrays are common. */
typedef struct {
    const void *code;
    Area *area;
    uint64_t start, end;
    SiteId site;
    uint8_t action;
} Range;

typedef struct {
    const void *code;
    uint32_t epoch;
    SiteId site;
    uint8_t looks;
} RecentSite;

typedef struct {
    bool is_ignored, is_busy, has_number;
    unsigned number;
    const CheckCommand *function; /* the host function that it is running */
    Facts *known, *seen, *released;
    Span *span; /* NULL until it next touches watched memory */

    const volatile void *polled; /* what it last read as volatile, and has yet to acquire from */
    unsigned polled_size;
    uint64_t observed[OBSERVED_COUNT]; /* the words that it last read strongly */
    unsigned observed_count;

    const Area *misused; /* last, which a fault may follow */
    uint64_t unflushed;  /* a set of ranges */
    Range ranges[RANGE_COUNT];

    uint32_t epoch; /* rises when it synchronises */
    RecentSite sites[RECENT_SITES];
} HostThread;

static PER_THREAD HostThread self;
static Flags host_flags; /* in memory that is not the device's */

void host_ignore_thread(void) { self.is_ignored = true; }

bool host_is_program(void) { return !self.is_busy && (!self.is_ignored || self.function); }

Span host_span_model(SiteId site) {
    static _Atomic uint64_t last_queue_number;
    static atomic_uint last_number;
    if (!self.has_number) self.number = gettid() == getpid() ? 0 : ++last_number;
    self.has_number = true;
    return (Span){.device = HOST_DEVICE,
                  .queued_at = site,
                  .host_thread = self.number,
                  .queue_number = ++last_queue_number};
}

static const Span *current_span(void) {
    if (self.span) return self.span;
    self.span = NEW(Span);
    *self.span = self.function ? self.function->model : host_span_model(0);
    self.span->device = HOST_DEVICE;
    self.span->before = facts_hold(self.known);
    span_begin(self.span);
    return self.span;
}

/* ---- Accesses ---- */

/* An instruction in a library's template serves many of the program's lines, and only the stack
 * tells which. That is too slow to read always, so it is read a few times in each epoch. */
static SiteId site_of_access(const void *code, SiteAccess kind) {
    RecentSite *recent = &self.sites[((uintptr_t)code * 2 + kind.action) % RECENT_SITES];
    SiteAccess known = site_access(recent->site);
    if (recent->code != code || recent->epoch != self.epoch || known.action != kind.action)
        *recent = (RecentSite){code, self.epoch, 0, 0};
    if (recent->looks < LOOKS_PER_EPOCH) {
        recent->looks++;
        recent->site = site_on_host(kind);
    }
    return recent->site;
}

static bool has_observed(uint64_t address) {
    for (unsigned i = 0; i < OBSERVED_COUNT; i++)
        if (self.observed[i] == address / 8) return true;
    return false;
}

static void judge_on_host(Accessor *accessor, const Suspicion *suspicion) {
    if (suspicion->other) {
        Party other = party_in(suspicion->other);
        SiteAccess mine = site_access(cell_site(suspicion->mine)), theirs = site_access(other.site);
        SpanKind kind = other.at.span->kind;
        /* Races between the program's threads are for a tool that sees all their ordering. Host
         * functions take turns on one thread, whose stack they share. */
        if (kind == accessor->span->kind &&
            (kind == SPAN_HOST || suspicion->area->kind == AREA_ORDINARY))
            return;
        if (mine.is_strong && theirs.is_strong && theirs.scope == SCOPE_SYSTEM) return;
        if (mine.is_strong && knows_moment(self.seen, other.at)) return;
        if (!mine.is_strong && theirs.is_strong && theirs.action != CHECK_READ &&
            has_observed(suspicion->area->address + suspicion->offset))
            return;
    }
    judge_by_facts(accessor, suspicion);
}

static void check_range(const Span *span, const Facts *known, Area *area, uint64_t start,
                        uint64_t size, SiteId site) {
    Accessor accessor = span_accessor(span, known, judge_on_host);
    shadow_access_range(area, &accessor, cell_of(span->start, 0, site), site_access(site),
                        start - area->address, size, NULL);
}

/* The area that holds the flag, if the device can reach it. */
static Area *flag_area(uint64_t address) {
    return areas_may_overlap(address, 1) ? area_find(address) : NULL;
}

static void read_flag(const volatile void *flag, unsigned size, Facts **into) {
    uint64_t address = (uintptr_t)flag;
    Area *area = flag_area(address);
    if (area) area_learn_launches(area, SCOPE_SYSTEM, into);
    flags_acquire(area ? &area->flags : &host_flags, address - (area ? area->address : 0), size,
                  AUDIENCE_ALL, into);
}

static void write_flag(const volatile void *flag, unsigned size, Facts *facts) {
    uint64_t address = (uintptr_t)flag;
    Area *area = flag_area(address);
    flags_release(area ? &area->flags : &host_flags, address - (area ? area->address : 0), size,
                  AUDIENCE_ALL, facts, NULL);
}

static void flush_range(Range *range) {
    self.unflushed &= ~(UINT64_C(1) << (range - self.ranges));
    if (range->start < range->end)
        check_range(current_span(), self.known, range->area, range->start,
                    range->end - range->start, range->site);
    range->start = range->end = 0;
}

/* Brings the thread's records up to date, before what it knows changes or is passed on. */
static void catch_up(void) {
    if (self.polled) read_flag(self.polled, self.polled_size, &self.seen);
    self.polled = NULL;
    while (self.unflushed) flush_range(&self.ranges[__builtin_ctzll(self.unflushed)]);
}

/* Between these two, the locks that the checker's own libraries take are not the program's. */
static bool enter(void) {
    bool entered = host_is_program();
    self.is_busy |= entered;
    return entered;
}

static void leave(void) { self.is_busy = false; }

void host_flush(void) {
    if (!enter()) return;
    catch_up();
    leave();
}

static void report_bad_access(const Area *area, uint64_t address, SiteId site) {
    self.misused = area;
    Party party = {{.span = current_span()}, site};
    int64_t offset = (int64_t)(address - area->address);
    if (!area_is_host_visible(area))
        report_device_pointer(area, (uint64_t)offset, party);
    else if (area->is_freed)
        report_freed(area, offset, party, false);
    else
        report_bounds(area, offset, party);
}

/* The area in which the host may make the whole access. Else NULL, after any report. */
static Area *area_for(const void *code, uint64_t address, size_t size, SiteAccess kind) {
    Area *area = areas_may_overlap(address, size) ? area_nearest(address) : NULL;
    bool holds = area && area_holds(area, address, size);
    if (!area || (area->kind == AREA_REGISTERED && !holds))
        return host_functions_unawaited ? ordinary_area(address, size) : NULL;
    if (holds && area_is_host_visible(area) && !area->is_freed) return area;
    report_bad_access(area, address, site_of_access(code, kind));
    return NULL;
}

static void start_range(Range *range, const void *code, uint64_t address, size_t size,
                        unsigned action) {
    SiteAccess kind = {.action = (uint8_t)action, .bytes = size <= 16 ? (uint8_t)size : 0};
    Area *area =
        range->code == code && area_holds(range->area, address, size) && !range->area->is_freed
            ? range->area
            : area_for(code, address, size, kind);
    if (!area) return;
    flush_range(range);
    *range = (Range){code, area, address, address + size, site_of_access(code, kind), kind.action};
    self.unflushed |= UINT64_C(1) << (range - self.ranges);
}

void host_access(const void *code, const volatile void *pointer, size_t size, unsigned action) {
    uint64_t address = (uintptr_t)pointer;
    Range *range = &self.ranges[((uintptr_t)code / 4 * 2 + action) % RANGE_COUNT];
    if (range->code == code && range->action == action && address >= range->start &&
        address <= range->end && area_holds(range->area, address, size)) {
        if (address + size > range->end) range->end = address + size;
    } else if (size && enter()) {
        start_range(range, code, address, size, action);
        leave();
    }
}

void host_free(Area *area) {
    host_flush();
    const Span *span = current_span();
    Accessor accessor = span_accessor(span, self.known, judge_on_host);
    shadow_free(area, &accessor, cell_of(span->start, 0, area->freed_at));
}

void host_forget(const void *pointer, size_t size) {
    if (!enter()) return;
    catch_up();
    ordinary_memory_forget((uintptr_t)pointer, size);
    leave();
}

void host_fault(const void *address) {
    if (!enter()) return;
    catch_up();
    const Area *area = flag_area((uintptr_t)address);
    if (area && area != self.misused)
        report_bad_access(area, (uintptr_t)address,
                          site_on_host((SiteAccess){.action = ACTION_ANY}));
    leave();
}

/* ---- Ordering ---- */

static Facts *end_span(void) {
    catch_up();
    if (!self.span) return self.known;
    learn_span(&self.known, self.span);
    facts_set(&self.span->before, NULL);
    self.span = NULL;
    return self.known;
}

Facts *host_release(void) {
    if (!enter()) return NULL;
    end_span();
    self.epoch++;
    leave();
    return self.known;
}

void host_acquire(Facts *facts) {
    if (!facts || !enter()) return;
    catch_up();
    facts_join(&self.known, facts);
    self.epoch++;
    leave();
}

void host_access_in_background(const void *code, const void *pointer, size_t size, unsigned action,
                               Facts **end) {
    Facts *before = host_release();
    if (!size || !enter()) return;
    SiteAccess kind = {.action = (uint8_t)action};
    Area *area = area_for(code, (uintptr_t)pointer, size, kind);
    if (area) {
        Span *span = NEW(Span);
        *span = host_span_model(0);
        span->before = before;
        span_begin(span);
        check_range(span, before, area, (uintptr_t)pointer, size, site_on_host(kind));
        span->before = NULL;
        facts_join(end, before);
        learn_span(end, span);
    }
    leave();
}

void host_release_to(const volatile void *address) { write_flag(address, 1, host_release()); }

void host_acquire_from(const volatile void *address) {
    if (!enter()) return;
    catch_up();
    read_flag(address, 1, &self.known);
    leave();
}

static bool acquires(CheckOrder order) { return order == ORDER_ACQUIRE || order >= ORDER_ACQ_REL; }

void host_fence(CheckOrder order) {
    if (!enter()) return;
    catch_up();
    if (acquires(order)) facts_join(&self.known, self.seen);
    if (order >= ORDER_RELEASE) facts_set(&self.released, end_span());
    leave();
}

void host_before_strong(const void *code, const volatile void *pointer, SiteAccess kind,
                        CheckOrder order) {
    if (!enter()) return;
    catch_up();
    uint64_t address = (uintptr_t)pointer;
    Area *area =
        host_may_matter(pointer, kind.bytes) ? area_for(code, address, kind.bytes, kind) : NULL;
    if (area)
        check_range(current_span(), self.known, area, address, kind.bytes,
                    site_of_access(code, kind));
    if (area && kind.action != CHECK_WRITE)
        self.observed[self.observed_count++ % OBSERVED_COUNT] = address / 8;
    if (kind.action != CHECK_READ)
        write_flag(pointer, kind.bytes, order >= ORDER_RELEASE ? end_span() : self.released);
    if (kind.action == CHECK_READ && kind.is_volatile) {
        self.polled = pointer;
        self.polled_size = kind.bytes;
    }
    leave();
}

void host_after_strong(const volatile void *address, unsigned size, CheckOrder order) {
    if (!enter()) return;
    read_flag(address, size, acquires(order) ? &self.known : &self.seen);
    leave();
}

/* A call that waits is a fence too. */
void check_host_after(CheckCommand *command) {
    host_acquire(command->facts);
    host_fence(ORDER_SC);
    ordinary_memory_update(self.known);
    if (!commands_are_pending()) report_settle();
}

/* ---- Host functions ---- */

void check_host_function_start(CheckCommand *command) {
    facts_set(&self.known, command_begin(command, SPAN_HOST_FUNCTION)->before);
    self.function = command;
}

void check_host_function_end(CheckCommand *command) {
    command_learn(command, host_release());
    self.function = NULL;
    facts_set(&self.known, NULL);
    facts_set(&self.seen, NULL);
    facts_set(&self.released, NULL);
}
