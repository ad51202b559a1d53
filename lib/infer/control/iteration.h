// Recurrences without a closed form, such as a size that doubles or halves. Formulas have no powers
// or logarithms, but a few trips can be written out: `n if n >= 8 else 2*n if n >= 4 else ...`.
#pragma once

#include "infer/control.h"

// For a loop whose condition may depend on this recurrence alone. Sets the recurrence's `last`, and
// the loop's `trip_count`, where it finds them.
void iterate_to_exit(Infer *cx, Loop *loop, Recurrence *recurrence);
// The value after `count` trips, or DIM_UNKNOWN.
Dim iterate_for_count(Infer *cx, const Loop *loop, const Recurrence *recurrence, Dim count);
