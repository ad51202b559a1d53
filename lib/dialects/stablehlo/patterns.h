// Recognises idioms of several StableHLO ops, where analysing each op alone loses the size.
#pragma once

#include "rules/fold.h"

// The op that made the value, if it is the StableHLO op of this name. `value` may be NULL.
const Op *made_by(const Value *value, const char *name, int operands);
// The operand of a binary op that is not `value`. NULL if `op` is NULL or `value` is neither.
const Value *other_operand(const Op *op, const Value *value);
// For lists of integers, finds `x` such that sum[index] is computed as base[index] + x[index]. NULL
// if there is none.
const Value *find_addend(Infer *cx, const Value *sum, const Value *base, int index);

// A carried value that goes up by 1 on each trip, for as long as it is below a fixed limit.
typedef struct Counter {
    int index; // -1 if the loop has none
    const Value *limit;
} Counter;

// For a loop whose regions have been checked.
Counter find_counter(Infer *cx, const Region *test, const Region *body);

// JAX computes Python's `//` and `%` by correcting a truncated result with a select. If cx->op is
// that select, or a call to it, gives its result the plain formula.
void recognise_floor_division(Infer *cx);
