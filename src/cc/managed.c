#include "cc/managed.h"

#include "cc/build.h"
#include "cc/host_code.h"
#include "cc/source_text.h"

#include <string.h>

#define ADDRESS_FUNCTION "@__heddleManagedAddress"

typedef struct {
    const Words *variables;
    unsigned value_count;
} Rewriter;

static size_t name_length(const char *name) {
    size_t length = 0;
    while (is_name_character(name[length]) || name[length] == '.') length++;
    return length;
}

Words managed_variables(const char *ir) {
    Words names = {0};
    for (const char *at = ir; (at = strstr(at, ", section \"" MANAGED_SECTION "\"")); at++) {
        const char *line = at;
        while (line > ir && line[-1] != '\n') line--;
        if (*line == '@') words_push(&names, copy_of(line + 1, name_length(line + 1)));
    }
    return names;
}

char *managed_mark_ptx(const char *ptx, const Words *variables) {
    Text marked = {0};
    char *rest = format("%s", ptx);
    for (char *line; rest && *rest && (line = strsep(&rest, "\n"));) {
        const char *space = line[0] == '.' ? strstr(line, ".global ") : NULL;
        const char *end = line + strcspn(line, "[=;"), *name;
        while (end > line && end[-1] == ' ') end--;
        for (name = end; name > line && is_name_character(name[-1]);) name--;
        if (space && words_contain(variables, copy_of(name, (size_t)(end - name))))
            text_printf(&marked, "%.*s.global .attribute(.managed)%s\n", (int)(space - line), line,
                        space + strlen(".global"));
        else
            text_printf(&marked, "%s\n", line);
    }
    return text_finish(&marked);
}

static const char *find_use(const Rewriter *rewriter, const char *text) {
    for (const char *at = text; (at = strchr(at, '@')); at++)
        if (words_contain(rewriter->variables, copy_of(at + 1, name_length(at + 1)))) return at;
    return NULL;
}

static const char *closing_bracket(const char *open) { return skip_brackets(open) - 1; }

/* The outermost constant expression around a use, as in: getelementptr inbounds (i8, ptr @x, ...)
 * Instructions have the same words, without the brackets. */
static const char *enclosing_expression(const char *line, const char *use) {
    Words operators =
        words_split("getelementptr ptrtoint inttoptr trunc bitcast add sub mul xor", " ");
    for (const char *at = line + 1; at < use; at++) {
        if (at[-1] != ' ' || !words_contain(&operators, copy_of(at, name_length(at)))) continue;
        const char *open = at + strspn(at, "abcdefghijklmnopqrstuvwxyz ");
        if (*open == '(' && open < use && closing_bracket(open) > use) return at;
    }
    return NULL;
}

static char *as_instruction(const char *expression) {
    const char *open = strchr(expression, '('), *close = closing_bracket(open);
    char *operands = copy_of(open + 1, (size_t)(close - open - 1));
    Words binary = words_split("add sub mul xor", " ");
    if (words_contain(&binary, copy_of(expression, name_length(expression)))) {
        /* An instruction states the type only once. */
        char *comma = operands;
        while (*comma && *comma != ',') comma += *comma == '(' ? closing_bracket(comma) - comma : 1;
        if (*comma) memset(comma + 2, ' ', strcspn(comma + 2, " "));
    }
    return format("%.*s%s", (int)(open - expression), expression, operands);
}

/* The instruction without its uses. Those become instructions in `before`. */
static const char *rewrite(Rewriter *rewriter, const char *line, Text *before) {
    for (const char *use; (use = find_use(rewriter, line));) {
        const char *start = enclosing_expression(line, use), *end, *computation;
        if (start) {
            end = skip_brackets(strchr(start, '('));
            computation = rewrite(rewriter, as_instruction(start), before);
        } else {
            start = use;
            end = use + 1 + name_length(use + 1);
            computation = format("call ptr " ADDRESS_FUNCTION "(ptr %.*s)", (int)(end - use), use);
        }
        unsigned value = rewriter->value_count++;
        text_printf(before, "  %%managed.%u = %s\n", value, computation);
        line = format("%.*s%%managed.%u%s", (int)(start - line), line, value, end);
    }
    return line;
}

/* Takes the lines after a function's first, up to its closing brace. */
static void rewrite_body(Rewriter *rewriter, char **rest, bool registers, Text *output) {
    Text body = {0};
    for (const char *line; (line = strsep(rest, "\n"));) {
        /* Nothing may stand before a phi, so its addresses are found on entry. */
        if (!registers && *skip_blanks(line) != '#')
            line = rewrite(rewriter, line, strstr(line, " = phi ") ? output : &body);
        text_printf(&body, "%s\n", line);
        if (line[0] == '}') break;
    }
    text_add(output, text_finish(&body));
}

/* Not a string, nor one of the compiler's lists of what to keep. */
static bool is_initialised_data(const char *line) {
    return line[0] == '@' && !strstr(line, " c\"") && !starts_with(line, "@llvm.") &&
           !starts_with(line, "@__clang_");
}

char *managed_rewrite_host(const char *ir, const Words *variables, const char *source) {
    Rewriter rewriter = {.variables = variables};
    Text output = {0};
    char *rest = format("%s", ir);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        text_printf(&output, "%s\n", line);
        if (starts_with(line, "define "))
            rewrite_body(&rewriter, &rest, strstr(line, REGISTRATIONS "("), &output);
        const char *use = is_initialised_data(line) ? find_use(&rewriter, line + 1) : NULL;
        if (!use) continue;
        build_error("%s: the address of __managed__ variable '%.*s' is not a constant; assign it "
                    "in a statement",
                    source, (int)name_length(use + 1), use + 1);
        text_free(&output);
        return NULL;
    }
    /* It changes only in calls, so the optimiser may take it out of a loop. */
    text_add(&output, "declare ptr " ADDRESS_FUNCTION
                      "(ptr) nounwind willreturn memory(inaccessiblemem: read)\n");
    return text_finish(&output);
}
