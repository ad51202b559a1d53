// Proofs beyond intervals. To show that a polynomial is not negative, one atom after another is
// replaced by a bound that cannot make the polynomial larger, until its interval starts at 0 or
// above.
#include "dim/polynomial.h"

enum { MOST_TRIES = 24 };

static bool prove(DimTable *dims, Dim dim);

// 1 if it is never negative, -1 if never positive, and otherwise 0.
static int sign_of(DimTable *dims, Dim dim) {
    return prove(dims, dim) ? 1 : prove(dims, dim_neg(dims, dim)) ? -1 : 0;
}

static bool prove_with(DimTable *dims, Split split, Dim replacement) {
    return prove(dims, dim_add(dims, dim_mul(dims, split.factor, replacement), split.rest));
}

// For b > 0: a - b + 1 <= b*(a//b) <= a.
static bool prove_by_quotient(DimTable *dims, Split split, const Node *quotient) {
    Dim a = quotient->operands[0], b = quotient->operands[1];
    if (dim_range(dims, b).min < 1)
        return false;
    int sign = sign_of(dims, split.factor);
    Dim bound = sign > 0 ? dim_add(dims, dim_sub(dims, a, b), 1) : a;
    if (sign == 0)
        return false;
    if (dim_is_int(b)) {
        // An integer is at least 0 if b times it is above -b.
        split.rest = dim_add(dims, dim_mul(dims, b, split.rest), b - 1);
        return prove_with(dims, split, bound);
    }
    Split multiple = {dim_exact_div(dims, split.factor, b), split.rest};
    return prove_with(dims, multiple, bound) ||
           (prove(dims, a) && prove_with(dims, split, sign > 0 ? 0 : a));
}

static bool prove_supposing(DimTable *dims, Cond condition, Dim dim) {
    if (condition == COND_FALSE)
        return true;
    Cond outer = suppose(dims, condition);
    bool is_proved = prove(dims, dim);
    dims_set_facts(dims, outer);
    return is_proved;
}

static bool prove_by_cases(DimTable *dims, Dim dim, Dim atom, Split split) {
    const Node *node = node_of(dims, atom);
    if (node->kind == DIM_MIN || node->kind == DIM_MAX) {
        int sign = sign_of(dims, split.factor);
        if (sign == (node->kind == DIM_MAX ? 1 : -1) &&
            (prove_with(dims, split, node->operands[0]) ||
             prove_with(dims, split, node->operands[1])))
            return true;
    }
    CaseSplit cases = cases_of(dims, dim, atom);
    return prove_supposing(dims, cases.condition, cases.if_true) &&
           prove_supposing(dims, cond_not(dims, cases.condition), cases.if_false);
}

// Replaces an atom by its bound. With batch >= 1, batch*seq - seq is at least 1*seq - seq.
static bool prove_by_bound(DimTable *dims, Dim dim, Dim atom) {
    Split split = split_by_atom(dims, dim, atom);
    int sign = sign_of(dims, split.factor);
    const Node *node = node_of(dims, atom);
    if (sign < 0 && node->kind == DIM_SYMBOL &&
        prove_with(dims, split, dims->symbols.items[node->operands[0]]->max))
        return true;
    Range range = dim_range(dims, atom);
    int64_t bound = sign > 0 ? range.min : range.max;
    return sign != 0 && bound != INT64_MIN && bound != INT64_MAX &&
           prove_with(dims, split, dim_of_int(bound));
}

// Tries to cancel a negative term: by its symbol's upper bound, or else by bounding a factor of a
// product that shares a symbol with it.
static bool prove_by_bounds(DimTable *dims, Dim dim, const Terms *terms) {
    uint64_t lowering = 0;
    for (int i = 0; i < terms->count; i++) {
        if (coefficient_at(terms, i) > 0)
            continue;
        lowering |= symbols_of(dims, monomial_at(terms, i));
        DimList factors = factors_at(dims, terms, i);
        const Node *last = node_of(dims, factors.at[factors.count - 1]);
        if (last->kind == DIM_SYMBOL && dim_is_node(dims->symbols.items[last->operands[0]]->max))
            return prove_by_bound(dims, dim, factors.at[factors.count - 1]);
    }
    for (int i = 0; i < terms->count; i++) {
        DimList factors = factors_at(dims, terms, i);
        if (factors.count == 1 || !(symbols_of(dims, monomial_at(terms, i)) & lowering))
            continue;
        for (int j = 0; j < factors.count; j++)
            if (prove_by_bound(dims, dim, factors.at[j]))
                return true;
        break;
    }
    return false;
}

