#include "cc/lambda_names.h"

#include "base/demangle.h"
#include "base/vec.h"
#include "cc/build.h"
#include "cc/source_text.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *family, *numbers; /* the name without its lambdas' numbers, and those */
    const char *partner;          /* the device's name for a kernel of the host's */
} Kernel;

typedef VEC(Kernel) Kernels;

/* A lambda is mangled as Ul<parameters>E[<number>]_. */
static void add_if_of_lambda(Kernels *kernels, const char *name) {
    const char *first = starts_with(name, "_Z") ? strstr(name, "Ul") : NULL;
    if (!first) return;
    Text family = {0}, numbers = {0};
    for (const char *at = name; *at; at++) {
        text_append(&family, at, 1);
        int digits = (int)strspn(at + 1, "0123456789");
        if (at < first || *at != 'E' || at[1 + digits] != '_') continue;
        text_printf(&numbers, "%10.*s", digits, at + 1);
        at += digits;
    }
    Kernel kernel = {name, text_finish(&family), text_finish(&numbers), name};
    if (!VEC_PUSH(kernels, kernel)) build_error("out of memory");
}

static int by_family_and_number(const void *left, const void *right) {
    const Kernel *a = left, *b = right;
    return strcmp(a->family, b->family) ?: strcmp(a->numbers, b->numbers);
}

/* Those named between the two texts. */
static Kernels find_kernels(const char *ir, const char *before, const char *after) {
    Kernels kernels = {0};
    for (const char *at = ir; (at = strstr(at, before));) {
        at += strlen(before);
        if (starts_with(skip_name(at), after)) add_if_of_lambda(&kernels, name_at(at));
    }
    if (kernels.count) qsort(kernels.items, kernels.count, sizeof(Kernel), by_family_and_number);
    return kernels;
}

/* Returns how many there are. */
static size_t find_family(const Kernels *kernels, const char *family, Kernel **first) {
    size_t count = 0;
    VEC_EACH (kernel, kernels)
        if (strcmp(kernel->family, family) == 0 && !count++) *first = kernel;
    return count;
}

static Kernels host_kernels(const char *ir) { return find_kernels(ir, " x i8] c\"", "\\00\""); }
static Kernels device_kernels(const char *ir) {
    return find_kernels(ir, "!{ptr @", ", !\"kernel\"");
}

/* Both sides number their lambdas in the source's order, so the n-th is the n-th. Returns a kernel
 * of whose family the two have different counts, or NULL. */
static const char *find_partners(const Kernels *host, const Kernels *device) {
    VEC_EACH (kernel, host) {
        Kernel *ours = kernel, *theirs = NULL;
        size_t count = find_family(device, kernel->family, &theirs);
        if (!theirs) continue;
        if (find_family(host, kernel->family, &ours) != count) return kernel->name;
        kernel->partner = theirs[kernel - ours].name;
    }
    return NULL;
}

static const char *as_constant(const char *name) {
    return format("[%zu x i8] c\"%s\\00\"", strlen(name) + 1, name);
}

/* Names may change places, so each is found in the text as it was. */
static const char *rename_kernels(const char *ir, const Kernels *kernels) {
    Text renamed = {0};
    for (;;) {
        const Kernel *next = NULL;
        const char *place = NULL;
        VEC_EACH (kernel, kernels) {
            if (strcmp(kernel->name, kernel->partner) == 0) continue;
            const char *at = strstr(ir, as_constant(kernel->name));
            if (at && (!place || at < place)) place = at, next = kernel;
        }
        if (!next) break;
        text_append(&renamed, ir, (size_t)(place - ir));
        text_add(&renamed, as_constant(next->partner));
        ir = place + strlen(as_constant(next->name));
    }
    text_add(&renamed, ir);
    return text_finish(&renamed);
}

bool lambda_names_pair_up(const char *host_ir, const char *device_ir) {
    Kernels host = host_kernels(host_ir), device = device_kernels(device_ir);
    const char *unpaired = find_partners(&host, &device);
    VEC_FREE(&host);
    VEC_FREE(&device);
    return !unpaired;
}

bool lambda_names_have_siblings(const char *device_ir) {
    Kernels kernels = device_kernels(device_ir);
    bool found = false;
    for (size_t i = 1; i < kernels.count; i++)
        found |= strcmp(kernels.items[i - 1].family, kernels.items[i].family) == 0;
    VEC_FREE(&kernels);
    return found;
}

const char *lambda_names_align(const char *host_ir, const char *full_host_ir,
                               const char *device_ir) {
    Kernels host = host_kernels(full_host_ir), device = device_kernels(device_ir);
    const char *unpaired = find_partners(&host, &device);
    if (unpaired)
        build_error("the host and the device see different lambdas for kernel '%s'; "
                    "keep its launches out of #if __CUDA_ARCH__",
                    readable_name(unpaired).text);
    const char *aligned = unpaired ? NULL : rename_kernels(host_ir, &host);
    VEC_FREE(&host);
    VEC_FREE(&device);
    return aligned;
}
