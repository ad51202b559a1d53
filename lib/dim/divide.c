// Division. In normal form a quotient by a number k has a numerator with a positive first
// coefficient, no multiple of k among its coefficients, no factor shared with k, a constant in
// [0, k), and no other such quotient that could be merged into it.
#include "dim/polynomial.h"

// (n//a + rest)//k is (n + a*rest)//(a*k), and -(n//a) is (a - 1 - n)//a.
static Dim merge_inner_quotient(DimTable *dims, Dim a, const Terms *terms, int64_t divisor) {
    for (int i = terms->count - 1; i >= 0; i--) {
        const Node *inner = node_of(dims, monomial_at(terms, i));
        int64_t sign = coefficient_at(terms, i);
        if (!is_inexact_quotient(inner) || (sign != 1 && sign != -1))
            continue;
        Dim numerator = inner->operands[0], by = inner->operands[1];
        Dim rest = dim_sub(dims, a, dim_mul(dims, sign, monomial_at(terms, i)));
        if (sign < 0)
            numerator = dim_sub(dims, by - 1, numerator);
        return dim_floor_div(dims, dim_add(dims, numerator, dim_mul(dims, by, rest)),
                             dim_mul(dims, by, divisor));
    }
    return DIM_UNKNOWN;
}

static Dim divide_by_number(DimTable *dims, Dim a, int64_t divisor) {
    Terms terms;
    terms_of(dims, a, &terms);
    Dim whole = dim_add(dims, divisible_terms(dims, a, divisor),
                        dim_of_int(floor_of(terms.constant, divisor)));
    if (whole != 0) {
        Dim rest = dim_sub(dims, a, dim_mul(dims, whole, divisor));
        return dim_add(dims, whole, dim_floor_div(dims, rest, divisor));
    }
    int64_t shared = gcd(content_of(&terms), divisor);
    if (shared > 1)
        return dim_floor_div(
            dims, dim_add(dims, divisible_terms(dims, a, shared), terms.constant / shared),
            divisor / shared);
    Dim merged = merge_inner_quotient(dims, a, &terms, divisor);
    if (dim_is_known(merged))
        return merged;
    if (coefficient_at(&terms, 0) < 0)
        return dim_neg(dims, dim_floor_div(dims, dim_sub(dims, divisor - 1, a), divisor));
    Range range = dim_range(dims, a);
    if (range.min != INT64_MIN && range.max != INT64_MAX &&
        floor_of(range.min, divisor) == floor_of(range.max, divisor))
        return dim_of_int(floor_of(range.min, divisor));
    return intern_pair(dims, DIM_FLOOR_DIV, a, divisor);
}

// A number above 1, an atom or a sum that divides both exactly; DIM_UNKNOWN if none is found.
static Dim shared_factor(DimTable *dims, Dim a, Dim b) {
    Terms top, bottom;
    terms_of(dims, a, &top);
    terms_of(dims, b, &bottom);
    int64_t content = gcd(content_of(&bottom), bottom.constant);
    int64_t shared = a == INT64_MIN ? 1 : gcd(gcd(content_of(&top), top.constant), content);
    if (shared > 1)
        return shared;
    for (Dim rest = dim_exact_div(dims, b, content); dim_is_node(rest);) {
        Dim atom = common_atom(dims, rest), factor = dim_is_known(atom) ? atom : rest;
        if (dim_is_known(dim_exact_div(dims, a, factor)))
            return factor;
        rest = dim_exact_div(dims, rest, factor);
    }
    return DIM_UNKNOWN;
}

