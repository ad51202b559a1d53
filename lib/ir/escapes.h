// Calls between functions, and which functions can be reached other than by a direct call.
#pragma once

#include "ir/graph.h"

// The attribute that names the function which this op calls directly, or NULL.
const Attr *direct_callee(const Op *op);
// That function, or NULL.
const Function *callee_of(const Graph *graph, const Op *op);
// Whether the function's body is one block that ends with a terminator.
bool is_one_block(const Function *function);

// By function id: whether it escapes, so that unseen callers may pass anything that its signature
// allows. A function escapes if it is public, or is referred to other than by a direct call, as by
// `func.constant` or `called_computations`. Being public does not make the entry function escape,
// since the user describes its inputs.
const bool *escaping_functions(const Graph *graph);
