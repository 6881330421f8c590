#include "cc/ptx_output.h"

#include "base/demangle.h"
#include "base/vec.h"
#include "cc/source_text.h"
#include "cc/words.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *file; /* NULL when unknown */
    unsigned long line;
} Place;

static const char *file_numbered(const char *ptx, unsigned long number) {
    const char *directive = format(".file\t%lu \"", number), *at = strstr(ptx, directive);
    if (!at) return NULL;
    Text path = {0};
    for (at += strlen(directive); *at && *at != '"'; at++) {
        char character = *at;
        if (character == '\\' && strspn(at + 1, "01234567") >= 3) {
            character = (char)strtoul(copy_of(at + 1, 3), NULL, 8);
            at += 3;
        } else if (character == '\\' && at[1]) {
            character = *++at;
        }
        text_append(&path, &character, 1);
    }
    return text_finish(&path);
}

static const char LOCATION[] = ".loc\t", USED_LIST[] = " __clang_gpu_used_external";

static Place place_of(const char *ptx, const char *directive) {
    if (!directive) return (Place){0};
    char *rest;
    unsigned long file = strtoul(directive + strlen(LOCATION), &rest, 10);
    return (Place){file_numbered(ptx, file), strtoul(rest, NULL, 10)};
}

static bool report(Place place, const char *text) {
    if (place.file)
        fprintf(stderr, "%s:%lu: error: %s\n", place.file, place.line, text);
    else
        fprintf(stderr, "heddle: error: %s\n", text);
    return false;
}

static Place first_use(const char *ptx, const char *after, const char *name) {
    const char *use = after;
    while ((use = strstr(use + 1, name)) &&
           (is_name_character(use[-1]) || is_name_character(use[strlen(name)]))) {
    }
    while (use && use > after && !(starts_with(use, LOCATION) && place_of(ptx, use).line)) use--;
    return place_of(ptx, use && use > after ? use : NULL);
}

/* .extern .func (.param .b32 result) NAME, or .extern .global .align 4 .b8 NAME[4]; */
static const char *declared_name(const char *at) {
    for (at = skip_blanks(at); *at && strchr(".(0123456789", *at); at = skip_blanks(at))
        at += *at == '(' ? strcspn(at, ")") + (strchr(at, ')') != NULL) : strcspn(at, " \t\n");
    return name_at(at);
}

static bool all_is_defined(const char *ptx) {
    Words from_the_driver =
        words_split("vprintf malloc free __assertfail cudaGraphSetConditional __heddle_check", " ");
    Words for_launching = words_split(
        "cudaGetParameterBuffer cudaLaunchDevice __cudaDeviceSynchronizeDeprecationAvoidance", " ");
    bool defined = true;
    for (const char *at = ptx; (at = strstr(at, "\n.extern ")); at++) {
        const char *name = declared_name(at), *end = at + strcspn(at, ";");
        if (skip_tokens(at, ".extern .shared") || words_contain(&from_the_driver, name)) continue;
        const char *why = words_contain(&for_launching, name)
                              ? "but launches from device code are not supported"
                          : starts_with(name, "cuda")
                              ? "but the runtime cannot be called from device code"
                              : "which is not defined for the device (a definition in another file "
                                "needs -rdc=true)";
        defined = report(first_use(ptx, end, name),
                         format("device code uses '%s', %s", readable_name(name).text, why));
    }
    return defined;
}

/* PTX shows variable arguments as one more pointer, so the source before the body must tell. */
static bool is_variadic(Place body) {
    size_t size;
    const char *text = body.file ? contents_of(body.file, &size) : NULL;
    if (!text || !strstr(text, "...")) return false;
    const char *code = source_code_only(text, size), *line = source_line(code, body.line);
    if (!line) return false;
    /* An empty body is placed at its end. */
    const char *brace = memchr(line, '{', strcspn(line, "\n"));
    if (!brace) brace = memrchr(code, '{', (size_t)(line - code));
    const char *at = brace;
    while (at && at > code && *at != ',' && *at != '(') at--;
    return at && skip_tokens(at + 1, "... ) {") == brace + 1;
}

static bool no_kernel_is_variadic(const char *ptx) {
    bool none = true;
    for (const char *at = ptx; (at = strstr(at, ".entry ")); at++) {
        const char *name = name_at(at + strlen(".entry "));
        if (starts_with(name, "_Z") && !ends_with(name, "z")) continue;
        Place place = place_of(ptx, strstr(at, LOCATION));
        if (is_variadic(place))
            none = report(place, format("kernel '%s' takes variable arguments, which a __global__ "
                                        "function cannot",
                                        readable_name(name).text));
    }
    return none;
}

bool ptx_output_check(const char *ptx, bool complete) {
    return no_kernel_is_variadic(ptx) && (!complete || all_is_defined(ptx));
}

/* Heddle's texture and surface references are variables that hold an object's handle. */
static void add_line(Text *ptx, const char *line) {
    static const char *const references[] = {" .texref ", " .surfref "};
    for (size_t i = 0; line[0] == '.' && i < COUNT_OF(references); i++) {
        const char *at = strstr(line, references[i]);
        if (at)
            line =
                format("%.*s .align 8 .u64 %s", (int)(at - line), line, at + strlen(references[i]));
    }
    text_printf(ptx, "%s\n", line);
}

/* Tables of virtual functions name these, in the slots that must never be called. */
char *ptx_output_define_traps(const char *ptx) {
    static const char *const names[] = {"__cxa_pure_virtual", "__cxa_deleted_virtual"};
    char *text = format("%s", ptx);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *at = strstr(text, format(".extern .func %s", names[i]));
        const char *end = at ? strchr(at, ';') : NULL;
        if (end)
            text = format("%.*s.func %s()\n{\n\ttrap;\n}%s", (int)(at - text), text, names[i],
                          end + 1);
    }
    return text;
}

char *ptx_output_tidy(const char *ptx) {
    Text tidy = {0};
    for (const char *line = ptx; *line;) {
        size_t length = strcspn(line, "\n"), kept = length;
        const char *comment = memmem(line, length, "//", 2);
        if (comment && !memchr(line, '"', (size_t)(comment - line)))
            kept = (size_t)(comment - line);
        if (starts_with(line, "\t.section\t.debug_") && memchr(line, '}', length)) kept = 0;
        /* clang's list of what the host uses has done its job, and holds addresses of kernels. */
        if (memmem(line, length, USED_LIST, strlen(USED_LIST))) kept = 0;
        while (kept && strchr(" \t", line[kept - 1])) kept--;
        if (kept) add_line(&tidy, copy_of(line, kept));
        line += length + (line[length] == '\n');
    }
    return text_finish(&tidy);
}
