// A declared op as it was read. Its sizes are expressions in a table of the document's own, whose
// symbols get their values from each use of the op.
#pragma once

#include "rules/context.h"

// In Pattern.ellipsis.
enum { NO_ELLIPSIS = -1 };

// What one operand or result looks like.
typedef struct Pattern {
    DType dtype;
    int dtype_of;   // the first operand with the same type variable, or -1
    DimList sizes;  // without `...`; a count of -1 is any rank, and DIM_UNKNOWN any size
    int ellipsis;   // how many of the sizes come before `...`
    DimList values; // of an operand's elements; a count of -1 if they are not named
} Pattern;

typedef struct Parameter {
    const char *name; // of an integer attribute
    Dim symbol;
    Dim fallback; // DIM_UNKNOWN if the op must have it
} Parameter;

typedef struct Clause {
    Cond condition;
    Str text;
} Clause;

typedef struct Signature {
    DimTable *dims;
    Array(Pattern) inputs, outputs;
    Array(Parameter) parameters;
    Array(Clause) clauses;
    bool is_pure;
} Signature;

// The rule of every declared op; the row's data is its Signature.
void infer_by_signature(Infer *cx);
// The index of a size that is one symbol alone, or -1.
int bare_symbol(const DimTable *dims, Dim size);
