/* The threads that run blocks. A block normally keeps its worker to its end. One that only spins
 * stays resident, and the worker goes round its residents, starting a new block whenever a round
 * ends none of them. If it is full and none ends for long, they may be waiting for the rest of a
 * grid that an H100 would hold at once, and it makes more room. */
#include "base/clock.h"
#include "base/demangle.h"
#include "base/settings.h"
#include "base/thread.h"
#include "engine/context.h"
#include "engine/faults.h"
#include "engine/queue.h"
#include "engine/scheduler.h"
#include "engine/window.h"
#include "jit/support.h"

#include <sched.h>
#include <string.h>

enum {
    /* Twice what is promised, so that a grid of that size still fits beside other kernels. */
    USUAL_ROOM = 2 * ENGINE_RESIDENT_BLOCKS_PER_WORKER,
    H100_BLOCKS = 132 * 32,
    H100_WARPS = 132 * 64,
    PATIENCE_NANOSECONDS = 250000000,
    WORKER_STACK_BYTES = 16 << 20,
};

typedef struct {
    Block *block;
    Job *job; /* held while the block is resident */
} Seat;

typedef struct {
    unsigned index;
    unsigned resident_count, resident_warps;
    unsigned room;       /* for how many residents */
    uint64_t full_since; /* 0 unless it is full */
    VEC(Seat) seats;     /* the residents, oldest first, and then spare ones */
} Worker;

static _Thread_local Worker *this_worker;

static void end_block(Block *block) {
    if (block->check) engine_observer->block_end(block->check);
}

static void abandon_block(Block *block) {
    faults_blame(NULL);
    for (size_t i = 0; i < POSTPONED_ADDRESSES; i++) block->abi.postponed[i].count = 0;
    bool is_first = block_report_failure(block);
    end_block(block);
    if (is_first) faults_stop_others(block->launch->context);
}

/* ---- Starting blocks ---- */

static void advance_index(KernelBlock *block) {
    for (int axis = 0; ++block->block_index[axis] == block->grid_size[axis] && axis < 2; axis++)
        block->block_index[axis] = 0;
}

/* False when a block has stopped to spin. `blocks` is left with those not started. */
static bool run_blocks(Block *block, Extent *blocks) {
    const uint32_t *grid = block->abi.grid_size;
    block->abi.block_index[0] = (uint32_t)(blocks->start % grid[0]);
    block->abi.block_index[1] = (uint32_t)(blocks->start / grid[0] % grid[1]);
    block->abi.block_index[2] = (uint32_t)(blocks->start / grid[0] / grid[1]);
    const EngineContext *context = block->launch->context;
    do {
        blocks->start++;
        if (block->check) engine_observer->block_start(block->check, block->launch->check);
        if (!block_start(block)) return false;
        end_block(block);
        advance_index(&block->abi);
    } while (blocks->start < blocks->end &&
             !atomic_load_explicit(&block->code->blocks_wait, memory_order_relaxed) &&
             atomic_load_explicit(&context->status, memory_order_relaxed) == ENGINE_OK);
    return true;
}

static bool run_blocks_guarded(Block *block, Extent *blocks) {
    if (sigsetjmp(block->escape, 0)) {
        abandon_block(block);
        return true;
    }
    faults_blame(block);
    bool ended = run_blocks(block, blocks);
    settle_atomics(&block->abi);
    faults_blame(NULL);
    return ended;
}

/* The first spare seat, ready for the job; NULL when memory is out. */
static Seat *prepare_seat(Worker *worker, Job *job) {
    if (worker->resident_count == worker->seats.count && !VEC_PUSH(&worker->seats, (Seat){0}))
        return NULL;
    Seat *seat = &worker->seats.items[worker->resident_count];
    if (!seat->block)
        seat->block = block_create(worker->index, worker->resident_count >= USUAL_ROOM);
    if (!seat->block) return NULL;
    return seat->block->abi.grid_id == job->id ||
                   block_prepare(seat->block, job->launch, job->code, job->id)
               ? seat
               : NULL;
}

static void do_without_seat(Worker *worker, Job *job, Extent blocks) {
    EngineStatus none = ENGINE_OK;
    if (worker->resident_count >= USUAL_ROOM) {
        job_return(job, blocks);
        worker->room = worker->resident_count;
    } else if (atomic_compare_exchange_strong(&job->refusal, &none, ENGINE_OUT_OF_MEMORY)) {
        complain("kernel '%s' cannot run: out of memory for its blocks",
                 readable_name(job->launch->kernel->function->name).text);
        if (engine_observer) engine_observer->kernels_lost();
    }
}

static void report_compile_failure(Job *job) {
    if (job->code->state != CODE_FAILED || atomic_exchange(&job->code->failure_told, true)) return;
    if (engine_observer) engine_observer->kernels_lost();
    complain("kernel '%s' cannot be compiled: %s",
             readable_name(job->launch->kernel->function->name).text, job->code->failure.text);
}

