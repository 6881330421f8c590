/* Cooperative groups: the block, the grid, tiles of a block, and sets of lanes in a warp. */
#pragma once
#define _COOPERATIVE_GROUPS_H_

/* NVIDIA's header brings these along, and programs lean on that. */
#if defined(__CUDA__) && !defined(__CUDACC_RTC__)
#include <cassert>
#include <cfloat>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <unistd.h>
#endif

#ifdef __CUDA__
#include "cooperative_groups/groups.h"
#include "cooperative_groups/tiles.h"

namespace cooperative_groups {

template <class Group> __HEDDLE_DEVICE void sync(const Group &group) { group.sync(); }
template <class Group>
__HEDDLE_DEVICE auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}
template <class Group>
__HEDDLE_DEVICE auto group_size(const Group &group) -> decltype(group.size()) {
    return group.size();
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0) function(std::forward<Arguments>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__HEDDLE_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function,
                                          Arguments &&...arguments) {
    std::decay_t<decltype(function(std::forward<Arguments>(arguments)...))> result{};
    if (group.thread_rank() == 0) result = function(std::forward<Arguments>(arguments)...);
    return group.shfl(result, 0);
}

template <int = 0>
__device__ void this_cluster()
    __attribute__((unavailable("Heddle does not support thread block clusters")));

} // namespace cooperative_groups
#endif
