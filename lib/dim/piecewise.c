// min, max, bcast and choice: atoms whose value is one of their operands.
#include "dim/table.h"

static Dim pick(DimTable *dims, DimKind kind, Dim a, Dim b) {
    return kind == DIM_MIN ? dim_min(dims, a, b) : dim_max(dims, a, b);
}

// Whether `a` is always the one picked.
static bool beats(DimTable *dims, DimKind kind, Dim a, Dim b) {
    return kind == DIM_MIN ? proves_nonnegative(dims, dim_sub(dims, b, a))
                           : proves_nonnegative(dims, dim_sub(dims, a, b));
}

// min(min(x, y), b) is min(x, b) if b <= y.
static Dim drop_beaten_operand(DimTable *dims, DimKind kind, Dim inner, Dim b) {
    if (!dim_has_kind(dims, inner, kind))
        return DIM_UNKNOWN;
    const Dim *operands = node_of(dims, inner)->operands;
    for (int i = 0; i < 2; i++)
        if (beats(dims, kind, b, operands[i]))
            return pick(dims, kind, operands[1 - i], b);
    return DIM_UNKNOWN;
}

static Dim extremum(DimTable *dims, DimKind kind, Dim a, Dim b) {
    Range left = dim_range(dims, a), right = dim_range(dims, b);
    if (left.max <= right.min || right.max <= left.min)
        return (left.max <= right.min) == (kind == DIM_MIN) ? a : b;
    if (beats(dims, kind, a, b))
        return a;
    if (beats(dims, kind, b, a))
        return b;
    Dim shorter = drop_beaten_operand(dims, kind, a, b);
    if (!dim_is_known(shorter))
        shorter = drop_beaten_operand(dims, kind, b, a);
    if (dim_is_known(shorter))
        return shorter;
    bool is_sorted = dim_is_int(b) || (!dim_is_int(a) && a < b);
    return intern_pair(dims, kind, is_sorted ? a : b, is_sorted ? b : a);
}

static Dim least(DimTable *dims, Dim a, Dim b) {
    return extremum(dims, DIM_MIN, a, b);
}

static Dim greatest(DimTable *dims, Dim a, Dim b) {
    return extremum(dims, DIM_MAX, a, b);
}

Dim dim_min(DimTable *dims, Dim a, Dim b) {
    if (a == b || (dim_is_int(a) && dim_is_int(b)))
        return a < b ? a : b;
    return dim_is_known(a) && dim_is_known(b) ? memoised(dims, MEMO_MIN, least, a, b) : DIM_UNKNOWN;
}

Dim dim_max(DimTable *dims, Dim a, Dim b) {
    if (a == b || (dim_is_int(a) && dim_is_int(b)))
        return a > b ? a : b;
    return dim_is_known(a) && dim_is_known(b) ? memoised(dims, MEMO_MAX, greatest, a, b)
                                              : DIM_UNKNOWN;
}

Dim dim_abs(DimTable *dims, Dim a) {
    return dim_max(dims, a, dim_neg(dims, a));
}

static bool are_equal_supposing(DimTable *dims, Cond condition, Dim a, Dim b) {
    Cond outer = suppose(dims, condition);
    bool are_equal = cond_eq(dims, a, b) == COND_TRUE;
    dims_set_facts(dims, outer);
    return are_equal;
}

Dim dim_bcast(DimTable *dims, Dim a, Dim b) {
    if (a == b || b == 1)
        return a;
    Cond is_one = cond_eq(dims, a, 1);
    if (!dim_is_node(is_one))
        return dim_choice(dims, is_one, b, a);
    return are_equal_supposing(dims, is_one, b, 1) ? a : intern_pair(dims, DIM_BCAST, a, b);
}

// `a if a <= b else b` is min(a, b), wherever exactly the condition turns.
static Dim as_extremum(DimTable *dims, Cond condition, Dim a, Dim b) {
    DimKind kind = node_of(dims, condition)->kind;
    if ((kind != COND_LE && kind != COND_GE) || has_division(dims, a) || has_division(dims, b))
        return DIM_UNKNOWN;
    Cond outer = suppose(dims, condition);
    bool takes_less = cond_le(dims, a, b) == COND_TRUE;
    bool takes_more = !takes_less && cond_ge(dims, a, b) == COND_TRUE;
    dims_set_facts(dims, outer);
    if (!takes_less && !takes_more)
        return DIM_UNKNOWN;
    suppose(dims, cond_not(dims, condition));
    bool is_consistent = (takes_less ? cond_le(dims, b, a) : cond_ge(dims, b, a)) == COND_TRUE;
    dims_set_facts(dims, outer);
    return is_consistent ? pick(dims, takes_less ? DIM_MIN : DIM_MAX, a, b) : DIM_UNKNOWN;
}

Dim dim_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false) {
    if (dim_is_int(condition) || if_true == if_false)
        return condition == COND_FALSE ? if_false : if_true;
    if (!dim_is_known(condition) || !dim_is_known(if_true) || !dim_is_known(if_false))
        return DIM_UNKNOWN;
    Cond opposite = cond_not(dims, condition);
    if (!has_division(dims, if_false) && are_equal_supposing(dims, condition, if_true, if_false))
        return if_false;
    if (!has_division(dims, if_true) && are_equal_supposing(dims, opposite, if_true, if_false))
        return if_true;
    Dim picked = as_extremum(dims, condition, if_true, if_false);
    if (dim_is_known(picked))
        return picked;
    Dim yes = simplify_supposing(dims, condition, if_true);
    Dim no = simplify_supposing(dims, opposite, if_false);
    DimKind kind = node_of(dims, condition)->kind;
    // A condition and its opposite give one form.
    if (kind == COND_NE || kind == COND_LE || kind == COND_OR)
        return intern(dims, DIM_CHOICE, (Dim[]){opposite, no, yes}, 3);
    return intern(dims, DIM_CHOICE, (Dim[]){condition, yes, no}, 3);
}

static Cases cases_of_atom(DimTable *dims, const Node *atom) {
    const Dim *at = atom->operands;
    switch (atom->kind) {
    case DIM_MIN:
        return (Cases){cond_le(dims, at[0], at[1]), at[0], at[1]};
    case DIM_MAX:
        return (Cases){cond_ge(dims, at[0], at[1]), at[0], at[1]};
    case DIM_BCAST:
        return (Cases){cond_eq(dims, at[0], 1), at[1], at[0]};
    default:
        return (Cases){dim_simplify(dims, at[0]), at[1], at[2]};
    }
}

Cases cases_of(DimTable *dims, Dim dim, Dim atom) {
    Cases cases = cases_of_atom(dims, node_of(dims, atom));
    Split split = split_by_atom(dims, dim, atom);
    cases.if_true = dim_add(dims, dim_mul(dims, split.factor, cases.if_true), split.rest);
    cases.if_false = dim_add(dims, dim_mul(dims, split.factor, cases.if_false), split.rest);
    return cases;
}
