// Kernels whose code must stay plain. Nothing would be wrong if they lost their shapes, only slow.
// Each is compiled for the block in its CMake entry, and the result is matched by FileCheck.

extern "C" __global__ void contiguous(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
// contiguous: load <32 x float>
// contiguous: store <32 x float>

// Two rows a warp: each is a vector, and an element of `left` is a scalar.
extern "C" __global__ void rows(float *out) {
    __shared__ float left[16][16], right[16][16];
    left[threadIdx.y][threadIdx.x] = right[threadIdx.y][threadIdx.x] = threadIdx.x;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    out[threadIdx.y * 16 + threadIdx.x] = sum;
}
// rows-DAG: load float
// rows-DAG: load <16 x float>

// The loop moves a pointer, and lanes leave it at different times.
extern "C" __global__ void moving_pointer(const double *in, const double *end, double *out) {
    double sum = 0;
    for (const double *p = in + threadIdx.x; p < end; p += gridDim.x * blockDim.x) sum += *p;
    out[threadIdx.x] = sum;
}
// moving_pointer: load <32 x double>

// Each element of a local array is one vector.
extern "C" __global__ void local_array(int n, int at, int *out) {
    int values[64];
    for (int i = 0; i < n; i++) values[i] = threadIdx.x * i;
    out[threadIdx.x] = values[at];
}
// local_array: store <32 x i32>
// local_array: load <32 x i32>

// The four fields go out as one vector.
extern "C" __global__ void records(float4 *out) {
    float t = threadIdx.x;
    out[threadIdx.x] = make_float4(t, t + 1, t * 2, t - 3);
}
// records: store <128 x float>

extern "C" __global__ void shuffles(int *out) {
    int value = out[threadIdx.x];
    for (int offset = 16; offset; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
    out[threadIdx.x] = value;
}
// shuffles: shufflevector <32 x i32> {{.*}} <32 x i32> <i32 16, i32 17,

// x picks the row, so the lanes run along y.
extern "C" __global__ void columns(size_t n, const float *a, const float *b, float *c) {
    size_t row = threadIdx.x, column = threadIdx.y;
    float sum = 0;
    for (size_t k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
// columns: store <32 x float>
