// Which functions can be reached other than by a direct call.
#pragma once

#include "ir/calls.h"

// By function id: whether it escapes, so that unseen callers may pass anything that its signature
// allows. A function escapes if it is public, or is referred to other than by a direct call, as by
// `func.constant` or `called_computations`. Being public does not make the entry function escape,
// since the user describes its inputs.
const bool *escaping_functions(const Graph *graph);
