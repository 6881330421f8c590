/* Threads, streams, accesses and memory, in the words of reports. */
#pragma once

#include "check/races.h"
#include "check/report.h"

typedef struct {
    char text[256];
} Phrase;

/* "(1,0,0)" */
Phrase describe_block(const Span *span, uint64_t block);
/* "thread (3,0,0) of block (1,0,0)" */
Phrase describe_thread(Moment moment);
/* "stream 2", or "the default stream" */
Phrase describe_stream(const Span *span);
/* "scan.cu:21" */
Phrase describe_line(SiteId site);
/* "pinned memory" */
const char *describe_kind(const Area *area);

/* With `in_full`, says which command it was a part of, and where that was queued. */
void describe_party(Finding *finding, Party party, bool in_full);
void describe_memory(Finding *finding, const Area *area, int64_t offset);
