// A record of how inference went through the graph, for passes that add up work or memory.
//
// The analysis has one entry for each op, but an op may run many times: once a trip, or once for
// each caller and at other sizes. The trace is a tree with a step for each op in each such context.
// Calls with equal arguments share one run. Nothing is recorded unless a pass `needs_trace`.
#pragma once

#include "infer/analysis.h"
#include "infer/control.h"

typedef struct Step Step;

// A region or a function's body, analysed for one list of arguments.
typedef struct Run {
    const Region *region;
    Step *first, *last; // the ops of all its blocks
    int step_count;
} Run;

// One entry of an op into a region or a function.
typedef struct Entry {
    Run *run;
    Cond condition;         // under which the op enters; DIM_UNKNOWN if data decides
    struct Entry *previous; // of the same op
} Entry;

// The entry's condition under the current facts, which may rule out a branch that inference kept.
static inline Cond entry_condition(DimTable *dims, const Entry *entry) {
    return dim_simplify(dims, entry->condition);
}

// A number of multiply-accumulates: the product of the sizes of both shapes.
typedef struct Macs {
    Shape shapes[2];
    // An operand of several possible ranks has the op analysed once for each (cases.h). This count
    // is then for where `condition` holds, and `otherwise` for the rest.
    Cond condition;
    const struct Macs *otherwise;
    size_t attempt; // tells those analyses apart
} Macs;

typedef struct Work {
    const Macs *macs;      // NULL if the rule counted none
    Entry *entries;        // the last one first
    const Loop *loop;      // a copy, whose callbacks may not be called
    bool are_alternatives; // exactly one of the entries is taken
    bool has_repeats;      // one region was entered in several cases
} Work;

struct Step {
    const Op *op;
    const Type **results; // only inside a region or a call; top-level types are in the analysis
    Work work;
    Step *next;
};

// For the driver. All but trace_op need `cx->step` to be set.

// cx->op enters a new run of the region, or one that is already recorded.
void trace_region(Infer *cx, const Region *region);
void trace_entry(Infer *cx, Run *run);
// infer_op, as the next step of the run that `outer` entered last.
Verdict trace_op(Infer *cx, Step *outer, const Op *op);
void trace_loop(Infer *cx, const Loop *loop);
