#include "trace/layer.h"

#include "trace/log.h"
#include "trace/timing.h"

#include <stdbool.h>

static DriverTable below;

#define UNWRAP(...) __VA_ARGS__

/* A call in progress */

typedef struct {
    Record record;
    Timing timing;
} Call;

static Call begin_call(void) {
    uint32_t site = log_call_site();
    return (Call){.record = {.site = site, .start = log_now()}};
}

static Call begin_work(CUstream stream) {
    /* The first use of a stream sets its clock up, which is no part of the program's call. */
    timing_stream_number(stream);
    Call call = begin_call();
    call.timing = timing_before(stream);
    return call;
}

/* Whether there is work to log. Until then the arguments are not known to be readable. */
static bool end_work(Call *call, CUresult result) {
    call->record.id = timing_after(call->timing, result, &call->record.stream);
    call->record.end = log_now();
    return call->record.id != 0;
}

static void log_call(const Call *call, Record what, const char *text) {
    what.start = call->record.start;
    what.end = call->record.end;
    what.site = call->record.site;
    what.stream = call->record.stream;
    what.id = call->record.id;
    what.flags |= call->record.flags;
    log_write(what, text);
    if (what.flags & CALL_BLOCKS) timing_collect();
}

/* Defines the wrapper of a call that queues work. */
#define WORK(function, name, parameters, arguments, stream, call_flags, what, text)                \
    static CUresult function parameters {                                                          \
        Call call = begin_work(stream);                                                            \
        call.record.flags = call_flags;                                                            \
        CUresult result = below.name arguments;                                                    \
        if (end_work(&call, result)) log_call(&call, what, text);                                  \
        return result;                                                                             \
    }

/* Launches */

static Record kernel(unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                     unsigned shared_bytes) {
    return (Record){
        .kind = RECORD_KERNEL, .grid = {gx, gy, gz}, .block = {bx, by, bz}, .bytes = shared_bytes};
}

static Record configured_kernel(const CUlaunchConfig *c) {
    if (!c) return (Record){.kind = RECORD_KERNEL};
    return kernel(c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ,
                  c->sharedMemBytes);
}

static const char *symbol_of(CUfunction function) {
    const char *symbol = NULL;
    return below.cuFuncGetName(&symbol, function) == CUDA_SUCCESS ? symbol : "kernel";
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared
#define SHAPE gx, gy, gz, bx, by, bz, shared

WORK(trace_cuLaunchKernel, cuLaunchKernel,
     (CUfunction function, SHAPE_PARAMETERS, CUstream stream, void **params, void **extra),
     (function, SHAPE, stream, params, extra), stream, 0, kernel(SHAPE), symbol_of(function))
WORK(trace_cuLaunchCooperativeKernel, cuLaunchCooperativeKernel,
     (CUfunction function, SHAPE_PARAMETERS, CUstream stream, void **params),
     (function, SHAPE, stream, params), stream, 0, kernel(SHAPE), symbol_of(function))
WORK(trace_cuLaunchKernelEx, cuLaunchKernelEx,
     (const CUlaunchConfig *c, CUfunction function, void **params, void **extra),
     (c, function, params, extra), c ? c->hStream : NULL, 0, configured_kernel(c),
     symbol_of(function))
WORK(trace_cuLaunchHostFunc, cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data),
     (stream, function, data), stream, 0, (Record){.kind = RECORD_HOST_FUNCTION}, NULL)
WORK(trace_cuStreamAddCallback, cuStreamAddCallback,
     (CUstream stream, CUstreamCallback function, void *data, unsigned flags),
     (stream, function, data, flags), stream, 0, (Record){.kind = RECORD_HOST_FUNCTION}, NULL)
WORK(trace_cuGraphLaunch, cuGraphLaunch, (CUgraphExec exec, CUstream stream), (exec, stream),
     stream, 0, (Record){.kind = RECORD_GRAPH}, NULL)

/* Copies and memsets */

/* 0 stands for an array. */
static uint32_t side_flags(CUdeviceptr address, uint32_t when_on_host) {
    unsigned type = CU_MEMORYTYPE_DEVICE;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    void *answer = &type;
    if (address) below.cuPointerGetAttributes(1, &attribute, &answer, address);
    return type == CU_MEMORYTYPE_HOST ? when_on_host : type == 0 ? when_on_host | COPY_PAGEABLE : 0;
}

