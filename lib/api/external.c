// shaped_external_files. Only ONNX keeps weights in other files.
#include "api/session.h"
#include "formats/onnx/relocate.h"

typedef struct Request {
    const ShapedSource *source;
    Locations locations;
} Request;

static void list_files(Shaped *shaped, void *argument) {
    Request *request = argument;
    ShapedBytes bytes = request->source->bytes;
    arena_reset(&shaped->scratch);
    if (request->source->format == SHAPED_FORMAT_ONNX && bytes.size)
        list_external_files(&shaped->scratch, (Str){bytes.data, bytes.size}, &request->locations);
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
