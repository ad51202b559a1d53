#include "infer/control/induction.h"

#include "infer/control/iteration.h"
#include "infer/state.h"

// Solving a recurrence takes about as long as analysing this many ops.
enum { OPS_PER_RECURRENCE = 64 };

static bool varies(const Infer *cx, const Loop *loop, Dim dim) {
    return !dim_is_known(dim) || dim_has_symbol_from(cx->dims, dim, loop->first_symbol);
}

// Substitution

// All loops share the driver's table of symbol values. Every entry is DIM_UNKNOWN between uses.
static void bind(Infer *cx, Dim symbol, Dim value) {
    Driver *driver = cx->driver;
    while (driver->bindings.count < (size_t)dims_symbol_count(cx->dims))
        array_push(cx->arena, &driver->bindings, DIM_UNKNOWN);
    if (dim_has_kind(cx->dims, symbol, DIM_SYMBOL))
        driver->bindings.items[dim_view(cx->dims, symbol).operands[0]] = value;
}

static Dim with_bindings(Infer *cx, Dim dim) {
    Driver *driver = cx->driver;
    return dim_substitute(cx->dims, dim, driver->bindings.items, (int)driver->bindings.count);
}

Dim with_value(Infer *cx, Dim dim, Dim symbol, Dim value) {
    bind(cx, symbol, value);
    Dim result = with_bindings(cx, dim);
    bind(cx, symbol, DIM_UNKNOWN);
    return result;
}

static void bind_recurrences(Infer *cx, const Recurrences *recurrences, bool is_bound) {
    array_each (each, recurrences) {
        bind(cx, each->symbol, is_bound ? each->at_trip : DIM_UNKNOWN);
    }
}

static Dim at_trip(Infer *cx, const Loop *loop, Dim dim, Dim trip) {
    if (!dim_is_known(trip))
        return DIM_UNKNOWN;
    if (!loop->count_trips || !varies(cx, loop, dim))
        return dim;
    return with_value(cx, dim, loop->trip_symbol, trip);
}

// The stride of `dim` from one trip to the next, if that is loop-invariant; else DIM_UNKNOWN.
static Dim trip_stride(Infer *cx, const Loop *loop, Dim dim) {
    if (!varies(cx, loop, dim))
        return 0;
    if (!loop->count_trips)
        return DIM_UNKNOWN;
    Dim next_trip = dim_add(cx->dims, loop->trip_symbol, 1);
    Dim step = dim_sub(cx->dims, at_trip(cx, loop, dim, next_trip), dim);
    return varies(cx, loop, step) || varies(cx, loop, at_trip(cx, loop, dim, 0)) ? DIM_UNKNOWN
                                                                                 : step;
}

// Sums over the first `count` trips

static Dim arithmetic_sum(Infer *cx, const Loop *loop, Dim term, Dim count) {
    DimTable *dims = cx->dims;
    Dim step = trip_stride(cx, loop, term);
    if (!dim_is_known(step))
        return DIM_UNKNOWN;
    Dim flat = dim_mul(dims, count, at_trip(cx, loop, term, 0));
    if (step == 0)
        return flat;
    Dim pairs = dim_floor_div(dims, dim_mul(dims, count, dim_sub(dims, count, 1)), 2);
    return dim_add(dims, flat, dim_mul(dims, step, pairs));
}

// `a` where there is a trip and `b` elsewhere, without a choice if `a` is right for no trips too.
static Dim if_any_trip(Infer *cx, Dim count, Dim a, Dim b) {
    Cond runs = cond_ge(cx->dims, count, 1);
    return choose_size(cx->dims, runs, simplify_supposing(cx->dims, runs, a), b);
}

// A term that is constant but for the last few trips, as when an axis is cut into chunks.
static Dim sum_of_chunks(Infer *cx, const Loop *loop, Dim term, Dim count) {
    enum { MOST_SHORT = 4 };
    DimTable *dims = cx->dims;
    Dim short_ones = 0;
    for (int back = 1; back <= MOST_SHORT; back++) {
        Dim whole = dim_sub(dims, count, back), size = at_trip(cx, loop, term, whole);
        if (back > 1)
            size = dim_choice(dims, cond_ge(dims, whole, 0), size, 0);
        short_ones = dim_add(dims, short_ones, size);
        Dim chunk = simplify_supposing(dims, cond_lt(dims, loop->trip_symbol, whole), term);
        if (varies(cx, loop, chunk))
            continue;
        Dim whole_ones = dim_mul(dims, back > 1 ? dim_max(dims, whole, 0) : whole, chunk);
        return if_any_trip(cx, count, dim_add(dims, whole_ones, short_ones), 0);
    }
    return DIM_UNKNOWN;
}

