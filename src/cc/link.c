#include "cc/link.h"

#include "base/toolkit.h"
#include "base/vec.h"
#include "cc/device_link.h"
#include "cc/passes.h"

#include <string.h>
#include <unistd.h>

static const char *closed_library(const char *name) {
    static const struct {
        const char *prefix, *title;
    } libraries[] = {{"cublas", "cuBLAS"},     {"cufft", "cuFFT"},   {"cusparse", "cuSPARSE"},
                     {"cusolver", "cuSOLVER"}, {"cudnn", "cuDNN"},   {"cutensor", "cuTENSOR"},
                     {"npp", "NPP"},           {"nvjpeg", "nvJPEG"}, {"nccl", "NCCL"},
                     {"nvidia-ml", "NVML"},    {"cupti", "CUPTI"},   {"nvJitLink", "nvJitLink"},
                     {"nvvm", "libNVVM"},      {"cufile", "cuFile"}, {"curand", "cuRAND"}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (starts_with(name, libraries[i].prefix)) return libraries[i].title;
    return NULL;
}

/* Makefiles often name libraries that a program never calls, so naming one is no error. */
static bool is_left_out(const char *flag) {
    return starts_with(flag, "-l") && closed_library(flag + 2);
}

static void name_closed_libraries(const Options *options) {
    for (size_t i = 0; i < options->link_order.count; i++) {
        const char *flag = options->link_order.items[i];
        if (is_left_out(flag))
            complain("note: %s was left out: NVIDIA's %s library is not supported", flag,
                     closed_library(flag + 2));
    }
}

const char *link_library_flag(void) { return format("-L%s", in_toolkit("lib64")); }

const char *link_library_folder(void) {
    const char *toolkit = toolkit_folder();
    return copy_of(toolkit, (size_t)(path_name(toolkit) - 1 - toolkit));
}

const char *link_run_path(void) {
    return format("$ORIGIN:$ORIGIN/heddle/lib64:%s:%s", link_library_folder(), in_toolkit("lib64"));
}

/* The old kind of run path comes before LD_LIBRARY_PATH, where NVIDIA's libraries may be. */
void link_add_run_path(Words *command) {
    WORDS_ADD(command, "-Wl,--disable-new-dtags", "-Xlinker", format("-rpath=%s", link_run_path()));
}

/* The objects, and the static libraries that -l finds through -L. */
static Words files_with_device_code(const Options *options, const Words *objects) {
    Words files = {0};
    for (size_t i = 0; i < objects->count; i++)
        if (!strstr(path_name(objects->items[i]), ".so")) words_push(&files, objects->items[i]);
    for (size_t i = 0; i < options->link_order.count; i++) {
        const char *flag = options->link_order.items[i];
        for (size_t j = 0; starts_with(flag, "-l") && j < options->library_path.count; j++) {
            const char *stem = format("%s/lib%s", options->library_path.items[j], flag + 2);
            if (access(format("%s.so", stem), F_OK) == 0) break;
            if (access(format("%s.a", stem), F_OK) != 0) continue;
            words_push(&files, format("%s.a", stem));
            break;
        }
    }
    return files;
}

bool link_device_code(Build *build, const Words *objects, const char *output) {
    Words files = files_with_device_code(&build->options, objects);
    return device_link(build, &files, output, &(bool){true});
}

bool link_archive(Build *build, const Words *objects, const char *output) {
    Words command = {0};
    WORDS_ADD(&command, "ar", "crs", output);
    words_extend(&command, objects);
    if (!build->options.dry_run) unlink(output);
    return tool_run(build, &command);
}

static bool is_object(const char *path) { return ends_with(path, ".o") || ends_with(path, ".obj"); }

/* As with nvcc, a library may stand anywhere on the command line. */
static void add_inputs(Words *command, const Options *options, const Words *objects) {
    for (size_t i = 0; i < objects->count; i++)
        if (is_object(objects->items[i])) words_push(command, objects->items[i]);
    /* Before GCC's OpenMP library: clang's code needs this one, which also serves GCC's. */
    if (uses_openmp(options) || words_contain(&options->link_order, "-lgomp"))
        WORDS_ADD(command, "-l:libomp.so.5");
    WORDS_ADD(command, "-Wl,--start-group");
    for (size_t i = 0, file = 0; i < options->link_order.count; i++) {
        const char *word = options->link_order.items[i];
        if (word[0] != '-') word = objects->items[file++];
        if (word[0] == '-' ? !is_left_out(word) : !is_object(word)) words_push(command, word);
    }
    WORDS_ADD(command, "-Wl,--end-group");
}

/* GCC's libgcov does not serve the counters that clang put in a .cu file. */
static void add_coverage_library(Words *command, const Options *options) {
    if (!counts_coverage(options)) return;
    Words question = {0};
    WORDS_ADD(&question, llvm_tool("clang"), "-print-file-name=libclang_rt.profile-x86_64.a");
    const char *path = tool_output(&question);
    if (path) WORDS_ADD(command, copy_of(path, strcspn(path, "\n")));
}

static void list_inputs(Build *build, const Words *files) {
    for (size_t i = 0; i < files->count; i++)
        if (!starts_with(files->items[i], build->scratch))
            words_push(&build->inputs, files->items[i]);
}

bool link_program(Build *build, const Words *objects, const char *output) {
    const Options *options = &build->options;
    Words files = files_with_device_code(options, objects), command = {0};
    const char *device_object = build_temporary(build, "linked", ".o");
    bool has_device_object = false;
    if (!device_link(build, &files, device_object, &has_device_object)) return false;
    if (build->lists_inputs) list_inputs(build, &files);

    /* CMake links with the first word of this command, so that word adds the run path. */
    if (options->host_compiler) {
        WORDS_ADD(&command, host_compiler(options, "c++"));
        link_add_run_path(&command);
    } else {
        WORDS_ADD(&command, in_toolkit("libexec/heddle-link"));
    }
    words_extend(&command, &options->host_flags);
    if (options->shared) WORDS_ADD(&command, "-shared");
    for (size_t i = 0; i < options->library_path.count; i++)
        WORDS_ADD(&command, format("-L%s", options->library_path.items[i]));
    WORDS_ADD(&command, link_library_flag(), format("-L%s", link_library_folder()));
    /* First, since it stands in for functions of libc. */
    if (options->check) WORDS_ADD(&command, "-Wl,--no-as-needed", "-l" CHECK_LIBRARY);
    add_inputs(&command, options, objects);
    if (has_device_object) WORDS_ADD(&command, device_object);
    add_coverage_library(&command, options);
    if (strcmp(options->cudart, "none") != 0)
        WORDS_ADD(&command,
                  strcmp(options->cudart, "shared") == 0 ? "-lcudart" : "-lcudart_static");
    if (options->host_compiler) WORDS_ADD(&command, "-lstdc++", "-lm");
    WORDS_ADD(&command, "-o", output);
    if (tool_run(build, &command)) return true;
    name_closed_libraries(options);
    return false;
}
