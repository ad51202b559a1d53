// JSON text, checked and walked without building a tree. A value here is the span of its text.
//
// The library and the `shaped` program share this, so that JSON's syntax is written down once. It
// is not installed, and the shared library does not export it.
#pragma once

#include "shaped.h"

typedef struct JsonMistake {
    size_t offset;
    const char *why;
    bool is_too_deep; // the text may be JSON, but is nested past what cJSON reads
} JsonMistake;

// Checks the syntax, and gives the value without a byte order mark or the space around it. Strings
// may hold malformed UTF-8 and odd escapes.
bool json_validate(ShapedBytes text, ShapedBytes *value, JsonMistake *mistake);

// The first `\u0000` or half of a surrogate pair, or NULL. JSON allows both, and cJSON neither.
const char *json_find_odd_escape(ShapedBytes text);

// The rest take only parts of a text that has been validated.

static inline bool json_is(ShapedBytes value, char first) {
    return value.size && value.data[0] == first;
}

// Takes the next item off `*rest`, which starts as an array or an object. Keys lose their quotes;
// `key` is NULL for an array.
bool json_next(ShapedBytes *rest, ShapedBytes *key, ShapedBytes *value);
// The first member with this key. `data` is NULL if there is none, or if `object` is no object.
ShapedBytes json_member(ShapedBytes object, const char *key);
