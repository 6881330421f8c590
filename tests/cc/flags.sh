# What nvcc's flags do to a program.

test_architectures() {
    program a.cu 'ARCH' '#ifdef __CUDA_ARCH__' '#define ARCH __CUDA_ARCH__' '#else' \
        '#define ARCH 0' '#endif'
    prints 750 heddle-cc a.cu -run
    prints 750 heddle-cc -arch=sm_13 a.cu -run
    heddle-cc -arch=sm_ -gencode arch=compute_,code=sm_ -c a.cu
    prints 900 heddle-cc -gencode arch=compute_75,code=sm_75 \
        '--generate-code=arch=compute_120,code=[compute_120,sm_120]' a.cu -run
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

test_flags_of_another_day() {
    program old.cu 'byte(5)' '#include <cstddef>' 'using namespace std;' 'typedef char byte;'
    prints 5 heddle run old.cu -Xcompiler -export-dynamic,-fno-gcse
    ends_with 1 "'byte' is ambiguous" heddle-cc -c -std=c++17 old.cu
    ends_with 1 "-fno-such-thing" heddle-cc -c old.cu -Xcompiler -fno-such-thing
    program book.cu 'thrust::plus<int>()(1, 2)' '#include <thrust/functional.h>'
    prints 3 heddle run -std=c++11 book.cu
    heddle-cc -std=c++11 -M book.cu >rule
}

test_host_instrumentation() {
    program a.cu 3 'struct Large { int words[99]; } from, to;' 'void copy() { to = from; }'
    heddle-cc -Xcompiler -fsanitize=thread a.cu
    heddle-cc -Xcompiler --coverage -c a.cu
    prints 3 heddle-cc -Xcompiler --coverage a.o -run
    [ -s a.gcda ]
}
