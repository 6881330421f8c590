/* The program's own functions, run in stream order. As in CUDA, one thread runs them all. */
#include "driver/capture.h"
#include "driver/crew.h"

typedef struct {
    Command command;
    CrewTask task;
    CUhostFn function;
    CUstreamCallback callback;
    CUstream stream;
    void *data;
} HostCommand;

static Crew crew = CREW("heddle-host", 1);

static void run_host_function(void *argument) {
    HostCommand *host = argument;
    call_forbid();
    call_lock();
    engine_context_flush(host->command.context->engine);
    CUresult status = host->command.context->failure;
    call_unlock();
    if (checker) checker->host_function_start(host->command.check);
    if (host->function)
        host->function(host->data);
    else
        host->callback(host->stream, status, host->data);
    if (checker) checker->host_function_end(host->command.check);
    command_complete(&host->command, CUDA_SUCCESS);
}

static bool start_host_function(Command *command) {
    HostCommand *host = (HostCommand *)command;
    host->task = (CrewTask){.run = run_host_function, .argument = host};
    if (!crew_add(&crew, &host->task)) command_complete(command, CUDA_ERROR_OUT_OF_MEMORY);
    return false;
}

CUresult host_function_prepare(const CUDA_HOST_NODE_PARAMS *params, Context *context,
                               Command **command) {
    static const CommandClass class = {.start = start_host_function};
    REQUIRE(params->fn);
    if (!command) return CUDA_SUCCESS;
    HostCommand *host = command_create(sizeof *host, &class, context);
    NEED_MEMORY(host);
    if (checker) checker->host_function_queue(host->command.check);
    host->function = params->fn;
    host->data = params->userData;
    *command = &host->command;
    return CUDA_SUCCESS;
}

CUresult cpu_cuLaunchHostFunc(CUstream handle, CUhostFn function, void *data) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    Operation operation = {CU_GRAPH_NODE_TYPE_HOST, .host = {function, data}};
    if (stream->capture) return capture_add(stream, &operation);
    Command *command;
    TRY(host_function_prepare(&operation.host, stream->object.context, &command));
    return stream_submit(stream, command);
}

CUresult cpu_cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void *data,
                                 unsigned flags) {
    static const CommandClass class = {.start = start_host_function, .runs_after_fault = true};
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    REQUIRE(callback && flags == 0);
    TRY(capture_forbid_in(stream));
    HostCommand *host = command_create(sizeof *host, &class, stream->object.context);
    NEED_MEMORY(host);
    if (checker) checker->host_function_queue(host->command.check);
    host->callback = callback;
    host->stream = handle;
    host->data = data;
    return stream_submit(stream, &host->command);
}
