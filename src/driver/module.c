#include "driver/module.h"

#include "base/demangle.h"

#include <string.h>

static void close_functions(Module *module) {
    for (uint32_t i = 0; module->functions && i < module->program->ptx->function_count; i++)
        if (module->functions[i]) object_destroy(&module->functions[i]->object);
    free(module->functions);
    module->functions = NULL;
}

static void destroy_module(Object *object) {
    Module *module = (Module *)object;
    close_functions(module);
    for (uint32_t i = 0; module->variables && i < module->program->ptx->variable_count; i++)
        if (module->variables[i]) allocation_free(module->variables[i]);
    program_drop(module->program);
    free(module->variables);
    free(module->addresses);
    free(module);
}

const ObjectClass ModuleClass = {CUDA_ERROR_INVALID_HANDLE, destroy_module};
const ObjectClass FunctionClass = {CUDA_ERROR_INVALID_HANDLE, object_free};

static void initialise(const Module *module, const PtxVariable *variable) {
    char *bytes = window_bytes(module->addresses[variable->index]);
    if (variable->initial_size) memcpy(bytes, variable->initial, variable->initial_size);
    memset(bytes + variable->initial_size, 0, variable->size - variable->initial_size);
    for (uint32_t i = 0; i < variable->relocation_count; i++) {
        const PtxRelocation *relocation = &variable->relocations[i];
        uint64_t address = module->addresses[relocation->variable] + relocation->addend;
        memcpy(bytes + relocation->offset, (char *)&address + relocation->first_byte,
               relocation->size);
    }
}

static Allocation **home_of(const Module *module, const PtxVariable *variable) {
    return &(variable->is_managed ? module->program->managed : module->variables)[variable->index];
}

static CUresult place_variables(Module *module) {
    Program *program = module->program;
    const PtxModule *ptx = program->ptx;
    NEED_MEMORY(module->variables = calloc(ptx->variable_count + 1, sizeof(Allocation *)));
    NEED_MEMORY(module->addresses = calloc(ptx->variable_count + 1, sizeof(uint64_t)));
    for (uint32_t i = 0; i < ptx->variable_count; i++) {
        const PtxVariable *variable = ptx->variables[i];
        Allocation **home = home_of(module, variable);
        Allocation model = {.size = variable->size ? variable->size : 1,
                            .kind = variable->is_managed ? MEMORY_MANAGED : MEMORY_DEVICE,
                            .owner = OWNER_MODULE,
                            .variable = variable,
                            .device = module->object.context->device};
        if (variable->is_extern) continue;
        if (!*home && allocation_create(&model, variable->align, home) != CUDA_SUCCESS) {
            complain("the device has no room for the %zu bytes of variable '%s'", model.size,
                     readable_name(variable->name).text);
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        module->addresses[i] = (*home)->address;
    }
    for (uint32_t i = 0; i < ptx->variable_count; i++)
        if (module->addresses[i] && (module->variables[i] || !program->was_loaded))
            initialise(module, ptx->variables[i]);
    program->was_loaded = true;
    return CUDA_SUCCESS;
}

CUresult module_load(Program *program, Context *context, Module **result) {
    Module *module = object_create(sizeof *module, &ModuleClass, context);
    NEED_MEMORY(module);
    module->program = program;
    program->references++;
    module->functions = calloc(program->ptx->function_count + 1, sizeof(Function *));
    CUresult status = module->functions ? place_variables(module) : CUDA_ERROR_OUT_OF_MEMORY;
    if (status == CUDA_SUCCESS)
        *result = module;
    else
        object_destroy(&module->object);
    engine_context_flush(context->engine);
    return status;
}

void module_unload(Module *module) {
    close_functions(module);
    object_close(&module->object);
    context_synchronize(module->object.context);
    destroy_module(&module->object);
}

CUresult module_function(Module *module, const PtxFunction *kernel, Function **result) {
    if ((*result = module->functions[kernel->index])) return CUDA_SUCCESS;
    Function *function = object_create(sizeof *function, &FunctionClass, NULL);
    NEED_MEMORY(function);
    function->module = module;
    function->ptx = kernel;
    function->engine = engine_program_kernel(module->program->engine, kernel);
    function->settings = function_first_settings(kernel);
    *result = module->functions[kernel->index] = function;
    return CUDA_SUCCESS;
}

CUresult module_variable(const Module *module, const char *name, CUdeviceptr *address,
                         size_t *size) {
    REQUIRE(name && (address || size));
    const PtxVariable *variable = ptx_find_variable(module->program->ptx, name);
    REQUIRE(variable || !ptx_find_kernel(module->program->ptx, name));
    if (!variable || variable->is_extern) return CUDA_ERROR_NOT_FOUND;
    GIVE_OPTIONAL(address, module->addresses[variable->index]);
    GIVE_OPTIONAL(size, variable->size);
    return CUDA_SUCCESS;
}

/* ---- Entry points. Parsing is slow, so it comes before the lock is taken. ---- */

static CUresult load_into_current(CUmodule *result, const char *path, const void *image,
                                  JitOptions options) {
    Program *program;
    REQUIRE(result);
    TRY(context_check_current());
    TRY(program_load(path, image, options, &program));
    ENTER_DRIVER();
    Context *context;
    Module *module;
    CUresult status = context_current(&context) ?: module_load(program, context, &module);
    if (status == CUDA_SUCCESS) *result = module->object.handle;
    program_drop(program);
    return status;
}

CUresult cpu_cuModuleLoad(CUmodule *result, const char *path) {
    return load_into_current(result, path, NULL, (JitOptions){0});
}

CUresult cpu_cuModuleLoadDataEx(CUmodule *result, const void *image, unsigned count,
                                CUjit_option *names, void **values) {
    return load_into_current(result, NULL, image, (JitOptions){count, names, values});
}

CUresult cpu_cuModuleLoadData(CUmodule *result, const void *image) {
    return cpu_cuModuleLoadDataEx(result, image, 0, NULL, NULL);
}

CUresult cpu_cuModuleLoadFatBinary(CUmodule *result, const void *image) {
    return cpu_cuModuleLoadData(result, image);
}

CUresult cpu_cuModuleUnload(CUmodule handle) {
    ENTER_DRIVER();
    FIND(Module, module, handle);
    TRY(module->object.context->seen_failure);
    if (module->of_library) return CUDA_ERROR_NOT_PERMITTED;
    module_unload(module);
    return CUDA_SUCCESS;
}

CUresult cpu_cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    REQUIRE(mode);
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

CUresult cpu_cuModuleGetFunction(CUfunction *result, CUmodule handle, const char *name) {
    ENTER_DRIVER();
    REQUIRE(result && name && *name);
    FIND(Module, module, handle);
    const PtxFunction *kernel = ptx_find_kernel(module->program->ptx, name);
    if (!kernel) return CUDA_ERROR_NOT_FOUND;
    Function *function;
    TRY(module_function(module, kernel, &function));
    *result = function->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule handle,
                               const char *name) {
    ENTER_DRIVER();
    FIND(Module, module, handle);
    return module_variable(module, name, address, size);
}
