// For hooks: the affine maps that pretty forms write without `affine_map<...>` around them.
#pragma once

#include "formats/mlir/syntax.h"

// `(i, j) -> (j, i)`.
Attr mlir_bare_affine_map(MlirParser *parser);
// One expression over `names`, a list of strings: a number if it is only that, or else a map with
// those symbols and one result.
Attr mlir_affine_expression(MlirParser *parser, Attr names);
// A loop's bound: a number, or a value, which becomes an operand.
Attr mlir_affine_bound(MlirParser *parser);
// `[%i + 1, symbol(%n)]`, or the same in parentheses. Each distinct value becomes an operand, the
// dimensions before the symbols. With `groups`, an item may be `min(...)` or `max(...)` of several
// results, and `*groups` lists how many results each item has.
Attr mlir_affine_map_of_values(MlirParser *parser, Attr *groups);
