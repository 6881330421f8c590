/* What the system lets this process use. Each call reads the system's files again. */
#pragma once

#include <stddef.h>

/* By affinity and the cgroup's quota; at least 1. */
unsigned resources_cpus(void);
/* In bytes: the machine's, or the cgroup's limit. */
size_t resources_memory(void);
/* What can be had now without swapping, and within `ulimit -d` with room to spare. */
size_t resources_available_memory(void);

typedef struct {
    char text[256];
} SystemFact;

/* Empty when it is unknown. */
SystemFact resources_processor_name(void);
