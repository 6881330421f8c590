#include "patterns/mpi/collective.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[2304];

const char *hd_mpi_last_error(void) { return last_error; }

static bool fail(Collective *all, HdStatus status, const char *message) {
    if (!is_good(all)) return false;
    all->status = status;
    snprintf(last_error, sizeof last_error, "%s, on rank %d: %s", all->function, all->rank,
             message);
    return false;
}

bool require(Collective *all, bool condition, const char *message) {
    return condition ? is_good(all) : fail(all, HD_INVALID_ARGUMENT, message);
}

size_t require_type_bytes(Collective *all, HdType type) {
    size_t bytes = hd_type_bytes(type);
    return require(all, bytes, "type is none of HD_I32 to HD_F64") ? bytes : 0;
}

bool take_status(Collective *all, HdStatus status) {
    return status == HD_OK ? is_good(all) : fail(all, status, hd_last_error());
}

static bool take_error(Collective *all, cudaError_t error) {
    if (error == cudaSuccess) return is_good(all);
    return fail(all, error == cudaErrorMemoryAllocation ? HD_OUT_OF_MEMORY : HD_DEVICE_ERROR,
                cudaGetErrorString(error));
}

void *host_array(Collective *all, size_t count, size_t element_bytes) {
    if (!is_good(all)) return NULL;
    void *memory = calloc(count + 1, element_bytes ? element_bytes : 1);
    if (memory && VEC_PUSH(&all->host_memory, memory)) return memory;
    free(memory);
    fail(all, HD_OUT_OF_MEMORY, "out of host memory");
    return NULL;
}

void release(Collective *all, const void *host_memory) {
    VEC_EACH (memory, &all->host_memory) {
        if (*memory != host_memory) continue;
        free(*memory);
        *memory = NULL;
    }
}

void *device_array(Collective *all, size_t count, size_t element_bytes) {
    void *memory = NULL;
    if (!is_good(all) ||
        !take_error(all, cudaMallocAsync(&memory, (count + 1) * element_bytes, all->stream)))
        return NULL;
    if (VEC_PUSH(&all->device_memory, memory)) return memory;
    cudaFreeAsync(memory, all->stream);
    fail(all, HD_OUT_OF_MEMORY, "out of host memory");
    return NULL;
}

void copy(Collective *all, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    if (!bytes || to == from || !is_good(all)) return;
    if (take_error(all, cudaMemcpyAsync(to, from, bytes, kind, all->stream)) &&
        kind == cudaMemcpyDeviceToHost)
        take_error(all, cudaStreamSynchronize(all->stream));
}

void *download(Collective *all, const void *from, size_t count, size_t element_bytes) {
    void *to = host_array(all, count, element_bytes);
    copy(all, to, from, count * element_bytes, cudaMemcpyDeviceToHost);
    return is_good(all) ? to : NULL;
}

void upload(Collective *all, void *to, const void *from, size_t bytes) {
    copy(all, to, from, bytes, cudaMemcpyHostToDevice);
    release(all, from);
}

void collective_begin(Collective *all, const char *function, MPI_Comm comm, HdStream stream) {
    *all = (Collective){.function = function, .comm = comm, .stream = stream};
    MPI_Comm_rank(comm, &all->rank);
    MPI_Comm_size(comm, &all->ranks);
}

bool collective_agree(Collective *all) {
    if (all->agreed) return false;
    int mine = is_good(all) ? all->ranks : all->rank, first_failed = 0, status = (int)all->status;
    MPI_Allreduce(&mine, &first_failed, 1, MPI_INT, MPI_MIN, all->comm);
    if (first_failed == all->ranks) return is_good(all);
    MPI_Bcast(&status, 1, MPI_INT, first_failed, all->comm);
    MPI_Bcast(last_error, sizeof last_error, MPI_CHAR, first_failed, all->comm);
    all->status = (HdStatus)status;
    all->agreed = true;
    return false;
}

bool collective_meet(Collective *all, uint64_t count, HdDistribution distribution, Hash settings) {
    settings = hash_bytes(hash_string(settings, all->function), &distribution, sizeof distribution);
    uint64_t mine[2] = {count, settings.low},
             (*theirs)[2] = host_array(all, all->ranks, sizeof mine);
    all->starts = host_array(all, all->ranks + 1, sizeof *all->starts);
    require(all, distribution == HD_BLOCK || distribution == HD_CYCLIC,
            "the distribution is neither HD_BLOCK nor HD_CYCLIC");
    if (!collective_agree(all)) return false;

    MPI_Allgather(mine, 2, MPI_UINT64_T, theirs, 2, MPI_UINT64_T, all->comm);
    for (int rank = 0; rank < all->ranks; rank++)
        all->starts[rank + 1] = all->starts[rank] + theirs[rank][0];
    uint64_t dealt = (all->starts[all->ranks] + all->ranks - 1 - all->rank) / all->ranks;
    require(all, mine[1] == theirs[0][1], "the job is not the same as rank 0's");
    require(all, distribution == HD_BLOCK || count == dealt,
            "the count is not that of a cyclic distribution");
    return collective_agree(all);
}

