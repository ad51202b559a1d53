#include "analyses/box_search.h"

#include "dim/node.h"

#include <math.h>

// Boxes looked at in one search, and the size past which an unbounded range is not cut further.
enum { MOST_BOXES = 200000, DEEPEST_CUT = 1000 };
#define LARGEST_CUT (INT64_C(1) << 48)

// Interval arithmetic

static int64_t sum_or(int64_t a, int64_t b, int64_t no_bound) {
    int64_t sum;
    if (a == no_bound || b == no_bound)
        return no_bound;
    return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? INT64_MIN : INT64_MAX;
}

Range range_sum(Range a, Range b) {
    return (Range){sum_or(a.min, b.min, INT64_MIN), sum_or(a.max, b.max, INT64_MAX)};
}

static int64_t floor_quotient(int64_t a, int64_t b) {
    return a == INT64_MIN ? a : a / b - (a % b < 0);
}

static Range range_quotient(Range a, Range b) {
    if (b.min < 1)
        return EVERYTHING;
    return (Range){floor_quotient(a.min, a.min < 0 ? b.min : b.max),
                   a.max == INT64_MAX ? a.max : floor_quotient(a.max, a.max < 0 ? b.max : b.min)};
}

// A range that includes 0 is bisected first, since it leaves every product undecided.
static double relative_width(Range range) {
    if (range.min == 0 || range.min > LARGEST_CUT)
        return range.min == 0 ? INFINITY : 0;
    return ((double)range.max - (double)range.min) / (double)greater(range.min, 1);
}

static bool is_derived(const DimTable *dims, int index) {
    return !dim_has_symbol_between(dims, dims_symbol(dims, index)->value, index, index);
}

static Range symbol_range(Box *box, int index) {
    if (is_derived(box->dims, index))
        return box_range(box, dims_symbol(box->dims, index)->value);
    Range range = box->ranges[index];
    if (range.min < range.max && (box->widest == NO_SYMBOL ||
                                  relative_width(range) > relative_width(box->ranges[box->widest])))
        box->widest = index;
    return range;
}

static Range comparison_range(DimKind kind, Range a, int64_t b) {
    bool is_equal = a.min == b && a.max == b, may_be_equal = a.min <= b && b <= a.max;
    return kind == COND_EQ   ? (Range){is_equal, may_be_equal}
           : kind == COND_NE ? (Range){!may_be_equal, !is_equal}
           : kind == COND_LE ? (Range){a.max <= b, a.min <= b}
                             : (Range){a.min >= b, a.max >= b};
}

static Range chosen_range(Range condition, Range if_true, Range if_false) {
    return condition.min ? if_true : condition.max ? hull(if_true, if_false) : if_false;
}

static Range combine_ranges(DimKind kind, Range a, Range b) {
    switch (kind) {
    case DIM_FLOOR_DIV:
        return range_quotient(a, b);
    case DIM_PRODUCT:
        return multiply_ranges(a, b);
    case DIM_MIN:
    case COND_AND:
        return (Range){lesser(a.min, b.min), lesser(a.max, b.max)};
    case DIM_MAX:
    case COND_OR:
        return (Range){greater(a.min, b.min), greater(a.max, b.max)};
    case DIM_BCAST:
        return chosen_range(comparison_range(COND_EQ, a, 1), b, a);
    case DIM_FRACTION:
        return EVERYTHING;
    default:
        return comparison_range(kind, a, b.min);
    }
}

Range box_range(Box *box, Dim dim) {
    if (dim_is_int(dim) || !dim_is_known(dim))
        return dim_is_int(dim) ? (Range){dim, dim} : EVERYTHING;
    DimView view = dim_view(box->dims, dim);
    const Dim *at = view.operands;
    if (view.kind == DIM_SYMBOL)
        return symbol_range(box, (int)at[0]);
    Range range = box_range(box, at[0]);
    if (view.kind == DIM_CHOICE)
        return chosen_range(range, box_range(box, at[1]), box_range(box, at[2]));
    for (int i = 1; view.kind == DIM_SUM && i < view.count; i += 2)
        range = range_sum(range, multiply_ranges((Range){at[i], at[i]}, box_range(box, at[i + 1])));
    for (int i = 1; view.kind != DIM_SUM && i < view.count; i++)
        range = combine_ranges(view.kind, range, box_range(box, at[i]));
    return range;
}

// The search

static void add_given(BoxSearch *search, Cond given) {
    if (given != COND_TRUE && dim_is_known(given) &&
        !dim_has_origin(search->box.dims, given, 1U << ORIGIN_DATA | 1U << ORIGIN_HIDDEN))
        array_push(search->arena, &search->givens, given);
}

