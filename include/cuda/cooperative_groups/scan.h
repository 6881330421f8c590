/* Prefix sums over a tile or a coalesced group, in rank order. As in CUDA, the operator gets
 * the later value first. */
#pragma once

#include "functional.h"

namespace cooperative_groups {
namespace details {

template <class Group, class T, class Operation>
__HEDDLE_DEVICE T scan(const LaneGroup<Group> &lanes, T value, Operation &operation) {
    const Group &group = static_cast<const Group &>(lanes);
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = operation(value, earlier);
    }
    return value;
}

template <unsigned Size, class T, class Operation>
__HEDDLE_DEVICE T scan(const WideTile<Size> &tile, T value, Operation &operation) {
    unsigned warp = tile.thread_rank() / 32;
    value = scan(NarrowTile<32>(0, 1), value, operation);
    T earlier = tile.__fold(value, 31, 0, warp > 0 ? warp - 1 : 0, operation);
    return warp > 0 ? operation(value, earlier) : value;
}

/* The value of the thread one rank down; rank 0 gets any. */
template <class Group, class T> __HEDDLE_DEVICE T previous(const LaneGroup<Group> &lanes, T value) {
    return static_cast<const Group &>(lanes).shfl_up(value, 1);
}

template <unsigned Size, class T> __HEDDLE_DEVICE T previous(const WideTile<Size> &tile, T value) {
    unsigned warp = tile.thread_rank() / 32;
    T across = tile.__fold(value, 31, warp > 0 ? warp - 1 : 0, 0, typename WideTile<Size>::First());
    T within = NarrowTile<32>(0, 1).shfl_up(value, 1);
    return lane() == 0 ? across : within;
}

/* Adds the group's total to `atomic`, and gives every thread what it held before. */
template <class Group, class Atomic, class T, class Operation>
__HEDDLE_DEVICE T claim(const Group &group, Atomic &atomic, T inclusive, Operation &operation) {
    unsigned last = group.size() - 1;
    if (group.thread_rank() == last) inclusive = update(atomic, inclusive, operation);
    return group.shfl(inclusive, last);
}

} // namespace details

template <class Group, class T, class Operation = plus<T>>
__HEDDLE_DEVICE T inclusive_scan(const Group &group, T value, Operation operation = {}) {
    return details::scan(group, value, operation);
}

template <class Group, class T, class Operation = plus<T>>
__HEDDLE_DEVICE T exclusive_scan(const Group &group, T value, Operation operation = {}) {
    T before = details::previous(group, details::scan(group, value, operation));
    return group.thread_rank() == 0 ? T{} : before;
}

template <class Group, class Atomic, class T, class Operation = plus<T>>
__HEDDLE_DEVICE T inclusive_scan_update(const Group &group, Atomic &&atomic, T value,
                                        Operation operation = {}) {
    T inclusive = details::scan(group, value, operation);
    return operation(details::claim(group, atomic, inclusive, operation), inclusive);
}

template <class Group, class Atomic, class T, class Operation = plus<T>>
__HEDDLE_DEVICE T exclusive_scan_update(const Group &group, Atomic &&atomic, T value,
                                        Operation operation = {}) {
    T inclusive = details::scan(group, value, operation);
    T base = details::claim(group, atomic, inclusive, operation);
    T before = details::previous(group, inclusive);
    return group.thread_rank() == 0 ? base : operation(base, before);
}

} // namespace cooperative_groups
