// Reads JSON text into cJSON's nodes. cJSON's own parser lets much through that is not JSON, and
// calls malloc for each value, so the pass that checks the text also makes the tree.
#pragma once

#include "json_syntax.h"
#include "support/arena.h"

#include <cjson/cJSON.h>

// As json_validate, but it also refuses malformed UTF-8 and whatever cJSON cannot hold; then the
// result is NULL. The tree is in the arena, and its nodes differ from cJSON's own in that:
// - `prev` is not set;
// - `valueint` is where the value starts in the text, which must be under 4 GiB;
// - a number that a double does not hold as written, such as `1.0`, has its text in `valuestring`.
const cJSON *json_read_tree(Arena *arena, ShapedBytes text, ShapedBytes *value,
                            JsonMistake *mistake);

// The value that validated text starts with.
ShapedBytes json_first_value(ShapedBytes text);
