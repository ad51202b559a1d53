// A view of text that something else owns, usually the input buffer. Not NUL-terminated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Str {
    const char *data;
    size_t size;
} Str;

// For printf: printf("%.*s", STR_ARGS(name)).
#define STR_ARGS(text) (int)(text).size, (text).size ? (text).data : ""
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// For small functions that are given literals, whose lengths the compiler then knows.
#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE Str str_of(const char *text) {
    return (Str){text, strlen(text)};
}

// Compares the first and the last `part` bytes, which is all of them up to twice that.
ALWAYS_INLINE bool str_ends_equal(Str a, Str b, size_t part) {
    return memcmp(a.data + a.size - part, b.data + a.size - part, part) == 0 &&
           memcmp(a.data, b.data, part) == 0;
}

// Most names are short, and for those a call to memcmp costs more than the comparison.
static inline bool str_equal(Str a, Str b) {
    if (a.size != b.size)
        return false;
    if (a.size > 32)
        return memcmp(a.data, b.data, a.size) == 0;
    if (a.size >= 8)
        return a.size >= 16 ? str_ends_equal(a, b, 16) : str_ends_equal(a, b, 8);
    if (a.size >= 2)
        return a.size >= 4 ? str_ends_equal(a, b, 4) : str_ends_equal(a, b, 2);
    return a.size == 0 || a.data[0] == b.data[0];
}

ALWAYS_INLINE bool str_is(Str a, const char *text) {
    size_t size = strlen(text);
    return a.size == size && (size == 0 || memcmp(a.data, text, size) == 0);
}

ALWAYS_INLINE bool str_starts_with(Str a, const char *prefix) {
    size_t size = strlen(prefix);
    return a.size >= size && str_is((Str){a.data, size}, prefix);
}

static inline bool str_ends_with(Str a, const char *suffix) {
    size_t size = strlen(suffix);
    return a.size >= size && str_is((Str){a.data + a.size - size, size}, suffix);
}

static inline Str str_slice(Str a, size_t begin, size_t end) {
    return (Str){begin ? a.data + begin : a.data, end - begin};
}

int str_compare(Str a, Str b);
Str str_trim(Str text);
// The number of characters.
size_t str_width(Str text);
// Decodes the UTF-8 character that `text` starts with. Returns its length, or 0 if malformed.
size_t str_decode_utf8(Str text, unsigned *code_point);

// From 1. Columns count characters, and a byte order mark takes none.
typedef struct TextPosition {
    size_t line, column;
} TextPosition;

TextPosition str_position(Str text, size_t offset);
