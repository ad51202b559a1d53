// The graph that a transform edits, and that is then printed.
#pragma once

#include "api/session.h"
#include "transforms/annotate/annotate.h"

typedef struct Editable {
    Graph *graph;
    Analyzed analyzed;
} Editable;

// Usually the session's own. Bytecode is never written, so a graph that was read from it is printed
// as StableHLO text, and that is read and analysed. The session keeps its own graph.
Editable editable_graph(Shaped *shaped);
