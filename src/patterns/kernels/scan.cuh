/* Scan in one pass over the data, with a look-back whose shape is fixed.
 *
 * Tiles are the leaves of a tree with 32 children to a node. The last tile under a node publishes
 * the node's total. What precedes a tile is then the earlier siblings of each of its ancestors:
 * one warp reads each level, all at once. No total waits for a prefix, so no chain runs through
 * the tiles, and floats are added in the same order whatever the timing. */
#pragma once

#include "block.cuh"

#define SCAN_KERNEL KERNEL void __launch_bounds__(SCAN_MAX_THREADS, 2)

template <class Op> struct Lookback {
    using T = typename Op::Total;
    /* Each 32 bits of a total share a word with the launch's tag, which says they are there. */
    static constexpr u32 parts = sizeof(T) / 4;
    u64 *words;
    u32 tag;

    static DEVICE u32 node(u32 level) { return blockIdx.x >> (LOOKBACK_BITS * level); }
    static DEVICE bool is_last_child(u32 level) { return node(level) % WARP == WARP - 1; }

    DEVICE u64 *entry(u32 level, u32 index) const {
        u64 first = 0;
        for (u32 below = 0; below < level; below++) first += gridDim.x >> (LOOKBACK_BITS * below);
        return words + (first + index) * parts;
    }

    DEVICE void publish(u32 level, T total) const {
        if (lane_index() != 0) return;
        u32 halves[parts];
        memcpy(halves, &total, sizeof total);
        u64 *to = entry(level, node(level));
        UNROLL for (u32 p = 0; p < parts; p++) store_flag(to + p, (u64)tag << 32 | halves[p]);
    }

    DEVICE T await(const u64 *from) const {
        u32 halves[parts];
        bool ready;
        do {
            ready = true;
            UNROLL for (u32 p = 0; p < parts; p++) {
                u64 word = load_flag(from + p);
                ready &= word >> 32 == tag;
                halves[p] = (u32)word;
            }
        } while (!ready);
        T total;
        memcpy(&total, halves, sizeof total);
        return total;
    }

    /* Lane 0 gets the total of the earlier siblings of this tile's ancestor at `level`. */
    DEVICE T siblings(u32 level) const {
        u32 earlier = node(level) % WARP;
        T total = Op::identity();
        if (lane_index() < earlier)
            total = await(entry(level, node(level) - earlier + lane_index()));
        return warp_reduce<Op>(total);
    }

    /* The whole block gives the tile's total, and gets the total of the tiles before it. */
    DEVICE T exchange(T total) const {
        __shared__ T levels[LOOKBACK_LEVELS];
        if (warp_index() == 0) publish(0, total);
        for (u32 level = warp_index(); level < LOOKBACK_LEVELS; level += warp_count()) {
            T before = node(level) ? siblings(level) : Op::identity();
            if (lane_index() == 0) levels[level] = before;
            if (level != 0) continue;
            for (u32 up = 0; is_last_child(up); up++) {
                total = Op::combine(up ? siblings(up) : before, total);
                publish(up + 1, total);
            }
        }
        __syncthreads();
        T before = levels[0];
        UNROLL for (u32 level = 1; level < LOOKBACK_LEVELS; level++) {
            before = Op::combine(levels[level], before);
        }
        return before;
    }
};

template <class Op> DEVICE void scan_on_gpu(const ScanLaunch &job) {
    using T = typename Op::Item;
    using Tile = WarpTile<T, SCAN_ROWS>;
    u64 first = ((u64)blockIdx.x * warp_count() + warp_index()) * Tile::size;
    u32 valid = remaining(job.count, first, Tile::size);
    Tile tile;
    tile.load((const T *)job.in + first, valid, padding(Op(), job.flip));
    u32 size = warp_count() * Tile::size;
    prefetch((const T *)job.in, job.count, (u64)blockIdx.x * size + job.ahead, size);

    T total = Op::identity();
    UNROLL for (auto &row : tile.rows) {
        T running = Op::identity();
        UNROLL for (T &item : row.item) item = running = fold<Op>(running, item, 0, job.flip);
        Scanned<T> lanes = warp_scan<Op>(running);
        T before = Op::combine(total, lanes.before);
        UNROLL for (T &item : row.item) item = Op::combine(before, item);
        total = Op::combine(total, lanes.total);
    }

    if (job.exclusive) tile.shift_in(Op::identity());
    Scanned<T> warps = scan_warps<Op>(total);
    T before = Lookback<Op>{(u64 *)job.state, job.tag}.exchange(warps.total);
    before = Op::combine(before, warps.before);
    UNROLL for (auto &row : tile.rows) {
        UNROLL for (T &item : row.item) item = Op::flipped(Op::combine(before, item), job.flip);
    }
    tile.store((T *)job.out + first, valid);
}

/* One thread scans a chunk, after reduce_on_cpu has left the totals of those before it. */
template <class Op> DEVICE void scan_on_cpu(const ScanLaunch &job) {
    using T = typename Op::Item;
    auto totals = (const T *)((const ReduceState *)job.state)->totals;
    T before = Op::identity();
    for (u32 b = 0; b < blockIdx.x; b++) before = Op::combine(before, totals[b]);

    auto in = array_of<const T>(job.in);
    auto out = array_of<T>(job.out);
    auto scan_chunk = [&](bool exclusive) {
        u64 first = blockIdx.x * job.chunk, end = least(first + job.chunk, job.count);
        T running = Op::identity();
        UNROLL_BY(4) for (u64 i = first; i < end; i++) {
            T next = fold<Op>(running, in[i], i, job.flip);
            out[i] = Op::flipped(Op::combine(before, exclusive ? running : next), job.flip);
            running = next;
        }
    };
    if (job.exclusive)
        scan_chunk(true);
    else
        scan_chunk(false);
}
