// Inference from the outside: a graph and the caller's settings in, an analysis out.
#pragma once

#include "infer/analysis.h"

typedef Array(Str) Strs;

// A number that --bind or --input gave, and the symbol that replaces it.
typedef struct GivenSize {
    int symbol;
    int64_t size;
    const Value *input; // with `axis`, where the graph has no name for this size; else NULL
    int axis;
} GivenSize;

// Asks for an analysis with symbols in place of the given numbers, to learn which others work.
typedef struct OpenedSizes {
    Array(GivenSize) given;      // filled by the analysis
    const int64_t *replacements; // if not NULL, one for each of `given`, to fix its symbol at
} OpenedSizes;

// Each list holds an option's values as the caller wrote them.
typedef struct Settings {
    Strs inputs, values, binds, assumes, passes;
    bool freezes_initializers, trusts_declared_sizes;
    // Finds only what holds at each op in every run: nothing is assumed, declared types are not
    // trusted, no shape depends on a later op, and requirements stay in program order. No pass
    // runs.
    bool for_rewriting;
    bool keeps_rounding; // a float that some sizes would round has no formula; see rules/proviso.h
    Map custom_rules;    // an OpRule by its op's full name; these come before the dialects'
    OpenedSizes *opened; // usually NULL
} Settings;

// The registry's rows by op name. It is built once, and reused for every graph.
typedef struct RuleIndex RuleIndex;

const RuleIndex *rule_index_new(Arena *arena, const Registry *registry);

// "D0,D1,...", where `?` is unknown. Gives up with SHAPED_USAGE, naming the option.
Shape parse_shape_option(Infer *cx, const char *option, Str text);

// For a name that no symbol below index `count` has: "; did you mean `seq`?", or "".
const char *suggest_symbol(Arena *arena, const DimTable *dims, int count, Str name);

// Gives up with SHAPED_USAGE if the settings do not suit the graph.
// The analysis has its own symbols and assumptions, in `analysis->graph`, so the graph may be
// edited and analysed again.
Analysis *analyze_graph(const Graph *graph, const RuleIndex *index, const Settings *settings);
// The same for the entry function's inputs alone: no op is analysed, and no assertion assumed.
Analysis *analyze_inputs(const Graph *graph, const RuleIndex *index, const Settings *settings);
