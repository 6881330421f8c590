#include "driver/program.h"

#include "base/file.h"
#include "base/image.h"
#include "check/hooks.h"
#include "driver/first_images.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool has_magic(const char *bytes, size_t size, const char *magic) {
    return size >= strlen(magic) && strncmp(bytes, magic, strlen(magic)) == 0;
}

CUresult program_find_text(const void *image, size_t size, const char **text, size_t *length,
                           Diagnostic *diagnostic) {
    if (image_is(image, size)) {
        Image read;
        if (!image_read(image, size, &read, diagnostic)) return CUDA_ERROR_INVALID_IMAGE;
        image = read.ptx;
        size = read.ptx_bytes;
    } else if (has_magic(image, size, ELFMAG) || has_magic(image, size, "\x50\xed\x55\xba") ||
               has_magic(image, size, "\xb1\x43\x62\x46")) {
        diagnose(diagnostic, "the CPU device runs PTX, not NVIDIA's cubins or fat binaries; "
                             "build the device code with heddle-cc, or as PTX");
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    *text = image;
    *length = strnlen(image, size <= PTX_MAX_TEXT_BYTES ? size : PTX_MAX_TEXT_BYTES + 1);
    return CUDA_SUCCESS;
}

static void **find_option(JitOptions options, CUjit_option name) {
    for (unsigned i = 0; options.names && options.values && i < options.count; i++)
        if (options.names[i] == name) return &options.values[i];
    return NULL;
}

/* The value of a size option is the buffer's capacity, and becomes the log's length. */
static bool write_log(JitOptions options, CUjit_option buffer_name, CUjit_option size_name,
                      const char *text) {
    void **buffer = find_option(options, buffer_name), **size = find_option(options, size_name);
    unsigned capacity = size ? (uintptr_t)*size : 0;
    if (!buffer || !*buffer || !capacity) return false;
    snprintf(*buffer, capacity, "%s", text);
    *size = (void *)strlen(*buffer);
    return true;
}

CUresult program_report(JitOptions options, CUresult status, const Diagnostic *diagnostic) {
    void **wall_time = find_option(options, CU_JIT_WALL_TIME);
    if (wall_time) *wall_time = NULL; /* the float 0: kernels are compiled when launched */
    write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    if (!write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                   diagnostic->text) &&
        diagnostic->text[0])
        complain("%s", diagnostic->text);
    return status;
}

static CUresult parse_text(const char *text, size_t length, Program *program,
                           Diagnostic *diagnostic) {
    if (!(program->ptx = ptx_parse(text, length, diagnostic)))
        return memmem(text, length, ".version", strlen(".version")) ? CUDA_ERROR_INVALID_PTX
                                                                    : CUDA_ERROR_INVALID_IMAGE;
    NEED_MEMORY(program->text = strndup(text, length));
    NEED_MEMORY(program->managed = calloc(program->ptx->variable_count + 1, sizeof(Allocation *)));
    NEED_MEMORY(program->engine = engine_program_create(program->ptx, program->text, length));
    return CUDA_SUCCESS;
}

static CUresult parse(const void *image, size_t size, Program *program, Diagnostic *diagnostic) {
    const char *text;
    size_t length;
    TRY(program_find_text(image, size, &text, &length, diagnostic));
    Image read;
    if (!image_is(image, size) || !image_read(image, size, &read, diagnostic) || read.version > 1)
        return parse_text(text, length, program, diagnostic);
    Text upgraded = {0};
    first_image_upgrade(&upgraded, text);
    CUresult status =
        upgraded.failed ? CUDA_ERROR_OUT_OF_MEMORY
                        : parse_text(text_string(&upgraded), upgraded.length, program, diagnostic);
    text_free(&upgraded);
    return status;
}

CUresult program_parse(const void *image, size_t size, JitOptions options, Program **result) {
    REQUIRE(image);
    Program *program = calloc(1, sizeof *program);
    NEED_MEMORY(program);
    program->references = 1;
    Diagnostic diagnostic = {0};
    CUresult status = parse(image, size, program, &diagnostic);
    if (status == CUDA_SUCCESS)
        *result = program;
    else
        program_drop(program);
    /* Bare PTX may be refused on purpose, but not what heddle-cc has built into the program. */
    if (checker && status != CUDA_SUCCESS && image_is(image, size)) checker->engine->kernels_lost();
    return program_report(options, status, &diagnostic);
}

CUresult program_load(const char *path, const void *given, JitOptions options, Program **program) {
    if (!path) return program_parse(given, IMAGE_SIZE_UNKNOWN, options, program);
    size_t size;
    Diagnostic diagnostic = {0};
    struct stat file;
    if (stat(path, &file) == 0 && (size_t)file.st_size > PTX_MAX_TEXT_BYTES + sizeof(ImageHeader)) {
        diagnose(&diagnostic, "'%s' is longer than the limit of %d bytes", path,
                 PTX_MAX_TEXT_BYTES);
        return program_report(options, CUDA_ERROR_INVALID_PTX, &diagnostic);
    }
    char *image = file_read(path, &size, &diagnostic);
    if (!image) return program_report(options, CUDA_ERROR_FILE_NOT_FOUND, &diagnostic);
    CUresult status = program_parse(image, size, options, program);
    free(image);
    return status;
}

void program_drop(Program *program) {
    if (--program->references) return;
    for (uint32_t i = 0; program->managed && i < program->ptx->variable_count; i++)
        if (program->managed[i]) allocation_free(program->managed[i]);
    if (program->engine) engine_program_destroy(program->engine);
    if (checker) checker->module_unload(program->ptx);
    if (program->ptx) ptx_free(program->ptx);
    free(program->managed);
    free(program->text);
    free(program);
}
