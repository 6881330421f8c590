/* The buffers of MPI's calls. The checker is built without MPI's header, and serves any. */
#include "check/interpose.h"

#include <string.h>

/* Handles are pointers in Open MPI and integers elsewhere; both fit this. */
typedef void *Handle;

int MPI_Type_size(Handle type, int *size);
int MPI_Type_get_extent(Handle type, intptr_t *start, intptr_t *extent);
int MPI_Comm_rank(Handle group, int *rank);
int MPI_Comm_size(Handle group, int *size);

/* What a persistent request does each time it is started. */
typedef struct {
    CheckAction action;
    const void *buffer;
    size_t bytes;
} Transfer;

typedef struct {
    const void *code; /* that made the call */
    Transfer *later;  /* receives the access, instead of its being made */
    bool is_in_background;
    Facts *end; /* what waiting for such a call brings */
} Call;

static bool is_open_mpi(void) {
    static atomic_int answer = -1;
    if (answer < 0) answer = dlsym(RTLD_DEFAULT, "ompi_request_null") != NULL;
    return answer;
}

/* Nothing moves to or from MPI_PROC_NULL. */
static bool is_peer(int rank) { return rank != (is_open_mpi() ? -2 : -1); }

/* ---- Buffers ---- */

/* With MPI_IN_PLACE, which is 1 or -1, or MPI_BOTTOM, the count and the type mean nothing. */
static bool is_watched(const void *buffer) {
    return (uintptr_t)buffer + 1 > 2 && host_may_matter(buffer, 1);
}

/* Of a type with gaps, only the first byte is told. */
static void touch_at(Call *call, CheckAction action, const char *buffer, long first, long count,
                     Handle type) {
    int size = 0;
    intptr_t start = 0, extent = 0;
    if (count <= 0 || !is_watched(buffer) || REAL(MPI_Type_size)(type, &size) ||
        REAL(MPI_Type_get_extent)(type, &start, &extent))
        return;
    buffer += start + first * extent;
    size_t bytes = extent == size ? (size_t)(count * size) : size != 0;
    if (call->later)
        *call->later = (Transfer){action, buffer, bytes};
    else if (call->is_in_background)
        host_access_in_background(call->code, buffer, bytes, action, &call->end);
    else
        host_access(call->code, buffer, bytes, action);
}

static long ranks_in(Handle group) {
    int ranks = 0;
    REAL(MPI_Comm_size)(group, &ranks);
    return ranks;
}

static bool is_root(int root, Handle group) {
    int rank = -1;
    return REAL(MPI_Comm_rank)(group, &rank) == 0 && rank == root;
}

static void touch_parts(Call *call, CheckAction action, const void *buffer, const int *counts,
                        const int *firsts, Handle type, Handle group) {
    for (long rank = is_watched(buffer) ? ranks_in(group) : 0; rank--;)
        touch_at(call, action, buffer, firsts[rank], counts[rank], type);
}

/* Every rank's share goes out, and this one's comes back. */
static void touch_shares(Call *call, const void *in, const void *out, const int *counts,
                         Handle type, Handle group) {
    long total = 0;
    int own = 0;
    if (!counts || REAL(MPI_Comm_rank)(group, &own)) return;
    for (long rank = ranks_in(group); rank--;) total += counts[rank];
    touch_at(call, CHECK_READ, in, 0, total, type);
    touch_at(call, CHECK_WRITE, out, 0, counts[own], type);
}

/* ---- Requests ---- */

static Lock requests_lock;
static Map open_requests; /* the ends of their calls, by handle; guarded by the lock */
static Map transfers;     /* of persistent requests; likewise */

static uint64_t request_at(const void *requests, int index) {
    size_t size = is_open_mpi() ? sizeof(void *) : sizeof(int);
    uint64_t handle = 0;
    memcpy(&handle, (const char *)requests + index * size, size);
    return handle + 1;
}

/* Calls that were done at once may share a handle. */
static void open_request(const void *request, Facts *end) {
    lock(&requests_lock);
    Facts *others = map_get(&open_requests, request_at(request, 0));
    facts_join(&end, others);
    facts_drop(others);
    need_memory(map_put(&open_requests, request_at(request, 0), end));
    unlock(&requests_lock);
}

static uint64_t *note_requests(const void *requests, int count) {
    uint64_t *handles = requests && count > 0 ? NEW_ARRAY(uint64_t, count) : NULL;
    for (int i = 0; handles && i < count; i++) handles[i] = request_at(requests, i);
    return handles;
}

/* MPI clears the handles of those that have ended. */
static void close_requests(uint64_t *handles, const void *requests, int count) {
    for (int i = 0; handles && i < count; i++) {
        if (handles[i] == request_at(requests, i)) continue;
        lock(&requests_lock);
        Facts *end = map_remove(&open_requests, handles[i]);
        free(map_remove(&transfers, handles[i]));
        unlock(&requests_lock);
        host_acquire(end);
        facts_drop(end);
    }
    free(handles);
}

