// Induction variables: formulas for what a loop carries, in terms of the trip number.
#pragma once

#include "infer/control.h"

// Sets each `at_trip` that has a formula, and has the loop count its trips.
void solve_recurrences(Infer *cx, Loop *loop);
// Then the value of each after the last trip, or DIM_UNKNOWN.
Dim *final_values(Infer *cx, const Loop *loop);

// After infer_loop: a type from inside the loop as it is on the first trip.
const Type *type_on_first_trip(Infer *cx, const Loop *loop, const Type *type);
// And the sum over all trips of a term in the body's symbols, or DIM_UNKNOWN.
Dim sum_over_loop(Infer *cx, const Loop *loop, Dim term);

typedef struct Stop {
    Cond happens; // the loop does stop; DIM_UNKNOWN if that is not known
    Dim trips;    // how many trips it has made by then, which is at least 1
} Stop;

// When `goes_on`, a condition on loop->trip_symbol, is first false at the end of a trip.
Stop find_stop(Infer *cx, const Loop *loop, Cond goes_on);
