#include "engine/program.h"

#include "base/settings.h"
#include "base/thread.h"
#include "engine/observer.h"
#include "engine/queue.h"
#include "jit/services.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct EngineProgram {
    const PtxModule *module;
    const char *text;
    size_t length;

    pthread_mutex_t lock;
    bool hashed; /* guarded by lock */
    Hash hash;
    atomic_uint unfinished; /* versions; it falls under compilers_lock */

    EngineKernel kernels[]; /* by PtxFunction.index */
};

EngineProgram *engine_program_create(const PtxModule *module, const char *text, size_t length) {
    EngineProgram *program =
        calloc(1, sizeof *program + module->function_count * sizeof(EngineKernel));
    if (!program) return NULL;
    program->module = module;
    program->text = text;
    program->length = strnlen(text, length);
    pthread_mutex_init(&program->lock, NULL);
    for (uint32_t i = 0; i < module->function_count; i++)
        program->kernels[i] =
            (EngineKernel){.program = program, .module = module, .function = module->functions[i]};
    return program;
}

EngineKernel *engine_program_kernel(EngineProgram *program, const PtxFunction *kernel) {
    return &program->kernels[kernel->index];
}

/* ---- Compiling: a thread for each version, and no more at work than there are workers ---- */

/* Code that is compiled but not loaded. The loader may be held by a constructor that waits for this
 * very kernel, so whoever waits tries to load it too, and the first to succeed ends the version. */
typedef struct Loading {
    LIST_ENTRY(Loading) link;
    Code *code; /* NULL once it has been ended */
    CodeFile file;
    unsigned loaders;
} Loading;

static pthread_mutex_t compilers_lock = PTHREAD_MUTEX_INITIALIZER; /* guards these and a Loading */
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static pthread_cond_t compiler_free = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, Loading) loadings;
static unsigned compilers;
static atomic_uint unfinished; /* versions; read and raised without the lock */

static void count_finished(EngineProgram *program) {
    pthread_mutex_lock(&compilers_lock);
    unfinished--;
    program->unfinished--;
    pthread_cond_broadcast(&progress);
    pthread_mutex_unlock(&compilers_lock);
}

static void end_version(Code *code) {
    EngineProgram *program = code->kernel->program;
    pthread_mutex_lock(&program->lock);
    code->state = code->loaded.info ? CODE_READY : CODE_FAILED;
    CodeWaiter *waiter = code->waiters;
    pthread_mutex_unlock(&program->lock);
    while (waiter) {
        CodeWaiter *next = waiter->next;
        waiter->resume(waiter);
        waiter = next;
    }
    count_finished(program);
}

/* Called with compilers_lock, which it gives up meanwhile. */
static void load(Loading *loading) {
    LoadedCode loaded;
    Diagnostic failure = {0};
    loading->loaders++;
    pthread_mutex_unlock(&compilers_lock);
    code_load(&loading->file, &loaded, &failure);

    pthread_mutex_lock(&compilers_lock);
    Code *code = loading->code;
    loading->code = NULL;
    if (code) LIST_REMOVE(loading, link);
    if (!--loading->loaders) {
        code_file_free(&loading->file);
        free(loading);
    }
    pthread_mutex_unlock(&compilers_lock);
    if (code) {
        code->loaded = loaded;
        code->failure = failure;
        end_version(code);
    } else {
        code_unload(&loaded);
    }
    pthread_mutex_lock(&compilers_lock);
}

static void await_versions(const atomic_uint *count) {
    pthread_mutex_lock(&compilers_lock);
    while (*count) {
        if (LIST_EMPTY(&loadings))
            pthread_cond_wait(&progress, &compilers_lock);
        else
            load(LIST_FIRST(&loadings));
    }
    pthread_mutex_unlock(&compilers_lock);
}

bool engine_is_compiling(void) { return unfinished != 0; }

void engine_await_compiler(void) {
    queue_count_compiling(1);
    await_versions(&unfinished);
    queue_count_compiling(-1);
}

void engine_help_compiler(void) {
    pthread_mutex_lock(&compilers_lock);
    while (!LIST_EMPTY(&loadings)) load(LIST_FIRST(&loadings));
    pthread_mutex_unlock(&compilers_lock);
}

static bool find_in_turn(const CodeRequest *request, CodeFile *file, Diagnostic *failure) {
    pthread_mutex_lock(&compilers_lock);
    while (compilers == settings()->threads) pthread_cond_wait(&compiler_free, &compilers_lock);
    compilers++;
    pthread_mutex_unlock(&compilers_lock);
    bool found = code_find(request, file, failure);
    pthread_mutex_lock(&compilers_lock);
    compilers--;
    pthread_cond_signal(&compiler_free);
    pthread_mutex_unlock(&compilers_lock);
    return found;
}