static Record copy(CUdeviceptr dst, CUdeviceptr src, size_t bytes) {
    return (Record){.kind = RECORD_COPY,
                    .bytes = bytes,
                    .flags = side_flags(dst, COPY_TO_HOST) | side_flags(src, COPY_FROM_HOST)};
}

static CUdeviceptr address_of(CUmemorytype type, const void *host, CUdeviceptr device) {
    return type == CU_MEMORYTYPE_ARRAY  ? 0
           : type == CU_MEMORYTYPE_HOST ? (CUdeviceptr)host
                                        : device;
}

#define PITCHED_COPY(c, depth)                                                                     \
    copy(address_of((c)->dstMemoryType, (c)->dstHost, (c)->dstDevice),                             \
         address_of((c)->srcMemoryType, (c)->srcHost, (c)->srcDevice),                             \
         (c)->WidthInBytes *(c)->Height *(depth))

static Record fill(size_t bytes) { return (Record){.kind = RECORD_MEMSET, .bytes = bytes}; }

/* The calls that come in a blocking and an Async form: X(name, parameters, arguments, record). */
#define PAIRS(X)                                                                                   \
    X(cuMemcpy, (CUdeviceptr dst, CUdeviceptr src, size_t n), (dst, src, n), copy(dst, src, n))    \
    X(cuMemcpyDtoD, (CUdeviceptr dst, CUdeviceptr src, size_t n), (dst, src, n),                   \
      copy(dst, src, n))                                                                           \
    X(cuMemcpyHtoD, (CUdeviceptr dst, const void *src, size_t n), (dst, src, n),                   \
      copy(dst, (CUdeviceptr)src, n))                                                              \
    X(cuMemcpyDtoH, (void *dst, CUdeviceptr src, size_t n), (dst, src, n),                         \
      copy((CUdeviceptr)dst, src, n))                                                              \
    X(cuMemcpyHtoA, (CUarray dst, size_t at, const void *src, size_t n), (dst, at, src, n),        \
      copy(0, (CUdeviceptr)src, n))                                                                \
    X(cuMemcpyAtoH, (void *dst, CUarray src, size_t at, size_t n), (dst, src, at, n),              \
      copy((CUdeviceptr)dst, 0, n))                                                                \
    X(cuMemcpyPeer, (CUdeviceptr dst, CUcontext to, CUdeviceptr src, CUcontext from, size_t n),    \
      (dst, to, src, from, n), copy(dst, src, n))                                                  \
    X(cuMemcpy2D, (const CUDA_MEMCPY2D *c), (c), PITCHED_COPY(c, 1))                               \
    X(cuMemcpy3D, (const CUDA_MEMCPY3D *c), (c), PITCHED_COPY(c, c->Depth))                        \
    X(cuMemcpy3DPeer, (const CUDA_MEMCPY3D_PEER *c), (c), PITCHED_COPY(c, c->Depth))               \
    MEMSETS(X, 8, unsigned char)                                                                   \
    MEMSETS(X, 16, unsigned short)                                                                 \
    MEMSETS(X, 32, unsigned)
#define MEMSETS(X, bits, Value)                                                                    \
    X(cuMemsetD##bits, (CUdeviceptr dst, Value value, size_t n), (dst, value, n),                  \
      fill(n * sizeof value))                                                                      \
    X(cuMemsetD2D##bits,                                                                           \
      (CUdeviceptr dst, size_t pitch, Value value, size_t width, size_t height),                   \
      (dst, pitch, value, width, height), fill(width *height * sizeof value))

