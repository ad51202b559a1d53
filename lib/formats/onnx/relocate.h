// The files that an ONNX model keeps its weights in.
#pragma once

#include "ir/graph.h"

typedef Array(ShapedBytes) Locations;

// Appends each distinct `location` in the model, wherever its tensor is.
void list_external_files(Arena *arena, Str model, Locations *out);
// Gives up with SHAPED_USAGE if the model, read from `folder` and saved as `path`, would not find
// the external data that it finds now.
void check_external_data(const Graph *graph, const char *folder, const char *path);
