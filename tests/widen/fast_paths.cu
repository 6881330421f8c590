// The cases at the edges of the shortcuts that compiled kernels take.
#include "../expect_equal.h"

#include <climits>
#include <initializer_list>

struct Totals {
    float saturating;
    int sum, highest, seen;
    unsigned long long bits;
};

__global__ void accumulate(Totals *totals) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&totals->saturating, 1.0f);
    if (i % 3) atomicAdd(&totals->sum, i);
    atomicMax(&totals->highest, -i);
    if (i < 61) atomicXor(&totals->bits, 1ull << i);
}

__global__ void add_then_read(Totals *totals) {
    atomicAdd(&totals->sum, 1);
    __syncthreads();
    if (threadIdx.x == 0) totals->seen = totals->sum;
}

// Atomics that are gathered over many blocks must end as if made one by one.
static void check_postponed_atomics() {
    Totals *totals;
    cudaMallocManaged(&totals, sizeof *totals);
    *totals = {16777210.0f, 0, INT_MIN, 0, 0};
    accumulate<<<300, 100>>>(totals);
    cudaDeviceSynchronize();
    expect("a float stops counting at 2^24", totals->saturating, 16777216.0);
    expect("sum", totals->sum, 300000000);
    expect("maximum", totals->highest, 0);
    expect("bits", totals->bits == (1ull << 61) - 1, true);
    totals->sum = 0;
    add_then_read<<<1, 96>>>(totals);
    cudaDeviceSynchronize();
    expect("read after atomics", totals->seen, 96);
    cudaFree(totals);
}

// The index is small, but only since its terms overflow.
__global__ void cancelling_terms(const int *in, int *out, unsigned row, unsigned back) {
    out[threadIdx.y * 16 + threadIdx.x] = in[int(threadIdx.y * row + threadIdx.x + back * (threadIdx.y & 1))];
}

__global__ void before_the_start(const int *in, int *out, unsigned shift) {
    unsigned i = threadIdx.x - shift;
    out[threadIdx.x] = threadIdx.x >= shift ? in[i] : -1;
}

static void check_overflowing_indices() {
    int *in, *out;
    cudaMallocManaged(&in, 64 * sizeof *in);
    cudaMallocManaged(&out, 32 * sizeof *out);
    for (int i = 0; i < 64; i++) in[i] = i;
    cancelling_terms<<<1, dim3(16, 2)>>>(in, out, 0x80000010u, 0x80000010u);
    cudaDeviceSynchronize();
    for (int i = 0; i < 32; i++) expect("cancelling terms", out[i], i < 16 ? i : i + 16);
    before_the_start<<<1, 32>>>(in, out, 5);
    cudaDeviceSynchronize();
    for (int i = 0; i < 32; i++) expect("wrap in idle lanes", out[i], i < 5 ? -1 : i - 5);
    cudaFree(in);
    cudaFree(out);
}

__global__ void last_bytes(const unsigned char *bytes, int count, int *out) {
    if (threadIdx.x < count) out[threadIdx.x] = bytes[3 * threadIdx.x];
}

// The idle lanes' bytes would lie beyond the allocation's last page.
static void check_page_end() {
    const size_t size = 64 << 20;
    unsigned char *bytes;
    int *out;
    cudaMalloc(&bytes, size);
    cudaMallocManaged(&out, 32 * sizeof *out);
    cudaMemset(bytes + size - 10, 7, 10);
    last_bytes<<<1, 32>>>(bytes + size - 10, 4, out);
    expect("status at a page's end", cudaDeviceSynchronize(), cudaSuccess);
    for (int i = 0; i < 4; i++) expect("byte at a page's end", out[i], 7);
    cudaFree(bytes);
    cudaFree(out);
}

// Warps pause at different rounds, and the last is never whole.
__global__ void stride_the_grid(int n, int *sums) {
    __shared__ int partial[112];
    int sum = 0, rounds = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        if (i % 7) sum += i;
        if (i == 1500) break;
        rounds++;
    }
    partial[threadIdx.x] = sum + rounds;
    __syncthreads();
    sums[blockIdx.x * 112 + threadIdx.x] = partial[111 - threadIdx.x];
}

