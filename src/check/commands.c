#include "check/commands.h"

#include "check/definedness.h"
#include "check/host.h"
#include "check/races.h"

#include <string.h>

static Lock streams_lock;
static Map streams; /* their labels, by id; guarded by the lock */
static atomic_uint pending_commands;

void check_stream_create(uint64_t stream, bool is_blocking) {
    StreamLabel *label = NEW(StreamLabel);
    label->is_blocking = is_blocking;
    label->created_at = site_of_caller();
    lock(&streams_lock);
    need_memory(map_put(&streams, stream, label));
    label->number = (unsigned)streams.count;
    unlock(&streams_lock);
}

/* ---- The graph ---- */

CheckCommand *check_command_create(int device, bool has_work) {
    CheckCommand *command = NEW(CheckCommand);
    command->references = 1;
    command->facts = facts_hold(host_release());
    command->model = host_span_model(has_work ? site_of_caller() : 0);
    command->model.device = device;
    command->has_work = has_work;
    pending_commands += has_work;
    return command;
}

unsigned check_call_site(void) { return site_of_caller(); }

void check_command_place(CheckCommand *command, uint64_t stream, unsigned site) {
    if (site) command->model.queued_at = (SiteId)site;
    lock(&streams_lock);
    command->model.stream = map_get(&streams, stream);
    unlock(&streams_lock);
}

void check_command_after(CheckCommand *command, CheckCommand *predecessor) {
    predecessor->references++;
    need_memory(VEC_PUSH(&command->predecessors, predecessor));
}

void check_command_drop(CheckCommand *command) {
    if (--command->references) return;
    facts_drop(command->facts);
    free(command);
}

/* Holds the command's lock. Its predecessors have finished, so their facts no longer change. */
static void inherit(CheckCommand *command) {
    VEC_EACH (predecessor, &command->predecessors) {
        facts_join(&command->facts, (*predecessor)->facts);
        check_command_drop(*predecessor);
    }
    VEC_FREE(&command->predecessors);
}

const Span *command_begin(CheckCommand *command, SpanKind kind) {
    lock(&command->lock);
    if (!command->span) {
        inherit(command);
        command->model.kind = kind;
        Span *span = command->span = NEW(Span);
        *span = command->model;
        span->before = facts_hold(command->facts);
        span_begin(span);
    }
    unlock(&command->lock);
    return command->span;
}

void command_learn(CheckCommand *command, Facts *facts) {
    lock(&command->lock);
    facts_join(&command->facts, facts);
    unlock(&command->lock);
}

void check_command_finish(CheckCommand *command) {
    lock(&command->lock);
    inherit(command);
    if (command->span) {
        learn_span(&command->facts, command->span);
        facts_set(&command->span->before, NULL);
    }
    unlock(&command->lock);
    pending_commands -= command->has_work;
}

void check_host_before(CheckCommand *command) {
    lock(&command->lock);
    inherit(command);
    unlock(&command->lock);
    check_host_after(command);
}

bool commands_are_pending(void) { return pending_commands != 0; }

/* ---- Their work ---- */

void check_launch(const EngineLaunch *launch, const PtxModule *module, const PtxFunction *kernel) {
    CheckCommand *command = launch->check;
    command->grid_workspace = launch->grid_workspace;
    command->kernel = kernel;
    command->code = module_code(module);
    command->model.kernel = intern(kernel->name);
    memcpy(command->model.grid_size, launch->grid_size, sizeof command->model.grid_size);
    memcpy(command->model.block_size, launch->block_size, sizeof command->model.block_size);
    command_begin(command, SPAN_KERNEL);
}

static void access_range(const Span *span, Area *area, CheckAction action, uint64_t address,
                         uint64_t size, const char *values) {
    if (!area) return;
    uint64_t offset = address - area->address;
    if (size > area->size - offset) size = area->size - offset;
    SiteAccess kind = {.action = action};
    Accessor accessor = span_accessor(span, span->before, judge_by_facts);
    Cell cell = cell_of(span->start, 0, site_with_access(span->queued_at, kind));
    shadow_access_range(area, &accessor, cell, kind, offset, size, values);
}

/* A command's write of a word is a release of that, and of all that came before it. */
static void release_word(const Span *span, Area *area, uint64_t address, unsigned size,
                         unsigned audience) {
    Facts *facts = facts_hold(span->before);
    learn_span(&facts, span);
    flags_release(&area->flags, address - area->address, size, audience, facts, NULL);
    facts_drop(facts);
}

/* A copy or a memset of a word may set the value that another stream waits for. */
static const Span *begin_transfer(CheckCommand *command, SpanKind kind, uint64_t to,
                                  uint64_t size) {
    bool is_word = size <= sizeof(uint64_t) && !command->span;
    const Span *span = command_begin(command, kind);
    Area *area = is_word ? area_find(to) : NULL;
    if (area && !area->is_freed) release_word(span, area, to, (unsigned)size, AUDIENCE_STREAMS);
    return span;
}

