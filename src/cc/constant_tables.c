#include "cc/constant_tables.h"

#include "base/map.h"
#include "cc/ir_text.h"

#include <string.h>

static const char SPACE[] = " addrspace(4) ", USE[] = "addrspace(4) @";

/* The IR does not say which were declared __constant__, and only such code can tell. */
static bool names_constant_space(const char *ir) {
    return strstr(ir, "ld.const") || strstr(ir, "to.const") || strstr(ir, "spacep.const") ||
           strstr(ir, " to ptr addrspace(4)");
}

/* @table = internal addrspace(4) constant [3 x i32] [i32 7, i32 8, i32 9], align 4 */
static bool is_table(const char *line) {
    const char *space = *line == '@' ? strstr(line, SPACE) : NULL;
    if (!space || memchr(line, '[', (size_t)(space - line))) return false;
    space += strlen(SPACE);
    return starts_with(space, "constant ") ||
           starts_with(space, "externally_initialized constant ");
}

static void move_uses(const Map *tables, const char **line) {
    char *changed = NULL;
    for (const char *use = *line; (use = strstr(use, USE)); use++) {
        if (!map_get(tables, ir_key(ir_name(strchr(use, '@'))))) continue;
        if (!changed) changed = copy_of(*line, strlen(*line));
        changed[strchr(use, '4') - *line] = '1';
    }
    if (changed) *line = changed;
}

const char *constant_tables_move(const char *ir) {
    if (!strstr(ir, SPACE) || names_constant_space(ir)) return ir;
    Words lines = ir_lines(ir);
    Map tables = {0};
    for (const char **line = lines.items; line < lines.items + lines.count; line++)
        if (is_table(*line) && map_put(&tables, ir_key(ir_name(*line)), &tables))
            *line = ir_replace(*line, SPACE, " addrspace(1) ");
    for (size_t i = 0; tables.count && i < lines.count; i++) move_uses(&tables, &lines.items[i]);
    if (tables.count) ir = ir_join(&lines);
    map_free(&tables);
    return ir;
}
