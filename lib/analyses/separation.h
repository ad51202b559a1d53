// Requirements that name several symbols only because of empty inputs.
//
// `batch == 0 or height >= 47` is a bound on the height, and `h*w == 16*(h//4)*(w//4)` says that
// each side is a multiple of 4, to anyone whose inputs have elements.
#pragma once

#include "analyses/size_solver.h"
#include "infer/analysis.h"

// The facts that no symbol is 0 which would then empty every dynamic input, and the required lower
// bounds.
Cond facts_of_filled_inputs(const Analysis *analysis);
// Conditions on one symbol each that together mean `condition` under those facts; or none.
Conds separate_symbols(Infer *cx, Cond condition, Cond filled);