// A term that repeats, as under `if i % 2 == 0`.
static Dim periodic_sum(Infer *cx, const Loop *loop, Dim term, Dim count) {
    enum { LONGEST_PERIOD = 8 };
    DimTable *dims = cx->dims;
    for (int period = 2; period <= LONGEST_PERIOD; period++) {
        if (at_trip(cx, loop, term, dim_add(dims, loop->trip_symbol, period)) != term)
            continue;
        Dim sum = 0;
        for (int phase = 0; phase < period; phase++) {
            Dim times = dim_ceil_div(dims, dim_sub(dims, count, phase), period);
            sum = dim_add(dims, sum, dim_mul(dims, times, at_trip(cx, loop, term, phase)));
        }
        return sum;
    }
    return DIM_UNKNOWN;
}

static Dim sum_over_trips(Infer *cx, const Loop *loop, Dim term, Dim count) {
    if (!loop->count_trips || !dim_is_known(term) || !dim_is_known(count))
        return arithmetic_sum(cx, loop, term, count);
    term = simplify_supposing(cx->dims, cond_lt(cx->dims, loop->trip_symbol, count), term);
    Dim sum = arithmetic_sum(cx, loop, term, count);
    if (varies(cx, loop, sum) && !varies(cx, loop, at_trip(cx, loop, term, 0)))
        sum = periodic_sum(cx, loop, term, count);
    if (varies(cx, loop, sum))
        sum = sum_of_chunks(cx, loop, term, count);
    return varies(cx, loop, sum) ? DIM_UNKNOWN : sum;
}

Dim sum_over_loop(Infer *cx, const Loop *loop, Dim term) {
    bind_recurrences(cx, &loop->recurrences, true);
    term = with_bindings(cx, term);
    bind_recurrences(cx, &loop->recurrences, false);
    return sum_over_trips(cx, loop, term, dim_max(cx->dims, loop->trip_count, 0));
}

// Recurrences

// A step that depends on the value itself, such as `min(size, 1)` for appending the last row, may
// still be loop-invariant. That is proved by induction from the first trip's step.
static Dim steady_next(Infer *cx, const Loop *loop, const Recurrence *recurrence) {
    DimTable *dims = cx->dims;
    Dim growth = dim_sub(dims, recurrence->next, recurrence->symbol);
    Dim first = with_value(cx, growth, recurrence->symbol, recurrence->initial);
    if (varies(cx, loop, first) || first == growth)
        return recurrence->next;
    Dim guess = dim_add(dims, recurrence->initial, dim_mul(dims, loop->trip_symbol, first));
    Cond is_empty = cond_eq(dims, recurrence->initial, 0);
    Cond cases[] = {is_empty, cond_not(dims, is_empty)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Dim later =
            with_value(cx, growth, recurrence->symbol, simplify_supposing(dims, cases[i], guess));
        if (cases[i] != COND_FALSE &&
            simplify_supposing(dims, cases[i], cond_eq(dims, later, first)) != COND_TRUE)
            return recurrence->next;
    }
    return dim_add(dims, recurrence->symbol, first);
}

// For a size that grows up to a cap, like a cache that keeps its last 128 rows, or shrinks down to
// a floor.
static Dim saturating_form(Infer *cx, const Loop *loop, const Recurrence *recurrence, Dim next) {
    DimTable *dims = cx->dims;
    bool is_capped = dim_has_kind(dims, next, DIM_MIN);
    if (!is_capped && !dim_has_kind(dims, next, DIM_MAX))
        return DIM_UNKNOWN;
    const Dim *arms = dim_view(dims, next).operands;
    int moving = varies(cx, loop, arms[1]);
    Dim bound = arms[!moving], step = dim_sub(dims, arms[moving], recurrence->symbol);
    if (varies(cx, loop, bound) || varies(cx, loop, step) ||
        (is_capped ? cond_ge : cond_le)(dims, step, 0) != COND_TRUE)
        return DIM_UNKNOWN;
    Dim unbounded = dim_add(dims, recurrence->initial, dim_mul(dims, loop->trip_symbol, step));
    return choose_size(dims, cond_ge(dims, loop->trip_symbol, 1),
                       (is_capped ? dim_min : dim_max)(dims, unbounded, bound),
                       recurrence->initial);
}

