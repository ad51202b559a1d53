// The graph that a transform edits, and that is then printed.
#pragma once

#include "api/session.h"
#include "transforms/annotate/annotate.h"

typedef struct Editable {
    Graph *graph;
    Analyzed analyzed;
} Editable;

static inline Editable own_graph(Shaped *shaped) {
    return (Editable){shaped->graph, {shaped->analysis, shaped->rules, &shaped->options.settings}};
}

// A stored program, in bytecode or in VHLO text, as StableHLO text.
Str stored_program_text(Graph *graph);
// Usually the session's own. A stored program's ops cannot be written back, so its StableHLO text
// is read and analysed instead. The session keeps its own graph.
Editable editable_graph(Shaped *shaped);
