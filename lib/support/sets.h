// Union-find over the numbers below a count. Each starts in a set of its own.
#pragma once

#include "support/arena.h"

typedef struct Sets {
    uint32_t *parents;
} Sets;

static inline Sets sets_new(Arena *arena, uint32_t count) {
    Sets sets = {arena_raw_array(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        sets.parents[i] = i;
    return sets;
}

// The set's representative, which is its least member.
static inline uint32_t sets_find(Sets sets, uint32_t member) {
    while (sets.parents[member] != member)
        member = sets.parents[member] = sets.parents[sets.parents[member]];
    return member;
}

// Returns the representative of the joined set.
static inline uint32_t sets_join(Sets sets, uint32_t a, uint32_t b) {
    a = sets_find(sets, a);
    b = sets_find(sets, b);
    return sets.parents[a] = sets.parents[b] = a < b ? a : b;
}
