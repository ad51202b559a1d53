// min and max. Nested ones of one kind form a flat list, min(min(a, b), c) for min(a, b, c). The
// list is sorted, with any number last, and has no operand that another is known to dominate.
#include "dim/polynomial.h"

// Up to this many operands, two extrema are also compared as wholes.
enum { FEW_OPERANDS = 4 };

Dim dim_extremum(DimTable *dims, DimKind kind, Dim a, Dim b) {
    return kind == DIM_MIN ? dim_min(dims, a, b) : dim_max(dims, a, b);
}

static DimKind opposite_of(DimKind kind) {
    return kind == DIM_MIN ? DIM_MAX : DIM_MIN;
}

// Whether `a` dominates `b`: a <= b for min, and a >= b for max.
static bool operand_dominates(DimTable *dims, DimKind kind, Dim a, Dim b) {
    Dim less = kind == DIM_MIN ? a : b, more = kind == DIM_MIN ? b : a;
    if (dim_range(dims, less).max <= dim_range(dims, more).min)
        return true;
    if ((dim_is_int(a) || dim_is_int(b)) && is_range_exact(dims, dim_is_int(a) ? b : a))
        return false;
    // For linear sums with no symbol in common, a proof can do no better than their ranges.
    bool may_say_more = (known_traits(dims) & HAS_RELATION) ||
                        ((traits_of(dims, a) | traits_of(dims, b)) & (HAS_DATA | HAS_NONLINEAR));
    bool is_worth_trying = may_share_symbols(dims, a, b) ||
                           (may_say_more && has_effort(dims) && !are_independent(dims, a, b));
    return is_worth_trying && proves_nonnegative(dims, dim_sub(dims, more, less));
}

static Dim unclamped(DimTable *dims, DimKind kind, Dim dim, Dim bound);

// unclamped() for factor*atom + rest: turns the bound on the sum into a bound on the atom.
static Dim unclamped_sum(DimTable *dims, DimKind kind, Dim sum, Dim bound) {
    Dim atom = newest_atom(dims, sum, PIECEWISE | 1 << DIM_FLOOR_DIV);
    if (!(traits_of(dims, atom) & HAS_CASES))
        return sum;
    Split split = split_by_atom(dims, sum, atom);
    Range rest = dim_range(dims, split.rest);
    int64_t worst = kind == DIM_MAX ? rest.max : rest.min;
    if (!dim_is_int(split.factor) || worst == INT64_MIN || worst == INT64_MAX)
        return sum;
    DimKind inner_kind = split.factor > 0 ? kind : opposite_of(kind);
    Dim room = dim_sub(dims, bound, dim_of_int(worst));
    Dim inner_bound =
        (inner_kind == DIM_MAX ? dim_floor_div : dim_ceil_div)(dims, room, split.factor);
    Dim inner = unclamped(dims, inner_kind, atom, inner_bound);
    return inner == atom ? sum : dim_add(dims, dim_mul(dims, split.factor, inner), split.rest);
}

// Removes from `dim` the inner clamps that an outer min(dim, bound) or max(dim, bound) makes
// redundant. In max(max(t - 3, 0) - 3, 0), the first operand becomes t - 6.
static Dim unclamped(DimTable *dims, DimKind kind, Dim dim, Dim bound) {
    if (!(traits_of(dims, dim) & HAS_CASES) || !dim_is_int(bound))
        return dim;
    spend_steps(dims, 1);
    const Node *node = node_of(dims, dim);
    const Dim *at = node->operands;
    if (node->kind == DIM_SUM)
        return unclamped_sum(dims, kind, dim, bound);
    if (node->kind == DIM_FLOOR_DIV && dim_is_int(at[1])) {
        Dim edge = dim_add(dims, dim_mul(dims, bound, at[1]), kind == DIM_MAX ? at[1] - 1 : 0);
        Dim numerator = unclamped(dims, kind, at[0], edge);
        return numerator == at[0] ? dim : dim_floor_div(dims, numerator, at[1]);
    }
    if (node->kind != DIM_MIN && node->kind != DIM_MAX)
        return dim;
    Dim first = unclamped(dims, kind, at[0], bound), last = unclamped(dims, kind, at[1], bound);
    if (node->kind == kind && dim_is_int(last) && dim_extremum(dims, kind, last, bound) == bound)
        return first;
    return first == at[0] && last == at[1] ? dim : dim_extremum(dims, node->kind, first, last);
}

static bool goes_before(Dim a, Dim b) {
    return dim_is_int(b) || (!dim_is_int(a) && a < b);
}

// Inserts an operand in the sorted list unless it is dominated, and drops those that it dominates.
static int insert_operand(DimTable *dims, DimKind kind, Dim *operands, int count, Dim added) {
    spend_steps(dims, 2 * count);
    for (int i = 0; i < count; i++)
        if (operands[i] == added || operand_dominates(dims, kind, operands[i], added))
            return count;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!operand_dominates(dims, kind, added, operands[i]))
            operands[kept++] = operands[i];
    int at = kept;
    for (; at > 0 && goes_before(added, operands[at - 1]); at--)
        operands[at] = operands[at - 1];
    operands[at] = added;
    return kept + 1;
}

static Dim merge_operands(DimTable *dims, DimKind kind, Dim a, Dim b) {
    if (width_of(dims, a, kind) < width_of(dims, b, kind))
        return merge_operands(dims, kind, b, a);
    // A free symbol neither dominates an operand nor is dominated, so the list need not be read.
    bool goes_last = goes_before(node_of(dims, a)->operands[1], b);
    if (goes_last && is_new_to(dims, b, a) && !(traits_of(dims, a) & HAS_LOOSE_RANGE))
        return intern_pair(dims, kind, a, b);
    Dim *operands =
        arena_raw_array(dims->arena, Dim, width_of(dims, a, kind) + width_of(dims, b, kind));
    int count = list_operands(dims, a, kind, operands);
    for (Dim rest = b; dim_is_known(rest);)
        count = insert_operand(dims, kind, operands, count, take_last_operand(dims, &rest, kind));
    Dim merged = operands[0];
    for (int i = 1; i < count; i++)
        merged = intern_pair(dims, kind, merged, operands[i]);
    return merged;
}

static Dim extremum(DimTable *dims, DimKind kind, Dim a, Dim b) {
    Range left = dim_range(dims, a), right = dim_range(dims, b);
    if (left.max <= right.min || right.max <= left.min)
        return (left.max <= right.min) == (kind == DIM_MIN) ? a : b;
    int width = width_of(dims, a, kind) + width_of(dims, b, kind);
    if (width <= FEW_OPERANDS && operand_dominates(dims, kind, a, b))
        return a;
    if (width <= FEW_OPERANDS && operand_dominates(dims, kind, b, a))
        return b;
    Dim first = goes_before(a, b) ? a : b, last = first == a ? b : a;
    Dim shorter = unclamped(dims, kind, first, last);
    if (dim_is_known(shorter) && size_of(dims, shorter) < size_of(dims, first))
        return dim_extremum(dims, kind, shorter, last);
    return width == 2 ? intern_pair(dims, kind, first, last) : merge_operands(dims, kind, a, b);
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
