/* Sharing events with other processes. Each record takes the next number, and writes it into that
 * number's slot when it is reached. Whoever finds a newer number than its own waits for the slot.
 */
#include "driver/event.h"
#include "driver/stream_value.h"

#include <string.h>

enum { SLOTS = WINDOW_PAGE / sizeof(uint32_t) - 1 };

static _Atomic uint32_t *last_number(const Event *event) {
    return window_bytes(event->shared_page->address);
}

static uint64_t slot(const Event *event) {
    return event->shared_page->address + (1 + event->shared_number % SLOTS) * sizeof(uint32_t);
}

void event_tell_others(Event *event) {
    Context *context = event->object.context;
    event->shared_number = ++*last_number(event);
    Command *write =
        stream_value_write(context, event->shared_page, slot(event), event->shared_number);
    if (!write) {
        context_spoil(context, CUDA_ERROR_OUT_OF_MEMORY);
        return;
    }
    command_after(write, event->record);
    command_queue(write);
}

void event_hear_others(Event *event) {
    if (event->shared_number == *last_number(event)) return;
    Context *context = event->object.context;
    event->shared_number = *last_number(event);
    uint32_t reached = *(_Atomic uint32_t *)window_bytes(slot(event));
    Command *wait = reached == event->shared_number
                        ? command_create_marker(context)
                        : stream_value_wait(context, event->shared_page, slot(event),
                                            event->shared_number, CU_STREAM_WAIT_VALUE_GEQ);
    if (!wait) {
        context_spoil(context, CUDA_ERROR_OUT_OF_MEMORY);
        return;
    }
    command_replace(&event->record, wait);
    command_queue(wait);
}

/* Takes over `shared`. */
static CUresult adopt_page(Device *device, Shared *shared, Allocation **page) {
    Allocation model = {.address = shared_address(shared),
                        .size = WINDOW_PAGE,
                        .owner = OWNER_DRIVER,
                        .device = device,
                        .shared = shared};
    TRY(allocation_create(&model, 0, page));
    allocation_unlist(*page);
    return CUDA_SUCCESS;
}

CUresult cpu_cuIpcGetEventHandle(CUipcEventHandle *result, CUevent handle) {
    ENTER_DRIVER();
    FIND(Event, event, handle);
    REQUIRE(result);
    if (!(event->flags & CU_EVENT_INTERPROCESS)) return CUDA_ERROR_INVALID_HANDLE;
    if (!event->shared_page) {
        Shared *shared;
        TRY(shared_create(WINDOW_PAGE, &shared));
        TRY(adopt_page(event->object.context->device, shared, &event->shared_page));
        event_tell_others(event);
    }
    const Allocation *page = event->shared_page;
    SharedName name = shared_name(page->shared, page->address, page->size);
    *result = (CUipcEventHandle){0};
    memcpy(result, &name, sizeof name);
    return CUDA_SUCCESS;
}

CUresult cpu_cuIpcOpenEventHandle(CUevent *result, CUipcEventHandle handle) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    SharedName name;
    Shared *shared;
    Allocation *page;
    memcpy(&name, &handle, sizeof name);
    REQUIRE(result && name.file_size == WINDOW_PAGE);
    TRY(shared_open(&name, &shared));
    TRY(adopt_page(context->device, shared, &page));
    Event *event = object_create(sizeof *event, &EventClass, context);
    if (!event) allocation_drop(page);
    NEED_MEMORY(event);
    event->flags = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING;
    event->shared_page = page;
    *result = event->object.handle;
    return CUDA_SUCCESS;
}
