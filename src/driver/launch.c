/* Launching kernels. */
#include "base/settings.h"
#include "driver/capture.h"
#include "driver/module.h"

#include <string.h>

typedef struct {
    Command command;
    EngineLaunch launch;
    const PtxModule *module;
    const PtxFunction *function;
    Allocation *workspace; /* where the blocks of a cooperative launch meet */
    char arguments[];
} KernelCommand;

static const CUresult engine_results[] = {
    [ENGINE_OK] = CUDA_SUCCESS,
    [ENGINE_ILLEGAL_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
    [ENGINE_MISALIGNED_ADDRESS] = CUDA_ERROR_MISALIGNED_ADDRESS,
    [ENGINE_ILLEGAL_INSTRUCTION] = CUDA_ERROR_ILLEGAL_INSTRUCTION,
    [ENGINE_TRAP] = CUDA_ERROR_LAUNCH_FAILED,
    [ENGINE_ASSERT] = CUDA_ERROR_ASSERT,
    [ENGINE_STACK_OVERFLOW] = CUDA_ERROR_ILLEGAL_ADDRESS,
    [ENGINE_DEADLOCK] = CUDA_ERROR_LAUNCH_TIMEOUT,
    [ENGINE_STOPPED] = CUDA_ERROR_LAUNCH_FAILED,
    [ENGINE_COMPILE_FAILED] = CUDA_ERROR_INVALID_PTX,
    [ENGINE_OUT_OF_MEMORY] = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
};

/* A kernel that another's fault cut short may end first, so the context knows the true cause. */
static void end_kernel(EngineLaunch *launch, EngineStatus status) {
    if (status != ENGINE_OK && engine_context_status(launch->context) != ENGINE_OK)
        status = engine_context_status(launch->context);
    command_complete((Command *)((char *)launch - offsetof(KernelCommand, launch)),
                     engine_results[status]);
}

static bool start_kernel(Command *command) {
    KernelCommand *kernel = (KernelCommand *)command;
    EngineLaunch *launch = &kernel->launch;
    if ((launch->check = command->check)) checker->launch(launch, kernel->module, kernel->function);
    if (!engine_launch(launch)) command_complete(command, CUDA_ERROR_OUT_OF_MEMORY);
    return false;
}

static CUresult check_shape(const EngineLaunch *launch, const Function *function) {
    const uint32_t *required = function->ptx->required_block_size, *block = launch->block_size;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t blocks = launch->grid_size[axis];
        REQUIRE(blocks && blocks <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis));
        REQUIRE(block[axis] &&
                block[axis] <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis));
        REQUIRE(!required[axis] || block[axis] == required[axis]);
    }
    REQUIRE(block[0] * block[1] * block[2] <= function_most_threads(function->ptx));
    REQUIRE(launch->dynamic_shared_bytes <= (unsigned)function->settings.most_dynamic_shared_bytes);
    return CUDA_SUCCESS;
}

/* Arguments come as a pointer to each, or already laid out in the buffer that `extra` names.
 * With nowhere to put them, this only checks them. */
static CUresult pack_arguments(const CUDA_KERNEL_NODE_PARAMS *kernel, const PtxFunction *ptx,
                               char *packed) {
    REQUIRE(!kernel->kernelParams || !kernel->extra);
    if (kernel->kernelParams || !ptx->param_count) {
        for (uint32_t i = 0; i < ptx->param_count; i++) {
            const PtxVariable *parameter = ptx->params[i];
            REQUIRE(kernel->kernelParams[i]);
            if (packed)
                memcpy(packed + parameter->offset, kernel->kernelParams[i], parameter->size);
        }
        return CUDA_SUCCESS;
    }
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (void **extra = kernel->extra; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        REQUIRE(*extra == CU_LAUNCH_PARAM_BUFFER_POINTER || *extra == CU_LAUNCH_PARAM_BUFFER_SIZE);
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
        if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE) size = extra[1];
    }
    REQUIRE(buffer && size && *size);
    if (*size > ptx->param_bytes) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if (packed) memcpy(packed, buffer, *size);
    return CUDA_SUCCESS;
}

static CUresult find_function(const CUDA_KERNEL_NODE_PARAMS *kernel, Context *context,
                              Function **function) {
    return function_find(kernel->func ? kernel->func : (CUfunction)kernel->kern, context, function);
}

static bool are_all_resident(const EngineLaunch *launch, const Function *function) {
    const uint32_t *grid = launch->grid_size, *block = launch->block_size;
    uint64_t each = function_resident_blocks(function, block[0] * block[1] * block[2],
                                             launch->dynamic_shared_bytes);
    return (uint64_t)grid[0] * grid[1] * grid[2] <= each * settings()->threads;
}

static void release_kernel(Command *command) {
    Allocation *workspace = ((KernelCommand *)command)->workspace;
    if (workspace) allocation_free(workspace);
}

static CUresult create_kernel_command(const EngineLaunch *launch, bool is_cooperative,
                                      Context *context, KernelCommand **result) {
    static const CommandClass class = {.start = start_kernel, .release = release_kernel};
    Allocation *workspace = NULL,
               model = {.size = 8, .owner = OWNER_DRIVER, .device = context->device};
    if (is_cooperative) TRY(allocation_create(&model, 0, &workspace));
    KernelCommand *command = command_create(sizeof *command + launch->param_bytes, &class, context);
    if (!command && workspace) allocation_free(workspace);
    NEED_MEMORY(*result = command);
    command->launch = *launch;
    command->launch.params = command->arguments;
    if ((command->workspace = workspace)) {
        command->launch.grid_workspace = workspace->address;
        memset(window_bytes(workspace->address), 0, workspace->size);
    }
    return CUDA_SUCCESS;
}

