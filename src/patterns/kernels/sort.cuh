/* Radix sort for a GPU, lowest digit first, in one sweep over the data for each digit (Adinets and
 * Merrill, "Onesweep", 2022). A block sorts its tile by the digit in shared memory, learns from the
 * earlier tiles where each digit's run goes, and writes the runs.
 *
 * Ranking keys stably is the costly part. A shared atomic does it in one instruction, provided that
 * the lanes which hit one counter are served in their order. GPUs do that but do not promise it, so
 * the tile's order is checked as it is written. A tile that fails is ranked again by votes, as are
 * all tiles after it. */
#pragma once

#include "block.cuh"
#include "radix.cuh"

/* A look-back word is a count, under a tag that rises from pass to pass. */
constexpr u32 COUNT_BITS = 56;
constexpr u64 COUNT_MASK = (1ULL << COUNT_BITS) - 1;
constexpr u32 LOOKBACK_BATCH = 4;

template <class Key> DEVICE void count_all_digits(const SortLaunch &job) {
    using Tile = WarpTile<Key, REDUCE_ROWS>;
    __shared__ u32 counts[sizeof(Key) * RADIX];
    for (u32 i = threadIdx.x; i < sizeof(Key) * RADIX; i += blockDim.x) counts[i] = 0;
    __syncthreads();

    for (u64 first = (u64)(blockIdx.x * warp_count() + warp_index()) * Tile::size;
         first < job.count; first += (u64)gridDim.x * warp_count() * Tile::size) {
        /* The padding counts as the last digit, whose count places no key. */
        Tile tile;
        tile.load((const Key *)job.keys + first, remaining(job.count, first, Tile::size),
                  decode(~Key(0), job.order));
        UNROLL for (auto &row : tile.rows) {
            UNROLL for (Key key : row.item) {
                key = encode(key, job.order);
                UNROLL for (u32 pass = 0; pass < sizeof(Key); pass++) {
                    atomicAdd(&counts[pass * RADIX + digit_of(key, pass)], 1U);
                }
            }
        }
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < sizeof(Key) * RADIX; i += blockDim.x)
        if (counts[i]) atomicAdd(&job.histograms[i], (u64)counts[i]);
}

