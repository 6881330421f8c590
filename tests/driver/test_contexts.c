#include "support.h"

#include <pthread.h>

static void every_wait_policy_waits(void **state) {
    (void)state;
    const unsigned policies[] = {CU_CTX_SCHED_AUTO, CU_CTX_SCHED_SPIN, CU_CTX_SCHED_YIELD,
                                 CU_CTX_SCHED_BLOCKING_SYNC};
    for (size_t i = 0; i < sizeof policies / sizeof *policies; i++) {
        CUcontext context;
        unsigned flags;
        OK(cuCtxCreate(&context, NULL, policies[i] | CU_CTX_MAP_HOST, 0));
        OK(cuCtxGetFlags(&flags));
        assert_int_equal(flags, policies[i] | CU_CTX_MAP_HOST);
        int *value = new_pinned_int(0);
        for (int round = 1; round <= 100; round++) {
            OK(launch_affine(NULL, address_of(value), 1, 1));
            OK(cuCtxSynchronize());
            assert_int_equal(*value, round);
        }
        OK(cuCtxDestroy(context));
    }
}

static void bad_flags_and_devices_are_refused(void **state) {
    (void)state;
    CUcontext context;
    FAILS(INVALID_VALUE, cuCtxCreate(&context, NULL, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD, 0));
    FAILS(INVALID_VALUE, cuCtxCreate(&context, NULL, 0x1000, 0));
    FAILS(INVALID_VALUE, cuCtxCreate(NULL, NULL, 0, 0));
    FAILS(INVALID_DEVICE, cuCtxCreate(&context, NULL, 0, 1));
}

static void *expect_no_context(void *result) {
    CUdeviceptr address;
    *(CUresult *)result = cuMemAlloc(&address, 4);
    return NULL;
}

static void each_thread_has_a_stack_of_contexts(void **state) {
    CUcontext inner, current;
    OK(cuCtxCreate(&inner, NULL, 0, 0));
    OK(cuCtxPushCurrent(*state));
    OK(cuCtxPopCurrent(&current));
    assert_ptr_equal(current, *state);
    OK(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, inner);

    pthread_t thread;
    CUresult elsewhere;
    assert_int_equal(pthread_create(&thread, NULL, expect_no_context, &elsewhere), 0);
    pthread_join(thread, NULL);
    FAILS(INVALID_CONTEXT, elsewhere);

    OK(cuCtxDestroy(inner));
    OK(cuCtxGetCurrent(&current));
    assert_ptr_equal(current, *state);
}

static void a_primary_context_keeps_its_handle_across_a_reset(void **state) {
    (void)state;
    CUcontext primary, again;
    unsigned long long first_id, second_id;
    unsigned flags;
    int active;
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    OK(cuCtxPushCurrent(primary));
    OK(cuCtxGetId(NULL, &first_id));
    CUdeviceptr old = new_device_int(1);
    OK(cuDevicePrimaryCtxReset(0));
    FAILS(CONTEXT_IS_DESTROYED, cuCtxSynchronize());

    OK(cuDevicePrimaryCtxRetain(&again, 0));
    assert_ptr_equal(again, primary);
    OK(cuCtxGetId(NULL, &second_id));
    assert_int_not_equal(first_id, second_id);
    FAILS(INVALID_VALUE, cuMemFree(old));

    for (int retains = 2; retains--;) {
        OK(cuDevicePrimaryCtxRelease(0));
        OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
        assert_int_equal(active, retains);
    }
    OK(cuCtxPopCurrent(NULL));
}

static void a_fault_ends_its_own_context_only(void **state) {
    (void)state;
    CUcontext doomed;
    CUdeviceptr healthy = new_device_int(20);
    OK(cuCtxCreate(&doomed, NULL, 0, 0));
    int *gate = close_gate(new_stream(CU_STREAM_NON_BLOCKING)), *heap = calloc(1, sizeof *heap);
    OK(launch_affine(NULL, address_of(heap), 1, 1));
    FAILS(ILLEGAL_ADDRESS, cuCtxSynchronize());
    FAILS(ILLEGAL_ADDRESS, cuMemsetD8(address_of(gate), 1, 1));
    assert_int_equal(*heap, 0);
    free(heap);
    OK(cuCtxDestroy(doomed));
    OK(launch_affine(NULL, healthy, 2, 2));
    assert_int_equal(read_int(healthy), 42);
}

