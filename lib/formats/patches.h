// Replacements in a text, for the printers of text formats.
#pragma once

#include "support/pieces.h"

typedef struct Patch {
    Str old; // a part of the text; an empty one is a place to insert at
    Str text;
    size_t serial; // insertions at one place keep the order in which they were added
} Patch;

typedef Array(Patch) Patches;

static inline void add_patch(Arena *arena, Patches *patches, Str old, Str text) {
    array_push(arena, patches, (Patch){old, text, patches->count});
}

// Writes `text` with the patches applied. Where patches overlap, only the first applies.
void apply_patches(Pieces *out, Str text, Patches *patches);
// The same, appended to a buffer.
void put_patched(Buffer *out, Str text, Patches *patches);
