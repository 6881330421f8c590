#include "base/image.h"

#include <string.h>

bool image_is(const void *bytes, size_t size) {
    return bytes && size >= sizeof IMAGE_MAGIC &&
           strncmp(bytes, IMAGE_MAGIC, sizeof IMAGE_MAGIC) == 0;
}

bool image_read(const void *bytes, size_t size, Image *image, Diagnostic *diagnostic) {
    if (!image_is(bytes, size))
        return diagnose(diagnostic, "the device code was not built by heddle-cc");
    ImageHeader header;
    if (size <= sizeof header) return diagnose(diagnostic, "the device code is cut short");
    memcpy(&header, bytes, sizeof header);
    if (header.version < 1 || header.version > IMAGE_VERSION)
        return diagnose(
            diagnostic,
            "the device code has format version %u, and this Heddle reads versions 1 to %d: "
            "build the program again",
            header.version, IMAGE_VERSION);
    if (header.flags & ~(uint32_t)IMAGE_CHECKED)
        return diagnose(diagnostic, "the device code has unknown flags %#x", header.flags);
    if (header.ptx_bytes > IMAGE_MAX_PTX_BYTES)
        return diagnose(diagnostic, "the device code is over the limit of %d bytes",
                        IMAGE_MAX_PTX_BYTES);
    const char *ptx = (const char *)bytes + sizeof header;
    if (header.ptx_bytes >= size - sizeof header ||
        strnlen(ptx, header.ptx_bytes + 1) != header.ptx_bytes)
        return diagnose(diagnostic, "the device code does not have the length that it states");
    *image = (Image){header.flags, ptx, header.ptx_bytes, header.version};
    return true;
}

void image_write(Text *bytes, const Image *image) {
    ImageHeader header = {IMAGE_MAGIC, IMAGE_VERSION, image->flags, image->ptx_bytes};
    text_append(bytes, &header, sizeof header);
    text_append(bytes, image->ptx, image->ptx_bytes + 1);
}