/* Starts blocks of a job until something else needs the worker. */
static void work_on(Worker *worker, Job *job) {
    report_compile_failure(job);
    do {
        Extent blocks = job_claim(job);
        Seat *seat = blocks.end ? prepare_seat(worker, job) : NULL;
        if (blocks.end && !seat) do_without_seat(worker, job, blocks);
        if (!seat) break;
        if (!run_blocks_guarded(seat->block, &blocks)) {
            job->code->blocks_wait = true;
            job_hold(job);
            seat->job = job;
            worker->resident_count++;
            worker->resident_warps += seat->block->warp_count;
        }
        job_return(job, blocks);
    } while (!worker->resident_count && !queue_has_rivals());
    job_release(job);
}

/* ---- Resident blocks ---- */

static bool give_turn(Block *block) {
    if (sigsetjmp(block->escape, 0)) {
        abandon_block(block);
        return true;
    }
    faults_blame(block);
    bool ended = block->launch->context->status != ENGINE_OK || block_resume(block);
    settle_atomics(&block->abi);
    faults_blame(NULL);
    if (ended) end_block(block);
    return ended;
}

/* True when a block ended. */
static bool go_round(Worker *worker) {
    bool any_ended = false;
    for (unsigned i = 0; i < worker->resident_count;) {
        Seat seat = worker->seats.items[i];
        if (seat.job->refusal != ENGINE_OK) {
            end_block(seat.block);
        } else if (!give_turn(seat.block)) {
            i++;
            continue;
        }
        memmove(&worker->seats.items[i], &worker->seats.items[i + 1],
                (--worker->resident_count - i) * sizeof seat);
        worker->seats.items[worker->resident_count] = seat;
        worker->resident_warps -= seat.block->warp_count;
        job_release(seat.job);
        any_ended = true;
    }
    return any_ended;
}

/* Each of these bounds is the worker's share of an H100, beyond what it may always have. */
static bool has_room(const Worker *worker) {
    unsigned workers = settings()->threads;
    return worker->resident_count < worker->room &&
           worker->resident_count < USUAL_ROOM + H100_BLOCKS / workers &&
           worker->resident_warps < USUAL_ROOM * BLOCK_MAX_WARPS + H100_WARPS / workers;
}

static void make_room_if_stuck(Worker *worker) {
    uint64_t now = clock_nanoseconds(),
             patience = (uint64_t)PATIENCE_NANOSECONDS * (engine_observer ? 16 : 1);
    if (!worker->full_since) worker->full_since = now;
    if (now - worker->full_since < patience) return;
    worker->full_since = 0;
    worker->room = 4 * worker->resident_count;
    /* A round between one new block and the next would by now take too long. */
    for (unsigned i = worker->resident_count, end = worker->room; i < end && has_room(worker);
         i++) {
        Job *job = queue_take(false);
        if (job) work_on(worker, job);
    }
}

static void *work(void *argument) {
    Worker *worker = this_worker = argument;
    faults_adopt_thread(worker->index);
    for (;;) {
        if (go_round(worker)) {
            worker->room = USUAL_ROOM;
            worker->full_since = 0;
            continue;
        }
        if (!has_room(worker)) make_room_if_stuck(worker);
        Job *job = has_room(worker) ? queue_take(!worker->resident_count) : NULL;
        if (job)
            work_on(worker, job);
        else
            sched_yield(); /* what the residents wait for may need this core */
    }
    return NULL;
}

/* ---- The entry points ---- */

static bool start_workers(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_uint started;
    if (started == settings()->threads) return true;
    pthread_mutex_lock(&lock);
    while (started < settings()->threads) {
        Worker *worker = calloc(1, sizeof *worker);
        if (!worker) break;
        *worker = (Worker){.index = started, .room = USUAL_ROOM};
        if (!thread_start("heddle-worker", work, worker, WORKER_STACK_BYTES)) {
            free(worker);
            break;
        }
        started++;
    }
    pthread_mutex_unlock(&lock);
    return started != 0;
}

bool engine_open(void) {
    if (!window_open()) return false;
    faults_claim_signals();
    return true;
}

bool engine_launch(EngineLaunch *launch) {
    static _Atomic uint64_t last_id;
    if (!this_worker) faults_claim_signals();
    Code *code = start_workers() ? kernel_code(launch->kernel, launch->block_size) : NULL;
    Job *job = code ? malloc(sizeof *job) : NULL;
    if (!job) return false;
    const uint32_t *grid = launch->grid_size;
    *job = (Job){.launch = launch,
                 .code = code,
                 .id = ++last_id,
                 .block_count = (uint64_t)grid[0] * grid[1] * grid[2]};
    queue_submit(job, this_worker && !this_worker->resident_count);
    return true;
}
