// Finds all the sizes of one symbol that meet some conditions. The result is proved, not sampled.
#pragma once

#include "analyses/size_set.h"
#include "dim/dim.h"

typedef Array(Cond) Conds;

typedef struct SizeSolver {
    Arena *arena;
    const DimTable *dims;
    // By symbol: the fixed value of each other symbol, or DIM_UNKNOWN. A condition that names an
    // unknown one is ignored. NULL if the conditions name no other symbol.
    const Dim *values;
    int64_t effort; // left for all calls together, in expressions visited
} SizeSolver;

// Enough for a period of several thousand, and spent in a few hundredths of a second.
enum { SOLVER_EFFORT = 1 << 22 };

// NULL if the solution is not a SizeSet or was not proved, as when a condition squares the symbol.
const SizeSet *solve_sizes(SizeSolver *solver, const Conds *conditions, int symbol, Range within);

enum { NO_SYMBOL = -1, SEVERAL_SYMBOLS = -2 };

// The one symbol that an expression names, not counting those that `values` (which may be NULL)
// gives a number.
int sole_symbol(const DimTable *dims, Dim dim, const Dim *values);
// Sets `is_named`, which is by symbol, for each that the expression names.
void mark_named_symbols(const DimTable *dims, Dim dim, bool *is_named);
