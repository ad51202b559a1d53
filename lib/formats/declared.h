// Dimensions that ONNX and JSON graphs declare as text.
#pragma once

#include "dim/dim.h"
#include "support/map.h"

// Only the graph's inputs introduce symbols. A name that nothing but an intermediate or output
// type uses (`unk__12`) is no size that a caller knows, so such a dimension is unknown.
typedef struct DeclaredDims {
    Arena *arena;
    DimTable *dims;
    bool makes_symbols;
    Map by_text;
} DeclaredDims;

// An expression, else a symbol with that name. Placeholders such as `?` and `-1` are unknown.
// If the text was meant as an expression and is none, `*error` says why; else it is NULL.
Dim declared_dim(DeclaredDims *declared, Str text, const char **error);
