// Comparisons. One that stays open is rewritten towards what a person would write: a bound on a
// symbol rather than on a quotient, a minimum or a product of it.
#include "dim/polynomial.h"

typedef Cond (*Test)(DimTable *dims, Dim dim);

static Cond is_nonnegative(DimTable *dims, Dim dim) {
    return cond_le(dims, 0, dim);
}

static Cond is_zero(DimTable *dims, Dim dim) {
    return cond_eq(dims, dim, 0);
}

static Cond test_supposing(DimTable *dims, Cond condition, Test test, Dim dim) {
    Cond outer = suppose(dims, condition), result = test(dims, dim);
    dims_set_facts(dims, outer);
    return result;
}

// Applies `test` to both cases of a piecewise atom. DIM_UNKNOWN unless the result is short.
static Cond test_by_cases(DimTable *dims, Test test, Dim dim) {
    Dim atom = newest_atom(dims, dim, PIECEWISE);
    if (!dim_is_known(atom) || !spend_effort(dims))
        return DIM_UNKNOWN;
    CaseSplit cases = cases_of(dims, dim, atom);
    if (!dim_is_known(cases.condition))
        return DIM_UNKNOWN;
    if (dim_is_int(cases.condition))
        return test(dims, cases.condition ? cases.if_true : cases.if_false);
    Cond opposite = cond_not(dims, cases.condition);
    Cond yes = test_supposing(dims, cases.condition, test, cases.if_true);
    Cond no = test_supposing(dims, opposite, test, cases.if_false);
    if (yes == no)
        return yes;
    if (dim_is_int(yes))
        return yes ? cond_or(dims, cases.condition, no) : cond_and(dims, opposite, no);
    if (dim_is_int(no))
        return no ? cond_or(dims, opposite, yes) : cond_and(dims, cases.condition, yes);
    return DIM_UNKNOWN;
}

// scale*subject + constant, where the subject's coefficients are coprime and the first is positive.
typedef struct Primitive {
    Dim subject;
    int64_t scale, constant;
} Primitive;

static Primitive primitive_of(DimTable *dims, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    int64_t scale = coefficient_at(&terms, 0) < 0 ? -content_of(&terms) : content_of(&terms);
    return (Primitive){divisible_terms(dims, dim, scale), scale, terms.constant};
}

static bool has_natural_factors(DimTable *dims, Dim dim) {
    if (!dim_has_kind(dims, dim, DIM_PRODUCT))
        return false;
    const Node *product = node_of(dims, dim);
    for (int i = 0; i < product->count; i++)
        if (dim_range(dims, product->operands[i]).min < 0)
            return false;
    return true;
}

// Decomposes `subject >= bound` for a min, a max or a product. DIM_UNKNOWN for anything else.
static Cond lower_bound_by_parts(DimTable *dims, Dim subject, Dim bound) {
    const Node *node = node_of(dims, subject);
    const Dim *at = node->operands;
    if (node->kind == DIM_MIN)
        return cond_and(dims, cond_ge(dims, at[0], bound), cond_ge(dims, at[1], bound));
    if (node->kind == DIM_MAX)
        return cond_or(dims, cond_ge(dims, at[0], bound), cond_ge(dims, at[1], bound));
    if (bound != 1 || !has_natural_factors(dims, subject))
        return DIM_UNKNOWN;
    Cond all = COND_TRUE;
    for (int i = 0; i < node->count; i++)
        all = cond_and(dims, all, cond_ge(dims, at[i], 1));
    return all;
}

// a//k + rest >= 0 is a + k*rest >= 0, and rest - a//k >= 0 is k*rest + k - 1 - a >= 0.
static Cond without_quotient(DimTable *dims, Dim dim) {
    Dim atom = newest_atom(dims, dim, 1 << DIM_FLOOR_DIV);
    if (!dim_is_known(atom) || dim_range(dims, node_of(dims, atom)->operands[1]).min < 1)
        return DIM_UNKNOWN;
    Dim a = node_of(dims, atom)->operands[0], k = node_of(dims, atom)->operands[1];
    Split split = split_by_atom(dims, dim, atom);
    if (split.factor == 1)
        return is_nonnegative(dims, dim_add(dims, a, dim_mul(dims, k, split.rest)));
    if (split.factor == -1)
        return cond_lt(dims, a, dim_mul(dims, k, dim_add(dims, split.rest, 1)));
    return DIM_UNKNOWN;
}

