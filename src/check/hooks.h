/* What the driver tells the checker.
 *
 * The checker is a library of its own, which checked programs link. It installs these hooks before
 * the program starts. Every hook may be called from any thread, with or without the driver's lock.
 * Addresses are those that the program uses. */
#pragma once

#include "engine/observer.h"

typedef struct CheckCommand CheckCommand;

typedef enum {
    CHECK_DEVICE_MEMORY,
    CHECK_MANAGED_MEMORY,
    CHECK_PINNED_MEMORY,
    CHECK_REGISTERED_MEMORY,
} CheckMemory;

typedef struct {
    uint64_t address, size;
    CheckMemory memory;
    const PtxVariable *variable; /* NULL when a call allocated it */
    bool is_defined;             /* its first contents may be read */
    bool must_be_freed;          /* by the program */
} CheckAllocation;

typedef struct {
    const EngineObserver *engine;
    /* Streams that were never announced are the default stream. */
    void (*stream_create)(uint64_t stream, bool is_blocking);

    /* A command comes after what the calling host thread has done so far. */
    CheckCommand *(*command_create)(int device, bool has_work);
    /* A graph's command has the site of the call that described it. For others that is 0. */
    void (*command_place)(CheckCommand *command, uint64_t stream, unsigned site);
    unsigned (*call_site)(void);
    /* The predecessor may have finished. */
    void (*command_after)(CheckCommand *command, CheckCommand *predecessor);
    /* Called for every command, before any successor starts. */
    void (*command_finish)(CheckCommand *command);
    void (*command_drop)(CheckCommand *command);
    /* The calling host thread has learnt that the command is finished. */
    void (*host_after)(CheckCommand *command);
    /* It has waited for all that the command comes after. */
    void (*host_before)(CheckCommand *command);

    /* A command's work, each told before it is done. Copies and fills may come in many pieces. */
    void (*launch)(const EngineLaunch *launch, const PtxModule *module, const PtxFunction *kernel);
    void (*copy)(CheckCommand *command, uint64_t to, uint64_t from, uint64_t size);
    /* Each byte's place in the pattern follows from its address. */
    void (*fill)(CheckCommand *command, uint64_t to, uint64_t size, uint32_t pattern);
    /* A stream writes a word; a stream has waited for a word to have a value. */
    void (*flag_write)(CheckCommand *command, uint64_t address);
    void (*flag_read)(CheckCommand *command, uint64_t address);
    void (*host_function_queue)(CheckCommand *command);
    /* Around a host function, on the thread that runs it. */
    void (*host_function_start)(CheckCommand *command);
    void (*host_function_end)(CheckCommand *command);

    void (*allocate)(const CheckAllocation *allocation);
    /* By a command, or with NULL by the calling host thread. Unknown addresses are ignored. */
    void (*free)(CheckCommand *command, uint64_t address);
    /* The end of an allocation that went with its owner: a context, a module or a graph. */
    void (*abandon)(uint64_t address);
    void (*module_unload)(const PtxModule *module);
} CheckHooks;

/* NULL unless the program is being checked. */
extern const CheckHooks *checker;

/* Returns the window's offset, or 0 when there is no window. */
__attribute__((visibility("default"))) uint64_t heddle_check_install(const CheckHooks *hooks);
