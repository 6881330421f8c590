/* Tiles whose size is known when compiling. Up to a warp they work by shuffles; wider ones meet in
 * shared memory. */
#pragma once

#include "groups.h"

namespace cooperative_groups {
namespace details {

template <unsigned Size> struct TileShape {
    static_assert(Size <= 1024 && Size > 0 && (Size & (Size - 1)) == 0,
                  "a tile's size is a power of two, up to 1024");
    static __HEDDLE_DEVICE constexpr unsigned num_threads() { return Size; }
    static __HEDDLE_DEVICE constexpr unsigned size() { return Size; }
    static __HEDDLE_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
};

template <unsigned Size>
class NarrowTile : public LaneGroup<NarrowTile<Size>>, public TileShape<Size> {
  public:
    using TileShape<Size>::num_threads;
    using TileShape<Size>::size;
    using TileShape<Size>::thread_rank;

    __HEDDLE_DEVICE NarrowTile(unsigned rank, unsigned count)
        : LaneGroup<NarrowTile>(tile_lanes(Size), rank, count) {}
    template <class Parent> static __HEDDLE_DEVICE void __prepare(const Parent &) {}

    /* These take the lanes from the size, not the object, so that they are constants. */
    __HEDDLE_DEVICE void sync() const { __syncwarp(tile_lanes(Size)); }
#define __HEDDLE_TILE_SHUFFLE(name, mode)                                                          \
    template <class T> __HEDDLE_DEVICE T name(T value, unsigned operand) const {                   \
        return __heddle::shuffle<__heddle::Shuffle::mode>(tile_lanes(Size), value, operand, Size); \
    }
    __HEDDLE_TILE_SHUFFLE(shfl, index)
    __HEDDLE_TILE_SHUFFLE(shfl_up, up)
    __HEDDLE_TILE_SHUFFLE(shfl_down, down)
    __HEDDLE_TILE_SHUFFLE(shfl_xor, butterfly)
#undef __HEDDLE_TILE_SHUFFLE

    __HEDDLE_DEVICE unsigned __ranks(unsigned lanes) const {
        return (lanes & tile_lanes(Size)) >> (lane() & -Size);
    }
};

template <unsigned Size> class WideTile : public TileShape<Size> {
    unsigned meta_rank, meta_size;

    static __HEDDLE_DEVICE unsigned tile() { return thread_block::thread_rank() / Size; }
    static __HEDDLE_DEVICE CountingBarrier barrier() {
        __shared__ unsigned words[1024 / Size];
        return {&words[tile()]};
    }

  public:
    using TileShape<Size>::thread_rank;
    enum { warps = Size / 32 };

    __HEDDLE_DEVICE WideTile(unsigned rank, unsigned count) : meta_rank(rank), meta_size(count) {}
    template <class Parent> static __HEDDLE_DEVICE void __prepare(const Parent &parent) {
        parent.sync();
        if (thread_rank() == 0) *barrier().word = 0;
        parent.sync();
    }

    __HEDDLE_DEVICE unsigned meta_group_rank() const { return meta_rank; }
    __HEDDLE_DEVICE unsigned meta_group_size() const { return meta_size; }

    __HEDDLE_DEVICE void sync() const {
        __syncwarp();
        if (lane() == 0) {
            __threadfence_block();
            barrier().wait(barrier().arrive(thread_rank() == 0, warps));
            __threadfence_block();
        }
        __syncwarp();
    }

    /* Folds the values that lane `from` of warps first..last holds. */
    template <class T, class Operation>
    __HEDDLE_DEVICE T __fold(T value, unsigned from, unsigned first, unsigned last,
                             Operation &&operation) const {
        __shared__ __align__(alignof(T)) char storage[32 * sizeof(T)];
        T *slots = (T *)storage + tile() * warps;
        if (lane() == from) slots[thread_rank() / 32] = value;
        sync();
        T result = slots[first];
        for (unsigned warp = first + 1; warp <= last; warp++)
            result = operation(result, slots[warp]);
        sync();
        return result;
    }

    struct Either {
        template <class T> __HEDDLE_DEVICE T operator()(T a, T b) const { return a ? a : b; }
    };
    struct First {
        template <class T> __HEDDLE_DEVICE T operator()(T a, T) const { return a; }
    };

    /* All threads name the same rank. */
    template <class T> __HEDDLE_DEVICE T shfl(T value, unsigned rank) const {
        return __fold(value, rank % 32, rank % Size / 32, 0, First());
    }
    __HEDDLE_DEVICE int any(int predicate) const {
        return __fold(__any_sync(~0u, predicate), 0, 0, warps - 1, Either());
    }
    __HEDDLE_DEVICE int all(int predicate) const { return !any(!predicate); }
};

template <unsigned Size>
using Tile = typename std::conditional<(Size <= 32), NarrowTile<Size>, WideTile<Size>>::type;

} // namespace details

/* `Parent` is only a label: a tile converts to the one that leaves it out. */
template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public details::Tile<Size> {
  public:
    __HEDDLE_DEVICE thread_block_tile(unsigned rank, unsigned count)
        : details::Tile<Size>(rank, count) {}
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
  public:
    __HEDDLE_DEVICE explicit thread_block_tile(const Parent &parent)
        : thread_block_tile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size) {
        this->__prepare(parent);
    }
};

template <unsigned Size, class Parent>
__HEDDLE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(parent);
}

__HEDDLE_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

} // namespace cooperative_groups
