/* Device code, parsed and handed to the engine. Every context that loads it shares this part. */
#pragma once

#include "driver/allocation.h"
#include "ptx/module.h"

typedef struct {
    unsigned references;
    char *text;
    PtxModule *ptx;
    EngineProgram *engine;
    Allocation **managed; /* by variable: one copy serves all contexts */
    bool was_loaded;
} Program;

/* The options of a call that loads or links. Only the logs mean anything on the CPU. */
typedef struct {
    unsigned count;
    const CUjit_option *names;
    void **values;
} JitOptions;

/* These need no lock. An image is Heddle's or PTX text; its size may be IMAGE_SIZE_UNKNOWN.
 * A failure goes to the error log if there is one, and else to stderr. */
CUresult program_parse(const void *image, size_t size, JitOptions options, Program **program);
/* From a file, or with no path from an image of unknown size. */
CUresult program_load(const char *path, const void *image, JitOptions options, Program **program);
CUresult program_find_text(const void *image, size_t size, const char **text, size_t *length,
                           Diagnostic *diagnostic);
CUresult program_report(JitOptions options, CUresult status, const Diagnostic *diagnostic);

void program_drop(Program *program);
