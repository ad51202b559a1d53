// Loop-invariant code motion for `stablehlo.while` and `scf.for`. An op leaves its loop if its
// operands are defined outside it and its verdict is `always`, so that it is safe for zero trips.
#pragma once

#include "infer/analysis.h"

// Both return whether they changed the graph.

// Brings invariant ops to where hoist_invariants can see them: a value that is carried unchanged
// is used directly, and a call that holds such ops is inlined. Inlining a function that has other
// callers takes its size from `*spare_bytes`.
bool expose_invariants(Graph *graph, const Analysis *analysis, size_t *spare_bytes);

// The analysis must be of the graph as it is now. A verdict from before expose_invariants may rest
// on what the loop's other carried values required, which need not hold further out.
bool hoist_invariants(Graph *graph, const Analysis *analysis);

bool has_loops(const Graph *graph);
// How many ops stand inside such loops, at any depth.
size_t count_ops_in_loops(const Graph *graph);
