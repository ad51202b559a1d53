// A file as a list of pieces. Most are views of another file, so that its weights are never copied.
#pragma once

#include "support/array.h"
#include "support/buffer.h"

// Start one with `Pieces out = {arena};`.
typedef struct Pieces {
    Arena *arena;
    ShapedBytes *items;
    size_t count, capacity;
    size_t size;   // of all pieces
    Buffer copies; // the block that pieces_copy is filling
} Pieces;

// The bytes must outlive the pieces. They join the last piece if they follow it in memory.
void pieces_add(Pieces *out, Str bytes);
void pieces_copy(Pieces *out, Str bytes);
// All of them as one text, followed by a NUL that `size` does not count.
Str pieces_join(const Pieces *pieces);
