#include "base/settings.h"

#include "base/diagnostic.h"
#include "base/machine.h"
#include "base/resources.h"
#include "base/vec.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Settings current;

/* NULL when unset or empty. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static unsigned read_number(const char *name, unsigned least, unsigned most, unsigned usual) {
    const char *text = variable(name);
    if (!text) return usual;
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (!errno && !*end && value >= least && value <= most) return (unsigned)value;
    complain("%s=%s is not a number from %u to %u; using %u", name, text, least, most, usual);
    return usual;
}

static DeviceChoice read_device(void) {
    static const char *const names[] = {
        [DEVICE_CHOICE_AUTO] = "auto", [DEVICE_CHOICE_CPU] = "cpu", [DEVICE_CHOICE_GPU] = "gpu"};
    const char *text = variable("HEDDLE_DEVICE");
    if (!text) return DEVICE_CHOICE_AUTO;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(text, names[i])) return (DeviceChoice)i;
    complain("HEDDLE_DEVICE=%s is none of auto, cpu and gpu; using auto", text);
    return DEVICE_CHOICE_AUTO;
}

static const char *read_cpu(void) {
    const char *text = variable("HEDDLE_ISA");
    /* The compiler runs outside Valgrind, and would use instructions that it does not know. */
    if (!text && current.under_valgrind) text = "sse4";
    if (!text || !strcasecmp(text, "native")) return NULL;
    bool runs_here = false;
    const char *cpu = machine_isa_cpu(text, &runs_here);
    if (!cpu)
        complain("HEDDLE_ISA=%s is none of native, " MACHINE_ISA_NAMES "; using native", text);
    else if (!runs_here)
        complain("HEDDLE_ISA=%s needs instructions that this processor lacks; using native", text);
    return runs_here ? cpu : NULL;
}

/* Absolute, so that it survives a change of directory. */
static void read_cache(char path[PATH_MAX]) {
    const char *base = variable("HEDDLE_CACHE"), *below = "";
    if (!base) base = variable("XDG_CACHE_HOME"), below = "/heddle";
    if (!base) base = variable("HOME"), below = "/.cache/heddle";
    if (!base) return;
    char here[PATH_MAX] = "";
    if (*base != '/' && !getcwd(here, sizeof here)) return;
    if (snprintf(path, PATH_MAX, "%s%s%s%s", here, *here ? "/" : "", base, below) < PATH_MAX / 2)
        return;
    complain("the cache folder's path is too long; going on without a cache");
    *path = '\0';
}

static void read_settings(void) {
    const char *preloaded = variable("LD_PRELOAD");
    current.under_valgrind = preloaded && strstr(preloaded, "vgpreload_core");
    current.device = read_device();
    unsigned cpus = resources_cpus();
    current.threads = read_number("HEDDLE_THREADS", 1, SETTINGS_MAX_THREADS,
                                  cpus < SETTINGS_MAX_THREADS ? cpus : SETTINGS_MAX_THREADS);
    current.devices = read_number("HEDDLE_DEVICES", 1, SETTINGS_MAX_DEVICES, 1);
    current.cpu = read_cpu();
    current.shapes = read_number("HEDDLE_SHAPES", 0, 1, 1);
    current.gpu_patterns = read_number("HEDDLE_GPU_PATTERNS", 0, 1, 0);
    read_cache(current.cache);
}

const Settings *settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &current;
}
