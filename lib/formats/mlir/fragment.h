// One type or affine map in MLIR's spelling, from outside an MLIR file: JSON graphs write them so.
#pragma once

#include "ir/attr.h"

// A memref, or else an opaque type of exactly this spelling, with what parameters can be read.
const Type *mlir_type_spelled(TypeTable *types, Str text);
// NULL if the text is no affine map or set.
const AffineMap *mlir_affine_map_spelled(TypeTable *types, Str text);
