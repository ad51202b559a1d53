// The work of a fast Fourier transform.
#pragma once

#include "rules/context.h"

// Multiply-accumulates for each point of a transform of this length: a radix-2 transform does half
// a complex product, which is 2 real ones, at each of its stages. Formulas have no logarithm, so
// this is DIM_UNKNOWN unless the length is a number.
static inline Dim fourier_macs_per_point(Dim length) {
    if (!dim_is_int(length))
        return DIM_UNKNOWN;
    return length <= 1 ? 0 : 2 * (Dim)(64 - __builtin_clzll((uint64_t)length - 1));
}
