// Finds the parts of a JSON text without building it, so that a graph inside a request reaches
// the library byte for byte. A value here is the span of its text.
#pragma once

#include "methods/fault.h"

// Checks the syntax, and gives the value without a byte order mark or the space around it. The
// other functions take only values that came from here.
bool json_check(ShapedBytes text, ShapedBytes *value, Problem *problem);

static inline bool json_is(ShapedBytes value, char first) {
    return value.size && value.data[0] == first;
}

// Takes the next item off `*rest`, which starts as an array or an object. Keys lose their quotes;
// `key` is NULL for an array.
bool json_next(ShapedBytes *rest, ShapedBytes *key, ShapedBytes *value);

// Appends the contents of a string, which never need more room than its text. False if it holds
// a NUL or half a surrogate pair.
bool json_add_string(Bytes *out, ShapedBytes string);
