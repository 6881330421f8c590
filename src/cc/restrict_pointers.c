#include "cc/restrict_pointers.h"

#include "base/map.h"
#include "base/vec.h"
#include "cc/ir_text.h"

#include <string.h>

typedef struct {
    uint64_t caller, callee;
} Call;

typedef struct {
    Map synchronising; /* a set of functions */
    VEC(Call) calls;
    bool is_complete;
} CallGraph;

static bool mentions_any(const char *text, const char *list) {
    Words words = words_split(list, " ");
    for (size_t i = 0; i < words.count; i++)
        if (strstr(text, words.items[i])) return true;
    return false;
}

static void mark(CallGraph *graph, uint64_t function) {
    graph->is_complete &= map_put(&graph->synchronising, function, graph);
}

/* One from another file may do anything. */
static bool is_synchronising_declaration(const char *name) {
    if (starts_with(name, "llvm."))
        return starts_with(name, "llvm.nvvm.") && mentions_any(name, "bar wait");
    return starts_with(name, "_Z") || !mentions_any(name, "printf malloc free __assertfail __nv");
}

static void read_instruction(CallGraph *graph, uint64_t function, const char *line) {
    const char *call = strstr(line, " call "), *name = call ? strchr(call, '@') : NULL;
    const char *callee = name ? ir_name(name) : NULL;
    if (!call) {
        if (starts_with(line, "  fence ")) mark(graph, function);
    } else if (strstr(call, " asm ")) {
        if (mentions_any(call, "bar fence wait acq")) mark(graph, function);
    } else if (callee && name[1 + strlen(callee)] == '(') {
        graph->is_complete &= VEC_PUSH(&graph->calls, (Call){function, ir_key(callee)});
    } else {
        mark(graph, function);
    }
}

static void find_synchronising(CallGraph *graph, const Words *lines) {
    uint64_t function = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        bool is_declared = starts_with(line, "declare ");
        if (is_declared || starts_with(line, "define ")) {
            const char *name = ir_name(strchr(line, '@'));
            function = ir_key(name);
            if (is_declared && is_synchronising_declaration(name)) mark(graph, function);
        } else if (function && line[0] == ' ') {
            read_instruction(graph, function, line);
        }
    }
    for (size_t known = 0; known < graph->synchronising.count;) {
        known = graph->synchronising.count;
        VEC_EACH (call, &graph->calls)
            if (map_get(&graph->synchronising, call->callee)) mark(graph, call->caller);
    }
}

void restrict_pointers_share(Words *lines) {
    static const char promise[] = " noalias";
    CallGraph graph = {.is_complete = true};
    find_synchronising(&graph, lines);
    for (const char **line = lines->items; line < lines->items + lines->count; line++) {
        if (!starts_with(*line, "define ") ||
            (graph.is_complete &&
             !map_get(&graph.synchronising, ir_key(ir_name(strchr(*line, '@'))))))
            continue;
        while (strstr(*line, promise)) *line = ir_replace(*line, promise, "");
    }
    map_free(&graph.synchronising);
    VEC_FREE(&graph.calls);
}