#define DEFINE_PAIR(name, parameters, arguments, what)                                             \
    WORK(trace_##name, name, parameters, arguments, NULL, CALL_BLOCKS, what, NULL)                 \
    WORK(trace_##name##Async, name##Async, (UNWRAP parameters, CUstream stream),                   \
         (UNWRAP arguments, stream), stream, 0, what, NULL)
PAIRS(DEFINE_PAIR)

/* Calls that queue no work: X(name, parameters, arguments, kind, what the timeline calls it) */

#define PLAIN_CALLS(X)                                                                             \
    X(cuCtxSynchronize, (void), (), WAITING, "device synchronise")                                 \
    X(cuStreamSynchronize, (CUstream stream), (stream), WAITING, "stream synchronise")             \
    X(cuEventSynchronize, (CUevent event), (event), WAITING, "event synchronise")                  \
    X(cuMemFree, (CUdeviceptr address), (address), WAITING, "free")                                \
    X(cuMemFreeHost, (void *pointer), (pointer), WAITING, "free pinned")                           \
    X(cuMemAlloc, (CUdeviceptr * address, size_t n), (address, n), OTHER, "allocate")              \
    X(cuMemAllocManaged, (CUdeviceptr * address, size_t n, unsigned flags), (address, n, flags),   \
      OTHER, "allocate managed")                                                                   \
    X(cuMemHostAlloc, (void **pointer, size_t n, unsigned flags), (pointer, n, flags), OTHER,      \
      "allocate pinned")                                                                           \
    X(cuMemHostRegister, (void *pointer, size_t n, unsigned flags), (pointer, n, flags), OTHER,    \
      "pin")

#define DEFINE_PLAIN(name, parameters, arguments, KIND, text)                                      \
    static CUresult trace_##name parameters {                                                      \
        Call call = begin_call();                                                                  \
        CUresult result = below.name arguments;                                                    \
        call.record.end = log_now();                                                               \
        log_call(&call, (Record){.kind = RECORD_##KIND##_CALL, .flags = CALL_BLOCKS}, text);       \
        return result;                                                                             \
    }
PLAIN_CALLS(DEFINE_PLAIN)

/* Events */

static CUresult log_event(RecordKind kind, CUevent event, CUstream stream, CUresult result) {
    uint32_t number = result == CUDA_SUCCESS ? timing_stream_number(stream) : 0;
    if (number) log_write((Record){.kind = kind, .id = (uintptr_t)event, .stream = number}, NULL);
    return result;
}

static CUresult record_event(CUevent event, CUstream stream) {
    return log_event(RECORD_EVENT_RECORD, event, stream, below.cuEventRecord(event, stream));
}

static CUresult record_event_with_flags(CUevent event, CUstream stream, unsigned flags) {
    return log_event(RECORD_EVENT_RECORD, event, stream,
                     below.cuEventRecordWithFlags(event, stream, flags));
}

static CUresult wait_for_event(CUstream stream, CUevent event, unsigned flags) {
    return log_event(RECORD_EVENT_WAIT, event, stream,
                     below.cuStreamWaitEvent(stream, event, flags));
}

/* A context takes the tracer's events with it */

static CUresult destroy_context(CUcontext context) {
    if (context) timing_forget(context, 0);
    return below.cuCtxDestroy(context);
}

static CUresult reset_primary(CUdevice device) {
    timing_forget(NULL, device);
    return below.cuDevicePrimaryCtxReset(device);
}

static CUresult release_primary(CUdevice device) {
    timing_forget(NULL, device);
    return below.cuDevicePrimaryCtxRelease(device);
}

void trace_install(DriverTable *table) {
    if (!log_is_open()) return;
    below = *table;
    timing_start(table);

#define INSTALL(name, ...) table->name = trace_##name;
#define INSTALL_PAIR(name, ...)                                                                    \
    table->name = trace_##name, table->name##Async = trace_##name##Async;
    INSTALL(cuLaunchKernel, )
    INSTALL(cuLaunchCooperativeKernel, )
    INSTALL(cuLaunchKernelEx, )
    INSTALL(cuLaunchHostFunc, )
    INSTALL(cuStreamAddCallback, )
    INSTALL(cuGraphLaunch, )
    PAIRS(INSTALL_PAIR)
    PLAIN_CALLS(INSTALL)
    table->cuEventRecord = record_event;
    table->cuEventRecordWithFlags = record_event_with_flags;
    table->cuStreamWaitEvent = wait_for_event;
    table->cuCtxDestroy = destroy_context;
    table->cuDevicePrimaryCtxReset = reset_primary;
    table->cuDevicePrimaryCtxRelease = release_primary;
}
