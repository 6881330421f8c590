/* The contract between a compiled kernel and the engine that runs it.
 *
 * A kernel is an ELF shared object. It runs one block at a time, on one thread, and each of its
 * warps is one 32-lane vector. Lanes that cannot go on leave a record in their warp, and the
 * engine's scheduler decides which of them run next. */
#pragma once

#include <stdalign.h>
#include <stdint.h>

enum {
    WARP_LANES = 32,
    BLOCK_MAX_WARPS = 32,
    /* Kernels read and rewrite bytes up to this far on either side of the shared or local memory
     * that they use, so that much must be mapped and belong to no other block. */
    BLOCK_MEMORY_MARGIN = 4096,
    /* The most arguments, and the most results, of a service. */
    SERVICE_ROWS = 40,
};

/* Why lanes stopped. Operands and results are in KernelWarp.exchange, by lane. */
typedef enum {
    WAIT_NONE,   /* runnable at once */
    WAIT_SPIN,   /* at the top of a loop that may be waiting, with the budget spent */
    WAIT_REJOIN, /* at a reconvergence point, while other lanes of the warp were suspended */

    /* The plain barrier 0 of all threads: no operands. */
    WAIT_BLOCK,
    /* value: the predicate; select: the barrier's number; members: its thread count, 0 for all. */
    WAIT_BARRIER_SYNC,
    WAIT_BARRIER_ARRIVE,
    WAIT_BARRIER_POPC,
    WAIT_BARRIER_AND,
    WAIT_BARRIER_OR,

    /* Warp collectives. members: the lanes that take part; exited ones hold up nothing. Members may
     * wait at different labels. The scheduler computes the result when all have come. */
    WAIT_WARP_SYNC,
    WAIT_WARP_SHUFFLE, /* the value of lane `select`, which is in 0..31 */
    WAIT_WARP_BALLOT,  /* the members whose value is not 0 */
    WAIT_WARP_MATCH,   /* the members whose value equals this lane's */
    WAIT_WARP_ADD,
    WAIT_WARP_SMIN,
    WAIT_WARP_SMAX,
    WAIT_WARP_UMIN,
    WAIT_WARP_UMAX,
    WAIT_WARP_AND,
    WAIT_WARP_OR,
    WAIT_WARP_XOR,
} WaitKind;

/* Labels start at 1 for the kernel's entry, and rise in control-flow order. */
enum { LABEL_NONE, LABEL_ENTRY };

typedef struct {
    uint32_t label; /* where these lanes resume */
    uint32_t lanes;
    uint32_t kind; /* a WaitKind */
    uint32_t site; /* the instruction's index in its PTX module; 0 for the first three kinds */
} LaneGroup;

typedef struct {
    alignas(64) uint32_t value[WARP_LANES]; /* the operand, replaced by the result */
    uint32_t select[WARP_LANES];
    uint32_t members[WARP_LANES];
} WarpExchange;

typedef struct {
    uint32_t live; /* lanes not known to have exited; written by the engine alone */
    /* Kernels only append groups, whose lanes are disjoint. A lane that ran and is then in no
     * group and not in KernelBlock.ready has exited. */
    uint32_t group_count;
    LaneGroup groups[WARP_LANES];
    WarpExchange exchange;
} KernelWarp;

typedef enum {
    FAULT_MISALIGNED,
    FAULT_TRAP,
    FAULT_NO_PEER_ACCESS,
    FAULT_STACK_OVERFLOW,
    FAULT_GRID_DEADLOCK, /* raised by the checker */
} KernelFault;

/* Where there are several devices, the memory of device n lies in the 2^bits addresses from
 * start + n * 2^bits on. */
typedef struct {
    uint64_t start, bits;
} Territories;

enum { POSTPONED_ADDRESSES = 4, POSTPONED_VALUES = 256 };

/* Updates of one address that are yet to be made. See support.h. */
typedef struct PostponedAtomic {
    void *memory;
    void (*settle)(const struct PostponedAtomic *postponed);
    uint32_t count;
    uint64_t values[POSTPONED_VALUES];
} PostponedAtomic;

typedef struct KernelBlock KernelBlock;
typedef struct KernelSupport KernelSupport;

/* rows[i][lane] holds argument i, and receives result i, of each lane in `lanes`. */
typedef void KernelService(KernelBlock *block, uint32_t warp, uint32_t service, uint32_t lanes,
                           uint64_t rows[][WARP_LANES]);

struct KernelBlock {
    /* Constant for a launch. A device address plus `window` is the host address of its bytes. */
    uint64_t window;
    const char *params;      /* inside the window, since kernels may take a parameter's address */
    const uint64_t *symbols; /* the device address of each of the module's variables, by index */
    KernelService *service;
    const KernelSupport *support;                      /* kernel_support, of support.h */
    void (*fault)(KernelBlock *block, uint32_t fault); /* a KernelFault; does not return */
    uint32_t grid_size[3], block_size[3];
    uint32_t dynamic_shared_bytes;
    uint32_t local_bytes; /* for each thread, a multiple of 16 */
    uint64_t grid_id;
    Territories territories;
    uint64_t closed_devices; /* a bit for each territory that the kernel may not touch */

    /* Constant for a block. `shared` and `local` are inside the window and 1024-byte aligned.
     * A wild shared address reaches 2 GiB to either side of `shared`. */
    uint32_t block_index[3];
    uint32_t worker;
    char *shared;
    char *local;  /* local_bytes for each lane of each warp */
    char *frames; /* KernelInfo.frame_bytes for each warp, 64-byte aligned */
    KernelWarp *warps;

    /* The arguments of one call. */
    uint32_t ready[BLOCK_MAX_WARPS]; /* the lanes to run, by warp */
    uint32_t first_warp, end_warp;
    int32_t spin_budget; /* rounds of waiting loops for each warp before it stops as WAIT_SPIN */
    uint32_t scheduled;  /* see KernelEntry */

    PostponedAtomic postponed[POSTPONED_ADDRESSES];
};

/* The device in whose territory the address lies, if the kernel may not touch that; else -1. */
static inline int closed_device_at(const KernelBlock *block, uint64_t address) {
    uint64_t device = (address - block->territories.start) >> block->territories.bits;
    return device < 64 && block->closed_devices >> device & 1 ? (int)device : -1;
}

/* Runs the ready lanes of warps first_warp..end_warp-1 from `label` until each has exited or
 * stopped. Lanes that stop at WAIT_BLOCK are put back in `ready` if they all stop at one label,
 * which is returned (else LABEL_NONE). Any other stop appends a group and sets `scheduled`.
 *
 * While `scheduled` is 0, the ready lanes are all that the block has left, so the kernel passes
 * WAIT_BLOCK by itself: a common block is one call. Set `scheduled` when running only some lanes.
 *
 * Lanes given together whose saved uniform values differ (they are in different rounds of a loop)
 * are run in turn: the kernel hands the rest back as a WAIT_NONE group. */
typedef uint32_t KernelEntry(KernelBlock *block, uint32_t label);

/* Exported as KERNEL_INFO_SYMBOL. */
typedef struct {
    KernelEntry *entry;
    uint32_t frame_bytes;
    uint32_t local_bytes;   /* for each thread, without the call stack */
    uint32_t uses_stack;    /* recursion needs the context's stack limit on top of local_bytes */
    uint32_t flushing_mode; /* the processor must flush subnormal operands and results for it */
} KernelInfo;

#define KERNEL_INFO_SYMBOL "heddle_kernel"
