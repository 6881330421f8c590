#include "engine/device_printf.h"

#include "base/align.h"
#include "engine/window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Wider fields are cut to this, so that a stray number cannot ask for gigabytes. */
enum { WIDEST_FIELD = 1 << 16 };

typedef struct {
    const char *format;
    uint64_t arguments;
    int count;
} Reader;

/* conversion = "%" flags width? ("." precision)? size? type
 * As on a GPU, what is not of this form is printed as it stands: also "%zu" and "%.*s". */
typedef struct {
    char flags[8];
    int width, precision; /* a negative precision is none */
    int bytes;            /* of an integer */
    char type;
} Conversion;

static uint64_t read_argument(Reader *reader, size_t size) {
    uint64_t value = 0;
    reader->arguments = align_up(reader->arguments, size);
    memcpy(&value, window_bytes(reader->arguments), size);
    reader->arguments += size;
    reader->count++;
    return value;
}

static int read_number(Reader *reader, bool may_be_argument) {
    long number = 0;
    if (*reader->format == '*' && may_be_argument) {
        reader->format++;
        number = (int32_t)read_argument(reader, sizeof(int32_t));
    } else if (*reader->format >= '0' && *reader->format <= '9') {
        char *end = NULL;
        number = strtol(reader->format, &end, 10);
        reader->format = end;
    }
    return number > WIDEST_FIELD ? WIDEST_FIELD : number < -WIDEST_FIELD ? -WIDEST_FIELD : number;
}

static Conversion read_conversion(Reader *reader) {
    Conversion conversion = {.precision = -1, .bytes = 4};
    for (; *reader->format && strchr("#0- +", *reader->format); reader->format++)
        if (!strchr(conversion.flags, *reader->format))
            conversion.flags[strlen(conversion.flags)] = *reader->format;
    conversion.width = read_number(reader, true);
    if (*reader->format == '.') {
        reader->format++;
        conversion.precision = read_number(reader, false);
    }
    for (; *reader->format && strchr("hl", *reader->format); reader->format++)
        conversion.bytes = *reader->format != 'h' ? 8 : conversion.bytes == 2 ? 1 : 2;
    conversion.type = *reader->format;
    if (conversion.type) reader->format++;
    return conversion;
}

/* The C library's conversion with these flags, which takes the width and precision as arguments. */
#define PRINT(output, conversion, size, value)                                                     \
    do {                                                                                           \
        char spec[24];                                                                             \
        snprintf(spec, sizeof spec, "%%%s*.*%s%c", (conversion).flags, size, (conversion).type);   \
        text_printf(output, spec, (conversion).width, (conversion).precision, value);              \
    } while (0)

static void print_integer(Text *output, Reader *reader, Conversion conversion) {
    int unused_bits = 64 - 8 * conversion.bytes;
    uint64_t top = read_argument(reader, conversion.bytes == 8 ? 8 : 4) << unused_bits;
    bool is_signed = conversion.type == 'd' || conversion.type == 'i';
    PRINT(output, conversion, "ll",
          is_signed ? (long long)top >> unused_bits : (long long)(top >> unused_bits));
}

static void print_string(Text *output, Reader *reader, Conversion conversion) {
    uint64_t address = read_argument(reader, 8);
    const char *string = address ? window_bytes(address) : "(null)";
    /* A bad pointer faults here, and not inside the C library's printf. */
    size_t length = strnlen(string, conversion.precision < 0 ? INT32_MAX : conversion.precision);
    conversion.precision = (int)length;
    PRINT(output, conversion, "", string);
}

static bool print_conversion(Text *output, Reader *reader, Conversion conversion) {
    if (!conversion.type) return false;
    if (conversion.type == '%') {
        text_add(output, "%");
    } else if (strchr("diouxX", conversion.type)) {
        print_integer(output, reader, conversion);
    } else if (strchr("eEfFgGaA", conversion.type)) {
        uint64_t bits = read_argument(reader, 8);
        double value;
        memcpy(&value, &bits, sizeof value);
        PRINT(output, conversion, "", value);
    } else if (conversion.type == 'c') {
        PRINT(output, conversion, "", (int)read_argument(reader, 4));
    } else if (conversion.type == 'p') {
        PRINT(output, conversion, "", (void *)(uintptr_t)read_argument(reader, 8));
    } else if (conversion.type == 's') {
        print_string(output, reader, conversion);
    } else {
        return false;
    }
    return true;
}

int device_printf(Text *output, uint64_t format, uint64_t arguments) {
    if (!format) return -1;
    Reader reader = {.format = window_bytes(format), .arguments = arguments};
    for (;;) {
        const char *percent = strchrnul(reader.format, '%');
        text_append(output, reader.format, (size_t)(percent - reader.format));
        if (!*percent) return reader.count;
        reader.format = percent + 1;
        if (!print_conversion(output, &reader, read_conversion(&reader)))
            text_append(output, percent, (size_t)(reader.format - percent));
    }
}
