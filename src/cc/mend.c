#include "cc/mend.h"

#include "cc/launches.h"
#include "cc/remedies.h"

#include <string.h>

static bool mend_file(Build *build, Mends *mends, const char *file, const Messages *messages) {
    size_t index = 0, size;
    while (index < mends->originals.count && strcmp(mends->originals.items[index], file) != 0)
        index++;
    bool is_new = index == mends->originals.count;
    Source source;
    if (!source_open(&source, is_new ? file : mends->copies.items[index])) return false;

    mend_launches(&source);
    /* Broken launches cause errors of every kind, so the rest waits for the next round. */
    if (!source.changed)
        VEC_EACH (message, messages)
            if (strcmp(message->file, file) == 0)
                apply_remedies(&source, message, build->options.nvrtc);

    const char *text = source_close(&source, &size);
    if (source.changed && is_new) {
        words_push(&mends->originals, file);
        words_push(&mends->copies, build_temporary(build, file, ".mended"));
    }
    return source.changed && build_write(mends->copies.items[index], text, size);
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

void mends_add_flags(const Mends *mends, Words *command) {
    for (size_t i = 0; i < mends->originals.count; i++)
        WORDS_ADD(command, "-Xclang", "-remap-file", "-Xclang",
                  format("%s;%s", mends->originals.items[i], mends->copies.items[i]));
}
