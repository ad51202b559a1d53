// Live memory along the graph, when ops run in written order.
//
// A value is live from its op to its last use, and an op's operands and results are live together.
// Weights, and whatever is computed from them alone, are left out. The ops of a region or a
// function add their own values to all that is live at the op that enters it.
#pragma once

#include "analyses/cost/peaks.h"
#include "infer/passes/trace.h"

// The memory of one value and of its views.
typedef struct Allocation {
    const Value *value;
    const Amount *bytes;
    const struct Frame *frame;
    int first, last; // steps
    struct Allocation *next, *next_freed;
} Allocation;

// A run with its allocations.
typedef struct Frame {
    const Step **steps;
    int step_count;
    Allocation *allocations;
    Peaks peaks;
} Frame;

typedef Array(const Value *) ValueArray;

typedef struct Memory {
    Peaks peaks;        // the greatest at typical sizes first
    ValueArray unsized; // values that the peaks leave out, since their size has no bound
    bool is_partial;    // something is left out, so the peaks are only a lower bound
    const Peaks *by_op; // by op id, for the top level; NULL unless it is asked for
} Memory;

Memory measure_memory(const Analysis *analysis, Dominance *dominance, bool lists_each_op);

// The innermost op of a site; NULL in a graph that has none.
const Op *site_op(const Site *site);

typedef Array(const Allocation *) Allocations;

// What is live there, the largest first.
Allocations site_allocations(Arena *arena, const Site *site);
