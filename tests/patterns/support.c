#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 64 };

const HdCustomOp compose = {
    "(a >> 16) * (b >> 16) << 16 | (((a & 0xFFFF) * (b >> 16) + b) & 0xFFFF)", "1 << 16"};

Effort effort;
static char description[256];

bool type_is_tried(HdType type) {
    return effort >= EFFORT_FULL || type == HD_F32 || (effort == EFFORT_QUICK && type == HD_I64);
}

size_t awkward_size(size_t position) {
    static const size_t sizes[] = {0,    1,    33,   4097,  14001,  2,      31,     32,
                                   1023, 2048, 6912, 32769, 100003, 262144, 3000017};
    static const size_t counts[] = {
        [EFFORT_CHECKED] = 5, [EFFORT_QUICK] = 13, [EFFORT_FULL] = 13, [EFFORT_GPU] = 15};
    return position < counts[effort] ? sizes[position] : SIZE_MAX;
}

void assert_refused(HdStatus status, const char *words) {
    assert_int_equal(status, HD_INVALID_ARGUMENT);
    if (!strstr(hd_last_error(), words)) fail_msg("no '%s' in: %s", words, hd_last_error());
}

void describe(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
}

const ElementShape element_shapes[ELEMENT_SHAPES] = {
    {4, 4, EFFORT_CHECKED}, {12, 0, EFFORT_CHECKED}, {8, 0, EFFORT_QUICK}, {1, 1, EFFORT_FULL},
    {2, 2, EFFORT_FULL},    {3, 0, EFFORT_FULL},     {4, 1, EFFORT_FULL},  {6, 0, EFFORT_FULL},
    {16, 0, EFFORT_FULL},   {16, 8, EFFORT_FULL},    {48, 0, EFFORT_FULL}, {1204, 0, EFFORT_GPU},
};

uint64_t random_bits(void) {
    static uint64_t state;
    return next_random(&state);
}

bool type_is_float(HdType type) { return type == HD_F32 || type == HD_F64; }

typedef union {
    Bits bits;
    float f32;
    double f64;
} Number;

static Bits truncated(HdType type, Bits bits) {
    return hd_type_bytes(type) == 4 ? (uint32_t)bits : bits;
}

Bits bits_from(HdType type, long double value) {
    if (type == HD_F32) return (uint32_t)(Number){.f32 = (float)value}.bits;
    if (type == HD_F64) return (Number){.f64 = (double)value}.bits;
    return truncated(type, value < 0 ? (Bits)(int64_t)value : (Bits)value);
}

long double value_of(HdType type, Bits bits) {
    switch (type) {
    case HD_I32: return (int32_t)bits;
    case HD_I64: return (int64_t)bits;
    case HD_F32: return (Number){bits}.f32;
    case HD_F64: return (Number){bits}.f64;
    default: return bits;
    }
}

Bits random_value(HdType type) {
    if (type_is_float(type)) return bits_from(type, (int)(random_bits() % 201) - 100);
    return truncated(type, random_bits());
}

Bits identity_of(HdType type, HdOp op) {
    if (op == HD_SUM) return 0;
    if (type_is_float(type)) return bits_from(type, op == HD_MIN ? INFINITY : -INFINITY);
    Bits sign = type == HD_I32 || type == HD_I64 ? 1ULL << (8 * hd_type_bytes(type) - 1) : 0;
    return truncated(type, op == HD_MIN ? ~sign : sign);
}

Bits combine(HdType type, HdOp op, Bits a, Bits b) {
    long double x = value_of(type, a), y = value_of(type, b);
    if (op == HD_SUM) return type_is_float(type) ? bits_from(type, x + y) : truncated(type, a + b);
    return isnan(x) || (op == HD_MIN ? y < x : y > x) ? b : a;
}

Bits product(HdType type, Bits a, Bits b) {
    if (type_is_float(type)) return bits_from(type, value_of(type, a) * value_of(type, b));
    return truncated(type, a * b);
}

static size_t whole_bytes(const Buffer *buffer) {
    return buffer->before + buffer->count * buffer->element_bytes + buffer->after;
}

Buffer buffer_new(size_t count, size_t element_bytes, size_t skew) {
    /* The checker sees a stray access only if it leaves the allocation. */
    size_t guard = effort == EFFORT_CHECKED ? 0 : GUARD_BYTES;
    Buffer buffer = {NULL, NULL, count, element_bytes, guard + skew, guard};
    size_t bytes = whole_bytes(&buffer), words = bytes / sizeof(uint64_t) + 1;
    uint64_t *host = malloc(words * sizeof *host);
    void *device = NULL;
    assert_non_null(host);
    ASSERT_CUDA(cudaMalloc(&device, bytes ? bytes : 1));
    for (size_t i = 0; i < words; i++) host[i] = random_bits();
    buffer.host = (char *)host + buffer.before;
    buffer.device = (char *)device + buffer.before;
    buffer_upload(&buffer);
    return buffer;
}

Buffer buffer_of(HdType type, size_t count, size_t skew) {
    Buffer buffer = buffer_new(count, hd_type_bytes(type), skew * hd_type_bytes(type));
    if (!type_is_float(type)) return buffer;
    for (size_t i = 0; i < count; i++) buffer_set(&buffer, i, random_value(type));
    buffer_upload(&buffer);
    return buffer;
}

Bits buffer_get(const Buffer *buffer, size_t index) {
    const void *from = buffer->host + index * buffer->element_bytes;
    return buffer->element_bytes == 4 ? *(const uint32_t *)from : *(const uint64_t *)from;
}

void buffer_set(Buffer *buffer, size_t index, Bits bits) {
    void *to = buffer->host + index * buffer->element_bytes;
    if (buffer->element_bytes == 4)
        *(uint32_t *)to = (uint32_t)bits;
    else
        *(uint64_t *)to = bits;
}

void buffer_upload(const Buffer *buffer) {
    ASSERT_CUDA(cudaMemcpy(buffer->device - buffer->before, buffer->host - buffer->before,
                           whole_bytes(buffer), cudaMemcpyHostToDevice));
}

void buffer_download(Buffer *buffer) {
    ASSERT_CUDA(cudaMemcpy(buffer->host, buffer->device, buffer->count * buffer->element_bytes,
                           cudaMemcpyDeviceToHost));
}

void buffer_check(Buffer *buffer) {
    size_t bytes = whole_bytes(buffer), wrong = 0;
    char *wanted = buffer->host - buffer->before, *found = malloc(bytes + 1);
    assert_non_null(found);
    ASSERT_CUDA(cudaMemcpy(found, buffer->device - buffer->before, bytes, cudaMemcpyDeviceToHost));
    bool same = !memcmp(found, wanted, bytes);
    while (!same && found[wrong] == wanted[wrong]) wrong++;
    free(found);
    free(wanted);
    ASSERT_CUDA(cudaFree(buffer->device - buffer->before));
    if (!same)
        fail_msg("%s: element %td of %zu is wrong", description,
                 ((ptrdiff_t)wrong - (ptrdiff_t)buffer->before) / (ptrdiff_t)buffer->element_bytes,
                 buffer->count);
}
