// shaped_annotate: edits the graph, prints it, and undoes the edits.
#include "transforms/annotate/annotate.h"
#include "api/editable.h"
#include "api/formats.h"
#include "ir/edit.h"

static void annotate(Shaped *shaped, void *out) {
    // VHLO text can take comments, and so stays in its own form.
    Editable editable = shaped->graph->bytecode ? editable_graph(shaped) : own_graph(shaped);
    annotate_graph(editable.graph, &editable.analyzed);
    Pieces pieces = print_graph(editable.graph);
    *(ShapedPieces *)out = (ShapedPieces){pieces.items, pieces.count};
}

ShapedStatus shaped_annotate(Shaped *shaped, ShapedPieces *out) {
    ShapedStatus status = session_run(shaped, NEEDS_ANALYSIS, annotate, out);
    if (shaped->graph)
        edit_undo_all(shaped->graph); // later calls are about the graph that was analysed
    return status;
}
