#include "cc/source_text.h"

#include "cc/words.h"

#include <ctype.h>
#include <string.h>

static const char *past(const char *at, const char *closing) {
    const char *found = strstr(at, closing);
    return found ? found + strlen(closing) : at + strlen(at);
}

/* The end of the comment or literal that starts here, or the same place. */
static const char *skip_opaque(const char *text, const char *at) {
    char before = at > text ? at[-1] : ' ';
    if (starts_with(at, "/*")) return past(at + 2, "*/");
    if (starts_with(at, "//")) return at + strcspn(at, "\n");
    if (*at == '"' && before == 'R') {
        int length = (int)strcspn(at + 1, "(\n");
        return past(at + 1, format(")%.*s\"", length, at + 1));
    }
    bool separates_digits = isxdigit((unsigned char)before);
    if (*at != '"' && (*at != '\'' || separates_digits)) return at;
    const char *end = at + 1;
    while (*end && *end != *at && *end != '\n') end += end[0] == '\\' && end[1] ? 2 : 1;
    return end + (*end == *at);
}

char *source_code_only(const char *text, size_t size) {
    char *code = copy_of(text, size);
    for (const char *at = text; *at;) {
        const char *end = skip_opaque(text, at);
        if (end == at) at++;
        for (; at < end; at++)
            if (*at != '\n') code[at - text] = ' ';
    }
    return code;
}

const char *source_line(const char *text, unsigned long line) {
    for (; text && line > 1; line--)
        if ((text = strchr(text, '\n'))) text++;
    return text;
}

bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

const char *skip_name(const char *at) {
    while (is_name_character(*at)) at++;
    return at;
}

char *name_at(const char *at) { return copy_of(at, (size_t)(skip_name(at) - at)); }

const char *skip_brackets(const char *open) {
    const char *at = open + 1;
    for (int depth = 1; *at && depth; at++)
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    return at;
}

const char *skip_blanks(const char *at) { return at + strspn(at, " \t\r\n"); }

const char *skip_tokens(const char *at, const char *tokens) {
    while (*tokens) {
        size_t length = strcspn(tokens, " ");
        at = skip_blanks(at);
        if (strncmp(at, tokens, length) != 0) return NULL;
        at += length;
        if (is_name_character(at[-1]) && is_name_character(*at)) return NULL;
        tokens = skip_blanks(tokens + length);
    }
    return at;
}
