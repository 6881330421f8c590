// Bounds, lifetimes, alignment, and values that were never set.
#include "cases.h"

#include <cuda_fp16.h>
#include <vector>

static int *fresh(bool is_managed = false) {
    int *memory;
    is_managed ? cudaMallocManaged(&memory, WORDS) : cudaMalloc(&memory, WORDS);
    if (fixed) cudaMemset(memory, 0, WORDS);
    return memory;
}

struct Hit {
    int has_depth, depth;
};

__global__ void make_hits(Hit *hits) {
    hits[threadIdx.x].has_depth = threadIdx.x % 2;
    if (threadIdx.x % 2) hits[threadIdx.x].depth = 3;
}

__global__ void use_hits(const Hit *hits, int *out) {
    Hit hit = hits[threadIdx.x];
    if (hit.has_depth) out[threadIdx.x] = 2 * hit.depth;
}

__global__ void through_a_copy(int *data, bool fixed) {
    __shared__ int slots[32];
    slots[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = slots[31 - threadIdx.x] + 1; // through_a_copy, managed_value: uninitialized
}

KERNEL(local_value, 1, 32) {
    int counts[8];
    for (int i = 0; i < (fixed ? 8 : 7); i++) counts[i] = 0;
    counts[threadIdx.x % 8]++; // local_value: uninitialized
}

KERNEL(shared_neighbour, 1, 32) {
    __shared__ int first[32], second[32];
    second[threadIdx.x] = 0;
    first[threadIdx.x + !fixed] = 1; // shared_neighbour: out-of-bounds
}

KERNEL(device_heap, 1, 4) {
    int *block = (int *)malloc(sizeof(int));
    if (!fixed) free(block);
    *block = 1; // device_heap: use-after-free
    if (fixed) free(block);
}

CASE(through_a_copy) { through_a_copy<<<1, 32>>>(fresh(), fixed); }
CASE(managed_value) { through_a_copy<<<1, 32>>>(fresh(true), fixed); }

CASE(copied_struct) {
    Hit *hits = (Hit *)fresh();
    make_hits<<<1, 32>>>(hits);
    use_hits<<<1, 32>>>(hits, device);
}

// ---- Uninitialised values ----

#define ON_FRESH_MEMORY(name)                                                                      \
    __global__ void name(int *unset, int *out);                                                    \
    CASE(name) { name<<<1, 32>>>(fresh(), device); }                                               \
    __global__ void name(int *unset, int *out)

ON_FRESH_MEMORY(through_a_guarded_copy) {
    __shared__ int slots[32];
    slots[threadIdx.x] = threadIdx.x < 20 ? unset[threadIdx.x] : 0;
    __syncthreads();
    out[threadIdx.x] = slots[31 - threadIdx.x] + 1; // through_a_guarded_copy: uninitialized
}

ON_FRESH_MEMORY(replaced_before_use) {
    __shared__ int slots[32];
    for (int round = 0; round < 2; round++) slots[threadIdx.x] = round ? 0 : unset[threadIdx.x];
    int value = unset[threadIdx.x];
    if (!out[threadIdx.x]) value = 0;
    out[32 + threadIdx.x] = value;
    __syncthreads();
    out[threadIdx.x] = slots[31 - threadIdx.x] + out[32 + threadIdx.x];
}

ON_FRESH_MEMORY(printed) {
    if (threadIdx.x == 0) printf("%d\n", unset[0]); // printed: uninitialized
}

__device__ __noinline__ int twice(int value) { return 2 * value; }
__device__ __noinline__ int first_of(const int *values) {
    return values[0]; // returned: uninitialized
}

ON_FRESH_MEMORY(passed) {
    out[threadIdx.x] = twice(unset[threadIdx.x]); // passed: uninitialized
}

ON_FRESH_MEMORY(returned) { out[threadIdx.x] = first_of(unset) + 1; }

ON_FRESH_MEMORY(in_a_function_of_math) {
    ((float *)out)[threadIdx.x] = tanf(((float *)unset)[threadIdx.x]); // in_a_function_of_math: uninitialized
}

ON_FRESH_MEMORY(counter) {
    atomicAdd(unset, 1); // counter: uninitialized
}

ON_FRESH_MEMORY(as_an_index) {
    atomicAdd(&out[unset[threadIdx.x] & 31], 1); // as_an_index: uninitialized
}

KERNEL(accumulator, 1, 32) {
    int sum;
    if (fixed || threadIdx.x) sum = 0;
    for (int i = 0; i < 4; i++) sum += data[i]; // accumulator: uninitialized
    data[4 + threadIdx.x] = sum;
}

KERNEL(member_of_accumulator, 1, 32) {
    float2 force;
    force.x = 0;
    if (fixed) force.y = 0;
    force.x += data[0];
    force.y += data[1]; // member_of_accumulator: uninitialized
    data[2 + threadIdx.x] = force.x * force.y;
}

__device__ void add_to(float &sum, float value) {
    sum += value; // accumulator_by_reference: uninitialized
}

KERNEL(accumulator_by_reference, 1, 32) {
    float sum;
    if (fixed) sum = 0;
    add_to(sum, data[0]);
    data[1 + threadIdx.x] = sum;
}

KERNEL(running_maximum, 1, 32) {
    float best;
    if (fixed) best = 0;
    for (int i = 0; i < 4; i++) best = fmaxf(best, data[i]); // running_maximum: uninitialized
    data[4 + threadIdx.x] = best;
}

KERNEL(member_used_later, 1, 1) {
    __shared__ float4 bodies[1];
    bodies[0].x = 1;
    if (fixed) bodies[0].w = 1;
    float4 body = bodies[0]; // member_used_later: uninitialized
    for (int i = 0; i < 3; i++) data[i] = body.x * body.w;
}

KERNEL(half_set_pairs_swapped, 1, 32) {
    __shared__ Hit hits[64];
    Hit *pair = hits + 2 * threadIdx.x;
    pair[0].has_depth = pair[1].has_depth = data[0];
    Hit first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
    Hit last = pair[1];
    pair[0] = last;
    if (last.has_depth) data[1 + threadIdx.x] = last.depth + 1;
}

KERNEL(wide_value_of_one_lane, 1, 32) {
    double value;
    long long count;
    if (threadIdx.x == 0) value = count = 7;
    data[threadIdx.x] = __shfl_sync(~0U, value, 0) + __shfl_sync(~0U, count, 0);
}

KERNEL(set_by_one_lane, 1, 32) {
    int value, other;
    if (threadIdx.x == 0) value = 7;
    if (threadIdx.x < 4) other = 1;
    value = __shfl_sync(~0U, value, 0);
    if (threadIdx.x < 4) data[threadIdx.x] = value + other;
}

KERNEL(shared_of_another_block, 8, 32) {
    __shared__ int scale;
    if (threadIdx.x == 0 && (fixed || blockIdx.x == 0)) scale = 2;
    __syncthreads();
    data[blockIdx.x * 32 + threadIdx.x] = scale * 3; // shared_of_another_block: uninitialized
}

__global__ void add_one(const int *in, int *out) {
    out[threadIdx.x] = in[threadIdx.x] + 1; // half_filled_staging, row_padding: uninitialized; after_reset, freed_pinned, freed_by_graph: use-after-free; stack_array, vector_data: host-pointer
}

CASE(half_filled_staging) {
    int *staging;
    cudaMallocHost(&staging, 32 * sizeof(int));
    for (int i = 0; i < (fixed ? 32 : 16); i++) staging[i] = i;
    cudaMemcpy(device, staging, 32 * sizeof(int), cudaMemcpyHostToDevice);
    add_one<<<1, 32>>>(device, device + 32);
}

CASE(row_padding) {
    int *rows;
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, 16 * sizeof(int), 2);
    cudaMemset2D(rows, pitch, 0, 16 * sizeof(int), 2);
    add_one<<<1, fixed ? 16 : 32>>>(rows, device);
}

