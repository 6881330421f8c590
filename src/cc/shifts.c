#include "cc/shifts.h"

#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char FORM[] = "<< __heddle_unbounded ";

/* False if there is no shift here, or one that is already mended. */
static bool unbound(Source *source, const char *at) {
    if (!at || !(starts_with(at, "<<") || starts_with(at, ">>")) || at[2] == '=') return false;
    size_t length = strlen(FORM), earlier = source->insertions.count;
    bool follows_form = (size_t)(at - source->code) >= length && starts_with(at - length, FORM);
    if (!follows_form && !starts_with(at, FORM)) insert(source, at, FORM);
    return source->insertions.count > earlier;
}

void shifts_mend(Source *source, const char *file, const Messages *messages, bool warns) {
    bool leads_to_shift = false; /* other notes lead to its callers */
    VEC_EACH (message, messages) {
        leads_to_shift = message->text == message->error ||
                         (leads_to_shift && strstr(message->text, "expanded from "));
        if (leads_to_shift && strcmp(message->file, file) == 0 &&
            unbound(source, source_place(source, message->line, message->column)) && warns)
            fprintf(stderr, "%s:%lu:%lu: warning: the shift count is too large\n", file,
                    message->line, message->column);
    }
}

void shifts_forestall(Source *source) {
    for (const char *name = source->code; (name = strstr(name, "warpSize")); name++) {
        const char *shift = before_blanks(source, name) - 2;
        if (shift <= source->code || skip_name(name) != name + strlen("warpSize")) continue;
        /* Anything but a lone number before it may be a stream. */
        const char *number = name_start(source, before_blanks(source, shift));
        const char *before = before_blanks(source, number);
        if (isdigit((unsigned char)*number) && before > source->code && strchr("()=~", before[-1]))
            unbound(source, shift);
    }
}

/* The instruction shifts all bits out by itself, so the test is made only of a constant count. */
static const char *defined_shift(const char *line) {
    char result[16], name[8], width[4], value[32], count[32];
    int length = 0;
    if (sscanf(line, " %%%15[0-9] = %7s i%3[0-9] %31[^, ], %31[^, ]%n", result, name, width, value,
               count, &length) != 5)
        return NULL;
    unsigned long bits = strtoul(width, NULL, 10);
    if (*count != '%' && strtoul(count, NULL, 10) < bits) return NULL;
    const char *place = line + length;
    return format(
        "  %%known%1$s = call i1 @llvm.is.constant.i%3$lu(i%3$lu %5$s)\n"
        "  %%large%1$s = icmp uge i%3$lu %5$s, %3$lu\n"
        "  %%empties%1$s = and i1 %%known%1$s, %%large%1$s\n"
        "  %%empty%1$s = ashr i%3$lu %7$s, %8$lu%6$s\n"
        "  %%shifted%1$s = %2$s i%3$lu %4$s, %5$s%6$s\n"
        "  %%%1$s = select i1 %%empties%1$s, i%3$lu %%empty%1$s, i%3$lu %%shifted%1$s%6$s",
        result, name, bits, value, count, place, *name == 'a' ? value : "0", bits - 1);
}

void shifts_define(Words *lines) {
    for (const char **line = lines->items; line < lines->items + lines->count; line++) {
        const char *operation = ir_operation(*line);
        if (operation && (starts_with(operation, "shl ") || starts_with(operation, "lshr ") ||
                          starts_with(operation, "ashr ")))
            *line = defined_shift(*line) ?: *line;
    }
}
