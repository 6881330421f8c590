/* The warp layer. All 32 lanes call each function together. */
#pragma once

#include "thread.cuh"

constexpr u32 ALL_LANES = ~0U;

DEVICE u32 lane_index() { return threadIdx.x % WARP; }
DEVICE u32 warp_index() { return threadIdx.x / WARP; }
DEVICE u32 warp_count() { return blockDim.x / WARP; }

/* Applies a shuffle of 32-bit words to a value of any size. */
template <class T, class Shuffle> DEVICE T shuffle_words(T value, Shuffle shuffle) {
    u32 words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
    UNROLL for (u32 &word : words) word = shuffle(word);
    memcpy(&value, words, sizeof value);
    return value;
}

template <class T> DEVICE T from_lane(T value, u32 lane) {
    return shuffle_words(value, [=](u32 word) { return __shfl_sync(ALL_LANES, word, lane); });
}
template <class T> DEVICE T from_below(T value, u32 by) {
    return shuffle_words(value, [=](u32 word) { return __shfl_up_sync(ALL_LANES, word, by); });
}
template <class T> DEVICE T from_above(T value, u32 by) {
    return shuffle_words(value, [=](u32 word) { return __shfl_down_sync(ALL_LANES, word, by); });
}

/* The lanes whose value agrees with this one's in the low BITS bits. */
template <u32 BITS> DEVICE u32 lanes_agreeing(u32 value) {
    u32 peers = ALL_LANES;
    UNROLL for (u32 bit = 0; bit < BITS; bit++) {
        /* As PTX, since the compiler takes twice the instructions for it. */
        u32 same;
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                     : "=r"(same)
                     : "r"(value), "r"(1U << bit));
        peers &= same;
    }
    return peers;
}

/* Lane 0 gets the total of all lanes, combined in their order. */
template <class Op, class T> DEVICE T warp_reduce(T value) {
    UNROLL for (u32 by = 1; by < WARP; by *= 2) value = Op::combine(value, from_above(value, by));
    return value;
}

template <class T> struct Scanned {
    T before; /* the total of the threads before this one */
    T total;  /* and of all */
};

template <class Op, class T> DEVICE Scanned<T> warp_scan(T value) {
    UNROLL for (u32 by = 1; by < WARP; by *= 2) {
        T earlier = from_below(value, by);
        if (lane_index() >= by) value = Op::combine(earlier, value);
    }
    T before = from_below(value, 1);
    return {lane_index() ? before : Op::identity(), from_lane(value, WARP - 1)};
}

/* A warp's tile is ROWS rows of one pack for each lane. Which lane holds an element does not depend
 * on the array's alignment, so float results do not either. */
template <class T, int ROWS> struct WarpTile {
    static constexpr u32 pack = Pack<T>::size;
    static constexpr u32 size = ROWS * WARP * pack;
    Pack<T> rows[ROWS];

    /* Where an element is, from the lane's first. */
    static DEVICE constexpr int offset(int row, int item) { return row * WARP * pack + item; }
    static DEVICE u32 lane_start() { return lane_index() * pack; }

    /* Elements from `valid` on are not read, and become `fill`. */
    DEVICE void load(const T *from, u32 valid, T fill) {
        const T *mine = from + lane_start();
        if (valid == size && starts_pack(from)) {
            UNROLL for (int r = 0; r < ROWS; r++) rows[r] = load_pack(mine + offset(r, 0));
            return;
        }
        int left = opaque(valid - lane_start());
        UNROLL for (int r = 0; r < ROWS; r++) {
            UNROLL for (int k = 0; k < pack; k++) {
                rows[r].item[k] = offset(r, k) < left ? mine[offset(r, k)] : fill;
            }
        }
    }

    /* Moves every element one place on, and puts `first` at the start. */
    DEVICE void shift_in(T first) {
        UNROLL for (auto &row : rows) {
            T carried = from_lane(row.item[pack - 1], (lane_index() - 1) % WARP);
            UNROLL for (int k = pack - 1; k > 0; k--) row.item[k] = row.item[k - 1];
            row.item[0] = lane_index() ? carried : first;
            first = carried;
        }
    }

    DEVICE void store(T *to, u32 valid) const {
        T *mine = to + lane_start();
        if (valid == size && starts_pack(to)) {
            UNROLL for (int r = 0; r < ROWS; r++) store_pack(mine + offset(r, 0), rows[r]);
            return;
        }
        int left = opaque(valid - lane_start());
        UNROLL for (int r = 0; r < ROWS; r++) {
            UNROLL for (int k = 0; k < pack; k++) {
                if (offset(r, k) < left) mine[offset(r, k)] = rows[r].item[k];
            }
        }
    }
};
