/* Findings as people read them, on stderr. */
#include "base/file.h"
#include "check/finding.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { WIDTH = 100, REMARK_INDENT = 10, LONGEST_QUOTE = 160 };

typedef enum { STYLE_PLAIN, STYLE_BUG, STYLE_NOTE, STYLE_STRONG, STYLE_FAINT } Style;

static const char *style(Style wanted) {
    static const char *const codes[] = {"\033[0m", "\033[1;31m", "\033[1;33m", "\033[1m",
                                        "\033[2m"};
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_wanted =
        isatty(STDERR_FILENO) && !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb"));
    return is_wanted ? codes[wanted] : "";
}

void text_add_printable(Text *text, const char *string, size_t length) {
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(unicode);
    for (size_t size; length; string += size, length -= size) {
        wchar_t character = 0;
        size = mbrtowc(&character, string, length, &(mbstate_t){0});
        bool is_control = character < L' ' || (character >= 0x7f && character < 0xa0);
        if (size == 0 || size > length) size = 1;
        if (is_control || character > 0x10ffff)
            text_add(text, character == L'\t' ? " " : "?");
        else
            text_append(text, string, size);
    }
    uselocale(before);
    if (unicode) freelocale(unicode);
}

/* The user's own locks on stderr may be held, so this goes around them. */
static void write_out(Text *text) {
    ssize_t written = 0;
    for (size_t at = 0; at < text->length && written >= 0; at += (size_t)written)
        written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text->data + at, text->length - at));
    text_free(text);
}

static void add_place(Text *text, SourceLine line) {
    char here[PATH_MAX];
    const char *file = line.file ? line.file : "(unknown place)";
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    if (length && starts_with(file, here) && file[length] == '/') file += length + 1;
    while (starts_with(file, "./")) file += 2;
    text_add_printable(text, file, strlen(file));
    if (line.file) text_printf(text, ":%u", line.line);
}

static void add_source(Text *text, SourceLine line) {
    char *source = line.file ? file_read(line.file, NULL, NULL) : NULL;
    const char *at = source && starts_with(source, "\xef\xbb\xbf") ? source + 3 : source;
    for (unsigned number = 1; at && number < line.line; number++)
        if ((at = strchr(at, '\n'))) at++;
    if (at && line.line) {
        at += strspn(at, " \t");
        size_t length = strcspn(at, "\r\n");
        text_add(text, "  ");
        text_add_printable(text, at, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
    }
    free(source);
}

static void add_quote(Text *text, SourceLine line, Style source_style) {
    text_printf(text, "      %s", style(STYLE_FAINT));
    add_place(text, line);
    text_printf(text, "%s%s", style(STYLE_PLAIN), style(source_style));
    add_source(text, line);
    text_printf(text, "%s\n", style(STYLE_PLAIN));
}

static void add_remark(Text *text, const char *label, const char *words) {
    text_printf(text, "  %s:%*s", label, (int)(REMARK_INDENT - 3 - strlen(label)), "");
    for (size_t column = REMARK_INDENT; *words; words += strspn(words, " ")) {
        size_t length = strcspn(words, " ");
        if (column > REMARK_INDENT) {
            bool fits = column + 1 + length <= WIDTH;
            text_printf(text, fits ? "%*s" : "\n%*s", fits ? 1 : REMARK_INDENT, "");
            column = fits ? column + 1 : REMARK_INDENT;
        }
        text_add_printable(text, words, length);
        column += length;
        words += length;
    }
    text_add(text, "\n");
}

void finding_print(const Finding *finding) {
    Text text = {0};
    text_printf(&text, "heddle: %s%s%s: %s%s%s\n",
                style(finding->kind == FINDING_LEAK ? STYLE_NOTE : STYLE_BUG),
                finding_kind_names[finding->kind], style(STYLE_PLAIN), style(STYLE_STRONG),
                text_string(&finding->headline), style(STYLE_PLAIN));
    VEC_EACH (part, &finding->parts) {
        if (part->kind == PART_REMARK) {
            add_remark(&text, part->key, text_string(&part->text));
        } else if (part->kind == PART_ACCESS) {
            text_printf(&text, "  %s\n", text_string(&part->text));
            add_quote(&text, part->line, STYLE_STRONG);
        } else if (part->line.file) {
            text_printf(&text, "    %s at\n", text_string(&part->text));
            add_quote(&text, part->line, STYLE_PLAIN);
        }
    }
    text_add(&text, "\n");
    write_out(&text);
}

static void add_summary_line(Text *text, const Finding *finding) {
    text_printf(text, "  %s at ", finding_kind_names[finding->kind]);
    const SourceLine *lines = finding->lines;
    add_place(text, lines[0]);
    if (lines[0].file != lines[1].file || lines[0].line != lines[1].line) {
        text_add(text, " and ");
        add_place(text, lines[1]);
    }
    if (finding->count > 1) text_printf(text, ", seen %" PRIu64 " times", finding->count);
    text_add(text, "\n");
}

size_t findings_print_summary(const Findings *findings, uint64_t suppressed,
                              const char *shortfall) {
    size_t bugs = 0, leaks = 0;
    Text list = {0}, text = {0};
    VEC_EACH (finding, findings) {
        if ((*finding)->state != FINDING_SHOWN) continue;
        *((*finding)->kind == FINDING_LEAK ? &leaks : &bugs) += 1;
        add_summary_line(&list, *finding);
    }
    if (bugs)
        text_printf(&text, "heddle: %s%zu bug%s found%s", style(STYLE_BUG), bugs,
                    bugs == 1 ? "" : "s", style(STYLE_PLAIN));
    else
        text_printf(&text, "heddle: %s", shortfall ?: "no bugs found");
    if (leaks) text_printf(&text, ", %zu leak%s", leaks, leaks == 1 ? "" : "s");
    if (suppressed) text_printf(&text, ", %" PRIu64 " suppressed", suppressed);
    text_printf(&text, "\n%s", text_string(&list));
    text_free(&list);
    write_out(&text);
    return bugs;
}
