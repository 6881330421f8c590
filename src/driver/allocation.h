/* Every range of memory that the driver knows, found by any address within it. */
#pragma once

#include "driver/context.h"
#include "driver/shared.h"

typedef enum {
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PINNED,
    MEMORY_REGISTERED, /* the program's own pages */
    MEMORY_RESERVED,   /* addresses, which cuMemMap backs */
} MemoryKind;

/* What ends an allocation. The last is for another process's, which the program has opened. */
typedef enum {
    OWNER_PROGRAM,
    OWNER_POOL,
    OWNER_GRAPH,
    OWNER_ARRAY,
    OWNER_MODULE,
    OWNER_DRIVER,
    OWNER_OPENER
} MemoryOwner;

typedef struct AdviceSpan AdviceSpan;

struct Allocation {
    uint64_t address; /* the host's, for registered memory */
    size_t size;
    MemoryKind kind;
    MemoryOwner owner;
    const PtxVariable *variable; /* that it holds, or NULL */
    Device *device;
    Context *context; /* which frees it on ending; NULL unless the program owns it */
    unsigned flags;   /* of the call that made it */

    /* The bytes stay while anything holds them, though the address is no longer listed. */
    unsigned references;
    bool was_made, is_listed, is_leaving;
    LIST_ENTRY(Allocation) link; /* in its context, among the graphs', or among the leaving */
    HeapBlock block;
    unsigned long long id;
    Pool *pool;
    VEC(AdviceSpan) advice; /* see managed_advice.c */
    bool syncs_operations;  /* blocking copies and memsets wait, though they stay on the device */
    Shared *shared;         /* NULL unless another process may have it too */
    unsigned openings;      /* that the program has yet to close */
};

/* Makes and lists an allocation like `model`. With no address and no block, it gets memory. */
CUresult allocation_create(const Allocation *model, size_t alignment, Allocation **allocation);
/* Tells the checker, if there is one, that its bytes are new. */
void allocation_announce(const Allocation *allocation);
/* Its address means nothing from now on, or again what it did. */
void allocation_unlist(Allocation *allocation);
bool allocation_list(Allocation *allocation);
/* Unlists it, and drops the reference that allocation_create returned. */
void allocation_free(Allocation *allocation);
/* Likewise, while the caller holds it for work that is queued already. Until then it is leaving. */
void allocation_free_behind_work(Allocation *allocation);
/* Lets allocation_holding find those that are leaving, for work that was queued before they were.
 */
void allocation_admit_leaving(bool admit);
Allocation *allocation_hold(Allocation *allocation);
void allocation_drop(Allocation *allocation);

/* A graph's allocation keeps its address and its bytes while anything holds it. It is listed, with
 * a reference of its own, from the launch that allocates it until it is freed. */
CUresult allocation_create_for_graph(Device *device, size_t size, Allocation **allocation);
/* What a GPU would have to reserve for those that are listed. */
size_t allocation_graph_bytes(const Device *device);
/* Such an allocation, listed or not, if the address is in it; else NULL. */
Allocation *allocation_of_graph(uint64_t address);

/* The listed allocation that overlaps the range, or NULL. */
Allocation *allocation_overlapping(uint64_t address, size_t size);
/* By an address of the host's or the device's, which becomes one within `address` and `size`. */
Allocation *allocation_find(uint64_t *address);
/* For a range that must lie wholly in one allocation: that one, or NULL. A graph's counts even
 * when unlisted, since nodes name it before it is allocated. */
Allocation *allocation_holding(uint64_t *address, size_t size, bool writes);

/* For an address within the allocation: where its bytes are, and what kernels call it. */
char *allocation_bytes(const Allocation *allocation, uint64_t address);
uint64_t allocation_device_address(const Allocation *allocation, uint64_t address);

static inline bool allocation_is_on_host(const Allocation *allocation) {
    return allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED;
}

static inline bool allocation_is_on_device(const Allocation *allocation) {
    return allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_RESERVED;
}
