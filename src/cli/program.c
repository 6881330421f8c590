#include "cli/program.h"

#include "base/toolkit.h"
#include "base/vec.h"
#include "cc/cache.h"
#include "cc/compile.h"
#include "cc/lower.h"
#include "cc/passes.h"
#include "cc/pipeline.h"
#include "cli/commands.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *absolute_path(const char *path) {
    char *folder = path[0] == '/' ? NULL : get_current_dir_name();
    if (folder) path = format("%s/%s", folder, path);
    free(folder);
    return path;
}

/* Whether the word is that flag. Moves `index` to the word that has its value. */
static bool take_own_flag(const Words *arguments, size_t *index, OwnFlag *flag) {
    const char *word = arguments->items[*index];
    if (starts_with(word, format("%s=", flag->name)))
        flag->value = word + strlen(flag->name) + 1;
    else if (strcmp(word, flag->name) != 0)
        return false;
    else
        flag->value = *index + 1 < arguments->count ? arguments->items[++*index] : "";
    return true;
}

int program_parse(Program *program, const Words *arguments, OwnFlag *own, size_t own_count) {
    size_t i = 0;
    for (; i < arguments->count && strcmp(arguments->items[i], "--") != 0; i++) {
        OwnFlag *flag = own;
        while (flag < own + own_count && !take_own_flag(arguments, &i, flag)) flag++;
        if (flag == own + own_count)
            words_push(&program->flags, arguments->items[i]);
        else if (!flag->value[0])
            return usage_error(format("%s needs a file's name", flag->name));
    }
    Options *options = &program->build.options;
    Diagnostic diagnostic = {0};
    if (!options_parse(&program->flags, options, &diagnostic)) return usage_error(diagnostic.text);
    if (!options->files.count) return usage_error("no program was named; see heddle --help");
    if (options->goal != GOAL_PROGRAM || options->shared || options->dry_run)
        return usage_error("these flags make no program to run; give them to heddle-cc");

    /* Programs look for their data beside argv[0]. */
    const char *first = options->files.items[0];
    if (source_language(options, first)) first = path_without_extension(first);
    words_push(&program->command, strchr(first, '/') ? first : format("./%s", first));
    for (i++; i < arguments->count; i++) words_push(&program->command, arguments->items[i]);
    return 0;
}

static bool names_an_executable(const Options *options) {
    const char *file = options->files.items[0];
    struct stat status;
    return options->files.count == 1 && !source_language(options, file) && !is_linkable(file) &&
           stat(file, &status) == 0 && S_ISREG(status.st_mode) && access(file, X_OK) == 0;
}

static bool open_entry(CacheEntry *entry, const Program *program) {
    static const char *const variables[] = {
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "LIBRARY_PATH", "CPATH",
        "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH"};
    const Options *options = &program->build.options;
    Words recipe = {0};
    WORDS_ADD(&recipe, toolkit_folder(), absolute_path("."),
              format("%u %d %d", options->arch, options->check, options->debug_host));
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        words_push(&recipe, value ? value : "");
    }
    words_extend(&recipe, &program->flags);
    return !options->output && cache_open(entry, &recipe);
}

/* What the build reads besides the files that the compilers list. */
static void list_own_inputs(Build *build) {
    WORDS_ADD(&build->inputs, "/proc/self/exe", in_toolkit("lib64/libheddle_cudart.a"));
    if (build->options.check) WORDS_ADD(&build->inputs, in_toolkit(ANNOTATOR));
    Words libraries = math_libraries(&build->options);
    words_extend(&build->inputs, &libraries);
    words_extend(&build->inputs, &build->options.options_files);
}

int program_build(Program *program) {
    Build *build = &program->build;
    Options *options = &build->options;
    if (names_an_executable(options)) {
        program->path = program->command.items[0];
        return 0;
    }
    if (!pipeline_check_files(options)) return EXIT_FAILURE;
    choose_architecture(options, true);
    CacheEntry entry;
    bool has_cache = open_entry(&entry, program);
    if (has_cache && (program->path = cache_find(&entry))) return 0;

    if (!build_begin(build)) return EXIT_FAILURE;
    const char *draft = has_cache ? cache_reserve(&entry) : NULL;
    program->is_temporary = !draft && !options->output;
    if (draft) options->output = draft;
    if (program->is_temporary) options->output = build_temporary(build, "program", "");
    build->lists_inputs = draft != NULL;
    list_own_inputs(build);

    bool built = pipeline_run(build);
    if (draft && !built) unlink(draft);
    if (built)
        program->path =
            draft ? cache_store(&entry, draft, &build->inputs) : absolute_path(options->output);
    if (!built || !program->is_temporary) build_end(build);
    return built ? 0 : build_failure_status(build);
}

int program_run(Program *program) {
    return program->is_temporary ? program_run_and_wait(program)
                                 : become(program->path, &program->command);
}

static volatile pid_t running;

/* A terminal has sent its signals to the program already. */
static void pass_on(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code != SI_KERNEL) kill(running, number);
}

int program_run_and_wait(Program *program) {
    running = fork();
    if (running == 0) _exit(become(program->path, &program->command));
    if (running < 0) build_error("cannot start the program: %m");

    static const int stopping[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; running > 0 && i < COUNT_OF(stopping); i++)
        sigaction(stopping[i], &action, NULL);
    int status = running < 0 ? EXIT_CANNOT_RUN : process_wait(running);
    for (size_t i = 0; i < COUNT_OF(stopping); i++) signal(stopping[i], SIG_DFL);
    build_end(&program->build);
    return status;
}