static void check_turns() {
    const int n = 3001, threads = 3 * 112;
    int *sums;
    cudaMallocManaged(&sums, threads * sizeof *sums);
    stride_the_grid<<<3, 112>>>(n, sums);
    cudaDeviceSynchronize();
    for (int t = 0; t < threads; t++) {
        int wanted = 0;
        for (int i = t; i < n && (wanted += i % 7 ? i : 0, i != 1500); i += threads) wanted++;
        expect("sum over a grid's stride", sums[t / 112 * 112 + 111 - t % 112], wanted);
    }
    cudaFree(sums);
}

// x picks the row. Only a kernel that cannot tell may have its warps turned into columns.
template <bool asks_its_warp> __global__ void by_columns(int n, int *out) {
    __shared__ int tile[3][6][20];
    int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, row = (blockIdx.x * blockDim.z + z) * blockDim.x + x;
    tile[z][x][y] = 1000 * row + 20 * blockDim.y + y;
    __syncthreads();
    out[row * n + y] = asks_its_warp ? __shfl_sync(__activemask(), x, 1) : tile[z][x][19 - y];
}

// A race, which works on a GPU since each row of the block is a warp.
__global__ void rotate_in_step(int n, int *out) {
    out[(threadIdx.x + 1) % 32 * n + threadIdx.y] = out[threadIdx.x * n + threadIdx.y];
}

static void check_columns() {
    const int n = 23;
    int *out;
    cudaMallocManaged(&out, 36 * n * sizeof *out);
    by_columns<false><<<2, dim3(6, 20, 3)>>>(n, out);
    cudaDeviceSynchronize();
    for (int row = 0; row < 36; row++)
        for (int y = 0; y < 20; y++) expect("by columns", out[row * n + y], 1000 * row + 419 - y);
    by_columns<true><<<1, dim3(6, 20, 3)>>>(n, out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 360; t++)
        expect("a warp's second thread", out[(t / 120 * 6 + t % 6) * n + t / 6 % 20], (t / 32 * 32 + 1) % 6);
    for (int i = 0; i < 32 * n; i++) out[i] = i / n;
    rotate_in_step<<<1, dim3(32, 8)>>>(n, out);
    cudaDeviceSynchronize();
    for (int row = 0; row < 32; row++) expect("rotated in step", out[row * n + 5], (row + 31) % 32);
    cudaFree(out);
}

__global__ void divide(const unsigned *dividends, unsigned divisor, unsigned *out) {
    out[threadIdx.x] = dividends[threadIdx.x] / divisor;
    out[32 + threadIdx.x] = int(dividends[threadIdx.x]) / int(divisor);
}

// Whole quotients, and those just short of one, at the top of the range.
static void check_division_by_reciprocal() {
    unsigned *dividends, *out;
    cudaMallocManaged(&dividends, 32 * sizeof *dividends);
    cudaMallocManaged(&out, 64 * sizeof *out);
    for (unsigned divisor : {1u, 3u, 49u, 107u, 65537u, 0x7fffffffu, 0x80000001u, -49u}) {
        for (unsigned i = 0; i < 32; i++) {
            unsigned multiple = ((i & 2 ? INT_MAX : UINT_MAX) / divisor - i / 8) * divisor;
            dividends[i] = (i & 4 ? -multiple : multiple) - i % 2;
        }
        divide<<<1, 32>>>(dividends, divisor, out);
        cudaDeviceSynchronize();
        for (int i = 0; i < 32; i++) {
            expect("unsigned quotient", out[i], dividends[i] / divisor);
            expect("signed quotient", int(out[32 + i]), int(dividends[i]) / int(divisor));
        }
    }
    cudaFree(dividends);
    cudaFree(out);
}

int main() {
    check_turns();
    check_columns();
    check_division_by_reciprocal();
    check_postponed_atomics();
    check_overflowing_indices();
    check_page_end();
    return failures != 0;
}
