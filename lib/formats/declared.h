// Dimensions that ONNX and JSON graphs declare as text.
#pragma once

#include "ir/graph.h"

// Only the graph's inputs introduce symbols. A name that occurs only in intermediate or output
// types, such as `unk__12`, means nothing to a caller, so such a dimension is unknown.
typedef struct DeclaredDims {
    Arena *arena;
    DimTable *dims;
    bool makes_symbols;
    bool distrusts_formulas; // ONNX: `past + 1` is just a label, and is often wrong
    Map by_text;
    Map by_formula; // the entries of `by_text` that hold a distrusted formula of an input
    // Where later text is parsed if formulas are distrusted. The algebra orders expressions by age,
    // so a formula that was merely left in `dims` could change what an analysis proves.
    DimTable *scratch;
} DeclaredDims;

// False for a placeholder such as `?`, and for a number.
bool declared_is_name(Str text);

// Parses an expression, or else makes a symbol of that name. Placeholders such as `?` and `-1` are
// unknown. `*error` is NULL, unless the text looks like an expression and is malformed.
Dim declared_dim(DeclaredDims *declared, Str text, const char **error);

// Call once the graph's inputs have been read. Each distrusted formula in their types becomes a
// symbol named after the first axis that has it, `mask_1`. From then on the same text means that
// symbol, and any other formula is unknown.
void declared_close_inputs(DeclaredDims *declared, Graph *graph, Values inputs);
