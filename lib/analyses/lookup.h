// Finds a value or an op of a finished analysis: by its name, or by its place in MLIR text.
#pragma once

#include "infer/analysis.h"
#include "ir/uses.h"

typedef struct Lookup Lookup;

typedef struct Subject {
    const ValueResult *value; // NULL if the subject is an op
    const Op *op;             // the op, or the one that makes the value, if any
    Span span;                // the text that names it
} Subject;

// Each index is made in the graph's arena when it is first needed.
Lookup *lookup_new(const Analysis *analysis);
const UseDef *lookup_uses(Lookup *lookup);
// Gives up with SHAPED_NOT_FOUND if the query names nothing.
Subject lookup_subject(Lookup *lookup, const ShapedQuery *query, Arena *scratch);
