/* The groups whose size is known only at run time. */
#pragma once

namespace cooperative_groups {
namespace details {

__HEDDLE_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__HEDDLE_DEVICE unsigned lanes_below() { return (1u << lane()) - 1; }

/* The aligned run of `size` lanes that holds this one. */
__HEDDLE_DEVICE unsigned tile_lanes(unsigned size) {
    return size == 32 ? ~0u : ((1u << size) - 1) << (lane() & -size);
}

template <class T> __HEDDLE_DEVICE T volume(dim3 size) { return T(size.x) * size.y * size.z; }
template <class T> __HEDDLE_DEVICE T flatten(dim3 index, dim3 size) {
    return (T(index.z) * size.y + index.y) * size.x + index.x;
}

/* A barrier on one word. The arrivals add up to 2^31, so the last flips the top bit and leaves the
 * other bits zero for the next round. */
struct CountingBarrier {
    unsigned *word;
    __HEDDLE_DEVICE unsigned arrive(bool is_first, unsigned count) const {
        return atomicAdd(word, is_first ? 0x80000000 - (count - 1) : 1);
    }
    __HEDDLE_DEVICE void wait(unsigned arrival) const {
        while (int(*(volatile unsigned *)word ^ arrival) >= 0) {
        }
    }
};

/* The driver leaves the address of a cooperative launch's two words in these registers. */
__HEDDLE_DEVICE unsigned *grid_workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    return (unsigned *)((unsigned long long)high << 32 | low);
}

} // namespace details

/* Any group, for functions that take one without being templates. */
class thread_group {
  protected:
    enum class Kind { lanes, block, grid };
    Kind kind;
    unsigned mask; /* of Kind::lanes */
    __HEDDLE_DEVICE thread_group(Kind group_kind, unsigned lanes = 0)
        : kind(group_kind), mask(lanes) {}
    friend __device__ thread_group tiled_partition(const thread_group &, unsigned);

  public:
    __HEDDLE_DEVICE unsigned long long num_threads() const;
    __HEDDLE_DEVICE unsigned long long size() const { return num_threads(); }
    __HEDDLE_DEVICE unsigned long long thread_rank() const;
    __HEDDLE_DEVICE void sync() const;
    __HEDDLE_DEVICE unsigned __lanes() const { return mask; }
};

/* Scratch memory that older devices need for wide tiles; Heddle's tiles bring their own. */
template <unsigned max_block_size = 1024> struct block_tile_memory {};

class thread_block : public thread_group {
  public:
    struct arrival_token {};

    __HEDDLE_DEVICE thread_block() : thread_group(Kind::block) {}
    static __HEDDLE_DEVICE void sync() { __nvvm_barrier_sync(0); }
    static __HEDDLE_DEVICE arrival_token barrier_arrive() { return {}; }
    static __HEDDLE_DEVICE void barrier_wait(arrival_token &&) { sync(); }
    static __HEDDLE_DEVICE unsigned thread_rank() {
        return details::flatten<unsigned>(threadIdx, blockDim);
    }
    static __HEDDLE_DEVICE unsigned num_threads() { return details::volume<unsigned>(blockDim); }
    static __HEDDLE_DEVICE unsigned size() { return num_threads(); }
    static __HEDDLE_DEVICE dim3 thread_index() { return threadIdx; }
    static __HEDDLE_DEVICE dim3 group_index() { return blockIdx; }
    static __HEDDLE_DEVICE dim3 dim_threads() { return blockDim; }
    static __HEDDLE_DEVICE dim3 group_dim() { return blockDim; }
};

__HEDDLE_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned size> __HEDDLE_DEVICE thread_block this_thread_block(block_tile_memory<size> &) {
    return {};
}

class grid_group : public thread_group {
    typedef unsigned long long Count;
    static __HEDDLE_DEVICE details::CountingBarrier barrier() {
        return {details::grid_workspace() + 1};
    }

  public:
    typedef unsigned arrival_token;

    __HEDDLE_DEVICE grid_group() : thread_group(Kind::grid) {}
    /* Whether the launch was cooperative, as synchronising requires. */
    static __HEDDLE_DEVICE bool is_valid() { return details::grid_workspace() != nullptr; }

    static __HEDDLE_DEVICE arrival_token barrier_arrive() {
        if (!is_valid()) __trap();
        thread_block::sync();
        if (thread_block::thread_rank() != 0) return 0;
        __threadfence();
        return barrier().arrive(block_rank() == 0, unsigned(num_blocks()));
    }
    static __HEDDLE_DEVICE void barrier_wait(arrival_token &&arrival) {
        if (thread_block::thread_rank() == 0) {
            barrier().wait(arrival);
            __threadfence();
        }
        thread_block::sync();
    }
    static __HEDDLE_DEVICE void sync() { barrier_wait(barrier_arrive()); }

