// JSON text to a cJSON tree in the arena, held to the standard where cJSON is lax.
#pragma once

#include "json_syntax.h"
#include "support/buffer.h"

#include <cjson/cJSON.h>

typedef struct JsonDocument {
    Arena *arena;
    const cJSON *root;
    ShapedBytes text; // of the root; json_next walks it in step with the tree
} JsonDocument;

// Gives up on malformed text, with its line and column. The tree points into `text`.
JsonDocument json_parse(Arena *arena, Str text);

// Written as an integer, and short enough that `valuedouble` is exact.
static inline bool json_is_small_integer(const cJSON *node) {
    return node->type == cJSON_Number && !node->valuestring;
}

// Any other number as it was written, which tells `1.0` from `1` and loses no digit.
static inline Str json_number_text(const cJSON *number) {
    return str_of(number->valuestring);
}

// Where a node is, as a path such as `ops[3].inputs[1]` and as a part of the text. The path takes a
// search of the document, so it is for messages only.
Str json_path(const JsonDocument *document, const cJSON *node);
ShapedBytes json_node_text(const JsonDocument *document, const cJSON *node);
_Noreturn void json_refuse(const JsonDocument *document, const cJSON *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// The node on one line, with its numbers as they were written.
void put_json(Buffer *out, const cJSON *node);
