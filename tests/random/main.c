/* random-test: runs seeded random programs, and shrinks the kernels that fail. */
#include "../common.h"
#include "base/file.h"
#include "base/process.h"
#include "suite.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char usage[] =
    "usage: random-test [OPTION...] kernels|streams SEED|FIRST..LAST...\n"
    "  --print        print the kernels' PTX instead of running them\n"
    "  --shrink       print the smallest failing kernel that leaving out statements gives\n"
    "  --unoptimised  turn off the optimiser in NVIDIA's driver, which has faults of its own\n"
    "  --seconds N    the time that one program may take; default 60\n";

/* These kernels are of no use later, and should not crowd the user's cache. */
static char cache[] = "/tmp/heddle-random-XXXXXX";

typedef struct {
    bool streams, print, shrink, unoptimised;
    unsigned seconds;
    StatementIds left_out;
} Options;

/* Shared with the child, so that a crash is charged to the right seed. */
typedef struct {
    uint64_t seed;
    unsigned failures;
} Progress;

void check_result(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS) return;
    const char *name = "an unknown error";
    cuGetErrorName(result, &name);
    errx(EXIT_FAILURE, "%s gave %s", call, name);
}

static bool passes(const Options *options, uint64_t seed) {
    return options->streams ? run_random_streams(seed)
                            : run_random_kernel(seed, &options->left_out, !options->unoptimised);
}

static void charge(Progress *progress, const char *what) {
    warnx("seed %lu %s", progress->seed, what);
    progress->failures++;
}

static void run_seeds(const Options *options, Progress *progress, uint64_t last) {
    CUcontext context;
    if (cuInit(0) == CUDA_ERROR_NO_DEVICE) errx(status_without_device(), "there is no device");
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    for (; progress->seed <= last; progress->seed++) {
        alarm(options->seconds);
        if (!passes(options, progress->seed)) charge(progress, "is wrong");
    }
}

/* Returns how many fail. After a crash, a new process goes on with the next seed. */
static unsigned run_apart(const Options *options, uint64_t first, uint64_t last) {
    Progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED) err(EXIT_FAILURE, "mmap");
    for (progress->seed = first; progress->seed <= last; progress->seed++) {
        pid_t child = fork();
        if (child < 0) err(EXIT_FAILURE, "fork");
        if (child == 0) {
            run_seeds(options, progress, last);
            exit(EXIT_SUCCESS);
        }
        int status = process_wait(child);
        if (status == EXIT_SKIPPED) {
            folder_remove(cache);
            exit(status);
        }
        if (status != 0) charge(progress, status > 128 ? strsignal(status - 128) : "failed");
    }
    unsigned failures = progress->failures;
    munmap(progress, sizeof *progress);
    return failures;
}

static void shrink(Options *options, uint64_t seed) {
    for (size_t kept = 0;;) {
        RandomKernel kernel = kernel_generate(seed, &options->left_out);
        bool has_more = kept < kernel.statements.count;
        if (has_more) has_more = VEC_PUSH(&options->left_out, kernel.statements.items[kept]);
        kernel_free(&kernel);
        if (!has_more) return;
        if (run_apart(options, seed, seed)) continue;
        options->left_out.count--;
        kept++;
    }
}

static void print_kernel(const Options *options, uint64_t seed) {
    RandomKernel kernel = kernel_generate(seed, &options->left_out);
    printf("%s// known:", kernel.ptx.data);
    for (int i = 0; i < KNOWN_WORDS; i++)
        if (kernel.known[i]) printf(" +%d=%d", 4 * i, (int32_t)kernel.known[i]);
    printf("\n");
    kernel_free(&kernel);
}

static unsigned run_range(Options *options, const char *range) {
    char *rest;
    uint64_t first = strtoull(range, &rest, 10), last = first;
    if (starts_with(rest, "..")) last = strtoull(rest + 2, &rest, 10);
    if (*rest || last < first) errx(EXIT_FAILURE, "'%s' is no seed or range of seeds", range);
    if (!options->print && !options->shrink) return run_apart(options, first, last);
    unsigned failures = 0;
    for (uint64_t seed = first; seed <= last; seed++) {
        options->left_out.count = 0;
        if (options->shrink && !run_apart(options, seed, seed)) continue;
        if (options->shrink) shrink(options, seed);
        failures += options->shrink;
        print_kernel(options, seed);
    }
    return failures;
}

int main(int argc, char **argv) {
    static const struct option flags[] = {{"print", no_argument, NULL, 'p'},
                                          {"shrink", no_argument, NULL, 's'},
                                          {"unoptimised", no_argument, NULL, 'u'},
                                          {"seconds", required_argument, NULL, 't'},
                                          {0}};
    static Options options = {.seconds = 60};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        switch (flag) {
        case 'p': options.print = true; break;
        case 's': options.shrink = true; break;
        case 'u': options.unoptimised = true; break;
        case 't': options.seconds = (unsigned)strtoul(optarg, NULL, 10); break;
        default: errx(EXIT_FAILURE, "%s", usage);
        }
    }
    if (optind + 2 > argc) errx(EXIT_FAILURE, "%s", usage);
    options.streams = strcmp(argv[optind], "streams") == 0;
    if (!options.streams && strcmp(argv[optind], "kernels") != 0) errx(EXIT_FAILURE, "%s", usage);

    if (!mkdtemp(cache)) err(EXIT_FAILURE, "%s", cache);
    setenv("HEDDLE_CACHE", cache, 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setvbuf(stdout, NULL, _IOLBF, 0);
    unsigned failures = 0;
    while (++optind < argc) failures += run_range(&options, argv[optind]);
    folder_remove(cache);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
