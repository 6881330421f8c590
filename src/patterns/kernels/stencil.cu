/* Stencils. All kernels add the taps in the order of the weights, so they give the same bits.
 * Neighbours come through the cache: at these radii, staging them would cost more than it saves. */
#include "thread.cuh"

/* Where a coordinate reads, or -1 for the border's constant. To wrap, it must be within `size` of
 * the grid. */
DEVICE i64 resolve(i64 at, i64 size, u32 border) {
    if ((u64)at < (u64)size) return at;
    if (border == BORDER_WRAP) return at < 0 ? at + size : at - size;
    return border == BORDER_CONSTANT ? -1 : at < 0 ? 0 : size - 1;
}

template <class T> DEVICE T multiply_add(T a, T b, T c) { return a * b + c; }
DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
DEVICE double multiply_add(double a, double b, double c) { return fma(a, b, c); }

/* ---- Any taps, on both devices. A warp takes a segment of a row at a time. ---- */

constexpr i64 SEGMENT = WARP * STENCIL_ITEMS;

/* Adds a tap to a segment that may reach over a border. */
template <class T>
DEVICE void add_edge_tap(const StencilGrid &grid, const Tap &tap, i64 x, i64 y, i64 z,
                         T (&sums)[STENCIL_ITEMS]) {
    T weight = bits_as<T>(tap.weight), outside = bits_as<T>(grid.outside);
    y = resolve(y + tap.y, grid.height, grid.border);
    z = resolve(z + tap.z, grid.depth, grid.border);
    const T *row = (const T *)grid.in + (z * grid.height + y) * grid.width;

    UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) {
        i64 start = x + k * WARP + tap.x;
        T value = outside;
        if (y >= 0 && z >= 0 && start >= 0 && start + WARP <= grid.width) {
            value = row[start + threadIdx.x];
        } else if (y >= 0 && z >= 0 && x + k * WARP + threadIdx.x < grid.width) {
            i64 column = resolve(start + threadIdx.x, grid.width, grid.border);
            if (column >= 0) value = row[column];
        }
        sums[k] = multiply_add(weight, value, sums[k]);
    }
}

template <class T> DEVICE void stencil_segment(const StencilLaunch &job, i64 x, i64 y, i64 z) {
    const StencilGrid &grid = job.grid;
    i64 at = (z * grid.height + y) * grid.width + x + threadIdx.x;
    T *out = (T *)grid.out + at;
    T sums[STENCIL_ITEMS] = {};

    if (x >= job.reach_x && x + SEGMENT + job.reach_x <= grid.width && y >= job.reach_y &&
        y + job.reach_y < grid.height && z >= job.reach_z && z + job.reach_z < grid.depth) {
        UNROLL for (int k = 0; job.accumulate && k < STENCIL_ITEMS; k++) sums[k] = out[k * WARP];
        UNROLL_BY(2) for (u32 t = 0; t < job.tap_count; t++) {
            const T *from = (const T *)grid.in + at + job.taps[t].offset;
            T weight = bits_as<T>(job.taps[t].weight);
            UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) {
                sums[k] = multiply_add(weight, from[k * WARP], sums[k]);
            }
        }
        UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) out[k * WARP] = sums[k];
        return;
    }

    auto inside = [&](int k) { return x + k * WARP + threadIdx.x < grid.width; };
    UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) {
        if (job.accumulate && inside(k)) sums[k] = out[k * WARP];
    }
    ROLLED for (u32 t = 0; t < job.tap_count; t++) {
        add_edge_tap(grid, job.taps[t], x, y, z, sums);
    }
    UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) {
        if (inside(k)) out[k * WARP] = sums[k];
    }
}

/* For the CPU. Only the last tap meets memory that no earlier row has brought in. */
template <class T> DEVICE void prefetch_ahead(const StencilLaunch &job, i64 at) {
    constexpr i64 ahead = 4 * SEGMENT;
    const T *last = (const T *)job.grid.in + at + job.taps[greatest(job.tap_count, 1U) - 1].offset;
    UNROLL for (int k = 0; k < STENCIL_ITEMS; k++) {
        prefetch_line(last + ahead + k * WARP + threadIdx.x);
    }
}

