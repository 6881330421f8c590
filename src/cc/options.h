/* nvcc's command line, understood. */
#pragma once

#include "base/diagnostic.h"
#include "cc/architectures.h"
#include "cc/words.h"

#include <stdio.h>

/* Where to stop. When several are asked for, the later in this list wins. */
typedef enum {
    GOAL_PROGRAM, /* or a shared library */
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
    GOAL_OBJECT,
    GOAL_CUBIN,
    GOAL_FATBIN,
    GOAL_PTX,
    GOAL_PREPROCESS,
    GOAL_DEPENDENCIES,
    GOAL_LIST_ARCH,
    GOAL_LIST_CODE,
    GOAL_VERSION,
    GOAL_HELP,
} Goal;

typedef struct {
    Goal goal;
    Words files;        /* sources, objects and libraries */
    Words link_order;   /* the files again, among the libraries and linker flags, as given */
    Words library_path; /* -L */
    Words macros;       /* -D and -U, each as one word */
    Words includes;     /* -I, -isystem and -include, each as two words */
    Words host_flags;   /* for the host compiler and the link */
    Words run_arguments, options_files;

    const char *language; /* -x */
    const char *output, *output_folder, *keep_folder;
    const char *standard, *host_optimisation, *host_compiler;
    const char *cudart, *default_stream;
    const char *dependency_flag; /* -M, -MM, -MD or -MMD */
    const char *dependency_file, *dependency_target;

    unsigned arch;      /* the newest asked for, as one that Heddle has; 0 when none was */
    bool arch_specific; /* sm_90a */
    bool arch_native;

    bool check, nvrtc, relocatable, shared, run, keep, verbose, dry_run, forward_unknown;
    bool debug_host, debug_device, device_optimised, no_warnings, phony_targets;
    bool overrides_pragmas; /* those that make errors of silenced warnings */
    bool fast_math, flush_subnormals, precise_division, precise_root, fuse_multiply_add;
} Options;

/* Takes the words after the program's name, and those of NVCC_PREPEND_FLAGS and
 * NVCC_APPEND_FLAGS. */
bool options_parse(const Words *words, Options *options, Diagnostic *diagnostic);
bool is_in_nvidia_toolkit(const char *folder);
void options_print_help(FILE *stream);
/* The architectures that Heddle compiles for, one a line, each after the prefix. */
void options_print_architectures(FILE *stream, const char *prefix);
/* The one of those whose code suits a device of this compute capability. */
unsigned nearest_architecture(unsigned long number);
