// Provisos: the ranges within which a formula is what the hardware computes.
//
// A size `n` that is cast to f32 and back is `n` only up to 2^24, and `n*n` in i32 only until it
// wraps around. So known contents carry the bounds that their arithmetic needs. Most never matter,
// like that of a mean's divisor. One that a shape or a requirement depends on goes to `assumes`.
#pragma once

#include "rules/context.h"

// Notes that the current op's arithmetic is right only while `value` is within `range`. Returns
// false if it cannot be, or the analysis may not count on it; the result is then unknown.
bool provided_within(Infer *cx, Dim value, Range range, DType dtype);
// The same for a divisor that cannot be negative.
bool provided_nonzero(Infer *cx, Dim divisor);
// Whether the analysis is for rewriting the graph, which must go on rounding and wrapping as it
// does.
bool keeps_rounding(const Infer *cx);

// Both together. NULL is no proviso.
const Proviso *provisos_union(Infer *cx, const Proviso *a, const Proviso *b);
// The same value, whose contents hold only under this proviso too.
ValueInfo info_provided(Infer *cx, ValueInfo info, const Proviso *proviso);
