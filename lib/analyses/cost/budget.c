#include "analyses/cost/budget.h"

#include "analyses/box_search.h"
#include "analyses/sizes.h"

Str scaled_text(Arena *arena, int64_t number, int base) {
    static const char *const units[2][6] = {{"B", "KiB", "MiB", "GiB", "TiB", "PiB"},
                                            {"MACs", "kMACs", "MMACs", "GMACs", "TMACs", "PMACs"}};
    double scaled = (double)number;
    size_t unit = 0;
    for (; scaled >= base && unit + 1 < COUNT_OF(units[0]); unit++)
        scaled /= base;
    // Printed as integers, since the host's locale may have a decimal comma.
    int shift = unit == 0 || scaled >= 99.95 ? 1 : scaled >= 9.995 ? 10 : 100;
    long long digits = (long long)(scaled * shift + 0.5);
    const char *name = units[base == 1000][unit];
    return shift == 1 ? arena_printf(arena, "%lld %s", digits, name)
                      : arena_printf(arena, "%lld.%0*lld %s", digits / shift, shift == 10 ? 1 : 2,
                                     digits % shift, name);
}

static Range amount_range(Box *box, Amount amount) {
    Range sum = {0, 0};
    array_each (addend, &amount) {
        Range term = {addend->coefficient, addend->coefficient};
        for (int i = 0; i < addend->product->count; i++) {
            Range factor = box_range(box, addend->product->factors[i]);
            term = multiply_ranges(
                term, (Range){factor.min > 0 ? factor.min : 0, factor.max > 0 ? factor.max : 0});
        }
        sum = range_sum(sum, term);
    }
    return sum;
}

// `*highest` gets the peak that gives the lower end.
static Range peak_range(Box *box, const Cost *cost, const Peak **highest) {
    Range all = {0, 0};
    array_each (peak, &cost->memory.peaks) {
        Range own = amount_range(box, peak->bound);
        if (peak->live.items != peak->bound.items)
            own.min = amount_range(box, peak->live).min;
        if (highest && own.min >= all.min)
            *highest = peak;
        all = (Range){own.min > all.min ? own.min : all.min, own.max > all.max ? own.max : all.max};
    }
    return all;
}

typedef struct Limit {
    const Cost *cost;
    int64_t bytes;
} Limit;

static Range stays_within(Box *box, const void *state) {
    const Limit *limit = state;
    Range peak = peak_range(box, limit->cost, NULL);
    return (Range){peak.max <= limit->bytes, peak.min <= limit->bytes};
}

static Range goes_over(Box *box, const void *state) {
    Range within = stays_within(box, state);
    return (Range){!within.max, !within.min};
}

static BoxSearch search_accepted_sizes(const Limit *limit, Range (*goal)(Box *, const void *)) {
    const Analysis *analysis = limit->cost->analysis;
    BoxSearch search = box_search_new(analysis->graph->arena, analysis->graph->dims,
                                      accepted_sizes(analysis)->conditions);
    // Sizes too large for their types still take memory, so the provisos exclude none.
    Requirements assumptions = nonzero_assumptions(analysis);
    array_each (assumption, &assumptions) {
        array_push(search.arena, &search.givens, assumption->condition);
    }
    search.goal = goal;
    search.state = limit;
    return search;
}

static Str why_partial(const Cost *cost) {
    const ValueArray *unsized = &cost->memory.unsized;
    return unsized->count
               ? format_text(cost->analysis->cx, "the size of `{}` has no known bound",
                             unsized->items[0]->name)
               : str_of("the graph recurses, jumps between blocks or has too many sizes");
}

// Fitting

static void require_others_fixed(const Cost *cost, Box *box, int solved) {
    Range own = box->ranges[solved];
    box->ranges[solved].max = own.min;
    box->widest = NO_SYMBOL;
    peak_range(box, cost, NULL);
    box->ranges[solved] = own;
    if (box->widest == NO_SYMBOL)
        return;
    const Infer *cx = cost->analysis->cx;
    const Symbol *other = dims_symbol(box->dims, box->widest);
    Str remedy = other->declared.size
                     ? format_text(cx, "--assume '{} == {}'", other->name, other->declared)
                     : format_text(cx, "--bind {}=N", other->name);
    give_up(cx->arena->budget, SHAPED_USAGE, "fit: the peak also depends on `%.*s`; pass %.*s",
            STR_ARGS(other->name), STR_ARGS(remedy));
}

