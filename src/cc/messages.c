#include "cc/messages.h"

#include "cc/build.h"

#include <limits.h>
#include <string.h>

static char *without_colours(const char *text) {
    char *plain = format("%s", text), *end = plain;
    for (const char *at = text; *at; at++) {
        if (starts_with(at, "\033["))
            at += 1 + strspn(at + 2, "0123456789;") + (strchr(at, 'm') != NULL);
        else
            *end++ = *at;
    }
    *end = '\0';
    return plain;
}

static bool parse_message(char *line, Message *message) {
    char *kind = strstr(line, ": error: ");
    if (!kind) kind = strstr(line, ": warning: ");
    if (!kind) kind = strstr(line, ": note: ");
    if (!kind) return false;
    *kind = '\0';
    char *column = strrchr(line, ':');
    char *number = column ? memrchr(line, ':', (size_t)(column - line)) : NULL;
    if (!number) return false;
    *number = '\0';
    *message = (Message){.file = line,
                         .text = kind + 2,
                         .line = strtoul(number + 1, NULL, 10),
                         .column = strtoul(column + 1, NULL, 10)};
    return true;
}

Messages parse_messages(const char *text, const char *start) {
    Messages messages = {0};
    const char *error = NULL;
    char *rest = without_colours(text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        Message message;
        if (!parse_message(line, &message)) continue;
        if (!starts_with(message.text, "note: "))
            error = starts_with(message.text, start) ? message.text : NULL;
        message.error = error;
        if (error && !VEC_PUSH(&messages, message)) break;
    }
    return messages;
}

unsigned count_errors(const char *text) {
    unsigned count = 0;
    for (const char *at = text; (at = strstr(at, "error: ")); at++) count++;
    return count;
}

bool only_calls_host_code(const char *text) {
    Messages messages = parse_messages(text, ANY_ERROR);
    bool only = messages.count > 0;
    VEC_EACH (message, &messages)
        only &= starts_with(message->error, "error: reference to __host__ function") &&
                ends_with(message->error, "in __host__ __device__ function");
    VEC_FREE(&messages);
    return only;
}

static bool is_launch_from_device(const char *error) {
    return strstr(error, "call to __global__ function from __") ||
           strstr(error, "__host__ function '__cudaPushCallConfiguration'") ||
           (strstr(error, "reference to __global__ function") && !strstr(error, "in __host__ f"));
}

/* Some systems link NVIDIA's headers into a folder that every compiler searches. */
static bool is_nvidia_header(const char *file) {
    char real[PATH_MAX];
    return realpath(file, real) && is_in_nvidia_toolkit(real);
}

void show_messages(const char *text) {
    fputs(text, stderr);
    Messages messages = parse_messages(text, ANY_ERROR);
    bool explained = false;
    for (size_t i = 0; i < messages.count && !explained; i++) {
        const Message *message = &messages.items[i];
        if ((explained = is_launch_from_device(message->text)))
            build_error(
                "launching a kernel from device code (dynamic parallelism) is not supported");
        else if ((explained = is_nvidia_header(message->file)))
            build_error("the program includes a header that Heddle lacks, and so found NVIDIA's");
    }
    VEC_FREE(&messages);
}
