/* The start and the end of a checked process. */
#include "base/diagnostic.h"
#include "check/host.h"
#include "check/kernel.h"
#include "check/report.h"

#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_PATIENCE_MILLISECONDS = 10000 };

uint64_t check_window;

static pid_t checked_process; /* a forked child leaves the report to its parent */

static const CheckHooks hooks = {
    .engine = &kernel_observer,
    .stream_create = check_stream_create,
    .command_create = check_command_create,
    .command_place = check_command_place,
    .call_site = check_call_site,
    .command_after = check_command_after,
    .command_finish = check_command_finish,
    .command_drop = check_command_drop,
    .host_after = check_host_after,
    .host_before = check_host_before,
    .flag_write = check_flag_write,
    .flag_read = check_flag_read,
    .launch = check_launch,
    .copy = check_copy,
    .fill = check_fill,
    .host_function_queue = check_host_function_queue,
    .host_function_start = check_host_function_start,
    .host_function_end = check_host_function_end,
    .allocate = check_allocate,
    .free = check_free,
    .abandon = check_abandon,
    .module_unload = check_module_unload,
};

void check_give_up(const char *reason) {
    static atomic_bool has_given_up;
    complain("the checker has to stop: %s", reason);
    _exit(atomic_exchange(&has_given_up, true) ? EXIT_FAILURE : report_close() ?: EXIT_FAILURE);
}

/* The process is lost either way, so this dares what a handler should not. */
static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (getpid() == checked_process) {
        if (number == SIGSEGV) host_fault(info->si_addr);
        host_flush();
        report_note_crash();
        int status = report_close();
        if (status) {
            complain("the program then ended with SIG%s", sigabbrev_np(number));
            if (ftrylockfile(stdout) == 0) fflush(stdout);
            _exit(status);
        }
    }
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((constructor)) static void start_checking(void) {
    checked_process = getpid();
    /* The first backtrace loads a library, which later ones could not do safely. */
    void *frame;
    backtrace(&frame, 1);
    report_open();
    check_window = heddle_check_install(&hooks);
    if (!check_window) check_give_up("the device has no address space");
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO},
                  NULL);
}

/* Work that the program never waited for may still race with what it did. */
static void await_commands(void) {
    for (int waited = 0; commands_are_pending(); waited++) {
        if (waited == EXIT_PATIENCE_MILLISECONDS) {
            complain("the program left work running on the device; the rest of it was not checked");
            return;
        }
        usleep(1000);
    }
}

/* This runs after the program's own destructors. */
__attribute__((destructor)) static void end_checking(void) {
    if (getpid() != checked_process) return;
    host_flush();
    await_commands();
    fflush(NULL);
    report_leaks();
    int status = report_close();
    if (status) _exit(status);
}