// The recurrence's closed form. `next` matters only if the loop goes on, so it is simplified under
// `goes_on`: while size > 4, `max(size - 2, 0)` is a step of -2.
static Dim solve(Infer *cx, const Loop *loop, const Recurrence *recurrence) {
    DimTable *dims = cx->dims;
    Dim trip = loop->trip_symbol, next = simplify_supposing(dims, loop->goes_on, recurrence->next);
    Dim growth = with_bindings(cx, dim_sub(dims, next, recurrence->symbol));
    Dim grown = dim_add(dims, recurrence->initial, arithmetic_sum(cx, loop, growth, trip));
    next = with_bindings(cx, next);
    if (dim_is_known(grown))
        return grown;
    if (varies(cx, loop, at_trip(cx, loop, next, 0)))
        return saturating_form(cx, loop, recurrence, next);
    return choose_size(dims, cond_ge(dims, trip, 1),
                       at_trip(cx, loop, next, dim_sub(dims, trip, 1)), recurrence->initial);
}

void solve_recurrences(Infer *cx, Loop *loop) {
    enum { ROUNDS = 2 }; // a recurrence may depend on a later one
    Recurrences *recurrences = &loop->recurrences;
    if (!loop->count_trips)
        return;
    // Each try of an outer loop solves its inner ones again, so this counts against the budget.
    cx->driver->ops_run += OPS_PER_RECURRENCE * recurrences->count;
    array_each (each, recurrences) {
        each->next = steady_next(cx, loop, each);
    }
    for (int round = 0; round < ROUNDS; round++) {
        array_each (each, recurrences) {
            if (!dim_is_known(each->at_trip))
                each->at_trip = solve(cx, loop, each);
            bind(cx, each->symbol, each->at_trip);
        }
    }
    Cond goes_on = with_bindings(cx, loop->goes_on);
    bind_recurrences(cx, recurrences, false);
    loop->trip_count = loop->count_trips(cx, loop, goes_on);
    array_each (each, recurrences) {
        if (!dim_is_known(loop->trip_count))
            iterate_to_exit(cx, loop, each);
    }
}

// For `y = row if i == 0 else cat(y, row)`: the first trip sets the value, and later ones add.
static Dim set_then_grown(Infer *cx, const Loop *loop, const Recurrence *recurrence, Dim growth,
                          Dim count) {
    DimTable *dims = cx->dims;
    Dim later = simplify_supposing(dims, cond_ge(dims, loop->trip_symbol, 1), growth);
    Dim first = at_trip(cx, loop, with_bindings(cx, recurrence->next), 0);
    Dim added = dim_sub(dims, sum_over_trips(cx, loop, later, count), at_trip(cx, loop, later, 0));
    return dim_add(dims, first, added);
}

static Dim final_value(Infer *cx, const Loop *loop, const Recurrence *recurrence) {
    DimTable *dims = cx->dims;
    if (recurrence->next == recurrence->symbol)
        return recurrence->initial;
    if (dim_is_known(recurrence->last))
        return recurrence->last;
    Dim count = dim_max(dims, loop->trip_count, 0);
    Dim growth = with_bindings(cx, dim_sub(dims, recurrence->next, recurrence->symbol));
    Dim value = dim_add(dims, recurrence->initial, sum_over_trips(cx, loop, growth, count));
    if (dim_is_known(value))
        return value;
    Dim last = at_trip(cx, loop, with_bindings(cx, recurrence->next), dim_sub(dims, count, 1));
    if (varies(cx, loop, last) && loop->count_trips)
        last = set_then_grown(cx, loop, recurrence, growth, count);
    if (varies(cx, loop, last))
        return iterate_for_count(cx, loop, recurrence, count);
    return if_any_trip(cx, count, last, recurrence->initial);
}

Dim *final_values(Infer *cx, const Loop *loop) {
    const Recurrences *recurrences = &loop->recurrences;
    Dim *values = arena_raw_array(cx->arena, Dim, recurrences->count);
    bind_recurrences(cx, recurrences, true);
    for (size_t i = 0; i < recurrences->count; i++)
        values[i] = final_value(cx, loop, &recurrences->items[i]);
    bind_recurrences(cx, recurrences, false);
    return values;
}

typedef struct FirstTrip {
    Infer *cx;
    const Loop *loop;
} FirstTrip;

static Dim size_on_first_trip(void *argument, Dim size) {
    const FirstTrip *first = argument;
    return at_trip(first->cx, first->loop, with_bindings(first->cx, size), 0);
}

const Type *type_on_first_trip(Infer *cx, const Loop *loop, const Type *type) {
    array_each (each, &loop->recurrences) {
        bind(cx, each->symbol, each->initial);
    }
    type = type_map_dims(cx->types, type, size_on_first_trip, &(FirstTrip){cx, loop});
    bind_recurrences(cx, &loop->recurrences, false);
    return type_after_loop(cx, loop, type);
}

// Trip counts

static const Stop UNKNOWN_STOP = {DIM_UNKNOWN, DIM_UNKNOWN};

