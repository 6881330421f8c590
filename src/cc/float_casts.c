#include "cc/float_casts.h"

#include "cc/ir_text.h"

#include <stdio.h>
#include <string.h>

static const char INTRINSIC[] = "@llvm.fpto";

/* nvcc saturates to 32 bits at least, and then drops the upper ones. The instruction saturates by
 * itself, so only constants, which LLVM would fold to nothing, need the slower intrinsic. */
static const char *cast_definition(const char *declaration) {
    char sign, width[4], source[8], type[8];
    if (sscanf(declaration, "@llvm.fpto%ci.sat.i%3[0-9].%7[^(](%7[^)]", &sign, width, source,
               type) != 4)
        return "";
    bool narrow = strtoul(width, NULL, 10) < 32;
    const char *wide = narrow ? "32" : width;
    return format("define internal i%1$s @heddle.fpto%2$ci.sat.i%1$s.%3$s(%4$s %%x) alwaysinline "
                  "nounwind memory(none) {\n"
                  "  %%known = call i1 @llvm.is.constant.%3$s(%4$s %%x)\n"
                  "  %%folded = call i%5$s @llvm.fpto%2$ci.sat.i%5$s.%3$s(%4$s %%x)\n"
                  "  %%converted = fpto%2$ci %4$s %%x to i%5$s\n"
                  "  %%wide = select i1 %%known, i%5$s %%folded, i%5$s %%converted\n"
                  "  %%result = %6$s i%5$s %%wide to i%1$s\n"
                  "  ret i%1$s %%result\n"
                  "}\n",
                  width, sign, source, type, wide, narrow ? "trunc" : "bitcast");
}

void float_casts_define(Words *lines) {
    for (const char **line = lines->items; line < lines->items + lines->count; line++) {
        const char *name = **line == '@' ? NULL : strstr(*line, INTRINSIC);
        if (!name) continue;
        *line = starts_with(*line, "declare ") ? cast_definition(name)
                                               : ir_replace(*line, INTRINSIC, "@heddle.fpto");
    }
}
