#include "cc/compile.h"

#include "base/hash.h"
#include "base/vec.h"
#include "cc/device_link.h"
#include "cc/flag_remedies.h"
#include "cc/float_casts.h"
#include "cc/host_code.h"
#include "cc/ir_text.h"
#include "cc/lambda_names.h"
#include "cc/lenient_ir.h"
#include "cc/managed.h"
#include "cc/mend.h"
#include "cc/messages.h"
#include "cc/passes.h"
#include "cc/prelude.h"
#include "cc/restrict_pointers.h"
#include "cc/shared_constants.h"
#include "cc/shifts.h"
#include "cc/static_variables.h"

#include <string.h>
#include <unistd.h>

enum { MAX_MENDING_ROUNDS = 12 };

typedef struct {
    Build *build;
    Options *options; /* a copy of the build's, since mending may change them */
    const char *source, *output;
    DeviceTarget target;
    Words passes[SIDE_COUNT]; /* complete but for mends and files */
    const char *rules[SIDE_COUNT];
    Mends mends;
    const char *device_file, *host_file; /* what the passes write: unoptimised LLVM IR */
    const char *placeholder_file, *header_list;
    const char *messages, *device_messages; /* of the last attempt; the first is for the user */
} Compilation;

static bool has_extension(const char *file, const char *list) {
    Words extensions = words_split(list, " ");
    return words_contain(&extensions, path_extension(file));
}

bool is_linkable(const char *file) {
    return has_extension(file, ".o .obj .a .lib .so") || strstr(path_name(file), ".so.");
}

const char *source_language(const Options *options, const char *file) {
    static const struct {
        const char *extensions, *language;
    } languages[] = {{".cu .CU", "cu"},
                     {".c", "c"},
                     {".cpp .CPP .cc .cxx .C .c++", "c++"},
                     {".s .S", "assembler-with-cpp"}};
    if (is_linkable(file)) return NULL;
    for (size_t i = 0; !options->language && i < COUNT_OF(languages); i++)
        if (has_extension(file, languages[i].extensions)) return languages[i].language;
    return options->language;
}

/* Returns the file for a rule of Heddle's own, or NULL. */
static const char *add_rule_flags(Build *build, Words *command, const char *source,
                                  const char *output) {
    const Options *options = &build->options;
    if (build->lists_inputs) {
        const char *rule = build_temporary(build, source, ".d");
        WORDS_ADD(command, "-MD", "-MT", "rule", "-MF", rule);
        return rule;
    }
    if (!options->dependency_flag || !output) return NULL;
    bool only_rule = options->goal == GOAL_DEPENDENCIES;
    const char *stem = path_without_extension(path_name(source));
    const char *object = format("%s%s%s.o", options->output_folder ? options->output_folder : "",
                                options->output_folder ? "/" : "", stem);
    if (!only_rule && options->goal >= GOAL_OBJECT) object = output;
    const char *file = only_rule ? output : format("%s.d", path_without_extension(object));
    WORDS_ADD(command, options->dependency_flag, "-MF",
              options->dependency_file ? options->dependency_file : file);
    if (options->dependency_target)
        WORDS_ADD(command, "-MT", options->dependency_target);
    else
        WORDS_ADD(command, "-MQ", object);
    if (options->phony_targets) WORDS_ADD(command, "-MP");
    return NULL;
}

/* For a source that needs one command. */
static bool compile_directly(Build *build, Words *command, const char *source, const char *output) {
    Goal goal = build->options.goal;
    if (!output) output = "-";
    const char *rule = add_rule_flags(build, command, source, output);
    WORDS_ADD(command, goal >= GOAL_PREPROCESS ? "-E" : "-c", source);
    if (goal != GOAL_DEPENDENCIES) WORDS_ADD(command, "-o", output);
    if (!tool_run(build, command)) return false;
    if (rule) build_read_rule(rule, &build->inputs);
    return true;
}

static bool wants_host(const Options *options) { return options->goal <= GOAL_OBJECT; }
static bool makes_unit(const Options *options) {
    return options->relocatable && wants_host(options);
}

/* clang names a relocatable unit's static kernels and variables after this, on both sides. */
static const char *unit_identity(const char *source, const char *output) {
    char *folder = get_current_dir_name();
    Hash hash =
        hash_string(hash_string(hash_string((Hash){0}, folder ? folder : ""), source), output);
    free(folder);
    return format("%s", hash_name(hash).text);
}

