#include "cc/shared_constants.h"

#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <string.h>

/* The line that starts with the text, and with the newline before it; NULL if there is none. */
static const char *find_line(const char *ir, const char *start) {
    const char *line = strstr(ir, format("\n%s", start));
    return line ? copy_of(line, strcspn(line + 1, "\n") + 1) : NULL;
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

/* What follows "%name = type "; NULL if the IR has no such type. */
static const char *type_named(const char *name, const char *ir) {
    const char *line = find_line(ir, format("%%%s = type ", name));
    return line ? strstr(line, " = type ") + strlen(" = type ") : NULL;
}

/* Libraries have many of these, and nobody reads one. */
static bool is_empty_object(const char *stand_in, const char *host_ir) {
    const char *type = strstr(stand_in, kind) + strlen(kind);
    const char *members = *type == '%' ? type_named(ir_name(type), host_ir) : NULL;
    return members && strcmp(members, "{ i8 }") == 0;
}

bool shared_constants_are_missing(const char *host_ir, const char *device_ir) {
    Words lines = ir_lines(host_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++)
        if (is_stand_in(*line) && !find_twin(*line, device_ir) && !is_empty_object(*line, host_ir))
            return true;
    return false;
}

static bool is_list_of_used(const char *line) {
    return starts_with(line, "@llvm.") && strstr(line, ".used = appending ");
}

const char *shared_constants_restore(const char *host_ir, const char *device_ir,
                                     const char *full_ir) {
    Words lines = ir_lines(full_ir), first = ir_lines(device_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        if (**line != '@') continue;
        const char *name = ir_name(*line);
        if (is_list_of_used(*line))
            *line = "";
        else if (!find_line(device_ir, format("@%s = ", name)) &&
                 !strstr(host_ir, format(" c\"%s\\00\"", name)))
            *line = ir_replace(*line, " = dso_local addrspace", " = internal addrspace");
    }
    for (size_t i = 0; i < first.count; i++)
        if (is_list_of_used(first.items[i])) words_push(&lines, first.items[i]);
    return ir_join(&lines);
}

typedef struct {
    const char *device_ir;
    Words texts; /* definitions that the host's IR needs */
} Translation;

/* The host has its own addresses. It gets a copy of a text, and null for any other. */
static const char *host_pointer(Translation *translation, const char *name) {
    const char *text = starts_with(name, ".str")
                           ? find_line(translation->device_ir, format("@%s = ", name))
                           : NULL;
    if (!text) return "null";
    const char *start = strchr(text, '@') + 1, *place = strstr(start, ", !dbg !");
    text = format("@device%.*s", (int)(place ? (size_t)(place - start) : strlen(start)), start);
    if (!words_contain(&translation->texts, text)) words_push(&translation->texts, text);
    return format("@device%s", name);
}

/* Each pass numbers its types by itself, so they are written out. */
static void translate(Translation *translation, const char *value, Text *out) {
    for (const char *at = value, *next; *at; at = next) {
        next = at + 1;
        if (starts_with(at, " c\"")) {
            next = strchr(at + 3, '"') + 1;
            text_append(out, at, (size_t)(next - at));
        } else if (starts_with(at, "addrspacecast (") || starts_with(at, "getelementptr ")) {
            next = skip_brackets(strchr(at, '('));
            text_add(out, "null");
        } else if (*at == '@' || *at == '%') {
            const char *name = ir_name(at);
            next += strlen(name);
            if (*at == '@')
                text_add(out, host_pointer(translation, name));
            else
                translate(translation, type_named(name, translation->device_ir) ?: "{}", out);
        } else {
            text_append(out, at, 1);
        }
    }
}

const char *shared_constants_copy(const char *host_ir, const char *device_ir) {
    Translation translation = {.device_ir = device_ir};
    Words lines = ir_lines(host_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        const char *twin = is_stand_in(*line) ? find_twin(*line, device_ir) : NULL;
        const char *value = twin ? value_of(twin) : NULL;
        if (!value) continue;
        const char *type = strstr(*line, kind);
        Text copy = {0};
        text_append(&copy, *line, (size_t)(type - *line));
        translate(&translation, value, &copy);
        text_add(&copy, strstr(type, unset) + strlen(" undef"));
        *line = text_finish(&copy);
    }
    words_extend(&lines, &translation.texts);
    return ir_join(&lines);
}
