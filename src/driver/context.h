/* Contexts, and which one is current on each host thread. */
#pragma once

#include "driver/device.h"
#include "engine/engine.h"

typedef struct Allocation Allocation;
typedef struct Command Command;
typedef struct Stream Stream;

extern const ObjectClass ContextClass;

struct Context {
    Object object;
    unsigned references; /* its handle's, and its commands' */
    bool is_closed;      /* it takes no more work, and its objects' handles are unknown */
    unsigned long long id;
    Device *device;
    unsigned flags;
    bool times_events;     /* it has recorded one with timing */
    DeviceSet peers;       /* whose memory its kernels may use */
    EngineContext *engine; /* NULL once it has ended */

    /* After a failure, commands are skipped. Calls return it only once a wait or a query has seen
     * it, so that what a program is told does not depend on how fast a kernel ran. */
    CUresult failure, seen_failure;

    LIST_HEAD(, Object) objects;
    LIST_HEAD(, Allocation) allocations;
    LIST_HEAD(, Stream) streams;
    Stream *legacy_stream;
    Stream *orphans[2]; /* the work of streams that are gone, by CUstream_flags */

    size_t limits[CU_LIMIT_MAX]; /* those that the engine does not keep */
    CUfunc_cache cache_config;
};

/* The calling thread's context, unless it has failed. */
CUresult context_current(Context **context);
CUresult context_current_even_failed(Context **context);
/* Takes the lock. */
CUresult context_check_current(void);

#define CURRENT_CONTEXT(name)                                                                      \
    Context *name;                                                                                 \
    TRY(context_current(&(name)))

Context *context_hold(Context *context);
void context_drop(Context *context);
CUctx_flags context_schedule(const Context *context);
void context_spoil(Context *context, CUresult failure);
/* The program looks at the device's progress: it gets what kernels printed, and any failure. */
CUresult context_observe(Context *context);
/* The program waits for all the work that the context has now. */
CUresult context_synchronize(Context *context);
