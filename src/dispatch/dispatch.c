/* Chooses the device at the first cuInit, and builds the table that every call goes through. */
#include "dispatch/dispatch.h"

#include "api/cpu_entries.h"
#include "api/errors.h"
#include "base/settings.h"
#include "check/hooks.h"
#include "dispatch/exports.h"
#include "dispatch/launch_refusals.h"
#include "dispatch/nvidia.h"
#include "trace/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static pthread_once_t choice = PTHREAD_ONCE_INIT;
static CUresult choice_result = CUDA_ERROR_NOT_INITIALIZED;
static bool on_gpu;

/* What the program's own code asks of a device. */
static atomic_int needed_capability;
static atomic_bool needs_checker;

/* Stand-ins take the place of entries of any signature, and read no argument. */
#define STAND_IN __attribute__((no_sanitize("undefined"))) static CUresult
#define AS_ENTRY(name, function) ((__typeof__(name) *)(void (*)(void))(function))

STAND_IN not_initialized(void) { return CUDA_ERROR_NOT_INITIALIZED; }

static CUresult refuse(const char *name, atomic_bool *told) {
    if (!atomic_exchange(told, true))
        complain("%s is not supported %s", name, on_gpu ? "by this GPU's driver" : "on the CPU");
    return CUDA_ERROR_NOT_SUPPORTED;
}

#define ENTRY(name)                                                                                \
    STAND_IN refuse_##name(void) {                                                                 \
        static atomic_bool told;                                                                   \
        return refuse(#name, &told);                                                               \
    }
#include "api/driver_entries.def"

static DriverTable cpu_table(void) {
    return (DriverTable){
#define ENTRY(name) .name = cpu_##name,
#include "api/driver_entries.def"
    };
}

/* Fills the entries that dispatch does not serve itself. */
/* NOLINTNEXTLINE(readability-function-size): the list of entry points expands here. */
static void adopt(const DriverTable *chosen) {
#define ENTRY(name)                                                                                \
    if (driver.name == AS_ENTRY(name, not_initialized))                                            \
        driver.name = chosen->name ? chosen->name : AS_ENTRY(name, refuse_##name);
#include "api/driver_entries.def"
}

static CUresult start_device(DriverTable *table) {
    DeviceChoice wanted = needs_checker || checker ? DEVICE_CHOICE_CPU : settings()->device;
    if (wanted != DEVICE_CHOICE_CPU) {
        Diagnostic why_not = {0};
        on_gpu = nvidia_start(table, needed_capability, &why_not);
        if (on_gpu) return CUDA_SUCCESS;
        if (wanted == DEVICE_CHOICE_GPU) {
            complain("HEDDLE_DEVICE is gpu, but %s", why_not.text);
            return CUDA_ERROR_NO_DEVICE;
        }
    }
    *table = cpu_table();
    return table->cuInit ? table->cuInit(0) : CUDA_ERROR_NO_DEVICE;
}

static void choose(void) {
    DriverTable table = {0};
    choice_result = start_device(&table);
    if (choice_result != CUDA_SUCCESS) return;
    adopt(&table);
    launch_refusals_install(&driver);
    trace_install(&driver);
}

static CUresult initialize(unsigned flags) {
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    pthread_once(&choice, choose);
    return choice_result;
}

static CUresult get_version(int *version) {
    if (!version) return CUDA_ERROR_INVALID_VALUE;
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

static CUresult give_text(const char **out, const char *text) {
    if (out) *out = text;
    return out && text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult get_error_name(CUresult error, const char **name) {
    return give_text(name, driver_error_name(error));
}

static CUresult get_error_text(CUresult error, const char **text) {
    return give_text(text, driver_error_text(error));
}

/* Initialised as data, since a program's static constructors may call before any of ours ran. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Woverride-init"
__attribute__((used)) DriverTable driver = {
#define ENTRY(name) .name = AS_ENTRY(name, not_initialized),
#include "api/driver_entries.def"
    .cuInit = initialize,
    .cuDriverGetVersion = get_version,
    .cuGetErrorName = get_error_name,
    .cuGetErrorString = get_error_text,
    .cuGetProcAddress = exports_find,
};
#pragma GCC diagnostic pop

bool dispatch_on_gpu(void) { return on_gpu; }

void dispatch_expect_image(const Image *image) {
    if (image->flags & IMAGE_CHECKED) needs_checker = true;

    static const char directive[] = ".target sm_";
    const char *target = strstr(image->ptx, directive);
    int capability = target ? (int)strtol(target + strlen(directive), NULL, 10) : 0;
    int known = needed_capability;
    while (known < capability &&
           !atomic_compare_exchange_weak(&needed_capability, &known, capability)) {
    }
}
