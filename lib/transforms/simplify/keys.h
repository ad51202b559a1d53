// Keys for the simplifier's tables. They are built in its scratch buffer.
#pragma once

#include "transforms/simplify/simplifier.h"

static inline void put_word(Buffer *key, int64_t word) {
    put_str(key, KEY_OF(word));
}

static inline void put_words(Buffer *key, const void *words, int64_t count) {
    put_word(key, count);
    if (count > 0)
        put_str(key, (Str){words, (size_t)count * sizeof(int64_t)});
}

static inline Str key_text(const Simplifier *s) {
    return (Str){s->key.data, s->key.size};
}

// Enters the value, unless an available one has this key already. Returns whether it did.
static inline bool enter(Simplifier *s, Map *table, Str key, const Value *value) {
    void **slot = map_slot_copying(s->rw->cx->arena, table, key);
    bool is_first = !is_available(s->rw, *slot);
    if (is_first)
        *slot = (void *)value;
    return is_first;
}
