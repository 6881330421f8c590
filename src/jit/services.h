/* What kernels ask of the engine through KernelBlock.service: each service's number, and the
 * meaning of its rows. Arguments are zero-extended; floats travel as their bits. Addresses are
 * generic device addresses unless said otherwise. */
#pragma once

#include <stdint.h>

typedef enum {
    SERVICE_PRINTF,    /* (format, packed arguments) -> (vprintf's result) */
    SERVICE_ASSERT,    /* (message, file, line, function); does not return */
    SERVICE_MALLOC,    /* (size, site) -> (address) */
    SERVICE_FREE,      /* (address, site) */
    SERVICE_CLOCK,     /* () -> (nanoseconds, never falling): %clock64 and %globaltimer */
    SERVICE_NANOSLEEP, /* (nanoseconds) */

    SERVICE_SET_CONDITIONAL, /* (a graph's handle, which is the address of its word; value) */
    SERVICE_GRID_WORKSPACE,  /* () -> (a cooperative launch's workspace, else 0): %envreg1 and 2 */
    /* (DoubleOp, DoubleRounding, a, b, c) -> (result); the first two are the same in all lanes */
    SERVICE_ROUND_DOUBLE,
    SERVICE_MATRIX_PRODUCT, /* see fragments.h */

    /* Their rows are the TextureRow. */
    SERVICE_TEXTURE_FETCH, /* -> four 32-bit channels */
    SERVICE_TEXTURE_QUERY, /* (handle, TextureQuery) -> (value); of surfaces too */
    SERVICE_SURFACE_LOAD,  /* -> TextureForm.bytes bytes, eight to a row */
    SERVICE_SURFACE_STORE,

    /* The checker's hooks, in checked kernels only. Their rows are the CheckRow. */
    SERVICE_CHECK_ACCESS,       /* before each access to global, shared or local memory */
    SERVICE_CHECK_DONE,         /* after an atomic or a strong read */
    SERVICE_CHECK_FENCE,        /* its form gives an order and a scope */
    SERVICE_CHECK_ASYNC_COMMIT, /* the thread's open asynchronous copies become a group */
    SERVICE_CHECK_ASYNC_WAIT,   /* its form is how many of the newest groups may stay open */
    SERVICE_CHECK_MARK,         /* a call of CHECK_MARK_FUNCTION: see MarkArgument */
    /* What the kernel passes without the scheduler. */
    SERVICE_CHECK_COLLECTIVE, /* its form is a WaitKind, and its values a shuffle's sources */
    SERVICE_CHECK_BARRIER,    /* once for the whole block */
    SERVICE_COUNT,
} Service;

/* Arithmetic that vector code cannot round in a chosen direction at any fair cost. */
typedef enum { DOUBLE_FMA, DOUBLE_MULTIPLY, DOUBLE_DIVIDE, DOUBLE_SQRT } DoubleOp;
typedef enum { ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } DoubleRounding;

/* ---- Textures and surfaces ---- */

typedef enum {
    TEXTURE_ROW_HANDLE,
    TEXTURE_ROW_FORM, /* TextureForm.bits, the same in all lanes */
    TEXTURE_ROW_SITE,
    TEXTURE_ROW_X, /* in bytes, for a surface; coordinates that the geometry lacks are 0 */
    TEXTURE_ROW_Y,
    TEXTURE_ROW_Z,
    TEXTURE_ROW_LAYER,
    /* Later rows are there only when the form calls for them. */
    TEXTURE_ROW_LEVEL, /* of the coordinates' type */
} TextureRow;

enum {
    TEXTURE_ROW_DATA = TEXTURE_ROW_LEVEL, /* what a surface store writes, eight bytes to a row */
    TEXTURE_ROW_DX = TEXTURE_ROW_LEVEL,   /* three floats */
    TEXTURE_ROW_DY = TEXTURE_ROW_DX + 3,
    TEXTURE_ROW_COUNT = TEXTURE_ROW_DY + 3,
};

typedef enum { GEOMETRY_1D, GEOMETRY_2D, GEOMETRY_3D, GEOMETRY_CUBE } TextureGeometry;
typedef enum { FETCH_BASE, FETCH_LEVEL, FETCH_GRADIENT, FETCH_GATHER } TextureFetch;
typedef enum { SURFACE_TRAP, SURFACE_CLAMP, SURFACE_ZERO } SurfaceBoundary;

