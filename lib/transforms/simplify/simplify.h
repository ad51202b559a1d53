// Simplifying: removes what the shapes show to be needless, above all the arithmetic on sizes.
#pragma once

#include "transforms/annotate/annotate.h"
#include "transforms/guard/guard.h"

// Edits the graph until nothing more can go, and annotates it. `analyzed` must have no errors.
// The result has a guard for each of `checks`.
void simplify_graph(Graph *graph, const Analyzed *analyzed, const InputChecks *checks);
