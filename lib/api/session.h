// What stands behind a Shaped, for the files that implement shaped.h.
#pragma once

#include "api/options.h"
#include "infer/analysis.h"
#include "infer/driver.h"

struct Shaped {
    Budget budget;
    Arena arena;
    Arena lasting; // holds `rules`, which outlives any one graph
    Arena scratch; // holds what the last query made
    const RuleIndex *rules;
    Str source;         // also where it could not be read
    Graph *graph;       // NULL until one has been read
    Analysis *analysis; // NULL until it has been analysed
    Options options;
    const bool *selected;  // see select_values
    struct Lookup *lookup; // made by the first query
};

typedef enum SessionNeeds { NEEDS_NOTHING, NEEDS_GRAPH, NEEDS_ANALYSIS } SessionNeeds;

// Runs `work` as one public call: a give_up inside it ends here, as the status returned.
ShapedStatus session_run(Shaped *shaped, SessionNeeds needs, void (*work)(Shaped *, void *),
                         void *argument);

static inline ShapedBytes bytes_of(Str text) {
    return (ShapedBytes){text.data, text.size};
}