/* clang would name them after its own output, which is temporary. */
static void name_coverage_files(Compilation *compilation) {
    const char *object = compilation->output;
    if (starts_with(object, compilation->build->scratch)) object = path_name(compilation->source);
    char *folder = object[0] == '/' ? NULL : get_current_dir_name();
    const char *stem = path_without_extension(folder ? format("%s/%s", folder, object) : object);
    free(folder);
    WORDS_ADD(&compilation->passes[SIDE_HOST], "-Xclang",
              format("-coverage-notes-file=%s.gcno", stem), "-Xclang",
              format("-coverage-data-file=%s.gcda", stem));
}

static void prepare_passes(Compilation *compilation) {
    const char *output = compilation->output;
    Build *build = compilation->build;
    const Options *options = compilation->options;
    size_t sides = wants_host(options) ? SIDE_COUNT : 1;
    for (Side side = 0; side < sides; side++)
        compilation->passes[side] = pass_language(options, side);
    if (compilation->target.has_host_code) pass_allow_host_code(&compilation->passes[SIDE_DEVICE]);
    prelude_add(build, compilation->passes, sides);
    for (Side side = 0; side < sides; side++) {
        Words *command = &compilation->passes[side];
        pass_add_user_flags(command, options, side);
        compilation->rules[side] =
            add_rule_flags(build, command, compilation->source, side + 1 == sides ? output : NULL);
        const char *identity = format(
            "-cuid=%s", unit_identity(compilation->source, options->relocatable ? output : ""));
        WORDS_ADD(command, identity, "-Xclang", identity);
    }
    if (wants_host(options) && counts_coverage(options)) name_coverage_files(compilation);
}

static Words pass_command(const Compilation *compilation, Side side) {
    Words command = {0};
    words_extend(&command, &compilation->passes[side]);
    mends_add_flags(&compilation->mends, &command);
    WORDS_ADD(&command, compilation->source, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
              "-o", side == SIDE_DEVICE ? compilation->device_file : compilation->host_file);
    if (side == SIDE_HOST)
        WORDS_ADD(&command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                  compilation->placeholder_file);
    return command;
}

/* The source and the headers that clang listed for it, which are those of no system folder. */
static Words user_files(const Compilation *compilation) {
    Words files = {0};
    words_push(&files, compilation->source);
    char *rest = contents_of(compilation->header_list, NULL);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        Words unescaped = words_split(format("\"%s\"", line), "");
        if (unescaped.count && !words_contain(&files, unescaped.items[0]))
            words_push(&files, unescaped.items[0]);
    }
    return files;
}

static bool user_mentions(const Compilation *compilation, const char *word) {
    Words files = user_files(compilation);
    for (size_t i = 0; i < files.count; i++)
        if (strstr(contents_of(files.items[i], NULL) ?: "", word)) return true;
    return false;
}

/* Runs both passes at once. */
static bool attempt(Compilation *compilation) {
    Build *build = compilation->build;
    const Options *options = compilation->options;
    Words command = pass_command(compilation, SIDE_DEVICE);
    WORDS_ADD(&command, "-Xclang", "-header-include-file", "-Xclang", compilation->header_list);
    Tool device = tool_start(build, &command, 0, true), host = {0};

    if (wants_host(options)) {
        command = pass_command(compilation, SIDE_HOST);
        host = tool_start(build, &command, 0, true);
    }
    bool device_passed = tool_finish(&device), host_passed = tool_finish(&host);
    Words files = user_files(compilation);
    if (mends_forestall(build, &compilation->mends, &files)) return attempt(compilation);
    compilation->device_messages = tool_messages(&device);
    compilation->messages =
        device_passed && wants_host(options) ? tool_messages(&host) : compilation->device_messages;
    return device_passed && host_passed;
}

/* Changes the flags or the source. False when there is nothing more to try. */
static bool mend(Compilation *compilation) {
    const char *messages = compilation->messages;
    if (declare_device_runtime(compilation->options, messages)) {
        compilation->target.has_host_code = true;
    } else if (!mend_flags(compilation->options, messages)) {
        if (mends_extend(compilation->build, &compilation->mends, messages, ANY_ERROR)) return true;
        if (compilation->target.has_host_code || !only_calls_host_code(messages)) return false;
        compilation->target.has_host_code = true;
    }
    prepare_passes(compilation);
    return true;
}

