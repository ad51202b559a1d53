// The minimum is found by backtracking. From there sizes only grow, one symbol at a time, and each
// move keeps every condition true, so the three points are in order and all of them are accepted.
#include "analyses/profile_plan.h"

#include "dim/node.h"

// Backtracking recurses once for each symbol.
enum { MOST_SYMBOLS = 2048 };
enum { RETRIES_FOR_MINIMUM = 4096, RETRIES_FOR_MOVE = 32 };

typedef struct ProfileSearch {
    Plan plan;
    Array(int) order; // the input symbols that follow no other; first those with a range
    size_t ranged_count;
    const bool *is_tied; // by symbol: a condition names it beside another
    int breadth;         // how many sizes of one symbol are tried
    int retries;         // left, for all symbols together
} ProfileSearch;

static Dim *copy_of(const ProfileSearch *search, const Dim *sizes) {
    return arena_copy(search->plan.arena, sizes, (size_t)search->plan.symbol_count * sizeof(Dim));
}

// The least or greatest size in a range that is consistent with the known `sizes`, or NO_SIZE.
static int64_t extreme_size(const ProfileSearch *search, const Dim *sizes, int symbol, Range within,
                            bool wants_greatest) {
    enum { WINDOW = 1000 };
    const Plan *plan = &search->plan;
    SizeSolver solver = {plan->arena, plan->dims, sizes, SOLVER_EFFORT};
    const SizeSet *set = solve_sizes(&solver, &plan->conditions, symbol, within);
    budget_spend(plan->arena->budget, (size_t)(SOLVER_EFFORT - solver.effort));
    if (set)
        return wants_greatest ? size_set_at_most(set, within.max)
                              : size_set_at_least(set, within.min);
    if (within.max - within.min <= WINDOW)
        return NO_SIZE;
    // The sizes have no pattern, as with `side*side >= 50`. A short range can be listed whole.
    Range window = wants_greatest ? (Range){within.max - WINDOW, within.max}
                                  : (Range){within.min, within.min + WINDOW};
    return extreme_size(search, sizes, symbol, window, wants_greatest);
}

// Backtracking search for the least accepted sizes, from `floors` up, of the symbols from position
// `first` on. Those must be unknown on entry. With `may_be_empty`, 0 is tried last.
static bool assign_least_sizes(ProfileSearch *search, Dim *sizes, size_t first, const Dim *floors,
                               bool may_be_empty) {
    if (first == search->order.count)
        return true;
    int symbol = search->order.items[first];
    Range rest = {floors[symbol], INT64_MAX};
    for (int tried = 0; tried < (search->is_tied[symbol] ? search->breadth : 1); tried++) {
        sizes[symbol] = extreme_size(search, sizes, symbol, rest, false);
        if (sizes[symbol] == NO_SIZE)
            break;
        if (assign_least_sizes(search, sizes, first + 1, floors, may_be_empty))
            return true;
        if (search->is_tied[symbol] && search->retries-- <= 0)
            break;
        rest.min = sizes[symbol] + 1;
    }
    sizes[symbol] = 0;
    if (may_be_empty && floors[symbol] > 0 && search->retries-- > 0 &&
        extreme_size(search, sizes, symbol, (Range){0, 0}, false) == 0 &&
        assign_least_sizes(search, sizes, first + 1, floors, may_be_empty))
        return true;
    sizes[symbol] = DIM_UNKNOWN;
    return false;
}

// NULL if none was found. A symbol without a range is 1 or more if it can be.
static Dim *find_minimum(ProfileSearch *search) {
    const Plan *plan = &search->plan;
    Dim *sizes = arena_raw_array(plan->arena, Dim, plan->symbol_count);
    Dim *floors = arena_raw_array(plan->arena, Dim, plan->symbol_count);
    for (int i = 0; i < plan->symbol_count; i++) {
        sizes[i] = DIM_UNKNOWN;
        floors[i] = plan->symbols[i].has_range ? plan->symbols[i].asked[PROFILE_MIN] : 1;
    }
    array_each (condition, &plan->conditions) {
        if (*condition == COND_FALSE)
            return NULL;
    }
    for (int may_be_empty = 0; may_be_empty <= 1; may_be_empty++) {
        // Iterative broadening: otherwise the last symbol would use up the retries of the first.
        for (search->breadth = 1; search->breadth <= RETRIES_FOR_MINIMUM; search->breadth *= 4) {
            search->retries = RETRIES_FOR_MINIMUM;
            if (assign_least_sizes(search, sizes, 0, floors, may_be_empty))
                return sizes;
        }
    }
    return NULL;
}

