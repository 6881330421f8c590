/* For classes with virtual bases, clang casts a table's address to another address space with an
 * instruction that LLVM refuses. */
#pragma once

const char *pointer_casts_mend(const char *ir);
