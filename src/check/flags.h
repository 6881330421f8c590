/* Ordering through memory. A fence and then a write to a flag release what the writer knew; a read
 * of the flag and then a fence acquire it. Locks are flags too.
 *
 * A flag keeps all that was ever released to it. Releases are told before the write and acquires
 * after the read, so no edge is missed though neither is atomic with its access. */
#pragma once

#include "base/map.h"
#include "check/order.h"
#include "check/runtime.h"
#include "jit/services.h"

enum { SCOPE_COUNT = SCOPE_SYSTEM + 1 };

/* A zeroed one is empty. */
typedef struct {
    Lock lock;
    atomic_bool is_used;
    Map by_key;
} Flags;

/* Those who may acquire from a flag: the threads of a device, given by its number; streams that
 * wait for a value; or all. */
enum { AUDIENCE_STREAMS = 30, AUDIENCE_ALL };

/* A wide access touches the flag of each of its words. `writer` may be NULL. */
void flags_release(Flags *flags, uint64_t address, unsigned size, unsigned audience, Facts *facts,
                   const Span *writer);
void flags_acquire(Flags *flags, uint64_t address, unsigned size, unsigned audience, Facts **into);
void flags_clear(Flags *flags);

/* What a thread has gained from flags and fences. The arrays are by CheckScope. */
typedef struct {
    Facts *known;
    Facts *seen[SCOPE_COUNT];     /* read from flags; a fence of that scope makes it known */
    Facts *released[SCOPE_COUNT]; /* known at the last fence of at least that scope */
} Knowledge;

void knowledge_join(Knowledge *into, const Knowledge *more);
void knowledge_clear(Knowledge *knowledge);
