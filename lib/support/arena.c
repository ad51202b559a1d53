#define _DEFAULT_SOURCE // for madvise
#include "support/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

// Under AddressSanitizer each allocation is followed by a gap that may not be touched.
#ifdef ARENA_GUARDED
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { GAP = 0 };
#endif

enum { FIRST_CHUNK = 64 << 10, HUGE_PAGE = 2 << 20 };
// A reset keeps up to ALWAYS_KEPT bytes, and up to MOST_KEPT if the last graph used an eighth of
// them.
enum { ALWAYS_KEPT = 32 << 20, MOST_KEPT = 512 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    char bytes[];
};

static void use_chunk(Arena *arena, ArenaChunk *chunk) {
    arena->next = chunk->bytes;
    arena->room = chunk->size;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

// Faulting in a large graph's memory page by page takes longer than analysing it.
static void *allocate(size_t size) {
    void *memory = NULL;
    if (size < HUGE_PAGE)
        return malloc(size);
    if (posix_memalign(&memory, HUGE_PAGE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(memory, size & ~(size_t)(HUGE_PAGE - 1), MADV_HUGEPAGE);
#endif
    return memory;
}

static bool add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = allocate(sizeof *chunk + size);
    if (!chunk)
        return false;
    *chunk = (ArenaChunk){arena->chunks, size};
    arena->chunks = chunk;
    arena->reserved += size;
    use_chunk(arena, chunk);
    return true;
}

static void grow(Arena *arena, size_t needed) {
    // Writing a huge answer counts no work, and should be cancellable all the same.
    if (arena->reserved >= HUGE_PAGE)
        budget_check(arena->budget);
    size_t limit = arena->budget->limits.memory;
    size_t allowed = limit > arena->reserved ? (limit - arena->reserved) & ~(size_t)7 : 0;
    if (needed > allowed)
        give_up(arena->budget, SHAPED_LIMIT, "the graph is past the memory limit of %zu bytes",
                limit);
    size_t size = (needed + arena->reserved / 2 + FIRST_CHUNK) & ~(size_t)7;
    if (!add_chunk(arena, size < allowed ? size : allowed))
        give_up(arena->budget, SHAPED_NO_MEMORY, "out of memory");
}

void *arena_alloc_slowly(Arena *arena, size_t size) {
    size_t padded = size > SIZE_MAX / 2 ? SIZE_MAX : (size + GAP + 7) & ~(size_t)7;
    if (padded >= arena->room)
        grow(arena, padded);
    void *memory = arena->next;
    arena->next += padded;
    arena->room -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){.budget = arena->budget};
}

void arena_reset(Arena *arena) {
    size_t reserved = arena->reserved;
    bool is_kept =
        reserved <= ALWAYS_KEPT || (reserved <= MOST_KEPT && arena->room < reserved / 8 * 7);
    if (arena->chunks && !arena->chunks->previous && is_kept) {
        use_chunk(arena, arena->chunks);
        return;
    }
    arena_free(arena);
    if (reserved && is_kept)
        add_chunk(arena, reserved);
}

Str arena_str(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (Str){copy, text.size};
}

Str arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int measured = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = measured > 0 ? (size_t)measured : 0;
    char *text = arena_alloc(arena, size + 1);
    va_start(arguments, format);
    vsnprintf(text, size + 1, format, arguments);
    va_end(arguments);
    return (Str){text, size};
}
