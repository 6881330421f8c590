# Builds in several steps.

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

test_an_executable_moves_with_the_libraries() {
    mkdir origin elsewhere
    cp -R "$build"/{bin,lib} origin
    program a.cu 4
    origin/bin/heddle-cc a.cu -lcuda -o elsewhere/a
    mv origin/lib/* elsewhere
    prints 4 env -i HEDDLE_DEVICE=cpu elsewhere/a
}

# Each file's instance sees that file's variables, and a file that only declares it finds one.
test_a_template_kernel_in_two_files() {
    cat >both.h <<'END'
static __device__ int own = VALUE;
template <class T> __global__ void show(T) { printf("%d", own); }
END
    echo 'void two(), any(); int main() { show<<<1, 1>>>(0), two(), any(), cudaDeviceSynchronize(); }' >1.cu
    echo 'void two() { cudaDeviceSynchronize(), show<<<1, 1>>>(0), cudaDeviceSynchronize(); }' >2.cu
    echo 'template <class T> __global__ void show(T); void any() { show<<<1, 1>>>(0); }' >3.cu
    for n in 1 2; do heddle-cc -c -DVALUE=$n -include both.h $n.cu; done
    prints 121 heddle-cc 1.o 2.o 3.cu -run
    heddle-cc -shared -Xcompiler -fvisibility=hidden -DVALUE=2 -include both.h 2.cu -o two.so
    prints '' sed -n /device_stub/p <(nm -D two.so)
}

test_relocatable_objects_of_one_source() {
    program a.cu 'one() + two()' '__device__ int one(), two();'
    cat >b.cu <<'END'
struct Vector { int x; __device__ Vector() {} };
static __constant__ Vector own;
__device__ int NAME() { return VALUE + own.x; }
static __global__ void nothing() {}
void CALLER() { nothing<<<1, 1>>>(); }
END
    heddle-cc -dc -DNAME=one -DVALUE=1 -DCALLER=first b.cu -o one.o
    heddle-cc -dc -DNAME=two -DVALUE=20 -DCALLER=second b.cu -o two.o
    heddle-cc -rdc=true a.cu one.o two.o
    prints 21 ./a.out
}
