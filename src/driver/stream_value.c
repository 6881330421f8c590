#include "driver/stream_value.h"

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
    call_lock();
    bool is_pointless = wait->command.context->failure || wait->command.context->is_closed;
    call_unlock();
    if (is_pointless || is_satisfied(wait))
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

static void end_wait(Command *command) {
    ValueCommand *wait = (ValueCommand *)command;
    if (checker) checker->flag_read(command->check, wait->address);
    allocation_drop(wait->allocation);
}

/* A write takes no time, so it is done with the lock, before anyone can see what preceded it end.
 */
static void end_write(Command *command) {
    ValueCommand *write = (ValueCommand *)command;
    if (checker) checker->flag_write(command->check, write->address);
    if (!command->context->failure) *write->word = write->value;
    allocation_drop(write->allocation);
}

static ValueCommand *create(const CommandClass *class, Context *context, Allocation *allocation,
                            uint64_t address, uint32_t value) {
    ValueCommand *command = command_create(sizeof *command, class, context);
    if (!command) return NULL;
    command->allocation = allocation_hold(allocation);
    command->word = (_Atomic uint32_t *)allocation_bytes(allocation, address);
    command->address = address;
    command->value = value;
    return command;
}

Command *stream_value_write(Context *context, Allocation *allocation, uint64_t address,
                            uint32_t value) {
    static const CommandClass class = {.release = end_write};
    return (Command *)create(&class, context, allocation, address, value);
}

Command *stream_value_wait(Context *context, Allocation *allocation, uint64_t address,
                           uint32_t value, CUstreamWaitValue_flags comparison) {
    static const CommandClass class = {
        .start = start_wait, .release = end_wait, .only_waits = true};
    ValueCommand *wait = create(&class, context, allocation, address, value);
    if (wait) wait->comparison = comparison;
    return (Command *)wait;
}

static CUresult submit(bool writes, CUstream handle, uint64_t address, uint32_t value,
                       unsigned comparison) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    if (stream->capture)
        return capture_invalidate(stream->capture, call_refuse("memory operations in a graph"));
    Context *context = stream->object.context;
    Allocation *allocation = allocation_holding(&address, sizeof value, writes);
    REQUIRE(allocation && address % sizeof value == 0);
    return stream_submit(
        stream, writes ? stream_value_write(context, allocation, address, value)
                       : stream_value_wait(context, allocation, address, value, comparison));
}

CUresult cpu_cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                 unsigned flags) {
    REQUIRE(flags <= CU_STREAM_WAIT_VALUE_NOR);
    return submit(false, stream, address, value, flags);
}

CUresult cpu_cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                  unsigned flags) {
    REQUIRE(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
    return submit(true, stream, address, value, 0);
}