static void limits_read_back(void **state) {
    (void)state;
    size_t value;
    OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 4096));
    OK(cuCtxGetLimit(&value, CU_LIMIT_STACK_SIZE));
    assert_int_equal(value, 4096);
    FAILS(INVALID_VALUE, cuCtxSetLimit(CU_LIMIT_STACK_SIZE, (size_t)1 << 40));
    FAILS(INVALID_VALUE, cuCtxGetLimit(&value, (CUlimit)99));
}

static void refuse_everywhere(void *handle, CUresult as_event) {
    CUfunction function;
    CUgraphNodeType type;
    size_t count;
    float time;
    FAILS(INVALID_HANDLE, cuStreamSynchronize(handle));
    FAILS(INVALID_HANDLE, cuStreamDestroy(handle));
    assert_int_equal(cuEventRecord(handle, NULL), as_event);
    assert_int_equal(cuEventElapsedTime(&time, handle, handle), as_event);
    assert_int_equal(cuEventDestroy(handle), as_event);
    FAILS(INVALID_HANDLE, cuModuleGetFunction(&function, handle, "affine"));
    FAILS(INVALID_HANDLE, cuModuleUnload(handle));
    FAILS(INVALID_HANDLE, cuLibraryUnload(handle));
    FAILS(INVALID_HANDLE, cuLinkDestroy(handle));
    FAILS(INVALID_HANDLE, cuLaunchKernel(handle, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    FAILS(INVALID_HANDLE, cuArrayDestroy(handle));
    FAILS(INVALID_HANDLE, cuMipmappedArrayDestroy(handle));
    FAILS(INVALID_CONTEXT, cuCtxSetCurrent(handle));
    FAILS(INVALID_CONTEXT, cuCtxDestroy(handle));
    FAILS(INVALID_VALUE, cuGraphGetNodes(handle, NULL, &count));
    FAILS(INVALID_VALUE, cuGraphNodeGetType(handle, &type));
    FAILS(INVALID_VALUE, cuGraphLaunch(handle, NULL));
    FAILS(INVALID_VALUE, cuMemPoolDestroy(handle));
    FAILS(INVALID_VALUE, cuMemRelease(address_of(handle)));
    FAILS(INVALID_VALUE, cuTexObjectDestroy(address_of(handle)));
    FAILS(INVALID_VALUE, cuMemFree(address_of(handle)));
}

static void stale_and_made_up_handles_are_refused(void **state) {
    (void)state;
    CUcontext context;
    CUmodule module;
    CUfunction function;
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec exec;
    OK(cuCtxCreate(&context, NULL, 0, 0));
    OK(cuModuleLoadData(&module, kernels_ptx));
    OK(cuModuleGetFunction(&function, module, "affine"));
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddEmptyNode(&node, graph, NULL, 0));
    OK(cuGraphInstantiate(&exec, graph, 0));
    CUevent event = new_event(0);
    void *handles[] = {context, module,        function,           graph,      node,
                       exec,    new_stream(0), (void *)0xdeadbeef, (void *)-1, &context};
    FAILS(INVALID_HANDLE, cuStreamQuery((CUstream)module));
    OK(cuGraphExecDestroy(exec));
    OK(cuGraphDestroy(graph));
    OK(cuCtxDestroy(context));
    for (int i = 0; i < 100; i++) new_stream(0);
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        refuse_everywhere(handles[i], CUDA_ERROR_INVALID_HANDLE);
    refuse_everywhere(event, CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_wait_policy_waits),
        TEST(bad_flags_and_devices_are_refused),
        TEST(each_thread_has_a_stack_of_contexts),
        TEST(a_primary_context_keeps_its_handle_across_a_reset),
        TEST(a_fault_ends_its_own_context_only),
        TEST(limits_read_back),
        TEST(stale_and_made_up_handles_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
