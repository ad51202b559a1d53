// The strict check that text gets before cJSON, which lets much through, is given it.
#pragma once

#include "json_syntax.h"

typedef struct JsonCensus {
    // Told of each number that a double does not hold as written, such as `1.0` or a long integer.
    // `ordinal` counts all numbers from 0.
    void (*on_literal)(void *argument, size_t ordinal, ShapedBytes text);
    void *argument;
    size_t values, numbers;
    size_t string_bytes; // of all strings and keys with their quotes, each rounded up to 8
} JsonCensus;

// As json_validate, but it also refuses malformed UTF-8 and whatever cJSON cannot hold.
bool json_take_census(ShapedBytes text, JsonCensus *census, ShapedBytes *value,
                      JsonMistake *mistake);
