/* Several devices. The environment is read once, so each case is a process of its own. */
#include "support.h"

#include <stdio.h>
#include <string.h>

static CUcontext contexts[3];

static void use_three_devices(void) {
    setenv("HEDDLE_DEVICES", "3", 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    OK(cuInit(0));
    for (int i = 0; i < 3; i++) OK(cuDevicePrimaryCtxRetain(&contexts[i], i));
}

static void on_device(int ordinal) { OK(cuCtxSetCurrent(contexts[ordinal])); }

static void copy_and_wait_across_devices(void) {
    use_three_devices();
    on_device(1);
    CUdeviceptr there = new_device_int(0);
    on_device(0);
    CUdeviceptr here = new_device_int(4);
    CUevent ready = new_event(0);
    int *gate = close_gate(NULL), owner;
    OK(launch_affine(NULL, here, 10, 0));
    OK(cuEventRecord(ready, NULL));

    on_device(1);
    OK(cuCtxSynchronize());
    FAILS(INVALID_HANDLE, cuEventRecord(ready, NULL));
    CUstream stream = new_stream(0);
    OK(cuStreamWaitEvent(stream, ready, 0));
    OK(cuMemcpyPeerAsync(there, contexts[1], here, contexts[0], sizeof(int), stream));
    OK(launch_affine(stream, there, 1, 2));
    FAILS(NOT_READY, cuStreamQuery(stream));
    open_gate(gate);
    assert_int_equal(read_int(there), 42);
    OK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, here));
    assert_int_equal(owner, 0);
}

static void a_blocking_peer_copy_is_ordered_on_both_sides(void) {
    use_three_devices();
    on_device(0);
    CUdeviceptr here = new_device_int(4);
    int *gate = close_gate(NULL);
    OK(launch_affine(NULL, here, 10, 0));
    on_device(1);
    CUdeviceptr there = new_device_int(0);
    on_device(2);
    OK(cuMemcpyPeer(there, contexts[1], here, contexts[0], sizeof(int)));
    on_device(1);
    OK(launch_affine(NULL, there, 1, 2));
    open_gate(gate);
    assert_int_equal(read_int(there), 42);
}

static void touch_a_peer(void) {
    use_three_devices();
    on_device(0);
    CUdeviceptr foreign = new_device_int(4);
    int *pinned = new_pinned_int(0);
    on_device(1);
    FAILS(PEER_ACCESS_NOT_ENABLED, cuCtxDisablePeerAccess(contexts[0]));
    OK(cuCtxEnablePeerAccess(contexts[0], 0));
    FAILS(PEER_ACCESS_ALREADY_ENABLED, cuCtxEnablePeerAccess(contexts[0], 0));
    OK(launch_affine(NULL, foreign, 10, 2));
    OK(cuCtxSynchronize());

    on_device(2);
    OK(launch_affine(NULL, address_of(pinned), 1, 1));
    OK(cuCtxSynchronize());
    OK(launch_affine(NULL, foreign, 0, 0));
    FAILS(ILLEGAL_ADDRESS, cuCtxSynchronize());
    on_device(0);
    OK(launch_affine(NULL, foreign, 1, 0));
    assert_int_equal(read_int(foreign), 42);
}

static void devices_order_their_work(void **state) {
    (void)state;
    assert_succeeds_alone(copy_and_wait_across_devices);
    assert_succeeds_alone(a_blocking_peer_copy_is_ordered_on_both_sides);
}

static void another_devices_memory_needs_peer_access(void **state) {
    (void)state;
    Outcome outcome = run_alone(touch_a_peer);
    assert_int_equal(outcome.status, 0);
    assert_non_null(strstr(outcome.errors, "without peer access"));
}

/* Prints each visible device's bus, which is its place among all of them plus one. */
static void list_devices(void) {
    int count = 0, bus;
    setenv("HEDDLE_DEVICES", "4", 1);
    CUresult status = cuInit(0);
    if (status == CUDA_SUCCESS) OK(cuDeviceGetCount(&count));
    fprintf(stderr, "[%d:", status);
    for (int i = 0; i < count; i++) {
        OK(cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, i));
        fprintf(stderr, " %d", bus - 1);
    }
    fprintf(stderr, "]");
}

static void visible_devices_are_chosen_and_reordered(void **state) {
    (void)state;
    const char *cases[][2] = {{"3,1", "[0: 3 1]"}, {"0, 2,9,1", "[0: 0 2]"}, {"2,-1,0", "[0: 2]"},
                              {"", "[100:]"},      {"-1", "[100:]"},         {"1,1", "[101:]"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        setenv("CUDA_VISIBLE_DEVICES", cases[i][0], 1);
        Outcome outcome = run_alone(list_devices);
        if (!strstr(outcome.errors, cases[i][1])) fail_msg("'%s': %s", cases[i][0], outcome.errors);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_order_their_work),
        cmocka_unit_test(another_devices_memory_needs_peer_access),
        cmocka_unit_test(visible_devices_are_chosen_and_reordered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