__global__ void square_halves(const half *in, half *out) {
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; // unset_halves: uninitialized
}

CASE(unset_halves) { square_halves<<<1, 32>>>((half *)fresh(), (half *)device); }

KERNEL(unset_half_sum, 1, 32) {
    half sum;
    if (fixed) sum = 0;
    for (int i = 0; i < 4; i++) sum += ((half *)data)[threadIdx.x]; // unset_half_sum: uninitialized
    data[64 + threadIdx.x] = sum;
}

__global__ void set_three(float4 *points) { points[threadIdx.x].x = points[threadIdx.x].y = points[threadIdx.x].z = 1; }

__global__ void sum_three(const float4 *points, int *out) {
    float4 point = __ldg(points + threadIdx.x); // unset_vectors: uninitialized
    out[threadIdx.x] = point.x + point.y + point.z;
}

CASE(unset_vectors) {
    float4 *points;
    cudaMalloc(&points, 32 * sizeof *points);
    if (fixed) set_three<<<1, 32>>>(points);
    sum_three<<<1, 32>>>(points, device);
}

// ---- Bounds and alignment ----

CASE(past_the_last_allocation) {
    int *last;
    cudaMallocManaged(&last, 100 * sizeof *last);
    for (int i = 0; i <= 100 - fixed; i++) last[i] = i; // past_the_last_allocation: out-of-bounds
}

