#include "driver/event.h"

#include "base/map.h"
#include "driver/allocation.h"
#include "driver/capture.h"

/* Programs often destroy their events after a reset, and are told what became of them. */
static Map gone_with_context;

static CUresult unknown_event(CUevent handle) {
    return handle && map_get(&gone_with_context, (uintptr_t)handle)
               ? CUDA_ERROR_CONTEXT_IS_DESTROYED
               : CUDA_ERROR_INVALID_HANDLE;
}

#define FIND_EVENT(name, handle)                                                                   \
    Event *const name = object_find(handle, &EventClass);                                          \
    if (!(name)) return unknown_event(handle)

static void destroy_event(Object *object) {
    if (object->context->is_closed)
        map_put(&gone_with_context, (uintptr_t)object->handle, object->handle);
    Event *event = (Event *)object;
    command_drop(event->record);
    allocation_drop(event->shared_page);
    VEC_FREE(&event->captured_nodes);
    free(event);
}

const ObjectClass EventClass = {CUDA_ERROR_INVALID_HANDLE, destroy_event};

CUresult cpu_cuEventCreate(CUevent *result, unsigned flags) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result);
    REQUIRE(!(flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS)));
    REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING);
    Event *event = object_create(sizeof *event, &EventClass, context);
    NEED_MEMORY(event);
    event->flags = flags;
    *result = event->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuEventDestroy(CUevent handle) {
    ENTER_DRIVER();
    FIND_EVENT(event, handle);
    TRY(event->object.context->seen_failure);
    object_destroy(&event->object);
    return CUDA_SUCCESS;
}

void event_set_record(Event *event, Command *marker) {
    marker->is_timed = !(event->flags & CU_EVENT_DISABLE_TIMING);
    marker->context->times_events |= marker->is_timed;
    command_replace(&event->record, marker);
    event->capture_id = 0;
    if (event->shared_page) event_tell_others(event);
}

Command *event_record(Event *event) {
    if (event->shared_page) event_hear_others(event);
    return event->record;
}

CUresult cpu_cuEventRecordWithFlags(CUevent handle, CUstream stream_handle, unsigned flags) {
    ENTER_DRIVER();
    FIND_EVENT(event, handle);
    USE_STREAM(stream, stream_handle);
    REQUIRE(flags <= CU_EVENT_RECORD_EXTERNAL);
    if (event->object.context != stream->object.context) return CUDA_ERROR_INVALID_HANDLE;
    if (flags == CU_EVENT_RECORD_EXTERNAL) {
        if (!stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
        return capture_add(stream, &(Operation){CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = handle});
    }
    if (stream->capture) return capture_record_event(stream, event);
    Command *marker = command_create_marker(stream->object.context);
    NEED_MEMORY(marker);
    event_set_record(event, marker);
    if (marker->is_timed || stream == stream->object.context->legacy_stream)
        return stream_submit(stream, marker);
    /* With no time to take, it is no work of the stream's, and does not hold the stream up. */
    command_after(marker, stream->tail);
    stream_follow_legacy(stream, marker);
    if (checker) checker->command_place(marker->check, stream->object.number, 0);
    command_queue(marker);
    return CUDA_SUCCESS;
}

CUresult cpu_cuEventRecord(CUevent handle, CUstream stream) {
    return cpu_cuEventRecordWithFlags(handle, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cpu_cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
    ENTER_DRIVER();
    FIND_EVENT(event, handle);
    USE_STREAM(stream, stream_handle);
    REQUIRE(flags <= CU_EVENT_WAIT_EXTERNAL);
    if (flags == CU_EVENT_WAIT_EXTERNAL) {
        if (!stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
        return capture_add(stream, &(Operation){CU_GRAPH_NODE_TYPE_WAIT_EVENT, .event = handle});
    }
    if (stream->capture || event->capture_id) return capture_wait_event(stream, event);
    Command *marker = command_create_marker(stream->object.context);
    if (marker) command_after(marker, event_record(event));
    return stream_submit_beside_legacy(stream, marker);
}

static CUresult await_event(CUevent handle, bool wait) {
    /* CUDA lets a host function ask. */
    if (wait || call_in_forked_child()) TRY(call_permitted());
    HOLD_DRIVER();
    FIND_EVENT(event, handle);
    Context *context = event->object.context;
    if (event->capture_id) return capture_forbid_event_use(event);
    TRY(capture_forbid_unsafe_call());
    if (!event_record(event)) return context->seen_failure;
    CUctx_flags schedule = event->flags & CU_EVENT_BLOCKING_SYNC ? CU_CTX_SCHED_BLOCKING_SYNC
                                                                 : context_schedule(context);
    Command *record = command_hold(event->record);
    CUresult status = wait ? command_synchronize(record, schedule) : command_query(record);
    command_drop(record);
    return status;
}

CUresult cpu_cuEventQuery(CUevent handle) { return await_event(handle, false); }

CUresult cpu_cuEventSynchronize(CUevent handle) { return await_event(handle, true); }

CUresult cpu_cuEventElapsedTime(float *milliseconds, CUevent start_handle, CUevent end_handle) {
    ENTER_DRIVER();
    REQUIRE(milliseconds);
    FIND_EVENT(start, start_handle);
    FIND_EVENT(end, end_handle);
    TRY(start->object.context->seen_failure);
    if (start->capture_id) return capture_event_error(start);
    if (end->capture_id) return capture_event_error(end);
    if (!start->record || !end->record || !start->record->is_timed || !end->record->is_timed ||
        start->object.context != end->object.context)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(command_query(start->record));
    TRY(command_query(end->record));
    int64_t nanoseconds = (int64_t)(end->record->finish_time - start->record->finish_time);
    *milliseconds = (float)((double)nanoseconds / 1e6);
    return CUDA_SUCCESS;
}
