/* libFuzzer's target: the parser, and with FUZZ_COMPILER the lifter and widener behind it. */
#include "jit/lift/lift.h"
#include "jit/widen/widen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

#ifdef FUZZ_COMPILER
/* A refusal is an answer, but an internal error is a finding. */
static void compile(const PtxModule *module, const PtxFunction *kernel, size_t variant) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef target = LLVMModuleCreateWithNameInContext("fuzz", context);
    static const uint32_t shapes[][3] = {{0, 0, 0}, {64, 1, 1}, {16, 16, 1}, {5, 3, 3}};
    WidenOptions options = {.name = "kernel",
                            .no_shapes = variant % 7 == 0,
                            .checked = variant % 5 == 0,
                            .several_devices = variant % 11 == 0,
                            .cpu = variant % 3 ? "x86-64-v4" : "x86-64-v3"};
    memcpy(options.block_size, shapes[variant % 4], sizeof options.block_size);
    Diagnostic diagnostic = {0};
    LiftedKernel lifted;
    if (lift_kernel(target, module, kernel, options.checked, &lifted, &diagnostic)) {
        options.local_bytes = lifted.local_bytes;
        options.uses_stack = lifted.uses_stack;
        options.flushing_mode = lifted.flushing_mode;
        LLVMMemoryBufferRef object = widen_kernel(lifted.function, &options, &diagnostic);
        if (object) LLVMDisposeMemoryBuffer(object);
    }
    if (strstr(diagnostic.text, "internal error")) {
        fprintf(stderr, "%s\n", diagnostic.text);
        abort();
    }
    LLVMContextDispose(context);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Diagnostic diagnostic = {0};
    PtxModule *module = ptx_parse((const char *)data, size, &diagnostic);
    if (!module && !diagnostic.text[0]) abort();
#ifdef FUZZ_COMPILER
    for (uint32_t i = 0; module && i < module->function_count; i++) {
        const PtxFunction *function = module->functions[(i + size) % module->function_count];
        if (!function->is_kernel || !function->body) continue;
        compile(module, function, size);
        break;
    }
#endif
    ptx_free(module);
    return 0;
}

typedef struct {
    size_t start, length;
} Span;

static Span span_around(const uint8_t *data, size_t size, size_t at, const char *separators) {
    size_t start = at, end = at;
    while (start && !strchr(separators, data[start - 1])) start--;
    while (end < size && !strchr(separators, data[end])) end++;
    return (Span){start, end - start};
}

/* Random bytes rarely parse. Copying a line, or a word over one that starts alike, mostly does. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    unsigned choice = rand_r(&seed) % 8;
    if (choice < 2 || size < 2) return LLVMFuzzerMutate(data, size, most);
    const char *separators = choice < 5 ? "\n" : " \t\n,;[]{}()+@!";
    Span to = span_around(data, size, rand_r(&seed) % size, separators), from = to;
    for (int attempt = 0; attempt < 100; attempt++) {
        from = span_around(data, size, rand_r(&seed) % size, separators);
        size_t shared = from.length < 3 ? from.length : 3;
        if (choice < 5 || (shared && to.length >= shared &&
                           memcmp(data + to.start, data + from.start, shared) == 0))
            break;
    }
    if (choice == 2) to.length = 0;
    if (choice == 3) from.length = 0;
    uint8_t copy[256];
    if (from.length > sizeof copy || size - to.length + from.length > most) return size;
    memcpy(copy, data + from.start, from.length);
    memmove(data + to.start + from.length, data + to.start + to.length,
            size - to.start - to.length);
    memcpy(data + to.start, copy, from.length);
    return size - to.length + from.length;
}