/* One tile in one pass. The first RADIX threads of the block each also look after a digit. */
template <class Key, class Value, bool LARGE> struct SortTile {
    static constexpr bool pairs = value_bytes<Value> != 0;
    static constexpr int items =
        LARGE ? SORT_LARGE_ITEMS : SORT_ITEMS(sizeof(Key), value_bytes<Value>);

    const SortLaunch &job;
    Pass<Key, Value> pass;
    u32 threads = LARGE ? SORT_LARGE_THREADS : blockDim.x, size = threads * items;
    u64 first = (u64)blockIdx.x * size;
    u32 valid = remaining(job.count, first, size);

    /* The dynamic shared memory, which sort_shared_bytes measures. */
    u64 *shifts = dynamic_shared<u64>();     /* by digit: from a sorted position to the output's */
    u32 *counters = (u32 *)(shifts + RADIX); /* by warp and digit */
    Key *sorted = (Key *)(counters + warp_count() * RADIX);
    Value *values = (Value *)(sorted + size);      /* as they came */
    Word<2> *origins = (Word<2> *)(values + size); /* where each sorted key came from */
    u32 *warp_counters = counters + warp_index() * RADIX;

    DEVICE SortTile(const SortLaunch &launch, u32 number) : job(launch), pass(launch, number) {}

    /* A thread takes this position of the tile, and every WARP-th after it. */
    static DEVICE u32 my_start() { return opaque(warp_index() * WARP * items + lane_index()); }

    DEVICE u32 digit(Key key) const { return digit_of(key, pass.number); }

    /* The last tile is padded with keys that sort last. */
    DEVICE void load(Key (&keys)[items]) const {
        u32 mine = my_start();
        const Key *keys_in = pass.keys + first + mine;
        const Value *values_in = pass.values + first + mine;
        Value staged[items], *my_values = values + mine;
        if (valid == size) {
            UNROLL for (int k = 0; k < items; k++) keys[k] = keys_in[k * WARP];
            UNROLL for (int k = 0; pairs && k < items; k++) staged[k] = values_in[k * WARP];
        } else {
            Key padding = decode(~Key(0), pass.order_in);
            UNROLL for (int k = 0; k < items; k++) {
                bool inside = k * WARP < (int)(valid - mine);
                keys[k] = inside ? keys_in[k * WARP] : padding;
                if (pairs) staged[k] = inside ? values_in[k * WARP] : Value();
            }
        }
        prefetch(pass.keys, job.count, first + job.ahead, size);
        if (pairs) prefetch(pass.values, job.count, first + job.ahead, size);
        UNROLL for (int k = 0; pairs && k < items; k++) my_values[k * WARP] = staged[k];
        if (pass.number == 0) {
            UNROLL for (Key &key : keys) key = encode(key, pass.order_in);
        }
    }

    DEVICE void count(const Key (&keys)[items]) const {
        UNROLL for (u32 d = 0; d < RADIX; d += WARP) warp_counters[d + lane_index()] = 0;
        __syncwarp();
        UNROLL for (Key key : keys) atomicAdd(&warp_counters[digit(key)], 1U);
    }

    struct Run {
        u32 length;
        bool crowded; /* so common in some warp that its atomics would queue */
    };

    DEVICE Run digit_run() const {
        u32 length = 0, most = 0;
        UNROLL_BY(4) for (u32 w = 0; threadIdx.x < RADIX && w < warp_count(); w++) {
            u32 keys = counters[w * RADIX + threadIdx.x];
            length += keys;
            most = greatest(most, keys);
        }
        return {length, most > WARP * items / 2};
    }

    /* Turns each warp's count of the digit into the position of its first such key. */
    DEVICE void start_counters(u32 start) const {
        UNROLL_BY(4) for (u32 w = 0; threadIdx.x < RADIX && w < warp_count(); w++) {
            u32 keys = counters[w * RADIX + threadIdx.x];
            counters[w * RADIX + threadIdx.x] = start;
            start += keys;
        }
    }

    /* After ranking, each warp's counter stands where the next warp's started. */
    DEVICE void rewind_counters(u32 start) const {
        ROLLED for (u32 w = 0; threadIdx.x < RADIX && w < warp_count(); w++) {
            u32 end = counters[w * RADIX + threadIdx.x];
            counters[w * RADIX + threadIdx.x] = start;
            start = end;
        }
    }

    DEVICE void put(u32 rank, Key key, u32 origin) const {
        sorted[rank] = key;
        if (pairs) origins[rank] = origin;
    }

    DEVICE void rank_by_atomics(const Key (&keys)[items]) const {
        u32 mine = my_start(), pass_number = opaque(pass.number);
        UNROLL for (int k = 0; k < items; k++) {
            u32 rank = atomicAdd(&warp_counters[digit_of(keys[k], pass_number)], 1U);
            put(rank, keys[k], mine + k * WARP);
        }
    }

    /* It reads the keys again, from the cache and one row ahead, so that it need not be unrolled.
     */
    DEVICE void rank_by_votes() const {
        const Key *keys_in = pass.keys + first;
        Key padding = decode(~Key(0), pass.order_in);
        u32 at = my_start(), end = least(valid, (warp_index() + 1) * WARP * items);
        Key next = at < end ? keys_in[at] : padding;

        ROLLED for (u32 row = warp_index() * WARP * items; row < end; row += WARP, at += WARP) {
            Key key = encode(next, pass.order_in);
            next = at + WARP < end ? keys_in[at + WARP] : padding;
            u32 peers = lanes_agreeing<RADIX_BITS>(digit(key));
            u32 leader = WARP - 1 - __clz(peers), start = 0;
            if (lane_index() == leader)
                start = atomicAdd(&warp_counters[digit(key)], (u32)__popc(peers));
            __syncwarp();
            put(from_lane(start, leader) + __popc(peers & ((1U << lane_index()) - 1)), key, at);
        }
    }

    DEVICE u64 *word(u32 tile) const { return job.lookback + (u64)tile * RADIX + threadIdx.x; }
    DEVICE u64 own_tag() const { return (u64)(2 * pass.number + 1) << COUNT_BITS; }
    DEVICE u64 running_tag() const { return (u64)(2 * pass.number + 2) << COUNT_BITS; }

    /* Where the digit's keys from earlier tiles end. The first tile publishes no count of its own,
     * only a running one, so the walk stops there at the latest. */
    DEVICE u64 look_back() const {
        u64 before = 0;
        for (u32 tile = blockIdx.x;; tile -= LOOKBACK_BATCH) {
            u64 seen[LOOKBACK_BATCH];
            UNROLL for (u32 j = 0; j < LOOKBACK_BATCH; j++) {
                seen[j] = load_flag(word(tile > j ? tile - j - 1 : 0));
            }
            UNROLL for (u32 j = 0; j < LOOKBACK_BATCH; j++) {
                while (seen[j] < own_tag()) seen[j] = load_flag(word(tile - j - 1));
                before += seen[j] & COUNT_MASK;
                if (seen[j] >= running_tag()) return before;
            }
        }
    }

    DEVICE void find_shift(u32 start, u32 length) const {
        bool has_digit = threadIdx.x < RADIX;
        u64 before = start;
        if (gridDim.x > 1 && blockIdx.x == 0) {
            u64 *histogram = job.histograms + pass.number * RADIX;
            before = block_sum_before(has_digit ? histogram[threadIdx.x] : 0);
        }
        if (!has_digit) return;
        if (blockIdx.x > 0) before = look_back();
        if (blockIdx.x + 1 < gridDim.x)
            store_flag(word(blockIdx.x), running_tag() | (before + length));
        shifts[threadIdx.x] = before - start;
    }

    /* Whether the key at a sorted position should have come before its neighbour. Keys alone need
     * only be in order by the digits so far, as they came in order by the lower ones. */
    DEVICE bool misplaced(u64 at, u64 previous) const {
        if (pairs)
            return (digit(sorted[previous]) == digit(sorted[at])) &
                   (origins[previous] > origins[at]);
        Key so_far = ~Key(0) >> (RADIX_BITS * (sizeof(Key) - 1 - pass.number));
        return (sorted[previous] & so_far) > (sorted[at] & so_far);
    }

    DEVICE void write_one(u64 at) const {
        Key key = sorted[at];
        u64 to = shifts[digit(key)] + at;
        pass.keys_out[to] = decode(key, pass.order_out);
        if (pairs) pass.values_out[to] = values[origins[at]];
    }

    DEVICE void write() const {
        UNROLL_BY(4) for (u32 at = threadIdx.x; at < valid; at += blockDim.x) write_one(at);
    }

    /* For a whole tile. False if this thread saw keys out of order. */
    DEVICE bool write_checking() const {
        bool wrong = pass.number != 0 && pass.number == job.distrusted_pass;
        u64 mine = opaque(threadIdx.x);
        UNROLL for (int k = 0; k < items; k++) {
            u64 at = mine + k * threads;
            wrong |= misplaced(at, k == 0 && at == 0 ? 0 : at - 1);
            write_one(at);
        }
        return !wrong;
    }

    DEVICE void run() const {
        Key keys[items];
        load(keys);
        bool distrusts = threadIdx.x == 0 && gridDim.x > 1 && load_flag(job.unordered_atomics);
        bool atomics_serve = gridDim.x > 1 && valid == size && !distrusts;
        count(keys);
        __syncthreads();

        Run run = digit_run();
        if (blockIdx.x > 0 && threadIdx.x < RADIX)
            store_flag(word(blockIdx.x), own_tag() | run.length);
        u32 start = block_sum_before(run.length);
        start_counters(start);

        bool by_atomics = __syncthreads_and(atomics_serve && !run.crowded);
        if (by_atomics)
            rank_by_atomics(keys);
        else
            rank_by_votes();
        find_shift(start, run.length);
        __syncthreads();

        if (by_atomics) {
            if (__syncthreads_and(write_checking())) return;
            store_flag(job.unordered_atomics, 1U);
            rewind_counters(start);
            __syncthreads();
            rank_by_votes();
            __syncthreads();
        }
        write();
        __syncthreads();
    }
};

/* A sort of one tile does all its passes in one launch. */
template <class Key, class Value, bool LARGE = false>
DEVICE void sort_passes(const SortLaunch &job) {
    for (u32 pass = job.first_pass; pass < job.end_pass; pass++)
        SortTile<Key, Value, LARGE>(job, pass).run();
}

#define SORT_KERNEL KERNEL void __launch_bounds__(SORT_MAX_THREADS, 2)
#define SORT_KERNELS(Key)                                                                          \
    KERNEL void sort_count_##Key(PARAMETER SortLaunch job) { count_all_digits<Key>(job); }         \
    SORT_KERNEL sort_pass_##Key##_0(PARAMETER SortLaunch job) { sort_passes<Key, NoValue>(job); }  \
    SORT_KERNEL sort_pass_##Key##_4(PARAMETER SortLaunch job) { sort_passes<Key, u32>(job); }      \
    SORT_KERNEL sort_pass_##Key##_8(PARAMETER SortLaunch job) { sort_passes<Key, u64>(job); }