CUresult launch_prepare(const Operation *operation, Context *context, Command **result) {
    const CUDA_KERNEL_NODE_PARAMS *kernel = &operation->kernel;
    Function *function;
    TRY(find_function(kernel, context, &function));
    EngineLaunch launch = {
        .context = context->engine,
        .kernel = function->engine,
        .grid_size = {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
        .block_size = {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
        .dynamic_shared_bytes = kernel->sharedMemBytes,
        .closed_devices =
            ((1u << device_count()) - 1) &
            ~(context->peers | device_pool_peers(context->device) | 1u << context->device->ordinal),
        .param_bytes = function->ptx->param_bytes,
        .symbols = function->module->addresses,
        .done = end_kernel,
    };
    TRY(check_shape(&launch, function));
    TRY(pack_arguments(kernel, function->ptx, NULL));
    if (operation->is_cooperative && !are_all_resident(&launch, function))
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    engine_kernel_prepare(launch.kernel, launch.block_size);
    if (!result) return CUDA_SUCCESS;

    KernelCommand *command;
    TRY(create_kernel_command(&launch, operation->is_cooperative, context, &command));
    command->module = function->module->program->ptx;
    command->function = function->ptx;
    *result = &command->command;
    return pack_arguments(kernel, function->ptx, command->arguments);
}

CUresult launch_keep_arguments(CUDA_KERNEL_NODE_PARAMS *kernel, Context *context) {
    Function *function;
    TRY(find_function(kernel, context, &function));
    const PtxFunction *ptx = function->ptx;
    size_t table_bytes = align_up((ptx->param_count + 1) * sizeof(void *), alignof(max_align_t));
    void **table = calloc(1, table_bytes + ptx->param_bytes);
    NEED_MEMORY(table);
    char *packed = (char *)table + table_bytes;
    pack_arguments(kernel, ptx, packed);
    for (uint32_t i = 0; i < ptx->param_count; i++) table[i] = packed + ptx->params[i]->offset;
    kernel->func = function->object.handle;
    kernel->kernelParams = table;
    kernel->extra = NULL;
    return CUDA_SUCCESS;
}

/* The clock of events stops for the compiler. A program that reads it is held here meanwhile, as
 * CUDA's lazy loading holds it, or the time that it spent between two events would be lost too. */
CUresult launch_submit(Stream *stream, Command *command) {
    NEED_MEMORY(command);
    Context *context = command->context;
    bool awaits_compiler = context->times_events && engine_is_compiling();
    bool blocks = context->device->launches_block;
    CUctx_flags schedule = stream_schedule(stream);
    engine_context_flush(context->engine);
    CUresult status = stream_submit(stream, command_hold(command));
    if (awaits_compiler) {
        call_unlock();
        engine_await_compiler();
        call_lock();
    }
    if (blocks) status = command_synchronize(command, schedule);
    command_drop(command);
    return status;
}

static CUresult submit(const CUDA_KERNEL_NODE_PARAMS *kernel, CUstream handle,
                       bool is_cooperative) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    Operation operation = {CU_GRAPH_NODE_TYPE_KERNEL, .is_cooperative = is_cooperative,
                           .kernel = *kernel};
    if (stream->capture) return capture_add(stream, &operation);
    Command *command;
    TRY(launch_prepare(&operation, stream->object.context, &command));
    return launch_submit(stream, command);
}

#define KERNEL_CALL(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,     \
                    arguments, extra)                                                              \
    (&(CUDA_KERNEL_NODE_PARAMS){function, grid_x, grid_y, grid_z, block_x, block_y, block_z,       \
                                shared_bytes, arguments, extra, NULL, NULL})

CUresult cpu_cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned block_x, unsigned block_y, unsigned block_z,
                            unsigned shared_bytes, CUstream stream, void **arguments,
                            void **extra) {
    return submit(KERNEL_CALL(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                              shared_bytes, arguments, extra),
                  stream, false);
}

CUresult cpu_cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                       unsigned grid_z, unsigned block_x, unsigned block_y,
                                       unsigned block_z, unsigned shared_bytes, CUstream stream,
                                       void **arguments) {
    return submit(KERNEL_CALL(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                              shared_bytes, arguments, NULL),
                  stream, true);
}

/* The other attributes are hints, or allow an overlap that nothing promises. */
CUresult cpu_cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                              void **extra) {
    REQUIRE(config && (config->attrs || !config->numAttrs));
    bool is_cooperative = false;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttributeValue *value = &config->attrs[i].value;
        switch (config->attrs[i].id) {
        case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: is_cooperative = value->cooperative; break;
        case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
            if ((value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1)
                return call_refuse("thread block clusters");
            break;
        case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
        case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
            return call_refuse("events recorded by a launch attribute");
        case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
            return call_refuse("updating graphs from kernels");
        default: break;
        }
    }
    return submit(KERNEL_CALL(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                              config->blockDimX, config->blockDimY, config->blockDimZ,
                              config->sharedMemBytes, arguments, extra),
                  config->hStream, is_cooperative);
}