static Cond open_nonnegative(DimTable *dims, Dim dim) {
    Primitive form = primitive_of(dims, dim);
    if (!dim_is_known(form.subject))
        return DIM_UNKNOWN;
    // Both directions become `subject >= bound`, or its opposite.
    bool is_lower = form.scale > 0;
    Dim bound = is_lower ? dim_of_int(ceiling_of(-form.constant, form.scale))
                         : dim_add(dims, dim_of_int(floor_of(form.constant, -form.scale)), 1);
    Dim slack = dim_sub(dims, form.subject, bound);
    Cond lower = DIM_UNKNOWN;
    if (dim_is_known(slack) && !is_linear(dims, form.subject) && spend_effort(dims)) {
        lower = lower_bound_by_parts(dims, form.subject, bound);
        if (!dim_is_known(lower))
            lower = without_quotient(dims, slack);
        if (!dim_is_known(lower))
            lower = test_by_cases(dims, is_nonnegative, slack);
    }
    if (!dim_is_known(lower))
        lower = intern_pair(dims, COND_GE, form.subject, bound);
    return is_lower ? lower : cond_not(dims, lower);
}

// `dim >= least`, which ranges have left open, as a bound on the symbol inside a multiple, a
// quotient or a choice. Most questions about an image's size have this form. DIM_UNKNOWN for any
// other.
static Cond bound_inside(DimTable *dims, Dim dim, Dim least) {
    const Node *node = node_of(dims, dim);
    const Dim *at = node->operands;
    if (node->kind == DIM_SYMBOL && is_range_exact(dims, dim))
        return intern_pair(dims, COND_GE, dim, least);
    if (is_inexact_quotient(node))
        return cond_ge(dims, at[0], dim_mul(dims, least, at[1]));
    if (node->kind == DIM_SUM && node->count == 3 && at[1] > 0)
        return cond_ge(dims, at[2], dim_ceil_div(dims, dim_sub(dims, least, at[0]), at[1]));
    if (node->kind == DIM_CHOICE && dim_range(dims, at[2]).max < least &&
        dim_range(dims, at[1]).min >= least)
        return dim_simplify(dims, at[0]);
    return DIM_UNKNOWN;
}

static Cond compare_order(DimTable *dims, Dim a, Dim b) {
    Range left = dim_range(dims, a), right = dim_range(dims, b);
    if (left.max <= right.min || left.min > right.max)
        return left.max <= right.min;
    Cond inside = dim_is_int(a)   ? bound_inside(dims, b, a)
                  : dim_is_int(b) ? cond_not(dims, bound_inside(dims, a, dim_add(dims, b, 1)))
                                  : DIM_UNKNOWN;
    if (dim_is_known(inside))
        return inside;
    Dim slack = dim_sub(dims, b, a);
    if (!dim_is_node(slack))
        return dim_is_int(slack) ? slack >= 0 : DIM_UNKNOWN;
    if (proves_nonnegative(dims, slack))
        return COND_TRUE;
    if (proves_nonnegative(dims, dim_sub(dims, -1, slack)))
        return COND_FALSE;
    return open_nonnegative(dims, slack);
}

// `subject == value` as bounds, where that is simpler. Otherwise DIM_UNKNOWN.
static Cond equality_as_bounds(DimTable *dims, Dim subject, Dim value) {
    const Node *node = node_of(dims, subject);
    Range range = base_range(dims, subject);
    if (is_inexact_quotient(node))
        return cond_and(dims, cond_ge(dims, subject, value), cond_le(dims, subject, value));
    if (value == range.min)
        return cond_le(dims, subject, value);
    return value == range.max ? cond_ge(dims, subject, value) : DIM_UNKNOWN;
}

