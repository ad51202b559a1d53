// Evaluates a finished analysis with numbers for some of its symbols. Formulas are rebuilt in
// separate tables, so the analysis is not changed.
#pragma once

#include "infer/analysis.h"

typedef struct Bindings {
    const Analysis *analysis;
    // The tables that the functions below return values of; the graph's own if nothing is bound.
    DimTable *dims;
    TypeTable *types;
    const Dim *values; // by symbol; NULL if nothing is bound
    int count;
    bool is_excluded; // see bind_symbols_to_test
} Bindings;

// Gives up with SHAPED_USAGE on a number outside its symbol's range, or that breaks an assumption,
// since the formulas need not hold there.
Bindings bind_symbols(const Analysis *analysis, Arena *arena, const char *const *binds,
                      size_t count);
// The same, but it takes numbers that fail one of the graph's own assertions, which the analysis
// assumed. Then `is_excluded` is set, and only requirements may be evaluated.
Bindings bind_symbols_to_test(const Analysis *analysis, Arena *arena, const char *const *binds,
                              size_t count);
bool violates_requirement(const Bindings *bindings);
// An op such as JAX's `shape_assertion`, whose first operand must be true. `op` may be NULL.
bool is_assertion(const Analysis *analysis, const Op *op);
// An expression or a condition.
Dim bound_dim(const Bindings *bindings, Dim dim);
// The same for a size, which is unknown if it comes out negative: no run has it.
Dim bound_size(const Bindings *bindings, Dim size);
const Type *bound_type(const Bindings *bindings, const Type *type);
Verdict bound_verdict(const Bindings *bindings, Verdict verdict);
