/* The device code that heddle-cc embeds in a program: a header, then PTX text and a NUL. */
#pragma once

#include "base/diagnostic.h"
#include "base/text.h"

#include <stddef.h>
#include <stdint.h>

#define IMAGE_MAGIC "\177HEDDLE"

enum { IMAGE_VERSION = 2, IMAGE_MAX_PTX_BYTES = 1 << 30 };

typedef enum {
    IMAGE_CHECKED = 1, /* built by heddle-cc --check: every access of the source is kept */
} ImageFlags;

/* Little-endian. The magic and the version keep their places in every later format. */
typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t flags;
    uint64_t ptx_bytes; /* without the NUL */
} ImageHeader;

typedef struct {
    uint32_t flags;
    const char *ptx; /* ends in a NUL; points into the bytes that were read */
    size_t ptx_bytes;
    uint32_t version; /* that it was read in; it is written in IMAGE_VERSION */
} Image;

/* CUDA passes images without a length; the header's own is then believed. */
#define IMAGE_SIZE_UNKNOWN SIZE_MAX

/* Whether the bytes begin with the magic. Reads nothing past a NUL, so any text may be asked. */
bool image_is(const void *bytes, size_t size);
bool image_read(const void *bytes, size_t size, Image *image, Diagnostic *diagnostic);
void image_write(Text *bytes, const Image *image);