static Cond broken_proviso(const Analysis *analysis, Box *box) {
    const Requirements *all = &analysis->assumptions;
    for (size_t i = nonzero_assumptions(analysis).count; i < all->count; i++)
        if (box_range(box, all->items[i].condition).max == 0)
            return all->items[i].condition;
    return COND_TRUE;
}

Fit largest_fit(const Cost *cost, int64_t budget, Str symbol) {
    DimTable *dims = cost->amounts->dims;
    Budget *errors = cost->amounts->arena->budget;
    int solved = dims_find_symbol(dims, symbol);
    if (solved < 0 || !is_free_input(dims, solved))
        give_up(errors, SHAPED_USAGE, "solve: `%.*s` is no input size that is left to choose",
                STR_ARGS(symbol));
    if (cost->memory.is_partial || cost->memory.unsized.count)
        give_up(errors, SHAPED_USAGE, "fit: the memory needed is not known, since %s",
                why_partial(cost).data);
    int64_t weights = amount_number(cost->weight_bytes);
    Limit limit = {cost, budget - weights};
    BoxSearch search = search_accepted_sizes(&limit, stays_within);
    Range *range = &search.box.ranges[solved];
    require_others_fixed(cost, &search.box, solved);

    // Conditions on symbols that are still open do not bear on the memory, and are left out.
    Conds all = search.givens;
    search.givens = (Conds){0};
    Range whole = {range->min > 1 ? range->min : 1, range->max};
    *range = (Range){whole.min, whole.min};
    array_each (given, &all) {
        search.box.widest = NO_SYMBOL;
        box_range(&search.box, *given);
        if (search.box.widest == NO_SYMBOL)
            array_push(search.arena, &search.givens, *given);
    }
    *range = whole;
    search.wants_largest = true;
    BoxOutcome outcome = whole.min > whole.max ? BOX_NONE : box_search(&search);
    if (outcome == BOX_UNDECIDED)
        give_up(errors, SHAPED_USAGE, "fit: no largest `%.*s` was found; bound it with --assume",
                STR_ARGS(symbol));
    Fit fit = {budget, dims_symbol(dims, solved)->name, NO_SIZE, .exact_where = COND_TRUE};
    if (outcome == BOX_NONE)
        return fit;
    fit.size = range->max;
    range->min = range->max == INT64_MAX ? range->min : range->max;
    fit.bytes = weights + peak_range(&search.box, cost, NULL).max;
    fit.exact_where = broken_proviso(cost->analysis, &search.box);
    return fit;
}

// Proving

static void describe_excess(const Cost *cost, BoxSearch *search, Str limit, Diagnostic *out) {
    const Infer *cx = cost->analysis->cx;
    Str sizes = box_corner(search);
    const Peak *peak = cost->memory.peaks.items;
    int64_t bytes = peak_range(&search->box, cost, &peak).min;
    out->op = site_op(&peak->site);
    out->span = out->op ? out->op->span : (Span){0};
    out->message = format_text(cx, "{} {} {} bytes live{}{}, which is over the limit of {}",
                               out->op ? op_mention(cx, out->op) : str_of("the graph"),
                               cost->is_upper_bound ? "may have" : "has", bytes,
                               sizes.size ? " at " : "", sizes, limit);
    if (sizes.size)
        out->detail = str_of("  help: state the sizes that you serve with --assume\n");
}

bool find_peak_over(const Cost *cost, int64_t limit, Diagnostic *out) {
    const Infer *cx = cost->analysis->cx;
    Limit state = {cost, limit};
    BoxSearch search = search_accepted_sizes(&state, goes_over);
    BoxOutcome outcome = box_search_from(&search, 1);
    Str text = scaled_text(cx->arena, limit, 1024);
    *out = (Diagnostic){.code = outcome == BOX_FOUND ? "peak-over-limit" : "peak-not-proved"};
    if (outcome == BOX_FOUND)
        describe_excess(cost, &search, text, out);
    else
        out->message =
            format_text(cx, "the peak is not proved to stay within {}: {}", text,
                        cost->memory.is_partial
                            ? why_partial(cost)
                            : str_of("no size that was tried breaks it, but some were not tried"));
    return outcome != BOX_NONE || cost->memory.is_partial;
}
