// Which written types of an MLIR text can take numbers for their `?`, with the program still valid.
#pragma once

#include "infer/analysis.h"

// Text to put in place of the bytes from `begin` to `end`.
typedef struct Edit {
    uint32_t begin, end;
    Str text;
} Edit;

typedef struct Refinement {
    Array(Edit) edits;  // in the order of the text
    bool *is_static;    // by value id: its written type has no `?` once they are made
    bool has_respelled; // they include the types of the analysis's Respeller
} Refinement;

Refinement refine_mlir_types(const Analysis *analysis);
