/* heddle trace. The program writes a log, and the timeline is made of it however the program ends.
 */
#include "cli/commands.h"
#include "cli/program.h"
#include "trace/render.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LOSSES_ON_TERMINAL = 3 };

static void summarise(const Timeline *timeline, const Overlap *overlap, const char *output) {
    Text text = {0};
    overlap_describe(overlap, &text);
    for (size_t i = 0; i < overlap->losses.count && i < LOSSES_ON_TERMINAL; i++) {
        const Loss *loss = &overlap->losses.items[i];
        text_printf(&text, "\n  %s: ", loss_cause_name(loss->cause));
        loss_describe(timeline, loss, &text);
    }
    fprintf(stderr, "heddle: %s\nheddle: the trace is in %s\n", text_string(&text), output);
    text_free(&text);
}

static bool write_trace(const char *log, const char *title, const char *output,
                        Diagnostic *problem) {
    Timeline timeline = {0};
    Overlap overlap = {0};
    bool ok = timeline_read(&timeline, log, problem);
    ok = ok && (overlap_find(&timeline, &overlap) || diagnose(problem, "out of memory"));

    FILE *out = ok ? fopen(output, "we") : NULL;
    if (out) {
        ok = (ends_with(output, ".json") ? render_json : render_page)(out, title, &timeline,
                                                                      &overlap) &&
             !ferror(out);
        ok = fclose(out) == 0 && ok;
    }
    if (out && ok)
        summarise(&timeline, &overlap, output);
    else
        ok = diagnose(problem, "cannot write '%s': %s", output, strerror(errno));
    VEC_FREE(&overlap.losses);
    timeline_free(&timeline);
    return ok;
}

/* Asked before the program runs, which may take long. An earlier trace stays until then. */
static bool can_write(const char *path) {
    const char *slash = strrchr(path, '/');
    if (access(path, F_OK) == 0) return access(path, W_OK) == 0;
    return access(slash ? format("%.*s/", (int)(slash - path), path) : ".", W_OK) == 0;
}

int command_trace(const Words *arguments) {
    OwnFlag output = {.name = "-o", .value = "trace.html"};
    Program program = {0};
    int status = program_parse(&program, arguments, &output, 1);
    if (status) return status;
    if (!ends_with(output.value, ".html") && !ends_with(output.value, ".json"))
        return usage_error(format("the trace '%s' must end in .html or .json", output.value));
    if (!can_write(output.value))
        return usage_error(format("cannot write '%s': %s", output.value, strerror(errno)));
    program.build.options.debug_host = true;
    if ((status = program_build(&program))) return status;

    /* The build's scratch folder is gone by the time that the log is read. */
    Build logging = {0};
    if (!build_begin(&logging)) return EXIT_FAILURE;
    const char *log = absolute_path(build_temporary(&logging, "trace", ".log"));
    setenv(TRACE_LOG_VARIABLE, log, true);
    status = program_run_and_wait(&program);

    Diagnostic problem = {0};
    if (!write_trace(log, program.build.options.files.items[0], output.value, &problem)) {
        complain("%s", problem.text);
        status = status ?: EXIT_FAILURE;
    }
    build_end(&logging);
    return status;
}