static Hash program_hash(EngineProgram *program) {
    pthread_mutex_lock(&program->lock);
    if (!program->hashed) program->hash = hash_bytes((Hash){0}, program->text, program->length);
    program->hashed = true;
    pthread_mutex_unlock(&program->lock);
    return program->hash;
}

static void *compile(void *argument) {
    Code *code = argument;
    EngineProgram *program = code->kernel->program;
    CodeRequest request = {.ptx = program->text,
                           .ptx_length = program->length,
                           .ptx_hash = program_hash(program),
                           .kernel = code->kernel->function->name,
                           .checked = engine_observer != NULL};
    memcpy(request.block_size, code->block_size, sizeof request.block_size);
    CodeFile file = {0};
    Loading *loading =
        find_in_turn(&request, &file, &code->failure) ? malloc(sizeof *loading) : NULL;
    if (!loading) {
        diagnose(&code->failure, "out of memory");
        code_file_free(&file);
        end_version(code);
        return NULL;
    }
    *loading = (Loading){.code = code, .file = file};
    pthread_mutex_lock(&compilers_lock);
    LIST_INSERT_HEAD(&loadings, loading, link);
    pthread_cond_broadcast(&progress);
    load(loading);
    pthread_mutex_unlock(&compilers_lock);
    return NULL;
}

static bool place_shared(EngineKernel *kernel) {
    kernel->shared_bytes = kernel->function->static_shared_bytes;
    if (!engine_observer) return true;
    uint32_t *offsets = calloc(kernel->module->shared_count + 1, sizeof *offsets);
    if (!offsets) return false;
    kernel->shared_bytes =
        ptx_place_shared(kernel->module, kernel->function, CHECK_SHARED_GAP, offsets);
    free(offsets);
    return kernel->shared_bytes != PTX_UNPLACED;
}

/* The place of the version for this shape, or where it belongs. */
static int place_of_version(const EngineKernel *kernel, const uint32_t block_size[3]) {
    int place = 0;
    for (; place < KERNEL_MAX_SHAPES; place++) {
        const Code *code = kernel->versions[place];
        if (!code || !memcmp(code->block_size, block_size, sizeof code->block_size)) break;
    }
    return place;
}

/* Holds the program's lock. */
static Code *add_version(EngineKernel *kernel, int place, const uint32_t block_size[3]) {
    if (place == 0 && !place_shared(kernel)) return NULL;
    Code *code = calloc(1, sizeof *code);
    if (!code) return NULL;
    code->kernel = kernel;
    if (place < KERNEL_MAX_SHAPES) memcpy(code->block_size, block_size, sizeof code->block_size);
    unfinished++;
    kernel->program->unfinished++;
    if (!thread_start("heddle-compile", compile, code, 0)) {
        count_finished(kernel->program);
        free(code);
        return NULL;
    }
    kernel->versions[place] = code;
    return code;
}

Code *kernel_code(EngineKernel *kernel, const uint32_t block_size[3]) {
    Code *code = kernel->versions[place_of_version(kernel, block_size)];
    /* Another shape may have taken an empty place meanwhile. */
    if (code &&
        (!code->block_size[0] || !memcmp(code->block_size, block_size, sizeof code->block_size)))
        return code;
    pthread_mutex_lock(&kernel->program->lock);
    int place = place_of_version(kernel, block_size);
    code = kernel->versions[place];
    if (!code) code = add_version(kernel, place, block_size);
    pthread_mutex_unlock(&kernel->program->lock);
    return code;
}

void engine_kernel_prepare(EngineKernel *kernel, const uint32_t block_size[3]) {
    kernel_code(kernel, block_size);
}

void code_await(Code *code, CodeWaiter *waiter) {
    EngineProgram *program = code->kernel->program;
    pthread_mutex_lock(&program->lock);
    bool compiling = code->state == CODE_COMPILING;
    if (compiling) {
        CodeWaiter **last = &code->waiters;
        while (*last) last = &(*last)->next;
        waiter->next = NULL;
        *last = waiter;
    }
    pthread_mutex_unlock(&program->lock);
    if (!compiling) waiter->resume(waiter);
}

void engine_program_destroy(EngineProgram *program) {
    if (!program) return;
    await_versions(&program->unfinished);
    for (uint32_t i = 0; i < program->module->function_count; i++) {
        for (int version = 0; version <= KERNEL_MAX_SHAPES; version++) {
            Code *code = program->kernels[i].versions[version];
            if (code) code_unload(&code->loaded);
            free(code);
        }
    }
    pthread_mutex_destroy(&program->lock);
    free(program);
}
