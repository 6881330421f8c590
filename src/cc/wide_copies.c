#include "cc/wide_copies.h"

#include "cc/ir_text.h"
#include "cc/source_text.h"

#include <string.h>

enum { VECTOR_BYTES = 16, LONGEST_COPY = 64 };

static const char MEMCPY[] = "call void @llvm.memcpy.";

typedef struct {
    const char *pointer; /* with its type */
    unsigned long alignment;
} Side;

typedef struct {
    Side to, from;
    unsigned long bytes;
    const char *place; /* ", !dbg !7", or empty */
} Copy;

static const char *skip_argument(const char *at) {
    while (*at && *at != ',' && *at != ')') at = strchr("([{", *at) ? skip_brackets(at) : at + 1;
    return at;
}

/* ptr noundef align 16 dereferenceable(16) %5. Returns where the next argument starts. */
static const char *read_side(const char *at, Side *side) {
    const char *end = skip_argument(at), *text = copy_of(at, (size_t)(end - at));
    const char *alignment = strstr(text, " align "), *value = strpbrk(text, "%@");
    const char *expression = strstr(text, " getelementptr ") ?: strstr(text, " addrspacecast ");
    /* Anything else in brackets is an expression that this does not know. */
    if (ends_with(text, ")") && (!expression || skip_brackets(strchr(expression, '('))[0]))
        return NULL;
    const char *type = starts_with(text, "ptr addrspace(") ? skip_brackets(strchr(text, '('))
                                                           : text + strlen("ptr");
    if (!value || *end != ',') return NULL;
    side->pointer = format("%.*s %s", (int)(type - text), text, expression ?: value);
    side->alignment = alignment ? strtoul(alignment + strlen(" align "), NULL, 10) : 1;
    return end + strlen(", ");
}

/* call void @llvm.memcpy.p0.p0.i64(TO, FROM, i64 16, i1 false), !dbg !7 */
static bool read_wide_copy(const char *line, Copy *copy) {
    const char *at = *line == ' ' ? strstr(line, MEMCPY) : NULL;
    if (!at || !(at = read_side(strchr(at, '(') + 1, &copy->to)) ||
        !(at = read_side(at, &copy->from)))
        return false;
    char *rest;
    copy->bytes = strtoul(at + strcspn(at, " "), &rest, 10);
    const char *place = strstr(rest, ", !dbg !");
    copy->place = place ? copy_of(place, 1 + strcspn(place + 1, ",")) : "";
    return starts_with(rest, ", i1 false)") && copy->bytes && copy->bytes % VECTOR_BYTES == 0 &&
           copy->bytes <= LONGEST_COPY &&
           (copy->to.alignment >= VECTOR_BYTES || copy->from.alignment >= VECTOR_BYTES);
}

bool has_wide_copies(const char *ir) {
    Copy copy;
    for (const char *at = ir; (at = strstr(at, MEMCPY)); at++)
        if (read_wide_copy(copy_of(at - 1, strcspn(at, "\n") + 1), &copy)) return true;
    return false;
}

/* [4 x [32 x float]]. Aligning any other array would pad the kernel's shared memory. */
static bool is_whole_vectors(const char *type) {
    unsigned long bytes = 1;
    for (char *rest; *type == '['; type = rest + strlen(" x "))
        bytes *= strtoul(type + 1, &rest, 10);
    if (*type == 'i') bytes *= strtoul(type + 1, NULL, 10) / 8;
    if (starts_with(type, "%struct.__half]") || starts_with(type, "%struct.__nv_bfloat16]"))
        bytes *= 2;
    if (starts_with(type, "float")) bytes *= 4;
    if (starts_with(type, "double")) bytes *= 8;
    return bytes % VECTOR_BYTES == 0;
}

/* @tile = internal addrspace(3) global [128 x float] undef, align 4 */
const char *wide_copies_align(const char *ir) {
    Words lines = ir_lines(ir);
    for (const char **line = lines.items; line < lines.items + lines.count; line++) {
        const char *array = **line == '@' ? strstr(*line, " addrspace(3) global [") : NULL;
        const char *alignment =
            array && is_whole_vectors(strchr(array, '[')) ? strstr(array, ", align ") : NULL;
        char *rest;
        if (alignment && strtoul(alignment + strlen(", align "), &rest, 10) < VECTOR_BYTES)
            *line = format("%.*s, align %d%s", (int)(alignment - *line), *line, VECTOR_BYTES, rest);
    }
    return ir_join(&lines);
}

const char *wide_copies_vectorise(const char *ir) {
    Words lines = ir_lines(ir);
    for (size_t i = 0; i < lines.count; i++) {
        Copy copy;
        if (!read_wide_copy(lines.items[i], &copy)) continue;
        lines.items[i] =
            format("  %%heddle.copy.%1$zu = load <%2$lu x i32>, %3$s, align %4$lu%7$s\n"
                   "  store <%2$lu x i32> %%heddle.copy.%1$zu, %5$s, align %6$lu%7$s",
                   i, copy.bytes / 4, copy.from.pointer, copy.from.alignment, copy.to.pointer,
                   copy.to.alignment, copy.place);
    }
    return ir_join(&lines);
}
