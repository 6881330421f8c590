#include "cc/static_variables.h"

#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <string.h>

static const char *rename_one(const char *ir, const char *old_name, const char *new_name) {
    bool has_new = strstr(ir, format("\n%s = ", new_name));
    Text renamed = {0};
    for (const char *at; (at = strstr(ir, old_name));) {
        text_append(&renamed, ir, (size_t)(at - ir));
        ir = at + strlen(old_name);
        if (is_name_character(*ir))
            text_add(&renamed, old_name);
        else if (has_new && at[-1] == '\n')
            ir += strcspn(ir, "\n");
        else
            text_add(&renamed, new_name);
    }
    text_add(&renamed, ir);
    return text_finish(&renamed);
}

/* The host registers each by a string: c"OLD__static__HASH\00" */
const char *static_variables_rename(const char *device_ir, const char *host_ir) {
    for (const char *at = host_ir; (at = strstr(at, "__static__")); at++) {
        const char *start = at, *end = at;
        while (start > host_ir && is_name_character(start[-1])) start--;
        while (is_name_character(*end)) end++;
        if (start == at || start[-1] != '"') continue;
        device_ir = rename_one(device_ir, format("@%.*s", (int)(at - start), start),
                               format("@%.*s", (int)(end - start), start));
    }
    return device_ir;
}

/* @_ZL5table = internal addrspace(4) global ... */
const char *static_variables_export(const char *device_ir) {
    static const char prefix[] = "\n@_ZL";
    const char *ir = device_ir;
    for (const char *at = device_ir; (at = strstr(at, prefix)); at++) {
        const char *symbol = name_at(at + 2), *rest = skip_name(at + 2);
        if (!skip_tokens(rest, "= internal addrspace(1) global") &&
            !skip_tokens(rest, "= internal addrspace(4) global"))
            continue;
        const char *name = symbol + strlen("_ZL");
        name += strspn(name, "0123456789");
        ir = rename_one(ir, format("@%s", symbol), format("@%s", name));
        const char *linkage = strstr(strstr(ir, format("\n@%s = ", name)), " internal ");
        ir = format("%.*s%s", (int)(linkage - ir), ir, linkage + strlen(" internal"));
    }
    return ir;
}

const char *static_variables_keep(const char *device_ir, const char *host_ir, bool is_relocatable) {
    Words lines = ir_lines(device_ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        const char *linkage = **line == '@' ? strstr(*line, " = internal addrspace(") : NULL;
        if (!linkage || !ir_has_string(host_ir, ir_name(*line))) continue;
        /* Another unit may have the same name. */
        if (is_relocatable && !strstr(ir_name(*line), "__static__")) continue;
        const char *kind = strchr(linkage, ')');
        if (starts_with(kind, ") global "))
            *line = ir_replace(*line, ") global ", ") externally_initialized global ");
        *line = ir_replace(*line, " internal", "");
    }
    return ir_join(&lines);
}
