/* The driver as a guest in a process: crashes, exits, forks and idleness. */
#include "support.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void read_device_pointer(void) {
    enter_context(NULL);
    printf("%d\n", *(volatile int *)(uintptr_t)new_device_int(1));
}

static void a_device_pointer_faults_on_the_host(void **state) {
    (void)state;
    Outcome outcome = run_alone(read_device_pointer);
    assert_true(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGSEGV);
    assert_non_null(strstr(outcome.errors, "device pointer"));
}

static void give_kernel_a_malloc_pointer(void) {
    enter_context(NULL);
    OK(launch_affine(NULL, address_of(calloc(1, sizeof(int))), 1, 1));
    FAILS(ILLEGAL_ADDRESS, cuCtxSynchronize());
}

static void a_malloc_pointer_faults_in_a_kernel(void **state) {
    (void)state;
    Outcome outcome = run_alone(give_kernel_a_malloc_pointer);
    assert_int_equal(outcome.status, 0);
    assert_non_null(strstr(outcome.errors, "'affine'"));
    assert_non_null(strstr(outcome.errors, "host pointer"));
}

static void never_return(void *unused) {
    (void)unused;
    for (;;) pause();
}

static void leave_work_behind(void) {
    enum { SIZE = 64 << 20 };
    CUdeviceptr address;
    enter_context(NULL);
    OK(cuMemAlloc(&address, SIZE));
    OK(launch_affine(NULL, address, 1, 1));
    OK(cuCtxSynchronize());
    close_gate(new_stream(0));
    OK(cuLaunchHostFunc(new_stream(0), never_return, NULL));
    CUstream stream = new_stream(0);
    for (int i = 0; i < 100; i++) {
        OK(cuMemsetD8Async(address, 0, SIZE, stream));
        OK(launch_affine(stream, address, 1, 1));
    }
}

static void a_process_exits_with_work_in_flight(void **state) {
    (void)state;
    assert_succeeds_alone(leave_work_behind);
}

static void use_cuda_after_fork(void) {
    FAILS(NOT_INITIALIZED, cuCtxSynchronize());
    FAILS(NOT_INITIALIZED, cuStreamQuery(NULL));
}

static void fork_beside_a_kernel(void) {
    enter_context(NULL);
    CUdeviceptr value = new_device_int(4);
    int *gate = close_gate(NULL);
    OK(launch_affine(NULL, value, 10, 2));
    Outcome child = run_alone(use_cuda_after_fork);
    assert_int_equal(child.status, 0);
    assert_non_null(strstr(child.errors, "forked"));
    open_gate(gate);
    assert_int_equal(read_int(value), 42);
}

static void a_forked_child_is_refused_and_its_parent_unharmed(void **state) {
    (void)state;
    assert_succeeds_alone(fork_beside_a_kernel);
}

static void share_beyond_the_limit_on_files(void) {
    CUipcMemHandle handle;
    enter_context(NULL);
    CUdeviceptr value = new_device_int(5);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    FAILS(OPERATING_SYSTEM, cuIpcGetMemHandle(&handle, value));
    assert_int_equal(read_int(value), 5);
}

static void a_limit_on_files_refuses_sharing_and_ends_nothing(void **state) {
    (void)state;
    Outcome outcome = run_alone(share_beyond_the_limit_on_files);
    assert_int_equal(outcome.status, 0);
    assert_non_null(strstr(outcome.errors, "ulimit -f"));
}

/* How often the other threads have been put on a core, or -1 while one is running. */
static long count_wakings(void) {
    long wakings = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) abort();
    for (struct dirent *task; wakings >= 0 && (task = readdir(tasks));) {
        char path[300], line[256];
        if (task->d_name[0] == '.' || strtol(task->d_name, NULL, 10) == getpid()) continue;
        snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
        FILE *file = fopen(path, "re");
        while (file && wakings >= 0 && fgets(line, sizeof line, file)) {
            if (strstr(line, "ctxt_switches:")) wakings += strtol(strchr(line, ':') + 1, NULL, 10);
            if (strstr(line, "State:\tR")) wakings = -1;
        }
        if (file) fclose(file);
    }
    closedir(tasks);
    return wakings;
}

static void do_nothing(void *unused) { (void)unused; }

static void work_and_rest(void) {
    CUdeviceptr address;
    enter_context(NULL);
    OK(cuMemAlloc(&address, 8 << 20));
    OK(cuMemsetD8(address, 0, 8 << 20));
    OK(launch_affine(NULL, address, 1, 1));
    OK(cuLaunchHostFunc(NULL, do_nothing, NULL));
    OK(cuCtxSynchronize());
    /* A thread that spins or polls keeps this loop from ever ending. */
    alarm(60);
    for (long before = -1, now; (now = count_wakings()) < 0 || now != before; before = now)
        usleep(100000);
}

static void an_idle_device_uses_no_cpu(void **state) {
    (void)state;
    assert_succeeds_alone(work_and_rest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_pointer_faults_on_the_host),
        cmocka_unit_test(a_malloc_pointer_faults_in_a_kernel),
        cmocka_unit_test(a_process_exits_with_work_in_flight),
        cmocka_unit_test(a_forked_child_is_refused_and_its_parent_unharmed),
        cmocka_unit_test(a_limit_on_files_refuses_sharing_and_ends_nothing),
        cmocka_unit_test(an_idle_device_uses_no_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
