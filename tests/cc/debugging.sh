# Other tools see a program's kernels.

test_gdb_stops_at_a_kernels_line() {
    cat >a.cu <<'END'
__device__ void wait_for(volatile int *flag) {
    while (!*flag) continue;
}
template <int N> __global__ void plain(int *out) {
    out[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] += out[32 + threadIdx.x];
}
__global__ void waiting(int *out) { wait_for(out); }
int main() {
    int *out;
    cudaMalloc(&out, 256);
    plain<1><<<1, 32>>>(out);
    waiting<<<1, 32>>>(out);
    return cudaDeviceSynchronize();
}
END
    for mode in -rdc=false -rdc=true; do
        heddle-cc -g -G $mode a.cu
        for stop in 'plain.* at .*a.cu:7' 'waiting.* at .*a.cu:2'; do
            gdb -nx -batch -ex "break a.cu:${stop##*:}" -ex run -ex c -ex c -ex c -ex c \
                ./a.out >log 2>&1 || true
            grep -E "heddle-worker.* hit Breakpoint .*$stop" log || fail "$(cat log)"
        done
    done
    gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break plain<1>' -ex run ./a.out >log 2>&1 || true
    grep 'heddle-worker.* hit Breakpoint' log || fail "$(cat log)"
}
