#include "cc/pointer_casts.h"

#include "cc/words.h"

#include <string.h>

/* Pointers have no types, so this is the only bitcast of one. */
const char *pointer_casts_mend(const char *ir) {
    static const char cast[] = " bitcast ";
    Text mended = {0};
    char *rest = format("%s", ir);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        for (const char *at; line[0] != '@' && (at = strstr(line, cast));) {
            const char *operand = at + strlen(cast);
            bool is_pointer = starts_with(operand + (*operand == '('), "ptr ");
            text_printf(&mended, "%.*s%s", (int)(at - line), line,
                        is_pointer ? " addrspacecast " : cast);
            line = operand;
        }
        text_printf(&mended, "%s\n", line);
    }
    return text_finish(&mended);
}
