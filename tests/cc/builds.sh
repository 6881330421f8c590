# Builds in several steps.

test_architectures() {
    program a.cu 'ARCH' '#ifdef __CUDA_ARCH__' '#define ARCH __CUDA_ARCH__' '#else' \
        '#define ARCH 0' '#endif'
    prints 750 heddle-cc a.cu -run
    prints 750 heddle-cc -arch=sm_13 a.cu -run
    heddle-cc -arch=sm_ -gencode arch=compute_,code=sm_ -c a.cu
    prints 900 heddle-cc -gencode arch=compute_75,code=sm_75 \
        '--generate-code=arch=compute_120,code=[compute_120,sm_120]' a.cu -run
}

test_relocatable_device_code() {
    cp -R "$here"/project/* .
    heddle-cc -dc main.cu counter.cu
    heddle-cc -c report.c
    heddle-cc main.o counter.o report.o -o at_once
    prints "$(cat expected)" ./at_once

    heddle-cc -dlink main.o counter.o -o linked.o
    heddle-cc main.o counter.o linked.o report.o -o in_steps
    prints "$(cat expected)" ./in_steps

    heddle-cc -lib counter.o report.o -o libcounter.a
    heddle-cc -L. -lcounter main.o -o from_library
    prints "$(cat expected)" ./from_library

    ends_with 1 "device code uses 'count'" heddle-cc main.o report.o
}

# In version 1, a unit's options are at byte 48 and take 8 bytes, not 12.
test_objects_of_other_versions() {
    cp -R "$here"/project/* .
    heddle-cc -dc main.cu counter.cu
    heddle-cc -c report.c
    python3 - <<'END'
from pathlib import Path
code = Path("counter.o").read_bytes()
at = code.index(b"\x7fHEDDLE-UNIT-2")
unit = code[at : at + 64]
first = unit[:13] + b"1" + unit[14:52] + unit[53:56] + bytes(1) + unit[60:]
Path("first.o").write_bytes(code.replace(unit, bytes(4) + first))
Path("later.o").write_bytes(code.replace(b"HEDDLE-UNIT-2", b"HEDDLE-UNIT-3"))
END
    heddle-cc main.o first.o report.o -o mixed
    prints "$(cat expected)" ./mixed
    ends_with 1 "from a later Heddle" heddle-cc main.o later.o report.o
}

test_shared_library() {
    program library.cu 8
    heddle-cc -shared -Xcompiler -fPIC -Dmain=entry -Dcompute=other library.cu -o libentry.so
    program a.cu 9 'int entry();' 'int unused = entry();'
    prints $'8\n9' heddle run a.cu -L. -lentry -Xlinker -rpath,"$PWD"
}

test_modules() {
    printf '%s\n' 'static __constant__ int given[1]; static __device__ int own = 2;' \
        'extern "C" __global__ void fill(int *p) { *p = given[0] + own; }' >kernel.cu
    cat >load.c <<'END'
#include <cuda.h>
#include <stdio.h>
int main(int count, char **words) {
    CUcontext context; CUmodule module; CUfunction fill; CUdeviceptr p; int value = 4;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuModuleLoad(&module, words[1]) || cuModuleGetFunction(&fill, module, "fill") ||
           cuModuleGetGlobal(&p, 0, module, "own") || cuModuleGetGlobal(&p, 0, module, "given") ||
           cuMemcpyHtoD(p, &value, 4) ||
           cuMemAlloc(&p, 4) || cuLaunchKernel(fill, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){&p}, 0) ||
           cuMemcpyDtoH(&value, p, 4) || printf("%d", value) < 0;
}
END
    for kind in ptx cubin fatbin; do
        heddle-cc -$kind kernel.cu
        prints 6 heddle run load.c -lcuda -- kernel.$kind
    done
}

test_openmp() {
    cat >a.cu <<'END'
#include <omp.h>
__global__ void add(int *sum, int value) { atomicAdd(sum, value); }
int main() {
    int *sum;
    cudaMallocManaged(&sum, sizeof *sum);
    *sum = 0;
    omp_set_num_threads(4);
#pragma omp parallel
    add<<<1, 1>>>(sum, 1 << omp_get_thread_num());
    cudaDeviceSynchronize();
    printf("%d", *sum);
}
END
    heddle-cc -Xcompiler -fopenmp -c a.cu
    heddle-cc -lgomp a.o -o by_nvcc
    prints 15 ./by_nvcc
    eval "$(heddle env)"
    g++ -fopenmp a.o -lcudart -o by_gcc
    prints 15 ./by_gcc
    g++ a.o -lgomp -lcudart -o gomp_first
    prints 15 ./gomp_first
}

test_dependency_files() {
    touch value.h
    program a.cu 1 '#include "value.h"'
    prints "a.o: a.cu value.h" heddle-cc -MM a.cu
    mkdir out
    heddle-cc -MMD -c a.cu -o out/b.o
    prints "out/b.o: a.cu value.h" cat out/b.d
    heddle-cc -MD -MT target -MF rule -c a.cu
    grep -q '^target: ' rule
    grep -q 'value.h' rule
    heddle-cc -E a.cu | grep 'void compute'
}

test_float_flags() {
    echo '__global__ void k(float *p) { p[0] = p[1] * p[2] + p[3]; p[4] /= sqrtf(p[5]); }' >a.cu
    heddle-cc -ptx a.cu
    grep -q fma.rn.f32 a.ptx
    grep -q div.rn.f32 a.ptx
    heddle-cc -ptx -fmad=false a.cu
    grep -q mul.rn.f32 a.ptx
    heddle-cc -ptx -use_fast_math a.cu
    grep -q approx.ftz.f32 a.ptx
    if grep -F div.rn a.ptx; then fail "still precise"; fi
}

test_an_executable_moves_with_the_libraries() {
    mkdir origin elsewhere
    cp -R "$build"/{bin,lib} origin
    program a.cu 4
    origin/bin/heddle-cc a.cu -lcuda -o elsewhere/a
    mv origin/lib/* elsewhere
    prints 4 env -i HEDDLE_DEVICE=cpu elsewhere/a
}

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

test_flags_of_another_day() {
    program old.cu 'byte(5)' '#include <cstddef>' 'using namespace std;' 'typedef char byte;'
    prints 5 heddle run old.cu -Xcompiler -export-dynamic,-fno-gcse
    ends_with 1 "'byte' is ambiguous" heddle-cc -c -std=c++17 old.cu
    ends_with 1 "-fno-such-thing" heddle-cc -c old.cu -Xcompiler -fno-such-thing
    program book.cu 'thrust::plus<int>()(1, 2)' '#include <thrust/functional.h>'
    prints 3 heddle run -std=c++11 book.cu
    heddle-cc -std=c++11 -M book.cu >rule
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
