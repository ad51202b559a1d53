#include "infer/control/iteration.h"

#include "infer/control/induction.h"
#include "infer/state.h"

// Enough trips to halve any size down to 1, and few enough choices for a person to read.
enum { MOST_TRIPS = 64, MOST_CHOICES = 12 };

// When a trip runs, given that all earlier ones did.
typedef struct TripRule {
    Cond starts, goes_on; // `goes_on` is in the recurrence's symbol
    Dim most_trips;
} TripRule;

typedef struct Iterated {
    Dim value, trips;
} Iterated;

static const Iterated NOT_ITERATED = {DIM_UNKNOWN, DIM_UNKNOWN};

static bool depends_only_on(Infer *cx, const Loop *loop, Dim dim, const Recurrence *recurrence) {
    Dim first = with_value(cx, dim, recurrence->symbol, recurrence->initial);
    int symbol = (int)dim_view(cx->dims, recurrence->symbol).operands[0];
    return dim_is_known(first) && !dim_has_symbol_from(cx->dims, dim, symbol + 1) &&
           (symbol == loop->first_symbol ||
            !dim_has_symbol_between(cx->dims, dim, loop->first_symbol, symbol - 1));
}

// The outcome from trip number `trip` on, which runs if `runs`. The facts say that the earlier ones
// ran.
static Iterated from_trip(Infer *cx, const Recurrence *recurrence, const TripRule *rule, Dim value,
                          Cond runs, int trip, int choices) {
    DimTable *dims = cx->dims;
    if (runs == COND_FALSE)
        return (Iterated){value, trip};
    choices += runs != COND_TRUE;
    cx->driver->ops_run++;
    if (!dim_is_known(runs) || trip == MOST_TRIPS || choices > MOST_CHOICES)
        return NOT_ITERATED;
    Cond facts = dims_facts(dims);
    dims_set_facts(dims, facts_union(dims, facts, runs));
    Dim next = with_value(cx, recurrence->next, recurrence->symbol, value);
    Cond goes_on = with_value(cx, rule->goes_on, recurrence->symbol, value);
    Iterated later;
    // At a fixed point, such as doubling 0, only the limit can end the loop.
    if (goes_on == COND_TRUE && cond_eq(dims, next, value) == COND_TRUE)
        later = (Iterated){value, rule->most_trips == INT64_MAX ? trip : rule->most_trips};
    else
        later = from_trip(cx, recurrence, rule, next,
                          cond_and(dims, goes_on, cond_gt(dims, rule->most_trips, trip + 1)),
                          trip + 1, choices);
    dims_set_facts(dims, facts);
    if (runs == COND_TRUE || !dim_is_known(later.value))
        return later;
    Cond stops = cond_not(dims, runs);
    return (Iterated){choose_size(dims, stops, value, later.value),
                      choose_size(dims, stops, trip, later.trips)};
}

static Iterated iterate(Infer *cx, const Loop *loop, const Recurrence *recurrence, TripRule rule) {
    if (!depends_only_on(cx, loop, recurrence->next, recurrence) ||
        !depends_only_on(cx, loop, rule.goes_on, recurrence))
        return NOT_ITERATED;
    return from_trip(cx, recurrence, &rule, recurrence->initial, rule.starts, 0, 0);
}

// However many trips it takes, `while size > 4` leaves at most 4, and halving leaves at least 2.
static Dim bounded_by_exit(Infer *cx, const Loop *loop, const Recurrence *recurrence) {
    DimTable *dims = cx->dims;
    Cond facts = dims_facts(dims);
    Dim next = recurrence->next;
    dims_set_facts(dims, facts_union(dims, facts, cond_not(dims, loop->goes_on)));
    Range range = {0, dim_range(dims, next).max};
    dims_set_facts(dims, facts);
    // The last trip starts from a size above that bound only if the loop tests for just that.
    bool starts_above =
        range.max != INT64_MAX &&
        simplify_supposing(dims, loop->starts, cond_gt(dims, recurrence->initial, range.max)) ==
            COND_TRUE &&
        simplify_supposing(dims, loop->goes_on, cond_gt(dims, next, range.max)) == COND_TRUE;
    if (!starts_above || loop->most_trips != INT64_MAX)
        return DIM_UNKNOWN;
    dims_set_facts(dims, facts_union(dims, facts, cond_gt(dims, recurrence->symbol, range.max)));
    range.min = dim_range(dims, next).min;
    dims_set_facts(dims, facts);
    if (range.min == range.max)
        return choose_size(dims, loop->starts, dim_of_int(range.max), recurrence->initial);
    Cond was_within = cond_le(dims, recurrence->initial, range.max);
    bool is_bounded =
        simplify_supposing(dims, cond_not(dims, loop->starts), was_within) == COND_TRUE;
    bool is_size = range.min >= 0 && cond_ge(dims, recurrence->initial, 0) == COND_TRUE;
    return is_bounded && is_size ? data_size(cx, 0, range.max) : DIM_UNKNOWN;
}

void iterate_to_exit(Infer *cx, Loop *loop, Recurrence *recurrence) {
    Iterated found =
        iterate(cx, loop, recurrence, (TripRule){loop->starts, loop->goes_on, loop->most_trips});
    loop->trip_count = found.trips;
    recurrence->last = found.value;
    if (!dim_is_known(found.value) && depends_only_on(cx, loop, loop->goes_on, recurrence))
        recurrence->last = bounded_by_exit(cx, loop, recurrence);
}

Dim iterate_for_count(Infer *cx, const Loop *loop, const Recurrence *recurrence, Dim count) {
    TripRule rule = {cond_ge(cx->dims, count, 1), COND_TRUE, count};
    return iterate(cx, loop, recurrence, rule).value;
}
