/* The inside of a context. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "engine/engine.h"
#include "engine/extents.h"

#include <pthread.h>
#include <stdatomic.h>

/* What malloc hands out in kernels. Its records are out of a kernel's reach. */
typedef struct {
    VEC(Extent) mappings;
    Extents unused;
    Map sizes; /* by address */
    uint64_t used_bytes;
} DeviceHeap;

struct EngineContext {
    _Atomic EngineStatus status;
    atomic_size_t limits[ENGINE_LIMIT_COUNT];

    pthread_mutex_t output_lock;
    Text output; /* guarded by output_lock */
    atomic_bool has_output, has_printed;

    pthread_mutex_t heap_lock;
    DeviceHeap heap; /* guarded by heap_lock */
};

/* True for the first failure, whose caller then tells the user. */
bool context_fail(EngineContext *context, EngineStatus status);

void context_print(EngineContext *context, const Text *text);

/* 0 when the heap is full. */
uint64_t context_malloc(EngineContext *context, uint64_t size);
/* False when the address is not of a live allocation. */
bool context_free(EngineContext *context, uint64_t address);
