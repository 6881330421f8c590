/* Partitioning a large scatter by destination, on a GPU.
 *
 * A word stored at random costs a read and a write of memory, unless its neighbours follow while
 * its line is in the cache. Dealing the indices and values into RADIX buckets first sees to that.
 * Indices that are local already gain nothing, so a probe decides, on the device, whether these
 * kernels do anything. */
#include "block.cuh"
#include "indices.cuh"

constexpr u32 PROBE_WINDOWS = 4;
constexpr u32 PROBE_HASH_BITS = 14;

/* Whether many indices are far from their window's first, and on a line new to the window. Every
 * block gets the same answer. */
DEVICE bool probe(const MoveLaunch &job) {
    constexpr u32 words = (1 << PROBE_HASH_BITS) / 32;
    static_assert(words == PARTITION_THREADS, "each thread clears one word");
    __shared__ u32 seen[PROBE_WINDOWS][words];
    const Partition &partition = job.partition;

    u64 index[PROBE_WINDOWS], anchor[PROBE_WINDOWS];
    UNROLL for (u32 w = 0; w < PROBE_WINDOWS; w++) {
        u64 start = job.count / (2 * PROBE_WINDOWS) * (2 * w + 1);
        anchor[w] = index_at(job.indices, start);
        index[w] = index_at(job.indices, least(start + threadIdx.x, job.count - 1));
        seen[w][threadIdx.x] = 0;
    }
    __syncthreads();

    u32 scattered = 0;
    UNROLL for (u32 w = 0; w < PROBE_WINDOWS; w++) {
        u64 line = index[w] >> partition.line_shift, first = anchor[w] >> partition.line_shift;
        u32 hash = (u32)line * 0x9E3779B1U >> (32 - PROBE_HASH_BITS), bit = 1U << hash % 32;
        bool far = greatest(line, first) - least(line, first) > partition.near;
        scattered += __syncthreads_count(far && !(atomicOr(&seen[w][hash / 32], bit) & bit));
    }
    return scattered > PROBE_WINDOWS * PARTITION_THREADS / 4;
}

/* Indices out of range go on as the highest index, which still is, in the last bucket. */
DEVICE u32 bucket_of(const MoveLaunch &job, u32 index) {
    return least<u32>(index >> job.partition.shift, RADIX - 1);
}

/* A thread's items are PARTITION_THREADS apart, and `left` counts from its first to the end. */
DEVICE bool is_inside(int item, int left) { return item * PARTITION_THREADS < left; }
DEVICE int left_in_tile(const MoveLaunch &job, u64 first, u32 tile) {
    return opaque(remaining(job.count, first, tile) - threadIdx.x);
}

template <class Index, int N>
DEVICE void load_indices_by(const MoveLaunch &job, u64 first, int left, u32 (&indices)[N]) {
    const Index *from = (const Index *)job.indices.data + first + threadIdx.x;
    UNROLL for (u32 k = 0; k < N; k++) {
        Index index = is_inside(k, left) ? from[k * PARTITION_THREADS] : 0;
        indices[k] = index < job.indices.limit ? (u32)index : ~0U;
    }
}

template <int N>
DEVICE void load_indices(const MoveLaunch &job, u64 first, int left, u32 (&indices)[N]) {
    if (job.indices.wide)
        load_indices_by<u64>(job, first, left, indices);
    else
        load_indices_by<u32>(job, first, left, indices);
}

#define PARTITION_KERNEL KERNEL void __launch_bounds__(PARTITION_THREADS, 2)

