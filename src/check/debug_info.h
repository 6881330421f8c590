/* From addresses of host code to lines of source. The tracer uses this too. */
#pragma once

#include <stdint.h>

typedef struct {
    const char *file; /* NULL when unknown */
    unsigned line;
} SourceLine;

/* Among the functions inlined at an address. */
typedef struct {
    SourceLine innermost;
    SourceLine own; /* the innermost in the program's own files */
} SourcePlace;

/* The address is as the executable or library was linked. Answers last as long as the process. For
 * one thread at a time. */
SourcePlace debug_info_place(const char *object, uint64_t address);
