/* Writing a word of memory in stream order, and holding a stream until a word has a value. */
#include "driver/allocation.h"
#include "driver/capture.h"
#include "driver/crew.h"

#include <unistd.h>

enum { POLL_MICROSECONDS = 50 };

typedef struct {
    Command command;
    CrewTask task;
    Allocation *allocation;
    uint64_t address;
    _Atomic uint32_t *word;
    uint32_t value;
    unsigned comparison;
} ValueCommand;

static Crew poller = CREW("heddle-poll", 1);

static bool is_satisfied(const ValueCommand *wait) {
    uint32_t word = *wait->word;
    switch (wait->comparison) {
    case CU_STREAM_WAIT_VALUE_GEQ: return (int32_t)(word - wait->value) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ: return word == wait->value;
    case CU_STREAM_WAIT_VALUE_AND: return word & wait->value;
    default: return ~(word | wait->value);
    }
}

/* A wait that is not over goes to the back of the queue, so one thread serves them all. */
static void poll_again(void *argument) {
    ValueCommand *wait = argument;
    usleep(POLL_MICROSECONDS);
    if (is_satisfied(wait) || engine_context_status(wait->command.context->engine) != ENGINE_OK)
        command_complete(&wait->command, CUDA_SUCCESS);
    else
        crew_add(&poller, &wait->task);
}

static bool start_wait(Command *command) {
    ValueCommand *wait = (ValueCommand *)command;
    if (is_satisfied(wait)) return true;
    wait->task = (CrewTask){.run = poll_again, .argument = wait};
    if (!crew_add(&poller, &wait->task)) command_complete(command, CUDA_ERROR_OUT_OF_MEMORY);
    return false;
}

static bool start_write(Command *command) {
    ValueCommand *write = (ValueCommand *)command;
    if (checker) checker->flag_write(command->check, write->address);
    *write->word = write->value;
    return true;
}

static void release_word(Command *command) {
    allocation_drop(((ValueCommand *)command)->allocation);
}

static void end_wait(Command *command) {
    if (checker) checker->flag_read(command->check, ((ValueCommand *)command)->address);
    release_word(command);
}

static CUresult submit(const CommandClass *class, CUstream handle, uint64_t address, uint32_t value,
                       unsigned comparison) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    if (stream->capture)
        return capture_invalidate(stream->capture, call_refuse("memory operations in a graph"));
    Allocation *allocation =
        allocation_holding(&address, sizeof value, class->start == start_write);
    REQUIRE(allocation && address % sizeof value == 0);
    ValueCommand *command = command_create(sizeof *command, class, stream->object.context);
    NEED_MEMORY(command);
    command->allocation = allocation_hold(allocation);
    command->word = (_Atomic uint32_t *)allocation_bytes(allocation, address);
    command->address = address;
    command->value = value;
    command->comparison = comparison;
    return stream_submit(stream, &command->command);
}

CUresult cpu_cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                 unsigned flags) {
    static const CommandClass class = {.start = start_wait, .release = end_wait};
    REQUIRE(flags <= CU_STREAM_WAIT_VALUE_NOR);
    return submit(&class, stream, address, value, flags);
}

CUresult cpu_cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                  unsigned flags) {
    static const CommandClass class = {.start = start_write, .release = release_word};
    REQUIRE(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
    return submit(&class, stream, address, value, 0);
}
