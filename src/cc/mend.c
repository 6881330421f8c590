#include "cc/mend.h"

#include "cc/launches.h"
#include "cc/remedies.h"
#include "cc/shifts.h"
#include "cc/source_text.h"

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

    if (!messages)
        end_comments(&source), shifts_forestall(&source);
    else if (starts_with(messages->items[0].error, ANY_ERROR))
        mend_errors(&source, file, messages, build->options.nvrtc);
    else
        shifts_mend(&source, file, messages, !build->options.no_warnings);
    if (!source.changed) return false;

    const char *text = source_close(&source, &size);
    if (is_new) words_push(&mends->originals, file), words_push(&mends->copies, file);
    mends->copies.items[index] = build_temporary(build, file, ".mended");
    return build_write(mends->copies.items[index], text, size);
}

bool mends_extend(Build *build, Mends *mends, const char *text, const char *start) {
    Messages messages = parse_messages(text, start);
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

bool mends_forestall(Build *build, Mends *mends, const Words *files) {
    bool mended = false;
    for (size_t i = 0; i < files->count; i++) {
        const char *text = contents_of(files->items[i], NULL);
        if (text && (next_suspect_backslash(text) || strstr(text, "warpSize")))
            mended |= mend_file(build, mends, files->items[i], NULL);
    }
    return mended;
}

Mends mends_copy(const Mends *mends) {
    Mends copy = {0};
    words_extend(&copy.originals, &mends->originals);
    words_extend(&copy.copies, &mends->copies);
    return copy;
}

void mends_add_flags(const Mends *mends, Words *command) {
    for (size_t i = 0; i < mends->originals.count; i++)
        WORDS_ADD(command, "-Xclang", "-remap-file", "-Xclang",
                  format("%s;%s", mends->originals.items[i], mends->copies.items[i]));
}
