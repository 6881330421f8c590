/* Looking into C++ text without parsing it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A copy of the same length and lines, with blanks for comments and for what literals hold. */
char *source_code_only(const char *text, size_t size);
/* The start of a line, counted from 1; NULL past the end. */
const char *source_line(const char *text, unsigned long line);

bool is_name_character(char character);
const char *skip_name(const char *at);
char *name_at(const char *at);
/* Past the bracket that closes the one here, of any kind. */
const char *skip_brackets(const char *open);
const char *skip_blanks(const char *at);
/* Past the tokens, written with a blank between them, if the text goes on with those; else NULL. */
const char *skip_tokens(const char *at, const char *tokens);
