#include "support/array.h"

void *array_grown(Arena *arena, const void *items, size_t count, size_t *capacity, size_t wanted,
                  size_t item_size) {
    size_t doubled = *capacity ? 2 * *capacity : 4;
    size_t grown = wanted > doubled ? wanted : doubled;
    void *moved = arena_alloc(arena, arena_bytes(grown, item_size));
    if (count)
        memcpy(moved, items, count * item_size);
    *capacity = grown;
    return moved;
}
