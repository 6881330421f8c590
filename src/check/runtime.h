/* What every part of the checker needs: memory, locks, and where the device's bytes are. */
#pragma once

#include "base/machine.h"

#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

/* A device address plus this is the host address of its bytes. */
extern uint64_t check_window;

/* A check that has lost records cannot be trusted, so this says why and ends the program. */
_Noreturn void check_give_up(const char *reason);

static inline void need_memory(bool got) {
    if (!got) check_give_up("it is out of memory");
}

static inline void *allocated(void *memory) {
    need_memory(memory != NULL);
    return memory;
}

#define INLINE static inline __attribute__((always_inline))

#define NEW_ARRAY(type, count) ((type *)allocated(calloc(count, sizeof(type))))
#define NEW(type) NEW_ARRAY(type, 1)

/* Not pthread's, whose functions the checker stands in for. A zeroed one is free. */
typedef atomic_bool Lock;

static inline bool try_lock(Lock *held) {
    return !atomic_exchange_explicit(held, true, memory_order_acquire);
}

static inline void lock(Lock *held) {
    for (unsigned rounds = 0; !try_lock(held);) {
        while (atomic_load_explicit(held, memory_order_relaxed)) {
            if (++rounds < 128)
                machine_relax();
            else
                sched_yield();
        }
    }
}

static inline void unlock(Lock *held) { atomic_store_explicit(held, false, memory_order_release); }

/* The library is never opened late, so it can have the fastest kind. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
