// Where the ops of a JSON graph stand in its text.
#pragma once

#include "base/bytes.h"

// These take values that json_check has passed, and append to an array of ShapedBytes.

// Each op's text, in the order of ShapedQuery's `op_number`.
void json_graph_ops(ShapedBytes graph, Bytes *ops);
// The op, and then those in its regions.
void json_op_and_nested(ShapedBytes op, Bytes *ops);
// What answers call the op, as a JSON string: its name, else its first result's, else its kind.
ShapedBytes json_op_name(ShapedBytes op);

// Tells a graph, which may be half typed, from the other JSON files of a project.
bool json_looks_like_graph(ShapedBytes text);
