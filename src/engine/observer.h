/* What the engine tells the checker. Calls about one block come from one thread at a time. */
#pragma once

#include "engine/engine.h"

enum { BLOCK_BARRIERS = 16 };

/* The observer's state for the blocks that take turns in one KernelBlock. */
typedef struct CheckBlock CheckBlock;

typedef struct {
    /* NULL when memory is out. It lasts as long as the process. */
    CheckBlock *(*block_create)(KernelBlock *block);
    void (*block_start)(CheckBlock *block, struct CheckCommand *command);
    /* Also after a fault. */
    void (*block_end)(CheckBlock *block);

    /* The SERVICE_CHECK_* services. */
    void (*service)(CheckBlock *block, uint32_t warp, uint32_t service, uint32_t lanes,
                    uint64_t rows[][WARP_LANES]);
    /* These three are called while the lanes are still in their groups. A warp arrives without
     * waiting; a set of waiting warps is released; lanes of a warp complete a collective. */
    void (*barrier_arrive)(CheckBlock *block, unsigned barrier, unsigned warp);
    void (*barrier_release)(CheckBlock *block, unsigned barrier, uint32_t warps);
    void (*collective)(CheckBlock *block, unsigned warp, WaitKind kind, uint32_t lanes);
    void (*deadlock)(CheckBlock *block);
    /* A kernel has failed, and its context with it. */
    void (*fault)(void);
    /* Some of the program's kernels cannot be loaded, compiled or given memory. */
    void (*kernels_lost)(void);

    /* By one thread's malloc and free. */
    void (*heap_allocate)(CheckBlock *block, uint64_t address, uint64_t size, unsigned site);
    void (*heap_free)(CheckBlock *block, unsigned thread, uint64_t address, unsigned site);
} EngineObserver;

/* Set before the first program is created, or never. Kernels are then compiled for checking. */
extern const EngineObserver *engine_observer;
