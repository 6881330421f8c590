/* What NVIDIA's assembler would say of the PTX that clang wrote. */
#pragma once

#include <stdbool.h>

/* Reports, at the user's line, each kernel with variable arguments, and with `complete` each
 * function or variable that is used and not defined. */
bool ptx_output_check(const char *ptx, bool complete);

/* Defines the functions that the C++ ABI would take from a library. */
char *ptx_output_define_traps(const char *ptx);

/* Without comments and clang's DWARF sections: a driver takes only ASCII, and needs only .file and
 * .loc. */
char *ptx_output_tidy(const char *ptx);
