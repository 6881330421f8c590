#include "driver/capture.h"

#include "driver/graph.h"
#include "driver/host_thread.h"

struct Capture {
    LIST_ENTRY(Capture) link;
    uint64_t id;
    Graph *graph;
    bool owns_graph, is_invalid;
    CUstreamCaptureMode mode;
    const HostThread *thread;
    Stream *origin;
    VEC(Stream *) streams; /* with the origin */
};

static LIST_HEAD(, Capture) captures;

CUresult capture_invalidate(Capture *capture, CUresult reason) {
    capture->is_invalid = true;
    return reason;
}

static CUresult check_valid(const Capture *capture) {
    return capture->is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

static Capture *capture_of(const Event *event) {
    Capture *capture;
    LIST_FOREACH (capture, &captures, link)
        if (capture->id == event->capture_id) break;
    return capture;
}

/* ---- What a capture forbids ---- */

static bool has_stream_in(const Capture *capture, const Context *context, bool blocking_only) {
    VEC_EACH (stream, &capture->streams)
        if ((*stream)->object.context == context && !(blocking_only && (*stream)->flags))
            return true;
    return false;
}

static CUresult forbid_in_context(const Context *context, bool blocking_only, CUresult reason) {
    CUresult status = CUDA_SUCCESS;
    Capture *capture;
    LIST_FOREACH (capture, &captures, link)
        if (has_stream_in(capture, context, blocking_only))
            status = capture_invalidate(capture, reason);
    return status;
}

CUresult capture_forbid_legacy_use(const Context *context) {
    return forbid_in_context(context, true, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult capture_forbid_waiting_for(const Context *context) {
    return forbid_in_context(context, false, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult capture_forbid_in(Stream *stream) {
    return stream->capture
               ? capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
               : CUDA_SUCCESS;
}

CUresult capture_event_error(const Event *event) {
    return capture_of(event) ? CUDA_ERROR_CAPTURED_EVENT : CUDA_ERROR_INVALID_VALUE;
}

CUresult capture_forbid_event_use(const Event *event) {
    Capture *capture = capture_of(event);
    return capture ? capture_invalidate(capture, CUDA_ERROR_CAPTURED_EVENT)
                   : CUDA_ERROR_INVALID_VALUE;
}

CUresult capture_forbid_unsafe_call(void) {
    CUresult status = CUDA_SUCCESS;
    Capture *capture;
    LIST_FOREACH (capture, &captures, link) {
        const HostThread *thread = host_thread();
        bool conflicts = capture->thread == thread
                             ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
                                   thread->capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED
                             : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                   thread->capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        if (conflicts) status = capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return status;
}

CUresult cpu_cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    REQUIRE(mode && *mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
    CUstreamCaptureMode before = host_thread()->capture_mode;
    host_thread()->capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

/* ---- Growing the graph ---- */

static CUresult add_handles(NodeHandles *set, const CUgraphNode *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_there = false;
        VEC_EACH (member, set) is_there |= *member == nodes[i];
        NEED_MEMORY(is_there || VEC_PUSH(set, nodes[i]));
    }
    return CUDA_SUCCESS;
}

CUresult capture_add(Stream *stream, const Operation *operation) {
    Capture *capture = stream->capture;
    NodeHandles *tails = &stream->captured_tails;
    Operation placed = *operation;
    Node *node;
    TRY(check_valid(capture));
    if (placed.type <= CU_GRAPH_NODE_TYPE_MEMSET)
        placed.context = stream->object.context->object.handle;
    CUresult status = graph_add(capture->graph, &placed, tails->items, tails->count, &node);
    if (status != CUDA_SUCCESS) return capture_invalidate(capture, status);
    tails->count = 0;
    if (VEC_PUSH(tails, node->object.handle)) return CUDA_SUCCESS;
    return capture_invalidate(capture, CUDA_ERROR_OUT_OF_MEMORY);
}

CUresult capture_record_event(Stream *stream, Event *event) {
    TRY(check_valid(stream->capture));
    event->capture_id = stream->capture->id;
    event->captured_nodes.count = 0;
    return add_handles(&event->captured_nodes, stream->captured_tails.items,
                       stream->captured_tails.count);
}

static CUresult enlist(Capture *capture, Stream *stream) {
    NEED_MEMORY(VEC_PUSH(&capture->streams, stream));
    stream->capture = capture;
    stream->captured_tails.count = 0;
    return CUDA_SUCCESS;
}

CUresult capture_wait_event(Stream *stream, const Event *event) {
    if (stream->capture) TRY(check_valid(stream->capture));
    if (!event->capture_id)
        return event->record && stream->capture
                   ? capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION)
                   : CUDA_SUCCESS;
    Capture *capture = capture_of(event);
    if (!capture && stream->capture) capture_invalidate(stream->capture, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(capture);
    TRY(check_valid(capture));
    if (stream == stream->object.context->legacy_stream)
        return capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    if (!stream->capture) TRY(enlist(capture, stream));
    if (stream->capture != capture)
        return capture_invalidate(
            capture, capture_invalidate(stream->capture, CUDA_ERROR_STREAM_CAPTURE_MERGE));
    return add_handles(&stream->captured_tails, event->captured_nodes.items,
                       event->captured_nodes.count);
}

static CUresult check_nodes_of(const Graph *graph, const CUgraphNode *nodes, size_t count) {
    REQUIRE(nodes || !count);
    for (size_t i = 0; i < count; i++) {
        FIND(Node, node, nodes[i]);
        REQUIRE(node->graph == graph);
    }
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode *nodes,
                                               const CUgraphEdgeData *edges, size_t count,
                                               unsigned flags) {
    (void)edges;
    ENTER_DRIVER();
    USE_STREAM(stream, handle);
    if (!stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
    REQUIRE(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    TRY(check_nodes_of(stream->capture->graph, nodes, count));
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) stream->captured_tails.count = 0;
    return add_handles(&stream->captured_tails, nodes, count);
}

/* ---- Beginning and ending ---- */

static void close_capture(Capture *capture, bool keep_graph) {
    VEC_EACH (stream, &capture->streams) (*stream)->capture = NULL;
    capture->graph->is_captured = false;
    if (!keep_graph && capture->owns_graph) object_destroy(&capture->graph->object);
    LIST_REMOVE(capture, link);
    VEC_FREE(&capture->streams);
    free(capture);
}

void capture_abandon(Stream *stream) {
    Capture *capture = stream->capture;
    if (stream == capture->origin) {
        close_capture(capture, false);
        return;
    }
    VEC_EACH (member, &capture->streams)
        if (*member == stream) *member = capture->streams.items[--capture->streams.count];
}

void capture_abandon_graph(const Graph *graph) {
    Capture *capture;
    LIST_FOREACH (capture, &captures, link)
        if (capture->graph == graph) break;
    if (capture) close_capture(capture, true);
}

/* With no graph given, it makes one. */
static CUresult begin_capture(CUstream handle, Graph *graph, const CUgraphNode *after, size_t count,
                              CUstreamCaptureMode mode) {
    static uint64_t last_id;
    FIND_STREAM(stream, handle);
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED);
    if (stream == stream->object.context->legacy_stream)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->capture || (graph && graph->is_captured)) return CUDA_ERROR_ILLEGAL_STATE;
    Capture *capture = malloc(sizeof *capture);
    NEED_MEMORY(capture);
    *capture = (Capture){.id = ++last_id,
                         .graph = graph ? graph : graph_create(),
                         .owns_graph = !graph,
                         .mode = mode,
                         .thread = host_thread(),
                         .origin = stream};
    if (!capture->graph) {
        free(capture);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    capture->graph->is_captured = true;
    LIST_INSERT_HEAD(&captures, capture, link);
    CUresult status = enlist(capture, stream);
    if (status == CUDA_SUCCESS) status = add_handles(&stream->captured_tails, after, count);
    if (status != CUDA_SUCCESS) close_capture(capture, false);
    return status;
}

CUresult cpu_cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    ENTER_DRIVER();
    return begin_capture(stream, NULL, NULL, 0, mode);
}

CUresult cpu_cuStreamBeginCaptureToGraph(CUstream stream, CUgraph handle, const CUgraphNode *after,
                                         const CUgraphEdgeData *edges, size_t count,
                                         CUstreamCaptureMode mode) {
    (void)edges;
    ENTER_DRIVER();
    FIND(Graph, graph, handle);
    TRY(check_nodes_of(graph, after, count));
    return begin_capture(stream, graph, after, count, mode);
}

/* Every stream's last nodes must lead to the origin's. */
static CUresult check_joined(const Capture *capture) {
    Graph *graph = capture->graph;
    if (capture->streams.count == 1) return CUDA_SUCCESS;
    TRY(graph_sort(graph));
    bool *is_joined = calloc(graph->nodes.count + 1, sizeof *is_joined), all = true;
    NEED_MEMORY(is_joined);
    const Node *node;
    VEC_EACH (tail, &capture->origin->captured_tails)
        if ((node = object_find(*tail, &NodeClass))) is_joined[node->index] = true;
    for (size_t i = graph->order.count; i--;)
        VEC_EACH (dependency, &graph->order.items[i]->dependencies)
            is_joined[(*dependency)->index] |= is_joined[graph->order.items[i]->index];
    VEC_EACH (stream, &capture->streams)
        VEC_EACH (tail, &(*stream)->captured_tails)
            if ((node = object_find(*tail, &NodeClass))) all &= is_joined[node->index];
    free(is_joined);
    return all ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
}

CUresult cpu_cuStreamEndCapture(CUstream handle, CUgraph *result) {
    ENTER_DRIVER();
    FIND_STREAM(stream, handle);
    Capture *capture = stream->capture;
    GIVE_OPTIONAL(result, NULL);
    if (!capture) return CUDA_ERROR_ILLEGAL_STATE;
    if (stream != capture->origin)
        return capture_invalidate(capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    CUresult status = check_valid(capture);
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && capture->thread != host_thread())
        status = CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    if (status == CUDA_SUCCESS) status = check_joined(capture);
    if (status == CUDA_SUCCESS) GIVE_OPTIONAL(result, capture->graph->object.handle);
    close_capture(capture, status == CUDA_SUCCESS && result);
    return status;
}

CUresult cpu_cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                                    CUgraph *graph, const CUgraphNode **tails,
                                    const CUgraphEdgeData **edges, size_t *count) {
    ENTER_DRIVER();
    FIND_STREAM(stream, handle);
    Capture *capture;
    REQUIRE(status);
    Context *context = stream->object.context;
    LIST_FOREACH (capture, &captures, link)
        if (stream == context->legacy_stream && has_stream_in(capture, context, true))
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    capture = stream->capture;
    *status = !capture              ? CU_STREAM_CAPTURE_STATUS_NONE
              : capture->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                    : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return CUDA_SUCCESS;
    while (edges && stream->captured_edges.count < stream->captured_tails.count)
        NEED_MEMORY(VEC_PUSH(&stream->captured_edges, (CUgraphEdgeData){0}));
    GIVE_OPTIONAL(id, capture->id);
    GIVE_OPTIONAL(graph, capture->graph->object.handle);
    GIVE_OPTIONAL(tails, stream->captured_tails.items);
    GIVE_OPTIONAL(edges, stream->captured_edges.items);
    GIVE_OPTIONAL(count, stream->captured_tails.count);
    return CUDA_SUCCESS;
}

CUresult cpu_cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    return cpu_cuStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}
