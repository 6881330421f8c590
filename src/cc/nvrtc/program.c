#include "cc/nvrtc/program.h"

#include "base/file.h"
#include "base/process.h"
#include "base/toolkit.h"
#include "cc/exit_status.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A device variable holds the address of each name expression, and the PTX then spells it out. */
#define NAME_HOLDER "__heddle_lowered_name_"

typedef struct {
    Program *program;
    Arena strings;
    const char *folder;
    VEC(const char *) command;
    bool default_device, out_of_memory;
    Diagnostic failure;
} Job;

__attribute__((format(printf, 2, 3))) static char *string(Job *job, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *made = text.failed ? NULL : arena_strndup(&job->strings, text.data, text.length);
    text_free(&text);
    job->out_of_memory |= !made;
    return made ? made : "";
}

static void add_word(Job *job, const char *word) {
    job->out_of_memory |= !VEC_PUSH(&job->command, word);
}

static void add_option(Job *job, const char *option) {
    int name_length = (int)strcspn(option, " =");
    if (!strcmp(option, "-default-device") ||
        !strcmp(option, "--device-as-default-execution-space")) {
        job->default_device = true;
    } else if (option[name_length] == ' ' && name_length == 2) {
        add_word(job, string(job, "%.2s%s", option, option + 3));
    } else {
        add_word(job, option);
    }
}

static bool write_header(Job *job, const Header *header) {
    if (strstr(header->name, ".."))
        return diagnose(&job->failure, "the header name '%s' must not hold '..'", header->name);
    char *path = string(job, "%s/headers/%s", job->folder, header->name);
    if (job->out_of_memory) return false;
    const char *parent = string(job, "%.*s", (int)(strrchr(path, '/') - path), path);
    return folder_create(parent, &job->failure) &&
           file_write(path, header->text, strlen(header->text), &job->failure);
}

/* The program has a file to itself, so that messages count its lines. */
static bool write_sources(Job *job, const char *main_file) {
    const Program *program = job->program;
    VEC_EACH (header, &program->headers)
        if (!write_header(job, header)) return false;

    const char *name =
        strrchr(program->name, '/') ? strrchr(program->name, '/') + 1 : program->name;
    if (!name[strspn(name, ".")] || strpbrk(name, "\"\n;") || strlen(name) > 200) name = "program";
    const char *folder = string(job, "%s/source", job->folder);
    const char *source_file = string(job, "%s/%s", folder, name);

    Text text = {0};
    text_add(&text, "#define __CUDACC_RTC__ 1\n");
    if (job->default_device) text_add(&text, "#pragma clang force_cuda_host_device begin\n");
    text_printf(&text, "#include \"source/%s\"\n", name);
    if (job->default_device) text_add(&text, "#pragma clang force_cuda_host_device end\n");
    for (size_t i = 0; i < program->names.count; i++) {
        const char *expression = program->names.items[i].expression;
        text_printf(&text, "__device__ auto *" NAME_HOLDER "%zu_ = %s%s;\n", i,
                    expression[strspn(expression, " ")] == '&' ? "" : "&", expression);
    }
    job->out_of_memory |= text.failed;
    bool written =
        !job->out_of_memory && folder_create(folder, &job->failure) &&
        file_write(source_file, program->source, strlen(program->source), &job->failure) &&
        file_write(main_file, text.data, text.length, &job->failure);
    text_free(&text);
    return written;
}

/* Reads a file of the job's, and leaves the job's folder out of the paths that it names. */
static bool read_result(Job *job, const char *path, Text *result) {
    char *text = file_read(path, NULL, NULL);
    if (!text) return false;
    const char *at = text;
    if (starts_with(at, "In file included from "))
        at += strcspn(at, "\n") + (strchr(at, '\n') != NULL);
    for (const char *found; (found = strstr(at, job->folder));) {
        text_append(result, at, (size_t)(found - at));
        at = found + strlen(job->folder);
        if (starts_with(at, "/source/") || starts_with(at, "/headers/")) at = strchr(at + 1, '/');
        at += *at == '/';
    }
    text_add(result, at);
    free(text);
    job->out_of_memory |= result->failed;
    return !result->failed;
}