// Raises one symbol towards `goal`. Those without a range grow too, if that takes it further.
static void raise_symbol(ProfileSearch *search, Dim *sizes, int symbol, int64_t goal) {
    if (goal <= sizes[symbol])
        return;
    int64_t alone = extreme_size(search, sizes, symbol, (Range){sizes[symbol], goal}, true);
    sizes[symbol] = alone == NO_SIZE ? sizes[symbol] : alone;
    if (alone == goal)
        return;
    Dim *trial = copy_of(search, sizes);
    for (size_t i = search->ranged_count; i < search->order.count; i++)
        trial[search->order.items[i]] = DIM_UNKNOWN;
    trial[symbol] = extreme_size(search, trial, symbol, (Range){sizes[symbol] + 1, goal}, true);
    search->retries = search->breadth = RETRIES_FOR_MOVE;
    if (trial[symbol] != NO_SIZE &&
        assign_least_sizes(search, trial, search->ranged_count, sizes, false))
        memcpy(sizes, trial, (size_t)search->plan.symbol_count * sizeof(Dim));
}

// All symbols advance in steps, so that they share a limit such as `past + seq <= 1024`. The last
// step is taken twice, since a later symbol may make room for an earlier one.
static Dim *raise_towards(ProfileSearch *search, const Dim *start, const Dim *goals) {
    enum { STEPS = 16 };
    Dim *sizes = copy_of(search, start);
    for (int step = 1; step <= STEPS + 1; step++) {
        for (size_t i = 0; i < search->ranged_count; i++) {
            int symbol = search->order.items[i];
            int64_t whole = goals[symbol] - start[symbol];
            raise_symbol(search, sizes, symbol,
                         start[symbol] + (step < STEPS ? whole * step / STEPS : whole));
        }
    }
    return sizes;
}

static Dim *asked_sizes(const ProfileSearch *search, ProfilePoint point) {
    Dim *sizes = arena_raw_array(search->plan.arena, Dim, search->plan.symbol_count);
    for (int i = 0; i < search->plan.symbol_count; i++)
        sizes[i] = search->plan.symbols[i].asked[point];
    return sizes;
}

// The usual sizes that were asked for are reached first, so that the maximum leaves room for them.
static void find_usual_and_maximum(ProfileSearch *search, Profile *profile) {
    const Dim *min = profile->sizes[PROFILE_MIN];
    Dim *usual = asked_sizes(search, PROFILE_USUAL);
    const Dim *base = raise_towards(search, min, usual);
    Dim *max = raise_towards(search, base, asked_sizes(search, PROFILE_MAX));
    for (size_t i = 0; i < search->order.count; i++) {
        int symbol = search->order.items[i];
        if (i < search->ranged_count && usual[symbol] == NO_SIZE)
            usual[symbol] = min[symbol] + (max[symbol] - min[symbol]) / 2;
        array_push(search->plan.arena, &search->plan.conditions,
                   cond_le(search->plan.dims, search->plan.formulas[symbol], max[symbol]));
    }
    profile->sizes[PROFILE_USUAL] = raise_towards(search, base, usual);
    profile->sizes[PROFILE_MAX] = max;
}

static ProfileSearch start_search(Plan plan) {
    bool *is_tied = arena_array(plan.arena, bool, plan.symbol_count);
    array_each (condition, &plan.conditions) {
        if (sole_symbol(plan.dims, *condition, NULL) == SEVERAL_SYMBOLS)
            mark_named_symbols(plan.dims, *condition, is_tied);
    }
    ProfileSearch search = {plan, .is_tied = is_tied};
    for (int has_range = 1; has_range >= 0; has_range--) {
        search.ranged_count = search.order.count;
        for (int i = 0; i < plan.symbol_count; i++)
            if (dims_symbol(plan.dims, i)->origin == ORIGIN_INPUT && !plan_is_follower(&plan, i) &&
                plan.symbols[i].has_range == has_range)
                array_push(plan.arena, &search.order, i);
    }
    if (search.order.count > MOST_SYMBOLS)
        give_up(plan.arena->budget, SHAPED_LIMIT, "a profile has at most %d independent symbols",
                MOST_SYMBOLS);
    return search;
}

