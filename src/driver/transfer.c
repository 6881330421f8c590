#include "driver/transfer.h"

#include "base/settings.h"
#include "driver/crew.h"

#include <string.h>
#include <wchar.h>

enum {
    /* Moving this much takes less time than waking a copy engine. */
    BRIEF_BYTES = 64 << 10,
    /* One core cannot saturate memory, so a transfer is split into parts of at least this size. */
    PART_BYTES = 2 << 20,
    MOST_PARTS = DEVICE_COPY_ENGINES + 1,
};

typedef struct {
    Command command;
    Transfer transfer;
    unsigned parts;
    atomic_uint parts_begun, parts_done;
    CrewTask tasks[MOST_PARTS];
    char staging[];
} TransferCommand;

static Crew copy_engines = CREW("heddle-copy", DEVICE_COPY_ENGINES);

static size_t total_bytes(const Transfer *transfer) {
    return transfer->width * transfer->height * transfer->depth;
}

bool transfer_is_empty(const Transfer *transfer) {
    return !transfer->width || !transfer->height || !transfer->depth;
}

size_t transfer_span(const Transfer *transfer, const Region *region) {
    size_t rows, slices, span;
    bool overflows = __builtin_mul_overflow(transfer->height - 1, region->pitch, &rows) ||
                     __builtin_mul_overflow(transfer->depth - 1, region->slice_pitch, &slices) ||
                     __builtin_add_overflow(rows, slices, &span) ||
                     __builtin_add_overflow(span, transfer->width, &span);
    return overflows ? SIZE_MAX : span;
}

/* Elements are aligned, so each byte's place in the pattern follows from its address. */
static void fill_row(char *to, uint32_t pattern, size_t size) {
    const char *bytes = (const char *)&pattern;
    if (pattern == (pattern >> 8 | pattern << 24)) {
        memset(to, bytes[0], size);
        return;
    }
    for (; size && (uintptr_t)to % sizeof pattern; size--, to++)
        *to = bytes[(uintptr_t)to % sizeof pattern];
    wmemset((wchar_t *)to, (wchar_t)pattern, size / sizeof pattern);
    memcpy(to + size - size % sizeof pattern, bytes, size % sizeof pattern);
}

static char *row_start(const Transfer *transfer, const Region *region, size_t row) {
    return region->bytes + row / transfer->height * region->slice_pitch +
           row % transfer->height * region->pitch;
}

static uint64_t program_address(const Region *region, const char *bytes) {
    bool is_on_device = region->allocation && allocation_is_on_device(region->allocation);
    return is_on_device ? window_address(bytes) : (uintptr_t)bytes;
}

static void check_row(CheckCommand *check, const Transfer *transfer, size_t row, size_t column,
                      size_t size) {
    const Region *to = &transfer->to, *from = &transfer->from;
    uint64_t target = program_address(to, row_start(transfer, to, row) + column);
    if (transfer->is_fill)
        checker->fill(check, target, size, transfer->pattern);
    else
        checker->copy(check, target, program_address(from, row_start(transfer, from, row) + column),
                      size);
}

/* Bytes first..end-1 of the box, counted row after row. `check` may be NULL. */
static void move_bytes(const Transfer *transfer, size_t first, size_t end, CheckCommand *check) {
    for (size_t size; first < end; first += size) {
        size_t row = first / transfer->width, column = first % transfer->width;
        size = transfer->width - column < end - first ? transfer->width - column : end - first;
        if (check) check_row(check, transfer, row, column, size);
        char *to = row_start(transfer, &transfer->to, row) + column;
        if (transfer->is_fill)
            fill_row(to, transfer->pattern, size);
        else
            memmove(to, row_start(transfer, &transfer->from, row) + column, size);
    }
}

static unsigned count_parts(const Transfer *transfer) {
    const Region *to = &transfer->to, *from = &transfer->from;
    size_t parts = total_bytes(transfer) / PART_BYTES;
    if (parts < 2 || ((uintptr_t)(to->bytes - from->bytes) < transfer_span(transfer, from) ||
                      (uintptr_t)(from->bytes - to->bytes) < transfer_span(transfer, to)))
        return 1;
    if (parts > settings()->threads) parts = settings()->threads;
    return parts < MOST_PARTS ? parts : MOST_PARTS;
}

static void move_next_part(void *argument) {
    TransferCommand *job = argument;
    size_t total = total_bytes(&job->transfer), parts = job->parts, part = job->parts_begun++;
    size_t size = total / parts & -(size_t)WINDOW_PAGE;
    move_bytes(&job->transfer, part * size, part + 1 < parts ? (part + 1) * size : total,
               job->command.check);
    if (++job->parts_done == parts) command_complete(&job->command, CUDA_SUCCESS);
}

static bool start_transfer(Command *command) {
    TransferCommand *job = (TransferCommand *)command;
    if (total_bytes(&job->transfer) <= BRIEF_BYTES) {
        move_bytes(&job->transfer, 0, total_bytes(&job->transfer), command->check);
        return true;
    }
    /* The last part to end frees the job. */
    unsigned parts = job->parts = count_parts(&job->transfer), own = command->is_claimed;
    for (unsigned i = own; i < parts; i++) {
        job->tasks[i] = (CrewTask){.run = move_next_part, .argument = job};
        own += !crew_add(&copy_engines, &job->tasks[i]);
    }
    while (own--) move_next_part(job);
    return false;
}

static void release_transfer(Command *command) {
    Transfer *transfer = &((TransferCommand *)command)->transfer;
    allocation_drop(transfer->to.allocation);
    allocation_drop(transfer->from.allocation);
}

static TransferCommand *create_job(const Transfer *transfer, size_t staging, Context *context) {
    static const CommandClass class = {.start = start_transfer, .release = release_transfer};
    TransferCommand *job = command_create(sizeof *job + staging, &class, context);
    if (!job) return NULL;
    job->transfer = *transfer;
    allocation_hold(transfer->to.allocation);
    allocation_hold(transfer->from.allocation);
    return job;
}

Command *transfer_command(const Transfer *transfer, Context *context) {
    return (Command *)create_job(transfer, 0, context);
}

Command *transfer_staged_command(const Transfer *transfer, Context *context) {
    TransferCommand *job = create_job(transfer, total_bytes(transfer), context);
    if (!job) return NULL;
    Transfer staging = *transfer;
    staging.to = (Region){job->staging, transfer->width, transfer->width * transfer->height, NULL};
    move_bytes(&staging, 0, total_bytes(transfer), NULL);
    job->transfer.from = staging.to;
    return &job->command;
}

CUresult transfer_and_wait(const Transfer *transfer, Stream *stream) {
    CUctx_flags schedule = stream_schedule(stream);
    Command *command = command_hold(transfer_command(transfer, stream->object.context));
    NEED_MEMORY(command);
    stream_append(stream, command);
    /* On a GPU, an upload of pageable memory returns once it has been staged. A blocking one waits
     * for its stream before that. Here it is all done, but the program may not count on it. */
    bool is_staged = !transfer->is_fill && !transfer->from.allocation && transfer->to.allocation &&
                     allocation_is_on_device(transfer->to.allocation);
    if (command_claim(command)) {
        if (checker && is_staged && !transfer->is_async) checker->host_before(command->check);
        call_unlock();
        bool is_done = start_transfer(command);
        call_lock();
        if (is_done) command_finish_all(command);
    }
    command_wait(command, schedule);
    CUresult status = is_staged ? context_observe(command->context) : command_query(command);
    command_drop(command);
    return status;
}
