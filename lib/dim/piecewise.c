// Choices (`a if c else b`), and case splits on min, max, bcast and choice.
#include "dim/polynomial.h"

bool are_equal_supposing(DimTable *dims, Cond condition, Dim a, Dim b) {
    if (!has_effort(dims))
        return false;
    Cond outer = suppose(dims, condition);
    bool are_equal = cond_eq(dims, a, b) == COND_TRUE;
    dims_set_facts(dims, outer);
    return are_equal;
}

// Recognises a choice that is a min or a max: `a if a <= b else b`, and likewise with `<`.
static Dim as_extremum(DimTable *dims, Cond condition, Dim a, Dim b) {
    DimKind kind = node_of(dims, condition)->kind;
    if ((kind != COND_LE && kind != COND_GE) || has_division(dims, a) || has_division(dims, b) ||
        !has_effort(dims))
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
    return is_consistent ? dim_extremum(dims, takes_less ? DIM_MIN : DIM_MAX, a, b) : DIM_UNKNOWN;
}

Dim plain_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false) {
    if (!dim_is_known(condition))
        return DIM_UNKNOWN;
    Cond opposite = cond_not(dims, condition);
    Dim yes = simplify_supposing(dims, condition, if_true);
    Dim no = simplify_supposing(dims, opposite, if_false);
    DimKind kind = node_of(dims, condition)->kind;
    // `a if c else b` and `b if not c else a` get the same normal form.
    if (kind == COND_NE || kind == COND_LE || kind == COND_OR)
        return intern(dims, DIM_CHOICE, (Dim[]){opposite, no, yes}, 3);
    return intern(dims, DIM_CHOICE, (Dim[]){condition, yes, no}, 3);
}

static Dim open_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false) {
    Range yes = dim_range(dims, if_true), no = dim_range(dims, if_false);
    if (yes.max < no.min || no.max < yes.min)
        return plain_choice(dims, condition, if_true, if_false);
    if (!has_division(dims, if_false) && are_equal_supposing(dims, condition, if_true, if_false))
        return if_false;
    if (!has_division(dims, if_true) &&
        are_equal_supposing(dims, cond_not(dims, condition), if_true, if_false))
        return if_true;
    Dim picked = as_extremum(dims, condition, if_true, if_false);
    return dim_is_known(picked) ? picked : plain_choice(dims, condition, if_true, if_false);
}

Dim dim_choice(DimTable *dims, Cond condition, Dim if_true, Dim if_false) {
    if (dim_is_int(condition) || if_true == if_false)
        return condition == COND_FALSE ? if_false : if_true;
    if (!dim_is_known(condition) || !dim_is_known(if_true) || !dim_is_known(if_false))
        return DIM_UNKNOWN;
    begin_question(dims, condition,
                   size_of(dims, if_true) > size_of(dims, if_false) ? if_true : if_false);
    Dim chosen = open_choice(dims, condition, if_true, if_false);
    end_question(dims);
    return chosen;
}

static CaseSplit cases_of_atom(DimTable *dims, const Node *atom) {
    const Dim *at = atom->operands;
    switch (atom->kind) {
    case DIM_MIN:
        return (CaseSplit){cond_le(dims, at[0], at[1]), at[0], at[1]};
    case DIM_MAX:
        return (CaseSplit){cond_ge(dims, at[0], at[1]), at[0], at[1]};
    case DIM_BCAST:
        return (CaseSplit){cond_eq(dims, at[0], 1), at[1], at[0]};
    default:
        return (CaseSplit){dim_simplify(dims, at[0]), at[1], at[2]};
    }
}

CaseSplit cases_of(DimTable *dims, Dim dim, Dim atom) {
    CaseSplit cases = cases_of_atom(dims, node_of(dims, atom));
    Split split = split_by_atom(dims, dim, atom);
    cases.if_true = dim_add(dims, dim_mul(dims, split.factor, cases.if_true), split.rest);
    cases.if_false = dim_add(dims, dim_mul(dims, split.factor, cases.if_false), split.rest);
    return cases;
}
