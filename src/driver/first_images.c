/* The versions differ only in code built for the checker. In version 1, a mark's arguments are its
 * kind, value, size and limit, and the checker did the test that the code now does. */
#include "driver/first_images.h"

#include "jit/services.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLD_KIND, OLD_VALUE, OLD_SIZE, OLD_LIMIT, OLD_ARGUMENTS };
enum { OLD_ALIGNED, OLD_ARRAY_READ, OLD_ARRAY_WRITE, OLD_COPY };

static const char last_parameter[] = CHECK_MARK_FUNCTION "_param_3";

typedef struct {
    char arguments[OLD_ARGUMENTS][32];
} OldMark;

static bool read_mark(const char *start, const char *end, OldMark *mark) {
    for (int i = 0; i < OLD_ARGUMENTS; i++) {
        start = memmem(start, (size_t)(end - start), "], ", strlen("], "));
        if (!start) return false;
        start += strlen("], ");
        snprintf(mark->arguments[i], sizeof *mark->arguments, "%.*s", (int)strcspn(start, ";"),
                 start);
    }
    return true;
}

static void write_mark(Text *ptx, const OldMark *mark) {
    const char *value = mark->arguments[OLD_VALUE];
    long long kind = strtoll(mark->arguments[OLD_KIND], NULL, 10);
    long long size = strtoll(mark->arguments[OLD_SIZE], NULL, 10);
    long long limit = strtoll(mark->arguments[OLD_LIMIT], NULL, 10);
    text_add(ptx, "{ .reg .b64 %mark; .reg .pred %bad; .param .b64 a, b, c, d, e;\n");
    if (kind == OLD_ALIGNED)
        text_printf(ptx, "rem.u64 %%mark, %s, %lld; setp.ne.u64 %%bad, %%mark, 0;", value, limit);
    else if (kind == OLD_COPY || size > limit)
        text_printf(ptx, "setp.ne.u64 %%bad, %d, 0;", kind != OLD_COPY);
    else
        text_printf(ptx, "setp.gt.u64 %%bad, %s, %llu;", value, (unsigned long long)limit - size);
    text_printf(ptx,
                "selp.u64 %%mark, 1, 0, %%bad; st.param.b64 [a], %%mark; st.param.b64 [b], %s;\n"
                "st.param.b64 [c], %lld; st.param.b64 [d], %lld; st.param.b64 [e], %d;\n"
                "call.uni " CHECK_MARK_FUNCTION ", (a, b, c, d, e); ",
                value, kind == OLD_COPY ? 1 : size, limit,
                kind == OLD_ALIGNED      ? MARK_ALIGNED
                : kind == OLD_ARRAY_READ ? MARK_ARRAY_READ
                : kind == OLD_COPY       ? MARK_COPY
                                         : MARK_ARRAY_WRITE);
}

void first_image_upgrade(Text *upgraded, const char *ptx) {
    const char *rest = strstr(ptx, last_parameter);
    if (!rest) {
        text_add(upgraded, ptx);
        return;
    }
    rest += strlen(last_parameter);
    text_append(upgraded, ptx, (size_t)(rest - ptx));
    text_add(upgraded, ", .param .b64 kind");

    /* Each call is in a block of its own, with the stores of its arguments. */
    for (const char *call; (call = strstr(rest, CHECK_MARK_FUNCTION ","));) {
        const char *start = memrchr(rest, '{', (size_t)(call - rest)), *end = strchr(call, '}');
        OldMark mark;
        if (!start || !end || !read_mark(start, call, &mark)) break;
        text_append(upgraded, rest, (size_t)(start - rest));
        write_mark(upgraded, &mark);
        rest = end;
    }
    text_add(upgraded, rest);
}