// The k for which subtracting k*subject cancels a term, or 0. A `sign` other than 0 fixes k's sign.
static int64_t cancelling_multiple(const DimTable *dims, const Terms *terms, Dim subject,
                                   int sign) {
    Terms taken;
    terms_of(dims, subject, &taken);
    for (int j = taken.count - 1; j >= 0; j--) {
        // Trading a plain term for a quotient by a symbol brings no proof nearer.
        if (has_division(dims, subject) && !has_division(dims, monomial_at(&taken, j)))
            continue;
        for (int i = 0; i < terms->count; i++) {
            if (monomial_at(terms, i) != monomial_at(&taken, j))
                continue;
            int64_t multiple = coefficient_at(terms, i) / coefficient_at(&taken, j);
            if (multiple != 0 && (sign == 0 || (multiple > 0) == (sign > 0)))
                return multiple;
        }
    }
    return 0;
}

// Subtracts a multiple of a known relation, and recurses. Each relation is used once, and all
// combinations together get `*tries`. Equalities of symbols are skipped, since all symbols have
// been replaced by their representatives.
static bool prove_by_relations(DimTable *dims, Dim dim, uint64_t used, int *tries) {
    if (!dim_is_known(dim) || dim_range(dims, dim).min >= 0)
        return dim_is_known(dim);
    if (!(known_traits(dims) & HAS_OTHER_RELATION))
        return false;
    Terms terms;
    terms_of(dims, dim, &terms);
    spend_steps(dims, 2);
    Cond fact;
    for (size_t i = 0;
         i < 64 && *tries > 0 && has_effort(dims) && (fact = known_at(dims, i)) != COND_TRUE; i++) {
        const Node *node = node_of(dims, fact);
        if ((used >> i & 1) || !(node->traits & HAS_OTHER_RELATION) || node->kind == COND_AND)
            continue;
        Dim subject = with_representatives(dims, node->operands[0]);
        if (!(symbols_of(dims, subject) & symbols_of(dims, dim)))
            continue;
        int sign = node->kind == COND_EQ ? 0 : node->kind == COND_GE ? 1 : -1;
        int64_t multiple = cancelling_multiple(dims, &terms, subject, sign);
        if (multiple == 0 || !spend_effort(dims))
            continue;
        Dim slack = dim_sub(dims, subject, node->operands[1]);
        used |= UINT64_C(1) << i;
        --*tries;
        if (prove_by_relations(dims, dim_sub(dims, dim, dim_mul(dims, dim_of_int(multiple), slack)),
                               used, tries))
            return true;
    }
    return false;
}

static bool prove(DimTable *dims, Dim dim) {
    Range range = dim_range(dims, dim);
    if (range.min >= 0 || range.max < 0 || !dim_is_known(dim))
        return range.min >= 0;
    if (is_range_exact(dims, dim) || !spend_effort(dims) || signs_seen(dims, dim).negative)
        return false;
    Dim atom = newest_atom(dims, dim, PIECEWISE | 1 << DIM_FLOOR_DIV);
    if (dim_is_known(atom)) {
        Split split = split_by_atom(dims, dim, atom);
        const Node *node = node_of(dims, atom);
        if (node->kind == DIM_FLOOR_DIV ? prove_by_quotient(dims, split, node)
                                        : prove_by_cases(dims, dim, atom, split))
            return true;
    }
    Terms terms;
    terms_of(dims, dim, &terms);
    return prove_by_bounds(dims, dim, &terms) ||
           ((known_traits(dims) & HAS_RELATION) &&
            prove_by_relations(dims, with_representatives(dims, dim), 0, &(int){MOST_TRIES}));
}

bool proves_nonnegative(DimTable *dims, Dim dim) {
    return prove(dims, dim);
}