// n == k*((n + c)//k), as after padding up to a multiple, is n % k == 0. Otherwise DIM_UNKNOWN.
static Cond equality_as_divisibility(DimTable *dims, Dim dim) {
    Dim atom = newest_atom(dims, dim, 1 << DIM_FLOOR_DIV);
    if (!dim_is_known(atom) || !dim_is_int(node_of(dims, atom)->operands[1]))
        return DIM_UNKNOWN;
    Dim k = node_of(dims, atom)->operands[1];
    Split split = split_by_atom(dims, dim, atom);
    if (split.factor != k && split.factor != -k)
        return DIM_UNKNOWN;
    Dim n = split.factor == k ? dim_neg(dims, split.rest) : split.rest;
    Dim offset = dim_sub(dims, node_of(dims, atom)->operands[0], n);
    bool is_plain = dim_has_kind(dims, n, DIM_SYMBOL) || dim_has_kind(dims, n, DIM_PRODUCT);
    return is_plain && offset > 0 && offset < k ? cond_divides(dims, k, n) : DIM_UNKNOWN;
}

// Returns the equality, or COND_FALSE if the matching `!=` is a known fact.
static Cond unless_ruled_out(DimTable *dims, Cond equality) {
    uint64_t subjects = dims->of_facts.subjects | dims->of_assumed.subjects;
    if (!dim_is_known(equality) || !(node_of(dims, equality)->subjects & subjects))
        return equality;
    const Dim *sides = node_of(dims, equality)->operands;
    Cond fact;
    for (size_t i = 0; (fact = known_at(dims, i)) != COND_TRUE; i++) {
        const Node *node = node_of(dims, fact);
        if (node->kind == COND_NE && node->operands[0] == sides[0] && node->operands[1] == sides[1])
            return COND_FALSE;
    }
    return equality;
}

static Cond open_zero(DimTable *dims, Dim dim, Dim subject, Dim value) {
    Cond simpler = equality_as_bounds(dims, subject, value);
    if (!dim_is_known(simpler))
        simpler = test_by_cases(dims, is_zero, dim);
    if (!dim_is_known(simpler) && !is_linear(dims, dim) && spend_effort(dims))
        simpler = equality_as_divisibility(dims, dim);
    if (dim_is_known(simpler))
        return simpler;

    return unless_ruled_out(dims, intern_pair(dims, COND_EQ, subject, value));
}

// A fast path. No fact relates a free symbol to a number, another symbol or a broadcast, so
// their equality is open and no proof is tried.
static Cond equality_of_free_symbol(DimTable *dims, Dim symbol, Dim other) {
    if (!is_free_symbol(dims, symbol))
        return DIM_UNKNOWN;
    if (dim_is_int(other))
        return other > 0 && other < INT64_MAX ? intern_pair(dims, COND_EQ, symbol, other)
                                              : DIM_UNKNOWN;
    const Node *node = node_of(dims, other);
    if (node->kind != DIM_SYMBOL && (node->kind != DIM_BCAST || may_name(dims, other, symbol) ||
                                     base_range(dims, other).min < 0))
        return DIM_UNKNOWN;
    Dim difference[] = {0, 1, symbol < other ? symbol : other, -1, symbol < other ? other : symbol};
    return intern_pair(dims, COND_EQ, intern(dims, DIM_SUM, difference, COUNT_OF(difference)), 0);
}

// Whether no proof could tell which number inside its range this is.
static bool is_only_its_range_known(const DimTable *dims, Dim dim) {
    const Node *node = node_of(dims, dim);
    if (node->kind == DIM_SYMBOL)
        return is_range_exact(dims, dim);
    return is_wide_broadcast(node) && !(known_traits(dims) & HAS_RELATION);
}

// Whether it is `a % b` for a `b` that has nothing to do with `a`, so that it may or may not be 0.
static bool is_open_remainder(DimTable *dims, Dim dim) {
    Dim atom = has_division(dims, dim) ? newest_atom(dims, dim, 1 << DIM_FLOOR_DIV) : DIM_UNKNOWN;
    const Dim *at = dim_is_known(atom) ? node_of(dims, atom)->operands : NULL;
    return at && are_independent(dims, at[0], at[1]) && dim == dim_mod(dims, at[0], at[1]);
}

