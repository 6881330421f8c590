/* Streams: each puts its commands after one another, and the legacy stream's around the rest. */
#pragma once

#include "driver/command.h"
#include "driver/context.h"

typedef struct Capture Capture;
typedef VEC(CUgraphNode) NodeHandles;

extern const ObjectClass StreamClass;

struct Stream {
    Object object;
    LIST_ENTRY(Stream) link;
    CUstream_flags flags;
    int priority;
    CUaccessPolicyWindow access_policy;
    CUlaunchMemSyncDomain sync_domain;
    CUsynchronizationPolicy sync_policy; /* 0 for the context's */

    Command *tail;      /* kept when it has finished, since it still orders what comes next */
    bool is_unjoined;   /* the tail is newer than the legacy stream's */
    Command *milestone; /* see stream_throttle */
    size_t commands_since_milestone;

    LIST_HEAD(, FreeCommand) pending_frees;

    Capture *capture;
    NodeHandles captured_tails;
    VEC(CUgraphEdgeData) captured_edges; /* plain ones, for the program to read beside the tails */
};

bool stream_create_builtin(Context *context);

/* Also resolves the default streams. Fails when the stream's context has. */
CUresult stream_find(CUstream handle, Stream **stream);
/* Likewise, for a call that adds work or waits for it, which a capture elsewhere may forbid. */
CUresult stream_use(CUstream handle, Stream **stream);

#define FIND_STREAM(name, handle)                                                                  \
    Stream *name;                                                                                  \
    TRY(stream_find(handle, &(name)))
#define USE_STREAM(name, handle)                                                                   \
    Stream *name;                                                                                  \
    TRY(stream_use(handle, &(name)))

/* Makes the command the stream's last. The caller goes on to queue or claim it. */
void stream_append(Stream *stream, Command *command);
/* Keeps the host from running more than a few thousand commands ahead, so it may wait. */
CUresult stream_throttle(Stream *stream);
/* Appends, queues and throttles. A NULL command is one for which memory was out. */
CUresult stream_submit(Stream *stream, Command *command);
/* Its two halves. A blocking stream's waits for events, which are no work, need only the second. */
void stream_follow_legacy(const Stream *stream, Command *command);
CUresult stream_submit_beside_legacy(Stream *stream, Command *command);
/* Makes waits for the context cover a command that is in none of its streams. */
void stream_adopt(Context *context, CUstream_flags flags, Command *command);

/* Whether a command appended now would have to wait. */
bool stream_is_busy(const Stream *stream);
CUctx_flags stream_schedule(const Stream *stream);
/* Puts the command after all the work that its context has now. */
void stream_put_after_all(Command *command);
/* A marker there, held for the caller; NULL when memory is out. */
Command *stream_join_all(Context *context);
