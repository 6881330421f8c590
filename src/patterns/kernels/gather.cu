/* Gather, plain and pooled, for both devices. */
#include "indices.cuh"

template <class W> DEVICE void gather_words(const MoveLaunch &job) {
    auto in = array_of<const W>(job.in);
    auto out = array_of<W>(job.out);
    move_chunk(
        job, job.indices, [&](u64, u64 index) { return in[index]; },
        [&](u64 i, u64, W word) { out[i] = word; });
}

/* A processor keeps more reads in flight if it is told of them early. */
template <class W, class Index> DEVICE void gather_looking_ahead(const MoveLaunch &job) {
    constexpr u64 ahead = 64;
    auto in = array_of<const W>(job.in);
    auto list = array_of<const Index>(job.indices.data);
    auto out = array_of<W>(job.out);
    u64 i = chunk_start(job), end = chunk_end(job);
    auto move = [&](Index index) {
        if (in_range(job.indices, index)) out[i] = in[index];
    };
    UNROLL_BY(4) for (; i + ahead < end; i++) prefetch_line(in + list[i + ahead]), move(list[i]);
    ROLLED for (; i < end; i++) move(list[i]);
}

template <class W> DEVICE void gather_words_on_cpu(const MoveLaunch &job) {
    job.indices.wide ? gather_looking_ahead<W, u64>(job) : gather_looking_ahead<W, u32>(job);
}

template <class W> DEVICE void gather_rows(const MoveLaunch &job) {
    visit_chunk_by_rows(job, [&](u64 i, u64 index) { copy_element<W>(job, i, index); });
}

/* The exact sum of fewer than 2^31 integers, as high * 2^32 + low. */
template <class T> struct Accumulator {
    i64 high = 0;
    u64 low = 0;

    DEVICE void add(T value) {
        high += value < 0 ? (i64)value >> 32 : (i64)((u64)value >> 32);
        low += (u32)value;
    }
    DEVICE T sum() const { return (T)(((u64)high << 32) + low); }

    /* Long division, rounded toward zero as C's is. */
    DEVICE T mean(u32 count) const {
        i64 top = high + (i64)(low >> 32);
        i64 quotient = (top < 0 ? top - (count - 1) : top) / count;
        u64 rest = (u64)(top - quotient * count) << 32 | (u32)low;
        return (T)(((u64)quotient << 32) + rest / count + (top < 0 && rest % count));
    }
};

template <class T> struct FloatAccumulator {
    T total = 0;
    DEVICE void add(T value) { total += value; }
    DEVICE T sum() const { return total; }
    DEVICE T mean(u32 count) const { return total / count; }
};
template <> struct Accumulator<float> : FloatAccumulator<float> {};
template <> struct Accumulator<double> : FloatAccumulator<double> {};

template <class T> DEVICE void gather_pools(const MoveLaunch &job) {
    for (u64 i = chunk_start(job) + threadIdx.x; i < chunk_end(job); i += blockDim.x) {
        Accumulator<T> total;
        T extreme = 0;
        u32 members = 0;
        ROLLED for (u64 j = i * job.fan; j < (i + 1) * job.fan; j++) {
            u64 index = index_at(job.indices, j);
            if (!in_range(job.indices, index)) continue;
            T value = ((const T *)job.in)[index];
            total.add(value);
            if (members++ == 0) extreme = value;
            extreme = job.combine == COMBINE_MIN ? least(extreme, value) : greatest(extreme, value);
        }
        if (members == 0) continue;
        ((T *)job.out)[i] = job.combine == COMBINE_MEAN  ? total.mean(members)
                            : job.combine == COMBINE_SUM ? total.sum()
                                                         : extreme;
    }
}

#define WORD_KERNELS(bytes)                                                                        \
    KERNEL void gather_words_##bytes(PARAMETER MoveLaunch job) { gather_words<Word<bytes>>(job); } \
    KERNEL void gather_cpu_##bytes(PARAMETER MoveLaunch job) {                                     \
        gather_words_on_cpu<Word<bytes>>(job);                                                     \
    }                                                                                              \
    KERNEL void gather_rows_##bytes(PARAMETER MoveLaunch job) { gather_rows<Word<bytes>>(job); }
FOR_WORD_SIZES(WORD_KERNELS)

#define POOL_KERNEL(name, T)                                                                       \
    KERNEL void gather_pools_##name(PARAMETER MoveLaunch job) { gather_pools<T>(job); }
FOR_TYPES(POOL_KERNEL)
