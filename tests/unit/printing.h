// For tests of editing: reading a graph to edit, and printing it.
#pragma once

#include "api/formats.h"
#include "api/session.h"
#include "check.h"
#include "ir/edit.h"

// The graph lives in `shaped`, and `bytes` must outlive it.
Graph *read_graph_from(Shaped *shaped, ShapedFormat format, Str bytes);
Str printed(const Graph *graph);
// The path is from the project's root, unless it is absolute.
Str file_bytes(Arena *arena, const char *path);
// The last value of that name, in any region.
Value *value_called(const Graph *graph, const char *name);