HdStatus collective_end(Collective *all) {
    VEC_EACH (memory, &all->device_memory) cudaFreeAsync(*memory, all->stream);
    take_error(all, cudaStreamSynchronize(all->stream));
    VEC_EACH (memory, &all->host_memory) free(*memory);
    VEC_FREE(&all->device_memory);
    VEC_FREE(&all->host_memory);
    collective_agree(all);
    return all->status;
}

HdStatus hd_mpi_choose_device(MPI_Comm ranks) {
    Collective all;
    collective_begin(&all, __func__, ranks, NULL);
    MPI_Comm machine = MPI_COMM_NULL;
    int place = 0, devices = 0;
    MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, all.rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);
    if (take_error(&all, cudaGetDeviceCount(&devices)))
        take_error(&all, cudaSetDevice(place % devices));
    collective_agree(&all);
    return all.status;
}

int owner_of(const Collective *all, uint64_t position) {
    int low = 0, high = all->ranks - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (position < all->starts[middle + 1])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Returns the total. */
static size_t lay_out(Collective *all, const int *counts, int *offsets) {
    size_t total = 0;
    for (int rank = 0; rank < all->ranks; total += counts[rank++]) offsets[rank] = (int)total;
    require(all, total <= INT_MAX, "MPI cannot move 2^31 elements at once");
    return total;
}

void *exchange(Collective *all, const void *sent, const int *counts, size_t element_bytes) {
    int *offsets = host_array(all, all->ranks, sizeof(int));
    int *their_counts = host_array(all, all->ranks, sizeof(int));
    int *their_offsets = host_array(all, all->ranks, sizeof(int));
    require(all, element_bytes <= INT_MAX, "MPI cannot move an element of 2 GiB");
    if (!collective_agree(all) || !counts) return NULL;

    MPI_Alltoall(counts, 1, MPI_INT, their_counts, 1, MPI_INT, all->comm);
    lay_out(all, counts, offsets);
    void *received = host_array(all, lay_out(all, their_counts, their_offsets), element_bytes);
    if (!collective_agree(all)) return NULL;

    MPI_Datatype element = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)element_bytes, MPI_BYTE, &element);
    MPI_Type_commit(&element);
    MPI_Alltoallv(sent, counts, offsets, element, received, their_counts, their_offsets, element,
                  all->comm);
    MPI_Type_free(&element);
    return received;
}

/* A block travels grouped by the rank that holds each element cyclically. This copies between that
 * order and the block's own, and counts each rank's elements. */
static void regroup(const Collective *all, char *block, char *grouped, size_t element_bytes,
                    bool into_block, int *counts) {
    uint64_t start = all->starts[all->rank], count = share_of(all, all->rank), ranks = all->ranks;
    for (uint64_t rank = 0; rank < ranks; rank++) {
        for (uint64_t i = (rank + ranks - start % ranks) % ranks; i < count; i += ranks) {
            char *element = block + i * element_bytes;
            memcpy(into_block ? element : grouped, into_block ? grouped : element, element_bytes);
            grouped += element_bytes;
            counts[rank]++;
        }
    }
}

static uint64_t require_movable_share(Collective *all) {
    uint64_t count = share_of(all, all->rank);
    require(all, count <= INT_MAX, "MPI cannot move 2^31 elements at once");
    return count;
}

void *cyclic_to_block(Collective *all, const void *cyclic, size_t element_bytes) {
    uint64_t count = require_movable_share(all);
    char *mine = download(all, cyclic, count, element_bytes);
    int *counts = host_array(all, all->ranks, sizeof(int));
    for (uint64_t i = 0; counts && i < count; i++)
        counts[owner_of(all, i * all->ranks + all->rank)]++;

    char *grouped = exchange(all, mine, counts, element_bytes);
    if (!grouped) return NULL;
    regroup(all, mine, grouped, element_bytes, true, counts);
    void *block = device_array(all, count, element_bytes);
    release(all, grouped);
    upload(all, block, mine, count * element_bytes);
    return block;
}

void block_to_cyclic(Collective *all, void *cyclic, const void *block, size_t element_bytes) {
    uint64_t count = require_movable_share(all);
    char *mine = download(all, block, count, element_bytes);
    char *grouped = host_array(all, count, element_bytes);
    int *counts = host_array(all, all->ranks, sizeof(int));
    if (counts) regroup(all, mine, grouped, element_bytes, false, counts);
    release(all, mine);
    upload(all, cyclic, exchange(all, grouped, counts, element_bytes), count * element_bytes);
    release(all, grouped);
}
