/* Writing a word of memory in stream order, and holding a stream until a word has a value. */
#pragma once

#include "driver/allocation.h"
#include "driver/command.h"

/* Commands with no edges yet; NULL when memory is out. */
Command *stream_value_write(Context *context, Allocation *allocation, uint64_t address,
                            uint32_t value);
Command *stream_value_wait(Context *context, Allocation *allocation, uint64_t address,
                           uint32_t value, CUstreamWaitValue_flags comparison);
