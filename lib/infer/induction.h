// Induction variables: formulas for what a loop carries, in terms of the trip number.
#pragma once

#include "infer/control.h"

// A size or a counter that the loop carries. The body sees it as `symbol`, and gives `next`.
typedef struct Recurrence {
    Dim symbol, initial, next;
    Dim at_trip; // its value as the trip numbered loop->trip_symbol starts; set by solving
} Recurrence;

typedef Array(Recurrence) Recurrences;

// Sets each `at_trip` that has a formula, and has the loop count its trips.
void solve_recurrences(Infer *cx, Loop *loop, Recurrences *recurrences);
// Then the value of each after the last trip, or DIM_UNKNOWN.
Dim *final_values(Infer *cx, const Loop *loop, const Recurrences *recurrences);

typedef struct Stop {
    Cond happens; // the loop does stop; DIM_UNKNOWN if that is not known
    Dim trips;    // how many trips it has made by then, which is at least 1
} Stop;

// When `goes_on`, a condition on loop->trip_symbol, is first false at the end of a trip.
Stop find_stop(Infer *cx, const Loop *loop, Cond goes_on);
