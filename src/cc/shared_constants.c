#include "cc/shared_constants.h"

#include "cc/ir_text.h"

#include <string.h>

/* The line that starts with the text, and with the newline before it; NULL if there is none. */
static const char *find_line(const char *ir, const char *start) {
    const char *line = strstr(ir, format("\n%s", start));
    return line ? copy_of(line, strcspn(line + 1, "\n") + 1) : NULL;
}

/* Each pass numbers its types by itself, and has its own addresses. */
static bool means_the_same(const char *value, const char *to_ir, const char *from_ir) {
    for (const char *at = value; *at; at++) {
        if (starts_with(at, " c\"")) at += 3 + strcspn(at + 3, "\"");
        if (!*at || *at == '@' || starts_with(at, " addrspace")) return false;
        const char *type =
            *at == '%' ? find_line(from_ir, format("%%%s = type ", ir_name(at))) : NULL;
        if (*at == '%' && (!type || !strstr(to_ir, format("%s\n", type)))) return false;
    }
    return true;
}

static const char kind[] = " constant ", unset[] = " undef, align ";

/* The host's stand-in for a device constant: @table = internal constant [3 x i32] undef, align 4 */
static bool is_stand_in(const char *line) {
    const char *type = *line == '@' ? strstr(line, kind) : NULL;
    return type && strstr(type, unset) && !strstr(type, " c\"");
}

/* The device's definition, which relocatable code may have renamed; NULL if there is none. */
static const char *find_twin(const char *stand_in, const char *device_ir) {
    return find_line(device_ir, format("@%s__static__", ir_name(stand_in)))
               ?: find_line(device_ir, format("@%s = ", ir_name(stand_in)));
}

/* From " constant " to the end of the initialiser; NULL if it has none. */
static const char *value_of(const char *twin) {
    const char *value = strstr(twin, " = external ") ? NULL : strstr(twin, kind), *end = NULL;
    for (const char *at = value; at && (at = strstr(at, ", align ")); at++) end = at;
    return end ? copy_of(value, (size_t)(end - value)) : NULL;
}

static Words lone_stand_ins(const char *host_ir, const char *device_ir) {
    Words lines = ir_lines(host_ir), lone = {0};
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        /* A struct with no alignment is nearly always empty, and libraries have many. */
        bool is_empty = ends_with(*line, ", align 1") && strstr(*line, " constant %");
        if (is_stand_in(*line) && !is_empty && !find_twin(*line, device_ir))
            words_push(&lone, *line);
    }
    return lone;
}

bool shared_constants_are_missing(const char *host_ir, const char *device_ir) {
    return lone_stand_ins(host_ir, device_ir).count;
}

const char *shared_constants_restore(const char *host_ir, const char *device_ir,
                                     const char *full_ir) {
    Words lines = ir_lines(device_ir), full = ir_lines(full_ir),
          lone = lone_stand_ins(host_ir, device_ir);
    for (const char **type = full.items; type < full.items + full.count; type++)
        if (**type == '%' && !find_line(device_ir, format("%%%s = type ", ir_name(*type))))
            words_push(&lines, *type);
    const char *with_types = ir_join(&lines);
    for (size_t i = 0; i < lone.count; i++) {
        const char *twin = find_twin(lone.items[i], full_ir), *value = twin ? value_of(twin) : NULL;
        if (value && means_the_same(value, with_types, full_ir)) words_push(&lines, twin);
    }
    return ir_join(&lines);
}

static void copy_constant(const char **line, const char *host_ir, const char *device_ir) {
    const char *twin = is_stand_in(*line) ? find_twin(*line, device_ir) : NULL;
    const char *value = twin ? value_of(twin) : NULL;
    if (!value || !means_the_same(value, host_ir, device_ir)) return;
    const char *type = strstr(*line, kind), *rest = strstr(type, unset);
    *line = format("%.*s%s%s", (int)(type - *line), *line, value, rest + strlen(" undef"));
}

const char *shared_constants_copy(const char *host_ir, const char *device_ir) {
    Words lines = ir_lines(host_ir);
    for (size_t i = 0; i < lines.count; i++) copy_constant(&lines.items[i], host_ir, device_ir);
    return ir_join(&lines);
}
