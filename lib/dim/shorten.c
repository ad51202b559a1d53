// Shorter forms of a size that the normal form does not find. The prover relies on sums keeping the
// form they were built in, so these are applied only to sizes that go into a shape.
#include "dim/polynomial.h"

// The halves n//2 and (n + 1)//2 make n.
static Dim with_other_half(DimTable *dims, Dim dim, Dim atom) {
    const Node *half = node_of(dims, atom);
    if (!is_inexact_quotient(half) || half->operands[1] % 2 != 0)
        return DIM_UNKNOWN;
    Dim whole = dim_floor_div(dims, half->operands[0], half->operands[1] / 2);
    Dim other = dim_floor_div(dims, dim_add(dims, whole, 1), 2);
    Split split = split_by_atom(dims, dim, atom);
    Dim rest = dim_sub(dims, split.rest, dim_mul(dims, split.factor, other));
    return dim_add(dims, rest, dim_mul(dims, split.factor, whole));
}

// min(n, 3) + max(n - 3, 0) is n in either case.
static Dim by_cases(DimTable *dims, Dim dim, Dim atom) {
    if (!(PIECEWISE >> node_of(dims, atom)->kind & 1))
        return DIM_UNKNOWN;
    CaseSplit cases = cases_of(dims, dim, atom);
    if (!dim_is_node(cases.condition))
        return DIM_UNKNOWN;
    Dim yes = simplify_supposing(dims, cases.condition, cases.if_true);
    Dim no = simplify_supposing(dims, cond_not(dims, cases.condition), cases.if_false);
    return yes == no ? yes : DIM_UNKNOWN;
}

static Dim merge_terms(DimTable *dims, Dim dim, Dim unused) {
    (void)unused;
    Terms terms;
    terms_of(dims, dim, &terms);
    for (int i = terms.count - 1; i >= 0 && spend_effort(dims); i--) {
        Dim merged = with_other_half(dims, dim, monomial_at(&terms, i));
        if (!dim_is_known(merged))
            merged = by_cases(dims, dim, monomial_at(&terms, i));
        if (dim_is_known(merged) && term_count(dims, merged) < terms.count)
            return dim_merge_terms(dims, merged);
    }
    return dim;
}

Dim dim_merge_terms(DimTable *dims, Dim dim) {
    // Only terms that share a symbol can be parts of one whole.
    if (!(traits_of(dims, dim) & HAS_LOOSE_RANGE) || term_count(dims, dim) < 2)
        return dim;
    return memoised(dims, MEMO_MERGE_TERMS, merge_terms, dim, 0);
}

Dim dim_undo_division(DimTable *dims, Dim dim) {
    if (!(traits_of(dims, dim) & HAS_QUOTIENT) || !(known_traits(dims) & HAS_EQUALITY))
        return dim;
    Dim quotient = newest_atom(dims, dim, 1 << DIM_FLOOR_DIV);
    if (!dim_is_known(quotient))
        return dim;
    Dim a = node_of(dims, quotient)->operands[0], b = node_of(dims, quotient)->operands[1];
    Split split = split_by_atom(dims, dim, quotient);
    Dim times = dim_exact_div(dims, split.factor, b);
    if (!dim_is_known(times))
        return dim;
    Range remainder = dim_range(dims, dim_sub(dims, a, dim_mul(dims, b, quotient)));
    bool is_exact = remainder.min == 0 && remainder.max == 0;
    return is_exact ? dim_simpler(dims, dim, dim_add(dims, dim_mul(dims, times, a), split.rest))
                    : dim;
}

Dim dim_prune_cases(DimTable *dims, Dim dim) {
    if (!(symbols_of(dims, dim) & dims->of_facts.symbols) || !(traits_of(dims, dim) & HAS_CASES))
        return dim;
    return dim_simpler(dims, dim, dim_merge_terms(dims, dim_simplify(dims, dim)));
}

bool dim_has_long_cases(const DimTable *dims, Dim dim) {
    enum { SHORT = 3 };
    return size_of(dims, dim) > SHORT && (traits_of(dims, dim) & HAS_CASES);
}
