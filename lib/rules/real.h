// Floats in shape arithmetic, tracked only where the hardware's result is certain.
//
// A real is an ordinary Dim if it is a whole number, and otherwise a DIM_FRACTION. A fraction is
// either the float's exact value, or a quotient of two exact values that the hardware rounded once.
// The floor or ceiling of a rounded quotient is still known, even after adding, dividing by or
// clamping to a small number. Any other use of one is unknown. All of this holds only while the
// numerator fits the mantissa, which each step records as a proviso (proviso.h).
#pragma once

#include "rules/fold.h"

Dim real_of_double(Infer *cx, double number);
// False unless the real is a constant.
bool real_to_double(Infer *cx, Dim real, double *out);
// An integer converted to a float type.
Dim real_of_int(Infer *cx, Dim integer, DType dtype);
// A real converted between float types.
Dim real_cast(Infer *cx, Dim real, DType from, DType to);
// Towards zero, as an integer.
Dim real_truncate(Infer *cx, Dim real);
// fold_element for float types.
Dim real_fold(Infer *cx, Fold fold, DType dtype, Dim a, Dim b);
