#include "cc/ir_text.h"

#include "base/hash.h"
#include "cc/source_text.h"

#include <string.h>

Words ir_lines(const char *ir) {
    Words lines = {0};
    char *rest = copy_of(ir, strlen(ir));
    for (const char *line; (line = strsep(&rest, "\n"));) words_push(&lines, line);
    return lines;
}

const char *ir_join(const Words *lines) {
    Text ir = {0};
    for (size_t i = 0; i < lines->count; i++) {
        text_add(&ir, lines->items[i]);
        text_add(&ir, "\n");
    }
    return text_finish(&ir);
}

const char *ir_replace(const char *line, const char *old, const char *replacement) {
    const char *at = strstr(line, old);
    return at ? format("%.*s%s%s", (int)(at - line), line, replacement, at + strlen(old)) : line;
}

const char *ir_name(const char *sign) {
    const char *end = sign + 1;
    if (*end == '"')
        end += 1 + strcspn(end + 1, "\"") + (strchr(end + 1, '"') != NULL);
    else
        while (is_name_character(*end) || (*end && strchr(".$-", *end))) end++;
    return copy_of(sign + 1, (size_t)(end - sign - 1));
}

uint64_t ir_key(const char *name) { return hash_string((Hash){0}, name).low | 1; }

const char *ir_operation(const char *line) {
    const char *equals = starts_with(line, "  %") ? strstr(line, " = ") : NULL;
    return equals ? equals + strlen(" = ") : NULL;
}

bool ir_has_string(const char *ir, const char *text) {
    return strstr(ir, format(" c\"%s\\00\"", text));
}
