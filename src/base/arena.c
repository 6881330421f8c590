#include "base/arena.h"

#include "base/align.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 * 1024 };

struct ArenaChunk {
    ArenaChunk *next;
    alignas(max_align_t) char data[];
};

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) return NULL;
    bytes = align_up(bytes, alignof(max_align_t));
    if (!arena->chunks || bytes > arena->capacity - arena->used) {
        size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        ArenaChunk *chunk = calloc(1, sizeof *chunk + capacity);
        if (!chunk) return NULL;
        chunk->next = arena->chunks;
        *arena = (Arena){.chunks = chunk, .capacity = capacity};
    }
    void *memory = arena->chunks->data + arena->used;
    arena->used += bytes;
    return memory;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (Arena){0};
}