PARTITION_KERNEL partition_count(PARAMETER MoveLaunch job) {
    constexpr u32 tile = PARTITION_THREADS * PARTITION_ITEMS(4);
    __shared__ u32 counts[RADIX];
    if (threadIdx.x < RADIX) counts[threadIdx.x] = 0;
    bool scattered = probe(job);
    if (blockIdx.x == 0 && threadIdx.x == 0) job.partition.state->scattered = scattered;
    if (!scattered) return;

    for (u64 first = (u64)blockIdx.x * tile; first < job.count; first += gridDim.x * tile) {
        int left = left_in_tile(job, first, tile);
        u32 indices[PARTITION_ITEMS(4)];
        load_indices(job, first, left, indices);
        UNROLL for (u32 k = 0; k < PARTITION_ITEMS(4); k++) {
            if (is_inside(k, left)) atomicAdd(&counts[bucket_of(job, indices[k])], 1U);
        }
    }
    __syncthreads();
    if (threadIdx.x >= RADIX) return;
    job.partition.counts[blockIdx.x * RADIX + threadIdx.x] = counts[threadIdx.x];
    if (blockIdx.x == 0) job.partition.state->taken[threadIdx.x] = 0;
}

/* The order within a bucket is free, so a tile takes its room there with one atomic. */
template <class W> DEVICE void partition_deal(const MoveLaunch &job) {
    constexpr u32 items = PARTITION_ITEMS(sizeof(W)), tile = PARTITION_THREADS * items;
    __shared__ u32 counters[RADIX];
    __shared__ u64 shifts[RADIX];
    W *dealt_values = dynamic_shared<W>();
    u32 *dealt_indices = (u32 *)(dealt_values + tile);
    PartitionState *state = job.partition.state;
    if (!state->scattered) return;

    bool has_bucket = threadIdx.x < RADIX;
    if (has_bucket) counters[threadIdx.x] = 0;
    u64 bucket_length = 0;
    UNROLL_BY(8) for (u32 block = 0; has_bucket && block < gridDim.x; block++) {
        bucket_length += job.partition.counts[block * RADIX + threadIdx.x];
    }
    u64 bucket_start = block_sum_before(bucket_length);

    for (u64 first = (u64)blockIdx.x * tile; first < job.count; first += gridDim.x * tile) {
        int left = left_in_tile(job, first, tile);
        u32 indices[items];
        const W *values_in = (const W *)job.in + first + threadIdx.x;
        W values[items];
        load_indices(job, first, left, indices);
        UNROLL for (u32 k = 0; k < items; k++) {
            values[k] = is_inside(k, left) ? values_in[k * PARTITION_THREADS] : 0;
        }
        UNROLL for (u32 k = 0; k < items; k++) {
            if (is_inside(k, left)) atomicAdd(&counters[bucket_of(job, indices[k])], 1U);
        }
        __syncthreads();

        u32 length = has_bucket ? counters[threadIdx.x] : 0;
        u64 taken = length ? atomicAdd(&state->taken[threadIdx.x], (u64)length) : 0;
        u32 start = block_sum_before(length);
        if (has_bucket) counters[threadIdx.x] = start;
        __syncthreads();

        UNROLL for (u32 k = 0; k < items; k++) {
            if (!is_inside(k, left)) continue;
            u32 at = atomicAdd(&counters[bucket_of(job, indices[k])], 1U);
            dealt_indices[at] = indices[k];
            dealt_values[at] = values[k];
        }
        if (has_bucket) shifts[threadIdx.x] = bucket_start + taken - start;
        __syncthreads();

        if (has_bucket) counters[threadIdx.x] = 0;
        UNROLL for (u32 k = 0; k < items; k++) {
            if (!is_inside(k, left)) continue;
            u64 at = (u64)threadIdx.x + k * PARTITION_THREADS;
            u64 to = shifts[bucket_of(job, dealt_indices[at])] + at;
            job.partition.indices[to] = dealt_indices[at];
            ((W *)job.partition.values)[to] = dealt_values[at];
        }
        __syncthreads();
    }
}

PARTITION_KERNEL partition_deal_4(PARAMETER MoveLaunch job) { partition_deal<u32>(job); }
PARTITION_KERNEL partition_deal_8(PARAMETER MoveLaunch job) { partition_deal<u64>(job); }
