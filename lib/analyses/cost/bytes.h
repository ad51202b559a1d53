// How much memory a value takes, and upper bounds for what data decides.
#pragma once

#include "analyses/cost/amount.h"
#include "infer/control.h"

// With each size that data decides at its upper bound; unknown if one has none.
Amount amount_upper_bound(Amounts *amounts, Amount amount);
// Call this before bounding anything of a loop's body.
void bound_loop_symbols(Amounts *amounts, const Loop *loop);
// Elements of fewer than 8 bits are packed, but an `i1` takes a byte.
const Amount *type_bytes(Amounts *amounts, const Type *type);
