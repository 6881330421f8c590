/* The program's host threads: what each knows, and its accesses to memory that the device shares.
 * Every function is about the calling thread. */
#pragma once

#include "check/ordinary_memory.h"

/* For Heddle's own threads, whose locks must order nothing. */
void host_ignore_thread(void);
/* False on those, and within the checker itself. */
bool host_is_program(void);

/* Ends the thread's span, and lends all that it knows. */
Facts *host_release(void);
void host_acquire(Facts *facts);
/* For a span or a command that the thread starts now. */
Span host_span_model(SiteId site);
void check_host_after(CheckCommand *command);

/* Through a lock or the like, known by its address. */
void host_release_to(const volatile void *address);
void host_acquire_from(const volatile void *address);

/* By a CheckAction. `code` tells one site from another. */
void host_access(const void *code, const volatile void *address, size_t size, unsigned action);
/* For one that goes on beside the thread. Adds to `end` what is known once it is waited for. */
void host_access_in_background(const void *code, const void *address, size_t size, unsigned action,
                               Facts **end);
/* Before and after a volatile or atomic access. A volatile read has no hook after it. */
void host_before_strong(const void *code, const volatile void *address, SiteAccess kind,
                        CheckOrder order);
void host_after_strong(const volatile void *address, unsigned size, CheckOrder order);
void host_fence(CheckOrder order);
/* Checks the accesses that have been gathered into ranges but not looked at yet. */
void host_flush(void);
void host_free(Area *area);
/* Before a block of the heap is freed. */
void host_forget(const void *address, size_t size);
/* For a fault in code without hooks. */
void host_fault(const void *address);

void check_host_function_start(CheckCommand *command);
void check_host_function_end(CheckCommand *command);

/* Quickly false for most accesses. */
static inline bool host_may_matter(const volatile void *address, size_t size) {
    return areas_may_overlap((uintptr_t)address, size) ||
           atomic_load_explicit(&host_functions_unawaited, memory_order_relaxed);
}
