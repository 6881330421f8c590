/* The device's address space.
 *
 * Device addresses come from a reserved range that the host cannot touch. Their bytes lie at a
 * fixed offset, which kernels add to every address, so a pointer used on the wrong side faults at
 * no cost. The device address of registered host memory is window_address(host).
 * Every function is thread-safe. */
#pragma once

#include "jit/abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WINDOW_PAGE = 4096 };

/* Set by window_open. */
extern uint64_t window_offset;

/* Reserves the range on the first call. False, after a message, when there is no room for it. */
bool window_open(void);

/* Where the bytes of a device address are. */
static inline void *window_bytes(uint64_t address) {
    return (void *)(uintptr_t)(address + window_offset);
}

static inline uint64_t window_address(const void *bytes) {
    return (uintptr_t)bytes - window_offset;
}

/* Whether the address lies in the reserved range, mapped or not. */
bool window_holds(uint64_t address);
uint64_t window_size(void);

/* Gives each of several devices a territory. Call it once, before anything is mapped. */
void window_divide(unsigned devices);
/* Zeros unless the window is divided. */
extern Territories window_territories;

typedef enum {
    WINDOW_DEVICE,   /* for kernels alone; on huge pages where it is large enough */
    WINDOW_MIRRORED, /* pinned and managed memory: the host may use the same address */
    WINDOW_RESERVED, /* addresses only, for the caller to map over at window_bytes() */
} WindowKind;

/* Zeroed memory in whole pages, followed by an unmapped one; 0 when memory is out. Each call costs
 * a mapping of the system's, so carve small allocations from larger ones. */
uint64_t window_map(size_t size, WindowKind kind);
/* WINDOW_DEVICE memory in a device's territory, as long as that has room. It can lack room only
 * in a small window, through the checker's gaps or fragments. */
uint64_t window_map_for(unsigned device, size_t size);
/* Takes what either was given and returned. */
void window_unmap(uint64_t address, size_t size);
/* From now on, no address is handed out twice until all have been. */
void window_stop_reuse(void);
