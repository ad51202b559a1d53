// `--with cost`: multiply-accumulates, weights and peak live memory, as formulas in the inputs.
// `--with liveness`: the live bytes at each op of the top level.
#pragma once

#include "analyses/cost/liveness.h"
#include "analyses/cost/macs.h"
#include "analyses/cost/peak_formula.h"
#include "infer/pass.h"

typedef struct Cost {
    const Analysis *analysis;
    Amounts *amounts;
    MacCounts macs;
    Array(const Op *) uncounted;
    Amount weight_bytes; // a number
    Memory memory;
    PeakFormula formula; // memory.peaks in fewer terms
    bool is_upper_bound; // data decides a size or a branch, and the worst case is counted
    Map *texts;          // for amount_text
} Cost;

extern const Pass cost_pass, liveness_pass;

// NULL if the graph has no entry function. Gives up unless the analysis was asked for its cost.
const Cost *cost_of(const Analysis *analysis);

// Its formula, which is made once however many values or ops have it.
Str amount_text(const Cost *cost, Amount amount);
// A number, a formula, or null if it is unknown.
void record_amount(Record *out, const Cost *cost, const char *key, Amount amount);
// The members `macs`, `weight_bytes` and `peak_bytes`.
void record_cost_totals(Record *out, const Cost *cost);
// The bytes of an input or an output of the entry function, which may be NULL.
Amount value_bytes(const Cost *cost, const Value *value);
