#include "driver/command.h"

#include "base/clock.h"
#include "base/machine.h"
#include "driver/context.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STATE_TURN_CAME = 1, STATE_FINISHED = 2, STATE_HAS_SLEEPER = 4 };

/* About what it costs to sleep and be woken; polling longer would take a core from the workers. */
enum { POLL_NANOSECONDS = 50000 };
enum { HELP_NANOSECONDS = 20000000 }; /* see engine_help_compiler */

static Command *ready, **ready_end = &ready;
static size_t work_left; /* commands that may yet touch memory */

void *command_create(size_t size, const CommandClass *class, Context *context) {
    Command *command = calloc(1, size);
    if (!command) return NULL;
    command->class = class;
    command->context = context_hold(context);
    command->references = command->blockers = 1;
    work_left += class->start && !class->only_waits;
    if (checker)
        command->check =
            checker->command_create(context->device->ordinal, class->start || class->release);
    return command;
}

Command *command_create_marker(Context *context) {
    static const CommandClass marker = {0};
    return command_create(sizeof(Command), &marker, context);
}

Command *command_hold(Command *command) {
    if (command) command->references++;
    return command;
}

void command_drop(Command *command) {
    if (!command || --command->references) return;
    if (checker) checker->command_drop(command->check);
    context_drop(command->context);
    free(command);
}

void command_replace(Command **slot, Command *command) {
    command_hold(command);
    command_drop(*slot);
    *slot = command;
}

static bool has_reached(const Command *command, uint32_t state) {
    return atomic_load_explicit(&command->state, memory_order_acquire) & state;
}

bool command_is_finished(const Command *command) {
    return !command || has_reached(command, STATE_FINISHED);
}

bool command_any_work_left(void) { return work_left != 0; }

void command_after(Command *command, Command *predecessor) {
    if (checker && predecessor) checker->command_after(command->check, predecessor->check);
    if (command_is_finished(predecessor)) return;
    if (!predecessor->successor) {
        predecessor->successor = command;
    } else if (!VEC_PUSH(&predecessor->more_successors, command)) {
        context_spoil(command->context, CUDA_ERROR_OUT_OF_MEMORY);
        return;
    }
    command->blockers++;
}

static void advance(Command *command, uint32_t state) {
    if (atomic_exchange(&command->state, state) & STATE_HAS_SLEEPER)
        syscall(SYS_futex, &command->state, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* A command that has nothing to run goes straight onto the list of the finished. */
static void unblock(Command *command, Command **finished) {
    if (--command->blockers) return;
    if (!command->class->start ||
        (command->context->failure && !command->class->runs_after_fault)) {
        command->next = *finished;
        *finished = command;
    } else if (command->is_claimed) {
        advance(command, STATE_TURN_CAME);
    } else {
        *ready_end = command;
        ready_end = &command->next;
    }
}

void command_finish_all(Command *finished) {
    while (finished) {
        Command *command = finished;
        finished = command->next;
        if (command->is_timed) command->finish_time = engine_event_clock();
        if (command->class->release) command->class->release(command);
        work_left -= command->class->start && !command->class->only_waits;
        if (checker) checker->command_finish(command->check);
        if (command->successor) unblock(command->successor, &finished);
        VEC_EACH (successor, &command->more_successors) unblock(*successor, &finished);
        VEC_FREE(&command->more_successors);
        advance(command, STATE_FINISHED);
        command_drop(command);
    }
}

void command_queue(Command *command) {
    Command *finished = NULL;
    unblock(command, &finished);
    command_finish_all(finished);
}

Command *command_take_ready(void) {
    Command *taken = ready;
    ready = NULL;
    ready_end = &ready;
    return taken;
}

Command *command_start_all(Command *command) {
    Command *finished = NULL;
    for (Command *next; command; command = next) {
        next = command->next;
        if (!command->class->start(command)) continue;
        command->next = finished;
        finished = command;
    }
    return finished;
}

void command_complete(Command *command, CUresult failure) {
    call_lock();
    if (failure != CUDA_SUCCESS) context_spoil(command->context, failure);
    command->next = NULL;
    command_finish_all(command);
    call_unlock();
}

/* It may wake early. */
static void sleep_for(Command *command, uint32_t wanted) {
    static const struct timespec briefly = {.tv_nsec = HELP_NANOSECONDS};
    uint32_t state = atomic_fetch_or(&command->state, STATE_HAS_SLEEPER);
    if (state & wanted) return;
    syscall(SYS_futex, &command->state, FUTEX_WAIT_PRIVATE, state | STATE_HAS_SLEEPER,
            engine_is_compiling() ? &briefly : NULL);
}

static void wait_for(Command *command, uint32_t wanted, CUctx_flags schedule) {
    if (has_reached(command, wanted)) return;
    call_unlock();
    for (uint64_t start = clock_nanoseconds(); !has_reached(command, wanted);) {
        uint64_t waited = clock_nanoseconds() - start;
        if (waited >= HELP_NANOSECONDS && engine_is_compiling()) engine_help_compiler();
        if (schedule == CU_CTX_SCHED_SPIN)
            machine_relax();
        else if (schedule == CU_CTX_SCHED_YIELD ||
                 (schedule == CU_CTX_SCHED_AUTO && waited < POLL_NANOSECONDS))
            sched_yield();
        else
            sleep_for(command, wanted);
    }
    call_lock();
}

bool command_claim(Command *command) {
    command->is_claimed = true;
    command_queue(command);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the caller has a reference */
    wait_for(command, STATE_TURN_CAME | STATE_FINISHED, context_schedule(command->context));
    return !command_is_finished(command);
}

void command_wait(Command *command, CUctx_flags schedule) {
    wait_for(command, STATE_FINISHED, schedule);
}

CUresult command_query(Command *command) {
    bool is_finished = command_is_finished(command);
    if (checker && is_finished) checker->host_after(command->check);
    TRY(context_observe(command->context));
    return is_finished ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult command_synchronize(Command *command, CUctx_flags schedule) {
    command_wait(command, schedule);
    return command_query(command);
}
