// Options make an analysis hold for some inputs only. A file that is written from it must say which
// in its interface, or it would give wrong results for the others.
#pragma once

#include "ir/edit.h"
#include "transforms/annotate/annotate.h"

// Makes a constant of each input whose elements an option fixed. Returns whether the options then
// state nothing but the inputs' shapes: no interface can say `n >= 512`, or that `k` holds `n`.
bool fix_input_values(Graph *graph, const Analyzed *analyzed);
// Whether anything in the graph calls or names the entry function, which it must have.
bool entry_has_callers(const Graph *graph);
// analyze_graph with a copy of the settings, which an analysis must be able to keep.
const Analysis *analyze_with(const Graph *graph, const RuleIndex *rules, Settings settings);
// An analysis of the graph as it is now, without the options that narrow its inputs.
const Analysis *analyze_interface(const Graph *graph, const Analyzed *analyzed);

static inline Settings without_options(const Settings *settings) {
    return (Settings){.custom_rules = settings->custom_rules};
}

// NULL if nothing reached the value, or it is newer than the analysis. `value` may be NULL.
static inline const ValueResult *result_of(const Analysis *analysis, const Value *value) {
    bool is_there =
        value && value->id < analysis->graph->value_count && analysis->values[value->id].value;
    return is_there ? &analysis->values[value->id] : NULL;
}

// A type of the analysis, in the graph's own tables. `type` may be NULL.
static inline const Type *imported_type(Editor *editor, const Analysis *analysis,
                                        const Type *type) {
    return type ? edit_import_type(editor, analysis->graph->types, type) : NULL;
}
