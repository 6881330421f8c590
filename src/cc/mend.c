#include "cc/mend.h"

#include "cc/launches.h"
#include "cc/remedies.h"
#include "cc/source_text.h"

#include <ctype.h>
#include <string.h>

/* The second byte of a character in GBK, Big5 or Shift JIS can be a backslash. At the end of a
 * comment it would take the next line into the comment. */
static const char *next_suspect_backslash(const char *text) {
    for (const char *at = text; *at && (at = strchr(at + 1, '\\'));)
        if ((unsigned char)at[-1] >= 0x80 && at[1 + strspn(at + 1, " \t\r")] == '\n') return at;
    return NULL;
}

static void end_comments(Source *source) {
    for (const char *at = source->text; (at = next_suspect_backslash(at));) {
        const char *place = source->code + (at - source->text);
        const char *start = source->text + (line_start(source, place) - source->code);
        const char *line = copy_of(start, (size_t)(at - start));
        Text as_utf8 = {0};
        text_add_as_utf8(&as_utf8, line);
        if (strcmp(text_finish(&as_utf8), line) != 0 && *place == ' ' && strstr(line, "//"))
            overwrite(source, place, place + 1, "");
    }
}

/* (1 << warpSize) - 1 is a full mask under nvcc, whose warpSize is no constant. A constant shift by
 * the whole width has no value, so it is made in two halves. */
static void halve_shifts_by_warp_size(Source *source) {
    for (const char *name = source->code; (name = strstr(name, "warpSize")); name++) {
        const char *end = skip_name(name), *shift = before_blanks(source, name) - 2;
        if (shift <= source->code || !(starts_with(shift, "<<") || starts_with(shift, ">>")) ||
            end != name + strlen("warpSize") || !strchr(");", *skip_blanks(end)))
            continue;
        /* Anything but a lone number before it may be a stream. */
        const char *number = name_start(source, before_blanks(source, shift));
        const char *before = before_blanks(source, number);
        if (isdigit((unsigned char)*number) && before > source->code && strchr("()=~", before[-1]))
            insert(source, end, format(" / 2 %.2s (warpSize + 1) / 2", shift));
    }
}

static void mend_errors(Source *source, const char *file, const Messages *messages, bool nvrtc) {
    mend_launches(source);
    /* Broken launches cause errors of every kind, so the rest waits for the next round. */
    if (source->changed) return;
    VEC_EACH (message, messages)
        if (strcmp(message->file, file) == 0) apply_remedies(source, message, nvrtc);
}

/* With no messages, mends what clang misreads in silence. */
static bool mend_file(Build *build, Mends *mends, const char *file, const Messages *messages) {
    size_t index = 0, size;
    while (index < mends->originals.count && strcmp(mends->originals.items[index], file) != 0)
        index++;
    bool is_new = index == mends->originals.count;
    Source source;
    if (!source_open(&source, is_new ? file : mends->copies.items[index])) return false;

    if (messages)
        mend_errors(&source, file, messages, build->options.nvrtc);
    else
        end_comments(&source), halve_shifts_by_warp_size(&source);
    if (!source.changed) return false;

    const char *text = source_close(&source, &size);
    if (is_new) {
        words_push(&mends->originals, file);
        words_push(&mends->copies, build_temporary(build, file, ".mended"));
    }
    return build_write(mends->copies.items[index], text, size);
}

bool mends_extend(Build *build, Mends *mends, const char *text) {
    Messages messages = parse_messages(text);
    Words seen = {0};
    bool mended = false;
    VEC_EACH (message, &messages) {
        if (words_contain(&seen, message->file)) continue;
        words_push(&seen, message->file);
        mended |= mend_file(build, mends, message->file, &messages);
    }
    VEC_FREE(&messages);
    return mended;
}

bool mends_forestall(Build *build, Mends *mends, const char *source, const char *header_list) {
    Words files = {0};
    words_push(&files, source);
    char *rest = contents_of(header_list, NULL);
    for (const char *line; (line = strsep(&rest, "\n"));) {
        Words unescaped = words_split(format("\"%s\"", line), "");
        if (unescaped.count && !words_contain(&files, unescaped.items[0]))
            words_push(&files, unescaped.items[0]);
    }
    bool mended = false;
    for (size_t i = 0; i < files.count; i++) {
        const char *text = contents_of(files.items[i], NULL);
        if (text && (next_suspect_backslash(text) || strstr(text, "warpSize")))
            mended |= mend_file(build, mends, files.items[i], NULL);
    }
    return mended;
}

void mends_add_flags(const Mends *mends, Words *command) {
    for (size_t i = 0; i < mends->originals.count; i++)
        WORDS_ADD(command, "-Xclang", "-remap-file", "-Xclang",
                  format("%s;%s", mends->originals.items[i], mends->copies.items[i]));
}
