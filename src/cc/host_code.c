#include "cc/host_code.h"

#include "base/map.h"
#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <string.h>

/* Takes a line of the device's IR. Adds nothing unless the host knows its variable. */
static void add_registration(const char *ir, const char *line, Text *calls, Text *names) {
    if (*line != '@' || !strstr(line, " = dso_local addrspace(") ||
        !strstr(line, " externally_initialized "))
        return;
    const char *name = ir_name(line), *own = strstr(ir, format("\n@%s = ", name));
    if (!own || strstr(ir, format("@__cudaRegisterVar(ptr %%0, ptr @%s,", name))) return;
    own = copy_of(own, 1 + strcspn(own + 1, "\n"));
    const char *kind = strstr(own, " global ") ?: strstr(own, " constant ");
    const char *type = kind ? strchr(kind + 1, ' ') : NULL, *end = strstr(own, " undef,");
    if (!type || !end || *name == '"') return;
    text_printf(names, "@%1$s.name = private constant [%2$zu x i8] c\"%1$s\\00\"\n", name,
                strlen(name) + 1);
    text_printf(
        calls,
        "  call void @__cudaRegisterVar(ptr %%0, ptr @%1$s, ptr @%1$s.name, ptr @%1$s.name, "
        "i32 0, i64 ptrtoint (ptr getelementptr (%2$s, ptr null, i32 1) to i64), i32 %3$d, "
        "i32 0)\n",
        name, copy_of(type, (size_t)(end - type)), strstr(line, " addrspace(4) ") != NULL);
}

const char *host_code_register_variables(const char *ir, const char *device_ir) {
    /* This is how clang names the function in a relocatable unit with nothing else to register. */
    if (strstr(ir, " internal void @dummy(ptr %0)") && !strstr(ir, REGISTRATIONS))
        ir = ir_replace(ir_replace(ir, " void @dummy(", " void " REGISTRATIONS "("), "(ptr @dummy,",
                        "(ptr " REGISTRATIONS ",");
    const char *function = strstr(ir, " void " REGISTRATIONS "(");
    if (!function) return ir;
    Text calls = {0}, names = {0};
    Words lines = ir_lines(device_ir);
    for (size_t i = 0; i < lines.count; i++) add_registration(ir, lines.items[i], &calls, &names);
    if (!calls.length) return ir;
    if (!strstr(ir, "declare void @__cudaRegisterVar("))
        text_add(&names,
                 "declare void @__cudaRegisterVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n");
    const char *body = strchr(function, '\n') + 1;
    return format("%.*s%s%s%s", (int)(body - ir), ir, text_finish(&calls), body,
                  text_finish(&names));
}

static bool is_template_stub(const char *line) {
    const char *name = starts_with(line, "define linkonce_odr ") ? strstr(line, " void @_Z") : NULL;
    return name && strstr(ir_name(strchr(name, '@')), "__device_stub__");
}

/* The linker would keep one file's stub for all. Its name stays, for files that only declare it. */
static const char *keep_stubs_apart(Words *lines) {
    Map stubs = {0};
    Words aliases = {0};
    for (const char **line = lines->items; line < lines->items + lines->count; line++) {
        const char *name = is_template_stub(*line) ? ir_name(strchr(*line, '@')) : NULL;
        if (!name || !map_put(&stubs, ir_key(name), lines)) continue;
        const char *reach = *line + strlen("define linkonce_odr");
        reach = copy_of(reach, (size_t)(strstr(reach, " void @") - reach));
        WORDS_ADD(&aliases, format("@%1$s = weak%2$s alias void (), ptr @%1$s.own", name, reach));
        *line = format("define internal%s", strstr(ir_replace(*line, " comdat", ""), " void @"));
    }
    for (const char **line = lines->items; stubs.count && line < lines->items + lines->count;
         line++) {
        for (const char *at = *line; (at = strchr(at, '@')); at++) {
            const char *name = ir_name(at);
            if (!map_get(&stubs, ir_key(name))) continue;
            int end = (int)(at + 1 + strlen(name) - *line);
            *line = format("%.*s.own%s", end, *line, *line + end);
            at = *line + end;
        }
    }
    map_free(&stubs);
    words_extend(lines, &aliases);
    return ir_join(lines);
}

const char *host_code_bind(const char *ir, const char *device_ir, bool is_relocatable) {
    bool has_own_variables = strstr(ir, "call void @__cudaRegisterVar(") ||
                             strstr(device_ir, " = internal addrspace(1) global ") ||
                             strstr(device_ir, " = internal addrspace(4) global ");
    if (!has_own_variables || is_relocatable) return ir;
    Words lines = ir_lines(ir);
    return keep_stubs_apart(&lines);
}

const char *host_code_name_unit(const char *ir, const char *hex_digits) {
    static const char wrapper[] = "\n@__fatbinwrap", prefix[] = "__nv_";
    const char *alias = strstr(ir, wrapper);
    if (!alias) return ir;
    const char *name = name_at(alias + strlen(wrapper));
    char *renamed = copy_of(ir, strlen(ir));
    size_t digit_count = strlen(name + strlen(prefix));
    for (char *at = renamed; (at = strstr(at, name)); at++)
        for (size_t i = 0; i < digit_count; i++) at[strlen(prefix) + i] = hex_digits[i];
    return renamed;
}

static const char *array_constant(const char *bytes, size_t size) {
    Text constant = {0};
    text_printf(&constant, "[%zu x i8] c\"", size);
    for (size_t i = 0; i < size; i++) {
        static const char digits[] = "0123456789ABCDEF";
        unsigned char byte = (unsigned char)bytes[i];
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            text_append(&constant, &byte, 1);
        else
            text_append(&constant, (char[]){'\\', digits[byte / 16], digits[byte % 16]}, 3);
    }
    text_add(&constant, "\"");
    return text_finish(&constant);
}

const char *host_code_complete(const char *ir, const Text *device_code) {
    /* Kernels are registered before the program's own constructors, which may launch them. */
    ir = ir_replace(ir, "{ i32 65535, ptr @__cuda_module_ctor,",
                    "{ i32 100, ptr @__cuda_module_ctor,");
    return ir_replace(ir, array_constant(DEVICE_CODE_PLACEHOLDER, strlen(DEVICE_CODE_PLACEHOLDER)),
                      array_constant(device_code->data, device_code->length));
}
