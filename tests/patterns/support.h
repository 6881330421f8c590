/* Arrays that live on both sides, and arithmetic on any of the six types. A test computes with a
 * plain loop what the host's copy of each array should become, and then compares the two. */
#pragma once

#include "../common.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda_runtime_api.h>
#include <heddle/patterns.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Compiling kernels takes most of the time on the CPU, so the slower runs try fewer of them. */
typedef enum {
    EFFORT_CHECKED, /* under the checker: one type and small sizes */
    EFFORT_QUICK,   /* a type of each size */
    EFFORT_FULL,    /* every type */
    EFFORT_GPU,     /* and large sizes */
} Effort;
extern Effort effort;

/* Whether this effort tries the type. */
bool type_is_tried(HdType type);
#define FOR_TYPES(type)                                                                            \
    for (HdType type = HD_I32; (type) <= HD_F64; (type)++)                                         \
        if (type_is_tried(type))

/* Sizes on either side of a warp, a tile and a chunk. SIZE_MAX ends them. */
size_t awkward_size(size_t position);
#define FOR_SIZES(count)                                                                           \
    for (size_t at_ = 0, count; ((count) = awkward_size(at_)) != SIZE_MAX; at_++)

#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        if ((call) != HD_OK) fail_msg("%s", hd_last_error());                                      \
    } while (0)
#define ASSERT_CUDA(call) assert_int_equal(call, cudaSuccess)
void assert_refused(HdStatus status, const char *words);

/* Says what is being tried, for the message of a mismatch. */
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));

uint64_t random_bits(void);

/* A value of any type, as its bits. */
typedef uint64_t Bits;
bool type_is_float(HdType type);
Bits bits_from(HdType type, long double value);
long double value_of(HdType type, Bits bits);
/* Any integer, or a float so small and whole that sums are exact in every order. */
Bits random_value(HdType type);
Bits identity_of(HdType type, HdOp op);
Bits combine(HdType type, HdOp op, Bits a, Bits b);
Bits product(HdType type, Bits a, Bits b);

/* Composes the maps x -> m * x + c of 16-bit numbers, each packed as m << 16 | c in an HD_U32. It
 * is associative, and if every m is odd, any change of order shows. */
extern const HdCustomOp compose;

typedef struct {
    char *host, *device;
    size_t count, element_bytes;
    size_t before, after; /* guard bytes */
} Buffer;

/* Random bytes on both sides, starting `skew` bytes past an aligned address. */
Buffer buffer_new(size_t count, size_t element_bytes, size_t skew);
/* Of random_value, starting `skew` elements past an aligned address. */
Buffer buffer_of(HdType type, size_t count, size_t skew);
Bits buffer_get(const Buffer *buffer, size_t index);
void buffer_set(Buffer *buffer, size_t index, Bits bits);
void buffer_upload(const Buffer *buffer);
void buffer_download(Buffer *buffer);
/* Fails unless both sides are the same, guards included, and then frees them. */
void buffer_check(Buffer *buffer);

int run_map_tests(void);
int run_gather_tests(void);
int run_scatter_tests(void);
int run_stencil_tests(void);
int run_transpose_tests(void);
int run_fold_tests(void);
int run_sort_tests(void);
int run_stream_tests(void);
int run_huge_tests(void);

/* An element's size, and how far from an aligned address its arrays start. */
typedef struct {
    size_t bytes, skew;
    Effort effort;
} ElementShape;

enum { ELEMENT_SHAPES = 12 };
extern const ElementShape element_shapes[ELEMENT_SHAPES];
#define FOR_ELEMENT_SHAPES(shape)                                                                  \
    for (const ElementShape *shape = element_shapes; (shape) < element_shapes + ELEMENT_SHAPES;    \
         (shape)++)                                                                                \
        if ((shape)->effort <= effort)
