/* Changes to a source that keep each of its lines in place. Places are pointers into `code`. */
#pragma once

#include "base/vec.h"

typedef struct {
    size_t offset;
    const char *text;
} Insertion;

typedef struct {
    char *text;
    size_t size;
    const char *code; /* the text as it was, without comments and literals */
    VEC(Insertion) insertions;
    bool changed;
} Source;

/* False when the file cannot be read. */
bool source_open(Source *source, const char *path);
/* The text with all changes made, in the arena. */
const char *source_close(Source *source, size_t *size);

/* Blanks follow the text, up to `end`. */
void overwrite(Source *source, const char *start, const char *end, const char *text);
/* The same text is inserted at one place only once. */
void insert(Source *source, const char *at, const char *text);
/* Overwrites the word's first use in the range, if there is one. */
void replace_word(Source *source, const char *start, const char *end, const char *word,
                  const char *replacement);

/* Where a message points; NULL if the source has no such place. */
const char *source_place(const Source *source, unsigned long line, unsigned long column);
const char *line_start(const Source *source, const char *at);
const char *before_blanks(const Source *source, const char *at);
const char *name_start(const Source *source, const char *end);
/* The start of the declaration whose name is here, past any template heads. */
const char *declaration_start(const Source *source, const char *name);
