// Reading less than a whole file of MLIR text. JSON graphs spell types and affine maps as MLIR
// does.
#pragma once

#include "formats/mlir/syntax.h"

// A memref, or else an opaque type of exactly this spelling, with what parameters can be read.
const Type *mlir_type_spelled(TypeTable *types, Str text);
// NULL if the text is no affine map or set.
const AffineMap *mlir_affine_map_spelled(TypeTable *types, Str text);
// A parser at the start of the graph's source, for a caller that reads parts of it again.
MlirParser *mlir_parser_for(Graph *graph, const MlirSyntax *const *syntaxes);
