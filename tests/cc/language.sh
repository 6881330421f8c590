# Code that nvcc and older toolkits accept.

# nvcc only warns when a function for both sides calls host code.
test_host_code_in_functions_for_both_sides() {
    program a.cu 'area_of_a_square() + twice(2)' '#include <vector>' \
        'struct Shape { virtual ~Shape() {} __device__ virtual int area() = 0; };' \
        'struct Square : Shape { __device__ int area() { return 9; } };' \
        '__device__ int area_of_a_square() { long room; return (new (&room) Square)->area(); }' \
        'int plus(int a, int b) { return a + b; }' \
        '__host__ __device__ int twice(int x) { return plus(x, x); }' \
        '__host__ __device__ int noise(std::vector<int> &v) { return v.at(rand()); }'
    prints 13 heddle run a.cu
    prints 13 heddle check -rdc=true a.cu
    program b.cu 'noise()' '__host__ __device__ int noise() { return rand(); }'
    ends_with 1 "b.cu:1: error: device code uses 'rand'" heddle run b.cu
}

# What C++ leaves undefined, and nvcc's code does all the same.
test_undefined_behaviour() {
    local expected=$'2147483647 -2147483648 0 2147483647\n44 44 16960 0 255\nfault'
    prints "$expected" heddle run -w "$here/programs/out_of_range.cu"
    prints "$expected" heddle run -w -G -rdc=true "$here/programs/out_of_range.cu"
    program a.cu 'best' '#define best [] { int least = INFINITY; return least; }()'
    prints 2147483647 heddle check -w a.cu
}

test_older_driver_calls() {
    program a.cu 1 '#include <cuda.h>' 'static int advised = [] {' \
        '    void *p; cudaMallocManaged(&p, 4096); int home = 7;' \
        '    CUdeviceptr at = (CUdeviceptr)p;' \
        '    cuMemAdvise(at, 4096, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU);' \
        '    cuMemRangeGetAttribute(&home, 4, CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, at, 4096);' \
        '    if (cuMemAdvise(at, 4096, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_HOST})) abort();' \
        '    return printf("%d %d ", home, cuMemPrefetchAsync(at, 4096, 0, nullptr));' '}();'
    prints "-1 0 1" heddle run a.cu -lcuda
}

test_standards() {
    program a.cu 'two() + (malloc(4) != nullptr)' '#include <vector>' 'std::vector<int> unused(3);' \
        '__device__ int two() { return printf("%d%d ", 1, 2); }'
    for year in 11 14 17 20 23; do prints '12 3' heddle run -std=c++$year a.cu; done
    program b.cu 'twice(4)' '#include <concepts>' \
        'template <std::integral T> __device__ T twice(T x) { return 2 * x; }'
    prints 8 heddle run -std=c++20 b.cu
}

# nvcc does not count the host's own lambdas when it names a kernel.
test_lambdas_that_one_side_lacks() {
    cat >a.cu <<'END'
template <class F> __global__ void run(F f) { f(); }
#define SAY(text) run<<<1, 1>>>([] __device__ { printf(text); }), cudaDeviceSynchronize()
int main() {
    SAY("a");
#ifndef __CUDA_ARCH__
    [] { printf("-"); }();
    EXTRA;
#endif
    SAY("b"), SAY("c"), SAY("d"), SAY("e"), SAY("f"), SAY("g"), SAY("h"), SAY("i"), SAY("j");
#ifdef __CUDA_ARCH__
    [] {}(), [] {}(), [] {}();
#endif
    SAY("k"), SAY("l");
}
END
    for mode in -rdc=false -rdc=true; do prints a-bcdefghijkl heddle run $mode -DEXTRA a.cu; done
    sed 's/EXTRA/SAY("?")/' a.cu >b.cu
    ends_with 1 "see different lambdas for kernel 'run" heddle run b.cu
    # The host has no code for this launch, and the device has its kernel.
    sed -i 's/SAY("c"),/SAY("c"); if (false) SAY("!");/' a.cu
    for mode in -rdc=false -rdc=true; do prints a-bcdefghijkl heddle run $mode -DEXTRA a.cu; done
    for extra in 'SAY("?")' 'SAY("?"), SAY("?")'; do
        sed "s/EXTRA/$extra/" a.cu >b.cu
        ends_with 1 "see different lambdas for kernel 'run" heddle run b.cu
    done
}

