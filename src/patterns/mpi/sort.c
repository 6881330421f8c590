/* hd_mpi_sort. Each rank sorts its share. The ranks then find exactly where the whole order is cut
 * into shares, send each piece to its rank, and sort again. Equal keys are cut in the order of
 * their ranks, so that no keys, however skewed, leave a rank more than it began with. */
#include "patterns/mpi/collective.h"

#include <limits.h>

typedef struct {
    const HdSort *job;
    size_t key_bytes;
    const void *keys; /* on the host, sorted */
} Share;

/* The unsigned number that a key sorts as. */
static uint64_t ordinal(const Share *share, size_t index) {
    HdType type = share->job->type;
    uint64_t key = share->key_bytes == sizeof(uint32_t) ? ((const uint32_t *)share->keys)[index]
                                                        : ((const uint64_t *)share->keys)[index];
    uint64_t sign = 1ULL << (CHAR_BIT * share->key_bytes - 1), every_bit = sign | (sign - 1);
    if ((type == HD_F32 || type == HD_F64) && key & sign)
        key ^= every_bit;
    else if (type != HD_U32 && type != HD_U64)
        key ^= sign;
    return share->job->descending ? key ^ every_bit : key;
}

static uint64_t count_below(const Share *share, uint64_t bound, bool or_equal) {
    size_t low = 0, high = share->job->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t key = ordinal(share, middle);
        if (key < bound || (or_equal && key == bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many of this rank's keys go to each rank. NULL if any has failed. */
static int *cut_into_shares(Collective *all, const Share *share) {
    int ranks = all->ranks;
    uint64_t *pivots = host_array(all, ranks, sizeof(uint64_t));
    uint64_t *below = host_array(all, ranks, sizeof(uint64_t));
    uint64_t *equal = host_array(all, ranks, sizeof(uint64_t));
    int *counts = host_array(all, ranks, sizeof(int));
    if (!collective_agree(all)) return NULL;

    /* A rank's pivot, the key at which its share starts, is found bit by bit: it is the highest
     * that has no more keys below it than come before the share. */
    for (uint64_t bit = 1ULL << (CHAR_BIT * share->key_bytes - 1); bit; bit >>= 1) {
        for (int r = 0; r < ranks; r++) below[r] = count_below(share, pivots[r] | bit, false);
        MPI_Allreduce(MPI_IN_PLACE, below, ranks, MPI_UINT64_T, MPI_SUM, all->comm);
        for (int r = 0; r < ranks; r++)
            if (below[r] <= all->starts[r]) pivots[r] |= bit;
    }
    for (int r = 0; r < ranks; r++) {
        below[r] = count_below(share, pivots[r], false);
        equal[r] = count_below(share, pivots[r], true) - below[r];
    }
    MPI_Allreduce(MPI_IN_PLACE, below, ranks, MPI_UINT64_T, MPI_SUM, all->comm);
    MPI_Scan(MPI_IN_PLACE, equal, ranks, MPI_UINT64_T, MPI_SUM, all->comm);

    uint64_t end = share->job->count;
    for (int r = ranks - 1; r >= 0; r--) {
        uint64_t first = count_below(share, pivots[r], false);
        uint64_t last = count_below(share, pivots[r], true);
        /* In the whole order, this rank's keys that equal the pivot end at below + equal. */
        uint64_t reach = below[r] + equal[r];
        uint64_t inside = reach > all->starts[r] ? reach - all->starts[r] : 0;
        uint64_t cut = inside < last - first ? last - inside : first;
        counts[r] = (int)(end - cut);
        end = cut;
    }
    return counts;
}

static void sort_blocks(Collective *all, HdSort job, size_t key_bytes) {
    RUN(all, hd_sort(&job, all->stream));
    if (all->ranks == 1) return;
    Share share = {&job, key_bytes, download(all, job.keys_out, job.count, key_bytes)};
    const int *counts = cut_into_shares(all, &share);
    upload(all, job.keys_out, exchange(all, share.keys, counts, key_bytes), job.count * key_bytes);
    release(all, share.keys);
    if (job.value_bytes) {
        const void *values = download(all, job.values_out, job.count, job.value_bytes);
        upload(all, job.values_out, exchange(all, values, counts, job.value_bytes),
               job.count * job.value_bytes);
        release(all, values);
    }
    job.keys = job.keys_out;
    job.values = job.values_out;
    RUN(all, hd_sort(&job, all->stream));
}

static void sort_cyclic(Collective *all, HdSort job, size_t key_bytes) {
    HdSort blocks = job;
    blocks.keys = blocks.keys_out = cyclic_to_block(all, job.keys, key_bytes);
    if (job.value_bytes)
        blocks.values = blocks.values_out = cyclic_to_block(all, job.values, job.value_bytes);
    sort_blocks(all, blocks, key_bytes);
    block_to_cyclic(all, job.keys_out, blocks.keys, key_bytes);
    if (job.value_bytes) block_to_cyclic(all, job.values_out, blocks.values, job.value_bytes);
}

HdStatus hd_mpi_sort(const HdSort *job, HdDistribution distribution, MPI_Comm ranks,
                     HdStream stream) {
    Collective all;
    collective_begin(&all, __func__, ranks, stream);
    HdSort mine = require(&all, job, "the job is NULL") ? *job : (HdSort){0}, empty = mine;
    size_t key_bytes = require_type_bytes(&all, mine.type);
    /* It checks the sizes and the alignment. */
    empty.count = 0;
    RUN(&all, hd_sort(&empty, stream));
    require(&all, mine.count <= INT_MAX, "MPI cannot move 2^31 elements at once");

    const size_t settings[] = {mine.type, mine.descending != 0, mine.value_bytes};
    if (collective_meet(&all, mine.count, distribution,
                        hash_bytes((Hash){0}, settings, sizeof settings)))
        (distribution == HD_BLOCK ? sort_blocks : sort_cyclic)(&all, mine, key_bytes);
    return collective_end(&all);
}
