// Multiply-accumulates in one run of the graph: of each op, of each kind of op, and in all.
#pragma once

#include "analyses/cost/amount.h"

typedef struct MacCounts {
    // By op id and by kind id, over all trips and callers. NULL for one that does not multiply, and
    // unknown where the work has no formula.
    const Amount **by_op, **by_kind;
    Amount total; // of the ops whose work is known
} MacCounts;

MacCounts count_all_macs(const Analysis *analysis, Amounts *amounts);
