// Calls between functions, and which functions can be reached other than by a direct call.
#pragma once

#include "ir/graph.h"

// The attribute that names the function which this op calls directly, or NULL.
const Attr *direct_callee(const Op *op);
// That function, or NULL.
const Function *callee_of(const Graph *graph, const Op *op);
// Whether the function's body is one block that ends with a terminator.
bool is_one_block(const Function *function);
// graph_each_op for one function.
void function_each_op(const Function *function, void (*visit)(void *, const Op *), void *argument);

// By function id: whether unseen callers may pass it anything that its signature allows. That is
// so if it is public, or if anything but a direct call names it, such as `func.constant` or
// `called_computations`. The entry function's own callers are the user's, so being public does
// not make it escape.
const bool *escaping_functions(const Graph *graph);
