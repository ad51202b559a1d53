#include "support/pieces.h"

enum { BLOCK_SIZE = 16 << 10 };

void pieces_add(Pieces *out, Str bytes) {
    if (bytes.size == 0)
        return;
    out->size += bytes.size;
    size_t last = out->count - 1;
    if (out->count && out->items[last].size &&
        out->items[last].data + out->items[last].size == bytes.data)
        out->items[last].size += bytes.size;
    else
        array_push(out->arena, out, (ShapedBytes){bytes.data, bytes.size});
}

// A block never grows, since pieces point into it.
void pieces_copy(Pieces *out, Str bytes) {
    Buffer *block = &out->copies;
    if (block->capacity - block->size <= bytes.size) {
        size_t room = BLOCK_SIZE + bytes.size;
        *block = (Buffer){out->arena, arena_alloc(out->arena, room), 0, room};
    }
    put_str(block, bytes);
    pieces_add(out, (Str){block->data + block->size - bytes.size, bytes.size});
}

Str pieces_join(const Pieces *pieces) {
    Buffer text = {pieces->arena};
    buffer_reserve(&text, pieces->size + 1);
    array_each (piece, pieces) {
        put_str(&text, (Str){piece->data, piece->size});
    }
    return buffer_str(&text);
}
