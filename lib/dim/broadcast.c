// Broadcasting. bcast(a, b, c) is the first of its operands that is not 1, so nested ones are one
// flat list, bcast(bcast(a, b), c), in which no operand is needed twice.
#include "dim/table.h"

static int bcast_width(const DimTable *dims, Dim dim) {
    return width_of(dims, dim, DIM_BCAST);
}

// Whether `part` is one of the list's operands. If so, `*before` is the list of those before it.
static bool find_operand(DimTable *dims, Dim list, Dim part, Dim *before) {
    if (dim_has_kind(dims, part, DIM_SYMBOL) && !may_name(dims, list, part))
        return false;
    spend_steps(dims, 1 + bcast_width(dims, list) / 8);
    for (*before = list; dim_is_known(*before);)
        if (take_last_operand(dims, before, DIM_BCAST) == part)
            return true;
    return false;
}

static bool begins_with(const DimTable *dims, Dim list, Dim start) {
    if (dim_has_kind(dims, start, DIM_SYMBOL) && !may_name(dims, list, start))
        return false;
    for (int extra = bcast_width(dims, list) - bcast_width(dims, start); extra > 0; extra--)
        take_last_operand(dims, &list, DIM_BCAST);
    return list == start;
}

static Dim append(DimTable *dims, Dim a, Dim b) {
    Dim before;
    if (begins_with(dims, a, b) || begins_with(dims, b, a))
        return bcast_width(dims, a) > bcast_width(dims, b) ? a : b;
    if (bcast_width(dims, b) > 1) {
        Dim last = take_last_operand(dims, &b, DIM_BCAST);
        return dim_bcast(dims, dim_bcast(dims, a, b), last);
    }
    if (find_operand(dims, a, b, &before))
        return a;
    Cond is_one = cond_eq(dims, a, 1);
    if (!dim_is_node(is_one))
        return dim_choice(dims, is_one, b, a);
    bool adds_nothing = !is_free_symbol(dims, b) && !is_wide_broadcast(node_of(dims, a)) &&
                        are_equal_supposing(dims, is_one, b, 1);
    return adds_nothing ? a : intern_pair(dims, DIM_BCAST, a, b);
}

Dim dim_bcast(DimTable *dims, Dim a, Dim b) {
    if (a == b || b == 1)
        return a;
    if (dim_is_int(a) || !dim_is_known(a))
        return a == 1 ? b : a;
    if (!dim_is_known(b))
        return cond_eq(dims, a, 1) == COND_FALSE ? a : DIM_UNKNOWN;
    return memoised(dims, MEMO_BCAST, append, a, b);
}

static Cond are_equal_or_one(DimTable *dims, Dim a, Dim b) {
    Cond are_equal = cond_eq(dims, a, b);
    if (are_equal == COND_TRUE)
        return COND_TRUE;
    Cond a_is_one = cond_eq(dims, a, 1), b_is_one = cond_eq(dims, b, 1);
    // One side is a free symbol, so none of these implies another: skip simplifying.
    if ((is_new_to(dims, a, b) || is_new_to(dims, b, a)) &&
        dim_has_kind(dims, are_equal, COND_EQ) && dim_has_kind(dims, a_is_one, COND_EQ) &&
        dim_has_kind(dims, b_is_one, COND_EQ))
        return plain_clause(dims, (Cond[]){are_equal, a_is_one, b_is_one}, 3);
    return cond_or(dims, are_equal, cond_or(dims, a_is_one, b_is_one));
}

// A few sizes are compared pairwise, which reads best and gives later ops usable facts. That takes
// a quadratic number of conditions, so a long list is compared as a whole.
static Cond compatibility(DimTable *dims, Dim a, Dim b) {
    if (bcast_width(dims, a) < bcast_width(dims, b))
        return compatibility(dims, b, a);
    if (begins_with(dims, a, b))
        return COND_TRUE;
    Dim before;
    // Unless `b` is 1, the list is `b` or one of the operands before it.
    if (find_operand(dims, a, b, &before))
        return cond_can_broadcast(dims, before, b);
    bool is_many = bcast_width(dims, a) + bcast_width(dims, b) > MOST_PAIRED ||
                   ((traits_of(dims, a) | traits_of(dims, b)) & HAS_STAND_IN);
    if (is_many || bcast_width(dims, a) == 1)
        return are_equal_or_one(dims, a, b);
    Dim rest = a, last = take_last_operand(dims, &rest, DIM_BCAST);
    if (cond_can_broadcast(dims, rest, last) != COND_TRUE)
        return are_equal_or_one(dims, a, b);
    return cond_and(dims, cond_can_broadcast(dims, rest, b), cond_can_broadcast(dims, last, b));
}

Cond cond_can_broadcast(DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    if (a == b || a == 1 || b == 1 || (dim_is_int(a) && dim_is_int(b)))
        return a == b || a == 1 || b == 1;
    return memoised(dims, MEMO_CAN_BROADCAST, compatibility, a, b);
}

static bool has_all_operands(DimTable *dims, Dim list, Dim parts) {
    Dim before;
    if (begins_with(dims, list, parts))
        return true;
    while (dim_is_known(parts))
        if (!find_operand(dims, list, take_last_operand(dims, &parts, DIM_BCAST), &before))
            return false;
    return true;
}

// For compatible sizes bcast is commutative, so the operands are put in a canonical order.
Dim dim_broadcast(DimTable *dims, Dim a, Dim b) {
    if (dim_is_int(a) || dim_is_int(b))
        return dim_is_int(a) && a != 1 ? a : b == 1 ? a : b;
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    bool is_a_first = bcast_width(dims, a) != bcast_width(dims, b)
                          ? bcast_width(dims, a) > bcast_width(dims, b)
                          : a < b;
    Dim first = is_a_first ? a : b, second = is_a_first ? b : a;
    if (has_all_operands(dims, first, second))
        return first;
    Cond first_is_one = cond_eq(dims, first, 1), second_is_one = cond_eq(dims, second, 1);
    if (first_is_one == COND_FALSE && second_is_one == COND_FALSE)
        return dim_simpler(dims, a, b);
    if (first_is_one == COND_FALSE || second_is_one == COND_FALSE)
        return first_is_one == COND_FALSE ? first : second;
    bool may_be_equal =
        !is_wide_broadcast(node_of(dims, first)) || (known_traits(dims) & HAS_RELATION);
    if (may_be_equal && cond_eq(dims, a, b) == COND_TRUE)
        return dim_simpler(dims, a, b);
    Dim size = dim_bcast(dims, first, second);
    if (!dim_has_kind(dims, size, DIM_BCAST) || size == first || !dim_is_node(second_is_one))
        return size;
    begin_question(dims, first, second);
    bool second_is_enough = !is_wide_broadcast(node_of(dims, size)) &&
                            !is_new_to(dims, second, first) &&
                            are_equal_supposing(dims, second_is_one, first, 1);
    end_question(dims);
    return second_is_enough ? second : size;
}
