/* Events: each holds the marker that it was last recorded as. */
#pragma once

#include "driver/stream.h"

extern const ObjectClass EventClass;

typedef struct {
    Object object;
    unsigned flags;
    Command *record;
    /* When it was last recorded in a capture instead: which one, and after which nodes. */
    uint64_t capture_id;
    NodeHandles captured_nodes;
    /* When other processes have it too: their common page, and the number of `record`. */
    Allocation *shared_page;
    uint32_t shared_number;
} Event;

/* Makes a marker, not yet queued, the event's record. */
void event_set_record(Event *event, Command *marker);
/* Its latest record, in any process; NULL for none. */
Command *event_record(Event *event);

/* ipc_event.c, for an event that is shared */
void event_tell_others(Event *event);
void event_hear_others(Event *event);
