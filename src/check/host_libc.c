/* Functions of the C library that read or write their caller's buffers, and have no hooks. */
#undef _FORTIFY_SOURCE
#include "check/interpose.h"

#include <malloc.h>
#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The effects follow the call, and may use its `result`. */
#define STAND_IN(type, name, parameters, arguments, effects)                                       \
    EXPORTED type name parameters {                                                                \
        type result = REAL(name)(UNWRAP arguments);                                                \
        effects;                                                                                   \
        return result;                                                                             \
    }

#define READS(buffer, size) TOUCH(buffer, size, CHECK_READ)
#define WRITES(buffer, size) TOUCH(buffer, size, CHECK_WRITE)

/* ---- Files ---- */

#define MOVED (result > 0 ? (size_t)result : 0)

STAND_IN(size_t, fread, (void *to, size_t size, size_t count, FILE *file), (to, size, count, file),
         WRITES(to, result *size))
STAND_IN(size_t, fwrite, (const void *from, size_t size, size_t count, FILE *file),
         (from, size, count, file), READS(from, result *size))
STAND_IN(ssize_t, read, (int file, void *to, size_t size), (file, to, size), WRITES(to, MOVED))
STAND_IN(ssize_t, write, (int file, const void *from, size_t size), (file, from, size),
         READS(from, MOVED))
STAND_IN(ssize_t, pread, (int file, void *to, size_t size, off_t at), (file, to, size, at),
         WRITES(to, MOVED))
STAND_IN(ssize_t, pwrite, (int file, const void *from, size_t size, off_t at),
         (file, from, size, at), READS(from, MOVED))

/* std::ostream::write and std::istream::read. */
void *_ZNSo5writeEPKcl(void *stream, const char *from, long size);
void *_ZNSi4readEPcl(void *stream, char *to, long size);

STAND_IN(void *, _ZNSo5writeEPKcl, (void *stream, const char *from, long size),
         (stream, from, size), READS(from, size))
/* How much it read follows the table of virtual functions. */
STAND_IN(void *, _ZNSi4readEPcl, (void *stream, char *to, long size), (stream, to, size),
         WRITES(to, ((long *)stream)[1]))

/* ---- Strings and arrays ---- */

/* With its NUL, if that comes within the limit. */
static size_t string_bytes(const char *string, size_t limit) {
    size_t length = strnlen(string, limit);
    return length + (length < limit);
}

#define READS_STRING(string, limit) READS(string, string_bytes(string, limit))
#define WRITES_STRING(string) WRITES(string, string_bytes(string, SIZE_MAX))
#define BOTH(first, second)                                                                        \
    first;                                                                                         \
    second

typedef const char *String;

STAND_IN(size_t, strlen, (String string), (string), READS(string, result + 1))
STAND_IN(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size),
         BOTH(READS(a, size), READS(b, size)))
// NOLINTNEXTLINE(bugprone-unsafe-functions,cert-msc*): clang turns memcmp into it
STAND_IN(int, bcmp, (const void *a, const void *b, size_t size), (a, b, size),
         BOTH(READS(a, size), READS(b, size)))
STAND_IN(int, strcmp, (String a, String b), (a, b),
         BOTH(READS_STRING(a, SIZE_MAX), READS_STRING(b, SIZE_MAX)))
STAND_IN(int, strncmp, (String a, String b, size_t most), (a, b, most),
         BOTH(READS_STRING(a, most), READS_STRING(b, most)))
STAND_IN(char *, strcpy, (char *to, String from), (to, from),
         BOTH(READS_STRING(from, SIZE_MAX), WRITES_STRING(to)))
STAND_IN(char *, strncpy, (char *to, String from, size_t size), (to, from, size),
         BOTH(READS_STRING(from, size), WRITES(to, size)))
STAND_IN(char *, strcat, (char *to, String from), (to, from),
         BOTH(READS_STRING(from, SIZE_MAX), WRITES_STRING(to)))
STAND_IN(int, puts, (String string), (string), READS_STRING(string, SIZE_MAX))
STAND_IN(int, fputs, (String string, FILE *file), (string, file), READS_STRING(string, SIZE_MAX))
STAND_IN(char *, fgets, (char *to, int size, FILE *file), (to, size, file),
         if (result) WRITES_STRING(to))

EXPORTED void qsort(void *items, size_t count, size_t size, comparison_fn_t compare) {
    WRITES(items, count * size);
    REAL(qsort)(items, count, size, compare);
}

/* ---- printf's strings ---- */

static void skip_argument(int type, va_list *arguments) {
    if (type == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE))
        (void)va_arg(*arguments, long double); // NOLINT(bugprone-branch-clone): the types differ
    else if (type == PA_DOUBLE)
        (void)va_arg(*arguments, double);
    else
        (void)va_arg(*arguments, void *);
}

/* False for a conversion that is beyond this, such as one with a numbered argument. */
static bool read_conversion(const void *code, String conversion, va_list *arguments) {
    int types[3], last_star = -1;
    size_t count = parse_printf_format(conversion, COUNT_OF(types), types);
    if (strchr(conversion, '$') || count > COUNT_OF(types)) return false;
    if (!count) return true;
    for (size_t i = 1; i < count; i++) last_star = va_arg(*arguments, int);
    if (types[count - 1] != PA_STRING || strchr(conversion, 'l')) {
        skip_argument(types[count - 1], arguments);
        return true;
    }
    String string = va_arg(*arguments, String), point = strchr(conversion, '.');
    long precision = !point ? -1 : point[1] == '*' ? last_star : strtol(point + 1, NULL, 10);
    if (string && host_may_matter(string, 1))
        host_access(code, string, string_bytes(string, (size_t)precision), CHECK_READ);
    return true;
}

static void read_strings(const void *code, String format, va_list given) {
    va_list arguments;
    va_copy(arguments, given);
    for (size_t length; (format = strchr(format, '%')); format += length) {
        char conversion[32] = "";
        length = strspn(format + 1, "0123456789$#-+ '.*hlLqjzt") + 2;
        if (!format[length - 1] || length >= sizeof conversion) break;
        memcpy(conversion, format, length);
        if (!read_conversion(code, conversion, &arguments)) break;
    }
    va_end(arguments);
}

#define PRINTS(name, parameters, call, effects)                                                    \
    EXPORTED int name parameters {                                                                 \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        if (format && IS_FROM_PROGRAM) read_strings(CALLER, format, arguments);                    \
        int result = call;                                                                         \
        va_end(arguments);                                                                         \
        effects;                                                                                   \
        return result;                                                                             \
    }

PRINTS(printf, (String format, ...), vprintf(format, arguments), )
PRINTS(fprintf, (FILE * file, String format, ...), vfprintf(file, format, arguments), )
PRINTS(sprintf, (char *to, String format, ...), vsprintf(to, format, arguments),
       WRITES(to, MOVED + 1))
PRINTS(snprintf, (char *to, size_t size, String format, ...),
       vsnprintf(to, size, format, arguments), WRITES(to, MOVED < size ? MOVED + 1 : size))

/* ---- The heap ---- */

#define FORGETS(block)                                                                             \
    if (ordinary_memory_was_watched && (block) && IS_FROM_PROGRAM)                                 \
    host_forget(block, malloc_usable_size(block))

EXPORTED void free(void *block) {
    FORGETS(block);
    REAL(free)(block);
}

EXPORTED void *realloc(void *block, size_t size) {
    FORGETS(block);
    return REAL(realloc)(block, size);
}
