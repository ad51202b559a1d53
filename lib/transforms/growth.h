// Cloning and inlining copy a function's text, with any weights in it. These limits, in bytes, keep
// a simplified file in proportion to its source.
#pragma once

#include "ir/graph.h"

// Inlining only saves time, so a function that has other callers is copied only up to this size.
enum { MOST_INLINED_BYTES = 32 << 10 };

// What all copies together may add. XLA needs the clones, so this is generous.
static inline size_t allowed_growth(const Graph *graph) {
    return (1 << 20) + 2 * graph->source.size;
}

// About how many bytes a copy of the function's body would print as.
size_t printed_size(const Function *function);