__constant__ int weights[5];
__device__ int table[10];

KERNEL(constant_bounds, 1, 1) {
    for (int i = 0; i < 6 - fixed; i++) data[0] += weights[i]; // constant_bounds: out-of-bounds
}

KERNEL(variable_bounds, 1, 10) {
    table[(int)threadIdx.x - !fixed] = 1; // variable_bounds: out-of-bounds
}

KERNEL(unsigned_wraps, 1, 32) {
    if (!fixed || threadIdx.x) data[32 + threadIdx.x] = data[threadIdx.x - 1]; // unsigned_wraps: out-of-bounds
}

KERNEL(shared_wraps, 1, 32) {
    __shared__ int slots[32];
    slots[threadIdx.x] = 1;
    __syncthreads();
    if (!fixed || threadIdx.x) data[threadIdx.x] = slots[threadIdx.x - 1]; // shared_wraps: out-of-bounds
}

KERNEL(no_dynamic_size, 1, 32, fixed ? 128 : 0) {
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = 1; // no_dynamic_size: out-of-bounds
}

__device__ void clear(int *values, int count) {
    for (int i = 0; i < count; i++) values[i] = 0; // local_through_pointer: out-of-bounds
}

struct Stack {
    int items[4], top;

    __device__ void push(int value) {
        items[top++] = value; // member_of_local: out-of-bounds
    }
};

KERNEL(member_of_local, 1, 1) {
    Stack stack = {};
    for (int i = 0; i < 5 - fixed; i++) stack.push(data[i]);
    data[0] = stack.items[data[0]];
}

KERNEL(constant_index, 1, 1) {
    int weights[3] = {1, 2, 1};
    data[0] = fixed ? weights[2] : weights[sizeof weights / sizeof(int)]; // constant_index: out-of-bounds
}

KERNEL(member_of_shared, 1, 33) {
    __shared__ struct { int keys[32], values[32]; } tile;
    if (threadIdx.x < 33 - fixed) tile.keys[threadIdx.x] = 1; // member_of_shared: out-of-bounds
}

KERNEL(member_of_any_length, 1, 32) {
    struct List { int count, items[1]; };
    ((List *)data)->items[threadIdx.x] = 1;
}

KERNEL(rows_that_take_turns, 1, 1) {
    int before[4] = {}, rows[4] = {}, next[4] = {}, after[4] = {}, *from = rows, *to = next;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 4; i++) to[i] = from[i + !fixed] + 1; // rows_that_take_turns: out-of-bounds
        int *spare = from;
        from = to, to = spare;
    }
    data[0] = before[data[0]] + from[0] + after[data[0]];
}

KERNEL(local_through_pointer, 1, 32) {
    int first[4], second[4];
    clear(second, 4);
    clear(first, 5 - fixed);
    data[threadIdx.x] = first[threadIdx.x % 4] + second[threadIdx.x % 4];
}

__device__ __noinline__ void fill(int *values, int count) {
    for (int i = 0; i < count; i++) values[i] = 0; // local_in_callee: out-of-bounds
}

KERNEL(local_in_callee, 1, 32) {
    int first[4], second[4], third[4];
    fill(first, 4), fill(third, 4);
    fill(second, 5 - fixed);
    data[threadIdx.x] = first[threadIdx.x % 4] + second[threadIdx.x % 4] + third[threadIdx.x % 4];
}

struct Taps {
    int values[4];
};

__global__ void use_taps(Taps taps, int count, int *out) {
    for (int i = 0; i < count; i++) *out += taps.values[i]; // parameter_bounds: out-of-bounds
}

CASE(parameter_bounds) { use_taps<<<1, 1>>>({}, 5 - fixed, device); }

KERNEL(heap_bounds, 1, 4) {
    int *block = new int[3 + fixed];
    block[threadIdx.x] = 1; // heap_bounds: out-of-bounds
    delete[] block;
}

