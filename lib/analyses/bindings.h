// A finished analysis seen with numbers for some of its symbols. Formulas are built again in
// tables of their own, so the analysis stays as it is.
#pragma once

#include "infer/analysis.h"

typedef struct Bindings {
    const Analysis *analysis;
    // Print what the functions below return with these. The graph's own, if nothing is bound.
    DimTable *dims;
    TypeTable *types;
    const Dim *values; // by symbol; NULL if nothing is bound
    int count;
} Bindings;

// Gives up with SHAPED_USAGE on numbers that the formulas are not promised for: those outside a
// symbol's range, or against something that was assumed.
Bindings bind_symbols(const Analysis *analysis, Arena *arena, const char *const *binds,
                      size_t count);
// An expression or a condition.
Dim bound_dim(const Bindings *bindings, Dim dim);
// The same for a size, which is unknown if it comes out negative: no run has it.
Dim bound_size(const Bindings *bindings, Dim size);
const Type *bound_type(const Bindings *bindings, const Type *type);
Verdict bound_verdict(const Bindings *bindings, Verdict verdict);
