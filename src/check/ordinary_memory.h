/* Host functions race with the program's threads on ordinary memory too, so all of that is watched
 * while one is queued and not yet waited for. */
#pragma once

#include "check/commands.h"

extern atomic_uint host_functions_unawaited;
extern atomic_bool ordinary_memory_was_watched;

void check_host_function_queue(CheckCommand *command);
/* Stops watching for the host functions that a thread with these facts has waited for. */
void ordinary_memory_update(const Facts *known);
/* NULL for a range that lies across two areas. */
Area *ordinary_area(uint64_t address, size_t size);
/* The range will be used afresh, in an order that the allocator keeps unseen. */
void ordinary_memory_forget(uint64_t address, size_t size);
