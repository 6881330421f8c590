// Several devices. The cases start on device 0, which has `device` and `streams`.
#include "cases.h"

#include <omp.h>

__global__ void write_all(int *data) {
    data[threadIdx.x] = 1; // default_streams, peer_copy, event_of_other_device, barrier_between_devices: stream-race; other_device_waited_for, join_without_waiting: host-race; allocated_too_early: peer-access
}

__global__ void read_all(const int *data, int *out) {
    out[threadIdx.x] = data[threadIdx.x] + 1; // default_streams, event_of_other_device, barrier_between_devices: stream-race; freed_under_a_peer: use-after-free
}

static void use_peer() {
    cudaSetDevice(1);
    cudaDeviceEnablePeerAccess(0, 0);
}

static int *allocate() {
    int *memory;
    cudaMalloc(&memory, 32 * sizeof(int));
    return memory;
}

CASE(default_streams) {
    write_all<<<1, 32>>>(device);
    if (fixed) cudaDeviceSynchronize();
    use_peer();
    read_all<<<1, 32>>>(device, allocate());
}

CASE(event_of_other_device) {
    write_all<<<1, 32, 0, streams[0]>>>(device);
    cudaEvent_t written = event_after(streams[!fixed]);
    use_peer();
    cudaStreamWaitEvent(0, written);
    read_all<<<1, 32>>>(device, allocate());
}

// The blocking form follows the default streams of both devices.
CASE(peer_copy) {
    write_all<<<1, 32>>>(device);
    cudaSetDevice(1);
    int *copy = allocate();
    if (fixed)
        cudaMemcpyPeer(copy, 1, device, 0, 128);
    else
        cudaMemcpyPeerAsync(copy, 1, device, 0, 128); // peer_copy: stream-race
    read_all<<<1, 32>>>(copy, allocate());
}

CASE(other_device_waited_for) {
    write_all<<<1, 32>>>(pinned);
    cudaSetDevice(!fixed);
    cudaDeviceSynchronize();
    printf("%d\n", pinned[0]); // other_device_waited_for: host-race
}

CASE(allocated_too_early) {
    cudaSetDevice(1);
    write_all<<<1, 32>>>(fixed ? allocate() : device);
}

CASE(freed_under_a_peer) {
    use_peer();
    read_all<<<1, 32>>>(device, allocate());
    if (fixed) cudaDeviceSynchronize();
    cudaSetDevice(0);
    cudaFree(device);
    cudaSetDevice(1);
}

__global__ void count(int *counter, bool fixed) {
    fixed ? atomicAdd_system(counter, 1) : atomicAdd(counter, 1); // atomics_of_two_devices: stream-race
}

CASE(atomics_of_two_devices) {
    count<<<1, 32>>>(managed, fixed);
    cudaSetDevice(1);
    count<<<1, 32>>>(managed, fixed);
}

__device__ int own[32];
__global__ void number_own(int number) { own[threadIdx.x] = number; }

CASE(variables_are_apart) {
    for (int number = 0; number < 2; number++) {
        cudaSetDevice(number);
        number_own<<<1, 32>>>(number);
    }
}

CASE(barrier_between_devices) {
    int *parts[2];
#pragma omp parallel num_threads(2)
    {
        int number = omp_get_thread_num();
        cudaSetDevice(number);
        cudaDeviceEnablePeerAccess(!number, 0);
        write_all<<<1, 32>>>(parts[number] = allocate());
        if (fixed) cudaDeviceSynchronize();
#pragma omp barrier
        read_all<<<1, 32>>>(parts[!number], allocate());
    }
}

CASE(join_without_waiting) {
#pragma omp parallel for num_threads(2)
    for (int number = 0; number < 2; number++) {
        cudaSetDevice(number);
        write_all<<<1, 32>>>(pinned + 32 * number);
        if (fixed || number == 0) cudaDeviceSynchronize();
    }
    printf("%d\n", pinned[0] + pinned[32]); // join_without_waiting: host-race
}