BoxSearch box_search_new(Arena *arena, DimTable *dims, Conds givens) {
    int count = dims_symbol_count(dims);
    BoxSearch search = {arena, {dims, arena_raw_array(arena, Range, count)}};
    for (int i = 0; i < count; i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        search.box.ranges[i] = symbol->range;
        if (is_derived(dims, i) && symbol->range.min != INT64_MIN)
            add_given(&search, cond_ge(dims, symbol->value, dim_of_int(symbol->range.min)));
        if (is_derived(dims, i) && symbol->range.max != INT64_MAX)
            add_given(&search, cond_le(dims, symbol->value, dim_of_int(symbol->range.max)));
    }
    array_each (given, &givens) {
        add_given(&search, *given);
    }
    return search;
}

// If the outcome is BOX_UNDECIDED, `*symbol` is the one to cut, or NO_SYMBOL.
static BoxOutcome judge_box(BoxSearch *search, int *symbol) {
    Box *box = &search->box;
    bool is_decided = true;
    *symbol = NO_SYMBOL;
    budget_spend(search->arena->budget, 4 + search->givens.count);
    for (size_t i = 0; i <= search->givens.count; i++) {
        box->widest = NO_SYMBOL;
        Range truth =
            i == 0 ? search->goal(box, search->state) : box_range(box, search->givens.items[i - 1]);
        if (truth.max == 0)
            return BOX_NONE;
        if (truth.min <= 0 && *symbol == NO_SYMBOL)
            *symbol = box->widest;
        is_decided &= truth.min > 0;
    }
    return is_decided ? BOX_FOUND : BOX_UNDECIDED;
}

static BoxOutcome search_box(BoxSearch *search, int *boxes_left, int depth) {
    int symbol;
    BoxOutcome outcome = judge_box(search, &symbol);
    if (outcome != BOX_UNDECIDED || symbol == NO_SYMBOL || --*boxes_left < 0 || depth > DEEPEST_CUT)
        return outcome;
    Range *range = &search->box.ranges[symbol], whole = *range;
    if (whole.min > LARGEST_CUT || whole.min < -LARGEST_CUT)
        return BOX_UNDECIDED;
    int64_t cut = whole.max > LARGEST_CUT ? 16 * greater(whole.min, 1)
                                          : whole.min + (whole.max - whole.min) / 2;
    cut = whole.min == 0 ? 0 : lesser(cut, whole.max - 1);
    Range halves[] = {{whole.min, cut}, {cut + 1, whole.max}};
    outcome = BOX_NONE;
    for (int i = 0; i < 2; i++) {
        *range = halves[search->wants_largest ? 1 - i : i];
        BoxOutcome of_half = search_box(search, boxes_left, depth + 1);
        if (of_half == BOX_FOUND)
            return BOX_FOUND;
        outcome = of_half == BOX_UNDECIDED ? BOX_UNDECIDED : outcome;
        // With the upper half undecided, a solution in the lower half might not be the largest.
        if (outcome == BOX_UNDECIDED && search->wants_largest)
            break;
    }
    *range = whole;
    return outcome;
}

BoxOutcome box_search(BoxSearch *search) {
    return search_box(search, &(int){MOST_BOXES}, 0);
}

BoxOutcome box_search_from(BoxSearch *search, int64_t least) {
    int count = dims_symbol_count(search->box.dims);
    Range *whole = search->box.ranges;
    Range *upper = search->box.ranges = arena_copy(search->arena, whole, count * sizeof *whole);
    for (int i = 0; i < count; i++)
        upper[i].min = greater(upper[i].min, lesser(least, upper[i].max));
    if (box_search(search) == BOX_FOUND)
        return BOX_FOUND;
    search->box.ranges = whole;
    return box_search(search);
}

Str box_corner(BoxSearch *search) {
    Box *box = &search->box;
    Buffer out = {search->arena};
    for (int i = 0; i < dims_symbol_count(box->dims); i++)
        box->ranges[i].max = box->ranges[i].min;
    for (int i = 0; i < dims_symbol_count(box->dims); i++) {
        const Symbol *symbol = dims_symbol(box->dims, i);
        if (symbol->origin != ORIGIN_INPUT)
            continue;
        put_text(&out, out.size ? ", " : "");
        put_str(&out, symbol->name);
        put_text(&out, " = ");
        put_int(&out, symbol_range(box, i).min);
    }
    return buffer_str(&out);
}