void check_copy(CheckCommand *command, uint64_t to, uint64_t from, uint64_t size) {
    const Span *span = begin_transfer(command, SPAN_COPY, to, size);
    Area *source = area_find(from), *target = area_find(to);
    access_range(span, source, CHECK_READ, from, size, NULL);
    const char *values = source ? source->bytes + (from - source->address) : (char *)from;
    /* The checker makes the store too, which must not spoil the source of an overlapping copy. */
    bool overlaps = source == target && (to > from ? to - from : from - to) < size;
    bool is_known = source ? !source->is_freed && area_holds(source, from, size)
                           : !areas_may_overlap(from, size);
    access_range(span, target, CHECK_WRITE, to, size, is_known && !overlaps ? values : NULL);
    if (source && target && is_known && area_holds(target, to, size))
        copy_undefined(target, to - target->address, source, from - source->address, size);
}

void check_fill(CheckCommand *command, uint64_t to, uint64_t size, uint32_t pattern) {
    const Span *span = begin_transfer(command, SPAN_FILL, to, size);
    Area *area = area_find(to);
    if (!area) return;
    uint32_t words[PAGE_BYTES / sizeof pattern + 1];
    for (size_t i = 0; i < size / sizeof pattern + 2 && i < COUNT_OF(words); i++)
        words[i] = pattern;
    for (uint64_t done = 0, piece; done < size && area_holds(area, to + done, 1); done += piece) {
        piece = PAGE_BYTES - (to + done - area->address) % PAGE_BYTES;
        if (piece > size - done) piece = size - done;
        access_range(span, area, CHECK_WRITE, to + done, piece,
                     (char *)words + (to + done) % sizeof pattern);
    }
}

void check_flag_write(CheckCommand *command, uint64_t address) {
    const Span *span = command_begin(command, SPAN_FILL);
    Area *area = area_find(address);
    if (!area) return;
    SiteAccess kind = {CHECK_WRITE, SCOPE_SYSTEM, sizeof(uint32_t), .is_strong = true};
    Accessor accessor = span_accessor(span, span->before, judge_by_facts);
    shadow_access_range(area, &accessor,
                        cell_of(span->start, 0, site_with_access(span->queued_at, kind)), kind,
                        address - area->address, kind.bytes, NULL);
    release_word(span, area, address, kind.bytes, AUDIENCE_ALL);
    release_word(span, area, address, kind.bytes, (unsigned)span->device);
}

void check_flag_read(CheckCommand *command, uint64_t address) {
    Area *area = area_find(address);
    if (!area) return;
    Facts *facts = NULL;
    area_learn_launches(area, SCOPE_DEVICE, &facts);
    const unsigned audiences[] = {AUDIENCE_ALL, AUDIENCE_STREAMS, (unsigned)command->model.device};
    for (size_t i = 0; i < COUNT_OF(audiences); i++)
        flags_acquire(&area->flags, address - area->address, sizeof(uint32_t), audiences[i],
                      &facts);
    command_learn(command, facts);
    facts_drop(facts);
}

/* ---- Allocations ---- */

void check_allocate(const CheckAllocation *allocation) {
    if (!allocation->size) return;
    check_abandon(allocation->address); /* a graph's, from its last launch */
    bool is_registered = allocation->memory == CHECK_REGISTERED_MEMORY;
    area_add(&(Area){
        .address = allocation->address,
        .size = allocation->size,
        .bytes = (char *)(allocation->address + (is_registered ? 0 : check_window)),
        .kind = (AreaKind)allocation->memory,
        .starts_defined = allocation->is_defined,
        .must_be_freed = allocation->must_be_freed,
        .is_constant = allocation->variable && allocation->variable->space == PTX_CONST,
        .variable = allocation->variable ? intern(allocation->variable->name) : NULL,
        .allocated_at = allocation->variable ? 0 : site_of_caller(),
    });
}

void check_free(CheckCommand *command, uint64_t address) {
    Area *area = area_find(address);
    if (!area || area->is_freed) return;
    const Span *span = command ? command_begin(command, SPAN_FREE) : NULL;
    area->freed_at = site_with_access(span ? span->queued_at : site_of_caller(),
                                      (SiteAccess){.action = ACTION_FREE});
    if (span) {
        Accessor accessor = span_accessor(span, span->before, judge_by_facts);
        shadow_free(area, &accessor, cell_of(span->start, 0, area->freed_at));
    } else {
        host_free(area);
    }
    if (area->kind == AREA_REGISTERED) area_unlist(area);
}

static void note_if_leaked(Area *area) {
    if (!area->is_freed && area->must_be_freed) report_leak(area);
}

void check_abandon(uint64_t address) {
    Area *area = area_find(address);
    if (!area || area->is_freed) return;
    note_if_leaked(area);
    area->freed_at = site_of_caller();
    shadow_free(area, NULL, 0);
    if (area->kind == AREA_REGISTERED) area_unlist(area);
}

void report_leaks(void) { areas_visit(note_if_leaked); }
