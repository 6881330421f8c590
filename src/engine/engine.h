/* Running kernels on the CPU. The engine knows nothing of streams: a launch is ready to run when
 * it is given. Every function is thread-safe, and none waits for a kernel. */
#pragma once

#include "jit/abi.h"
#include "ptx/module.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A bit for each device. */
typedef uint32_t DeviceSet;

enum {
    ENGINE_MAX_SHARED_BYTES = 232448, /* static and dynamic together */
    /* Report this as the blocks of a multiprocessor, and settings()->threads as their number. */
    ENGINE_RESIDENT_BLOCKS_PER_WORKER = 32,
};

typedef enum {
    ENGINE_OK,
    ENGINE_ILLEGAL_ADDRESS,
    ENGINE_MISALIGNED_ADDRESS,
    ENGINE_ILLEGAL_INSTRUCTION,
    ENGINE_TRAP,
    ENGINE_ASSERT,
    ENGINE_STACK_OVERFLOW,
    ENGINE_DEADLOCK,
    ENGINE_STOPPED, /* by engine_context_stop */
    /* The ones above are sticky. With these two, the kernel never started. */
    ENGINE_COMPILE_FAILED,
    ENGINE_OUT_OF_MEMORY,
} EngineStatus;

/* Opens the window and installs the fault handlers, once. False after a message. */
bool engine_open(void);

/* Nanoseconds for timing events. It stands still while launches wait for the compiler and no
 * kernel runs, so that timings leave compilation out. */
uint64_t engine_event_clock(void);

/* ---- Contexts: what the kernels of one CUDA context share ---- */

typedef struct EngineContext EngineContext;

typedef enum {
    ENGINE_LIMIT_STACK,
    ENGINE_LIMIT_PRINTF,
    ENGINE_LIMIT_HEAP,
    ENGINE_LIMIT_COUNT,
} EngineLimit;

/* NULL when memory is out. */
EngineContext *engine_context_create(void);
/* No launch may be in flight. Flushes printf. */
void engine_context_destroy(EngineContext *context);
/* The first sticky status of any of its launches, which ends all the others, now and later. */
EngineStatus engine_context_status(const EngineContext *context);
/* Ends its launches as a fault would, without a message. */
void engine_context_stop(EngineContext *context);
/* Writes what kernels have printed to stdout. Call it where CUDA does: at a launch, a
 * synchronisation, a blocking copy, a module's load or unload, and before a host function.
 * It costs one load when there is nothing to write. */
void engine_context_flush(EngineContext *context);
size_t engine_context_limit(const EngineContext *context, EngineLimit limit);
/* False for a value out of range, and for the heap or printf's once a kernel has used it. */
bool engine_context_set_limit(EngineContext *context, EngineLimit limit, size_t bytes);

/* ---- Programs: the machine code of one PTX module ---- */

typedef struct EngineProgram EngineProgram;
typedef struct EngineKernel EngineKernel;

/* `text` is what `module` was parsed from; both must outlive the program. Nothing is compiled yet.
 * NULL when memory is out. */
EngineProgram *engine_program_create(const PtxModule *module, const char *text, size_t length);
/* No launch of it may be in flight. */
void engine_program_destroy(EngineProgram *program);
/* The program owns it. */
EngineKernel *engine_program_kernel(EngineProgram *program, const PtxFunction *kernel);
/* Finds the code for this block shape, or starts compiling it. A launch does so too; calling this
 * when a launch is queued lets the compiler work while earlier commands run. */
void engine_kernel_prepare(EngineKernel *kernel, const uint32_t block_size[3]);
bool engine_is_compiling(void);
/* Waits until nothing is being compiled, which stops engine_event_clock as a launch would. */
void engine_await_compiler(void);
/* Loads what has been compiled. A thread that waits for a launch must call this now and then, since
 * no other can load code while it runs a library's constructor or destructor. */
void engine_help_compiler(void);

/* ---- Launches ---- */

typedef struct EngineLaunch EngineLaunch;
struct CheckCommand;

struct EngineLaunch {
    EngineContext *context;
    EngineKernel *kernel;
    uint32_t grid_size[3], block_size[3]; /* valid: none is 0 or beyond the device's limits */
    uint32_t dynamic_shared_bytes;
    DeviceSet closed_devices; /* whose memory it may not touch */
    uint32_t param_bytes;
    const void *params;         /* laid out as the PTX says, in ordinary host memory */
    const uint64_t *symbols;    /* as in KernelBlock */
    uint64_t grid_workspace;    /* a cooperative launch's 8 zeroed bytes of device memory, else 0 */
    struct CheckCommand *check; /* the checker's view of this command, or NULL */
    /* Called exactly once, with no lock held, on a thread of the engine's and never from within
     * engine_launch. A failure has had its line on stderr. It may launch again and free `launch`,
     * but must not block: it holds up a worker. */
    void (*done)(EngineLaunch *launch, EngineStatus status);
};

/* Returns at once. The launch and all it points to must stay as they are until `done`, which is
 * not called if this returns false (memory is out). */
bool engine_launch(EngineLaunch *launch);

/* For services: the launch that a block belongs to, and how to end it from within a service. */
const EngineLaunch *engine_block_launch(const KernelBlock *block);
_Noreturn void engine_block_fail(KernelBlock *block, EngineStatus status, const char *cause);
