// The linalg dialect. A structured op is a nest of loops, with an affine map for each operand from
// the loops to a position in it. Its last operands are destinations, which give the results'
// shapes.
#pragma once

#include "dialects/mlir/mlir.h"
#include "formats/mlir/syntax.h"

extern const Dialect linalg_dialect;
extern const MlirSyntax linalg_syntax, tensor_pack_syntax;

// structured.c

// The one rule of all structured ops. `maps` has one for each operand.
void infer_structured(Infer *cx, const AffineMap *const *maps, int destination_count);
// The op's last `count` operands are its destinations. Gives each result the type of its
// destination, and states the effect of an op on memrefs.
void set_destination_results(Infer *cx, int count);

// named.c

// A map from `loop_count` loops to `count` of them: those in `loops`, or the first if that is NULL.
const AffineMap *projection_map(Infer *cx, int loop_count, const int *loops, int count);
extern const OpRule linalg_named_rules[];
// For an op that has the attribute `indexing_maps`.
void infer_from_listed_maps(Infer *cx, int destination_count);
// All operands have the destination's shape, but for scalars.
void infer_same_position(Infer *cx);
// The verdict on an op whose body is not written but named, such as "arith.divsi" or "div".
void check_named_body(Infer *cx, Str name);

// pack.c: `pack` and `unpack`, which the tensor dialect had up to MLIR 20.

extern const OpRule linalg_pack_rules[];
