/* heddle-jit: compiles one kernel of a PTX module to a shared object. It is a program of its own
 * so that LLVM never enters the user's process. */
#include "base/file.h"
#include "base/process.h"
#include "jit/abi.h"
#include "jit/lift/lift.h"
#include "jit/widen/widen.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] = "usage: heddle-jit --kernel=NAME --output=FILE [--block=X,Y,Z] "
                            "[--cpu=NAME] [--no-shapes] [--checked] [--several-devices] "
                            "[--dump-after=STAGE] FILE.ptx";

typedef struct {
    const char *input, *output; /* "-" for the standard streams */
    WidenOptions widen;
} Request;

static bool parse_block(const char *text, uint32_t size[3], Diagnostic *diagnostic) {
    enum { MOST_THREADS = BLOCK_MAX_WARPS * WARP_LANES };
    uint64_t threads = 1;
    const char *rest = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        unsigned long extent = strtoul(rest, &end, 10);
        size[axis] = extent;
        threads *= extent;
        if (!extent || extent > MOST_THREADS || threads > MOST_THREADS ||
            *end != (axis < 2 ? ',' : '\0'))
            return diagnose(diagnostic, "'%s' is no block shape X,Y,Z of at most %d threads", text,
                            MOST_THREADS);
        rest = end + 1;
    }
    return true;
}

static bool parse_arguments(int count, char **words, Request *request, Diagnostic *diagnostic) {
    static const struct option options[] = {{"kernel", required_argument, NULL, 'k'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"block", required_argument, NULL, 'b'},
                                            {"cpu", required_argument, NULL, 'p'},
                                            {"no-shapes", no_argument, NULL, 's'},
                                            {"checked", no_argument, NULL, 'c'},
                                            {"dump-after", required_argument, NULL, 'd'},
                                            {"several-devices", no_argument, NULL, 'm'},
                                            {0}};
    for (int option; (option = getopt_long(count, words, ":", options, NULL)) != -1;) {
        switch (option) {
        case 'k': request->widen.name = optarg; break;
        case 'o': request->output = optarg; break;
        case 'p': request->widen.cpu = optarg; break;
        case 's': request->widen.no_shapes = true; break;
        case 'c': request->widen.checked = true; break;
        case 'm': request->widen.several_devices = true; break;
        case 'd': request->widen.dump_after = optarg; break;
        case 'b':
            if (!parse_block(optarg, request->widen.block_size, diagnostic)) return false;
            break;
        default: return false;
        }
    }
    request->input = words[optind];
    return optind + 1 == count && request->output && request->widen.name;
}

/* Files in memory, since the disk may be full or read-only. */
static bool link_object(LLVMMemoryBufferRef object, const char *output, Diagnostic *diagnostic) {
    char paths[2][32];
    for (int i = 0; i < 2; i++) {
        int descriptor = memfd_create("kernel", 0);
        if (descriptor < 0) return diagnose(diagnostic, "cannot create a file in memory: %m");
        snprintf(paths[i], sizeof paths[i], "/proc/self/fd/%d", descriptor);
    }
    if (!file_write(paths[0], LLVMGetBufferStart(object), LLVMGetBufferSize(object), diagnostic))
        return false;
    const char *words[] = {"ld", "-shared", "-z",     "noexecstack", "--build-id",
                           "-o", paths[1],  paths[0], NULL};
    pid_t linker = process_start(words, (ProcessStreams){0}, diagnostic);
    if (linker < 0) return false;
    if (process_wait(linker) != 0) return diagnose(diagnostic, "ld could not link the kernel");

    size_t size;
    char *linked = file_read(paths[1], &size, diagnostic);
    bool is_written =
        linked &&
        (strcmp(output, "-") == 0 ? fwrite(linked, 1, size, stdout) == size && fflush(stdout) == 0
                                  : file_write(output, linked, size, diagnostic));
    free(linked);
    return is_written || diagnose(diagnostic, "cannot write the kernel: %m");
}

static bool compile(const PtxModule *module, Request *request, Diagnostic *diagnostic) {
    WidenOptions *options = &request->widen;
    const PtxFunction *kernel = ptx_find_kernel(module, options->name);
    if (!kernel) return diagnose(diagnostic, "the PTX has no kernel '%s'", options->name);

    /* The process ends next, which is the quickest way to free what LLVM holds. */
    LLVMModuleRef target = LLVMModuleCreateWithName(options->name);
    LiftedKernel lifted;
    if (!lift_kernel(target, module, kernel, options->checked, &lifted, diagnostic)) return false;
    if (options->dump_after && strcmp(options->dump_after, "lift") == 0) LLVMDumpModule(target);
    options->local_bytes = lifted.local_bytes;
    options->uses_stack = lifted.uses_stack;
    options->flushing_mode = lifted.flushing_mode;
    LLVMMemoryBufferRef object = widen_kernel(lifted.function, options, diagnostic);
    if (!object) return false;
    bool is_linked = link_object(object, request->output, diagnostic);
    LLVMDisposeMemoryBuffer(object);
    return is_linked;
}

static bool run(int count, char **words, Diagnostic *diagnostic) {
    Request request = {0};
    if (!parse_arguments(count, words, &request, diagnostic))
        return diagnose(diagnostic, "%s", usage);
    size_t length;
    const char *path = strcmp(request.input, "-") == 0 ? "/proc/self/fd/0" : request.input;
    char *text = file_read(path, &length, diagnostic);
    PtxModule *module = text ? ptx_parse(text, length, diagnostic) : NULL;
    bool is_compiled = module && compile(module, &request, diagnostic);
    ptx_free(module);
    free(text);
    return is_compiled;
}

int main(int count, char **words) {
    /* An ignored SIGCHLD is inherited, and would lose the linker's status. */
    signal(SIGCHLD, SIG_DFL);
    Diagnostic diagnostic = {0};
    if (run(count, words, &diagnostic)) return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", diagnostic.text);
    return EXIT_FAILURE;
}