typedef union {
    struct {
        uint32_t geometry : 2; /* a TextureGeometry */
        uint32_t is_layered : 1;
        uint32_t has_float_coordinates : 1; /* else they are s32 */
        uint32_t fetch : 2;                 /* a TextureFetch */
        uint32_t component : 2;             /* the channel that FETCH_GATHER reads */
        uint32_t boundary : 2;              /* a SurfaceBoundary */
        uint32_t bytes : 6;                 /* of a surface access: 1 to 16 */
    };
    uint32_t bits;
} TextureForm;

typedef enum { QUERY_WIDTH, QUERY_HEIGHT, QUERY_DEPTH } TextureQuery;

/* ---- The checker's hooks ---- */

/* Checked kernels place shared memory with ptx_place_shared and this gap. */
enum { CHECK_SHARED_GAP = 32768 };

typedef enum {
    CHECK_ROW_HEAD, /* not by lane, but by CheckHead */
    /* A signed offset in PTX_SHARED and PTX_LOCAL; else a device address. Only the first lane of
     * each piece has one, whether it is active or not, and the others' rise by the stride. */
    CHECK_ROW_ADDRESS,
    CHECK_ROW_VALUE, /* bytes 0..7 of what a store writes */
    CHECK_ROW_VALUE_HIGH,
    CHECK_ROW_COUNT,
} CheckRow;

typedef enum {
    HEAD_PLACE,   /* see check_place */
    HEAD_PIECE,   /* a power of two of lanes */
    HEAD_STRIDE,  /* fits 32 bits; absent where a piece is one lane */
    HEAD_MEMBERS, /* of a collective */
} CheckHead;

/* The form is CheckForm.bits, unless the service says otherwise. */
static inline uint64_t check_place(uint32_t site, uint32_t form) {
    return (uint64_t)site << 32 | form;
}

typedef enum { CHECK_READ, CHECK_WRITE, CHECK_ATOMIC, CHECK_COMPARE_EXCHANGE } CheckAction;

typedef enum {
    ORDER_WEAK,
    ORDER_VOLATILE,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SC,
} CheckOrder;

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_SYSTEM } CheckScope;

/* A vector access is one access. It must be aligned to its size. */
typedef union {
    struct {
        uint32_t action : 2;   /* a CheckAction */
        uint32_t space : 3;    /* a PtxSpace; never PTX_PARAM */
        uint32_t order : 3;    /* a CheckOrder */
        uint32_t scope : 2;    /* a CheckScope */
        uint32_t bytes : 6;    /* 1 to 16 */
        uint32_t is_async : 1; /* cp.async: open until SERVICE_CHECK_ASYNC_WAIT */
    };
    uint32_t bits;
} CheckForm;

/* The bit of an mbarrier's word that flips when a phase ends. */
enum { MBARRIER_PHASE_SHIFT = 40 };

/* heddle-annotate adds calls of this builtin, for what the source says and PTX cannot. */
#define CHECK_MARK_FUNCTION "__heddle_check"

typedef enum {
    MARK_ALIGNED,    /* the address VALUE is no multiple of LIMIT */
    MARK_ARRAY_READ, /* SIZE bytes at the offset VALUE lie outside an array of LIMIT bytes */
    MARK_ARRAY_WRITE,
    MARK_UNSET,           /* a variable is used that has no value */
    MARK_OUTSIDE_SURFACE, /* from the engine */
    MARK_USE,             /* of what was read after the MARK_COPY with the same LIMIT */
    /* These are never bad, and speak only to readers of the PTX. */
    MARK_COPY,    /* the next SIZE bytes that are read may never be used */
    MARK_NOTHING, /* it is there for its line, or to use VALUE */
} CheckMark;

/* The function's arguments. Only the lanes for which IS_BAD holds call the service. Its row 0 has
 * the constants at these places, and row MARK_VALUE the values of the first three kinds. */
typedef enum { MARK_IS_BAD, MARK_VALUE, MARK_SIZE, MARK_LIMIT, MARK_KIND, MARK_SITE } MarkArgument;