/* A block's y runs along a row, and its z over rows. */
template <class T, bool looks_ahead> DEVICE void stencil_taps(const StencilLaunch &job) {
    const StencilGrid &grid = job.grid;
    i64 row = (i64)(blockIdx.x / grid.across) * blockDim.z + threadIdx.z;
    if (row >= grid.height * grid.depth) return;
    i64 z = grid.depth == 1 ? 0 : row / grid.height, y = row - z * grid.height;

    i64 x = ((i64)(blockIdx.x % grid.across) * blockDim.y + threadIdx.y) * job.segments * SEGMENT;
    for (i64 end = least(x + job.segments * SEGMENT, grid.width); x < end; x += SEGMENT) {
        if (looks_ahead) prefetch_ahead<T>(job, row * grid.width + x);
        stencil_segment<T>(job, x, y, z);
    }
}

/* ---- At most 3 x 3 on a plane of whole packs, on a GPU. A thread takes a column of packs. ---- */

template <class T> DEVICE void stencil_compact(const CompactStencilLaunch &job) {
    constexpr int pack = Pack<T>::size;
    const StencilGrid &grid = job.grid;
    i32 width = grid.width, height = grid.height;
    i32 x = (blockIdx.x % grid.across * blockDim.x + threadIdx.x) * pack;
    i32 y = (blockIdx.x / grid.across * blockDim.y + threadIdx.y) * STENCIL_ROWS;
    if (x >= width || y >= height) return;

    /* No branch comes before the loads: on a small grid, their start decides the time. */
    T window[STENCIL_ROWS + 2][pack + 2];
    i32 left = x > 0 ? x - 1 : job.before[0], right = x + pack < width ? x + pack : job.after[0];
    i32 rows[STENCIL_ROWS + 2];
    UNROLL for (int r = 0; r < STENCIL_ROWS + 2; r++) {
        rows[r] = r == 0 && y == 0 ? job.before[1] : y + r - 1 < height ? y + r - 1 : job.after[1];
        const T *from = (const T *)grid.in + (u64)(u32)greatest(rows[r], 0) * (u32)width;
        Pack<T> middle = load_pack(from + (u32)x);
        UNROLL for (int k = 0; k < pack; k++) window[r][k + 1] = middle.item[k];
        window[r][0] = from[(u32)greatest(left, 0)];
        window[r][pack + 1] = from[(u32)greatest(right, 0)];
    }
    if ((left | right | rows[0] | rows[STENCIL_ROWS + 1]) < 0) {
        UNROLL for (int r = 0; r < STENCIL_ROWS + 2; r++) {
            UNROLL for (int k = 0; k < pack + 2; k++) {
                if (rows[r] < 0 || (k == 0 && left < 0) || (k == pack + 1 && right < 0))
                    window[r][k] = bits_as<T>(grid.outside);
            }
        }
    }

    Pack<T> sums[STENCIL_ROWS] = {};
    UNROLL for (int tap = 0; tap < 9; tap++) {
        u64 weight = job.weights[tap / 3][tap % 3];
        UNROLL for (int r = 0; weight && r < STENCIL_ROWS; r++) {
            UNROLL for (int k = 0; k < pack; k++) {
                T &sum = sums[r].item[k];
                sum = multiply_add(bits_as<T>(weight), window[r + tap / 3][k + tap % 3], sum);
            }
        }
    }
    UNROLL for (int r = 0; r < STENCIL_ROWS; r++) {
        if (y + r < height) store_pack((T *)grid.out + (u64)(y + r) * (u32)width + (u32)x, sums[r]);
    }
}

#define KERNELS(name, T)                                                                           \
    KERNEL void stencil_taps_##name(PARAMETER StencilLaunch job) { stencil_taps<T, false>(job); }  \
    KERNEL void stencil_cpu_##name(PARAMETER StencilLaunch job) { stencil_taps<T, true>(job); }    \
    KERNEL void stencil_compact_##name(PARAMETER CompactStencilLaunch job) {                       \
        stencil_compact<T>(job);                                                                   \
    }
FOR_ARITHMETIC_TYPES(KERNELS)
