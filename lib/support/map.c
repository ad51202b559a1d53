#include "support/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Inlines the hash, which for a name is shorter than the call to it.
#define FLATTEN __attribute__((flatten))

// The seed is an address, so that it differs between runs and an input cannot aim at collisions.
ALWAYS_INLINE uint32_t hash_key(Str key) {
    static const char seed;
    return (uint32_t)XXH3_64bits_withSeed(key.data, key.size, (uintptr_t)&seed);
}

ALWAYS_INLINE MapEntry *find(const Map *map, Str key, uint32_t hash) {
    size_t mask = map->capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        MapEntry *entry = &map->entries[i];
        if (!entry->key || (entry->hash == hash && str_equal((Str){entry->key, entry->size}, key)))
            return entry;
    }
}

__attribute__((noinline)) void map_reserve(Arena *arena, Map *map, size_t count) {
    size_t capacity = map->capacity ? map->capacity : 16;
    while (capacity / 4 * 3 < count)
        capacity *= 2;
    if (capacity == map->capacity)
        return;
    MapEntry *entries = arena_array(arena, MapEntry, capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (!map->entries[i].key)
            continue;
        size_t place = map->entries[i].hash & (capacity - 1);
        while (entries[place].key)
            place = (place + 1) & (capacity - 1);
        entries[place] = map->entries[i];
    }
    map->entries = entries;
    map->capacity = capacity;
}

Map map_copy(Arena *arena, const Map *map) {
    MapEntry *entries = arena_copy(arena, map->entries, map->capacity * sizeof(MapEntry));
    return (Map){entries, map->count, map->capacity};
}

FLATTEN void *map_get(const Map *map, Str key) {
    return map->count ? find(map, key, hash_key(key))->value : NULL;
}

ALWAYS_INLINE void **slot(Arena *arena, Map *map, Str key, bool copies_key) {
    if (map->count >= map->capacity / 4 * 3)
        map_reserve(arena, map, map->count + 1);
    uint32_t hash = hash_key(key);
    MapEntry *entry = find(map, key, hash);
    if (!entry->key) {
        const char *kept = copies_key ? arena_copy(arena, key.data, key.size) : key.data;
        *entry = (MapEntry){key.size ? kept : "", (uint32_t)key.size, hash, NULL};
        map->count++;
    }
    return &entry->value;
}

FLATTEN void **map_slot(Arena *arena, Map *map, Str key) {
    return slot(arena, map, key, false);
}

void **map_slot_copying(Arena *arena, Map *map, Str key) {
    return slot(arena, map, key, true);
}
