// Finds out what an op does with one of its operands' sizes, by running its rule again with a fresh
// symbol in that size's place. The symbol then appears in every result that depends on the size.
//
// Probes run in a scratch analysis, so they may be made in the middle of another op.
#pragma once

#include "infer/analysis.h"

// An axis of an operand, or an element of one whose contents are known.
typedef struct Slot {
    Dim size;
    int operand, index;
    bool is_element;
} Slot;

enum { MOST_SLOTS = 48 };

typedef struct Slots {
    int count;
    bool is_cut_short; // the op has more than MOST_SLOTS
    Slot at[MOST_SLOTS];
} Slots;

// An op, with what is known of its operands.
typedef struct Probe {
    Infer *cx;
    const Op *op;
    const ValueInfo *operands;
    bool keeps_written_types; // of its results; in MLIR they would hide the symbols
    bool shares_one_symbol;   // among all slots
} Probe;

// Valid until the next probe.
typedef struct ProbeResult {
    const ValueInfo *infos; // by value id; has the op's results
    const Requirements *requirements;
    Dim symbols[MOST_SLOTS]; // the symbol that was put in each slot
} ProbeResult;

// A value's individually known elements, or its fill. Repeated calls allocate nothing.
DimList known_elements(Infer *cx, const ValueInfo *info);

// The slots that hold this size; with DIM_UNKNOWN, all slots. Computed operands come first.
Slots probe_slots(const Probe *probe, Dim size);
// False for an op without a rule, or one that takes attributes from a function's caller.
bool can_probe(const Probe *probe);
ProbeResult run_probe(const Probe *probe, const Slot *slots, int count);
// The work done by all probes of this analysis, counted in operands and ops.
size_t probe_work(const Infer *cx);
void add_probe_work(Infer *cx, size_t work);
// The limit on that work for all of an analysis's diagnostics, and again for each later query.
enum { MOST_PROBE_WORK = 200000 };

bool names_symbol(const DimTable *dims, Dim dim, Dim symbol);
bool names_only_symbols_of(const DimTable *dims, Dim part, Dim whole);