KERNEL(copy_in_kernel, 1, 1) {
    memcpy(data + WORDS - 4, data, (data[0] + 5 - fixed) * sizeof(int)); // copy_in_kernel: out-of-bounds
}

KERNEL(carved_doubles, 1, 3, 64) {
    extern __shared__ int dynamic[];
    ((double *)(dynamic + 3 + fixed))[threadIdx.x] = 1; // carved_doubles: misaligned
}

KERNEL(wide_atomic, 1, 1) {
    atomicAdd((unsigned long long *)(data + 1 + fixed), 1); // wide_atomic: misaligned
}

KERNEL(shared_vector, 1, 1) {
    __shared__ alignas(16) float slots[8];
    for (float &slot : slots) slot = 1;
    float4 four = *(float4 *)&slots[fixed ? 4 : 2]; // shared_vector: misaligned
    data[0] = four.x + four.y + four.z + four.w;
}

KERNEL(constant_address, 1, 1) {
    __shared__ alignas(16) float slots[8];
    if (!fixed) *(float2 *)&slots[1] = make_float2(1, 2); // constant_address: misaligned
}

struct Record {
    char bytes[24];
};

struct __attribute__((packed)) Packed {
    char tag;
    double number;
    float4 vector;
};

KERNEL(member_as_double, 1, 1) {
    *(double *)&((Record *)data)->bytes[fixed ? 8 : 4] = 1; // member_as_double: misaligned
}

KERNEL(unaligned_on_purpose, 1, 1) {
    __shared__ char bytes[32];
    __shared__ Packed packed[2];
    float4 vector = make_float4(1, 2, 3, 4);
    memcpy(&bytes[1], &vector, sizeof vector);
    packed[data[0]].vector = vector;
    packed[1].number = ((Packed *)data)[1].number;
    float own[5];
    *(float4 *)own = vector;
    data[1] = own[data[0]];
}

CASE(host_bounds) {
    for (int i = 0; i < WORDS + !fixed; i++) managed[i] = i; // host_bounds: out-of-bounds
}

// ---- Lifetimes, and pointers on the wrong side ----

__global__ void set_first(int *data) {
    data[0] = 1; // unregistered: use-after-free
}

CASE(unregistered) {
    static int values[32], *mapped;
    cudaHostRegister(values, sizeof values, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&mapped, values, 0);
    if (!fixed) cudaHostUnregister(values);
    set_first<<<1, 1>>>(mapped);
}

CASE(freed_pinned) {
    if (!fixed) cudaFreeHost(pinned);
    add_one<<<1, 32>>>(pinned, device);
}

CASE(after_reset) {
    int *before = device;
    cudaDeviceReset();
    cudaMalloc(&device, 256);
    cudaMemset(device, 0, 256);
    add_one<<<1, 32>>>(fixed ? device : before, device + 32);
}

CASE(freed_by_graph) {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    int *scratch;
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&scratch, 128, streams[0]);
    cudaMemsetAsync(scratch, 0, 128, streams[0]);
    if (!fixed) cudaFreeAsync(scratch, streams[0]);
    add_one<<<1, 32, 0, streams[0]>>>(scratch, device);
    if (fixed) cudaFreeAsync(scratch, streams[0]);
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&exec, graph);
    for (int round = 0; round < 2; round++) cudaGraphLaunch(exec, streams[0]);
}

CASE(host_after_free) {
    if (!fixed) cudaFree(managed);
    printf("%d\n", managed[0]); // host_after_free: use-after-free
}

CASE(stack_array) {
    int values[32] = {};
    add_one<<<1, 32>>>(fixed ? pinned : values, device);
    cudaDeviceSynchronize();
}

CASE(vector_data) {
    std::vector<int> values(1 << 20);
    add_one<<<1, 32>>>(fixed ? pinned : values.data(), device);
    cudaDeviceSynchronize();
}

CASE(member_of_device_struct) {
    cudaMalloc((void **)(fixed ? managed : device), 4); // member_of_device_struct: device-pointer
}

CASE(device_pointer_compared) {
    printf("%d\n", memcmp(fixed ? managed : device, pinned, 64)); // device_pointer_compared: device-pointer
}

CASE(device_pointer_as_vector) {
    int *from = fixed ? managed : device;
    std::vector<int> copy(from, from + 32); // device_pointer_as_vector: device-pointer
}
