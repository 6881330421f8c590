/* A parsed and validated PTX module. It never changes once parsed, so threads may share it.
 * The bodies of its functions are described in code.h. */
#pragma once

#include "base/align.h"
#include "base/arena.h"
#include "base/diagnostic.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Input past a limit is refused by the limit's name. */
enum {
    PTX_MAX_TEXT_BYTES = 256 << 20,
    PTX_MAX_FUNCTIONS = 1 << 16,
    PTX_MAX_SHARED_VARIABLES = 1 << 16,
    PTX_MAX_REGISTERS = 1 << 20, /* that one function uses */
    PTX_MAX_NESTING = 128,       /* of scopes, initialisers and expressions */
    PTX_MAX_INITIALISED_BYTES = 256 << 20,
    PTX_MAX_PARAM_BYTES = 32764,
    PTX_MAX_CONST_BYTES = 64 << 10,
    PTX_MAX_STATIC_SHARED_BYTES = 227 << 10,
    PTX_MAX_LOCAL_BYTES = 512 << 10,
    PTX_MAX_ALIGN = 1 << 16,
};

typedef enum {
    PTX_GENERIC,
    PTX_GLOBAL,
    PTX_CONST,
    PTX_SHARED,
    PTX_LOCAL,
    PTX_PARAM,
} PtxSpace;

/* Where something came from. */
typedef struct {
    const char *file; /* from .loc; NULL when the PTX does not say */
    uint32_t line, column;
    uint32_t ptx_line;
} PtxSite;

/* Once variables have addresses, bytes first_byte..first_byte+size-1 of (the address of
 * PtxModule.variables[variable] + addend) belong at `offset`. */
typedef struct {
    uint64_t offset;
    int64_t addend;
    uint32_t variable;
    uint8_t first_byte, size;
} PtxRelocation;

typedef struct {
    const char *name;
    PtxSpace space;
    uint64_t size; /* 0 for dynamic shared memory */
    uint32_t align;
    uint32_t ptx_line;
    /* Global and const: its place in PtxModule.variables. Shared: in PtxModule.shared. Local and
     * param: in its function's variables. */
    uint32_t index;
    uint32_t offset; /* of a kernel's parameter */
    bool is_extern, is_managed;
    bool is_address_taken; /* it is named other than as the base of an access */
    /* The first initial_size bytes, with functions' addresses filled in; the rest are zeros. */
    const uint8_t *initial;
    uint64_t initial_size;
    const PtxRelocation *relocations;
    uint32_t relocation_count;
} PtxVariable;

typedef struct PtxBody PtxBody;

typedef struct {
    const char *name;
    uint32_t index; /* in PtxModule.functions */
    uint32_t ptx_line;
    bool is_kernel;
    bool is_address_taken;
    PtxVariable **params, **results;
    uint32_t param_count, result_count;
    PtxBody *body; /* NULL for a function that is only declared */

    /* Of kernels. Bounds are zeros when absent, and otherwise have all three sizes. */
    uint32_t param_bytes;
    uint32_t max_block_size[3];      /* .maxntid: bounds the product of the sizes */
    uint32_t required_block_size[3]; /* .reqntid */
    uint32_t static_shared_bytes;    /* of the kernel and all that it may call */
    uint32_t local_bytes;            /* likewise; an estimate, since KernelInfo has the truth */
} PtxFunction;

typedef struct {
    uint32_t version;        /* 78 for .version 7.8 */
    uint32_t target;         /* 75 for sm_75 */
    bool is_debug;           /* .target names debug, or it has a section .debug_info */
    PtxFunction **functions; /* kernels and device functions */
    uint32_t function_count;
    PtxVariable **variables; /* global and const, in the order of KernelBlock.symbols */
    uint32_t variable_count;
    PtxVariable **shared;
    uint32_t shared_count;
    const PtxSite *sites; /* one for each instruction; site 0 is no instruction */
    uint32_t site_count;
    Arena arena;
} PtxModule;

/* The text ends at `length` or at a NUL, and is not kept. NULL on failure, with a message like
 * "PTX line 31 (a.cu:12): unsupported instruction 'wgmma.fence'". */
PtxModule *ptx_parse(const char *text, size_t length, Diagnostic *diagnostic);
void ptx_free(PtxModule *module);

/* NULL when there is none. */
const PtxFunction *ptx_find_kernel(const PtxModule *module, const char *name);
const PtxVariable *ptx_find_variable(const PtxModule *module, const char *name);

/* Even, since C++ marks pointers to virtual members by their lowest bit. */
static inline uint64_t ptx_function_address(const PtxFunction *function) {
    return 16 * ((uint64_t)function->index + 1);
}

/* Records a failure with its place, as ptx_parse does. */
void ptx_diagnose(Diagnostic *diagnostic, const PtxSite *site, const char *format,
                  va_list arguments) __attribute__((format(printf, 3, 0)));

/* ---- A kernel's shared memory ---- */

#define PTX_UNPLACED UINT32_MAX

/* Places the shared variables that a kernel may reach, with `gap` unused bytes before each and
 * before dynamic shared memory. offsets[i] becomes the offset of PtxModule.shared[i], or
 * PTX_UNPLACED. Returns the offset of dynamic shared memory, which is where every extern variable
 * lies, or PTX_UNPLACED when memory is out. With no gap it is at most static_shared_bytes. */
uint32_t ptx_place_shared(const PtxModule *module, const PtxFunction *kernel, uint32_t gap,
                          uint32_t *offsets);
