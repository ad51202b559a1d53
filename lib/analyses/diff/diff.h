// Whether every call that an old graph takes works on a new one, and gives results of the same
// element types and shapes.
#pragma once

#include "analyses/diff/interface.h"

typedef struct Diff {
    ShapedCompatibility verdict;
    Array(Diagnostic) changes; // errors, and notes for what breaks no caller
} Diff;

// `cx` serves only to format messages.
Diff compare_interfaces(const Infer *cx, const Interface *old, const Interface *new);
