#include "base/resources.h"

#include "base/text.h"

#include <limits.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* What follows `key` and its colon on the first line that begins with it, or else nothing. */
static SystemFact read_fact(const char *folder, const char *name, const char *key) {
    SystemFact fact = {0};
    char line[PATH_MAX + 32];
    snprintf(line, sizeof line, "%s/%s", folder, name);
    FILE *file = fopen(line, "re");
    if (!file) return fact;
    while (fgets(line, sizeof line, file)) {
        if (!starts_with(line, key)) continue;
        const char *value = line + strlen(key) + strspn(line + strlen(key), " \t:");
        snprintf(fact.text, sizeof fact.text, "%.*s", (int)strcspn(value, "\n"), value);
        break;
    }
    fclose(file);
    return fact;
}

static long long read_number(const char *folder, const char *name, const char *key) {
    return strtoll(read_fact(folder, name, key).text, NULL, 10);
}

/* A bound that is not positive is none. */
static size_t within(size_t value, long long bound) {
    return bound > 0 && (size_t)bound < value ? (size_t)bound : value;
}

/* Reads one cgroup's limit, in either version's files. */
typedef long long GroupLimit(const char *folder);

static long long cpu_limit(const char *folder) {
    SystemFact both = read_fact(folder, "cpu.max", "");
    char *rest;
    long long quota = strtoll(both.text, &rest, 10), period = strtoll(rest, NULL, 10);
    if (!period) {
        quota = read_number(folder, "cpu.cfs_quota_us", "");
        period = read_number(folder, "cpu.cfs_period_us", "");
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

static long long memory_limit(const char *folder) {
    return read_number(folder, "memory.max", "")
               ?: read_number(folder, "memory.limit_in_bytes", "");
}

static size_t within_ancestors(size_t value, const char *mount, const char *group,
                               GroupLimit *limit) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", mount, group);
    for (; strlen(folder) >= strlen(mount); *strrchr(folder, '/') = '\0')
        value = within(value, limit(folder));
    return value;
}

/* line = id ":" controllers ":" group, where the second version names no controllers */
static size_t within_cgroups(size_t value, const char *controller, GroupLimit *limit) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups) return value;
    char line[PATH_MAX / 2], mount[64];
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        for (const char *name; group && (name = strsep(&controllers, ","));) {
            if (*name && strcmp(name, controller) != 0) continue;
            snprintf(mount, sizeof mount, "/sys/fs/cgroup%s%s", *name ? "/" : "", name);
            value = within_ancestors(value, mount, group, limit);
        }
    }
    fclose(groups);
    return value;
}

unsigned resources_cpus(void) {
    cpu_set_t set;
    long online =
        sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    return within_cgroups(online < 1 ? 1 : online, "cpu", cpu_limit);
}

size_t resources_memory(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return within_cgroups(machine, "memory", memory_limit);
}

size_t resources_available_memory(void) {
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_DATA, &data);
    size_t bytes =
        within(resources_memory(), read_number("/proc", "meminfo", "MemAvailable") << 10);
    return within(bytes, (long long)(data.rlim_cur / 2));
}

SystemFact resources_processor_name(void) { return read_fact("/proc", "cpuinfo", "model name"); }
