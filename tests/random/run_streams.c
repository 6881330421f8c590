/* Random programs of streams, events and copies. Before each command, vector clocks tell which
 * conflicting commands nothing orders yet, and one of CUDA's ways to wait is chosen for each. So
 * the results are those of running the commands one by one, which the model does. */
#include "dice.h"
#include "suite.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { WORDS = 512, CHUNK_BYTES = 4 * WORDS, CHUNKS_EACH = 4, STREAMS = 5, EVENTS = 3 };
enum { LEGACY, PER_THREAD, FIRST_CREATED };
enum { HOST = STREAMS, MAX_COMMANDS = 120 };

typedef enum { DEVICE, MANAGED, PINNED, PAGEABLE, MEMORY_KINDS } MemoryKind;

/* For each stream, how many of its commands are known to be complete. */
typedef struct {
    int done[STREAMS];
} Clock;

typedef struct {
    CUdeviceptr address;
    uint32_t model[WORDS];
    Clock written, used;
} Chunk;

typedef struct {
    uint32_t *words, salt;
} HostWork;

typedef struct {
    Dice dice;
    CUstream streams[STREAMS];
    bool is_blocking[STREAMS];
    Clock clocks[STREAMS + 1];
    CUevent events[EVENTS];
    Clock event_clocks[EVENTS];
    Chunk chunks[MEMORY_KINDS][CHUNKS_EACH];
    HostWork host_work[MAX_COMMANDS];
    int command;
} Program;

/* to[i] = 3 * to[i] + from[WORDS - 1 - i] + salt, after a delay that lets others overtake it. */
static const char mix_ptx[] =
    ".version 7.8\n.target sm_75\n.address_size 64\n"
    ".visible .entry mix(.param .u64 to, .param .u64 from, .param .u32 salt, .param .u32 delay) {\n"
    "  .reg .b32 %i, %a, %b; .reg .b64 %to, %from, %end, %now; .reg .pred %p;\n"
    "  ld.param.u32 %a, [delay]; mov.u64 %end, %globaltimer; mad.wide.u32 %end, %a, 1, %end;\n"
    "WAIT: mov.u64 %now, %globaltimer; setp.lt.u64 %p, %now, %end; @%p bra WAIT;\n"
    "  mov.u32 %a, %ctaid.x; mov.u32 %i, %tid.x; mad.lo.u32 %i, %a, 256, %i;\n"
    "  ld.param.u64 %to, [to]; mad.wide.s32 %to, %i, 4, %to;\n"
    "  ld.param.u64 %from, [from]; mad.wide.s32 %from, %i, -4, %from;\n"
    "  ld.u32 %a, [%to]; ld.u32 %b, [%from+2044]; mad.lo.u32 %a, %a, 3, %b;\n"
    "  ld.param.u32 %b, [salt]; add.u32 %a, %a, %b; st.u32 [%to], %a; ret;\n"
    "}\n";

static void join(Clock *into, const Clock *other) {
    for (int i = 0; i < STREAMS; i++) into->done[i] = MAX(into->done[i], other->done[i]);
}

/* What a command would come after, were it issued now. */
static Clock clock_of_next(const Program *p, int stream) {
    Clock clock = p->clocks[HOST];
    if (stream == HOST) return clock;
    for (int other = 0; other < STREAMS; other++)
        if (other == stream || (stream == LEGACY && p->is_blocking[other]) ||
            (other == LEGACY && p->is_blocking[stream]))
            join(&clock, &p->clocks[other]);
    return clock;
}

static void note_command(Program *p, int stream) {
    p->clocks[stream] = clock_of_next(p, stream);
    p->clocks[stream].done[stream]++;
}

/* On a GPU, recording or awaiting an event does not make a stream wait for the legacy stream. */
static void note_event_command(Program *p, int stream) {
    if (stream == LEGACY) p->clocks[stream] = clock_of_next(p, stream);
    join(&p->clocks[stream], &p->clocks[HOST]);
    p->clocks[stream].done[stream]++;
}

static void record(Program *p, int event, int stream) {
    CHECK(cuEventRecord(p->events[event], p->streams[stream]));
    note_event_command(p, stream);
    p->event_clocks[event] = clock_of_next(p, stream);
}

