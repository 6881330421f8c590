#include "cc/source_edit.h"

#include "cc/source_text.h"
#include "cc/words.h"

#include <string.h>

bool source_open(Source *source, const char *path) {
    *source = (Source){0};
    if (!(source->text = contents_of(path, &source->size))) return false;
    source->code = source_code_only(source->text, source->size);
    return true;
}

const char *source_close(Source *source, size_t *size) {
    Text text = {0};
    for (size_t offset = 0; offset <= source->size; offset++) {
        VEC_EACH (insertion, &source->insertions)
            if (insertion->offset == offset) text_add(&text, insertion->text);
        if (offset < source->size) text_append(&text, &source->text[offset], 1);
    }
    VEC_FREE(&source->insertions);
    *size = text.length;
    return text_finish(&text);
}

void overwrite(Source *source, const char *start, const char *end, const char *text) {
    for (const char *at = start; at < end; at++) {
        char *place = &source->text[at - source->code];
        char wanted = *text ? *text++ : ' ';
        source->changed |= *place != wanted;
        *place = wanted;
    }
}

void insert(Source *source, const char *at, const char *text) {
    Insertion insertion = {(size_t)(at - source->code), text};
    VEC_EACH (earlier, &source->insertions)
        if (earlier->offset == insertion.offset && strcmp(earlier->text, text) == 0) return;
    source->changed |= VEC_PUSH(&source->insertions, insertion);
}

void replace_word(Source *source, const char *start, const char *end, const char *word,
                  const char *replacement) {
    const char *at = start < end ? memmem(start, (size_t)(end - start), word, strlen(word)) : NULL;
    if (at) overwrite(source, at, at + strlen(word), replacement);
}

const char *source_place(const Source *source, unsigned long line, unsigned long column) {
    const char *start = source_line(source->code, line);
    return start && column && column - 1 <= strcspn(start, "\n") ? start + column - 1 : NULL;
}

const char *line_start(const Source *source, const char *at) {
    while (at > source->code && at[-1] != '\n') at--;
    return at;
}

const char *before_blanks(const Source *source, const char *at) {
    while (at > source->code && strchr(" \t\r\n", at[-1])) at--;
    return at;
}

const char *name_start(const Source *source, const char *end) {
    while (end > source->code && is_name_character(end[-1])) end--;
    return end;
}

const char *declaration_start(const Source *source, const char *name) {
    const char *at = name;
    for (; at > source->code && !strchr(";{}", at[-1]); at--) {
        bool after_label = at[-1] == ':' && *at != ':' && (at - 1 == source->code || at[-2] != ':');
        bool after_directive = *at == '\n' && *skip_blanks(line_start(source, at)) == '#';
        if (after_label || after_directive) break;
    }
    for (const char *head; (head = skip_tokens(at, "template <"));) {
        for (int depth = 1; depth && head < name; head++) depth += (*head == '<') - (*head == '>');
        at = head;
    }
    const char *linked = skip_tokens(at, "extern");
    return skip_blanks(linked ? linked : at);
}
