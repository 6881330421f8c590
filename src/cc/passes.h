/* clang's command lines. A CUDA source is compiled twice, once for each side. */
#pragma once

#include "cc/build.h"

typedef enum { SIDE_DEVICE, SIDE_HOST, SIDE_COUNT } Side;

/* The start of a command: all that a precompiled prelude depends on. */
Words pass_language(const Options *options, Side side);
/* The rest but for the prelude and the files: the user's macros and folders, the warnings. */
void pass_add_user_flags(Words *command, const Options *options, Side side);
/* Adds to pass_language: the device pass compiles host functions too, so that device code may name
 * them. device_lower drops all that no kernel reaches. */
void pass_allow_host_code(Words *command);
/* The start of a command that makes an object of the host side's LLVM IR. */
Words pass_host_code(const Options *options);
/* The start of a command for a source in "c" or "c++". */
Words pass_plain(const Options *options, const char *language);

/* The bitcode files that define the math functions; the first to define one wins. */
Words math_libraries(const Options *options);

bool uses_openmp(const Options *options);
bool counts_coverage(const Options *options);
/* Settles options.arch. With `native`, or with -arch=native, no -arch means the device's. */
void choose_architecture(Options *options, bool native);
