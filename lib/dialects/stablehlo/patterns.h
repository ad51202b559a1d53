// Recognising what a few StableHLO ops compute together, where each alone says too little.
#pragma once

#include "rules/fold.h"

// The op that made the value, if it is the StableHLO op of this name. `value` may be NULL.
const Op *made_by(const Value *value, const char *name, int operands);
// Of an op with two operands; NULL if `op` is NULL or `value` is neither.
const Value *other_operand(const Op *op, const Value *value);
// Of lists of integers: the one whose entry `index`, added to that of `base`, gave that of `sum`.
// NULL if there is none.
const Value *find_addend(Infer *cx, const Value *sum, const Value *base, int index);

// A carried value that goes up by 1 on each trip, for as long as it is below a fixed limit.
typedef struct Counter {
    int index; // -1 if the loop has none
    const Value *limit;
} Counter;

// For a loop whose regions have been checked.
Counter find_counter(Infer *cx, const Region *test, const Region *body);

// JAX computes Python's `//` and `%` by correcting a truncated result with a select. If that is
// what cx->op finishes, itself or by a call, gives its result the plain formula.
void recognise_floor_division(Infer *cx);
