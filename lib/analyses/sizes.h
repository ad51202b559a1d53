// Accepted sizes: for each input symbol, the sizes that meet the requirements which name it alone.
// Ask a SizeSet whether it has a size, which are nearest, and how it differs from another.
#pragma once

#include "analyses/size_solver.h"
#include "infer/pass.h"

typedef struct AcceptedSizes {
    DimTable *dims;
    int symbol_count;
    // By symbol, within its range and the caller's assumptions. NULL where no set was proved: for
    // a size that data decides, and for all symbols of a graph that has errors.
    const SizeSet **accepts;
    // Requirements that neither `accepts` nor the input shapes express: `past + seq <= 512`.
    Requirements others;
    // All that the input symbols must meet: requirements and the caller's assumptions.
    Conds conditions;
} AcceptedSizes;

extern const Pass sizes_pass;

// Runs the pass on first use. `requires` must be final.
const AcceptedSizes *accepted_sizes(const Analysis *analysis);

// The sizes of one symbol that meet every condition, with numbers for other symbols. `values` has
// one for each symbol, or DIM_UNKNOWN to leave out the conditions that name it. NULL if not proved.
const SizeSet *accepted_beside(const AcceptedSizes *sizes, Arena *arena, int symbol,
                               const Dim *values);

// Whether callers choose this symbol: it is an input's, and no option defines it by others.
bool is_free_input(const DimTable *dims, int symbol);
