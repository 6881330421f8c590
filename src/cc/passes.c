#include "cc/passes.h"

#include "base/vec.h"
#include "cc/lower.h"
#include "cc/shifts.h"

#include <string.h>
#include <unistd.h>

static bool starts_with_any(const char *word, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (starts_with(word, prefixes[i])) return true;
    return false;
}

/* GCC's flags that clang refuses or reads otherwise. None changes what a program means. */
static bool is_for_gcc_alone(const char *flag) {
    static const char *const prefixes[] = {
        "-Werror",        "-pedantic-errors", "-flto",
        "-fno-fat-lto",   "-ffat-lto",        "-ftree-",
        "-fno-tree-",     "-fipa-",           "-fno-ipa-",
        "-floop-",        "-fgraphite",       "-fopt-info",
        "-fconcepts",     "-fno-gnu-unique",  "-fno-var-tracking",
        "-fvar-tracking", "-fext-numeric",    "-fno-aggressive-",
        "-fno-lifetime-", "-fvect-cost",      "-fdiagnostics-"};
    return starts_with_any(flag, prefixes, COUNT_OF(prefixes));
}

/* Host flags that change how a source is read, which both sides must agree on. */
static bool is_for_both_sides(const char *flag) {
    static const char *const prefixes[] = {"-D",
                                           "-U",
                                           "-I",
                                           "-i",
                                           "-std=",
                                           "-march=",
                                           "-mavx",
                                           "-msse",
                                           "-mssse",
                                           "-mfma",
                                           "-mf16c",
                                           "-pthread",
                                           "-fmacro-prefix-map=",
                                           "-fsigned-char",
                                           "-funsigned-char",
                                           "-fshort-",
                                           "-ftemplate-depth",
                                           "-fconstexpr-depth",
                                           "-fno-exceptions",
                                           "-fno-rtti"};
    return flag[0] != '-' || starts_with_any(flag, prefixes, COUNT_OF(prefixes));
}

static void add_host_flags(Words *command, const Options *options, Side side) {
    for (size_t i = 0; i < options->host_flags.count; i++) {
        const char *flag = options->host_flags.items[i];
        if (side == SIDE_HOST ? !is_for_gcc_alone(flag) : is_for_both_sides(flag))
            words_push(command, flag);
    }
}

bool uses_openmp(const Options *options) { return words_contain(&options->host_flags, "-fopenmp"); }

bool counts_coverage(const Options *options) {
    return words_contain(&options->host_flags, "--coverage") ||
           words_contain(&options->host_flags, "-fprofile-arcs");
}

/* Whether the system's headers or Heddle's may ask for this macro. Any other is defined after the
 * prelude, so that one precompiled prelude serves all values of it. */
static bool steers_prelude(const char *flag) {
    static const char *const prefixes[] = {"_", "CUDA", "HEDDLE", "NDEBUG"};
    return starts_with_any(flag + 2, prefixes, COUNT_OF(prefixes));
}

static void add_macros(Words *command, const Options *options, bool steering) {
    for (size_t i = 0; i < options->macros.count; i++)
        if (steers_prelude(options->macros.items[i]) == steering)
            words_push(command, options->macros.items[i]);
}

static bool has_stream_per_thread(const Options *options) {
    return strcmp(options->default_stream, "per-thread") == 0;
}

