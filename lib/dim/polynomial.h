// An expression as a sum of terms, for the files of the algebra.
#pragma once

#include "dim/table.h"

// Any known expression seen as a polynomial. It may point into itself: do not copy one.
typedef struct Terms {
    int64_t constant;
    int count;
    const Dim *pairs;
    Dim only[2];
} Terms;

static inline void terms_of(const DimTable *dims, Dim dim, Terms *terms) {
    if (dim_is_int(dim)) {
        *terms = (Terms){dim, 0, terms->only};
    } else if (node_of(dims, dim)->kind == DIM_SUM) {
        const Node *node = node_of(dims, dim);
        *terms = (Terms){node->operands[0], node->count / 2, node->operands + 1};
    } else {
        *terms = (Terms){0, 1, terms->only, {1, dim}};
    }
}

static inline int term_count(const DimTable *dims, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    return terms.count;
}

static inline int64_t coefficient_at(const Terms *terms, int index) {
    return terms->pairs[2 * index];
}

static inline Dim monomial_at(const Terms *terms, int index) {
    return terms->pairs[2 * index + 1];
}

static inline DimList factors_at(const DimTable *dims, const Terms *terms, int index) {
    return flattened(dims, &terms->pairs[2 * index + 1], DIM_PRODUCT);
}

// factor*atom + rest, where `rest` has no term with the atom. `factor` has it if it is squared.
typedef struct Split {
    Dim factor, rest;
} Split;

Split split_by_atom(DimTable *dims, Dim dim, Dim atom);
// The newest atom of the polynomial whose kind is in the set; DIM_UNKNOWN if there is none.
Dim newest_atom(const DimTable *dims, Dim dim, unsigned kinds);
// An atom that every term has, or DIM_UNKNOWN.
Dim common_atom(const DimTable *dims, Dim dim);
// The greatest common divisor of the coefficients, the constant aside.
int64_t content_of(const Terms *terms);
// The terms whose coefficient is a multiple of `divisor`, divided by it. The other terms and the
// constant are dropped: for 4*a + 3*b + 8 and 2, this is 2*a.
Dim divisible_terms(DimTable *dims, Dim dim, int64_t divisor);
int64_t gcd(int64_t a, int64_t b);

// `b` is positive.
static inline int64_t floor_of(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static inline int64_t ceiling_of(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}