#define POLL(query)                                                                                \
    for (CUresult status; (status = (query)) != CUDA_SUCCESS; sched_yield())                       \
        if (status != CUDA_ERROR_NOT_READY) check_result(status, #query)

static void wait_by_event(Program *p, int waiter, int stream, int command) {
    int event = roll(&p->dice, EVENTS);
    if (p->event_clocks[event].done[stream] < command) record(p, event, stream);
    if (waiter != HOST && !one_in(&p->dice, 8)) {
        CHECK(cuStreamWaitEvent(p->streams[waiter], p->events[event], 0));
        note_event_command(p, waiter);
    } else if (waiter = HOST, one_in(&p->dice, 3)) {
        POLL(cuEventQuery(p->events[event]));
    } else {
        CHECK(cuEventSynchronize(p->events[event]));
    }
    join(&p->clocks[waiter], &p->event_clocks[event]);
}

static void wait_for(Program *p, int waiter, int stream, int command) {
    switch (roll(&p->dice, waiter == HOST ? 8 : 30)) {
    case 0:
        CHECK(cuCtxSynchronize());
        for (int i = 0; i < STREAMS; i++) join(&p->clocks[HOST], &p->clocks[i]);
        return;
    case 1: POLL(cuStreamQuery(p->streams[stream])); break;
    case 2:
    case 3: CHECK(cuStreamSynchronize(p->streams[stream])); break;
    default: wait_by_event(p, waiter, stream, command); return;
    }
    join(&p->clocks[HOST], &p->clocks[stream]);
}

static void order_after(Program *p, int waiter, const Clock *accesses) {
    for (int stream = 0; stream < STREAMS; stream++)
        if (clock_of_next(p, waiter).done[stream] < accesses->done[stream])
            wait_for(p, waiter, stream, accesses->done[stream]);
}

/* Call just before issuing the command. */
static void claim(Program *p, int stream, Chunk *to, Chunk *from) {
    order_after(p, stream, &to->used);
    order_after(p, stream, &from->written);
    if (stream == HOST) return;
    note_command(p, stream);
    to->written.done[stream] = to->used.done[stream] = from->used.done[stream] =
        p->clocks[stream].done[stream];
}

static bool is_kind(const Program *p, const Chunk *chunk, MemoryKind kind) {
    return chunk >= p->chunks[kind] && chunk < p->chunks[kind] + CHUNKS_EACH;
}

/* NVIDIA's driver may read a small pinned source during the call if the copy's own stream is idle,
 * even though the legacy stream's rule puts a writer before it. So these are ordered explicitly. */
static void claim_for_copy(Program *p, int stream, Chunk *to, Chunk *from) {
    for (int other = 0; is_kind(p, from, PINNED) && other < STREAMS; other++)
        if (MAX(p->clocks[stream].done[other], p->clocks[HOST].done[other]) <
            from->written.done[other])
            wait_for(p, stream, other, from->written.done[other]);
    claim(p, stream, to, from);
}

static Chunk *any_chunk(Program *p, MemoryKind first, MemoryKind last, const Chunk *except) {
    Chunk *row = p->chunks[between(&p->dice, first, last)];
    int i = roll(&p->dice, CHUNKS_EACH);
    return &row[(i + (&row[i] == except)) % CHUNKS_EACH];
}

static void launch(Program *p, int stream) {
    static CUfunction mix;
    if (!mix) {
        CUmodule module;
        CHECK(cuModuleLoadData(&module, mix_ptx));
        CHECK(cuModuleGetFunction(&mix, module, "mix"));
    }
    Chunk *to = any_chunk(p, DEVICE, PINNED, NULL), *from = any_chunk(p, DEVICE, PINNED, to);
    uint32_t salt = (uint32_t)dice_bits(&p->dice);
    uint32_t delay_ns = PICK(&p->dice, uint32_t, 0, 0, 20000, 300000);
    claim(p, stream, to, from);
    CHECK(cuLaunchKernel(mix, WORDS / 256, 1, 1, 256, 1, 1, 0, p->streams[stream],
                         (void *[]){&to->address, &from->address, &salt, &delay_ns}, NULL));
    for (int i = 0; i < WORDS; i++)
        to->model[i] = 3 * to->model[i] + from->model[WORDS - 1 - i] + salt;
}

static void copy(Program *p, int stream) {
    Chunk *ends[2] = {any_chunk(p, DEVICE, DEVICE, NULL)};
    ends[1] = any_chunk(p, DEVICE, PAGEABLE, ends[0]);
    int direction = roll(&p->dice, 2), words = between(&p->dice, 1, WORDS);
    Chunk *to = ends[direction], *from = ends[!direction];
    bool is_async = stream != LEGACY || one_in(&p->dice, 2);
    claim_for_copy(p, stream, to, from);
    CHECK(is_async ? cuMemcpyAsync(to->address, from->address, 4L * words, p->streams[stream])
                   : cuMemcpy(to->address, from->address, 4L * words));
    memcpy(to->model, from->model, 4L * words);
    /* Any copy is done with pageable memory when it returns, and a blocking one with pinned. */
    if (is_kind(p, ends[1], PAGEABLE) || (!is_async && is_kind(p, to, PINNED)))
        ends[1]->written = ends[1]->used = (Clock){0};
}

static void copy_rows(Program *p, int stream) {
    Chunk *to = any_chunk(p, DEVICE, DEVICE, NULL), *from = any_chunk(p, DEVICE, PINNED, to);
    int width = between(&p->dice, 1, 16), height = between(&p->dice, 1, WORDS / 32);
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = from->address,
                          .srcPitch = 4L * 32,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = to->address,
                          .dstPitch = 4L * 16,
                          .WidthInBytes = 4L * width,
                          .Height = height};
    claim_for_copy(p, stream, to, from);
    CHECK(cuMemcpy2DAsync(&rows, p->streams[stream]));
    for (int y = 0; y < height; y++) memcpy(to->model + 16 * y, from->model + 32 * y, 4L * width);
}

