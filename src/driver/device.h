/* The CPU's devices. They share the engine's workers, and split the machine's memory. */
#pragma once

#include "base/settings.h"
#include "driver/heap.h"
#include "driver/object.h"
#include "engine/engine.h"

/* An H100's limits, where the driver enforces them as well as reports them. */
enum {
    DEVICE_CAPABILITY = 90,
    DEVICE_BLOCK_THREADS = 1024,
    DEVICE_PROCESSOR_THREADS = 2048,
    DEVICE_PROCESSOR_SHARED_BYTES = 233472,
    DEVICE_DEFAULT_SHARED_BYTES = 49152,
    DEVICE_RESERVED_SHARED_BYTES = 1024,
    DEVICE_COPY_ENGINES = 3,
    DEVICE_PITCH_ALIGNMENT = 32,
    DEVICE_POOL_GRANULE = 32 << 20,
};

typedef struct Pool Pool;

typedef struct {
    int ordinal;
    unsigned number; /* before CUDA_VISIBLE_DEVICES chose among them */
    size_t total_bytes;
    bool launches_block; /* CUDA_LAUNCH_BLOCKING */
    Heap heap;
    unsigned open_pools[SETTINGS_MAX_DEVICES]; /* how many of each device's it may use */
    size_t graph_bytes, most_graph_bytes;      /* what a GPU would have reserved for graphs */
    uint64_t observations;     /* waits and queries so far, at which pools give memory back */
    Pool *default_pool, *pool; /* NULL until first used */

    CUcontext primary; /* the same handle after every reset */
    unsigned primary_flags, primary_retains;
} Device;

/* These need no lock. */
Device *device_at(int ordinal);
int device_count(void);
CUresult device_of_location(CUmemLocation location, Device **device);
/* For an attribute that is the same on every device. */
size_t device_limit(CUdevice_attribute attribute);

/* Changes which devices may use one pool of `owner`, and with it the rest of its memory. */
CUresult device_grant(const Device *owner, const CUmemAccessDesc *access, size_t count,
                      DeviceSet *open_to);
/* The devices that have opened a pool to this one. */
DeviceSet device_pool_peers(const Device *device);
/* For pinned and managed memory, which all devices share. */
Heap *device_host_heap(void);

#define FIND_DEVICE(name, ordinal)                                                                 \
    Device *const name = device_at(ordinal);                                                       \
    if (!(name)) return CUDA_ERROR_INVALID_DEVICE