// The loop goes on while `slack >= 0`.
static Stop stop_below_zero(Infer *cx, const Loop *loop, Dim slack) {
    DimTable *dims = cx->dims;
    Dim first = at_trip(cx, loop, slack, 0), fall = dim_neg(dims, trip_stride(cx, loop, slack));
    if (!dim_is_known(fall))
        return UNKNOWN_STOP;
    Dim last_going_on = dim_floor_div(dims, first, dim_max(dims, fall, 1));
    return (Stop){cond_or(dims, cond_lt(dims, first, 0), cond_ge(dims, fall, 1)),
                  dim_max(dims, dim_add(dims, last_going_on, 2), 1)};
}

// For a gap of `value % period - remainder`, where the value goes up or down by 1.
static Stop stop_at_remainder(Infer *cx, const Loop *loop, Dim gap) {
    DimTable *dims = cx->dims;
    DimView sum = dim_has_kind(dims, gap, DIM_SUM) ? dim_view(dims, gap) : (DimView){0};
    for (int i = 2; i < sum.count; i += 2) {
        if (!dim_has_kind(dims, sum.operands[i], DIM_FLOOR_DIV))
            continue;
        const Dim *quotient = dim_view(dims, sum.operands[i]).operands;
        Dim value = quotient[0], period = quotient[1], step = trip_stride(cx, loop, value);
        Dim remainder = dim_sub(dims, dim_mod(dims, value, period), gap);
        if ((step != 1 && step != -1) || remainder < 0 || remainder >= period)
            continue;
        Dim distance = dim_mul(dims, step, dim_sub(dims, remainder, at_trip(cx, loop, value, 0)));
        return (Stop){COND_TRUE, dim_add(dims, dim_mod(dims, distance, period), 1)};
    }
    return UNKNOWN_STOP;
}

// The loop goes on while `gap != 0`.
static Stop stop_at_zero(Infer *cx, const Loop *loop, Dim gap) {
    DimTable *dims = cx->dims;
    Dim step = trip_stride(cx, loop, gap), first = at_trip(cx, loop, gap, 0);
    if (!dim_is_int(step) || step == 0)
        return stop_at_remainder(cx, loop, gap);
    Dim distance = step > 0 ? dim_neg(dims, first) : first, stride = dim_abs(dims, step);
    return (Stop){cond_and(dims, cond_ge(dims, distance, 0), cond_divides(dims, stride, distance)),
                  dim_max(dims, dim_add(dims, dim_floor_div(dims, distance, stride), 1), 1)};
}

static Stop earlier_stop(DimTable *dims, Stop a, Stop b) {
    Dim if_a_stops = dim_choice(dims, b.happens, dim_min(dims, a.trips, b.trips), a.trips);
    return (Stop){cond_or(dims, a.happens, b.happens),
                  dim_choice(dims, a.happens, if_a_stops, b.trips)};
}

static Stop stop_at_bound(Infer *cx, const Loop *loop, DimView comparison, Dim excess) {
    Dim gap = dim_add(cx->dims, excess, comparison.kind == COND_GE ? 1 : -1);
    Cond only_zero_stops =
        comparison.kind == COND_GE ? cond_ge(cx->dims, gap, 0) : cond_le(cx->dims, gap, 0);
    return only_zero_stops == COND_TRUE ? stop_at_remainder(cx, loop, gap) : UNKNOWN_STOP;
}

Stop find_stop(Infer *cx, const Loop *loop, Cond goes_on) {
    DimTable *dims = cx->dims;
    if (!dim_is_known(goes_on))
        return UNKNOWN_STOP;
    if (!varies(cx, loop, goes_on))
        return (Stop){cond_not(dims, goes_on), 1};
    DimView view = dim_view(dims, goes_on);
    if (view.kind == COND_AND) {
        Stop stop = find_stop(cx, loop, view.operands[0]);
        for (int i = 1; i < view.count; i++)
            stop = earlier_stop(dims, stop, find_stop(cx, loop, view.operands[i]));
        return stop;
    }
    if (view.kind != COND_GE && view.kind != COND_LE && view.kind != COND_NE)
        return UNKNOWN_STOP;
    Dim excess = dim_sub(dims, view.operands[0], view.operands[1]);
    if (view.kind == COND_NE)
        return stop_at_zero(cx, loop, excess);
    // The algebra writes `!= 0` as `>= 1` where the value cannot be negative.
    if (!dim_is_known(trip_stride(cx, loop, excess)))
        return stop_at_bound(cx, loop, view, excess);
    return stop_below_zero(cx, loop, view.kind == COND_GE ? excess : dim_neg(dims, excess));
}