static void copy_through_temporary(Program *p, int stream) {
    Chunk *to = any_chunk(p, DEVICE, PINNED, NULL), *from = any_chunk(p, DEVICE, PINNED, NULL);
    CUstream handle = p->streams[stream];
    CUdeviceptr temporary;
    claim_for_copy(p, stream, to, from);
    CHECK(cuMemAllocAsync(&temporary, CHUNK_BYTES, handle));
    CHECK(cuMemcpyAsync(temporary, from->address + 4, CHUNK_BYTES / 2, handle));
    CHECK(cuMemcpyAsync(to->address, temporary, CHUNK_BYTES / 2, handle));
    CHECK(cuMemFreeAsync(temporary, handle));
    memmove(to->model, from->model + 1, CHUNK_BYTES / 2);
}

static void set(Program *p, int stream) {
    Chunk *to = any_chunk(p, DEVICE, MANAGED, NULL);
    uint32_t value = (uint32_t)dice_bits(&p->dice);
    int words = between(&p->dice, 1, WORDS / 4);
    claim(p, stream, to, to);
    CHECK(cuMemsetD32Async(to->address, value, words, p->streams[stream]));
    for (int i = 0; i < words; i++) to->model[i] = value;
}

static void scramble(void *argument) {
    const HostWork *work = argument;
    for (int i = 0; i < WORDS; i++) work->words[i] = 5 * work->words[i] + work->salt + i;
}

/* In a host function, or right here. */
static void work_on_host(Program *p, int stream) {
    if (one_in(&p->dice, 2)) stream = HOST;
    Chunk *chunk =
        stream == HOST ? any_chunk(p, MANAGED, PAGEABLE, NULL) : any_chunk(p, PINNED, PINNED, NULL);
    HostWork *work = &p->host_work[p->command];
    *work = (HostWork){(uint32_t *)chunk->address, (uint32_t)dice_bits(&p->dice)};
    claim(p, stream, chunk, chunk);
    if (stream == HOST)
        scramble(work);
    else
        CHECK(cuLaunchHostFunc(p->streams[stream], scramble, work));
    scramble(&(HostWork){chunk->model, work->salt});
}

