/* What clang says of a source. */
#pragma once

#include "base/vec.h"

/* One of clang's lines: file:line:column: text */
typedef struct {
    const char *file, *text;
    unsigned long line, column;
    const char *error; /* the text of the error or warning that this line is, or is a note to */
} Message;

typedef VEC(Message) Messages;

#define ANY_ERROR "error: "

/* The errors or warnings whose text has this start, and their notes. The caller frees the list. */
Messages parse_messages(const char *text, const char *start);
unsigned count_errors(const char *text);
/* Whether each error is that a __host__ __device__ function calls host code. nvcc only warns. */
bool only_calls_host_code(const char *text);
/* Writes the messages to stderr, with a note where one means that a feature is missing. */
void show_messages(const char *text);
