// Each printer writes a graph in the format that it was read from. Whatever no edit has changed is
// copied from the source, so a graph without edits comes out byte for byte as it went in.
#pragma once

#include "ir/graph.h"
#include "support/pieces.h"

void print_json(Pieces *out, const Graph *graph);
void print_onnx(Pieces *out, const Graph *graph);
// Gives up with SHAPED_USAGE on an edit that has no place in the text; see ir/edit.h.
void print_mlir(Pieces *out, const Graph *graph);