static void record_for_later(Program *p, int stream) { record(p, roll(&p->dice, EVENTS), stream); }

static void create_stream(Program *p, int stream) {
    p->is_blocking[stream] = one_in(&p->dice, 2);
    CHECK(cuStreamCreate(&p->streams[stream], p->is_blocking[stream] ? 0 : CU_STREAM_NON_BLOCKING));
}

/* Destroys a stream that may be busy; its successor waits for it. */
static void replace_stream(Program *p, int stream) {
    if (stream < FIRST_CREATED) return;
    record(p, 0, stream);
    CHECK(cuStreamDestroy(p->streams[stream]));
    create_stream(p, stream);
    CHECK(cuStreamWaitEvent(p->streams[stream], p->events[0], 0));
}

static void set_up(Program *p) {
    static uint32_t pageable[CHUNKS_EACH][WORDS];
    static CUdeviceptr memory[MEMORY_KINDS];
    if (!memory[DEVICE]) {
        CHECK(cuMemAlloc(&memory[DEVICE], sizeof pageable));
        CHECK(cuMemAllocManaged(&memory[MANAGED], sizeof pageable, CU_MEM_ATTACH_GLOBAL));
        CHECK(cuMemHostAlloc((void **)&memory[PINNED], sizeof pageable, CU_MEMHOSTALLOC_DEVICEMAP));
        memory[PAGEABLE] = (CUdeviceptr)pageable;
    }
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        for (int i = 0; i < CHUNKS_EACH; i++) {
            Chunk *chunk = &p->chunks[kind][i];
            chunk->address = memory[kind] + (CUdeviceptr)i * CHUNK_BYTES;
            scramble(&(HostWork){chunk->model, (uint32_t)dice_bits(&p->dice)});
            CHECK(cuMemcpy(chunk->address, (CUdeviceptr)chunk->model, CHUNK_BYTES));
        }
    }
    CHECK(cuCtxSynchronize());
    p->streams[LEGACY] = CU_STREAM_LEGACY;
    p->streams[PER_THREAD] = CU_STREAM_PER_THREAD;
    p->is_blocking[PER_THREAD] = true;
    for (int i = FIRST_CREATED; i < STREAMS; i++) create_stream(p, i);
    for (int i = 0; i < EVENTS; i++)
        CHECK(cuEventCreate(&p->events[i], PICK(&p->dice, unsigned, CU_EVENT_DEFAULT,
                                                CU_EVENT_BLOCKING_SYNC, CU_EVENT_DISABLE_TIMING)));
}

static bool results_agree(const Program *p) {
    bool agree = true;
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        for (int i = 0; i < CHUNKS_EACH; i++) {
            uint32_t got[WORDS];
            CHECK(cuMemcpy((CUdeviceptr)got, p->chunks[kind][i].address, CHUNK_BYTES));
            if (memcmp(got, p->chunks[kind][i].model, CHUNK_BYTES) == 0) continue;
            fprintf(stderr, "chunk %d of memory kind %d differs\n", i, kind);
            agree = false;
        }
    }
    return agree;
}

bool run_random_streams(uint64_t seed) {
    static void (*const commands[])(Program *, int) = {launch,
                                                       launch,
                                                       launch,
                                                       launch,
                                                       copy,
                                                       copy,
                                                       copy,
                                                       copy_rows,
                                                       copy_through_temporary,
                                                       set,
                                                       work_on_host,
                                                       work_on_host,
                                                       record_for_later,
                                                       replace_stream};
    Program program = {.dice = {seed}}, *p = &program;
    set_up(p);
    for (int count = between(&p->dice, 5, MAX_COMMANDS); p->command < count; p->command++) {
        int stream = roll(&p->dice, STREAMS);
        commands[roll(&p->dice, COUNT_OF(commands))](p, stream);
    }
    for (int i = FIRST_CREATED; i < STREAMS; i++) CHECK(cuStreamDestroy(p->streams[i]));
    for (int i = 0; i < EVENTS; i++) CHECK(cuEventDestroy(p->events[i]));
    CHECK(cuCtxSynchronize());
    return results_agree(p);
}
