// shaped_annotate: edits the graph, prints it, and undoes the edits.
#include "transforms/annotate/annotate.h"
#include "api/editable.h"
#include "api/formats.h"
#include "formats/onnx/relocate.h"
#include "ir/edit.h"

static void annotate(Shaped *shaped, void *out) {
    Editable editable = editable_graph(shaped);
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

typedef struct Move {
    const char *folder, *path;
} Move;

static void check_move(Shaped *shaped, void *argument) {
    const Move *move = argument;
    if (shaped->graph->format == SHAPED_FORMAT_ONNX)
        check_external_data(shaped->graph, move->folder, move->path);
}

ShapedStatus shaped_check_external_data(Shaped *shaped, const char *folder, const char *path) {
    return session_run(shaped, NEEDS_GRAPH, check_move, &(Move){folder, path});
}
