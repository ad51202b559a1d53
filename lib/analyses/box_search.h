// Branch and bound over the input sizes: finds sizes that meet a goal, or proves that none do.
//
// A box is a range for each symbol. Interval arithmetic decides the goal and the constraints
// (`givens`) on a whole box where it can, and otherwise the box is bisected.
#pragma once

#include "analyses/size_solver.h"
#include "dim/interval.h"

typedef struct Box {
    const DimTable *dims;
    Range *ranges; // by symbol
    int widest;    // of the symbols that box_range has read; NO_SYMBOL if each has one size
} Box;

// A condition gives {1, 1} if it holds in all of the box, {0, 0} if nowhere, and else {0, 1}.
Range box_range(Box *box, Dim dim);
// Saturates on overflow, so that a sum too large to hold is still known to be large.
Range range_sum(Range a, Range b);

typedef enum BoxOutcome { BOX_FOUND, BOX_NONE, BOX_UNDECIDED } BoxOutcome;

typedef struct BoxSearch {
    Arena *arena;
    Box box; // where to search; after BOX_FOUND, a box that meets the goal everywhere
    Conds givens;
    Range (*goal)(Box *box, const void *state); // a truth range, as box_range gives
    const void *state;
    bool wants_largest; // otherwise small sizes are tried first
} BoxSearch;

// Over the symbols' own ranges. Givens about sizes that data decides are left out.
BoxSearch box_search_new(Arena *arena, DimTable *dims, Conds givens);
BoxOutcome box_search(BoxSearch *search);
// The same, but sizes of `least` and up are tried first, where a symbol's range has any.
BoxOutcome box_search_from(BoxSearch *search, int64_t least);
// After BOX_FOUND: narrows the box to its least corner, and gives that as "batch = 1, seq = 513".
Str box_corner(BoxSearch *search);
