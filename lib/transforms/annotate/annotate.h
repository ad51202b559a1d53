// Declares in a graph the types that an analysis of it found. A format's printer then writes it.
#pragma once

#include "infer/driver.h"

// An analysis, and what it was made with, so that the graph can be analysed again.
typedef struct Analyzed {
    const Analysis *analysis;
    const RuleIndex *rules;
    const Settings *settings;
} Analyzed;

// What the settings fixed goes into the graph's interface; see interface.h.
void annotate_graph(Graph *graph, const Analyzed *analyzed);
