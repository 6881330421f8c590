#include "cc/shared_products.h"

#include "base/map.h"
#include "cc/ir_text.h"

#include <string.h>

typedef struct {
    bool flushes;
    Words declarations; /* that the module lacks */
    const char *ir;
} Rounding;

bool has_fusable_products(const char *ir) { return strstr(ir, " = fmul contract "); }

/* %7 = fmul contract float %5, %6, !dbg !9 becomes a call, which nothing fuses. */
static void round_product(Rounding *rounding, const char **line) {
    const char *operation = ir_operation(*line), *type = operation + strlen("fmul contract ");
    bool is_double = starts_with(type, "double ");
    if (!starts_with(operation, "fmul contract ") || (!is_double && !starts_with(type, "float ")))
        return;
    type = is_double ? "double" : "float";
    const char *left = strstr(operation, type) + strlen(type), *right = strchr(left, ',') + 1;
    const char *rest = right + strcspn(right, ",");
    const char *name = format("@llvm.nvvm.mul.rn.%s", is_double           ? "d"
                                                      : rounding->flushes ? "ftz.f"
                                                                          : "f");
    *line = format("%.*scall %s %s(%s%.*s %s%.*s)%s", (int)(operation - *line), *line, type, name,
                   type, (int)(right - left), left, type, (int)(rest - right), right, rest);
    const char *declaration = format("declare %1$s %2$s(%1$s, %1$s)", type, name);
    if (!words_contain(&rounding->declarations, declaration) &&
        !strstr(rounding->ir, format("%s(", name)))
        words_push(&rounding->declarations, declaration);
}

static bool is_sum(const char *operation) {
    return operation && (starts_with(operation, "fadd ") || starts_with(operation, "fsub ") ||
                         starts_with(operation, "fneg "));
}

static void round_in_function(Rounding *rounding, const char **first, const char **end) {
    Map products = {0}; /* their lines, by name */
    for (const char **line = first; line < end; line++) {
        const char *operation = ir_operation(*line);
        if (operation && starts_with(operation, "fmul contract ") &&
            !map_put(&products, ir_key(ir_name(*line + 2)), (void *)line))
            round_product(rounding, line);
    }
    for (const char **line = first; products.count && line < end; line++) {
        const char *operation = ir_operation(*line), **before = NULL;
        for (const char *at = operation ? operation : *line; (at = strchr(at, '%')); at++) {
            const char **product = (const char **)map_get(&products, ir_key(ir_name(at)));
            if (product && (!is_sum(operation) || product == before))
                round_product(rounding, product);
            before = product;
        }
    }
    map_free(&products);
}

const char *shared_products_round(const char *ir) {
    Rounding rounding = {.flushes = strstr(ir, "!\"nvvm-reflect-ftz\", i32 1"), .ir = ir};
    Words lines = ir_lines(ir);
    const char **body = NULL;
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        if (starts_with(*line, "define ")) body = line + 1;
        if (body && **line == '}') round_in_function(&rounding, body, line);
    }
    words_extend(&lines, &rounding.declarations);
    return ir_join(&lines);
}
