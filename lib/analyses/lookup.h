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

// One of the values, or of the ops, that share a name, as those of different regions may.
typedef struct Named {
    uint32_t id;
    const struct Named *next;
} Named;

// Each index is made in the graph's arena when it is first needed.
Lookup *lookup_new(const Analysis *analysis);
const UseDef *lookup_uses(Lookup *lookup);
// All values of a name, or NULL. A leading `%` may be left out, since shells and URLs make it
// awkward.
const Named *lookup_values(Lookup *lookup, Str name);
// The value of this name at the top level, or else the first of that name.
const ValueResult *lookup_value(Lookup *lookup, Str name);
// For a name that no value has: "; did you mean `x`?", or "".
const char *suggest_value(Lookup *lookup, Str name, Arena *arena);
// Gives up with SHAPED_NOT_FOUND if the query names nothing.
Subject lookup_subject(Lookup *lookup, const ShapedQuery *query, Arena *scratch);