/* The source already compiles, so a mend that breaks it is taken back. */
static bool mend_shifts(Compilation *compilation) {
    Mends unmended = mends_copy(&compilation->mends);
    const char *messages = format("%s%s", compilation->device_messages, compilation->messages);
    if (!mends_extend(compilation->build, &compilation->mends, messages, OVERSIZED_SHIFT_WARNING) ||
        attempt(compilation))
        return true;
    compilation->mends = unmended;
    if (attempt(compilation)) return true;
    show_messages(compilation->messages);
    return false;
}

static bool attempt_and_mend(Compilation *compilation) {
    const char *best = NULL;
    for (int round = 0; !attempt(compilation); round++) {
        /* A mend that was a wrong guess leaves its error, and the user should see it as it was. */
        const char *messages = compilation->messages;
        if (!best || count_errors(messages) != count_errors(best)) best = messages;
        if (round == MAX_MENDING_ROUNDS || !mend(compilation)) {
            show_messages(best);
            return false;
        }
    }
    if (!mend_shifts(compilation)) return false;
    if (!compilation->options->no_warnings) fputs(compilation->messages, stderr);
    return true;
}

/* `host_ir` is NULL for a module. Returns NULL after an error. */
static const char *device_ir(const Compilation *compilation, const char *host_ir) {
    const char *ir = build_read(compilation->device_file, NULL);
    if (!ir) return NULL;
    if (makes_unit(compilation->options)) ir = static_variables_rename(ir, host_ir);
    if (host_ir)
        ir = static_variables_keep(ir, host_ir, compilation->options->relocatable);
    else if (!compilation->options->relocatable)
        ir = static_variables_export(ir);
    Words lines = ir_lines(ir);
    lenient_device_ir(&lines);
    if (!compilation->options->check) lenient_keep_locals(&lines);
    restrict_pointers_share(&lines);
    float_casts_define(&lines);
    if (user_mentions(compilation, "warpSize")) shifts_define(&lines);
    return ir_join(&lines);
}

/* NULL after an error. */
static const char *make_ptx(Compilation *compilation, const char *host_ir) {
    const char *ir = device_ir(compilation, host_ir);
    const char *ptx_file = build_temporary(compilation->build, compilation->source, ".ptx");
    if (!ir || !build_write(compilation->device_file, ir, strlen(ir)) ||
        !device_lower(compilation->build, compilation->target, compilation->device_file, ptx_file))
        return NULL;
    return read_ptx(ptx_file, !compilation->options->relocatable);
}

static bool write_ptx(Compilation *compilation) {
    const char *output = compilation->output;
    const char *ptx = make_ptx(compilation, NULL);
    if (!ptx) return false;
    /* Drivers take PTX wherever they take a cubin, when a NUL ends it. */
    size_t size = strlen(ptx) + (compilation->options->goal != GOAL_PTX);
    if (strcmp(output, "-") == 0) return fwrite(ptx, 1, size, stdout) == size;
    return build_write(output, ptx, size);
}

static bool make_device_code(Compilation *compilation, const char *host_ir, const Words *managed,
                             Text *code) {
    const Options *options = compilation->options;
    if (makes_unit(options)) {
        const char *ir = device_ir(compilation, host_ir);
        return ir && unit_write(code, compilation->target, ir);
    }
    const char *ptx = make_ptx(compilation, host_ir);
    return ptx && write_image(code, managed_mark_ptx(ptx, managed), options->check);
}

/* The IR of a pass with one more flag, which replaces its file. NULL, in silence, if it fails. */
static const char *pass_again(Compilation *compilation, Side side, const char *flag) {
    Words command = pass_command(compilation, side);
    WORDS_ADD(&command, flag);
    Tool pass = tool_start(compilation->build, &command, 0, true);
    const char *file = side == SIDE_DEVICE ? compilation->device_file : compilation->host_file;
    return tool_finish(&pass) ? build_read(file, NULL) : NULL;
}

/* Runs the device's pass again, keeping all its constants. Returns the device's IR with those that
 * the host names; NULL after an error. */
