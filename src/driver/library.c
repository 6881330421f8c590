/* Libraries: programs that belong to no context, and load into each when it first needs them. */
#include "base/settings.h"
#include "driver/module.h"

typedef struct Library Library;

typedef struct {
    Object object;
    Library *library;
    const PtxFunction *ptx;
    FunctionSettings settings[SETTINGS_MAX_DEVICES]; /* which outlast a device's contexts */
} Kernel;

struct Library {
    Object object;
    Program *program;
    Kernel **kernels;      /* by index in the PTX; NULL until asked for */
    VEC(CUmodule) modules; /* those of contexts that have ended are stale */
};

static const ObjectClass LibraryClass = {.unknown = CUDA_ERROR_INVALID_HANDLE};
static const ObjectClass KernelClass = {CUDA_ERROR_INVALID_HANDLE, object_free};

static CUresult module_in(Library *library, Context *context, Module **result) {
    for (size_t i = library->modules.count; i--;) {
        *result = object_find(library->modules.items[i], &ModuleClass);
        if (!*result) library->modules.items[i] = library->modules.items[--library->modules.count];
        if (*result && (*result)->object.context == context) return CUDA_SUCCESS;
    }
    TRY(module_load(library->program, context, result));
    (*result)->of_library = true;
    if (VEC_PUSH(&library->modules, (*result)->object.handle)) return CUDA_SUCCESS;
    object_destroy(&(*result)->object);
    return CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult current_module(CUlibrary handle, Module **module) {
    FIND(Library, library, handle);
    CURRENT_CONTEXT(context);
    return module_in(library, context, module);
}

CUresult library_function(CUkernel handle, Context *context, Function **function) {
    FIND(Kernel, kernel, handle);
    Module *module;
    TRY(module_in(kernel->library, context, &module));
    bool is_new = !module->functions[kernel->ptx->index];
    TRY(module_function(module, kernel->ptx, function));
    if (is_new) (*function)->settings = kernel->settings[context->device->ordinal];
    return CUDA_SUCCESS;
}

static CUresult create_library(CUlibrary *result, const char *path, const void *image,
                               JitOptions options) {
    Program *program;
    REQUIRE(result);
    TRY(program_load(path, image, options, &program));
    ENTER_DRIVER();
    Kernel **kernels = calloc(program->ptx->function_count + 1, sizeof(Kernel *));
    Library *library = kernels ? object_create(sizeof *library, &LibraryClass, NULL) : NULL;
    if (!library) {
        free(kernels);
        program_drop(program);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    library->program = program;
    library->kernels = kernels;
    *result = library->object.handle;
    return CUDA_SUCCESS;
}

/* The library's own options only say what a GPU's driver may avoid copying. */
CUresult cpu_cuLibraryLoadData(CUlibrary *result, const void *image, CUjit_option *names,
                               void **values, unsigned count, CUlibraryOption *own_names,
                               void **own_values, unsigned own_count) {
    REQUIRE(!own_count || (own_names && own_values));
    return create_library(result, NULL, image, (JitOptions){count, names, values});
}

CUresult cpu_cuLibraryLoadFromFile(CUlibrary *result, const char *path, CUjit_option *names,
                                   void **values, unsigned count, CUlibraryOption *own_names,
                                   void **own_values, unsigned own_count) {
    REQUIRE(!own_count || (own_names && own_values));
    return create_library(result, path, NULL, (JitOptions){count, names, values});
}

CUresult cpu_cuLibraryUnload(CUlibrary handle) {
    ENTER_DRIVER();
    FIND(Library, library, handle);
    object_close(&library->object);
    for (uint32_t i = 0; i < library->program->ptx->function_count; i++)
        if (library->kernels[i]) object_destroy(&library->kernels[i]->object);
    VEC_EACH (loaded, &library->modules) {
        Module *module = object_find(*loaded, &ModuleClass);
        if (module) module_unload(module);
    }
    program_drop(library->program);
    VEC_FREE(&library->modules);
    free(library->kernels);
    free(library);
    return CUDA_SUCCESS;
}

CUresult cpu_cuLibraryGetKernel(CUkernel *result, CUlibrary handle, const char *name) {
    ENTER_DRIVER();
    REQUIRE(result && name);
    FIND(Library, library, handle);
    const PtxFunction *ptx = ptx_find_kernel(library->program->ptx, name);
    if (!ptx) return CUDA_ERROR_NOT_FOUND;
    Kernel *kernel = library->kernels[ptx->index];
    if (!kernel) {
        NEED_MEMORY(kernel = object_create(sizeof *kernel, &KernelClass, NULL));
        kernel->library = library;
        kernel->ptx = ptx;
        for (int i = 0; i < device_count(); i++) kernel->settings[i] = function_first_settings(ptx);
        library->kernels[ptx->index] = kernel;
    }
    *result = kernel->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel handle,
                                  CUdevice ordinal) {
    ENTER_DRIVER();
    FIND(Kernel, kernel, handle);
    FIND_DEVICE(device, ordinal);
    TRY(function_change(&kernel->settings[ordinal], kernel->ptx, attribute, value));
    VEC_EACH (loaded, &kernel->library->modules) {
        const Module *module = object_find(*loaded, &ModuleClass);
        if (!module || module->object.context->device != device) continue;
        Function *function = module->functions[kernel->ptx->index];
        if (function) function_change(&function->settings, kernel->ptx, attribute, value);
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel handle,
                                  CUdevice ordinal) {
    ENTER_DRIVER();
    FIND(Kernel, kernel, handle);
    FIND_DEVICE(device, ordinal);
    REQUIRE(value && attribute < CU_FUNC_ATTRIBUTE_MAX);
    *value = function_attribute(kernel->library->program->ptx, kernel->ptx,
                                kernel->settings[ordinal], attribute);
    return CUDA_SUCCESS;
}

CUresult cpu_cuKernelGetFunction(CUfunction *result, CUkernel kernel) {
    ENTER_DRIVER();
    REQUIRE(result);
    CURRENT_CONTEXT(context);
    Function *function;
    TRY(library_function(kernel, context, &function));
    *result = function->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuLibraryGetModule(CUmodule *result, CUlibrary handle) {
    ENTER_DRIVER();
    REQUIRE(result);
    Module *module;
    TRY(current_module(handle, &module));
    *result = module->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary handle,
                                const char *name) {
    ENTER_DRIVER();
    Module *module;
    TRY(current_module(handle, &module));
    return module_variable(module, name, address, size);
}

CUresult cpu_cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary handle,
                                 const char *name) {
    ENTER_DRIVER();
    Module *module;
    REQUIRE(name);
    TRY(current_module(handle, &module));
    const PtxVariable *variable = ptx_find_variable(module->program->ptx, name);
    if (!variable || !variable->is_managed) return CUDA_ERROR_NOT_FOUND;
    return module_variable(module, name, address, size);
}