test_a_shift_by_the_whole_width_is_warned_of_once_and_defined() {
    program a.cu 'SHIFT(1, 32) + SHIFT(Twice(), 3) + SHIFT(1, 2)' '#define SHIFT(a, b) ((a) << (b))' \
        '#if SHIFT(1, 2) != 4' '#error' '#endif' \
        'struct Twice { __device__ int operator<<(int n) const { return 2 * n; } };'
    prints 10 heddle run a.cu 2>warnings.txt
    prints 'a.cu:1:26: warning: the shift count is too large' cat warnings.txt
    prints 10 heddle run -w a.cu 2>warnings.txt
    prints '' cat warnings.txt
}

test_an_oversized_shift_leaves_the_programs_own_operators_alone() {
    program a.cu '(Counter() << 5 << 6ll).calls' 'struct Counter { int calls = 0, high = 0;' \
        'template <class T> __device__ Counter &operator<<(T x) { return calls++, high = x >> 32, *this; } };'
    prints 2 heddle run -w a.cu
    program b.cu '(high(1u), high(Wide{5}).value)' 'struct Wide { int value; };' \
        'template <class N> __device__ Wide operator<<(Wide x, N) { return x; }' \
        'template <class N> __device__ Wide operator>>(Wide x, N) { return {x.value + 1}; }' \
        'template <class T> __device__ T high(T x) { return x >> 32; }'
    prints 6 heddle run -w b.cu
}

test_a_shift_by_the_warp_needs_no_warning() {
    for line in '#line 50' '#pragma GCC diagnostic ignored "-Wshift-count-overflow"' ''; do
        program a.cu '(1 << warpSize) - 2' "$line"
        prints -2 heddle run a.cu 2>warnings.txt
        prints '' cat warnings.txt
    done
}

test_pragmas_make_no_errors_of_silenced_warnings() {
    program a.cu 'f(2)' '#pragma GCC diagnostic error "-Wunused-parameter"' \
        '__host__ __device__ int f(int x) {' '#ifdef __CUDA_ARCH__' 'return 1;' '#else' \
        'return ON_HOST;' '#endif' '}'
    prints 1 heddle run -DON_HOST=x a.cu
    prints 1 heddle run -w -DON_HOST=0 a.cu
    ends_with 1 "unused parameter 'x'" heddle run -DON_HOST=0 a.cu
}

test_variables_defined_with_extern() {
    cat >tables.cu <<'END'
extern __constant__ const int primes[3] = {2, 3, 5};
extern __device__ double scale = 7;
extern __managed__ int shared = 11;
END
    cat >main.cu <<'END'
extern __constant__ const int primes[3];
extern __device__ double scale;
extern __managed__ int shared;
__global__ void multiply() { shared *= scale * primes[1]; }
int main() {
    int copy[3] = {};
    double ten = 10;
    cudaMemcpyFromSymbol(copy, primes, sizeof copy), cudaMemcpyToSymbol(scale, &ten, sizeof ten);
    shared++, multiply<<<1, 1>>>(), cudaDeviceSynchronize();
    printf("%d %d\n", copy[2], shared);
    return cudaGetLastError();
}
END
    heddle-cc -w -rdc=true tables.cu main.cu -o apart
    prints '5 360' ./apart
    cat tables.cu main.cu >whole.cu
    prints '5 360' heddle run -w whole.cu
}

test_a_long_matrix_loop_is_unrolled_only_in_part() {
    cat >a.cu <<'END'
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void multiply(const half *in, float *out) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
#pragma unroll
    for (int k = 0; k < ROUNDS; k++) {
        load_matrix_sync(a, in + k * 512, 16), load_matrix_sync(b, in + k * 512 + 256, 16);
        mma_sync(sum, a, b, sum);
    }
    store_matrix_sync(out, sum, 16, mem_row_major);
}
END
    products() { heddle-cc -ptx -DROUNDS="$1" a.cu -o - | grep -c wmma.mma; }
    prints 64 products 64
    [ "$(products 1024)" -lt 1024 ]
}

