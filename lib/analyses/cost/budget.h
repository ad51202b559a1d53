// Memory budgets: the largest size that fits one, and whether any accepted size breaks one.
#pragma once

#include "analyses/cost/cost.h"

typedef struct Fit {
    int64_t budget;
    Str symbol;
    int64_t size;     // NO_SIZE if none from 1 up fits, and INT64_MAX if there is no largest
    int64_t bytes;    // weights and peak at that size
    Cond exact_where; // an entry of `assumes` that the size is past, or COND_TRUE
} Fit;

// Gives up with SHAPED_USAGE unless the peak is known, and this is the only symbol left in it.
Fit largest_fit(const Cost *cost, int64_t budget, Str symbol);

// False if the peak is proved to stay within `limit` bytes at all accepted sizes. Otherwise fills
// in all of the diagnostic but its severity.
bool find_peak_over(const Cost *cost, int64_t limit, Diagnostic *out);

// Three significant digits and a unit: "9.19 MiB", or with a `base` of 1000, "4.09 GMACs".
Str scaled_text(Arena *arena, int64_t number, int base);
