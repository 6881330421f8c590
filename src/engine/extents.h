/* A set of unused addresses, handed out first fit. A zeroed one is empty. Not thread-safe. */
#pragma once

#include "base/align.h"
#include "base/vec.h"

#include <stdint.h>

typedef struct {
    uint64_t start, end;
} Extent;

/* In rising order, and never adjacent. */
typedef VEC(Extent) Extents;

/* When memory is out the addresses are lost, which harms nothing. */
void extents_add(Extents *extents, Extent extent);
/* 0 when there is no room. */
uint64_t extents_take(Extents *extents, uint64_t size, uint64_t align);
