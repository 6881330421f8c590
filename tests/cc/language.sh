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
        '    return printf("%d %d ", home, cuMemPrefetchAsync(at, 4096, 0, nullptr));' '}();'
    prints "-1 0 1" heddle run a.cu -lcuda
}