// `dim == 0` if a proof decides it, and otherwise DIM_UNKNOWN.
static Cond decide_zero(DimTable *dims, Dim dim) {
    bool is_above = proves_nonnegative(dims, dim);
    bool is_below = proves_nonnegative(dims, dim_neg(dims, dim));
    if (is_above && is_below)
        return COND_TRUE;
    bool differs = (is_above && proves_nonnegative(dims, dim_sub(dims, dim, 1))) ||
                   (is_below && proves_nonnegative(dims, dim_sub(dims, -1, dim)));
    return differs ? COND_FALSE : DIM_UNKNOWN;
}

static Cond compare_equality(DimTable *dims, Dim a, Dim b) {
    Cond open = equality_of_free_symbol(dims, a, b);
    if (dim_is_known(open) || dim_is_known(open = equality_of_free_symbol(dims, b, a)))
        return open;
    Range left = dim_range(dims, a), right = dim_range(dims, b);
    if (left.max < right.min || left.min > right.max)
        return COND_FALSE;
    if (dim_is_int(b) && left.min < b && b < left.max && is_only_its_range_known(dims, a))
        return unless_ruled_out(dims, intern_pair(dims, COND_EQ, a, b));
    if (dim_is_int(b) && is_inexact_quotient(node_of(dims, a)) &&
        !(known_traits(dims) & HAS_RELATION))
        return cond_and(dims, cond_ge(dims, a, b), cond_le(dims, a, b));
    if (b == 1 && dim_has_kind(dims, a, DIM_BCAST) && !is_wide_broadcast(node_of(dims, a)) &&
        !(known_traits(dims) & HAS_RELATION))
        return cond_and(dims, cond_eq(dims, node_of(dims, a)->operands[0], 1),
                        cond_eq(dims, node_of(dims, a)->operands[1], 1));
    Dim gap = dim_sub(dims, a, b);
    if (!dim_is_node(gap))
        return dim_is_int(gap) ? gap == 0 : DIM_UNKNOWN;
    Primitive form = primitive_of(dims, gap);
    if (!dim_is_known(form.subject))
        return DIM_UNKNOWN;
    if (form.constant % form.scale != 0)
        return COND_FALSE;
    Signs signs = signs_seen(dims, gap);
    bool may_differ = signs.negative || signs.positive;
    if (!may_differ && equalities_give_zero(dims, gap))
        return COND_TRUE;
    Dim factor = common_atom(dims, gap);
    if (dim_is_known(factor) && factor != form.subject)
        return cond_or(dims, is_zero(dims, factor),
                       is_zero(dims, dim_exact_div(dims, form.subject, factor)));
    bool is_open = (may_differ && signs.zero) || is_open_remainder(dims, gap);
    Cond decided = is_open ? DIM_UNKNOWN : decide_zero(dims, gap);
    if (dim_is_known(decided))
        return decided;
    Dim value = dim_of_int(-form.constant / form.scale);
    return dim_is_known(value) ? open_zero(dims, gap, form.subject, value) : DIM_UNKNOWN;
}

Cond cond_eq(DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    if (a == b || (dim_is_int(a) && dim_is_int(b)))
        return a == b;
    return memoised(dims, MEMO_EQ, compare_equality, a, b);
}

Cond cond_le(DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    if (a == b || (dim_is_int(a) && dim_is_int(b)))
        return a <= b;
    return memoised(dims, MEMO_LE, compare_order, a, b);
}

Cond cond_ne(DimTable *dims, Dim a, Dim b) {
    return cond_not(dims, cond_eq(dims, a, b));
}

Cond cond_ge(DimTable *dims, Dim a, Dim b) {
    return cond_le(dims, b, a);
}

Cond cond_gt(DimTable *dims, Dim a, Dim b) {
    return cond_not(dims, cond_le(dims, a, b));
}

Cond cond_lt(DimTable *dims, Dim a, Dim b) {
    return cond_gt(dims, b, a);
}

Cond cond_divides(DimTable *dims, Dim divisor, Dim a) {
    return is_zero(dims, dim_mod(dims, a, divisor));
}
