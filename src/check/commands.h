/* The device's commands: what each comes after, and the accesses of copies, fills and frees. */
#pragma once

#include "base/vec.h"
#include "check/areas.h"
#include "check/kernel_code.h"

struct CheckCommand {
    atomic_uint references;
    Lock lock; /* guards what follows */
    VEC(CheckCommand *) predecessors;
    /* What comes before it, and what its work acquires. Once it is finished, itself too. */
    Facts *facts;
    Span model; /* what its spans are made from */
    Span *span; /* from when its work starts */
    bool has_work;

    /* Of a launch. */
    const PtxFunction *kernel;
    ModuleCode *code;
    uint64_t grid_workspace;
    /* The first of its grid barriers that a block has ended without, from 1, and that block. */
    uint64_t missed_barrier, missing_block;
    atomic_bool has_librarys_flags; /* it is a library's kernel, whose blocks signal each other */
};

void check_stream_create(uint64_t stream, bool is_blocking);
CheckCommand *check_command_create(int device, bool has_work);
void check_command_place(CheckCommand *command, uint64_t stream, unsigned site);
unsigned check_call_site(void);
void check_command_after(CheckCommand *command, CheckCommand *predecessor);
void check_command_finish(CheckCommand *command);
void check_command_drop(CheckCommand *command);
void check_launch(const EngineLaunch *launch, const PtxModule *module, const PtxFunction *kernel);
void check_copy(CheckCommand *command, uint64_t to, uint64_t from, uint64_t size);
void check_fill(CheckCommand *command, uint64_t to, uint64_t size, uint32_t pattern);
void check_flag_write(CheckCommand *command, uint64_t address);
void check_flag_read(CheckCommand *command, uint64_t address);
void check_host_before(CheckCommand *command);
void check_allocate(const CheckAllocation *allocation);
void check_free(CheckCommand *command, uint64_t address);
void check_abandon(uint64_t address);

/* Starts the command's work, unless it has started. */
const Span *command_begin(CheckCommand *command, SpanKind kind);
/* What the command's successors inherit. */
void command_learn(CheckCommand *command, Facts *facts);
/* Whether any command that has work is unfinished. */
bool commands_are_pending(void);
/* Notes the allocations that the program still has. */
void report_leaks(void);
