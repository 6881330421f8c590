/* Pages that other processes can map: a file in memory, which they open through /proc. */
#pragma once

#include "driver/call.h"

typedef struct Shared Shared;

/* What another process needs to find some bytes of it. It fits in either of CUDA's handles. */
typedef struct {
    uint64_t inode, file_size, offset, size;
    int process, descriptor;
} SharedName;

/* Moves the contents of whole pages of the window into a file, or finds the one that they are in
 * already. No work may be using them. */
CUresult shared_export(uint64_t address, size_t size, Shared **shared);
/* Zeroed pages, at an address of their own. */
CUresult shared_create(size_t size, Shared **shared);
/* Another process's, at an address of their own. */
CUresult shared_open(const SharedName *name, Shared **shared);
void shared_drop(Shared *shared);

uint64_t shared_address(const Shared *shared);
SharedName shared_name(const Shared *shared, uint64_t address, size_t size);