    static __HEDDLE_DEVICE Count block_rank() { return details::flatten<Count>(blockIdx, gridDim); }
    static __HEDDLE_DEVICE Count num_blocks() { return details::volume<Count>(gridDim); }
    static __HEDDLE_DEVICE Count thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static __HEDDLE_DEVICE Count num_threads() { return num_blocks() * thread_block::size(); }
    static __HEDDLE_DEVICE Count size() { return num_threads(); }
    static __HEDDLE_DEVICE dim3 block_index() { return blockIdx; }
    static __HEDDLE_DEVICE dim3 dim_blocks() { return gridDim; }
    static __HEDDLE_DEVICE dim3 group_dim() { return gridDim; }
    static __HEDDLE_DEVICE dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    static __HEDDLE_DEVICE dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

__HEDDLE_DEVICE grid_group this_grid() { return {}; }

namespace details {
/* What tiles and coalesced groups share. `Derived` turns a set of lanes into a set of ranks. */
template <class Derived> class LaneGroup : public thread_group {
    unsigned meta_rank, meta_size;
    __HEDDLE_DEVICE unsigned ranks(unsigned lanes) const {
        return static_cast<const Derived *>(this)->__ranks(lanes);
    }

  public:
    __HEDDLE_DEVICE LaneGroup(unsigned lanes, unsigned rank = 0, unsigned count = 1)
        : thread_group(Kind::lanes, lanes), meta_rank(rank), meta_size(count) {}
    __HEDDLE_DEVICE unsigned meta_group_rank() const { return meta_rank; }
    __HEDDLE_DEVICE unsigned meta_group_size() const { return meta_size; }
    __HEDDLE_DEVICE void sync() const { __syncwarp(mask); }
    __HEDDLE_DEVICE int any(int predicate) const { return __any_sync(mask, predicate); }
    __HEDDLE_DEVICE int all(int predicate) const { return __all_sync(mask, predicate); }
    __HEDDLE_DEVICE unsigned ballot(int predicate) const {
        return ranks(__ballot_sync(mask, predicate));
    }
    template <class T> __HEDDLE_DEVICE unsigned match_any(T value) const {
        return ranks(__match_any_sync(mask, value));
    }
    template <class T> __HEDDLE_DEVICE unsigned match_all(T value, int &all_equal) const {
        return ranks(__match_all_sync(mask, value, &all_equal));
    }
};
} // namespace details

/* Any set of lanes of one warp, ranked in lane order. */
class coalesced_group : public details::LaneGroup<coalesced_group> {
  public:
    using LaneGroup::LaneGroup;
    __HEDDLE_DEVICE unsigned num_threads() const { return __popc(mask); }
    __HEDDLE_DEVICE unsigned size() const { return num_threads(); }
    __HEDDLE_DEVICE unsigned thread_rank() const { return __popc(mask & details::lanes_below()); }

    template <class T> __HEDDLE_DEVICE T shfl(T value, unsigned rank) const {
        int lane = __fns(mask, 0, rank % size() + 1);
        return __heddle::shuffle<__heddle::Shuffle::index>(mask, value, lane, 32);
    }
    template <class T> __HEDDLE_DEVICE T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class T> __HEDDLE_DEVICE T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }

    __HEDDLE_DEVICE unsigned __ranks(unsigned lanes) const {
        unsigned result = 0;
        for (unsigned rest = mask, rank = 0; rest; rest &= rest - 1, rank++)
            result |= unsigned((lanes & rest & -rest) != 0) << rank;
        return result;
    }
};

__HEDDLE_DEVICE coalesced_group coalesced_threads() { return {__activemask()}; }

__HEDDLE_DEVICE coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    if (size > 32 || __popc(size) != 1) __trap();
    unsigned tile = parent.thread_rank() / size, rest = parent.__lanes(), lanes = 0;
    for (unsigned rank = 0; rest; rest &= rest - 1, rank++)
        if (rank / size == tile) lanes |= rest & -rest;
    return {lanes, tile, (parent.size() + size - 1) / size};
}

__HEDDLE_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size) {
    if (parent.kind == thread_group::Kind::lanes)
        return tiled_partition(coalesced_group(parent.mask), size);
    if (size > 32 || __popc(size) != 1) __trap();
    unsigned from_this_warp = thread_block::size() - (thread_block::thread_rank() & -32);
    unsigned present = from_this_warp < 32 ? (1u << from_this_warp) - 1 : ~0u;
    return coalesced_group(details::tile_lanes(size) & present);
}

template <class Derived, class Label>
__HEDDLE_DEVICE coalesced_group labeled_partition(const details::LaneGroup<Derived> &parent,
                                                  Label label) {
    typedef typename std::conditional<std::is_pointer<Label>::value, size_t, Label>::type Value;
    unsigned all = parent.__lanes(), lanes = __match_any_sync(all, Value(label));
    unsigned first = lanes & -lanes, firsts = __ballot_sync(all, first == 1u << details::lane());
    return {lanes, unsigned(__popc(firsts & (first - 1))), unsigned(__popc(firsts))};
}

template <class Derived>
__HEDDLE_DEVICE coalesced_group binary_partition(const details::LaneGroup<Derived> &parent,
                                                 bool predicate) {
    unsigned all = parent.__lanes(), yes = __ballot_sync(all, predicate);
    unsigned no = __ballot_sync(all, !predicate);
    return {predicate ? yes : no, unsigned(predicate && no), 1u + (yes && no)};
}

/* As in CUDA, these two parts are ranked by their label, not by their first lane. */
template <class Derived>
__HEDDLE_DEVICE coalesced_group labeled_partition(const details::LaneGroup<Derived> &parent,
                                                  bool label) {
    return binary_partition(parent, label);
}

#define __HEDDLE_BY_KIND(R, name)                                                                  \
    __HEDDLE_DEVICE R thread_group::name() const {                                                 \
        return kind == Kind::lanes   ? coalesced_group(mask).name()                                \
               : kind == Kind::block ? thread_block::name()                                        \
                                     : grid_group::name();                                         \
    }
__HEDDLE_BY_KIND(unsigned long long, num_threads)
__HEDDLE_BY_KIND(unsigned long long, thread_rank)
__HEDDLE_BY_KIND(void, sync)
#undef __HEDDLE_BY_KIND

} // namespace cooperative_groups
