#include "measure.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool any_failed;
static clockid_t chosen_clock = CLOCK_MONOTONIC;

void count_cpu_time(void) { chosen_clock = CLOCK_PROCESS_CPUTIME_ID; }

noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("heddle-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

double now_ms(void) {
    struct timespec now;
    clock_gettime(chosen_clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

void *allocate(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, 256, bytes) != 0) fail("out of memory");
    return memory;
}

bool measurements_failed(void) { return any_failed; }

Figures measure_apart(Measurement *measurement, const void *subject, const char *setting) {
    int channel[2];
    if (pipe(channel) != 0) fail("cannot make a pipe");
    fflush(stdout);
    pid_t child = fork();
    if (child < 0) fail("cannot fork");
    Figures figures;
    if (child == 0) {
        if (setting) putenv((char *)setting);
        figures = measurement(subject);
        exit(write(channel[1], &figures, sizeof figures) != sizeof figures);
    }
    close(channel[1]);
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 ||
        read(channel[0], &figures, sizeof figures) != sizeof figures) {
        if (WIFSIGNALED(status)) fprintf(stderr, "heddle-bench: %s\n", strsignal(WTERMSIG(status)));
        figures = (Figures){{NAN, NAN, NAN}};
        any_failed = true;
    }
    close(channel[0]);
    return figures;
}

typedef struct {
    const Workload *workload;
    const Device *device;
    int runs;
} Trial;

static double run_loop(const Workload *workload, const Job *job, void *const *memory) {
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const Buffer *buffer = &job->buffers[i];
        if (buffer->role == UPDATED) memcpy(memory[i], buffer->initial, buffer_bytes(buffer));
    }
    double start = now_ms();
    workload->loop(memory);
    return now_ms() - start;
}

static double run_launches(const Device *device, const Job *job, void **kernels, void **memory) {
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const Buffer *buffer = &job->buffers[i];
        if (buffer->role == UPDATED)
            device->upload(memory[i], buffer->initial, buffer_bytes(buffer));
    }
    device->finish();
    double start = now_ms();
    for (size_t i = 0; i < job->launches.count; i++)
        device->launch(kernels[i], &job->launches.items[i], memory);
    device->finish();
    return now_ms() - start;
}

static double time_device(const Trial *trial, const Job *job, void *const *expected) {
    const Device *device = trial->device;
    device->open();
    void *memory[JOB_MAX_BUFFERS] = {0};
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        memory[i] = device->allocate(&job->buffers[i]);
        device->upload(memory[i], job->buffers[i].initial, buffer_bytes(&job->buffers[i]));
    }
    void **kernels = (void **)allocate(job->launches.count * sizeof(void *));
    for (size_t i = 0; i < job->launches.count; i++)
        kernels[i] = device->find_kernel(job->launches.items[i].kernel);

    run_launches(device, job, kernels, memory);
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const Buffer *buffer = &job->buffers[i];
        if (buffer->role == INPUT) continue;
        void *got = allocate(buffer_bytes(buffer));
        device->download(got, memory[i], buffer_bytes(buffer));
        if (!job_results_match(job, buffer, got, expected[i]))
            fail("%s: wrong results in buffer %u", trial->workload->name, i);
        free(got);
    }
    double best = INFINITY;
    for (int run = 0; run < trial->runs; run++)
        best = fmin(best, run_launches(device, job, kernels, memory));
    free((void *)kernels);
    return best;
}

static Figures run_trial(const void *subject) {
    const Trial *trial = subject;
    Job job = {0};
    trial->workload->describe(&job);
    void *host[JOB_MAX_BUFFERS] = {0};
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        const Buffer *buffer = &job.buffers[i];
        host[i] = buffer->role == INPUT ? buffer->initial : allocate(buffer_bytes(buffer));
    }
    double best = run_loop(trial->workload, &job, host);
    if (trial->device) return (Figures){{time_device(trial, &job, host)}};
    for (int run = 0; run < trial->runs; run++)
        best = fmin(best, run_loop(trial->workload, &job, host));
    return (Figures){{best}};
}

double time_workload(const Workload *workload, const Device *device, const char *setting,
                     int runs) {
    return measure_apart(run_trial, &(Trial){workload, device, runs}, setting).value[0];
}
