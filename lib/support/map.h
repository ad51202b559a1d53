// A hash table from bytes to pointers, in an arena. A zeroed one is empty. Keys are not copied.
#pragma once

#include "support/arena.h"

typedef struct MapEntry {
    const char *key;
    uint32_t size, hash;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// Makes room for `count` keys, so that adding them moves nothing.
void map_reserve(Arena *arena, Map *map, size_t count);
// An independent table with the same keys and values.
Map map_copy(Arena *arena, const Map *map);
// NULL if absent.
void *map_get(const Map *map, Str key);
// The address of the key's value, which is NULL for a new key. Valid until the next insertion.
void **map_slot(Arena *arena, Map *map, Str key);
// The same for a key that is about to go out of scope: a new one is copied.
void **map_slot_copying(Arena *arena, Map *map, Str key);

// Any object without padding as a key.
#define KEY_OF(object) ((Str){(const char *)&(object), sizeof(object)})

// One step of hashing a sequence of words.
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}
