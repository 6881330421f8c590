/* What the host and the kernels agree on: each kernel's one parameter, and the sizes that are
 * compiled into it. It is both C and CUDA, and includes nothing, since NVRTC has no headers. */
#pragma once

typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

enum {
    WARP = 32,
    PACK_BYTES = 16, /* the widest access of one thread */
    CACHE_LINE_BYTES = 128,

    /* A thread's share of a tile. */
    MAP_ROWS = 1,    /* packs */
    REDUCE_ROWS = 4, /* packs */
    SCAN_ROWS = 8,   /* packs */
    SORT_LARGE_ITEMS = 32,
    MOVE_ITEMS = 4,
    STENCIL_ITEMS = 4,
    STENCIL_ROWS = 2, /* packs */

    SCAN_MAX_THREADS = 512,
    SORT_MAX_THREADS = 512,
    SORT_LARGE_THREADS = 640,
    PARTITION_THREADS = 512,

    RADIX_BITS = 8,
    RADIX = 1 << RADIX_BITS,
    LOOKBACK_BITS = 5, /* a warp reads one group of the scan's tree at once */
    LOOKBACK_LEVELS = 7,
    REDUCE_MAX_BLOCKS = 2048,
    MAP_VARIABLES = 8,
    STENCIL_TAPS = 96, /* in one launch */
    TRANSPOSE_THREADS = 256,
    TRANSPOSE_STRIP = 16,
    TRANSPOSE_CPU_LINES = 1024,
};

/* Elements along a side of a transposed tile. */
#define TRANSPOSE_TILE(element_bytes) ((element_bytes) <= 4 ? 64 : 32)

#define PARTITION_ITEMS(value_bytes) ((value_bytes) == 4 ? 12 : 8)

/* Pairs that a thread sorts in a tile; value_bytes is 0 for keys alone. */
#define SORT_ITEMS(key_bytes, value_bytes)                                                         \
    ((key_bytes) + (value_bytes) == 4 ? 24 : (key_bytes) + (value_bytes) == 8 ? 16 : 10)

typedef struct {
    void *out;
    u64 count;
    const void *inputs[MAP_VARIABLES];
    u64 scalars[MAP_VARIABLES];
    u32 chunk;   /* elements of a block, on the CPU */
    u32 aligned; /* every array starts on a pack */
} MapLaunch;

/* ---- reduce and scan ---- */

/* `flip` is XORed into each value on its way in and out. It turns every minimum and maximum of
 * integers into an unsigned minimum, and a float maximum into a minimum. */

typedef struct {
    u32 finished; /* blocks; 0 before a launch, and again after it */
    u32 unused[3];
    u64 totals[2 * REDUCE_MAX_BLOCKS]; /* of each block */
} ReduceState;

typedef struct {
    void *out; /* NULL to leave the blocks' totals and stop */
    const void *in;
    u64 count;
    u64 flip;
    u64 run; /* consecutive tiles that a warp takes at a time; on the CPU, a block's elements */
    ReduceState *state;
} ReduceLaunch;

typedef struct {
    void *out;
    const void *in;
    u64 count;
    u64 flip;
    u64 chunk;   /* elements of a block, on the CPU */
    void *state; /* the look-back's words; on the CPU, the ReduceState with the chunks' totals */
    u32 tag;     /* not 0, and in none of those words yet */
    u32 exclusive;
    u32 ahead; /* elements from a tile to the one that it prefetches */
} ScanLaunch;

/* Memory that a stream keeps, so that a small reduce or scan needs no launch to clear it. */
enum { STREAM_SLOTS = 64, SLOT_WORDS = 4096 };
typedef struct {
    ReduceState reduce;
    u64 words[SLOT_WORDS];
} StreamSlot;

/* ---- sort ---- */

/* A key sorts as the unsigned number: key ^ flip ^ (its sign is set ? magnitude : 0). */
typedef struct {
    u64 flip, magnitude;
} KeyOrder;

typedef struct {
    /* The input; the spare arrays, which even passes write; the output, which odd ones write. */
    const void *keys, *values;
    void *spare_keys, *spare_values;
    void *keys_out, *values_out;
    u64 count;
    KeyOrder order;
    u64 *histograms;        /* RADIX counts for each pass; on the CPU, for each block */
    u64 *lookback;          /* RADIX words for each tile */
    u64 chunk;              /* keys of a block, on the CPU */
    u32 *unordered_atomics; /* set once they have ranked a tile wrongly */
    u32 distrusted_pass;    /* see Tuning */
    u32 ahead;              /* keys from a tile to the one that it prefetches */
    u32 first_pass, end_pass;
} SortLaunch;

/* ---- gather and scatter ---- */

typedef struct {
    const void *data;
    u64 limit; /* indices in range are below it, as unsigned numbers */
    u32 *out_of_range;
    u32 wide; /* 64-bit */
} Indices;

typedef enum { COMBINE_SUM, COMBINE_MIN, COMBINE_MAX, COMBINE_MEAN } Combine;

typedef struct {
    u32 scattered; /* the probe's verdict: partition first */
    u32 unused[3];
    u64 taken[RADIX];
} PartitionState;

typedef struct {
    PartitionState *state; /* NULL when there is no partition */
    u32 *counts;           /* RADIX for each block */
    u32 *indices;
    void *values;
    u32 shift;      /* an index's bucket is index >> shift */
    u32 line_shift; /* and its cache line, index >> line_shift */
    u64 near;       /* lines closer than this share the cache */
} Partition;

typedef struct {
    void *out;
    const void *in;
    Indices indices;
    u64 count;   /* outputs of a gather, indices of a scatter */
    u64 words;   /* in an element */
    u64 fan;     /* indices for each output of a gather, or each input of a scatter */
    u32 chunk;   /* how many of `count` a block takes */
    u32 combine; /* a Combine */
    const void *weights;
    u64 weight_count;
    u64 *owners; /* for each output of a scatter, the index that won it */
    Partition partition;
} MoveLaunch;

/* ---- stencil ---- */

typedef enum { BORDER_CLAMP, BORDER_WRAP, BORDER_CONSTANT } Border;

typedef struct {
    void *out;
    const void *in;
    i64 width, height, depth;
    u64 outside; /* the bits of BORDER_CONSTANT's value */
    u32 border;  /* a Border */
    u32 across;  /* blocks along x */
} StencilGrid;

typedef struct {
    StencilGrid grid;
    i32 before[2], after[2]; /* the column and the row read beyond each edge; -1 for the constant */
    u64 weights[3][3];       /* as bits; 0 is skipped */
} CompactStencilLaunch;

typedef struct {
    u64 weight; /* as bits */
    i64 offset; /* in elements */
    short x, y, z;
} Tap;

typedef struct {
    StencilGrid grid;
    i32 reach_x, reach_y, reach_z;
    u32 segments;   /* consecutive ones that a warp takes */
    u32 accumulate; /* onto what an earlier launch left in out */
    u32 tap_count;
    Tap taps[STENCIL_TAPS];
} StencilLaunch;

/* ---- transpose ---- */

typedef struct {
    u64 row, column, matrix; /* in words */
} Strides;

typedef struct {
    void *out;
    const void *in;
    u64 rows, columns, batch;
    u64 words; /* in an element */
    Strides from, to;
    u32 down, across; /* blocks along the rows, and along the columns */
    u32 lines;        /* strips that a block takes */
} TransposeLaunch;
