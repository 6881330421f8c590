/* A finding as data, and the forms that it is shown in. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "check/report.h"

#include <stdatomic.h>

typedef enum { PART_ACCESS, PART_ORIGIN, PART_REMARK } PartKind;

typedef struct {
    PartKind kind;
    const char *key;
    SourceLine line; /* but for remarks */
    Text text;
} FindingPart;

typedef enum { FINDING_SHOWN, FINDING_HELD, FINDING_DROPPED } FindingState;

struct Finding {
    FindingKind kind;
    FindingState state;
    SourceLine lines[2];
    _Atomic uint64_t count;
    Text headline;
    VEC(FindingPart) parts;
    VEC(const char *) kernels; /* readable names */
};

typedef VEC(Finding *) Findings;

/* finding_text.c */
void finding_print(const Finding *finding);
/* Returns the number of bugs. `shortfall` says why the check is incomplete, or is NULL. */
size_t findings_print_summary(const Findings *findings, uint64_t suppressed, const char *shortfall);
/* Appends with control characters and bytes that are not UTF-8 replaced. */
void text_add_printable(Text *text, const char *string, size_t length);

/* finding_json.c */
void findings_write_json(const Findings *findings, const char *path);

/* suppressions.c */
void suppressions_read(const char *path);
bool is_suppressed(const Finding *finding);
