// Text built by appending, in an arena. Start one with `Buffer out = {arena};`.
#pragma once

#include "support/arena.h"

typedef struct Buffer {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *out, size_t more);

// Makes room for `more` bytes, and returns where they go.
ALWAYS_INLINE char *buffer_reserve(Buffer *out, size_t more) {
    if (__builtin_expect(out->capacity - out->size <= more, 0))
        buffer_grow(out, more);
    return out->data + out->size;
}

ALWAYS_INLINE void put_str(Buffer *out, Str text) {
    if (text.size)
        memcpy(buffer_reserve(out, text.size), text.data, text.size);
    out->size += text.size;
}

ALWAYS_INLINE void put_text(Buffer *out, const char *text) {
    put_str(out, str_of(text));
}

ALWAYS_INLINE void put_char(Buffer *out, char c) {
    *buffer_reserve(out, 1) = c;
    out->size++;
}

// What has been written, followed by a NUL that `size` does not count.
static inline Str buffer_str(Buffer *out) {
    *buffer_reserve(out, 1) = '\0';
    return (Str){out->data, out->size};
}

void put_int(Buffer *out, int64_t number);
void put_spaces(Buffer *out, size_t count);
// With quotes. Malformed UTF-8 becomes U+FFFD.
void put_json_string(Buffer *out, Str text);
// A number, or a decimal string where a double would not hold it exactly.
void put_json_int(Buffer *out, int64_t number);
// Users' text for a terminal or a one-line comment: control characters become escapes.
void put_printable(Buffer *out, Str text);
