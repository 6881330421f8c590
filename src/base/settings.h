/* The HEDDLE_* environment variables. */
#pragma once

#include <limits.h>
#include <stdbool.h>

enum { SETTINGS_MAX_THREADS = 1024, SETTINGS_MAX_DEVICES = 16 };

typedef enum { DEVICE_CHOICE_AUTO, DEVICE_CHOICE_CPU, DEVICE_CHOICE_GPU } DeviceChoice;

typedef struct {
    DeviceChoice device; /* HEDDLE_DEVICE */
    unsigned threads;    /* HEDDLE_THREADS, else the CPUs that affinity and the cgroup allow */
    unsigned devices;    /* HEDDLE_DEVICES */
    const char *cpu;     /* HEDDLE_ISA as LLVM's name of a processor; NULL for this machine's */
    bool shapes;         /* HEDDLE_SHAPES */
    bool gpu_patterns;   /* HEDDLE_GPU_PATTERNS */
    bool under_valgrind;
    /* HEDDLE_CACHE, else under XDG_CACHE_HOME or HOME, else empty. It may not exist yet. */
    char cache[PATH_MAX];
} Settings;

/* Read once, on first use, from any thread. A bad value gets a message and the default. */
const Settings *settings(void);
