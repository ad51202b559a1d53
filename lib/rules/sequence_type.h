// Totals of sequence types. Where the items of a sequence differ along an axis and are too many to
// list, as do the chunks that a loop collects, their sum is still what joining them gives.
//
// Such a type's shape is the length, and then a total for each axis of the items.
#pragma once

#include "rules/context.h"

// The sum of the items' sizes along the axis, or DIM_UNKNOWN.
Dim sequence_total(Infer *cx, const Type *sequence, int axis);
// Whether the type holds that total itself, as it cannot be had from the items' type.
bool sequence_stores_total(const Type *sequence, int axis);
// A sequence that does not list its items. `totals` has the rank of `item`.
const Type *sequence_with_totals(Infer *cx, const Type *item, Dim length, Shape totals);