static const char *restore_constants(Compilation *compilation, const char *host_ir,
                                     const char *ir) {
    /* This fails where some other constant is fit only for the host. */
    const char *full = pass_again(compilation, SIDE_DEVICE, "-fkeep-persistent-storage-variables");
    if (full) ir = shared_constants_restore(host_ir, ir, full);
    return build_write(compilation->device_file, ir, strlen(ir)) ? ir : NULL;
}

/* Runs the host's pass again if it must, keeping the kernels of dead launches. One of those and one
 * that only the host sees leave the two sides with the same names for different lambdas. */
static const char *align_lambdas(Compilation *compilation, const char *ir, const char *device) {
    const char *full = NULL;
    if (!lambda_names_pair_up(ir, device) ||
        (lambda_names_have_siblings(device) && user_mentions(compilation, "__CUDA_ARCH__")))
        full = pass_again(compilation, SIDE_HOST, "-femit-all-decls");
    return lambda_names_align(ir, full ? full : ir, device);
}

static bool write_object(Compilation *compilation) {
    const char *ir = build_read(compilation->host_file, NULL);
    const char *device = ir ? build_read(compilation->device_file, NULL) : NULL;
    if (device && shared_constants_are_missing(ir, device))
        device = restore_constants(compilation, ir, device);
    if (!device || !(ir = align_lambdas(compilation, ir, device))) return false;
    ir = host_code_register_variables(lenient_host_ir(ir), device);
    ir = shared_constants_copy(ir, device);
    ir = host_code_bind(ir, device, compilation->options->relocatable);
    if (compilation->options->relocatable)
        ir = host_code_name_unit(ir, unit_identity(compilation->source, compilation->output));
    Words managed = managed_variables(ir);
    if (managed.count && !(ir = managed_rewrite_host(ir, &managed, compilation->source)))
        return false;
    Text code = {0};
    ir = make_device_code(compilation, ir, &managed, &code) ? host_code_complete(ir, &code) : NULL;
    text_free(&code);

    Words command = pass_host_code(compilation->options);
    WORDS_ADD(&command, "-c", compilation->host_file, "-o", compilation->output);
    return ir && build_write(compilation->host_file, ir, strlen(ir)) &&
           tool_run(compilation->build, &command);
}

static bool compile_cuda(Build *build, const char *source, const char *output) {
    Options own = build->options, *options = &own;
    Compilation compilation = {.build = build,
                               .options = options,
                               .source = source,
                               .output = output,
                               .target = device_target(options),
                               .device_file = build_temporary(build, source, ".device"),
                               .host_file = build_temporary(build, source, ".host"),
                               .placeholder_file = build_temporary(build, source, ".placeholder"),
                               .header_list = build_temporary(build, source, ".headers"),
                               .messages = ""};
    prepare_passes(&compilation);
    if (!build_write(compilation.placeholder_file, DEVICE_CODE_PLACEHOLDER,
                     strlen(DEVICE_CODE_PLACEHOLDER)) ||
        !attempt_and_mend(&compilation))
        return false;
    if (options->dry_run) return true;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (compilation.rules[side]) build_read_rule(compilation.rules[side], &build->inputs);
    return wants_host(options) ? write_object(&compilation) : write_ptx(&compilation);
}

bool compile(Build *build, const char *source, const char *output) {
    const Options *options = &build->options;
    const char *language = source_language(options, source);
    bool is_cuda = strcmp(language, "cu") == 0;
    if (is_cuda && options->goal < GOAL_PREPROCESS) return compile_cuda(build, source, output);
    if (!is_cuda && options->goal > GOAL_OBJECT && options->goal < GOAL_PREPROCESS)
        return build_error("'%s' has no device code: it is not a .cu file, and -x cu was not given",
                           source);
    Words command = is_cuda ? pass_language(options, SIDE_DEVICE) : pass_plain(options, language);
    if (is_cuda) {
        prelude_add_as_text(&command);
        /* The compilation itself will take a newer standard, if Thrust needs one. */
        WORDS_ADD(&command, "-DCCCL_IGNORE_DEPRECATED_CPP_DIALECT");
        pass_add_user_flags(&command, options, SIDE_DEVICE);
    }
    return compile_directly(build, &command, source, output);
}