static void fill_followers(const Plan *plan, Dim *sizes) {
    for (int i = 0; i < plan->symbol_count; i++)
        if (plan_is_follower(plan, i))
            sizes[i] = dim_evaluate(plan->dims, plan->formulas[i], sizes, plan->symbol_count);
}

// Notes

static void note_departures(const Plan *plan, Profile *profile, int symbol) {
    static const char *const points[] = {"minimum", "usual size", "maximum"};
    for (int point = 0; point < PROFILE_POINTS; point++) {
        long long asked = plan->symbols[symbol].asked[point], size = profile->sizes[point][symbol];
        if (asked != NO_SIZE && asked != size)
            array_push(plan->arena, &profile->notes,
                       arena_printf(plan->arena,
                                    "the %s of %.*s is %lld, not %lld, to meet the requirements%s",
                                    points[point], STR_ARGS(dims_symbol(plan->dims, symbol)->name),
                                    size, asked,
                                    plan->has_provisos && size < asked ? " and `assumes`" : ""));
    }
}

static void note_lack_of_range(const Plan *plan, Profile *profile, int symbol) {
    Buffer note = {plan->arena};
    put_str(&note, dims_symbol(plan->dims, symbol)->name);
    if (plan_is_follower(plan, symbol)) {
        put_text(&note, " is taken to be ");
        put_dim(&note, plan->dims, plan->formulas[symbol]);
    } else {
        put_text(&note, " has no range, so it is as small as it can be: ");
        put_int(&note, profile->sizes[PROFILE_MIN][symbol]);
        if (profile->sizes[PROFILE_MAX][symbol] != profile->sizes[PROFILE_MIN][symbol]) {
            put_text(&note, " to ");
            put_int(&note, profile->sizes[PROFILE_MAX][symbol]);
        }
    }
    array_push(plan->arena, &profile->notes, buffer_str(&note));
}

static void add_notes(const Analysis *analysis, const Plan *plan, Profile *profile) {
    const AcceptedSizes *accepted = accepted_sizes(analysis);
    for (int i = 0; i < accepted->symbol_count; i++) {
        const SizeSet *set = accepted->accepts[i];
        bool is_fixed = set && set->min == set->max && !set->also.count;
        if (plan->symbols[i].has_range)
            note_departures(plan, profile, i);
        else if (is_free_input(accepted->dims, i) && !is_fixed)
            note_lack_of_range(plan, profile, i);
    }
    array_each (other, &accepted->others) {
        if (!dim_has_origin(accepted->dims, other->condition, ~(1U << ORIGIN_INPUT)))
            continue;
        array_push(plan->arena, &profile->notes,
                   str_of("the requirements on sizes that data decides are not checked"));
        break;
    }
}

static _Noreturn void refuse_ranges(const Analysis *analysis, const Plan *plan) {
    const AcceptedSizes *accepted = accepted_sizes(analysis);
    for (int i = 0; i < accepted->symbol_count; i++) {
        const int64_t *asked = plan->symbols[i].asked;
        if (!plan->symbols[i].has_range || !accepted->accepts[i] ||
            size_set_at_most(accepted->accepts[i], asked[PROFILE_MAX]) >= asked[PROFILE_MIN])
            continue;
        Buffer words = {plan->arena};
        put_size_set(&words, accepted->accepts[i]);
        give_up(plan->arena->budget, SHAPED_USAGE,
                "range: no size of %.*s in its range is accepted; those that are: %s",
                STR_ARGS(dims_symbol(plan->dims, i)->name), buffer_str(&words).data);
    }
    give_up(plan->arena->budget, SHAPED_USAGE,
            "range: no sizes in these ranges were found that meet all requirements together");
}

Profile find_profile(const Analysis *analysis, Arena *arena, const char *const *ranges,
                     size_t range_count) {
    const PlannedSymbol *symbols = read_ranges(analysis, arena, ranges, range_count);
    ProfileSearch search = start_search(plan_profile(analysis, arena, symbols, true));
    Dim *min = find_minimum(&search);
    if (!min) {
        search = start_search(plan_profile(analysis, arena, symbols, false));
        min = find_minimum(&search);
    }
    if (!min)
        refuse_ranges(analysis, &search.plan);
    Profile profile = {{min}, search.plan.symbol_count};
    find_usual_and_maximum(&search, &profile);
    for (int point = 0; point < PROFILE_POINTS; point++)
        fill_followers(&search.plan, profile.sizes[point]);
    add_notes(analysis, &search.plan, &profile);
    return profile;
}
