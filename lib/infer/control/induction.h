// Induction variables: formulas for what a loop carries, in terms of the trip number.
#pragma once

#include "infer/control.h"

// Sets `at_trip` for each recurrence that has a closed form, and calls the loop's `count_trips`.
void solve_recurrences(Infer *cx, Loop *loop);
// After solve_recurrences: the value of each after the last trip, or DIM_UNKNOWN.
Dim *final_values(Infer *cx, const Loop *loop);

// After infer_loop: a type from inside the loop as it is on the first trip.
const Type *type_on_first_trip(Infer *cx, const Loop *loop, const Type *type);
// After infer_loop: the sum over all trips of a term in the body's symbols, or DIM_UNKNOWN.
Dim sum_over_loop(Infer *cx, const Loop *loop, Dim term);

// `dim` with one of the loop's symbols replaced.
Dim with_value(Infer *cx, Dim dim, Dim symbol, Dim value);

typedef struct Stop {
    Cond happens; // the condition under which the loop stops; may be DIM_UNKNOWN
    Dim trips;    // how many trips it has made by then, which is at least 1
} Stop;

// Finds the first trip at whose end `goes_on`, a condition on loop->trip_symbol, is false.
Stop find_stop(Infer *cx, const Loop *loop, Cond goes_on);
