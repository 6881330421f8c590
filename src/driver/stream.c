#include "driver/stream.h"

#include "driver/capture.h"
#include "driver/host_thread.h"
#include "driver/pool.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5, MILESTONE_COMMANDS = 2048 };

static void destroy_stream(Object *object) {
    Stream *stream = (Stream *)object;
    if (stream->capture) capture_abandon(stream);
    pool_forget_stream(stream);
    LIST_REMOVE(stream, link);
    command_drop(stream->tail);
    command_drop(stream->milestone);
    VEC_FREE(&stream->captured_tails);
    VEC_FREE(&stream->captured_edges);
    free(stream);
}

const ObjectClass StreamClass = {CUDA_ERROR_INVALID_HANDLE, destroy_stream};

static Stream *create_stream(Context *context, CUstream_flags flags) {
    Stream *stream = object_create(sizeof *stream, &StreamClass, context);
    if (!stream) return NULL;
    stream->flags = flags;
    LIST_INSERT_HEAD(&context->streams, stream, link);
    return stream;
}

bool stream_create_builtin(Context *context) {
    for (unsigned flags = 0; flags < COUNT_OF(context->orphans); flags++)
        if (!(context->orphans[flags] = create_stream(context, flags))) return false;
    return (context->legacy_stream = create_stream(context, CU_STREAM_DEFAULT));
}

static Stream *per_thread_stream(Context *context) {
    HostThread *thread = host_thread();
    for (size_t i = thread->streams.count; i--;) {
        Stream *stream = object_find(thread->streams.items[i], &StreamClass);
        if (!stream) thread->streams.items[i] = thread->streams.items[--thread->streams.count];
        if (stream && stream->object.context == context) return stream;
    }
    Stream *stream = create_stream(context, CU_STREAM_DEFAULT);
    if (checker && stream) checker->stream_create(stream->object.number, true);
    return stream && VEC_PUSH(&thread->streams, stream->object.handle) ? stream : NULL;
}

CUresult stream_find(CUstream handle, Stream **result) {
    if ((uintptr_t)handle > (uintptr_t)CU_STREAM_PER_THREAD) {
        FIND(Stream, stream, handle);
        *result = stream;
        return stream->object.context->seen_failure;
    }
    CURRENT_CONTEXT(context);
    *result = handle == CU_STREAM_PER_THREAD ? per_thread_stream(context) : context->legacy_stream;
    NEED_MEMORY(*result);
    return CUDA_SUCCESS;
}

static bool is_legacy(const Stream *stream) {
    return stream == stream->object.context->legacy_stream;
}

CUresult stream_use(CUstream handle, Stream **stream) {
    TRY(stream_find(handle, stream));
    return is_legacy(*stream) ? capture_forbid_legacy_use((*stream)->object.context) : CUDA_SUCCESS;
}

/* ---- Edges ---- */

static void set_tail(Stream *stream, Command *command) {
    command_after(command, stream->tail);
    command_replace(&stream->tail, command);
    stream->is_unjoined = stream->flags == CU_STREAM_DEFAULT && !is_legacy(stream);
}

void stream_follow_legacy(const Stream *stream, Command *command) {
    if (stream->flags == CU_STREAM_DEFAULT && !is_legacy(stream))
        command_after(command, stream->object.context->legacy_stream->tail);
}

static void append_in_order(Stream *stream, Command *command) {
    Context *context = stream->object.context;
    if (is_legacy(stream)) {
        Stream *other;
        LIST_FOREACH (other, &context->streams, link) {
            if (other->is_unjoined) command_after(command, other->tail);
            other->is_unjoined = false;
        }
    }
    set_tail(stream, command);
    if (checker) checker->command_place(command->check, stream->object.number, 0);
    stream->commands_since_milestone++;
}

void stream_append(Stream *stream, Command *command) {
    stream_follow_legacy(stream, command);
    append_in_order(stream, command);
}

