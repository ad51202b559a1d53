// The internals of a Shaped, for the files that implement shaped.h.
#pragma once

#include "analyses/lookup.h"
#include "api/options.h"
#include "infer/analysis.h"
#include "infer/driver.h"

typedef enum TextKind {
    TEXT_ANSWER,
    TEXT_TABLE,
    TEXT_COLOURED_TABLE,
    TEXT_OVERVIEW,
    TEXT_COLOURED_OVERVIEW,
    TEXT_DOT,
    TEXT_GRAPH,
    TEXT_STABLEHLO,
    TEXT_KIND_COUNT,
} TextKind;

typedef struct KeptText {
    Str text;
    size_t diagnostics; // how many there were; a check may add more
} KeptText;

typedef struct Listing Listing;

// What has been made from the current graph, and is dropped with it.
typedef struct Derived {
    Lookup *lookup;
    Listing *listing;
    KeptText texts[TEXT_KIND_COUNT];
} Derived;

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
    const bool *selected; // see select_values
    Derived derived;
};

typedef enum SessionNeeds { NEEDS_NOTHING, NEEDS_GRAPH, NEEDS_ANALYSIS } SessionNeeds;

// Runs `work` as one public call: a give_up inside it ends here, as the status returned.
ShapedStatus session_run(Shaped *shaped, SessionNeeds needs, void (*work)(Shaped *, void *),
                         void *argument);

// shaped_analyze without the suggestions of size_help.h. `opened` is usually NULL.
void session_analyze(Shaped *shaped, const ShapedSource *source, const ShapedOptions *options,
                     OpenedSizes *opened);

static inline ShapedBytes bytes_of(Str text) {
    return (ShapedBytes){text.data, text.size};
}
