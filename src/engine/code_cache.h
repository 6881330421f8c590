/* Machine code for a kernel: from the cache on disk, or else from heddle-jit. */
#pragma once

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/text.h"
#include "jit/abi.h"

typedef struct {
    const char *ptx;
    size_t ptx_length;
    Hash ptx_hash;
    const char *kernel;
    uint32_t block_size[3]; /* zeros for any */
    bool checked;
} CodeRequest;

typedef struct {
    Text bytes; /* a shared object */
    Text path;  /* of its entry in the cache; empty for none */
} CodeFile;

typedef struct {
    const KernelInfo *info; /* NULL when nothing is loaded */
    void *library;
    int descriptor;       /* what it was loaded from, when that was not the cache; else -1 */
    uintptr_t start, end; /* around its instructions */
} LoadedCode;

/* Waits for the compiler, if it is needed. A cache that cannot be used only costs time. */
bool code_find(const CodeRequest *request, CodeFile *file, Diagnostic *diagnostic);
void code_file_free(CodeFile *file);

/* These wait for the system's loader, which is busy while a library's constructors run. */
bool code_load(const CodeFile *file, LoadedCode *code, Diagnostic *diagnostic);
void code_unload(LoadedCode *code);