bool stream_is_busy(const Stream *stream) {
    const Context *context = stream->object.context;
    if (!command_is_finished(stream->tail)) return true;
    if (!is_legacy(stream))
        return stream->flags == CU_STREAM_DEFAULT &&
               !command_is_finished(context->legacy_stream->tail);
    const Stream *other;
    LIST_FOREACH (other, &context->streams, link)
        if (other->is_unjoined && !command_is_finished(other->tail)) return true;
    return false;
}

CUresult stream_throttle(Stream *stream) {
    if (stream->commands_since_milestone < MILESTONE_COMMANDS) return CUDA_SUCCESS;
    Command *passed = stream->milestone;
    stream->milestone = command_hold(stream->tail);
    stream->commands_since_milestone = 0;
    if (!passed) return CUDA_SUCCESS;
    command_wait(passed, CU_CTX_SCHED_BLOCKING_SYNC);
    CUresult status = context_observe(passed->context);
    command_drop(passed);
    return status;
}

CUresult stream_submit_beside_legacy(Stream *stream, Command *command) {
    NEED_MEMORY(command);
    append_in_order(stream, command);
    command_queue(command);
    return stream_throttle(stream);
}

CUresult stream_submit(Stream *stream, Command *command) {
    if (command) stream_follow_legacy(stream, command);
    return stream_submit_beside_legacy(stream, command);
}

void stream_adopt(Context *context, CUstream_flags flags, Command *command) {
    Command *marker = command_create_marker(context);
    if (!marker) {
        context_spoil(context, CUDA_ERROR_OUT_OF_MEMORY);
        return;
    }
    command_after(marker, command);
    set_tail(context->orphans[flags], marker);
    command_queue(marker);
}

void stream_put_after_all(Command *command) {
    Stream *stream;
    LIST_FOREACH (stream, &command->context->streams, link) command_after(command, stream->tail);
}

Command *stream_join_all(Context *context) {
    Command *marker = command_hold(command_create_marker(context));
    if (!marker) return NULL;
    stream_put_after_all(marker);
    command_queue(marker);
    return marker;
}

/* ---- Waiting ---- */

CUctx_flags stream_schedule(const Stream *stream) {
    switch (stream->sync_policy) {
    case CU_SYNC_POLICY_SPIN: return CU_CTX_SCHED_SPIN;
    case CU_SYNC_POLICY_YIELD: return CU_CTX_SCHED_YIELD;
    case CU_SYNC_POLICY_BLOCKING_SYNC: return CU_CTX_SCHED_BLOCKING_SYNC;
    default: return context_schedule(stream->object.context);
    }
}

/* Waiting for the legacy stream covers the blocking streams, but holds none of them back. */
static Command *join_blocking(Context *context) {
    Command *marker = command_hold(command_create_marker(context));
    if (!marker) return NULL;
    Stream *stream;
    LIST_FOREACH (stream, &context->streams, link)
        if (stream->is_unjoined || is_legacy(stream)) command_after(marker, stream->tail);
    command_queue(marker);
    return marker;
}

static CUresult await_stream(CUstream handle, bool wait) {
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    TRY(capture_forbid_in(stream) ?: capture_forbid_unsafe_call());
    Context *context = stream->object.context;
    if (!is_legacy(stream) && !stream->tail) return context_observe(context);
    /* A marker for each poll would pile up behind a long kernel. */
    if (!wait && is_legacy(stream) && stream_is_busy(stream))
        return context_observe(context) ? context->failure : CUDA_ERROR_NOT_READY;
    Command *last = is_legacy(stream) ? join_blocking(context) : command_hold(stream->tail);
    NEED_MEMORY(last);
    CUresult status =
        wait ? command_synchronize(last, stream_schedule(stream)) : command_query(last);
    command_drop(last);
    return status;
}

CUresult cpu_cuStreamQuery(CUstream handle) { return await_stream(handle, false); }

CUresult cpu_cuStreamSynchronize(CUstream handle) { return await_stream(handle, true); }

/* ---- Creating and describing ---- */

static int clamp_priority(int priority) {
    if (priority > LEAST_PRIORITY) return LEAST_PRIORITY;
    return priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
}

