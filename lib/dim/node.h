// The structure of an expression, for code that translates or inspects one.
#pragma once

#include "dim/dim.h"

typedef enum DimKind {
    // Atoms
    DIM_SYMBOL,    // operands: the symbol's index
    DIM_FLOOR_DIV, // a, b
    // A list of more than two is a chain down `a`: min(min(x, y), z).
    DIM_MIN,    // a, b
    DIM_MAX,    // a, b
    DIM_BCAST,  // a, b
    DIM_CHOICE, // condition, if true, if false
    // Polynomials
    DIM_PRODUCT, // two or more atoms, sorted, with repeats
    DIM_SUM,     // a constant, then pairs of a coefficient and an atom or product, sorted
    // Conditions. A comparison is of an expression without a constant term, and an integer.
    COND_EQ,
    COND_NE,
    COND_LE,
    COND_GE,
    COND_AND, // two or more conditions
    COND_OR,
    // A float among a tensor's known values (rules/real.h). Never an operand of another node.
    DIM_FRACTION, // numerator, denominator, 1 if the float is this quotient rounded
} DimKind;

typedef struct DimView {
    DimKind kind;
    int count;
    const Dim *operands;
} DimView;

// `dim` must be neither an integer nor unknown.
DimView dim_view(const DimTable *dims, Dim dim);
bool dim_has_kind(const DimTable *dims, Dim dim, DimKind kind);
// Expressions are numbered from 1 to below dims_node_count, operands first.
size_t dims_node_count(const DimTable *dims);

static inline size_t dim_index(Dim dim) {
    return (uint32_t)dim;
}

Dim dim_fraction(DimTable *dims, Dim numerator, Dim denominator, bool is_rounded);

// The value where symbol i is `values[i]`; a condition gives 0 or 1. DIM_UNKNOWN if a symbol that
// is needed has no value, or on overflow or division by zero. Builds nothing, and uses no facts.
Dim dim_evaluate(const DimTable *dims, Dim dim, const Dim *values, int count);
