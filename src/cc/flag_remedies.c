#include "cc/flag_remedies.h"

#include "cc/build.h"

#include <fnmatch.h>
#include <string.h>

static bool drop_host_flags(Options *options, const char *pattern) {
    Words kept = {0};
    for (size_t i = 0; i < options->host_flags.count; i++)
        if (fnmatch(pattern, options->host_flags.items[i], 0) != 0)
            words_push(&kept, options->host_flags.items[i]);
    bool dropped = kept.count < options->host_flags.count;
    options->host_flags = kept;
    return dropped;
}

/* Books ask for -std=c++11, and today's Thrust refuses it. */
static bool raise_standard(Options *options, const char *messages) {
    if (!strstr(messages, "requires at least C++")) return false;
    bool changed = drop_host_flags(options, "-std=*");
    changed |= options->standard && strcmp(options->standard, "17") != 0;
    options->standard = "17";
    return changed;
}

/* After "using namespace std", C++17's byte, size and data collide with an older program's own. */
static bool lower_standard(Options *options, const char *messages) {
    if (options->standard || fnmatch("*reference to '*' is ambiguous*'std::*", messages, 0) != 0)
        return false;
    options->standard = "14";
    return true;
}

/* One that the host compiler knows. It still gets the flag for the link. */
static bool drop_unknown_flag(Options *options, const char *messages) {
    const char *error = strstr(messages, "unknown argument");
    const char *quote = error ? strchr(error, '\'') : NULL;
    if (!quote) return false;
    const char *flag = copy_of(quote + 1, strcspn(quote + 1, "'"));
    Words question = {0};
    WORDS_ADD(&question, host_compiler(options, "c++"), flag, "-E", "-x", "c++", "/dev/null");
    return tool_output(&question) && drop_host_flags(options, flag);
}

/* #pragma GCC diagnostic error yields only to -w itself. */
static bool override_pragmas(Options *options, const char *messages) {
    if (options->overrides_pragmas || !strstr(messages, "[-Werror,")) return false;
    options->overrides_pragmas = true;
    return true;
}

bool declare_device_runtime(Options *options, const char *messages) {
    static const char macro[] = "-D__HEDDLE_DEVICE_RUNTIME";
    if (words_contain(&options->macros, macro) ||
        fnmatch("*cuda_runtime_api.h:*call to __host__ function from __[dg]*", messages, 0) != 0)
        return false;
    Words macros = {0};
    words_extend(&macros, &options->macros);
    words_push(&macros, macro);
    options->macros = macros;
    return true;
}

bool mend_flags(Options *options, const char *messages) {
    return drop_unknown_flag(options, messages) || raise_standard(options, messages) ||
           lower_standard(options, messages) || override_pragmas(options, messages);
}