/* .visible .global .align 8 .u64 HOLDER = generic(name); The line is blanked once it is read. */
static bool take_lowered_name(Job *job, size_t index) {
    Program *program = job->program;
    char *ptx = program->ptx.data, *holder = strstr(ptx, string(job, NAME_HOLDER "%zu_ = ", index));
    if (!holder || job->out_of_memory) return false;
    char *start = holder, *end = holder + strcspn(holder, "\n");
    while (start > ptx && start[-1] != '\n') start--;
    const char *name = strchr(holder, '=') + 2;
    if (starts_with(name, "generic(")) name += strlen("generic(");
    const char *lowered = arena_strndup(&program->strings, name, strcspn(name, ")+;"));
    program->names.items[index].lowered = lowered;
    memset(start, ' ', (size_t)(end - start));
    job->out_of_memory |= !lowered;
    return lowered;
}

static int run_compiler(Job *job, const char *log_file) {
    add_word(job, NULL);
    if (job->out_of_memory) return EXIT_CANNOT_RUN;
    int log = open(log_file, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0) {
        diagnose(&job->failure, "cannot write '%s': %m", log_file);
        return EXIT_CANNOT_RUN;
    }
    ProcessStreams streams = {.output = log, .errors = log};
    int status = process_run_unseen(job->command.items, streams, &job->failure);
    close(log);
    return status == PROCESS_NOT_STARTED ? EXIT_CANNOT_RUN : status;
}

static nvrtcResult compile_in_folder(Job *job, int option_count, const char *const *options) {
    Program *program = job->program;
    const char *main_file = string(job, "%s/nvrtc.cu", job->folder);
    const char *ptx_file = string(job, "%s/ptx", job->folder);
    const char *log_file = string(job, "%s/log", job->folder);
    const char *const start[] = {string(job, "%s/bin/nvcc", toolkit_folder()),
                                 "--nvrtc",
                                 "-ptx",
                                 string(job, "-I%s/headers", job->folder),
                                 "-I.",
                                 string(job, "-fmacro-prefix-map=%s/source/=", job->folder)};
    for (size_t i = 0; i < COUNT_OF(start); i++) add_word(job, start[i]);
    for (int i = 0; i < option_count; i++) add_option(job, options[i]);
    add_word(job, main_file);
    add_word(job, string(job, "--output-file=%s", ptx_file));
    if (!write_sources(job, main_file)) return NVRTC_ERROR_INTERNAL_ERROR;

    int status = run_compiler(job, log_file);
    read_result(job, log_file, &program->log);
    if (status == EXIT_BAD_USAGE) return NVRTC_ERROR_INVALID_OPTION;
    if (status == EXIT_CANNOT_RUN) return NVRTC_ERROR_INTERNAL_ERROR;
    /* The file tells of success even where the status is lost. */
    if (!read_result(job, ptx_file, &program->ptx)) return NVRTC_ERROR_COMPILATION;
    for (size_t i = 0; i < program->names.count; i++)
        if (!take_lowered_name(job, i)) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    return NVRTC_SUCCESS;
}

nvrtcResult program_compile(Program *program, int option_count, const char *const *options) {
    text_free(&program->log);
    text_free(&program->ptx);
    Job job = {.program = program};
    char *folder = folder_create_temporary(&job.failure);
    if (!toolkit_folder()) diagnose(&job.failure, "cannot find Heddle's folder beside libnvrtc");

    nvrtcResult result = NVRTC_ERROR_INTERNAL_ERROR;
    job.folder = folder;
    if (folder && toolkit_folder()) result = compile_in_folder(&job, option_count, options);
    if (job.failure.text[0]) text_printf(&program->log, "heddle: error: %s\n", job.failure.text);
    if (job.out_of_memory) result = NVRTC_ERROR_OUT_OF_MEMORY;
    program->compiled = result == NVRTC_SUCCESS;

    if (folder) folder_remove(folder);
    free(folder);
    VEC_FREE(&job.command);
    arena_free(&job.strings);
    return result;
}