/* What nvcc gives every source, whatever its language. */
static void add_toolkit(Words *command, const Options *options) {
    WORDS_ADD(command, "-isystem", in_toolkit("include"), "-isystem", in_toolkit("include/cccl"),
              "-idirafter", in_toolkit("../../include"), "-D__NVCC__",
              format("-D__CUDACC_VER_MAJOR__=%d", TOOLKIT_MAJOR),
              format("-D__CUDACC_VER_MINOR__=%d", TOOLKIT_MINOR), "-D__CUDACC_VER_BUILD__=0",
              "-D__HEDDLE__");
    if (has_stream_per_thread(options)) WORDS_ADD(command, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
    add_macros(command, options, true);
}

static void add_host_code_flags(Words *command, const Options *options) {
    if (options->host_optimisation) WORDS_ADD(command, format("-O%s", options->host_optimisation));
    if (options->debug_host || options->check) WORDS_ADD(command, "-g");
    if (options->shared) WORDS_ADD(command, "-fPIC");
}

/* ThreadSanitizer's hooks, which the checker defines. They skip vector accesses. */
static void add_check_hooks(Words *command, const Options *options) {
    if (!options->check) return;
    WORDS_ADD(command, "-fsanitize=thread", "-mllvm", "-tsan-instrument-func-entry-exit=0",
              "-mllvm", "-tsan-instrument-read-before-write", "-mllvm",
              "-tsan-distinguish-volatile", "-fno-vectorize", "-fno-slp-vectorize",
              "-fno-optimize-sibling-calls");
}

static void add_clang_host_flags(Words *command, const Options *options) {
    add_host_code_flags(command, options);
    add_host_flags(command, options, SIDE_HOST);
    add_check_hooks(command, options);
    /* GCC links its own ThreadSanitizer, which lacks __tsan_memcpy and watches memcpy itself. */
    if (!options->check && words_contain(&options->host_flags, "-fsanitize=thread"))
        WORDS_ADD(command, "-mllvm", "-tsan-instrument-memintrinsics=0");
    WORDS_ADD(command, "-Qunused-arguments", "-Wno-unknown-warning-option",
              "-Wno-ignored-optimization-argument");
}

static void add_device_flags(Words *command, const Options *options) {
    WORDS_ADD(command, "--cuda-device-only", format("--cuda-feature=%s", PTX_VERSION),
              device_target(options).optimised ? "-O3" : "-O1",
              options->check ? "-gline-tables-only" : "-gline-directives-only", "-fmath-errno",
              "-Qunused-arguments");
    /* A store through a null pointer must fault, where LLVM would drop it. */
    WORDS_ADD(command, "-fno-delete-null-pointer-checks");
    /* Or a malloc that is only tested and freed would be taken to succeed. */
    WORDS_ADD(command, "-fno-builtin-malloc", "-fno-builtin-free");
    if (options->flush_subnormals) WORDS_ADD(command, "-fgpu-flush-denormals-to-zero");
    if (!options->fuse_multiply_add) WORDS_ADD(command, "-ffp-contract=off");
    if (uses_openmp(options)) WORDS_ADD(command, "-D_OPENMP=201511");
    add_host_flags(command, options, SIDE_DEVICE);
    /* For the notes on types that come with it, which only heddle-annotate reads. */
    if (options->check) WORDS_ADD(command, "-fstrict-aliasing");
}

/* The headers need C++11, which reads nearly all older code. */
static const char *standard_of(const Options *options) {
    const char *year = options->standard ? options->standard : "17";
    return format("-std=gnu++%s", strcmp(year, "98") == 0 || strcmp(year, "03") == 0 ? "11" : year);
}

Words pass_language(const Options *options, Side side) {
    Words command = {0};
    /* A folder that holds no toolkit keeps clang from looking for NVIDIA's. */
    WORDS_ADD(&command, llvm_tool("clang"), "-x", "cuda", standard_of(options), "-nocudainc",
              "-nocudalib", format("--cuda-path=%s", in_toolkit("libexec")),
              format("--cuda-gpu-arch=%s", processor_of(device_target(options))), "-Xclang",
              "-target-sdk-version=12.4", "-Xclang", "-fcuda-allow-variadic-functions");
    /* Under C++20's modules, a precompiled header loses the device's overloads of host functions.
     */
    WORDS_ADD(&command, "-Xclang", "-fno-cxx-modules");
    /* Programs that nvcc and GCC run as their authors meant lean on both of these. */
    WORDS_ADD(&command, "-fno-strict-aliasing", "-fno-strict-return");
    /* See float_casts.h and lenient_ir.c. */
    WORDS_ADD(&command, "-fno-strict-float-cast-overflow");
    /* Programs also pass on variables that only some threads have set, as to a shuffle. LLVM would
     * conclude that every thread sets them, and delete the conditions. */
    WORDS_ADD(&command, "-Xclang", "-no-enable-noundef-analysis");
    WORDS_ADD(&command, "-D__CUDACC__", "-D__CUDACC_EXTENDED_LAMBDA__",
              "-D__CUDACC_RELAXED_CONSTEXPR__", format("-D__CUDA_ARCH_LIST__=%u0", options->arch));
    if (options->relocatable) WORDS_ADD(&command, "-fgpu-rdc", "-D__CUDACC_RDC__");
    if (options->debug_device) WORDS_ADD(&command, "-D__CUDACC_DEBUG__");
    if (options->fast_math) WORDS_ADD(&command, "-D__USE_FAST_MATH__");
    if (has_stream_per_thread(options))
        WORDS_ADD(&command, "-Xclang", "-fgpu-default-stream=per-thread");
    add_toolkit(&command, options);
    if (side == SIDE_DEVICE) {
        add_device_flags(&command, options);
    } else {
        WORDS_ADD(&command, "--cuda-host-only");
        add_clang_host_flags(&command, options);
    }
    return command;
}

void pass_allow_host_code(Words *command) { WORDS_ADD(command, "-Xclang", "--hipstdpar"); }

/* clang stands in for the host compiler, so it must see what an MPI wrapper would add. */
static void add_wrapper_includes(Words *command, const Options *options) {
    if (!options->host_compiler || !starts_with(path_name(options->host_compiler), "mpi")) return;
    Words question = {0};
    WORDS_ADD(&question, options->host_compiler, "-show");
    const char *answer = tool_output(&question);
    Words flags = words_split(answer ? answer : "", " \n");
    for (size_t i = 0; i < flags.count; i++)
        if (starts_with(flags.items[i], "-I")) words_push(command, flags.items[i]);
}

static void add_user_preprocessing(Words *command, const Options *options) {
    add_macros(command, options, false);
    words_extend(command, &options->includes);
    add_wrapper_includes(command, options);
}

/* clang's errors and warnings about code that nvcc takes quietly. */
static void add_leniency(Words *command) {
    WORDS_ADD(command, "-Wno-c++11-narrowing", "-Wno-register", "-Wno-deprecated-register",
              "-Wno-reserved-user-defined-literal", "-Wno-dynamic-exception-spec",
              "-Wno-invalid-constexpr", "-Wno-enum-constexpr-conversion", "-Wno-non-pod-varargs",
              "-Wno-missing-template-arg-list-after-template-kw", "-Wno-vla-cxx-extension",
              "-Wno-invalid-source-encoding", "-Wno-cuda-compat", "-Wno-pass-failed",
              "-Wno-unknown-pragmas", "-Wno-unknown-cuda-version", "-Wno-unused-result",
              "-Wno-ignored-attributes", "-Wno-address-of-temporary", "-Wno-increment-bool",
              "-Wno-elaborated-enum-class");
}

Words math_libraries(const Options *options) {
    Words files = {0};
    if (options->fast_math) WORDS_ADD(&files, in_toolkit("nvvm/libdevice/heddle_fast_math.bc"));
    WORDS_ADD(&files, in_toolkit("nvvm/libdevice/heddle_math.bc"));
    return files;
}

/* As -w, but for the warnings that lead to a mend. */
static void add_silence(Words *command, const Options *options) {
    if (options->overrides_pragmas)
        WORDS_ADD(command, "-w");
    else
        WORDS_ADD(command, "-Wno-everything", OVERSIZED_SHIFT_FLAG, "-Werror=return-mismatch");
}

void pass_add_user_flags(Words *command, const Options *options, Side side) {
    add_user_preprocessing(command, options);
    add_leniency(command);
    if (isatty(STDERR_FILENO)) WORDS_ADD(command, "-fcolor-diagnostics");
    if (side == SIDE_HOST) {
        if (options->no_warnings) add_silence(command, options);
        if (uses_openmp(options)) WORDS_ADD(command, "-include", "crt/openmp_binding.h");
        return;
    }

    /* The host pass reads the same text, and gives its warnings. */
    if (options->no_warnings || options->goal < GOAL_CUBIN) add_silence(command, options);
    Words libraries = math_libraries(options);
    for (size_t i = 0; i < libraries.count; i++)
        WORDS_ADD(command, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", libraries.items[i]);
}

Words pass_host_code(const Options *options) {
    Words command = {0};
    WORDS_ADD(&command, llvm_tool("clang"), "-x", "ir", "-w");
    add_clang_host_flags(&command, options);
    return command;
}

Words pass_plain(const Options *options, const char *language) {
    Words command = {0};
    bool is_c = strcmp(language, "c") == 0;
    WORDS_ADD(&command, options->check ? llvm_tool("clang") : host_compiler(options, language),
              "-x", language);
    if (!is_c && (options->standard || options->check)) WORDS_ADD(&command, standard_of(options));
    add_toolkit(&command, options);
    add_user_preprocessing(&command, options);
    if (options->no_warnings) WORDS_ADD(&command, "-w");
    if (options->check) {
        add_clang_host_flags(&command, options);
        add_leniency(&command);
        WORDS_ADD(&command, "-fno-strict-return", "-Wno-error=implicit-function-declaration",
                  "-Wno-error=implicit-int", "-Wno-error=int-conversion");
    } else {
        add_host_code_flags(&command, options);
        words_extend(&command, &options->host_flags);
    }
    return command;
}

static unsigned native_architecture(void) {
    /* Without NVIDIA's driver the answer is the CPU device's, and no program need be started. */
    if (access("/dev/nvidiactl", F_OK) != 0 && access("/dev/dxg", F_OK) != 0) return ARCH_NEWEST;
    Words query = {0};
    WORDS_ADD(&query, in_toolkit("bin/__nvcc_device_query"));
    const char *answer = tool_output(&query);
    return answer ? nearest_architecture(strtoul(answer, NULL, 10)) : ARCH_NEWEST;
}

void choose_architecture(Options *options, bool native) {
    if (options->arch) return;
    options->arch = native || options->arch_native ? native_architecture() : ARCH_OLDEST;
}
