// The input of the profile search: the ranges asked for, and the conditions to meet.
//
// Symbols that an equality ties together cannot be varied one at a time. So each equality is solved
// for one of its symbols, a *follower*: a mask's length is `past + seq`.
#pragma once

#include "analyses/profile.h"
#include "analyses/sizes.h"

typedef struct PlannedSymbol {
    bool has_range;
    int64_t asked[PROFILE_POINTS]; // the usual size is NO_SIZE if none was given
} PlannedSymbol;

typedef struct Plan {
    Arena *arena;
    DimTable *dims; // the graph's symbols at the same indices, with nothing assumed
    int symbol_count;
    const PlannedSymbol *symbols;
    Dim *formulas; // by symbol: a follower's formula, or else the symbol itself
    Conds conditions;
    bool has_provisos; // some of the conditions only say that sizes fit their types
} Plan;

// By symbol. Gives up with SHAPED_USAGE.
const PlannedSymbol *read_ranges(const Analysis *analysis, Arena *arena, const char *const *ranges,
                                 size_t count);
// With `avoids_broadcasts`, `n == 1 or n == m` ties `n` to `m` too, if `n` has no range.
Plan plan_profile(const Analysis *analysis, Arena *arena, const PlannedSymbol *symbols,
                  bool avoids_broadcasts);

static inline bool plan_is_follower(const Plan *plan, int symbol) {
    return plan->formulas[symbol] != dims_symbol(plan->dims, symbol)->bare;
}
