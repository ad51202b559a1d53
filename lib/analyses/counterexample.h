// Looks for sizes that meet what is given and break a condition that the prover left open.
#pragma once

#include "dim/dim.h"
#include "support/array.h"

typedef Array(Cond) Givens;

typedef enum SearchOutcome {
    SEARCH_BROKEN,     // `sizes` break it
    SEARCH_HOLDS,      // there are few enough sizes to try them all, and none does
    SEARCH_UNDECIDED,  // none of those tried does
    SEARCH_NEEDS_DATA, // it may break, but on a size that only a run decides
} SearchOutcome;

typedef struct Counterexample {
    SearchOutcome outcome;
    Str sizes; // "batch = 1, seq = 513"
} Counterexample;

typedef struct Search Search;

// `givens` must stay as they are, and no expression may be built, while the search is in use.
Search *search_new(Arena *arena, DimTable *dims, const Givens *givens);
// A condition that is itself a given, as a graph's own assertion is, gets only those before it.
Counterexample find_counterexample(Search *search, Cond condition);
