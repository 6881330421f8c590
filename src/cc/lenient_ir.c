#include "cc/lenient_ir.h"

#include "cc/ir_text.h"

#include <string.h>

/* A bool may hold any byte, as after cudaMemset(flags, 0xff, n). clang tests only bit 0. */
static void test_whole_bytes(const char **line) {
    const char *operation = ir_operation(*line);
    if (!operation) return;
    if (starts_with(operation, "trunc i8 ") && strstr(operation, " to i1"))
        *line = ir_replace(ir_replace(*line, "trunc i8 ", "icmp ne i8 "), " to i1", ", 0");
    const char *range = strstr(operation, ", !range !");
    if (range &&
        (starts_with(operation, "load i8,") || starts_with(operation, "load volatile i8,"))) {
        const char *number = range + strlen(", !range !");
        *line =
            format("%.*s%s", (int)(range - *line), *line, number + strspn(number, "0123456789"));
    }
}

/* Hashes and random numbers overflow in their products. Sums keep their flag, which lets
 * neighbouring elements share an address. */
static void let_products_wrap(const char **line) {
    const char *operation = ir_operation(*line);
    if (operation && starts_with(operation, "mul nsw ")) *line = ir_replace(*line, " nsw", "");
}

/* For virtual bases, clang changes a table's address space by an instruction that LLVM refuses. */
static void mend_pointer_casts(const char **line) {
    while (**line == ' ' && strstr(*line, " bitcast (ptr "))
        *line = ir_replace(*line, " bitcast (ptr ", " addrspacecast (ptr ");
    if (**line == ' ') *line = ir_replace(*line, "= bitcast ptr ", "= addrspacecast ptr ");
}

/* How a function returns that has no return statement, where -fno-strict-return does not reach: a
 * reference is most likely to be *this, and an object stays as it is. NULL for other functions. */
static const char *forgotten_return(const char *heading) {
    const char *name = strchr(heading, '@'), *parameters = name + 1 + strlen(ir_name(name));
    const char *type = copy_of(heading, (size_t)(name - heading));
    if (ends_with(type, " void ")) return strstr(parameters, " sret(") ? "ret void" : NULL;
    if (!ends_with(type, " ptr ") || !strstr(type, " align ")) return NULL;
    return starts_with(parameters, "(ptr ") && strstr(parameters, " %0") ? "ret ptr %0"
                                                                         : "ret ptr null";
}

static void return_at_the_end(Words *lines, bool has_own_traps) {
    const char *ending = NULL;
    for (size_t i = 1; i < lines->count; i++) {
        const char **line = &lines->items[i];
        if (starts_with(*line, "define ")) ending = forgotten_return(*line);
        if (!ending || !starts_with(*line, "  unreachable")) continue;
        /* Without optimisation, clang puts a trap there. */
        if (has_own_traps && starts_with(line[-1], "  call void @llvm.trap()")) line[-1] = "";
        *line = ir_replace(*line, "unreachable", ending);
    }
}

/* A function's locals still end when it returns, as the inliner marks that. Large ones must go on
 * sharing the stack between blocks. */
void lenient_keep_locals(Words *lines) {
    enum { LARGEST_KEPT = 1024 };
    for (const char **line = lines->items; line < lines->items + lines->count; line++)
        if (starts_with(*line, "  call void @llvm.lifetime.") &&
            strtoull(strchr(*line, '(') + strlen("(i64 "), NULL, 10) <= LARGEST_KEPT)
            *line = "";
}

/* LLVM would write a true operand, as in "n"(flag), as -1. */
static void widen_asm_flags(const char **line) {
    const char *operands = strstr(*line, " asm ") && **line == ' ' ? strrchr(*line, '"') : NULL;
    if (!operands || !strstr(operands, "i1 true")) return;
    int head = (int)(operands - *line);
    while (strstr(operands, "i1 true")) operands = ir_replace(operands, "i1 true", "i32 1");
    *line = format("%.*s%s", head, *line, operands);
}

/* GCC saturates a constant that does not fit, as in `int least = INFINITY`, and leaves the rest to
 * the processor. */
static void saturate_constants_only(const char **line) {
    const char *operation = ir_operation(*line),
               *name = operation ? strstr(operation, " @llvm.fpto") : NULL;
    const char *open = name ? strchr(name, '(') : NULL, *close = open ? strchr(open, ')') : NULL;
    if (!close || !starts_with(operation, "call i") || !memchr(open, '%', (size_t)(close - open)))
        return;
    const char *type = operation + strlen("call ");
    *line = format("%.*s%.6s %.*s to %.*s%s", (int)(operation - *line), *line,
                   name + strlen(" @llvm."), (int)(close - open - 1), open + 1, (int)(name - type),
                   type, close + 1 + strcspn(close + 1, ","));
}

void lenient_device_ir(Words *lines) {
    for (const char **line = lines->items; line < lines->items + lines->count; line++) {
        test_whole_bytes(line);
        let_products_wrap(line);
        mend_pointer_casts(line);
        widen_asm_flags(line);
    }
    return_at_the_end(lines, false);
}

const char *lenient_host_ir(const char *ir) {
    Words lines = ir_lines(ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        test_whole_bytes(line);
        let_products_wrap(line);
        saturate_constants_only(line);
    }
    return_at_the_end(&lines, strstr(ir, " optnone "));
    return ir_join(&lines);
}
