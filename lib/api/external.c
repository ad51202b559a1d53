// The files that a model keeps its weights in.
#include "api/formats.h"
#include "api/session.h"

typedef struct Request {
    const ShapedSource *source;
    Locations locations;
} Request;

static void list_files(Shaped *shaped, void *argument) {
    Request *request = argument;
    ShapedBytes bytes = request->source->bytes;
    arena_reset(&shaped->scratch);
    const Format *format = format_row(&shaped->budget, request->source->format);
    if (format->list_external_files && bytes.size)
        format->list_external_files(&shaped->scratch, (Str){bytes.data, bytes.size},
                                    &request->locations);
}

ShapedStatus shaped_external_files(Shaped *shaped, const ShapedSource *source, ShapedPieces *out) {
    Request request = {source};
    void (*drop_pages)(ShapedBytes) = shaped->budget.drop_pages;
    shaped->budget.drop_pages = source->drop_pages;
    ShapedStatus status = session_run(shaped, NEEDS_NOTHING, list_files, &request);
    shaped->budget.drop_pages = drop_pages;
    *out = (ShapedPieces){request.locations.items, request.locations.count};
    return status;
}

typedef struct Move {
    const char *folder, *path;
} Move;

static void check_move(Shaped *shaped, void *argument) {
    const Move *move = argument;
    const Format *format = format_row(&shaped->budget, shaped->graph->format);
    if (format->check_external_data)
        format->check_external_data(shaped->graph, move->folder, move->path);
}

ShapedStatus shaped_check_external_data(Shaped *shaped, const char *folder, const char *path) {
    return session_run(shaped, NEEDS_GRAPH, check_move, &(Move){folder, path});
}
