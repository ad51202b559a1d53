// Direct calls between MLIR functions.
#pragma once

#include "ir/graph.h"

// The attribute that names the function which this op calls directly, or NULL.
const Attr *direct_callee(const Op *op);
// That function, or NULL.
const Function *callee_of(const Graph *graph, const Op *op);
// Whether the function's body is one block that ends with a terminator.
bool is_one_block(const Function *function);
