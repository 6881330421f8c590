/* Programs that work under nvcc and GCC lean on what C++ leaves undefined, where clang's optimiser
 * would take advantage. These give such code the meaning that it has there. They work on
 * unoptimised LLVM IR. */
#pragma once

#include "cc/words.h"

void lenient_device_ir(Words *lines);
/* Lets a pointer outlive the block of its array. */
void lenient_keep_locals(Words *lines);
const char *lenient_host_ir(const char *ir);
