/* A program loaded into a context: its variables there, and handles for its kernels. */
#pragma once

#include "driver/program.h"

extern const ObjectClass ModuleClass, FunctionClass;

typedef struct Module Module;

typedef struct {
    int most_dynamic_shared_bytes, shared_carveout;
} FunctionSettings;

typedef struct {
    Object object;
    Module *module;
    const PtxFunction *ptx;
    EngineKernel *engine;
    FunctionSettings settings;
} Function;

struct Module {
    Object object;
    Program *program;
    Allocation **variables; /* NULL for an extern or a managed one */
    uint64_t *addresses;    /* of every variable */
    Function **functions;   /* by index in the PTX; NULL until asked for */
    bool of_library;        /* and so unloaded only with it */
};

CUresult module_load(Program *program, Context *context, Module **module);
/* Waits for its context, where its kernels may be running. */
void module_unload(Module *module);
CUresult module_function(Module *module, const PtxFunction *kernel, Function **function);
CUresult module_variable(const Module *module, const char *name, CUdeviceptr *address,
                         size_t *size);

/* Takes a CUkernel too, as CUDA does, and finds its function in the context. */
CUresult function_find(CUfunction handle, Context *context, Function **function);
FunctionSettings function_first_settings(const PtxFunction *kernel);
CUresult function_change(FunctionSettings *settings, const PtxFunction *kernel,
                         CUfunction_attribute attribute, int value);
int function_attribute(const PtxModule *module, const PtxFunction *kernel,
                       FunctionSettings settings, CUfunction_attribute attribute);
unsigned function_most_threads(const PtxFunction *kernel);
/* How many such blocks one multiprocessor holds at once. */
unsigned function_resident_blocks(const Function *function, unsigned threads, size_t shared_bytes);

/* CUDA_ERROR_INVALID_HANDLE when it is no library's kernel. */
CUresult library_function(CUkernel handle, Context *context, Function **function);
