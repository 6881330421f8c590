/* One call on all ranks.
 *
 * A rank's first failure sticks, and its later local steps do nothing. Before every exchange the
 * ranks agree on whether any has failed, so that none waits for another that has given up. */
#pragma once

#include "base/hash.h"
#include "base/vec.h"
#include "heddle/patterns_mpi.h"

#include <cuda_runtime_api.h>

typedef struct {
    const char *function;
    MPI_Comm comm;
    HdStream stream;
    int rank, ranks;
    HdStatus status;
    bool agreed; /* every rank knows of the failure */

    /* Where each rank's share would start in a block distribution; the last is the total. */
    uint64_t *starts;
    VEC(void *) host_memory, device_memory;
} Collective;

void collective_begin(Collective *all, const char *function, MPI_Comm comm, HdStream stream);
/* Learns every rank's count, and that all have the same `settings`. False if any has failed. */
bool collective_meet(Collective *all, uint64_t count, HdDistribution distribution, Hash settings);
/* False if any rank has failed. */
bool collective_agree(Collective *all);
/* Waits for the stream, and frees the call's memory. */
HdStatus collective_end(Collective *all);

static inline bool is_good(const Collective *all) { return all->status == HD_OK; }
static inline uint64_t share_of(const Collective *all, int rank) {
    return all->starts[rank + 1] - all->starts[rank];
}
/* The rank whose block holds this position of the whole. */
int owner_of(const Collective *all, uint64_t position);

/* ---- Local steps. Those with a result give false or NULL once this rank has failed. ---- */

bool require(Collective *all, bool condition, const char *message);
/* 0 if `type` is none. */
size_t require_type_bytes(Collective *all, HdType type);
bool take_status(Collective *all, HdStatus status);
#define RUN(all, call) take_status(all, is_good(all) ? (call) : HD_OK)

/* Host memory is zeroed. Both last until collective_end. */
void *host_array(Collective *all, size_t count, size_t element_bytes);
void *device_array(Collective *all, size_t count, size_t element_bytes);
/* Frees one of the first kind early. */
void release(Collective *all, const void *host_memory);
/* Between any memories, in stream order. It is done with the host's when it returns. */
void copy(Collective *all, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);
void *download(Collective *all, const void *from, size_t count, size_t element_bytes);
/* Releases `from`. */
void upload(Collective *all, void *to, const void *from, size_t bytes);

/* ---- Exchanges ---- */

/* Sends each rank the next counts[rank] elements of `sent`. Returns what this rank receives, in
 * the order of the senders; NULL if any rank has failed. */
void *exchange(Collective *all, const void *sent, const int *counts, size_t element_bytes);

/* A device's copy of this rank's block of an array that is shared out cyclically. */
void *cyclic_to_block(Collective *all, const void *cyclic, size_t element_bytes);
void block_to_cyclic(Collective *all, void *cyclic, const void *block, size_t element_bytes);
