// shaped_annotate: chooses the writer for the source's format.
#include "transforms/annotate.h"
#include "api/session.h"
#include "transforms/annotate_mlir.h"

static void annotate(Shaped *shaped, void *argument) {
    ShapedPieces *out = argument;
    if (shaped->graph->format == SHAPED_FORMAT_ONNX) {
        Pieces pieces = annotate_onnx(shaped->analysis);
        *out = (ShapedPieces){pieces.items, pieces.count};
        return;
    }
    Buffer text = {&shaped->arena};
    if (shaped->graph->format == SHAPED_FORMAT_JSON)
        write_annotated_json(&text, shaped->analysis);
    else
        write_annotated_mlir(&text, shaped->analysis);
    ShapedBytes whole = bytes_of(buffer_str(&text));
    *out = (ShapedPieces){arena_copy(&shaped->arena, &whole, sizeof whole), 1};
}

ShapedStatus shaped_annotate(Shaped *shaped, ShapedPieces *out) {
    return session_run(shaped, NEEDS_ANALYSIS, annotate, out);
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
