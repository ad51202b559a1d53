// A bump allocator, whose memory is freed all at once. Allocation never returns NULL: it abandons
// the library call with give_up (budget.h).
#pragma once

#include "support/budget.h"
#include "support/str.h"

#if defined(__SANITIZE_ADDRESS__)
#define ARENA_GUARDED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_GUARDED 1
#endif
#endif

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next;
    size_t room;
    ArenaChunk *chunks;
    size_t reserved; // bytes in all chunks
    Budget *budget;
} Arena;

void *arena_alloc_slowly(Arena *arena, size_t size);
// Drops the contents and keeps the memory, so that a similar graph needs no malloc.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

// Whether an allocation of this size takes the fast path, which cannot fail.
static inline bool arena_has_room(const Arena *arena, size_t size) {
#ifdef ARENA_GUARDED
    size = SIZE_MAX;
#endif
    return size < arena->room;
}

// Uninitialised, and aligned to 8 bytes.
static inline void *arena_alloc(Arena *arena, size_t size) {
    if (__builtin_expect(arena_has_room(arena, size), 1)) {
        void *memory = arena->next;
        size = (size + 7) & ~(size_t)7;
        arena->next += size;
        arena->room -= size;
        return memory;
    }
    return arena_alloc_slowly(arena, size);
}

static inline size_t arena_bytes(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *from, size_t size) {
    void *memory = arena_alloc(arena, size);
    return size ? memcpy(memory, from, size) : memory;
}

#define arena_new(arena, T) ((T *)arena_zeroed(arena, sizeof(T)))
#define arena_array(arena, T, count) ((T *)arena_zeroed(arena, arena_bytes(count, sizeof(T))))
#define arena_raw_array(arena, T, count) ((T *)arena_alloc(arena, arena_bytes(count, sizeof(T))))

// Both results are followed by a NUL that `size` does not count.
Str arena_str(Arena *arena, Str text);
Str arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
