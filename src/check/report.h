/* Findings: folding repeats, suppressing, printing, and the JSON file. */
#pragma once

#include "check/order.h"

/* id, name */
#define FINDING_KINDS(X)                                                                           \
    X(SHARED_RACE, "shared-race")                                                                  \
    X(GLOBAL_RACE, "global-race")                                                                  \
    X(STREAM_RACE, "stream-race")                                                                  \
    X(HOST_RACE, "host-race")                                                                      \
    X(BARRIER_DIVERGENCE, "barrier-divergence")                                                    \
    X(WARP_MASK, "warp-mask")                                                                      \
    X(OUT_OF_BOUNDS, "out-of-bounds")                                                              \
    X(USE_AFTER_FREE, "use-after-free")                                                            \
    X(UNINITIALIZED, "uninitialized")                                                              \
    X(MISALIGNED, "misaligned")                                                                    \
    X(HOST_POINTER, "host-pointer")                                                                \
    X(DEVICE_POINTER, "device-pointer")                                                            \
    X(PEER_ACCESS, "peer-access")                                                                  \
    X(LEAK, "leak")

typedef enum {
#define X(id, name) FINDING_##id,
    FINDING_KINDS(X)
#undef X
        FINDING_KIND_COUNT
} FindingKind;

extern const char *const finding_kind_names[FINDING_KIND_COUNT];

typedef struct Finding Finding;

/* Reads the settings, and writes the empty JSON file. */
void report_open(void);
/* Prints the uninitialised reads that no race has explained. Until then they are held back. */
void report_settle(void);
/* A kernel has failed, so the rest of the program goes unchecked, and can free nothing. */
void report_note_fault(void);
bool report_knows_fault(void);
/* The host's code has ended with a fatal signal. */
void report_note_crash(void);
void report_note_lost_kernels(void);
/* Prints the summary, and reports nothing afterwards. Returns the status that the process must end
 * with, or 0 for the program's own. */
int report_close(void);

/* NULL when it only repeats a finding, which is counted. Otherwise the caller fills it in and ends
 * it, and no other thread reports meanwhile. The sites are equal if there is one access. */
Finding *report_begin(FindingKind kind, SiteId a, SiteId b);
void report_end(Finding *finding);

#define FORMAT_AT(place) __attribute__((format(printf, place, (place) + 1)))

/* Names the span's kernel, if it is given and has one. */
void finding_headline(Finding *finding, const Span *span, const char *format, ...) FORMAT_AT(3);
/* A kernel that takes part. */
void finding_kernel(Finding *finding, const Span *span);
/* These two quote the source line. An access is one of the finding's locations. An origin goes on
 * from what was said before, and is listed in the JSON under `key`. */
void finding_access(Finding *finding, SiteId site, const char *format, ...) FORMAT_AT(3);
void finding_origin(Finding *finding, const char *key, SiteId site, const char *format, ...)
    FORMAT_AT(4);
/* The label is also the JSON's key. */
void finding_say(Finding *finding, const char *label, const char *format, ...) FORMAT_AT(3);
