// Which functions can be reached other than by the direct calls in the graph.
#pragma once

#include "ir/graph.h"

// The attribute that names the function which this op calls directly, or NULL.
const Attr *direct_callee(const Op *op);

// By function id: whether unseen callers may pass it anything that its signature allows. That is
// so if it is public, or if anything but a direct call names it, such as `func.constant` or
// `called_computations`. The entry function's own callers are the user's, so being public does
// not make it escape.
const bool *escaping_functions(const Graph *graph);
