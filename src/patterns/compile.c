#include "patterns/compile.h"

#include "base/image.h"
#include "base/map.h"
#include "base/toolkit.h"
#include "base/vec.h"
#include "check/hooks.h"
#include "dispatch/dispatch.h"
#include "patterns/embedded.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_EXPRESSION_BYTES = 1 << 16 };

#define FOR_NVRTC_FUNCTIONS(X)                                                                     \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)                                                                                 \
    X(nvrtcDestroyProgram)

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
    FOR_NVRTC_FUNCTIONS(DECLARE)
} Nvrtc;

/* Heddle's own needs clang. A machine with a GPU may have one of these instead. */
static const char *const nvidia_libraries[] = {"libnvrtc.so.13", "libnvrtc.so.12",
                                               "/usr/local/cuda/lib64/libnvrtc.so"};

/* Held while compiling, so that each source is compiled once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map images; /* by hash */

static const char *embedded_ptx(const char *file) {
    for (size_t i = 0; i < embedded_file_count; i++) {
        const char *name = embedded_files[i].name;
        if (starts_with(name, file) && !strcmp(name + strlen(file), ".ptx"))
            return embedded_files[i].text;
    }
    return NULL;
}

/* A library that opens stays open. */
static bool open_nvrtc(const char *path, Nvrtc *nvrtc) {
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    bool complete = library;
#define FIND(name) complete = complete && (*(void **)&nvrtc->name = dlsym(library, #name));
    FOR_NVRTC_FUNCTIONS(FIND)
    return complete;
}

static nvrtcResult create_program(const Nvrtc *nvrtc, const char *source, nvrtcProgram *program) {
    const char *names[embedded_file_count], *texts[embedded_file_count];
    int count = 0;
    for (size_t i = 0; i < embedded_file_count; i++) {
        if (ends_with(embedded_files[i].name, ".ptx")) continue;
        names[count] = embedded_files[i].name;
        texts[count++] = embedded_files[i].text;
    }
    return nvrtc->nvrtcCreateProgram(program, source, "patterns.cu", count, texts, names);
}

/* The PTX; for the checker, in an image which says that every access is kept. */
static char *take_image(const Nvrtc *nvrtc, nvrtcProgram program) {
    size_t bytes = 0;
    char *ptx = nvrtc->nvrtcGetPTXSize(program, &bytes) ? NULL : malloc(bytes);
    if (ptx) nvrtc->nvrtcGetPTX(program, ptx);
    if (!ptx || !checker) return ptx;

    Text image = {0};
    image_write(&image, &(Image){IMAGE_CHECKED, ptx, bytes - 1, IMAGE_VERSION});
    free(ptx);
    if (image.failed) text_free(&image);
    return image.data;
}

static char *take_log(const Nvrtc *nvrtc, nvrtcProgram program) {
    size_t bytes = 0;
    char *log = nvrtc->nvrtcGetProgramLogSize(program, &bytes) ? NULL : calloc(1, bytes + 1);
    if (log) nvrtc->nvrtcGetProgramLog(program, log);
    return log;
}

typedef struct {
    char *image, *log;
    bool rejected; /* the source is at fault, and not the compiler */
} Outcome;

static void try_compiler(const char *path, const char *source, Outcome *outcome) {
    const char *options[] = {"--gpu-architecture=compute_75", "--std=c++17", "--check"};
    Nvrtc nvrtc;
    nvrtcProgram program = NULL;
    if (outcome->image || outcome->rejected || !open_nvrtc(path, &nvrtc) ||
        create_program(&nvrtc, source, &program) != NVRTC_SUCCESS)
        return;

    int option_count = (int)COUNT_OF(options) - !checker;
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, option_count, options);
    if (result == NVRTC_SUCCESS) outcome->image = take_image(&nvrtc, program);
    outcome->rejected = result == NVRTC_ERROR_COMPILATION;
    free(outcome->log);
    outcome->log = take_log(&nvrtc, program);
    nvrtc.nvrtcDestroyProgram(&program);
}

static char *compile(Call *call, const char *source) {
    Outcome outcome = {0};
    char *own_library = toolkit_path("lib64/libnvrtc.so.13");
    try_compiler(own_library, source, &outcome);
    free(own_library);
    for (size_t i = 0; dispatch_on_gpu() && i < COUNT_OF(nvidia_libraries); i++)
        try_compiler(nvidia_libraries[i], source, &outcome);

    const char *log = outcome.log ? outcome.log : "libnvrtc was not found";
    if (outcome.rejected)
        call_fail(call, HD_BAD_EXPRESSION, "%s", log);
    else if (!outcome.image)
        call_fail(call, HD_NO_COMPILER, "cannot compile kernels: %s", log);
    free(outcome.log);
    return outcome.image;
}

Hash module_hash(Module module) {
    return hash_string((Hash){0}, module.source ? module.source : module.file);
}

const void *module_image(Call *call, Module module) {
    /* The checker needs kernels that were built for it. */
    if (!module.source && !checker) return embedded_ptx(module.file);

    u64 key = module_hash(module).low | 1;
    pthread_mutex_lock(&lock);
    char *image = map_get(&images, key);
    if (!image) {
        char include[NAME_MAX];
        if (!module.source) snprintf(include, sizeof include, "#include \"%s.cu\"\n", module.file);
        image = compile(call, module.source ? module.source : include);
        if (image && !map_put(&images, key, image)) {
            free(image);
            image = NULL;
            call_fail(call, HD_OUT_OF_MEMORY, "out of host memory");
        }
    }
    pthread_mutex_unlock(&lock);
    return image;
}

void source_add(Text *source, ...) {
    va_list strings;
    va_start(strings, source);
    for (const char *string; (string = va_arg(strings, const char *));) text_add(source, string);
    va_end(strings);
}

void source_begin(const Call *call, Text *source) {
    source_add(source, call->tuning->cpu_kernels ? "#define ON_CPU\n" : "",
               "#include \"expression.cuh\"\n", NULL);
}

void source_add_body(Call *call, Text *source, const char *field, const char *expression) {
    if (!expression)
        call_fail(call, HD_INVALID_ARGUMENT, "%s is NULL", field);
    else if (strnlen(expression, MAX_EXPRESSION_BYTES + 1) > MAX_EXPRESSION_BYTES)
        call_fail(call, HD_INVALID_ARGUMENT, "%s is longer than %d bytes", field,
                  MAX_EXPRESSION_BYTES);
    else
        source_add(source, " { return (\n#line 1 \"", field, "\"\n", expression, "\n); }\n", NULL);
}

bool source_end(Call *call, Text *source, const char *kernels) {
    source_add(source, "#include \"", kernels, "\"\n", NULL);
    if (source->failed) return call_fail(call, HD_OUT_OF_MEMORY, "out of host memory");
    return call->status == HD_OK;
}
