/* clang puts every const device variable in constant memory. That holds only 64 KiB, and on a GPU
 * serves one address of a warp at a time; nvcc puts them in global memory. */
#pragma once

/* Moves them there. Takes unoptimised IR, and returns it as it is if there are none. */
const char *constant_tables_move(const char *ir);
