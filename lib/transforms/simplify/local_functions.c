// ONNX's local functions: one goes when the last op that called it has gone.
#include "transforms/simplify/simplifier.h"

typedef struct CallCounts {
    Graph *graph;
    size_t *by_kind;
    Array(const Function *) uncalled;
} CallCounts;

static void note_if_uncalled(CallCounts *counts, const OpKind *kind) {
    const Function *function =
        counts->by_kind[kind->id] ? NULL : graph_find_function(counts->graph, kind->name);
    if (function && function->has_body)
        array_push(counts->graph->arena, &counts->uncalled, function);
}

static void add_call(void *argument, const Op *op) {
    CallCounts *counts = argument;
    counts->by_kind[op->kind->id]++;
}

static void remove_call(void *argument, const Op *op) {
    CallCounts *counts = argument;
    counts->by_kind[op->kind->id]--;
    note_if_uncalled(counts, op->kind);
}

// A function that the source never calls has no kind, and stays.
void drop_uncalled_local_functions(Graph *graph) {
    if (!graph->functions_are_op_kinds || graph->functions.count < 2)
        return;
    CallCounts counts = {graph, arena_array(graph->arena, size_t, graph->kinds.count)};
    graph_each_op(graph, add_call, &counts);
    array_each (kind, &graph->kinds) {
        note_if_uncalled(&counts, *kind);
    }
    while (counts.uncalled.count) {
        const Function *function = counts.uncalled.items[--counts.uncalled.count];
        function_each_op(function, remove_call, &counts);
        edit_erase_function(editor_of(graph), function);
    }
}
