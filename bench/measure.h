/* Taking measurements. Each runs in a process of its own, so that it can have its own settings and
 * never shares the cores with another library's spinning threads. */
#pragma once

#include "device.h"

#include <stdnoreturn.h>

typedef struct {
    double value[3];
} Figures;

typedef Figures Measurement(const void *subject);

/* `setting` is NAME=VALUE, or NULL. A measurement that fails gives NaNs. */
Figures measure_apart(Measurement *measurement, const void *subject, const char *setting);
/* Whether any has failed. */
bool measurements_failed(void);

/* The best time of `runs`, in milliseconds, once the results agree with the plain loop's. With no
 * device, the time of that loop. */
double time_workload(const Workload *workload, const Device *device, const char *setting, int runs);

double now_ms(void);
/* From then on, now_ms gives the process's CPU time, which other programs disturb less. */
void count_cpu_time(void);
void *allocate(size_t bytes);
noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
