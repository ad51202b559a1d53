// The places where live memory may be greatest. Which one it is depends on the sizes.
#pragma once

#include "analyses/cost/dominance.h"

// A program point: a step of a run and, if that step enters another run, the point inside it.
typedef struct Site {
    const struct Frame *frame;
    int step;
    const struct Site *inner;
} Site;

typedef struct Peak {
    Amount live;    // bytes at this site
    Amount bound;   // at least `live`, and at least that of each site that was merged into this one
    double typical; // amount_typical(bound)
    Site site;
    double samples[SAMPLE_COUNT]; // of `bound`; set by add_peak
} Peak;

// None dominates another.
typedef Array(Peak) Peaks;

// Adds a peak unless another dominates it, and drops those that it dominates. The list has a fixed
// limit, past which peaks are merged, so each addition takes a bounded time. Amounts are copied.
void add_peak(Dominance *dominance, Peaks *peaks, Peak peak);
// Fewer peaks, whose greatest bound is at most 5% above the greatest of these.
Peaks merge_close_peaks(Dominance *dominance, Peaks peaks);
void sort_peaks(Peaks *peaks);
// `max(a, b)` of their bounds.
void put_peaks(Buffer *out, Amounts *amounts, Peaks peaks, const char *separator);
