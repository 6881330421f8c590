#include "engine/context.h"

#include "engine/observer.h"
#include "engine/window.h"

#include <stdio.h>

enum { HEAP_ALIGN = 16, CHECKED_HEAP_GAP = 256 };

/* An H100's. */
static const struct {
    size_t usual, least, granule, most;
} limit_ranges[ENGINE_LIMIT_COUNT] = {
    [ENGINE_LIMIT_STACK] = {1024, 0, 16, PTX_MAX_LOCAL_BYTES},
    [ENGINE_LIMIT_PRINTF] = {132 << 16, 512 << 10, 256, (size_t)1 << 40},
    [ENGINE_LIMIT_HEAP] = {8 << 20, 4 << 20, 64 << 10, (size_t)1 << 40},
};

EngineContext *engine_context_create(void) {
    EngineContext *context = calloc(1, sizeof *context);
    if (!context) return NULL;
    for (int limit = 0; limit < ENGINE_LIMIT_COUNT; limit++)
        context->limits[limit] = limit_ranges[limit].usual;
    pthread_mutex_init(&context->output_lock, NULL);
    pthread_mutex_init(&context->heap_lock, NULL);
    return context;
}

void engine_context_destroy(EngineContext *context) {
    if (!context) return;
    engine_context_flush(context);
    text_free(&context->output);
    DeviceHeap *heap = &context->heap;
    VEC_EACH (mapping, &heap->mappings) window_unmap(mapping->start, mapping->end - mapping->start);
    VEC_FREE(&heap->mappings);
    VEC_FREE(&heap->unused);
    map_free(&heap->sizes);
    pthread_mutex_destroy(&context->output_lock);
    pthread_mutex_destroy(&context->heap_lock);
    free(context);
}

EngineStatus engine_context_status(const EngineContext *context) { return context->status; }

bool context_fail(EngineContext *context, EngineStatus status) {
    EngineStatus expected = ENGINE_OK;
    return atomic_compare_exchange_strong(&context->status, &expected, status);
}

void engine_context_stop(EngineContext *context) { context_fail(context, ENGINE_STOPPED); }

size_t engine_context_limit(const EngineContext *context, EngineLimit limit) {
    return context->limits[limit];
}

bool engine_context_set_limit(EngineContext *context, EngineLimit limit, size_t bytes) {
    if (bytes > limit_ranges[limit].most) return false;
    if (bytes < limit_ranges[limit].least) bytes = limit_ranges[limit].least;
    pthread_mutex_lock(&context->heap_lock);
    bool allowed = !(limit == ENGINE_LIMIT_HEAP && context->heap.mappings.count) &&
                   !(limit == ENGINE_LIMIT_PRINTF && context->has_printed);
    if (allowed) context->limits[limit] = align_up(bytes, limit_ranges[limit].granule);
    pthread_mutex_unlock(&context->heap_lock);
    return allowed;
}

/* ---- printf ---- */

void engine_context_flush(EngineContext *context) {
    if (!context->has_output) return;
    /* stdout's lock comes first, since the program may hold it when it calls CUDA. */
    flockfile(stdout);
    pthread_mutex_lock(&context->output_lock);
    Text output = context->output;
    context->output = (Text){0};
    pthread_mutex_unlock(&context->output_lock);
    fwrite(text_string(&output), 1, output.length, stdout);
    fflush(stdout);
    /* Only now may another thread's flush return at once. */
    pthread_mutex_lock(&context->output_lock);
    context->has_output = context->output.length != 0;
    pthread_mutex_unlock(&context->output_lock);
    funlockfile(stdout);
    text_free(&output);
}

/* A GPU drops the oldest lines when its buffer is full. Writing them early loses nothing. */
void context_print(EngineContext *context, const Text *text) {
    pthread_mutex_lock(&context->output_lock);
    text_append(&context->output, text_string(text), text->length);
    context->has_output = context->has_printed = true;
    bool full = context->output.length > context->limits[ENGINE_LIMIT_PRINTF];
    pthread_mutex_unlock(&context->output_lock);
    if (full) engine_context_flush(context);
}

/* ---- malloc ---- */

static bool grow_heap(DeviceHeap *heap, uint64_t size) {
    uint64_t start = window_map(size, WINDOW_DEVICE);
    if (!start) return false;
    if (!VEC_PUSH(&heap->mappings, (Extent){start, start + size})) {
        window_unmap(start, size);
        return false;
    }
    extents_add(&heap->unused, (Extent){start, start + size});
    return true;
}

/* For the checker, allocations lie apart and no address is used twice, so the heap keeps growing.
 */
static uint64_t take_from_heap(DeviceHeap *heap, uint64_t size, uint64_t limit) {
    uint64_t gap = engine_observer ? CHECKED_HEAP_GAP : 0;
    uint64_t address = extents_take(&heap->unused, size + gap, HEAP_ALIGN);
    if (!address && (engine_observer || !heap->mappings.count) && grow_heap(heap, limit + gap))
        address = extents_take(&heap->unused, size + gap, HEAP_ALIGN);
    if (!address || !map_put(&heap->sizes, address, (void *)(uintptr_t)size)) return 0;
    heap->used_bytes += size;
    return address;
}

uint64_t context_malloc(EngineContext *context, uint64_t size) {
    pthread_mutex_lock(&context->heap_lock);
    uint64_t limit = context->limits[ENGINE_LIMIT_HEAP], address = 0;
    if (size <= limit - context->heap.used_bytes)
        address = take_from_heap(&context->heap, align_up(size ? size : 1, HEAP_ALIGN), limit);
    pthread_mutex_unlock(&context->heap_lock);
    return address;
}

bool context_free(EngineContext *context, uint64_t address) {
    DeviceHeap *heap = &context->heap;
    pthread_mutex_lock(&context->heap_lock);
    uint64_t size = (uintptr_t)map_remove(&heap->sizes, address);
    heap->used_bytes -= size;
    if (!engine_observer) extents_add(&heap->unused, (Extent){address, address + size});
    pthread_mutex_unlock(&context->heap_lock);
    return size != 0;
}
