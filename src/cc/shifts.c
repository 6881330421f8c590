#include "cc/shifts.h"

#include "cc/ir_text.h"

#include <stdio.h>
#include <string.h>

void shifts_mend(Source *source, const Message *message, bool warns) {
    static const char form[] = "<< __heddle_unbounded ";
    const char *at = source_place(source, message->line, message->column);
    if (!at || !(starts_with(at, "<<") || starts_with(at, ">>")) || at[2] == '=') return;
    /* The form leaves a class's object as it is, so clang may warn again. */
    size_t length = strlen(form), earlier = source->insertions.count;
    if ((size_t)(at - source->code) >= length && starts_with(at - length, form)) return;
    insert(source, at, form);
    if (warns && source->insertions.count > earlier)
        fprintf(stderr, "%s:%lu:%lu: warning: the shift count is too large\n", message->file,
                message->line, message->column);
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