test_idioms_of_c() {
    cat >a.cu <<'END'
#define UNROLL #pragma unroll // for every loop
#define AFTER(p, n) (p + n)
#define ADD(a, b) a += b
__global__ void fill(void *start, const void *end) {
    UNROLL
    for (int i = 0; i < 3; i++) *(int *)(start + 4 * i) = end - start + i;
}
int main(unsigned count, char *words) {
    void *start, *end;
    cudaMallocManaged(&start, 64);
    end = AFTER(start, 40) - 8;
    float half = 1;
    end -= 2 * 2, ADD(end, 1), ADD(half, -0.5f);
    fill<<<1, 1>>>(start, end);
    cudaDeviceSynchronize();
    int (*rows)[count] = (int (*)[count])AFTER((int *)start, 1);
    printf("%d %d %g", rows[0][0], rows[1][0], half);
}
END
    prints '30 31 0.5' heddle run a.cu
}

test_optimised_host_code_and_traps() {
    prints "$(cat "$here/programs/as_under_nvcc.out")" heddle run -w -O3 "$here/programs/as_under_nvcc.cu"
    echo 'int &checked(int &n) { if (!n) return n; __builtin_trap(); }
          int main(int n, char **) { return checked(n); }' >a.cu
    for level in 0 2; do ends_with 132 "" heddle run -O$level a.cu; done
}

test_const_tables() {
    local program=$here/programs/tables.cu
    prints "$(cat "${program%.cu}.out")" heddle run -rdc=true "$program"
    prints "$(cat "${program%.cu}.out")" heddle check "$program"
}

test_vector_copies_are_one_access() {
    cat >a.cu <<'END'
struct __align__(16) Wide { int values[8]; };
__device__ float4 fixed[4];
__global__ void copy(float4 *global, short *shorts, Wide *wide) {
    extern __shared__ char bytes[];
    __shared__ short tile[256];
    __shared__ int odd[3];
    int i = threadIdx.x;
    atomicAdd(&odd[i % 3], 1);
    ((float4 *)bytes)[i] = global[i];
    *(int4 *)&tile[8 * i] = *(int4 *)&shorts[8 * i];
    __syncthreads();
    global[i] = ((float4 *)bytes)[31 - i];
    *(int4 *)&shorts[8 * i] = *(int4 *)&tile[248 - 8 * i];
    wide[i] = wide[32 + i];
    if (i == 0) fixed[1] = global[0];
}
int main() {
    int *all;
    cudaMallocManaged(&all, 4096);
    for (int i = 0; i < 1024; i++) all[i] = i;
    copy<<<1, 32, 512>>>((float4 *)all, (short *)(all + 128), (Wide *)(all + 256));
    cudaMemcpyFromSymbol(all + 1020, fixed, 16, 16);
    printf("%d %d %d %d", all[1], all[130], all[263], all[1023]);
}
END
    prints '125 254 519 127' heddle run a.cu
    heddle-cc -ptx a.cu
    grep -q 'align 4 .*odd' a.ptx
    prints '' sed -nE '/(ld|st)\.(global|shared)/{/\.v4\./!p}' a.ptx
}

test_large_arrays_share_the_stack() {
    local block='{ int a[8192]; for (int j = 0; j < 8192; j++) a[j] = j * n; sum += a[n]; }'
    program a.cu 'sum_of(threadIdx.x + 2)' "#define B $block" \
        '__device__ int sum_of(int n) { int sum = 0; B B B B B B B B B B B B B B B B B return sum; }'
    prints 68 heddle run a.cu

    block='int a[256]; for (int j = 0; j < 256; j++) a[j] = j * n; if (n < 0) return 0; return a[n];'
    program b.cu 'pick(*result) + pick(*result + 1) + pick(*result + 2)' \
        "__device__ __forceinline__ int pick(int n) { $block }"
    heddle-cc -ptx b.cu
    grep -q 'local_depot0\[1024\]' b.ptx
}

test_runtime_calls_in_a_kernel_are_refused() {
    program a.cu 'cudaGetLastError()'
    ends_with 1 "a.cu:2: error: device code uses 'cudaGetLastError', but the runtime" heddle run a.cu
}

test_hints_change_no_result() {
    program a.cu 'twice(21)' '__nv_pure__ __inline_hint__ __device__ int twice(int x) { return 2 * x; }'
    prints 42 heddle run a.cu
}
