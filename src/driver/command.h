/* The device's work, as a graph. A command starts once all that it comes after have finished.
 * Stream order, events, the legacy stream and CUDA's graphs are only ways of making these edges. */
#pragma once

#include "base/vec.h"
#include "check/hooks.h"
#include "driver/object.h"

#include <stdatomic.h>

typedef struct Command Command;

typedef struct {
    /* Runs with no lock held, on whichever thread made the command ready, so it must be brief.
     * True when the work is done; otherwise command_complete follows. NULL: there is no work. */
    bool (*start)(Command *command);
    /* Lets go of what the work needed, whether it ran or was skipped. May be NULL. */
    void (*release)(Command *command);
    bool runs_after_fault, only_waits;
} CommandClass;

/* The first member of each kind of command. */
struct Command {
    const CommandClass *class;
    Context *context;
    CheckCommand *check; /* NULL unless the program is being checked */
    unsigned references;
    unsigned blockers;      /* unfinished predecessors, and 1 until command_queue */
    _Atomic uint32_t state; /* a futex, which waiters read without the lock */
    bool is_claimed;        /* the thread that made it will do its work: see command_claim */
    bool is_timed;
    uint64_t finish_time; /* if timed, by the engine's event clock */
    Command *successor;   /* most have one, which then needs no allocation */
    VEC(Command *) more_successors;
    Command *next; /* among the ready or the finished */
};

/* `size` zeroed bytes, or NULL. Every command must go on to command_queue or command_claim. */
void *command_create(size_t size, const CommandClass *class, Context *context);
/* A command with no work: a point that others can come after. */
Command *command_create_marker(Context *context);
/* Adds an edge. The predecessor may have finished, or be NULL. */
void command_after(Command *command, Command *predecessor);
/* All edges are in. This gives up the reference that command_create returned. */
void command_queue(Command *command);
/* Queues the command and waits for its turn, so that the caller can start it without a hand-over.
 * False when it was skipped after a fault. The caller needs a reference of its own. */
bool command_claim(Command *command);
/* The work of a started command is done. Takes the lock. A failure ends the context. */
void command_complete(Command *command, CUresult failure);

Command *command_hold(Command *command);
void command_drop(Command *command);
/* Makes a slot hold another command, or NULL. */
void command_replace(Command **slot, Command *command);

bool command_is_finished(const Command *command);
/* In any context. */
bool command_any_work_left(void);
/* Waits, without ordering the program after the command: a matter between the driver's parts. */
void command_wait(Command *command, CUctx_flags schedule);
/* The program waits for a command, which it holds. Returns the context's error, if any. */
CUresult command_synchronize(Command *command, CUctx_flags schedule);
/* Likewise, but CUDA_ERROR_NOT_READY in place of waiting. */
CUresult command_query(Command *command);

/* For call_unlock. Only the second runs without the lock; it returns those that are done. */
Command *command_take_ready(void);
Command *command_start_all(Command *ready);
void command_finish_all(Command *finished);
