/* LLVM's IR as text: one instruction, global or heading a line. */
#pragma once

#include "cc/words.h"

Words ir_lines(const char *ir);
const char *ir_join(const Words *lines);

/* The line with the first `old` in it replaced; the line itself if it has none. */
const char *ir_replace(const char *line, const char *old, const char *replacement);
/* The name after a @ or %, quotes included. */
const char *ir_name(const char *sign);
/* A key for a Map. */
uint64_t ir_key(const char *name);
/* Whether it has this string, as the host's has the name of each variable that it registers. */
bool ir_has_string(const char *ir, const char *text);

/* Past the "%7 = " of an instruction; NULL if it has no result. */
const char *ir_operation(const char *line);
