#include "cc/shared_constants.h"

#include "base/map.h"
#include "cc/build.h"
#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <string.h>

static const char KIND[] = " constant ", UNSET[] = " undef, ";

/* The line of each global and type. One that relocatable code has renamed keeps its first name. */
static Map index_definitions(const char *ir) {
    Words lines = ir_lines(ir);
    Map index = {0};
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        if (**line != '@' && **line != '%') continue;
        char *name = format("%c%s", **line, ir_name(*line)), *suffix = strstr(name, "__static__");
        if (suffix) *suffix = '\0';
        if ((suffix || !map_get(&index, ir_key(name))) &&
            !map_put(&index, ir_key(name), (void *)*line))
            build_error("out of memory");
    }
    return index;
}

/* What follows the "name = " of the global or type that is named here; NULL if there is none. */
static const char *definition(const Map *index, const char *sign) {
    const char *line = map_get(index, ir_key(format("%c%s", *sign, ir_name(sign))));
    return line ? line + 1 + strlen(ir_name(line)) + strlen(" = ") : NULL;
}

/* The host's stand-in for a device constant: @table = internal constant [3 x i32] undef, align 4 */
static bool is_stand_in(const char *line) {
    const char *type = *line == '@' ? strstr(line, KIND) : NULL;
    return type && strstr(type, UNSET) && !strstr(type, " c\"");
}

/* Libraries have many of these, and nobody reads one. */
static bool is_empty_object(const char *stand_in, const char *host_ir) {
    const char *type = strstr(stand_in, KIND) + strlen(KIND);
    return *type == '%' && strstr(host_ir, format("\n%%%s = type { i8 }\n", ir_name(type)));
}

bool shared_constants_are_missing(const char *host_ir, const char *device_ir) {
    Words lines = ir_lines(host_ir);
    Map device = index_definitions(device_ir);
    bool missing = false;
    for (const char **line = lines.items; line < lines.items + lines.count && !missing; line++)
        missing =
            is_stand_in(*line) && !definition(&device, *line) && !is_empty_object(*line, host_ir);
    map_free(&device);
    return missing;
}

static bool is_list_of_used(const char *line) {
    return starts_with(line, "@llvm.") && strstr(line, ".used = appending ");
}

const char *shared_constants_restore(const char *host_ir, const char *device_ir,
                                     const char *full_ir) {
    Words lines = ir_lines(full_ir), first = ir_lines(device_ir);
    Map device = index_definitions(device_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        if (is_list_of_used(*line))
            *line = "";
        else if (**line == '@' && strstr(*line, " = dso_local addrspace") &&
                 !definition(&device, *line) && !strstr(*line, "__static__") &&
                 !ir_has_string(host_ir, ir_name(*line)))
            *line = ir_replace(*line, " = dso_local ", " = internal ");
    }
    map_free(&device);
    for (size_t i = 0; i < first.count; i++)
        if (is_list_of_used(first.items[i])) words_push(&lines, first.items[i]);
    return ir_join(&lines);
}

typedef struct {
    Map device;
    Map copied; /* a set of texts */
    Text texts; /* the definitions of those that are new */
} Translation;

/* From " constant " to the end of the initialiser; NULL if there is none. */
static const char *value_of(const char *global) {
    const char *value = global && !starts_with(global, "external ") ? strstr(global, KIND) : NULL;
    const char *end = NULL;
    for (const char *at = value; at && (at = strstr(at, ", align ")); at++) end = at;
    if (!end) return NULL;
    value = copy_of(value, (size_t)(end - value));
    return ends_with(value, ", comdat") ? copy_of(value, strlen(value) - strlen(", comdat"))
                                        : value;
}

/* The host has its own addresses. It gets a copy of a text, and null for any other. */
static const char *host_pointer(Translation *translation, const char *sign) {
    const char *text =
        starts_with(sign, "@.str") ? value_of(definition(&translation->device, sign)) : NULL;
    if (!text) return "null";
    const char *name = format("@device%s", ir_name(sign));
    if (!map_get(&translation->copied, ir_key(name))) {
        if (!map_put(&translation->copied, ir_key(name), translation)) return "null";
        text_printf(&translation->texts, "%s = private%s\n", name, text);
    }
    return name;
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
        } else if (*at == '@') {
            next += strlen(ir_name(at));
            text_add(out, host_pointer(translation, at));
        } else if (*at == '%') {
            next += strlen(ir_name(at));
            const char *type = definition(&translation->device, at);
            translate(translation, type ? type + strlen("type ") : "{}", out);
        } else {
            text_append(out, at, 1);
        }
    }
}

const char *shared_constants_copy(const char *host_ir, const char *device_ir) {
    Translation translation = {.device = index_definitions(device_ir)};
    Words lines = ir_lines(host_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        const char *value =
            is_stand_in(*line) ? value_of(definition(&translation.device, *line)) : NULL;
        if (!value) continue;
        const char *type = strstr(*line, KIND);
        Text copy = {0};
        text_append(&copy, *line, (size_t)(type - *line));
        translate(&translation, value, &copy);
        text_add(&copy, strstr(type, UNSET) + strlen(" undef"));
        /* LLVM takes quadratic time over names that are defined after their use. */
        *line = format("%s%s", text_finish(&translation.texts), text_finish(&copy));
        translation.texts = (Text){0};
    }
    map_free(&translation.device);
    map_free(&translation.copied);
    return ir_join(&lines);
}
