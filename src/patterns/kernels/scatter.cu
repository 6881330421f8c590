/* Scatter, overwriting and combining, for both devices. */
#include "block.cuh"
#include "indices.cuh"

/* The indices and values to scatter: the caller's, unless they have been partitioned. */
template <class T> struct Source {
    Indices indices;
    const T *values;

    DEVICE Source(const MoveLaunch &job) : indices(job.indices), values((const T *)job.in) {
        if (!job.partition.state || !job.partition.state->scattered) return;
        indices.data = job.partition.indices;
        indices.wide = false;
        values = (const T *)job.partition.values;
    }
};

DEVICE u64 input_of(const MoveLaunch &job, u64 i) { return job.fan == 1 ? i : i / job.fan; }

/* Duplicates race for their word, and one store lands whole. */
template <class W> DEVICE void scatter_words(const MoveLaunch &job) {
    Source<W> source(job);
    auto in = array_of<const W>(source.values);
    auto out = array_of<W>(job.out);
    /* Or their loads would wait for the indices' check. */
    prefetch(in, job.count, chunk_start(job), job.chunk);
    move_chunk(
        job, source.indices, [&](u64 i, u64) { return in[i]; },
        [&](u64, u64 index, W word) { store_flag(out + index, word); });
}

/* An element of several words takes two launches: duplicates race to own it, and the owner copies.
 */
KERNEL void scatter_claim(PARAMETER MoveLaunch job) {
    move_chunk(
        job, job.indices, [](u64 i, u64) { return i; },
        [&](u64, u64 index, u64 i) { store_flag(job.owners + index, i); });
}

template <class W> DEVICE void scatter_rows(const MoveLaunch &job) {
    visit_chunk_by_rows(job, [&](u64 i, u64 index) {
        if (job.owners[index] == i) copy_element<W>(job, index, input_of(job, i));
    });
}

/* One-to-many of single words, which needs no owners. */
template <class W> DEVICE void scatter_fanned(const MoveLaunch &job) {
    for (u64 i = chunk_start(job) + threadIdx.x; i < chunk_end(job); i += blockDim.x) {
        u64 index = index_at(job.indices, i);
        if (in_range(job.indices, index))
            store_flag((W *)job.out + index, ((const W *)job.in)[i / job.fan]);
    }
}

template <class T> DEVICE void atomic_sum(T *to, T value) { atomicAdd(to, value); }
DEVICE void atomic_sum(i64 *to, i64 value) { atomicAdd((u64 *)to, (u64)value); }

template <class T> DEVICE void atomic_extreme(T *to, T value, bool minimum) {
    using Bits = Word<sizeof(T)>;
    for (Bits seen = load_flag((Bits *)to);;) {
        T old = bits_as<T>(seen);
        Bits wanted = bits_as<Bits>(minimum ? least(old, value) : greatest(old, value));
        if (wanted == seen) return;
        Bits found = atomicCAS((Bits *)to, seen, wanted);
        if (found == seen) return;
        seen = found;
    }
}

template <class T> DEVICE T times(T a, T b) { return a * b; }
/* Signed products wrap. */
DEVICE i32 times(i32 a, i32 b) { return (i32)((u32)a * (u32)b); }
DEVICE i64 times(i64 a, i64 b) { return (i64)((u64)a * (u64)b); }

template <class T> DEVICE void scatter_combining(const MoveLaunch &job) {
    Source<T> source(job);
    for (u64 i = chunk_start(job) + threadIdx.x; i < chunk_end(job); i += blockDim.x) {
        u64 index = index_at(source.indices, i), input = input_of(job, i);
        T value = source.values[input];
        if (job.weights) {
            u64 weight = job.weight_count == job.fan ? i - input * job.fan : i;
            value = times(value, ((const T *)job.weights)[weight]);
        }
        if (!in_range(source.indices, index)) continue;
        if (job.combine == COMBINE_SUM)
            atomic_sum((T *)job.out + index, value);
        else
            atomic_extreme((T *)job.out + index, value, job.combine == COMBINE_MIN);
    }
}

#define WORD_KERNELS(bytes)                                                                        \
    KERNEL void scatter_words_##bytes(PARAMETER MoveLaunch job) {                                  \
        scatter_words<Word<bytes>>(job);                                                           \
    }                                                                                              \
    KERNEL void scatter_fanned_##bytes(PARAMETER MoveLaunch job) {                                 \
        scatter_fanned<Word<bytes>>(job);                                                          \
    }
WORD_KERNELS(1)
WORD_KERNELS(2)
WORD_KERNELS(4)
WORD_KERNELS(8)

#define ROW_KERNEL(bytes)                                                                          \
    KERNEL void scatter_rows_##bytes(PARAMETER MoveLaunch job) { scatter_rows<Word<bytes>>(job); }
FOR_WORD_SIZES(ROW_KERNEL)

#define COMBINING_KERNEL(name, T)                                                                  \
    KERNEL void scatter_combining_##name(PARAMETER MoveLaunch job) { scatter_combining<T>(job); }
FOR_TYPES(COMBINING_KERNEL)
