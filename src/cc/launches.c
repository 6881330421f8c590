#include "cc/launches.h"

#include "cc/source_text.h"

#include <string.h>

/* The end of three such characters on one line, with or without blanks between them. */
static const char *skip_chevrons(const char *at, char chevron) {
    for (int count = 0; count < 3; count++) {
        if (count) at += strspn(at, " \t");
        if (*at++ != chevron) return NULL;
    }
    return at;
}

/* The arguments follow, unless a macro leaves them to its user. */
static bool ends_launch(const Source *source, const char *end) {
    return *skip_blanks(end) == '(' ||
           (skip_tokens(line_start(source, end), "# define") && end[strspn(end, " \t\r")] == '\n');
}

static void type_braces(Source *source, const char *inside, const char *close) {
    bool starts_size = true;
    for (const char *at = inside; (at = skip_blanks(at)) < close;) {
        if (starts_size && *at == '{') insert(source, at, "dim3");
        starts_size = *at == ',';
        at = strchr("([{", *at) ? skip_brackets(at) : at + 1;
    }
}

void mend_launches(Source *source) {
    for (const char *open = source->code; (open = strchr(open, '<')); open++) {
        const char *inside = skip_chevrons(open, '<');
        if (!inside || skip_tokens(name_start(source, before_blanks(source, open)), "operator"))
            continue;
        for (const char *close = inside; *close && *close != ';'; close++) {
            const char *end = skip_chevrons(close, '>');
            if (!end || !ends_launch(source, end)) continue;
            overwrite(source, open, inside, "<<<");
            overwrite(source, close, end, ">>>");
            type_braces(source, inside, close);
            open = close;
            break;
        }
    }
}
