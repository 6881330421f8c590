/* Allocating and freeing in stream order. */
#pragma once

#include "driver/allocation.h"

/* NULL for no pool. */
CUmemoryPool pool_handle(const Pool *pool);
/* cuMemFree of a pool's memory. Its bytes stay for the work that the context has now. */
CUresult pool_free_without_waiting(Allocation *allocation, Context *context);
/* The stream is going, though frees may be pending in it. */
void pool_forget_stream(Stream *stream);
