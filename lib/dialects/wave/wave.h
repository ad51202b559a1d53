// Wave kernels: the ops' shapes, and which elements of each value a thread holds.
//
// A kernel comes in Wave's MLIR dialect (mlir/), or in a JSON form with plain tensors. The two
// share op names, MMA layouts and tile offsets, but each has rules of its own.
#pragma once

#include "formats/read.h"
#include "rules/rule.h"

extern const Dialect wave_dialect, wave_json_dialect;
extern const Pass thread_shapes_pass;
extern const MlirSyntax wave_syntax, normalform_syntax;

// Whether the graph's `wave` ops are the MLIR dialect's, as they still are after `shaped convert`.
bool is_in_wave_dialect(const Graph *graph);
