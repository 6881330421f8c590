/* Sharing device memory with other processes. As on a GPU, they map the whole of its pages. */
#include "driver/allocation.h"
#include "driver/stream.h"

#include <string.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 100 };

typedef struct {
    Command command;
    Allocation *allocation;
} RenewCommand;

static void renew(Command *command) {
    Allocation *allocation = ((RenewCommand *)command)->allocation;
    if (allocation->is_listed) {
        checker->free(command->check, allocation->address);
        allocation_announce(allocation);
    }
    allocation_drop(allocation);
}

/* The checker cannot see what others write, so it learns of a new allocation with defined bytes.
 * The old one is freed behind the context's work, to be neither a leak nor a race. */
static CUresult renew_for_checker(Allocation *allocation) {
    static const CommandClass class = {.release = renew};
    RenewCommand *renewal = command_create(sizeof *renewal, &class, allocation->context);
    NEED_MEMORY(renewal);
    renewal->allocation = allocation_hold(allocation);
    stream_put_after_all(&renewal->command);
    command_queue(&renewal->command);
    return CUDA_SUCCESS;
}

/* Its pages move, and any work may be using them or their other allocations. */
static CUresult share(Allocation *allocation) {
    while (command_any_work_left()) {
        call_unlock();
        usleep(POLL_MICROSECONDS);
        call_lock();
    }
    REQUIRE(allocation->is_listed);
    if (allocation->shared) return CUDA_SUCCESS;
    HeapBlock pages = heap_pages_of(allocation->block);
    Shared *shared;
    TRY(shared_export(pages.address, pages.size, &shared));
    allocation->shared = shared;
    return checker ? renew_for_checker(allocation) : CUDA_SUCCESS;
}

CUresult cpu_cuIpcGetMemHandle(CUipcMemHandle *result, CUdeviceptr address) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    Allocation *allocation = allocation_overlapping(address, 1);
    REQUIRE(result && allocation && allocation->kind == MEMORY_DEVICE &&
            allocation->owner == OWNER_PROGRAM);
    allocation_hold(allocation);
    CUresult status = allocation->shared ? CUDA_SUCCESS : share(allocation);
    if (status == CUDA_SUCCESS) {
        SharedName name = shared_name(allocation->shared, allocation->address, allocation->size);
        *result = (CUipcMemHandle){0};
        memcpy(result, &name, sizeof name);
    }
    allocation_drop(allocation);
    return status;
}

CUresult cpu_cuIpcOpenMemHandle(CUdeviceptr *result, CUipcMemHandle handle, unsigned flags) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    SharedName name;
    Shared *shared;
    memcpy(&name, &handle, sizeof name);
    TRY(shared_open(&name, &shared));
    Allocation model = {.address = shared_address(shared) + name.offset,
                        .size = name.size,
                        .owner = OWNER_OPENER,
                        .device = context->device,
                        .context = context,
                        .shared = shared};
    Allocation *allocation = allocation_overlapping(model.address, model.size);
    if (allocation)
        shared_drop(shared);
    else
        TRY(allocation_create(&model, 0, &allocation));
    REQUIRE(allocation->address == model.address && allocation->size == model.size);
    allocation->openings++;
    *result = allocation->address;
    return CUDA_SUCCESS;
}

CUresult cpu_cuIpcCloseMemHandle(CUdeviceptr address) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    TRY(context_synchronize(context));
    Allocation *allocation = allocation_overlapping(address, 1);
    REQUIRE(allocation && allocation->address == address && allocation->owner == OWNER_OPENER);
    if (!--allocation->openings) allocation_free(allocation);
    return CUDA_SUCCESS;
}
