// Inference from the outside: a graph and the caller's settings in, an analysis out.
#pragma once

#include "infer/analysis.h"

typedef Array(Str) Strs;

// Each list holds an option's values as the caller wrote them.
typedef struct Settings {
    Strs inputs, values, binds, assumes, passes;
    bool freezes_initializers;
    Map custom_rules; // an OpRule by its op's full name; these come before the dialects'
} Settings;

// The registry's rows by op name. Making it is the one cost that graphs share.
typedef struct RuleIndex RuleIndex;

const RuleIndex *rule_index_new(Arena *arena, const Registry *registry);

// "D0,D1,...", where `?` is unknown. Gives up with SHAPED_USAGE, naming the option.
Shape parse_shape_option(Infer *cx, const char *option, Str text);

// Gives up with SHAPED_USAGE if the settings do not suit the graph. A graph is analysed once.
Analysis *analyze_graph(const Graph *graph, const RuleIndex *index, const Settings *settings);
