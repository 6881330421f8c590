/* A copy that a group's threads share, which is complete only after the group waits. */
#pragma once

#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace cooperative_groups {
namespace details {
template <size_t unit, class Group>
__HEDDLE_DEVICE void copy_units(const Group &group, char *to, const char *from, size_t bytes) {
    for (size_t at = unit * group.thread_rank(); at < bytes; at += unit * group.size()) {
        if (unit == 1)
            to[at] = from[at];
        else
            __pipeline_memcpy_async(to + at, from + at, unit);
    }
}
} // namespace details

/* `bytes` may be a cuda::aligned_size_t. */
template <class Group, class To, class From, class Size>
__HEDDLE_DEVICE void memcpy_async(const Group &group, To *to, const From *from, const Size &size) {
    size_t bytes = size, low_bits = (size_t)to | (size_t)from | bytes;
    if (low_bits % 4 != 0 || !__isShared(to) || !__isGlobal(from))
        details::copy_units<1>(group, (char *)to, (const char *)from, bytes);
    else if (low_bits % 16 != 0)
        details::copy_units<4>(group, (char *)to, (const char *)from, bytes);
    else
        details::copy_units<16>(group, (char *)to, (const char *)from, bytes);
    __pipeline_commit();
}

/* Copies as many elements as both sides have. */
template <class Group, class T, class ToCount, class FromCount>
__HEDDLE_DEVICE auto memcpy_async(const Group &group, T *to, const ToCount &to_count, const T *from,
                                  const FromCount &from_count) -> size_t {
    size_t count = min(size_t(to_count), size_t(from_count));
    memcpy_async(group, to, from, count * sizeof(T));
    return count;
}

/* Waits for all but the group's `pending` latest copies. */
template <unsigned pending, class Group> __HEDDLE_DEVICE void wait_prior(const Group &group) {
    __pipeline_wait_prior(pending);
    group.sync();
}

template <class Group> __HEDDLE_DEVICE void wait(const Group &group) { wait_prior<0>(group); }

} // namespace cooperative_groups