static Dim divide_by_expression(DimTable *dims, Dim a, Dim b) {
    Dim exact = dim_exact_div(dims, a, b);
    if (dim_is_known(exact))
        return exact;
    Dim shared = shared_factor(dims, a, b);
    if (dim_is_known(shared))
        return dim_floor_div(dims, dim_exact_div(dims, a, shared), dim_exact_div(dims, b, shared));
    Split multiple = split_by_atom(dims, a, b); // (m + 2*n)//n is m//n + 2
    if (multiple.factor != 0 && dim_is_known(multiple.factor))
        return dim_add(dims, multiple.factor, dim_floor_div(dims, multiple.rest, b));
    if (!are_independent(dims, a, b) && proves_nonnegative(dims, a) &&
        cond_lt(dims, a, b) == COND_TRUE)
        return 0;
    return intern_pair(dims, DIM_FLOOR_DIV, a, b);
}

static Dim floor_divide(DimTable *dims, Dim a, Dim b) {
    if (!dim_is_int(b))
        return divide_by_expression(dims, a, b);
    if (b < 0)
        return dim_floor_div(dims, dim_neg(dims, a), dim_neg(dims, b));
    return divide_by_number(dims, a, b);
}

Dim dim_floor_div(DimTable *dims, Dim a, Dim b) {
    if (b == 1)
        return a;
    if (!dim_is_known(a) || !dim_is_known(b) || b == 0)
        return DIM_UNKNOWN;
    if (dim_is_int(a) && b > 0)
        return dim_of_int(floor_of(a, b));
    return memoised(dims, MEMO_FLOOR_DIV, floor_divide, a, b);
}

Dim dim_mod(DimTable *dims, Dim a, Dim b) {
    return dim_sub(dims, a, dim_mul(dims, b, dim_floor_div(dims, a, b)));
}

Dim dim_ceil_div(DimTable *dims, Dim a, Dim b) {
    if (dim_is_int(a) && b > 0)
        return dim_of_int(ceiling_of(a, b));
    Dim exact = dim_is_int(b) ? DIM_UNKNOWN : dim_exact_div(dims, a, b);
    if (dim_is_known(exact))
        return exact;
    if (cond_ge(dims, b, 0) == COND_TRUE)
        return dim_floor_div(dims, dim_add(dims, a, dim_sub(dims, b, 1)), b);
    return dim_neg(dims, dim_floor_div(dims, dim_neg(dims, a), b));
}

// Exporters write a window's count as (size - 1)/stride + 1, so this is common. Rounding up and
// down are known to differ here, which spares the proofs that dim_choice would try.
static Dim truncate_by_number(DimTable *dims, Dim a, Dim b) {
    Cond is_natural = cond_ge(dims, a, 0);
    Range range = dim_range(dims, a);
    Dim down = dim_floor_div(dims, a, b);
    if (is_natural == COND_TRUE || !dim_is_known(down))
        return down;
    if (range.min > -b)
        return dim_max(dims, down, 0);
    Dim up = dim_ceil_div(dims, a, b);
    if (is_natural == COND_FALSE || range.max <= 0 || up == down)
        return up;
    return plain_choice(dims, is_natural, down, up);
}

Dim dim_trunc_div(DimTable *dims, Dim a, Dim b) {
    if (dim_is_int(a) && b > 0)
        return dim_of_int(a / b);
    if (b > 0)
        return truncate_by_number(dims, a, b);
    Cond a_is_natural = cond_ge(dims, a, 0), b_is_natural = cond_ge(dims, b, 0);
    if (a_is_natural == COND_TRUE && b_is_natural == COND_TRUE)
        return dim_floor_div(dims, a, b);
    Dim down = dim_floor_div(dims, a, b), up = dim_ceil_div(dims, a, b);
    Dim by_negative =
        b_is_natural == COND_TRUE ? 0 : dim_choice(dims, cond_le(dims, a, 0), down, up);
    return dim_choice(dims, b_is_natural, dim_choice(dims, a_is_natural, down, up), by_negative);
}

Dim dim_trunc_mod(DimTable *dims, Dim a, Dim b) {
    return dim_sub(dims, a, dim_mul(dims, b, dim_trunc_div(dims, a, b)));
}