CUresult cpu_cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    GIVE_OPTIONAL(least, LEAST_PRIORITY);
    GIVE_OPTIONAL(greatest, GREATEST_PRIORITY);
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamCreateWithPriority(CUstream *result, unsigned flags, int priority) {
    ENTER_DRIVER();
    CURRENT_CONTEXT(context);
    REQUIRE(result && flags <= CU_STREAM_NON_BLOCKING);
    Stream *stream = create_stream(context, flags);
    NEED_MEMORY(stream);
    if (checker) checker->stream_create(stream->object.number, flags == CU_STREAM_DEFAULT);
    stream->priority = clamp_priority(priority);
    *result = stream->object.handle;
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamCreate(CUstream *result, unsigned flags) {
    return cpu_cuStreamCreateWithPriority(result, flags, LEAST_PRIORITY);
}

CUresult cpu_cuStreamDestroy(CUstream handle) {
    ENTER_DRIVER();
    FIND(Stream, stream, handle);
    Context *context = stream->object.context;
    TRY(context->seen_failure);
    if (stream->tail) stream_adopt(context, stream->flags, stream->tail);
    object_destroy(&stream->object);
    return CUDA_SUCCESS;
}

/* Returns one fact about a stream. */
#define GIVE_OF_STREAM(handle, result, fact)                                                       \
    ENTER_DRIVER();                                                                                \
    FIND_STREAM(stream, handle);                                                                   \
    REQUIRE(result);                                                                               \
    *(result) = (fact);                                                                            \
    return CUDA_SUCCESS

CUresult cpu_cuStreamGetFlags(CUstream handle, unsigned *flags) {
    GIVE_OF_STREAM(handle, flags, stream->flags);
}

CUresult cpu_cuStreamGetPriority(CUstream handle, int *priority) {
    GIVE_OF_STREAM(handle, priority, stream->priority);
}

CUresult cpu_cuStreamGetId(CUstream handle, unsigned long long *id) {
    GIVE_OF_STREAM(handle, id, stream->object.number);
}

CUresult cpu_cuStreamGetCtx(CUstream handle, CUcontext *context) {
    GIVE_OF_STREAM(handle, context, stream->object.context->object.handle);
}

CUresult cpu_cuStreamGetAttribute(CUstream handle, CUstreamAttrID attribute,
                                  CUstreamAttrValue *value) {
    ENTER_DRIVER();
    FIND_STREAM(stream, handle);
    REQUIRE(value);
    switch (attribute) {
    case CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        value->accessPolicyWindow = stream->access_policy;
        break;
    case CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY:
        value->syncPolicy = stream->sync_policy ? stream->sync_policy : (CUsynchronizationPolicy)-1;
        break;
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: value->memSyncDomain = stream->sync_domain; break;
    case CU_STREAM_ATTRIBUTE_PRIORITY: value->priority = stream->priority; break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamSetAttribute(CUstream handle, CUstreamAttrID attribute,
                                  const CUstreamAttrValue *value) {
    ENTER_DRIVER();
    FIND_STREAM(stream, handle);
    REQUIRE(value);
    switch (attribute) {
    case CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        stream->access_policy = value->accessPolicyWindow;
        break;
    case CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY:
        REQUIRE((int)value->syncPolicy <= CU_SYNC_POLICY_BLOCKING_SYNC);
        stream->sync_policy = value->syncPolicy;
        break;
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: stream->sync_domain = value->memSyncDomain; break;
    case CU_STREAM_ATTRIBUTE_PRIORITY: stream->priority = clamp_priority(value->priority); break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamCopyAttributes(CUstream to_handle, CUstream from_handle) {
    ENTER_DRIVER();
    FIND_STREAM(to, to_handle);
    FIND_STREAM(from, from_handle);
    to->access_policy = from->access_policy;
    to->sync_policy = from->sync_policy;
    to->sync_domain = from->sync_domain;
    to->priority = from->priority;
    return CUDA_SUCCESS;
}
