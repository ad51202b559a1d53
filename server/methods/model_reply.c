// Sends a whole model as the result of a call.
#include "methods/methods.h"

// Weights go from the mapped file to the output this much at a time.
enum { WINDOW_SIZE = 4 << 20 };

// Mapped pages stay resident once they are read, so they are dropped after each window.
static bool write_pieces(Call *call, ShapedPieces pieces) {
    size_t held = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        for (ShapedBytes rest = pieces.items[i]; rest.size;) {
            size_t size = rest.size < WINDOW_SIZE ? rest.size : WINDOW_SIZE;
            if (!call_write(call, (ShapedBytes){rest.data, size}))
                return false;
            rest = view_from(rest, size);
            held += size;
            if (call->source.drop_pages && held >= WINDOW_SIZE) {
                call->source.drop_pages(call->source.bytes);
                held = 0;
            }
        }
    }
    return true;
}

static bool check_destination(Call *call, const char *path) {
    const char *folder = call->source.folder;
    return !folder || !path ||
           call_check(call, call->shaped, shaped_check_external_data(call->shaped, folder, path));
}

bool call_reply_model(Call *call, ShapedPieces pieces) {
    bool is_text = shaped_format_info(call->source.format)->is_written_as_mlir;
    call_begin(call, is_text ? MEDIA_MLIR : media_type_of(call->source.format));
    return check_destination(call, call->output_paths[0]) &&
           check_destination(call, call->output_paths[1]) && write_pieces(call, pieces);
}
