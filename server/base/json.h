// The library's walk over JSON text, with the server's problems and buffers. Requests are never
// built into a tree, so that a graph inside one reaches the library byte for byte.
#pragma once

#include "base/fault.h"
#include "json_syntax.h"

// json_validate, which must pass a text before any other function is given a part of it.
bool json_check(ShapedBytes text, ShapedBytes *value, Problem *problem);

// Appends the contents of a string, which never need more room than its text. False if it holds
// a NUL or half a surrogate pair.
bool json_add_string(Bytes *out, ShapedBytes string);
