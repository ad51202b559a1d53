// shaped_simplify: edits the graph, prints it, and undoes the edits.
#include "transforms/simplify/simplify.h"
#include "api/editable.h"
#include "api/formats.h"
#include "ir/edit.h"
#include "report/op_counts.h"

static void refuse_errors(Shaped *shaped) {
    array_each (diagnostic, &shaped->analysis->diagnostics) {
        if (diagnostic->severity == SEVERITY_ERROR)
            give_up(&shaped->budget, SHAPED_USAGE, "a graph with errors cannot be simplified: %.*s",
                    STR_ARGS(diagnostic->message));
    }
}

static void simplify(Shaped *shaped, void *out) {
    refuse_errors(shaped);
    if (shaped->graph->has_unread_uses)
        give_up(&shaped->budget, SHAPED_USAGE, "a model with `training_info` cannot be simplified");
    Editable editable = editable_graph(shaped);
    Graph *graph = editable.graph;
    OpCounts before = count_ops(graph);
    InputChecks checks = input_checks(shaped->graph, shaped->rules, &shaped->options.settings);
    simplify_graph(graph, &editable.analyzed, &checks);
    Buffer table = {graph->arena};
    write_op_counts(&table, graph, before, count_ops(graph));
    Pieces pieces = print_graph(graph);
    *(ShapedSimplified *)out =
        (ShapedSimplified){{pieces.items, pieces.count}, bytes_of(buffer_str(&table))};
}

ShapedStatus shaped_simplify(Shaped *shaped, ShapedSimplified *out) {
    ShapedStatus status = session_run(shaped, NEEDS_ANALYSIS, simplify, out);
    if (shaped->graph)
        edit_undo_all(shaped->graph); // later calls are about the graph that was analysed
    return status;
}
