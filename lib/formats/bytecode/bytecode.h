// MLIR bytecode with the `builtin`, `vhlo` and `sdy` dialects: a StableHLO portable artifact.
#pragma once

#include "formats/read.h"

static inline bool is_bytecode(Str bytes) {
    return str_starts_with(bytes, "ML\xEFR");
}

// Fills an empty graph with the StableHLO program that `bytes` stand for. `syntaxes` are as for
// read_mlir: bytecode holds some attributes as text.
void read_bytecode(Graph *graph, Str bytes, const MlirSyntax *const *syntaxes);
// Such a graph as StableHLO text, with the same names for its values, and without locations.
void put_stablehlo_text(Buffer *out, const Graph *graph);
// Gives an argument a shape that has formulas where the file has `?`. It still prints as stored.
void name_stored_sizes(Graph *graph, Value *input, Shape shape);
