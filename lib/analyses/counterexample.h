// Searches for sizes that meet the constraints (`givens`) and violate an open condition.
#pragma once

#include "dim/dim.h"
#include "support/array.h"

typedef Array(Cond) Givens;

typedef enum SearchOutcome {
    SEARCH_BROKEN,     // `sizes` break it
    SEARCH_HOLDS,      // an exhaustive search found no counterexample
    SEARCH_UNDECIDED,  // sampling found no counterexample
    SEARCH_NEEDS_DATA, // it may break, but on a size that only a run decides
} SearchOutcome;

typedef struct Counterexample {
    SearchOutcome outcome;
    Str sizes; // "batch = 1, seq = 513"
} Counterexample;

typedef struct CounterexampleSearch CounterexampleSearch;

// `givens` must stay as they are, and no expression may be built, while the search is in use.
CounterexampleSearch *counterexample_search_new(Arena *arena, DimTable *dims, const Givens *givens);
// If the condition is itself a given, as a graph's assertion is, only earlier givens are used.
Counterexample find_counterexample(CounterexampleSearch *search, Cond condition);
