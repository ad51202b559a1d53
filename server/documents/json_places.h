// Where the parts of a JSON graph stand in its text. The library's reader keeps no places.
#pragma once

#include "bytes.h"

// Appends each op's text to an array of ShapedBytes, in the order of ShapedQuery's `op_number`.
// Appends nothing if the text is not JSON.
void json_graph_ops(ShapedBytes text, Bytes *ops);
// The part that a path such as `ops[3].inputs[1]` leads to, as far as it can be followed. Empty if
// the text is not JSON.
ShapedBytes json_at_path(ShapedBytes text, ShapedBytes path);
// Of an object that json_check has passed. `data` is NULL if it has no such member.
ShapedBytes json_member(ShapedBytes object, const char *key);
// Whether answers call the op by this name, which is a JSON string.
bool json_op_is_named(ShapedBytes op, ShapedBytes name);
