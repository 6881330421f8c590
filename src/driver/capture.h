/* Stream capture: what is put into these streams becomes a graph instead of running. */
#pragma once

#include "driver/event.h"
#include "driver/operation.h"

CUresult capture_add(Stream *stream, const Operation *operation);
CUresult capture_record_event(Stream *stream, Event *event);
/* For a stream that is capturing, or an event that was captured. */
CUresult capture_wait_event(Stream *stream, const Event *event);
/* The stream is going. */
void capture_abandon(Stream *stream);
/* So is the graph that is being captured into, with its parent. */
void capture_abandon_graph(const Graph *graph);

/* For an event that was last recorded in a capture, and so has no time. */
CUresult capture_event_error(const Event *event);
/* Spoils the capture, and returns `reason`. */
CUresult capture_invalidate(Capture *capture, CUresult reason);
/* Each spoils the captures that such a call conflicts with, and is an error if there are any. */
CUresult capture_forbid_in(Stream *stream);
CUresult capture_forbid_legacy_use(const Context *context);
CUresult capture_forbid_waiting_for(const Context *context);
CUresult capture_forbid_event_use(const Event *event);
/* A call such as cuMemAlloc, whose effect a graph would not repeat. */
CUresult capture_forbid_unsafe_call(void);