static void keep_transfer(const void *request, Transfer transfer) {
    Transfer *kept = NEW_ARRAY(Transfer, 1);
    *kept = transfer;
    lock(&requests_lock);
    free(map_get(&transfers, request_at(request, 0)));
    need_memory(map_put(&transfers, request_at(request, 0), kept));
    unlock(&requests_lock);
}

static void start_transfers(const void *code, const void *requests, int count) {
    for (int i = 0; requests && i < count; i++) {
        lock(&requests_lock);
        const Transfer *kept = map_get(&transfers, request_at(requests, i));
        Transfer transfer = kept ? *kept : (Transfer){0};
        unlock(&requests_lock);
        if (transfer.bytes) host_access(code, transfer.buffer, transfer.bytes, transfer.action);
    }
}

#define DEFINE(name, parameters)                                                                   \
    EXPORTED int MPI_##name parameters;                                                            \
    EXPORTED int MPI_##name parameters

#define COMPLETES(name, count, parameters, arguments)                                              \
    DEFINE(name, parameters) {                                                                     \
        uint64_t *handles = note_requests(requests, count);                                        \
        int result = REAL(MPI_##name)(UNWRAP arguments);                                           \
        close_requests(handles, requests, count);                                                  \
        return result;                                                                             \
    }

/* a, b and c stand for the places of results. */
COMPLETES(Request_free, 1, (void *requests), (requests))
COMPLETES(Wait, 1, (void *requests, void *a), (requests, a))
COMPLETES(Test, 1, (void *requests, void *a, void *b), (requests, a, b))
COMPLETES(Waitall, n, (int n, void *requests, void *a), (n, requests, a))
COMPLETES(Testall, n, (int n, void *requests, void *a, void *b), (n, requests, a, b))
COMPLETES(Waitany, n, (int n, void *requests, void *a, void *b), (n, requests, a, b))
COMPLETES(Testany, n, (int n, void *requests, void *a, void *b, void *c), (n, requests, a, b, c))
COMPLETES(Waitsome, n, (int n, void *requests, void *a, void *b, void *c), (n, requests, a, b, c))
COMPLETES(Testsome, n, (int n, void *requests, void *a, void *b, void *c), (n, requests, a, b, c))

/* ---- Calls that move data ---- */

#define BLOCKING(name, parameters, arguments, effects)                                             \
    DEFINE(name, parameters) {                                                                     \
        Call call = {.code = CALLER};                                                              \
        effects;                                                                                   \
        return REAL(MPI_##name)(UNWRAP arguments);                                                 \
    }

#define IMMEDIATE(name, parameters, arguments, effects)                                            \
    DEFINE(name, (UNWRAP parameters, void *request)) {                                             \
        Call call = {.code = CALLER, .is_in_background = true};                                    \
        effects;                                                                                   \
        int result = REAL(MPI_##name)(UNWRAP arguments, request);                                  \
        if (call.end && !result) open_request(request, call.end);                                  \
        return result;                                                                             \
    }

#define PERSISTENT(name, parameters, arguments, effects)                                           \
    DEFINE(name, (UNWRAP parameters, void *request)) {                                             \
        Transfer transfer = {0};                                                                   \
        Call call = {.later = &transfer};                                                          \
        effects;                                                                                   \
        int result = REAL(MPI_##name)(UNWRAP arguments, request);                                  \
        if (!result) keep_transfer(request, transfer);                                             \
        return result;                                                                             \
    }

#define BOTH_FORMS(name, immediate_name, ...)                                                      \
    BLOCKING(name, __VA_ARGS__) IMMEDIATE(immediate_name, __VA_ARGS__)

// clang-format off
#define SENDS(count) touch_at(&call, CHECK_READ, in, 0, count, in_type)
#define GETS(count) touch_at(&call, CHECK_WRITE, out, 0, count, out_type)
#define SENDS_TO(rank) SENDS(is_peer(rank) ? in_count : 0)
#define GETS_FROM(rank) GETS(is_peer(rank) ? out_count : 0)
#define SENDS_PARTS touch_parts(&call, CHECK_READ, in, in_counts, in_firsts, in_type, group)
#define GETS_PARTS touch_parts(&call, CHECK_WRITE, out, out_counts, out_firsts, out_type, group)
#define FOLDS(is_kept) SENDS(count); touch_at(&call, CHECK_WRITE, out, 0, (is_kept) ? count : 0, in_type)
#define AT_ROOT is_root(root, group)
#define RANKS ranks_in(group)

/* Each group of parameters, and then the same as arguments. */
#define IN void *in, int in_count, Handle in_type
#define IN_ in, in_count, in_type
#define OUT void *out, int out_count, Handle out_type
#define OUT_ out, out_count, out_type
#define IN_PARTS void *in, int *in_counts, int *in_firsts, Handle in_type
#define IN_PARTS_ in, in_counts, in_firsts, in_type
#define OUT_PARTS void *out, int *out_counts, int *out_firsts, Handle out_type
#define OUT_PARTS_ out, out_counts, out_firsts, out_type
#define FOLD void *in, void *out, int count, Handle in_type, Handle operation
#define FOLD_ in, out, count, in_type, operation
#define PEER int rank, int tag, Handle group
#define PEER_ rank, tag, group
#define TARGET int rank, intptr_t place, int target_count, Handle target_type
#define TARGET_ rank, place, target_count, target_type
#define ROOT int root, Handle group
#define ROOT_ root, group

BOTH_FORMS(Send, Isend, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
BOTH_FORMS(Ssend, Issend, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
BOTH_FORMS(Bsend, Ibsend, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
BOTH_FORMS(Rsend, Irsend, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
BLOCKING(Recv, (OUT, PEER, void *status), (OUT_, PEER_, status), GETS_FROM(rank))
IMMEDIATE(Irecv, (OUT, PEER), (OUT_, PEER_), GETS_FROM(rank))
BLOCKING(Sendrecv, (IN, int to, int to_tag, OUT, PEER, void *status),
         (IN_, to, to_tag, OUT_, PEER_, status), SENDS_TO(to); GETS_FROM(rank))
BLOCKING(Sendrecv_replace, (OUT, int to, int to_tag, PEER, void *status),
         (OUT_, to, to_tag, PEER_, status), GETS_FROM(rank))

PERSISTENT(Send_init, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
PERSISTENT(Ssend_init, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
PERSISTENT(Bsend_init, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
PERSISTENT(Rsend_init, (IN, PEER), (IN_, PEER_), SENDS_TO(rank))
PERSISTENT(Recv_init, (OUT, PEER), (OUT_, PEER_), GETS_FROM(rank))
BLOCKING(Start, (void *requests), (requests), start_transfers(call.code, requests, 1))
BLOCKING(Startall, (int n, void *requests), (n, requests), start_transfers(call.code, requests, n))

BLOCKING(Put, (IN, TARGET, Handle window), (IN_, TARGET_, window), SENDS_TO(rank))
BLOCKING(Get, (OUT, TARGET, Handle window), (OUT_, TARGET_, window), GETS_FROM(rank))
BLOCKING(Accumulate, (IN, TARGET, Handle operation, Handle window),
         (IN_, TARGET_, operation, window), SENDS_TO(rank))

BOTH_FORMS(Bcast, Ibcast, (IN, ROOT), (IN_, ROOT_),
           touch_at(&call, AT_ROOT ? CHECK_READ : CHECK_WRITE, in, 0, in_count, in_type))
BOTH_FORMS(Reduce, Ireduce, (FOLD, ROOT), (FOLD_, ROOT_), FOLDS(AT_ROOT))
BOTH_FORMS(Allreduce, Iallreduce, (FOLD, Handle group), (FOLD_, group), FOLDS(true))
BOTH_FORMS(Scan, Iscan, (FOLD, Handle group), (FOLD_, group), FOLDS(true))
BOTH_FORMS(Exscan, Iexscan, (FOLD, Handle group), (FOLD_, group), FOLDS(!is_root(0, group)))
BOTH_FORMS(Reduce_scatter_block, Ireduce_scatter_block, (FOLD, Handle group), (FOLD_, group),
           SENDS(count * RANKS); touch_at(&call, CHECK_WRITE, out, 0, count, in_type))
BOTH_FORMS(Reduce_scatter, Ireduce_scatter,
           (void *in, void *out, int *counts, Handle type, Handle operation, Handle group),
           (in, out, counts, type, operation, group),
           touch_shares(&call, in, out, counts, type, group))
BOTH_FORMS(Gather, Igather, (IN, OUT, ROOT), (IN_, OUT_, ROOT_),
           SENDS(in_count); if (AT_ROOT) GETS(out_count * RANKS))
BOTH_FORMS(Gatherv, Igatherv, (IN, OUT_PARTS, ROOT), (IN_, OUT_PARTS_, ROOT_),
           SENDS(in_count); if (AT_ROOT) GETS_PARTS)
BOTH_FORMS(Scatter, Iscatter, (IN, OUT, ROOT), (IN_, OUT_, ROOT_),
           GETS(out_count); if (AT_ROOT) SENDS(in_count * RANKS))
BOTH_FORMS(Scatterv, Iscatterv, (IN_PARTS, OUT, ROOT), (IN_PARTS_, OUT_, ROOT_),
           GETS(out_count); if (AT_ROOT) SENDS_PARTS)
BOTH_FORMS(Allgather, Iallgather, (IN, OUT, Handle group), (IN_, OUT_, group),
           SENDS(in_count); GETS(out_count * RANKS))
BOTH_FORMS(Allgatherv, Iallgatherv, (IN, OUT_PARTS, Handle group), (IN_, OUT_PARTS_, group),
           SENDS(in_count); GETS_PARTS)
BOTH_FORMS(Alltoall, Ialltoall, (IN, OUT, Handle group), (IN_, OUT_, group),
           SENDS(in_count * RANKS); GETS(out_count * RANKS))
BOTH_FORMS(Alltoallv, Ialltoallv, (IN_PARTS, OUT_PARTS, Handle group),
           (IN_PARTS_, OUT_PARTS_, group), SENDS_PARTS; GETS_PARTS)
// clang-format on
